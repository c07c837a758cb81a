//! Lines of text, each given as soon as it has ended.

use std::io::{BufRead, Bytes};

use anyhow::{Context, Result, ensure};

const LONGEST_LINE: usize = 4096;

/// Reads UTF-8, or UTF-16 that starts with its mark, with any line ends.
pub struct Lines<R> {
    bytes: Bytes<R>,
    wide: Option<fn([u8; 2]) -> u16>,
    /// The unit before this one; `None` at the start.
    last: Option<u16>,
    /// The line as it is read, and as text. They are kept for their memory.
    units: Vec<u16>,
    text: Vec<u8>,
}

impl<R: BufRead> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self { bytes: reader.bytes(), wide: None, last: None, units: Vec::new(), text: Vec::new() }
    }

    fn byte(&mut self) -> Result<Option<u8>> {
        self.bytes.next().transpose().context("cannot read standard input")
    }

    fn unit(&mut self) -> Result<Option<u16>> {
        let Some(first) = self.byte()? else { return Ok(None) };
        match (self.last, first) {
            (None, 0xFF) => self.wide = Some(u16::from_le_bytes),
            (None, 0xFE) => self.wide = Some(u16::from_be_bytes),
            _ => {}
        }
        let Some(join) = self.wide else { return Ok(Some(first.into())) };
        let unit = self.byte()?.map(|second| join([first, second]));
        unit.filter(|&unit| self.last.is_some() || unit == 0xFEFF).context(NOT_TEXT).map(Some)
    }

    pub fn read(&mut self) -> Result<Option<&str>> {
        const CR: u16 = b'\r' as u16;
        const LF: u16 = b'\n' as u16;
        self.units.clear();
        loop {
            let unit = self.unit()?;
            match (std::mem::replace(&mut self.last, unit), unit) {
                (Some(CR), Some(LF)) => {}
                (_, None) if self.units.is_empty() => return Ok(None),
                (_, None | Some(CR | LF)) => break,
                (_, Some(unit)) => self.units.push(unit),
            }
            ensure!(self.units.len() <= LONGEST_LINE, "it is over {LONGEST_LINE} characters long");
        }
        self.text.clear();
        match self.wide {
            Some(_) => self.text = String::from_utf16(&self.units).ok().context(NOT_TEXT)?.into(),
            None => self.text.extend(self.units.iter().map(|&unit| unit as u8)),
        }
        let text = str::from_utf8(&self.text).ok();
        // Files that have been joined have a mark at the start of each.
        let text = text.filter(|text| !text.contains('\0')).context(NOT_TEXT)?;
        Ok(Some(text.trim_start_matches('\u{FEFF}')))
    }
}

const NOT_TEXT: &str = "this is not Unicode text; save it as UTF-8";
