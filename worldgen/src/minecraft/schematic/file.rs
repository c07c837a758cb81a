//! Unpacks a schematic, and tells its format.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use flate2::bufread::GzDecoder;

use crate::{
    ImportErrorKind::{Damaged, TooLarge, WrongFormat},
    import_error::Refusal,
    minecraft::{flaw::Flaw, nbt},
};

const LARGEST: u64 = 1 << 30;
const GZIP: &[u8] = &[0x1f, 0x8b];
const COMPOUND: u8 = 10;
/// How a `.mcstructure` begins, whose NBT is little-endian.
const BEDROCK: &[u8] = b"\x0a\0\0\x03\x0e\0format_version";

fn unknown() -> Refusal {
    Refusal::new(WrongFormat, "it is not a .schem, .litematic, .schematic or structure .nbt file")
}

/// The NBT in the file.
pub(super) fn read(path: &Path) -> Result<Vec<u8>, Refusal> {
    if path.is_dir() {
        return Err(Refusal::new(WrongFormat, "it is a folder; give one file"));
    }
    let mut file = BufReader::new(File::open(path)?);
    let nbt = match file.fill_buf()? {
        start if start.starts_with(GZIP) => read_nbt(GzDecoder::new(file)),
        start if start.starts_with(b"PK") => {
            return Err(Refusal::new(WrongFormat, "it is a zip archive; unpack it first"));
        }
        _ => read_nbt(file),
    };
    let nbt = nbt.map_err(|error| match error.raw_os_error() {
        Some(_) => error.into(),
        None => Refusal::new(Damaged, format!("it is truncated or corrupt ({error})")),
    })?;
    match &nbt[..] {
        _ if nbt.len() as u64 > LARGEST => Err(Refusal::new(TooLarge, "it unpacks to over 1 GiB")),
        _ if nbt.starts_with(BEDROCK) => {
            Err(Refusal::new(WrongFormat, "it is of Bedrock Edition, and only Java's are read"))
        }
        [COMPOUND, ..] => Ok(nbt),
        _ => Err(unknown()),
    }
}

/// It stops at the first byte if that is not NBT's.
fn read_nbt(mut input: impl Read) -> io::Result<Vec<u8>> {
    let mut nbt = Vec::new();
    input.by_ref().take(1).read_to_end(&mut nbt)?;
    if nbt == [COMPOUND] {
        input.take(LARGEST).read_to_end(&mut nbt)?;
    }
    Ok(nbt)
}

#[derive(Clone, Copy)]
pub(super) enum Format {
    Sponge,
    Litematic,
    Structure,
    McEdit,
}

impl Format {
    /// Goes by the fields of the root, because sites and users mix the extensions up.
    pub fn of(mut nbt: &[u8]) -> Result<Self, Refusal> {
        let mut format = None;
        let walked = nbt::root(&mut nbt).and_then(|root| {
            root.fields(|name, value| {
                format = format.or(match name {
                    b"Schematic" | b"Blocks" if value.is_compound() => Some(Self::Sponge),
                    b"BlockData" => Some(Self::Sponge),
                    b"Regions" if value.is_compound() => Some(Self::Litematic),
                    b"blocks" if value.is_list() => Some(Self::Structure),
                    b"Blocks" => Some(Self::McEdit),
                    _ => None,
                });
                value.skip()
            })
        });
        walked.map_err(damaged)?;
        format.ok_or_else(unknown)
    }
}

pub(super) fn damaged(flaw: Flaw) -> Refusal {
    Refusal::new(Damaged, flaw)
}

/// The value of the field called `name`, which a file must have.
pub(super) fn required<T>(value: Option<T>, name: &str) -> Result<T, Refusal> {
    value.ok_or_else(|| Refusal::new(Damaged, format!("it lacks the field `{name}`")))
}

/// Visits the fields of the root.
pub(super) fn fields<'a>(
    mut nbt: &'a [u8],
    visit: impl FnMut(&'a [u8], nbt::Value<'_, 'a>) -> Result<(), Flaw>,
) -> Result<(), Refusal> {
    nbt::root(&mut nbt).and_then(|root| root.fields(visit)).map_err(|flaw| match flaw {
        _ if [LONG_PALETTE, MANY_REGIONS].contains(&flaw) => Refusal::new(TooLarge, flaw),
        _ => damaged(flaw),
    })
}

pub(super) const LONG_PALETTE: Flaw = Flaw::Malformed("its palettes have over 65,535 states");
pub(super) const MANY_REGIONS: Flaw = Flaw::Malformed("it has over 4,096 regions");
