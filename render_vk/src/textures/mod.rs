//! Block textures, and the table of materials that points into them.

mod patterns;

use std::{collections::HashMap, sync::Arc};

use bytemuck::{Pod, Zeroable};
use farvox::{BlockId, Blocks, Face};
use glam::{Vec3, Vec4};

use self::patterns::Pattern;
use crate::error::{Error, Result};

/// A square picture that is tiled over a block's faces. Clones share its pixels.
///
/// From afar it fades to its mean colour. Its alpha makes the holes of a cut-out block, and the
/// opacity of a translucent one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    side: u32,
    pixels: Arc<[[u8; 4]]>,
}

impl Texture {
    /// A texture from rows of sRGB pixels with straight alpha, the top row first.
    ///
    /// # Errors
    /// `side` is not a power of two up to 256, or `rgba` is not `side` × `side` × 4 bytes.
    pub fn new(side: u32, rgba: &[u8]) -> Result<Self> {
        if !side.is_power_of_two() || side > 256 || rgba.len() != (4 * side * side) as usize {
            return Err(Error::BadTexture);
        }
        Ok(Self { side, pixels: rgba.as_chunks().0.into() })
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

/// As in `materials.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Material {
    tint: Vec3,
    layer: f32,
    mean: Vec3,
    fringe: f32,
}

/// The contents of the texture array and of the table of materials.
pub(crate) struct Atlas {
    pub(crate) side: u32,
    pub(crate) layers: u32,
    /// By mipmap, then layer, then row.
    pub(crate) pixels: Vec<[u8; 4]>,
    /// By block, then face.
    pub(crate) materials: Vec<Material>,
}

impl Atlas {
    pub(crate) fn new(blocks: &Blocks, custom: &HashMap<(BlockId, Face), Texture>) -> Self {
        let side = custom.values().map(|texture| texture.side).fold(patterns::SIDE, u32::max);
        let patterns = Pattern::ALL.map(Pattern::paint);
        let (mut layers, mut known) = (Vec::new(), HashMap::new());
        let mut materials = Vec::new();
        for ((id, block), face) in
            blocks.iter().flat_map(|block| Face::ALL.map(|face| (block, face)))
        {
            let own = custom.get(&(id, face));
            let pattern = Pattern::of(block, face);
            let texture = own.unwrap_or(&patterns[pattern as usize]);
            let layer = *known.entry(texture).or_insert_with(|| {
                layers.push(texture.mipmaps(side as usize));
                layers.len() - 1
            });
            let plain = decode(encode(layers[layer][side.ilog2() as usize][0])).truncate();
            let [r, g, b] = block.colour(face);
            let colour = decode([r, g, b, 255]).truncate();
            let (tint, mean) =
                if own.is_some() { (Vec3::ONE, plain) } else { (colour / plain, colour) };
            let overgrown = own.is_none()
                && pattern == Pattern::Soil
                && face.axis() != 1
                && block.colour(face) != block.colour(Face::PosY);
            materials.push(Material {
                tint,
                layer: layer as f32,
                mean,
                fringe: if overgrown { 0.19 } else { 0.0 },
            });
        }
        let mipmaps = (0..=side.ilog2() as usize)
            .flat_map(|level| layers.iter().flat_map(move |layer| &layer[level]));
        Self {
            side,
            layers: layers.len() as u32,
            pixels: mipmaps.copied().map(encode).collect(),
            materials,
        }
    }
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
        assert_eq!([7, 8, 128].map(|i| encode(mipmaps[0][i])), pixels[..3]);
    }
}
