//! A strip or a tile of TIFF that is packed with LZW.
//!
//! `tiff` 0.11 refuses some valid tiles of this kind (<https://github.com/image-rs/image-tiff/issues/395>),
//! so they are unpacked here, and their predictor is undone.

use weezl::BitOrder;
use weezl::decode::Configuration;

use crate::elevation::Error;

/// How the unpacked bytes are laid out.
#[derive(Clone, Copy)]
pub(super) struct Lzw {
    /// The pixels of a row, padding included.
    pub columns: usize,
    /// The samples of a pixel.
    pub bands: usize,
    /// The bytes of a sample.
    pub width: usize,
    pub is_big_endian: bool,
    /// 2 for differences between samples, 3 for differences between the sorted bytes of floats.
    pub predictor: u64,
}

impl Lzw {
    /// Writes the first `kept` columns, rows and bands to `out`, in this machine's byte order.
    pub fn unpack(self, packed: &[u8], kept: [usize; 3], out: &mut [u8]) -> Result<(), Error> {
        let ([columns, rows, bands], len) = (kept, self.columns * self.bands);
        let mut bytes = vec![0; rows * len * self.width];
        decompress(packed, &mut bytes)?;

        let (mut samples, mut out) = (vec![0; len], out.chunks_exact_mut(self.width));
        let unused = if cfg!(target_endian = "big") { 8 - self.width } else { 0 };
        for row in bytes.chunks_exact_mut(len * self.width) {
            self.read_row(row, &mut samples);
            let pixels = samples.chunks_exact(self.bands).take(columns);
            for (sample, out) in pixels.flat_map(|pixel| &pixel[..bands]).zip(&mut out) {
                out.copy_from_slice(&sample.to_ne_bytes()[unused..][..self.width]);
            }
        }
        Ok(())
    }

    /// The bits of each sample of `row`. Those above a sample's width mean nothing.
    fn read_row(self, row: &mut [u8], samples: &mut [u64]) {
        let (len, append) = (samples.len(), |bits: u64, byte: &u8| bits << 8 | u64::from(*byte));
        if self.predictor == 3 {
            (self.bands..row.len()).for_each(|i| row[i] = row[i].wrapping_add(row[i - self.bands]));
        }
        for i in 0..len {
            let bytes = row[i * self.width..][..self.width].iter();
            samples[i] = match (self.predictor, self.is_big_endian) {
                (3, _) => row[i..].iter().step_by(len).fold(0, append),
                (_, true) => bytes.fold(0, append),
                (_, false) => bytes.rev().fold(0, append),
            };
            if self.predictor == 2 && i >= self.bands {
                samples[i] = samples[i].wrapping_add(samples[i - self.bands]);
            }
        }
    }
}

/// Fills `bytes`.
pub(super) fn decompress(mut packed: &[u8], bytes: &mut [u8]) -> Result<(), Error> {
    let settings = Configuration::with_tiff_size_switch(BitOrder::Msb, 8);
    // Like libtiff, stop at the last sample: many files end badly after it.
    let (mut decoder, mut filled) = (settings.with_yield_on_full_buffer(true).build(), 0);
    while filled < bytes.len() {
        let step = decoder.decode_bytes(packed, &mut bytes[filled..]);
        (packed, filled) = (&packed[step.consumed_in..], filled + step.consumed_out);
        let is_stuck = step.status.is_err() || step.consumed_in + step.consumed_out == 0;
        if is_stuck && filled < bytes.len() {
            return Err(Error::Damaged("its LZW data is invalid or ends early".into()));
        }
    }
    Ok(())
}
