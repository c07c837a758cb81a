//! Lists what programs can rely on, and compares it with the lists in `api/`.

use std::{collections::BTreeSet, fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::workspace::{self, list};

const CRATES: [&str; 6] =
    ["farvox", "farvox_bevy", "farvox_jobs", "farvox_net", "farvox_render_vk", "farvox_worldgen"];

type Lines = BTreeSet<String>;

pub fn run(docs: &Path, farvox: &Path, folder: &Path, record: bool) -> Result<()> {
    let mut lists = vec![
        ("command_line", command_line(farvox, &[])?),
        ("report", report(farvox)?),
        ("features", features()?),
    ];
    for name in CRATES {
        lists.push((name, items(&docs.join(name).with_extension("json"))?));
    }
    let mut complaints = Vec::new();
    for (name, lines) in lists {
        let path = folder.join(name).with_extension("txt");
        let text = fs::read_to_string(&path).with_context(|| path.display().to_string())?;
        let found = compare(&text.lines().map(String::from).collect(), &lines, record);
        if record && found.is_empty() {
            fs::write(&path, lines.into_iter().map(|line| line + "\n").collect::<String>())?;
        }
        complaints.extend(found.into_iter().map(|line| format!("{}: {line}", path.display())));
    }
    ensure!(
        complaints.is_empty(),
        "{}\nPut back what is gone, as programs rely on it. Record what is new with scripts/api record.",
        complaints.join("\n")
    );
    Ok(())
}

fn compare(recorded: &Lines, now: &Lines, may_grow: bool) -> Vec<String> {
    let gone = recorded.difference(now).map(|line| format!("gone: {line}"));
    let new = now.difference(recorded).filter_map(|line| match opens_an_enum(line, recorded) {
        true => Some(format!("breaks every match on its enum: {line}")),
        false => (!may_grow).then(|| format!("new: {line}")),
    });
    gone.chain(new).collect()
}

/// Whether `line` is a variant of an enum that was recorded as exhaustive.
fn opens_an_enum(line: &str, recorded: &Lines) -> bool {
    let path = line.trim_start_matches("#[non_exhaustive] ").trim_start_matches("pub ");
    let owner = path.split('(').next().and_then(|path| path.rsplit_once("::"));
    owner.is_some_and(|(owner, _)| recorded.contains(&format!("pub enum {owner}")))
}

fn items(json: &Path) -> Result<Lines> {
    let builder = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true);
    let api = builder.build().with_context(|| format!("cannot read {}", json.display()))?;
    // Of the automatic traits, these two are the ones that programs lean on.
    let incidental = ["Freeze for", "Unpin for", "UnwindSafe for", "StructuralPartialEq for"];
    let promised = |line: &String| {
        !incidental.iter().any(|name| line.contains(name)) && !line.contains(" !core::marker::")
    };
    // What a job needs is a tuple of types that no program can name.
    let unnamed = |line: String| match line.split_once("(farvox_jobs::needs::") {
        Some((start, _)) => format!("{start}_>"),
        None => line,
    };
    let lines = api.items().map(ToString::to_string).filter(promised).map(unnamed);
    Ok(lines.map(|line| without_private_modules(&line)).collect())
}

/// Rustdoc names a type by the file that defines it, which may move with no harm to any program.
fn without_private_modules(line: &str) -> String {
    let in_path = |c: char| c.is_alphanumeric() || matches!(c, '_' | ':');
    let shortened = |word: &str| {
        let mut parts: Vec<_> = word.split("::").collect();
        let kept = match parts[..] {
            ["core" | "alloc" | "std", ..] | ["ash", "vk", ..] | [_, "profile", ..] => 2,
            _ => 1,
        };
        let name = parts.iter().position(|part| part.starts_with(char::is_uppercase));
        parts.drain(kept.min(name.unwrap_or(0))..name.unwrap_or(0));
        parts.join("::")
    };
    line.split_inclusive(|c| !in_path(c)).map(shortened).collect()
}

/// The Cargo features of the published crates, and those that are on by default.
fn features() -> Result<Lines> {
    let [main, bevy] =
        [workspace::MAIN, workspace::BEVY].map(|it| workspace::metadata(it, &["--no-deps"]));
    let (main, bevy, mut lines) = (main?, bevy?, Lines::new());
    let packages = list(&main["packages"]).chain(list(&bevy["packages"]));
    for package in packages.filter(|package| workspace::is_published(package)) {
        let name = package["name"].as_str().context("a package has no name")?;
        let features = &package["features"];
        let all = features.as_object().into_iter().flatten().map(|(feature, _)| feature);
        lines.extend(all.map(|feature| format!("{name} {feature}")));
        let default = list(&features["default"]).filter_map(Value::as_str);
        lines.extend(default.map(|feature| format!("{name} default {feature}")));
    }
    // That crate promises nothing.
    lines.retain(|line| !line.starts_with("farvox-shaders "));
    Ok(lines)
}

