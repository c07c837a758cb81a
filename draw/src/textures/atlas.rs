//! Lays the textures out in an array, and gives each face of each block a material.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use farvox::{Block, BlockId, BlockKind, Blocks, Face};
use farvox_shaders::constants::{
    STYLE_BITS, STYLE_MOLTEN, STYLE_MURKY, STYLE_OVERGROWN, STYLE_PLAIN, STYLE_SPRITE, STYLE_STEM,
};
use glam::Vec3;

use super::{
    Texture, decode, encode,
    patterns::{Pattern, SIDE},
};

/// Why there is no atlas.
#[derive(Debug, thiserror::Error)]
pub enum AtlasError {
    /// A texture is for a block that the table lacks.
    #[error("a texture is for block {}, which the table lacks", .0.index())]
    UnknownBlock(BlockId),
    /// How many different textures there are, and how many fit.
    #[error("there are {0} different textures, and the device holds {1}")]
    TooMany(u64, u64),
}

/// What one face of a block looks like, as in `materials.glsl` and `paint.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Material {
    tint: Vec3,
    tile: u32,
    mean: Vec3,
    style: u32,
}

/// The contents of the texture array and of the table of materials.
pub struct Atlas {
    /// Of a layer, which holds a square of tiles.
    pub side: u32,
    /// How many there are.
    pub layers: u32,
    /// The one in which a tile is one pixel.
    pub last_mipmap: u32,
    /// By mipmap, then layer, then row.
    pub pixels: Vec<[u8; 4]>,
    /// By block: its six faces, and then the two sheets that it has as a plant.
    pub materials: Vec<Material>,
}

/// The different textures, each as its mipmaps.
struct Tiles {
    side: usize,
    mipmaps: Vec<Vec<Vec<[u8; 4]>>>,
}

impl Tiles {
    /// Appends `texture`, and returns the material that shows it as it is.
    fn add(&mut self, texture: &Texture) -> Material {
        let levels = texture.mipmaps(self.side).into_iter();
        let levels =
            Vec::from_iter(levels.map(|level| Vec::from_iter(level.into_iter().map(encode))));
        let (tile, mean) =
            (self.mipmaps.len() as u32, decode(levels[levels.len() - 1][0]).truncate());
        self.mipmaps.push(levels);
        Material { tint: Vec3::ONE, tile, mean, style: STYLE_PLAIN }
    }

    /// The pixels of `layers` layers of `across` by `across` tiles.
    fn lay_out(&self, across: usize, layers: usize) -> Vec<[u8; 4]> {
        let mut pixels = Vec::new();
        for level in 0..=self.side.ilog2() as usize {
            let side = self.side >> level;
            for (row, y) in (0..layers * across).flat_map(|row| (0..side).map(move |y| (row, y))) {
                for tile in row * across..(row + 1) * across {
                    // The places past the last tile repeat the first.
                    let tile = self.mipmaps.get(tile).unwrap_or(&self.mipmaps[0]);
                    pixels.extend_from_slice(&tile[level][y * side..][..side]);
                }
            }
        }
        pixels
    }
}

/// A pattern's material in the colour of a face.
fn tinted(plain: Material, pattern: Pattern, block: &Block, face: Face) -> Material {
    let [r, g, b] = block.colour(face);
    let mean = decode([r, g, b, 255]).truncate();
    let has_turf = face.axis() != 1 && block.colour(face) != block.colour(Face::PosY);
    let (style, grey) = match pattern {
        Pattern::Sprite(sprite) if sprite.has_stem() => (STYLE_STEM, Vec3::splat(0.5)),
        Pattern::Sprite(_) => (STYLE_SPRITE, plain.mean),
        Pattern::Melt => (STYLE_MOLTEN, plain.mean),
        Pattern::Soil if has_turf => (STYLE_OVERGROWN, plain.mean),
        _ => (STYLE_PLAIN, plain.mean),
    };
    Material { tint: mean / grey, mean, style, ..plain }
}

impl Atlas {
    /// For a device whose arrays have at most this many layers, of at most this side.
    ///
    /// # Errors
    /// See [`AtlasError`].
    pub fn new(
        blocks: &Blocks,
        custom: &HashMap<(BlockId, Face), Texture>,
        most_layers: u32,
        most_side: u32,
    ) -> Result<Self, AtlasError> {
        let textured = custom.keys().map(|&(block, _)| block);
        if let Some(block) = textured.filter(|&block| blocks.get(block).is_none()).min() {
            return Err(AtlasError::UnknownBlock(block));
        }
        let side = custom.values().map(|texture| texture.side).fold(SIDE, u32::max);
        let mut tiles = Tiles { side: side as usize, mipmaps: Vec::new() };
        let (mut textures, mut patterns) = (HashMap::new(), HashMap::new());
        let mut materials = Vec::new();
        let faces = Face::ALL.map(|face| (face, false));
        let slots = [&faces[..], &[(Face::PosX, true), (Face::PosZ, true)]].concat();
        for ((id, block), &(face, is_sheet)) in
            blocks.iter().flat_map(|block| slots.iter().map(move |slot| (block, slot)))
        {
            let kind = match block.shape().filter(|_| !is_sheet) {
                // A built-in pattern would cut holes that the shape does not have.
                Some(shape) if shape.kind() == BlockKind::Cutout => BlockKind::Opaque,
                Some(shape) => shape.kind(),
                None => block.kind(),
            };
            let material = match custom.get(&(id, face)) {
                Some(texture) => Material {
                    style: match kind {
                        BlockKind::Liquid => STYLE_MURKY,
                        BlockKind::Plant => STYLE_SPRITE,
                        _ => STYLE_PLAIN,
                    },
                    ..*textures.entry(texture).or_insert_with(|| tiles.add(texture))
                },
                None => {
                    let pattern = Pattern::of(block, kind, face);
                    let plain =
                        patterns.entry(pattern).or_insert_with(|| tiles.add(&pattern.paint()));
                    tinted(*plain, pattern, block, face)
                }
            };
            let emission = u32::from(block.emission().into_iter().max().unwrap_or(0));
            materials.push(Material { style: material.style | emission << STYLE_BITS, ..material });
        }
        let count = tiles.mipmaps.len() as u32;
        let most = u64::from(most_layers) << (2 * (most_side / side).ilog2());
        if u64::from(count) > most {
            return Err(AtlasError::TooMany(count.into(), most));
        }
        let across = 1 << count.div_ceil(most_layers).next_power_of_two().ilog2().div_ceil(2);
        let layers = count.div_ceil(across * across);
        let pixels = tiles.lay_out(across as usize, layers as usize);
        Ok(Self { side: side * across, layers, last_mipmap: side.ilog2(), pixels, materials })
    }
}
