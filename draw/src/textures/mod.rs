//! Block textures, and the table of materials that points into them.

mod atlas;
mod patterns;
mod sprites;

use std::sync::Arc;

use glam::Vec4;

pub use self::atlas::{Atlas, AtlasError, Material};

/// A square picture. Clones share its pixels.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    side: u32,
    pixels: Arc<[[u8; 4]]>,
}

impl Texture {
    /// From rows of sRGB pixels with straight alpha. `None` unless `side` is a power of two up to 256, and fits `rgba`.
    pub fn new(side: u32, rgba: &[u8]) -> Option<Self> {
        let fits =
            side.is_power_of_two() && side <= 256 && rgba.len() == (4 * side * side) as usize;
        fits.then(|| Self { side, pixels: rgba.as_chunks().0.into() })
    }

    /// Linear pixels, enlarged to `side`, and then each mipmap.
    fn mipmaps(&self, side: usize) -> Vec<Vec<Vec4>> {
        let own = self.side as usize;
        let at =
            |i: usize| decode(self.pixels[i / side * own / side * own + i % side * own / side]);
        let mut levels = vec![Vec::from_iter((0..side * side).map(at))];
        for half in (0..side.ilog2()).rev().map(|bits| 1 << bits) {
            let finer = &levels[levels.len() - 1];
            let mean = |i: usize| {
                let first = i / half * 4 * half + i % half * 2;
                let four = [0, 1, 2 * half, 2 * half + 1].map(|step| finer[first + step]);
                // A hole's colour is not seen, so it must not count.
                let weights = four.map(|pixel| pixel.w + 1e-4);
                let colour: Vec4 =
                    four.iter().zip(weights).map(|(pixel, weight)| *pixel * weight).sum();
                (colour / weights.iter().sum::<f32>()).with_w(four.iter().sum::<Vec4>().w / 4.0)
            };
            levels.push((0..half * half).map(mean).collect());
        }
        // Filtering reaches into holes, whose colour is often black.
        let mean = levels[levels.len() - 1][0].with_w(0.0);
        levels.iter_mut().flatten().filter(|pixel| pixel.w == 0.0).for_each(|pixel| *pixel = mean);
        levels
    }
}

fn decode(pixel: [u8; 4]) -> Vec4 {
    let raw = Vec4::from(pixel.map(f32::from)) / 255.0;
    raw.map(|c| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) })
        .with_w(raw.w)
}

fn encode(pixel: Vec4) -> [u8; 4] {
    let curved =
        pixel.map(|c| if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 });
    curved.with_w(pixel.w).to_array().map(|c| (c * 255.0).round() as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn last_mipmap_is_the_linear_mean_of_the_pixels_that_are_seen() {
        let pixels = [[255, 255, 255, 255], [0, 0, 0, 255], [255, 0, 0, 0], [255, 0, 0, 0]];
        let mipmaps = Texture::new(2, pixels.as_flattened()).unwrap().mipmaps(16);
        // Half of white is 188 in sRGB.
        assert_eq!(encode(mipmaps[4][0]), [188, 188, 188, 128]);
        assert_eq!([7, 8].map(|i| encode(mipmaps[0][i])), pixels[..2]);
        assert_eq!(encode(mipmaps[0][128]), [188, 188, 188, 0], "a hole");
    }
}
