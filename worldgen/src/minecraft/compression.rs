//! The four ways in which a chunk is compressed.

use std::io::Read;

use flate2::{Decompress, FlushDecompress, Status, bufread::GzDecoder};
use twox_hash::XxHash32;

use super::flaw::Flaw;

/// The most bytes in a chunk, packed or not. One of plain terrain has about 50,000.
pub(super) const LARGEST: usize = 32 << 20;

/// Decompresses one chunk after another into the same memory.
pub(super) struct Inflater {
    zlib: Decompress,
    /// Kept at its full length, so that it is zeroed only once.
    out: Vec<u8>,
}

impl Default for Inflater {
    fn default() -> Self {
        Self { zlib: Decompress::new(true), out: Vec::new() }
    }
}

/// Whether a stream of this scheme has an end mark and a checksum, so that its length is not needed.
pub(super) fn checks_itself(scheme: u8) -> bool {
    matches!(scheme, 1 | 2)
}

impl Inflater {
    pub fn inflate<'a>(&'a mut self, scheme: u8, packed: &'a [u8]) -> Result<&'a [u8], Flaw> {
        let length = match scheme {
            1 => self.gzip(packed)?,
            2 => self.zlib(packed)?,
            3 => return Ok(packed),
            4 => self.lz4(packed)?,
            _ => return Err(Flaw::Scheme(scheme)),
        };
        if length > LARGEST { Err(Flaw::TooLarge) } else { Ok(&self.out[..length]) }
    }

    /// At least `wanted` bytes that follow the first `used`.
    fn room(&mut self, used: usize, wanted: usize) -> Result<&mut [u8], Flaw> {
        let length = used.saturating_add(wanted);
        if length > LARGEST + 1 {
            return Err(Flaw::TooLarge);
        }
        if length > self.out.len() {
            self.out.resize((2 * length).clamp(1 << 17, LARGEST + 1), 0);
        }
        Ok(&mut self.out[used..])
    }

    fn gzip(&mut self, packed: &[u8]) -> Result<usize, Flaw> {
        let (mut decoder, mut used) = (GzDecoder::new(packed), 0);
        loop {
            match decoder.read(self.room(used, 1)?).or(Err(Flaw::Corrupt))? {
                0 => return Ok(used),
                more => used += more,
            }
        }
    }

    fn zlib(&mut self, packed: &[u8]) -> Result<usize, Flaw> {
        self.zlib.reset(true);
        loop {
            let (read, used) = (self.zlib.total_in() as usize, self.zlib.total_out() as usize);
            self.room(used, 1)?;
            let out = &mut self.out[used..];
            match self.zlib.decompress(&packed[read..], out, FlushDecompress::None) {
                Ok(Status::StreamEnd) => return Ok(self.zlib.total_out() as usize),
                Ok(_) if self.zlib.total_out() as usize > used => {}
                _ => return Err(Flaw::Corrupt),
            }
        }
    }

    /// The stream of lz4-java's `LZ4BlockOutputStream`, which is not the standard LZ4 frame.
    fn lz4(&mut self, mut packed: &[u8]) -> Result<usize, Flaw> {
        const STORED: u8 = 0x10;
        const COMPRESSED: u8 = 0x20;
        const SEED: u32 = 0x9747_b28c;
        const CHECKED_BITS: u32 = 0x0fff_ffff;

        let mut used = 0;
        // An empty block ends the stream, but not every tool writes one. A byte may be to spare.
        while packed.len() > 1 {
            let block = packed.strip_prefix(b"LZ4Block").and_then(<[u8]>::split_first_chunk::<13>);
            let ([method, numbers @ ..], rest) = block.ok_or(Flaw::Corrupt)?;
            let [length, size, sum] = bytemuck::cast::<_, [u32; 3]>(*numbers).map(u32::from_le);
            if size == 0 {
                break;
            }
            let (body, rest) = rest.split_at_checked(length as usize).ok_or(Flaw::Corrupt)?;
            let out = &mut self.room(used, size as usize)?[..size as usize];
            match method & 0xf0 {
                STORED if length == size => out.copy_from_slice(body),
                COMPRESSED if lz4_flex::decompress_into(body, out).ok() == Some(out.len()) => {}
                _ => return Err(Flaw::Corrupt),
            }
            if (XxHash32::oneshot(SEED, out) ^ sum) & CHECKED_BITS != 0 {
                return Err(Flaw::Corrupt);
            }
            (packed, used) = (rest, used + out.len());
        }
        Ok(used)
    }
}