fn output(farvox: &Path, arguments: &[&str]) -> Result<String> {
    let output = Command::new(farvox).args(arguments).output().context("cannot run farvox")?;
    ensure!(output.status.success(), "farvox {arguments:?} failed");
    Ok(String::from_utf8(output.stdout)?)
}

/// The command at `path`, its arguments and flags, and those of the commands below it.
fn command_line(farvox: &Path, path: &[&str]) -> Result<Lines> {
    let name = [&["farvox"], path].concat().join(" ");
    let (help, mut lines) = (output(farvox, &[path, &["-h"]].concat())?, Lines::new());
    let mut section = "";
    for line in help.lines() {
        let values = line.split_once("[possible values: ").and_then(|it| it.1.split_once(']'));
        let values = values.into_iter().flat_map(|(values, _)| values.split(", "));
        match (section, line.split_whitespace().next()) {
            _ if !line.starts_with(' ') => section = line,
            (_, None | Some("help")) => {}
            ("Commands:", Some(command)) => {
                lines.extend(command_line(farvox, &[path, &[command]].concat())?);
            }
            ("Arguments:" | "Edits:", Some(word)) => {
                let word = Some(word).filter(|word| !word.starts_with('<'));
                lines.extend(values.chain(word).map(|value| format!("{name} {value}")));
            }
            _ => {
                let mut words = line.split([' ', '[']);
                let Some(flag) = words.find(|word| word.starts_with("--")) else { continue };
                lines.extend(values.map(|value| format!("{name} {flag} {value}")));
                lines.insert(format!("{name} {flag}"));
            }
        }
    }
    lines.insert(name);
    Ok(lines)
}

fn report(farvox: &Path) -> Result<Lines> {
    fn fields(path: &str, value: &Value, lines: &mut Lines) {
        for (name, value) in value.as_object().into_iter().flatten() {
            let path = format!("{path}/{name}");
            fields(&path, value, lines);
            let kind = match value {
                Value::Null => "null",
                Value::Bool(_) => "boolean",
                Value::Number(number) if number.is_f64() => "number",
                Value::Number(_) => "integer",
                Value::String(_) => "string",
                Value::Array(_) => "array",
                Value::Object(_) => "object",
            };
            lines.insert(format!("{path}: {kind}"));
        }
    }
    let (file, mut lines) = (farvox.with_file_name("interface-report.json"), Lines::new());
    let flight =
        "fly --size 16x16 --quality low --seconds 2 --fps 5 --radius 1 --levels 2 --report"
            .split(' ');
    output(farvox, &flight.chain(file.to_str()).collect::<Vec<_>>())?;
    fields("", &serde_json::from_slice(&fs::read(file)?)?, &mut lines);
    Ok(lines)
}

#[test]
fn what_is_gone_cannot_be_recorded_and_what_is_new_has_to_be() {
    let [old, new] = [["a", "b"], ["b", "c"]].map(|lines| lines.map(String::from).into());
    assert_eq!(compare(&old, &new, false), ["gone: a", "new: c"]);
    assert_eq!(compare(&old, &new, true), ["gone: a"]);
}

#[test]
fn a_variant_can_be_added_only_to_an_enum_that_is_not_exhaustive() {
    let old: Lines =
        ["pub enum a::Shut", "#[non_exhaustive] pub enum a::Open"].map(String::from).into();
    let with = |line: &str| compare(&old, &(&old | &[line.into()].into()), true).len();
    let lines = ["pub a::Shut::New(a::B)", "pub a::Open::New", "pub fn a::Shut::new() -> Self"];
    assert_eq!(lines.map(with), [1, 0, 0]);
}

#[test]
fn a_type_is_listed_without_the_private_modules_that_it_lies_in() {
    for (line, short) in [
        ("pub fn a::B::c(&a::d::e::F) -> glam::f32::Mat4", "pub fn a::B::c(&a::F) -> glam::Mat4"),
        ("impl core::iter::traits::Iterator for a::b::C", "impl core::iter::Iterator for a::C"),
        ("<T as a::b::C>::D<ash::vk::enums::Format>", "<T as a::C>::D<ash::vk::Format>"),
        (
            "pub fn a::profile::zone() -> a::profile::Zone",
            "pub fn a::profile::zone() -> a::profile::Zone",
        ),
    ] {
        assert_eq!(without_private_modules(line), short);
    }
}
