//! Works out the light of a chunk from the 27 chunks around it and the sky over them.
//!
//! Light loses at least 1 in each step, so it reaches 14 blocks. The kernel works on a *window* of 64³ blocks
//! with the chunk in its middle, as one word for each column.

mod chunk;
mod flood;
mod medium;
mod sky;

use std::sync::Arc;

use chunk::Channel;
pub(crate) use chunk::ChunkLight;
use flood::Flood;
use medium::Medium;
pub(crate) use sky::SkyHeights;

use crate::model::{
    Blocks, Simd,
    voxels::{Neighbourhood, SIZE},
};

/// Blocks along the edge of the window, and between its side and the chunk's.
const WIDE: usize = 64;
const MARGIN: usize = (WIDE - SIZE) / 2;
const BRIGHTEST: usize = 15;

/// One bit for each block of a slice of the window along x: bit `y` of `row[z]`.
type Row = [u64; WIDE];

/// The scratch memory of the kernel.
#[derive(Default)]
pub(crate) struct Lighter {
    simd: Simd,
    medium: Medium,
    flood: Flood,
}

impl Lighter {
    /// The light of the chunk in the middle of `chunks`, whose lowest block is at the height `bottom`. `skies` are
    /// those of their columns, by x and z.
    pub fn light(
        &mut self,
        chunks: &Neighbourhood<'_>,
        skies: [[&SkyHeights; 3]; 3],
        bottom: i32,
        blocks: &Blocks,
    ) -> ChunkLight {
        let Self { simd, medium, flood } = self;
        medium.read(*simd, chunks, blocks);
        flood.start_from_sky(skies, bottom);
        let sky = flood.run(*simd, medium, []);
        let mut colours: [Option<Arc<Channel>>; 3] = Default::default();
        for channel in 0..3 {
            let lamps = || medium.lamps.iter().filter(move |lamp| lamp.emission[channel] > 0);
            let is_like = |other: usize| {
                medium.lamps.iter().all(|lamp| lamp.emission[other] == lamp.emission[channel])
            };
            if let Some(same) = (0..channel).find(|&other| is_like(other)) {
                colours[channel] = colours[same].clone();
            } else if lamps().next().is_some() {
                flood.start_dark();
                colours[channel] =
                    flood.run(*simd, medium, lamps().map(|it| (it.at, it.emission[channel])));
            }
        }
        ChunkLight { sky, colours }
    }
}

/// For the chunk `n` of the three along an axis: where the part of it that is in the window starts in it and in the
/// window, and how long that is.
#[inline(always)]
fn part(n: usize) -> [usize; 3] {
    [[SIZE - MARGIN, 0, MARGIN], [0, MARGIN, SIZE], [0, MARGIN + SIZE, MARGIN]][n]
}
