//! Softens the borders of biomes: a column takes the mean of the 5×5 around it.

use std::array::from_fn;

use super::{Biomes, COLUMNS, Tints};

const REACH: usize = 2;
const WINDOW: usize = 2 * REACH + 1;
const WIDE: usize = 16 + 2 * REACH;
const MIDDLE: usize = 4;

/// The tints of a chunk's columns at one height.
pub(in crate::minecraft) enum Map {
    Unknown,
    Even(Tints),
    /// With x running fastest.
    Uneven(Box<[Tints; COLUMNS]>),
}

pub(in crate::minecraft) struct Blend<'a> {
    /// The 3×3 chunks around one, with x running fastest.
    around: [Option<&'a Biomes>; 9],
    /// Most heights have the same layers as the last.
    layers: [&'a [Tints]; 9],
    map: Map,
}

impl<'a> Blend<'a> {
    pub fn new(around: [Option<&'a Biomes>; 9]) -> Self {
        Self { around, layers: [&[]; 9], map: Map::Unknown }
    }

    pub fn at(&mut self, y: i32) -> &Map {
        let layers = self.around.map(|biomes| biomes.map_or(&[][..], |biomes| biomes.layer(y)));
        if layers != self.layers {
            (self.layers, self.map) = (layers, blended(&layers));
        }
        &self.map
    }
}

fn blended(layers: &[&[Tints]; 9]) -> Map {
    let Some(&first) = layers[MIDDLE].first() else { return Map::Unknown };
    if layers.iter().copied().flatten().all(|&tints| tints == first) {
        return Map::Even(first);
    }
    // From the corner of the first chunk. Where a neighbour is missing, this chunk's edge goes on.
    let column = |x: usize, z: usize| {
        let (layer, x, z) = match layers[x / 16 + z / 16 * 3] {
            [] => (layers[MIDDLE], x.clamp(16, 31) % 16, z.clamp(16, 31) % 16),
            layer => (layer, x % 16, z % 16),
        };
        let side = layer.len().isqrt();
        let tints = layer[x * side / 16 + z * side / 16 * side];
        from_fn(|n| u16::from(tints.0.as_flattened()[n]))
    };
    let rows: [[Sum; 16]; WIDE] = from_fn(|z| {
        let row: [Sum; WIDE] = from_fn(|x| column(16 - REACH + x, 16 - REACH + z));
        from_fn(|x| sum(|n| row[x + n]))
    });
    Map::Uneven(Box::new(from_fn(|cell| {
        let mean = sum(|n| rows[cell / 16 + n][cell % 16]).map(|it| it / (WINDOW * WINDOW) as u16);
        Tints(from_fn(|tint| from_fn(|channel| mean[3 * tint + channel] as u8))).rounded()
    })))
}

/// Of each channel of each tint.
type Sum = [u16; 9];

fn sum(term: impl Fn(usize) -> Sum) -> Sum {
    (0..WINDOW).map(term).fold([0; 9], |sum, term| from_fn(|n| sum[n] + term[n]))
}
