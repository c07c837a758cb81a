//! A square of pixels whose side is a power of two, from a PNG of any kind and size.

use std::io::Cursor;

use anyhow::{Context, Result, ensure};
use farvox_render_vk::Texture;
use png::{ColorType, Transformations};

/// The largest that the renderer takes.
const LARGEST_SIDE: usize = 256;
const WIDEST_PNG: usize = 4096;

/// sRGB with straight alpha.
pub type Pixel = [u8; 4];

pub struct Picture {
    side: usize,
    pixels: Vec<Pixel>,
    /// The brightness of what is seen of it, from 0 to 255, if that has next to no colour.
    grey: Option<f32>,
}

impl Picture {
    pub fn new(side: usize, pixels: Vec<Pixel>) -> Self {
        Self { side, pixels, grey: None }
    }

    /// The first frame of a PNG: the square at its top left. It adds the bytes of that to `spent`.
    pub fn decode(png: &[u8], spent: &mut u64) -> Result<Self> {
        let mut decoder = png::Decoder::new(Cursor::new(png));
        decoder.set_transformations(Transformations::ALPHA | Transformations::STRIP_16);
        // As the game does. Some packs have wrong ones on purpose.
        decoder.ignore_checksums(true);
        let mut reader = decoder.read_info()?;
        let (width, height) = (reader.info().width as usize, reader.info().height as usize);
        let (side, is_interlaced) = (width.min(height), reader.info().interlaced);
        let rows = if is_interlaced { height } else { side };
        ensure!(
            width <= WIDEST_PNG && width.saturating_mul(rows) <= WIDEST_PNG.pow(2),
            "it is {width}x{height}, and the limit is {WIDEST_PNG}x{WIDEST_PNG}"
        );
        *spent += 4 * (width * rows) as u64;
        let channels =
            if reader.output_color_type().0 == ColorType::GrayscaleAlpha { 2 } else { 4 };
        let mut bytes = vec![0; width * rows * channels];
        if is_interlaced {
            reader.next_frame(&mut bytes)?;
        } else {
            for row in bytes.chunks_mut(width * channels) {
                reader.read_row(row)?.context("it ends too soon")?;
            }
        }
        let square = bytes.chunks(width * channels).take(side).map(|row| &row[..side * channels]);
        let pixels = square.flat_map(|row| row.chunks(channels)).map(|pixel| match *pixel {
            [grey, alpha] => [grey, grey, grey, alpha],
            _ => [pixel[0], pixel[1], pixel[2], pixel[3]],
        });
        let picture = Self::new(side, pixels.collect());
        let picture = picture.scaled(side.next_power_of_two().min(LARGEST_SIDE));
        Ok(Self { grey: grey_level(&picture.pixels), ..picture })
    }

    pub fn side(&self) -> usize {
        self.side
    }

    /// Whether it is meant to be coloured, as the game's grass and leaves are.
    pub fn is_grey(&self) -> bool {
        self.grey.is_some()
    }

    pub fn has_holes(&self) -> bool {
        self.pixels.iter().any(|pixel| pixel[3] < 128)
    }

    /// For a grey one: its brightness from afar, from 1 to 255.
    pub fn brightness(&self) -> f32 {
        self.grey.unwrap_or(255.0).max(1.0)
    }

    /// The pixel at a place in sixteenths of the side. The picture repeats.
    pub fn at(&self, u: f32, v: f32) -> Pixel {
        let index = |at: f32| (at * self.side as f32 / 16.0).floor() as isize as usize % self.side;
        self.pixels[index(v) * self.side + index(u)]
    }

    pub fn reduced(self, largest: usize) -> Self {
        let side = self.side.min(largest);
        self.scaled(side)
    }

    /// Each new pixel is the mean of those that it covers, or the one that it lies in.
    fn scaled(self, side: usize) -> Self {
        if side == self.side {
            return self;
        }
        let covered = |at: usize| {
            let first = at * self.side / side;
            first..((at + 1) * self.side / side).max(first + 1)
        };
        let mean = |index: usize| {
            let (mut sums, mut count) = ([0_u64; 4], 0);
            for y in covered(index / side) {
                for &[r, g, b, alpha] in &self.pixels[y * self.side..][covered(index % side)] {
                    // A hole's colour is not seen, so it must not count.
                    let weighted = [r, g, b, 1].map(|value| u64::from(value) * u64::from(alpha));
                    sums = [0, 1, 2, 3].map(|n| sums[n] + weighted[n]);
                    count += 1;
                }
            }
            let [r, g, b] = [0, 1, 2].map(|n| (sums[n] / sums[3].max(1)) as u8);
            [r, g, b, (sums[3] / count) as u8]
        };
        Self::new(side, (0..side * side).map(mean).collect())
    }

    pub fn texture(&self) -> Result<Texture> {
        Ok(Texture::new(self.side as u32, self.pixels.as_flattened())?)
    }
}

fn grey_level(pixels: &[Pixel]) -> Option<f32> {
    let (mut seen, mut colour, mut value, mut light) = (0.0, 0.0, 0.0, 0.0);
    for &[r, g, b, alpha] in pixels {
        let [most, least, alpha] = [r.max(g).max(b), r.min(g).min(b), alpha].map(f64::from);
        seen += alpha;
        colour += alpha * (most - least);
        value += alpha * most;
        // Light goes roughly with the square of an sRGB value.
        light += alpha * ((most + least) / 2.0).powi(2);
    }
    (seen > 0.0 && colour <= 0.2 * value).then(|| (light / seen).sqrt() as f32)
}
