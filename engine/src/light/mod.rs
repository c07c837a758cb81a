//! Works out the light of a node from the 27 nodes around it and the sky over them.
//!
//! Light loses at least 1 in each step, so it reaches 14 voxels. The kernel works on a *window* of 64³ voxels
//! with the node in its middle, as one word for each column.

mod coarse;
mod flood;
mod medium;
mod node;
mod select;
mod sky;

use std::cmp::Reverse;

use bytemuck::Zeroable;
use flood::Flood;
use glam::IVec3;
use medium::{Lamp, Medium};
pub use node::NodeLight;
use node::Packer;
pub use sky::SkyHeights;
pub(crate) use sky::{Cover, LightSummary};

use crate::model::{
    Blocks, NodePos, Simd, Span,
    voxels::{Neighbourhood, SIZE},
};

/// Voxels along the edge of the window, and between its side and the node's.
const WIDE: usize = 64;
const MARGIN: usize = (WIDE - SIZE) / 2;
/// Where the node starts in the window with its padding.
const FIRST: usize = MARGIN - 1;
const BRIGHTEST: usize = 15;
const SKY: usize = 0;

/// One bit for each voxel of the window: bit `y` of the word 64 × `x` + `z`.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(64))]
struct Field([u64; WIDE * WIDE]);

/// By x and z, what covers each of the nine columns of a [`Neighbourhood`] from above it.
pub(crate) type Overhead = [[Cover; 3]; 3];

/// The scratch memory of the kernel.
#[derive(Default)]
pub(crate) struct Lighter {
    pub simd: Simd,
    medium: Medium,
    flood: Flood,
    packer: Packer,
}

impl Lighter {
    /// The light of the chunk in the middle of `chunks`.
    pub fn light(
        &mut self,
        chunks: &Neighbourhood<'_>,
        overhead: &Overhead,
        blocks: &Blocks,
    ) -> NodeLight {
        let Self { simd, medium, flood, packer } = self;
        packer.start();
        if medium::is_buried(chunks, blocks) {
            return packer.finish();
        }
        medium.read_chunks(*simd, chunks, blocks);
        simd.run(
            #[inline(always)]
            || {
                if let Some(channel) = flood.skylight(medium, overhead) {
                    packer.add(SKY, channel);
                }
            },
        );
        self.finish_with_lamps()
    }

    /// Adds red, green and blue from the medium's lamps.
    fn finish_with_lamps(&mut self) -> NodeLight {
        let Self { simd, medium, flood, packer } = self;
        let mut colours = [0, 1, 2];
        colours.sort_by_key(|&colour| Reverse(medium.lamps.first().map(|it| it.emission[colour])));
        for (n, &colour) in colours.iter().enumerate().filter(|_| !medium.lamps.is_empty()) {
            // If every lamp is dimmer by the same than in another colour, so is all their light.
            let as_dimmed = colours[..n].iter().find_map(|&other| {
                let by = medium.lamps[0].emission[other] - medium.lamps[0].emission[colour];
                let is_like =
                    |it: &Lamp| it.emission[other].saturating_sub(by) == it.emission[colour];
                medium.lamps.iter().all(is_like).then_some((other, by))
            });
            match as_dimmed {
                Some((other, by)) => packer.repeat(1 + colour, 1 + other, by),
                None => simd.run(
                    #[inline(always)]
                    || {
                        if let Some(channel) = flood.lamplight(medium, colour) {
                            packer.add(1 + colour, channel);
                        }
                    },
                ),
            }
        }
        packer.finish()
    }
}

/// The chunks whose padded light can depend on some voxels of `chunk`. By x, y and z, `coords` has a bit for each
/// coordinate that one of those has.
pub(crate) fn lit_from(chunk: NodePos, coords: [u32; 3]) -> Span {
    let low = IVec3::from(coords.map(|bits| i32::from(bits << (SIZE - BRIGHTEST) != 0)));
    let high = IVec3::from(coords.map(|bits| i32::from(bits >> (SIZE - BRIGHTEST) != 0)));
    Span { min: chunk.coords() - low, max: chunk.coords() + high + 1 }
}

/// For the node `n` of the three along an axis: where the part of it that is in the window starts in it and in the
/// window, and how long that is.
#[inline(always)]
fn part(n: usize) -> [usize; 3] {
    [[SIZE - MARGIN, 0, MARGIN], [0, MARGIN, SIZE], [0, MARGIN + SIZE, MARGIN]][n]
}
