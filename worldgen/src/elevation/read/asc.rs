//! ESRI's ASCII grids: names with their values, and then the heights from north to south.

use std::collections::BTreeMap;
use std::io::BufRead;

use super::geo::{Grid, Place, SURVEY_FOOT, Units};
use super::pixels::{Channels, Formula};
use super::sources::Source;
use super::{ElevationReader, reserve};
use crate::elevation::Error;
use crate::elevation::data::count_samples;
use crate::elevation::raster::{Raster, is_void};

const KEYS: [&str; 10] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
];
/// The format's default.
const NO_DATA: f64 = -9999.0;
/// With no projection given, finer cells are taken to be in degrees, if they can be.
const FINEST_METRES: f64 = 0.1;
/// No number has more characters.
const LONGEST_WORD: usize = 400;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

type Header = BTreeMap<&'static str, f64>;

/// Whether a file that begins with `start` is such a grid.
pub(super) fn begins(start: &[u8]) -> bool {
    let text = start.strip_prefix(BYTE_ORDER_MARK).unwrap_or(start).trim_ascii_start();
    text.split(u8::is_ascii_whitespace).next().and_then(key).is_some()
}

pub(super) fn read(mut source: Source, reader: &ElevationReader) -> Result<(Raster, Place), Error> {
    let projection = source.sibling("prj")?;
    let unit = projection.as_deref().and_then(|text| height_unit(&String::from_utf8_lossy(text)));
    let scale = [unit.unwrap_or(1.0), 0.0];
    let formula = Formula::new(reader, Channels { scale, ..Channels::floats() })?;
    if source.bytes.fill_buf()?.starts_with(BYTE_ORDER_MARK) {
        source.bytes.consume(BYTE_ORDER_MARK.len());
    }
    let mut words = Words { text: source.bytes, word: Vec::new(), line: 1 };
    let mut header = Header::new();
    while let Some(key) = key(words.advance()?) {
        words.advance()?;
        if header.insert(key, words.number()?).is_some() {
            return Err(Error::Damaged(format!("line {} gives {key} again", words.line)));
        }
    }
    // A word that is neither a name nor a height explains more than the names that it hides.
    if !words.word.is_empty() {
        words.number()?;
    }
    let (columns, rows) = (length(&header, "ncols")?, length(&header, "nrows")?);
    let count = count_samples(columns, rows)?;
    let place = place(&header, rows, projection.as_deref())?;
    let no_data = header.get("nodata_value").copied().unwrap_or(NO_DATA) as f32;

    let mut raster = reserve(columns, rows)?;
    while !words.word.is_empty() && raster.values.len() < count {
        let height = words.number()? as f32;
        let is_void = height == no_data || is_void(height);
        raster.values.push(if is_void { f32::NAN } else { formula.height(|_| height.into()) });
        words.advance()?;
    }
    let found = match raster.values.len() {
        found if found < count => format!("there are {found}"),
        _ if !words.word.is_empty() => format!("more follow on line {}", words.line),
        _ => return formula.stretch(&mut raster).map(|()| (raster, place)),
    };
    Err(Error::Damaged(format!("its header promises {columns} × {rows} heights, but {found}")))
}

fn key(word: &[u8]) -> Option<&'static str> {
    KEYS.into_iter().find(|key| key.as_bytes().eq_ignore_ascii_case(word))
}

/// The value of the first of `keys` that the header has.
fn value(header: &Header, keys: &[&str]) -> Result<f64, Error> {
    let found = keys.iter().find_map(|key| header.get(key)).filter(|value| value.is_finite());
    found.copied().ok_or_else(|| Error::Damaged(format!("its header gives no {}", keys[0])))
}

fn length(header: &Header, key: &str) -> Result<usize, Error> {
    match value(header, &[key])? {
        len if len >= 1.0 && len.fract() == 0.0 => Ok(len as usize),
        len => Err(Error::Damaged(format!("its {key} is {len}"))),
    }
}

