//! The rules, tried on small crates.

use crate::{rules, scan::Crate};

/// The violations in a crate of the modules `low` and `high`, with `text` in `file`.
fn order(file: &str, text: &str) -> Vec<String> {
    let root = "mod low; mod high; pub use high::High; pub use low::Low;";
    let scanned = Crate::of([("lib.rs", root), (file, text)]);
    Vec::from_iter(rules::out_of_order(&scanned, &["low", "high"]))
}

fn circles(files: &[(&str, &str)]) -> Vec<String> {
    Vec::from_iter(rules::circles(&Crate::of(files.iter().copied())))
}

#[test]
fn an_import_from_a_later_module_fails_however_it_is_written() {
    for (file, text) in [
        ("low.rs", "use crate::high::High;"),
        ("low/a.rs", "pub use crate::{low::Low, high::{High as Other}};"),
        ("low/a.rs", "use {std::fmt, crate::high::High};"),
        ("low/mod.rs", "use super::high::High;"),
        ("low/mod.rs", "use self::super::high::High;"),
        ("low/a/b.rs", "use super::super::super::high::High;"),
        ("low/a.rs", "mod tests { use super::super::super::high::High; }"),
        ("low/a.rs", "fn f() -> Vec<crate::high::High> { todo!() }"),
        ("low/a.rs", "struct S(pub (u8, crate::high::High));"),
        ("low/a.rs", "fn f() { assert!(matches!(x, crate::high::High { .. })); }"),
        ("low/a.rs", "macro_rules! m { () => { $crate::high::High::<u8> } }"),
        ("low/a.rs", "#[error(\"{}\", crate::high::High)] struct E;"),
    ] {
        let problem = "is in `high`, which does not come before `low`";
        assert_eq!(order(file, text), [format!("{file}: `crate::high::High` {problem}")], "{text}");
    }
}

#[test]
fn an_import_from_the_crate_root_fails() {
    for (file, text) in [
        ("high/a.rs", "use crate::Low;"),
        ("high/a.rs", "use crate::{low, High};"),
        ("high/a.rs", "use crate::*;"),
        ("high/a.rs", "use crate as root;"),
        ("high/a.rs", "extern crate self as root;"),
        ("high/a.rs", "fn f() { crate::Low::new(); }"),
        ("high/mod.rs", "use super::*;"),
        ("high.rs", "use super::Low;"),
    ] {
        let found = order(file, text);
        assert!(matches!(&found[..], [one] if one.contains("crate root")), "{text}: {found:?}");
    }
}

#[test]
fn a_module_that_is_not_in_the_order_fails() {
    for (file, text) in [("other.rs", ""), ("other/a.rs", ""), ("lib.rs", "mod other {}")] {
        assert_eq!(
            order(file, text),
            ["`other` is not in the order of modules; add it or move it"]
        );
    }
}

#[test]
fn imports_in_order_comments_strings_and_visibilities_pass() {
    for (file, text) in [
        ("high/a.rs", "use crate::{high::High, low::{self, Low}};"),
        ("high/mod.rs", "use super::low::*;"),
        ("low/a.rs", "use super::*; mod tests { use super::super::Low; }"),
        ("low/mod.rs", "mod tests { use super::*; } use other_crate::high::High;"),
        ("low/a.rs", "//! [`crate::High`]\n/// [`crate::high`]\nfn f() {} // crate::High"),
        ("low/a.rs", "const TEXT: &str = \"crate::High\"; extern crate alloc;"),
        ("low/mod.rs", "pub(crate) struct A(pub(super) u8, pub(in crate) u8);"),
    ] {
        assert_eq!(order(file, text), [""; 0], "{text}");
    }
}

#[test]
fn a_circle_of_top_level_modules_is_reported_once_with_its_files() {
    let files = [
        ("a/deep/x.rs", "use crate::b::B;"),
        ("b.rs", "fn f() { println!(\"{}\", super::c::C); }"),
        ("c/mod.rs", "use crate::{a, d};"),
        ("d.rs", ""),
    ];
    assert_eq!(circles(&files), ["a -> b (in a/deep/x.rs) -> c (in b.rs) -> a (in c/mod.rs)"]);
    assert_eq!(circles(&files[1..]), [""; 0]);
}

#[test]
fn a_circle_of_siblings_is_found_through_their_parents_re_exports_too() {
    let parent = ("a/mod.rs", "pub use x::{Inner as Outer}; pub struct Own;");
    let with = |text| circles(&[parent, ("a/x.rs", "use super::y::Y;"), ("a/y.rs", text)]);
    for text in ["use super::x::Inner;", "use crate::a::x;", "use super::Outer;"] {
        assert_eq!(with(text), ["a::x -> a::y (in a/x.rs) -> a::x (in a/y.rs)"], "{text}");
    }
    assert_eq!(with("use super::Own; mod tests { use super::*; }"), [""; 0]);
}
