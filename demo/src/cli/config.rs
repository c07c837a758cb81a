//! `--config`: a TOML file whose keys are the names of the options.

use std::{any::TypeId, error::Error, fs::File, io::Read, path::Path};

use anyhow::{Context, Result};
use clap::{Arg, Command};
use toml::de::{DeTable, DeValue};

use super::{Switch, Usage};

const MOST_BYTES: u64 = 1 << 20;
/// The options that a file can set. Those that name one run's files or actions are not among them.
const SETTINGS: &str = "world join cache seed generator radius levels slices threads mesh-memory pos look focus \
    fade light fov size view time quality textures cull gpu validate min-limits route speed seconds fps \
    renderer cold every";

pub fn is_setting(arg: &Arg) -> bool {
    SETTINGS.split(' ').any(|setting| setting == name(arg))
}

/// Makes the file's values the defaults of `command`'s options, so that flags win.
pub fn as_defaults(mut command: Command, path: &Path) -> Result<Command> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}; give --config a TOML file", path.display()))?;
    let text = decode(&bytes).map_err(|why| Usage(format!("{}: {why}", path.display())))?;
    let mistake = |at: usize, why: String| {
        let line = 1 + text.bytes().take(at).filter(|&byte| byte == b'\n').count();
        Usage(format!("{}, line {line}: {why}", path.display()))
    };
    let table = DeTable::parse(&text).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start);
        let line = text.lines().nth(text.bytes().take(at).filter(|&byte| byte == b'\n').count());
        // A word processor's spaces and quotes look like the plain ones.
        if let Some(odd) =
            line.and_then(|line| line.chars().find(|c| "\u{A0}\u{200B}‘’“”−".contains(*c)))
        {
            return mistake(
                at,
                format!("it holds U+{:04X}; type plain spaces, quotes and signs", u32::from(odd)),
            );
        }
        let why = format!(
            "{}; write each setting once, as `radius = 8` or `view = \"levels\"`",
            error.message()
        );
        mistake(at, why)
    })?;

    let all =
        command.get_arguments().chain(command.get_subcommands().flat_map(Command::get_arguments));
    let options = Vec::from_iter(all.filter(|arg| !arg.is_positional()).cloned());
    let mut entries = Vec::from_iter(table.get_ref());
    entries.sort_by_key(|(key, _)| key.span().start);
    let mut seen = Vec::new();
    for (key, value) in entries {
        let mistake = |why| mistake(key.span().start, why);
        let arg = find(&options, key.get_ref(), value.get_ref()).map_err(mistake)?;
        if seen.contains(&name(arg)) {
            return Err(mistake(format!("`{}` is set twice; remove one", name(arg))).into());
        }
        seen.push(name(arg));
        let folder = path.parent().unwrap_or(path);
        let value = as_argument(arg, value.get_ref(), folder)
            .map_err(|why| mistake(format!("bad value for `{}`: {why}", name(arg))))?;
        let set = |other: Arg| {
            if other.get_id() == arg.get_id() { other.default_value(&value) } else { other }
        };
        command = command.mut_args(set).mut_subcommands(|sub| sub.mut_args(set));
    }
    Ok(command)
}

fn name(arg: &Arg) -> &str {
    arg.get_long().unwrap_or_default()
}

/// Text with `\n` for its line ends, from UTF-8, or from UTF-16 that starts with its mark.
fn decode(bytes: &[u8]) -> Result<String, &'static str> {
    let wide = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16(&Vec::from_iter(bytes.as_chunks().0.iter().copied().map(unit))).ok()
    };
    let text = match bytes {
        _ if bytes.len() as u64 > MOST_BYTES => {
            return Err("over 1 MiB; give --config a TOML file");
        }
        [0xFF, 0xFE, ..] => wide(u16::from_le_bytes),
        [0xFE, 0xFF, ..] => wide(u16::from_be_bytes),
        _ => String::from_utf8(bytes.to_vec()).ok(),
    };
    let text = text.ok_or("this is not Unicode text; save it as UTF-8")?;
    Ok(text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n"))
}

fn find<'a>(options: &'a [Arg], key: &str, value: &DeValue) -> Result<&'a Arg, String> {
    let spelt = key.replace('_', "-");
    let distance = |arg: &&Arg| strsim::damerau_levenshtein(&spelt.to_lowercase(), name(arg));
    let settings = options.iter().filter(|arg| is_setting(arg));
    let nearest = settings.min_by_key(distance).expect("there are settings");
    match name(nearest) {
        _ if value.is_table() => {
            Err(format!("`{key}` is a table; put each setting at the top level"))
        }
        exact if exact == spelt => Ok(nearest),
        _ if options.iter().any(|arg| name(arg) == key) => {
            Err(format!("`{key}` is not a setting; pass --{key}"))
        }
        other => Err(format!("unknown key `{key}`; the nearest is `{other}`")),
    }
}

/// The value as it would be typed after the option, which has accepted it.
fn as_argument(arg: &Arg, value: &DeValue, folder: &Path) -> Result<String, String> {
    let kind = arg.get_value_parser().type_id();
    let is_number = [TypeId::of::<u32>(), TypeId::of::<u64>(), TypeId::of::<f64>()]
        .iter()
        .any(|id| kind == *id);
    let is_list = super::takes_a_list(arg) || name(arg) == "size";
    let text = match value {
        DeValue::Boolean(on) if kind == TypeId::of::<bool>() => return Ok(on.to_string()),
        &DeValue::Boolean(on) if kind == TypeId::of::<Switch>() => {
            Some(if on { "on" } else { "off" }.into())
        }
        _ if kind == TypeId::of::<bool>() => {
            return Err("give true or false, without quotes".into());
        }
        DeValue::String(path) if kind == TypeId::of::<std::path::PathBuf>() => {
            Some(folder.join(&**path).to_string_lossy().into_owned())
        }
        DeValue::String(_) if !is_number => scalar(value),
        DeValue::Integer(_) | DeValue::Float(_) if is_number || name(arg) == "gpu" => scalar(value),
        DeValue::Array(items) if is_list => items
            .iter()
            .map(|item| scalar(item.get_ref()))
            .collect::<Option<Vec<_>>>()
            .map(|all| all.join(",")),
        _ => None,
    };
    let wanted = if is_number { "a number, without quotes" } else { "a string in quotes" };
    let text = text.ok_or_else(|| format!("its type is {}; give {wanted}", value.type_str()))?;

    let alone = Command::new("config").no_binary_name(true).arg(arg.clone());
    match alone.try_get_matches_from([format!("--{}={text}", name(arg))]) {
        Ok(_) => Ok(text),
        Err(error) => Err(error.source().map(ToString::to_string).unwrap_or_else(|| {
            let choices = Vec::from_iter(
                arg.get_possible_values().iter().map(|one| one.get_name().to_owned()),
            );
            format!("{text:?} is not one of {}", choices.join(", "))
        })),
    }
}

fn scalar(value: &DeValue) -> Option<String> {
    match value {
        DeValue::String(text) => Some(text.to_string()),
        DeValue::Integer(n) => {
            i128::from_str_radix(n.as_str(), n.radix()).ok().map(|n| n.to_string())
        }
        DeValue::Float(x) => Some(x.as_str().to_owned()),
        _ => None,
    }
}