fn place(header: &Header, rows: usize, projection: Option<&[u8]>) -> Result<Place, Error> {
    let steps = [value(header, &["cellsize", "dx"])?, value(header, &["cellsize", "dy"])?];
    if let Some(step) = steps.into_iter().find(|&step| step <= 0.0) {
        return Err(Error::Damaged(format!("its cellsize is {step}")));
    }
    let middle = |axis: usize, corner: &str, centre: &str| match header.get(centre) {
        Some(_) => value(header, &[centre]),
        None => value(header, &[corner]).map(|edge| edge + steps[axis] / 2.0),
    };
    let (west, south) =
        (middle(0, "xllcorner", "xllcenter")?, middle(1, "yllcorner", "yllcenter")?);
    let north = south + (rows - 1) as f64 * steps[1];
    let could_be_degrees = west.abs() <= 361.0 && south >= -91.0 && north <= 91.0;

    let stated = projection.and_then(|text| system(&String::from_utf8_lossy(text)));
    let is_certain = stated.is_some() || !could_be_degrees || steps[1] < 0.01 || steps[1] > 1.0;
    let (units, projection) =
        stated.unwrap_or(match could_be_degrees && steps[1] < FINEST_METRES {
            true => (Units::Degrees, None),
            false => (Units::Metres(1.0), None),
        });
    let place = Place::of(Grid { units, projection, first: [west, north], steps }, rows);
    Ok(Place { is_measured: place.is_measured && is_certain, ..place })
}

/// The units and the name of the projection in a `.prj` file: well-known text, or ESRI's older lines.
fn system(text: &str) -> Option<(Units, Option<String>)> {
    let text = text.trim_start_matches('\u{feff}').trim().to_ascii_uppercase();
    let words: Vec<&str> = text.split_whitespace().collect();
    if text.contains("PROJCS[") || text.contains("PROJCRS[") {
        let plane = text.split("VERT").next().filter(|it| it.contains("UNIT[")).unwrap_or(&text);
        let unit = plane.rsplit("UNIT[").next()?.split([',', ']']).nth(1)?.trim().parse().ok()?;
        let is_web = ["AUXILIARY_SPHERE", "PSEUDO-MERCATOR"].iter().any(|it| text.contains(it));
        let units = if is_web { Units::WebMercator } else { Units::Metres(unit) };
        Some((units, text.split('"').nth(1).map(String::from)))
    } else if text.contains("GEOGC") || words.starts_with(&["PROJECTION", "GEOGRAPHIC"]) {
        Some((Units::Degrees, None))
    } else {
        let unit = words.windows(2).find(|pair| pair[0] == "UNITS")?[1];
        let units = [("METERS", Units::Metres(1.0)), ("FEET", Units::SURVEY_FEET)];
        units.into_iter().find(|(name, _)| *name == unit).map(|(_, units)| (units, None))
    }
}

/// The metres in a unit of height, if a `.prj` file gives them.
fn height_unit(text: &str) -> Option<f64> {
    let text = text.to_ascii_uppercase();
    let words: Vec<&str> = text.split_whitespace().collect();
    if words.windows(2).any(|pair| pair == ["ZUNITS", "FEET"]) {
        return Some(SURVEY_FOOT);
    }
    let starts = ["VERTCS[", "VERT_CS[", "VERTCRS["];
    let (_, vertical) = starts.into_iter().find_map(|start| text.split_once(start))?;
    let unit = vertical.split_once("UNIT[")?.1.split([',', ']']).nth(1)?;
    unit.trim().parse().ok().filter(|metres: &f64| metres.is_normal())
}

struct Words<R> {
    text: R,
    /// Empty at the end of the text.
    word: Vec<u8>,
    line: usize,
}

impl<R: BufRead> Words<R> {
    fn advance(&mut self) -> Result<&[u8], Error> {
        self.word.clear();
        loop {
            let (bytes, mut used) = (self.text.fill_buf()?, 0);
            for &byte in bytes {
                match (byte.is_ascii_whitespace(), self.word.len()) {
                    (true, 0) => self.line += usize::from(byte == b'\n'),
                    (true, _) | (_, LONGEST_WORD) => break,
                    _ => self.word.push(byte),
                }
                used += 1;
            }
            let is_done = used < bytes.len() || bytes.is_empty();
            self.text.consume(used);
            if is_done {
                return Ok(&self.word);
            }
        }
    }

    fn number(&self) -> Result<f64, Error> {
        let text = str::from_utf8(&self.word).ok().filter(|text| text.len() < LONGEST_WORD);
        // ArcGIS writes a decimal comma where the language has one.
        let parse = |text: &str| text.parse().or_else(|_| text.replace(',', ".").parse()).ok();
        text.and_then(parse).ok_or_else(|| {
            let word = String::from_utf8_lossy(&self.word[..self.word.len().min(30)]);
            Error::Damaged(format!(
                "line {} has {word:?} where a number belongs; \
                 an ESRI grid is plain ASCII, with spaces between its numbers",
                self.line
            ))
        })
    }
}
