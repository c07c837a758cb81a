//! Finds the modules of a crate and the paths by which they name each other.
//!
//! It reads tokens, so it sees paths inside macros, and none in comments or strings.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The segments of a path, from the crate root.
pub type ItemPath = Vec<String>;

/// A path that leads into the crate, in a `use` or anywhere else.
pub struct Import {
    pub file: String,
    /// The module that it is written in.
    pub from: ItemPath,
    pub to: ItemPath,
}

#[derive(Default)]
pub struct Crate {
    pub modules: BTreeSet<ItemPath>,
    pub imports: Vec<Import>,
    /// What each name that a `use` brings into a module stands for.
    aliases: BTreeMap<ItemPath, ItemPath>,
}

/// A path as it is written, and the name that a `use` of it would bind.
type Leaf = (Vec<String>, String);

impl Crate {
    /// Scans every Rust file under `src`.
    pub fn read(src: &Path) -> Self {
        let (mut files, mut folders) = (BTreeMap::new(), vec![src.to_owned()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() {
                    folders.push(path);
                } else if path.extension().is_some_and(|extension| extension == "rs") {
                    let name = path.strip_prefix(src).unwrap().to_string_lossy().replace('\\', "/");
                    files.insert(name, fs::read_to_string(path).unwrap());
                }
            }
        }
        Self::of(files.iter().map(|(name, text)| (name.as_str(), text.as_str())))
    }

    /// Scans source texts, each with its file's name relative to `src`.
    pub fn of<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut scanned = Self::default();
        for (file, text) in files {
            let module = module_of(file);
            scanned.modules.extend((1..=module.len()).map(|depth| module[..depth].to_vec()));
            let tokens = text.parse().unwrap_or_else(|error| panic!("{file}: {error}"));
            scanned.scan(file, &module, tokens);
        }
        scanned
    }

    /// Follows re-exports towards the module that defines `path`. Globs are not followed.
    pub fn definition(&self, path: &[String]) -> ItemPath {
        let (mut path, mut followed) = (path.to_vec(), BTreeSet::new());
        while let Some(depth) = (1..=path.len()).find(|&n| !self.modules.contains(&path[..n]))
            && let Some(target) = self.aliases.get(&path[..depth])
            && followed.insert(target)
        {
            path.splice(..depth, target.iter().cloned());
        }
        path
    }

    fn scan(&mut self, file: &str, module: &[String], tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        let mut rest = &tokens[..];
        while let [first, after @ ..] = rest {
            rest = match (ident(first).as_deref(), after) {
                (Some("mod"), [TokenTree::Ident(name), body, after @ ..]) => {
                    let inner = [module, &[name.to_string()]].concat();
                    if let TokenTree::Group(body) = body {
                        self.scan(file, &inner, body.stream());
                    }
                    self.modules.insert(inner);
                    after
                }
                // A visibility is no import.
                (Some("pub"), [TokenTree::Group(scope), after @ ..])
                    if is_scope(scope.stream()) =>
                {
                    after
                }
                // `extern crate self` falls through, and counts as a path to the root.
                (Some("extern"), [_, name, ..]) if ident(name).as_deref() != Some("self") => {
                    &after[1..]
                }
                (Some("use"), _) => self.add_paths(file, module, after, true),
                (Some("crate" | "super"), _) => self.add_paths(file, module, rest, false),
                (Some("self"), _) if after_separator(after).is_some() => {
                    self.add_paths(file, module, rest, false)
                }
                _ => {
                    if let TokenTree::Group(group) = first {
                        self.scan(file, module, group.stream());
                    }
                    after
                }
            };
        }
    }

    /// Adds the path or the `use` tree that starts `tokens`, and returns what follows it.
    fn add_paths<'a>(
        &mut self,
        file: &str,
        module: &[String],
        tokens: &'a [TokenTree],
        is_use: bool,
    ) -> &'a [TokenTree] {
        let mut leaves = Vec::new();
        let rest = parse_tree(tokens, Vec::new(), &mut leaves);
        for (written, name) in leaves {
            // A path into another crate comes out under `module`, where it breaks no rule.
            let to = absolute(module, &written);
            if is_use {
                self.aliases.insert([module, &[name]].concat(), to.clone());
            }
            self.imports.push(Import { file: file.into(), from: module.to_vec(), to });
        }
        rest
    }
}

fn ident(token: &TokenTree) -> Option<String> {
    matches!(token, TokenTree::Ident(_)).then(|| token.to_string())
}

fn is_punct(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol)
}

/// Whether the group after a `pub` is a visibility, not the type of a tuple's field.
fn is_scope(tokens: TokenStream) -> bool {
    let tokens = Vec::from_iter(tokens);
    tokens.len() == 1 || tokens.first().and_then(ident).as_deref() == Some("in")
}

/// What follows a leading `::`.
fn after_separator(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    match tokens {
        [a, b, rest @ ..] if is_punct(a, ':') && is_punct(b, ':') => Some(rest),
        _ => None,
    }
}

/// Parses `a::b`, `a::b as c` or `a::{b, c::d}` after `path`, and returns what follows it.
fn parse_tree<'a>(
    tokens: &'a [TokenTree],
    mut path: Vec<String>,
    leaves: &mut Vec<Leaf>,
) -> &'a [TokenTree] {
    match tokens {
        [TokenTree::Group(group), rest @ ..] if group.delimiter() == Delimiter::Brace => {
            let inner = Vec::from_iter(group.stream());
            for branch in inner.split(|token| is_punct(token, ',')).filter(|it| !it.is_empty()) {
                parse_tree(branch, path.clone(), leaves);
            }
            rest
        }
        [TokenTree::Ident(segment), rest @ ..] => {
            if segment != "self" {
                path.push(segment.to_string());
            }
            if let Some(rest) = after_separator(rest) {
                return parse_tree(rest, path, leaves);
            }
            let name = match rest {
                [TokenTree::Ident(word), name, ..] if word == "as" => name.to_string(),
                _ => path.last().cloned().unwrap_or_default(),
            };
            leaves.push((path, name));
            rest
        }
        // A glob, generic arguments, or a macro's variable.
        _ => {
            leaves.push((path, "*".into()));
            tokens
        }
    }
}

/// Where a path that is written in `module` leads.
fn absolute(module: &[String], written: &[String]) -> ItemPath {
    let mut path = module.to_vec();
    for segment in written {
        match segment.as_str() {
            "crate" => path.clear(),
            "super" => _ = path.pop(),
            _ => path.push(segment.clone()),
        }
    }
    path
}

fn module_of(file: &str) -> ItemPath {
    let name = file.trim_end_matches(".rs").trim_end_matches("/mod");
    match name {
        "lib" | "main" => Vec::new(),
        _ => name.split('/').map(String::from).collect(),
    }
}
