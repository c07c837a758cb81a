//! Writes the quads that the [`Merger`] has found, a vector of neighbouring columns at a time.
//!
//! Each lane takes the lowest quad of its column. Everything that a quad needs is then at a fixed
//! offset from that column, so it takes plain vector loads and no gather.

use super::{
    field::{Field, INNER, Strip, X, Z},
    lanes::{Lanes, WIDEST},
    merge::{MergeInput, Merger, stack_step},
    shade::Shade,
};
use crate::{mesh::Quad, model::Face};

/// The most quads that one pass makes: a divider for every voxel.
const MOST_QUADS: usize = 32 * 32 * 32;
/// The length of the ring buffer of strips, which can hold them all.
const QUEUE: usize = 1 << u8::BITS;

/// A list of quads with room past its end, so that a whole vector can be written at once.
#[derive(Default)]
pub(super) struct QuadBuffer {
    words: Vec<[u32; 2]>,
    len: usize,
}

impl QuadBuffer {
    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn as_slice(&self) -> &[Quad] {
        bytemuck::cast_slice(&self.words[..self.len])
    }

    /// The quads from `start` on.
    pub fn since(&mut self, start: usize) -> &mut [Quad] {
        bytemuck::cast_slice_mut(&mut self.words[start..self.len])
    }

    /// Makes room for all the quads of one face.
    pub fn reserve(&mut self) {
        self.words.resize(self.words.len().max(self.len + MOST_QUADS + WIDEST), [0; 2]);
    }

    #[inline(always)]
    pub fn push(&mut self, quad: Quad) {
        self.words[self.len] = bytemuck::cast(quad);
        self.len += 1;
    }
}

/// One voxel in each column of a strip.
#[derive(Clone, Copy)]
struct LaneVoxels<L> {
    strip: Strip,
    /// The voxel's bit in its column; zero in a lane that has none.
    bit: L,
}

impl<L: Lanes> LaneVoxels<L> {
    #[inline(always)]
    fn columns(self, field: &Field, offset: isize) -> L {
        self.bit.load(field.strip(self.strip, offset))
    }

    /// −1 where `field` has the voxel's bit at `offset`.
    #[inline(always)]
    fn are_in(self, field: &Field, offset: isize) -> L {
        self.columns(field, offset).and(self.bit).equals(self.bit)
    }

    /// How many columns in a row have the voxel's bit, going by `step` from `first`.
    #[inline(always)]
    fn count_along(mut self, field: &Field, first: isize, step: isize) -> L {
        let (mut unbroken, mut length) = (self.bit, self.bit.splat(0));
        loop {
            // Most counts are small, so four columns are read for each branch.
            for n in 0..4 {
                unbroken = unbroken.and(self.columns(field, first + n * step));
                length = length.sub(unbroken.equals(self.bit));
            }
            if unbroken.is_zero() {
                return length;
            }
            self.strip = self.strip.offset(4 * step);
        }
    }

    /// The voxel's block, or its palette index if the palette is too long for `L` to look up.
    #[inline(always)]
    fn block(self, input: MergeInput<'_>) -> L {
        let mut index = self.bit.splat(0);
        for plane in input.cells.planes().iter().rev() {
            index = index.add(index).sub(self.are_in(plane, 0));
        }
        index.look_up(input.cells.palette()).unwrap_or(index)
    }

    /// −1 where the voxel in front of `face`, and `u` and `v` to the side of that, occludes.
    #[inline(always)]
    fn is_shaded(self, face: Face, shade: Shade<'_>, u: i32, v: i32) -> L {
        let mut offset = face.normal().to_array();
        (offset[face.plane_axes()[0]], offset[face.plane_axes()[1]]) = (u, v);
        self.are_in(shade.occluders(offset[1]), offset[0] as isize * X + offset[2] as isize * Z)
    }

    /// The occlusion of the four corners, as a [`Quad`] stores it.
    #[inline(always)]
    fn corners(self, face: Face, shade: Shade<'_>) -> L {
        let mut negated = self.bit.splat(0);
        for (u, v) in [(1, 1), (-1, 1), (1, -1), (-1, -1)] {
            let (one, other) =
                (self.is_shaded(face, shade, u, 0), self.is_shaded(face, shade, 0, v));
            // With both sides occluded the corner is fully dark, whatever is on the diagonal.
            let between = self.is_shaded(face, shade, u, v).or(one.and(other));
            negated = negated.shl::<2>().add(one.add(other).add(between));
        }
        negated.splat(0).sub(negated)
    }
}

/// Appends the quads of `face`. `zero` only selects the instruction set.
#[inline(always)]
pub(super) fn emit<L: Lanes>(
    zero: L,
    face: Face,
    merger: &mut Merger,
    input: MergeInput<'_>,
    quads: &mut QuadBuffer,
) {
    let Merger { ends, runs, stacks, .. } = merger;
    let (mut queue, mut next, mut queued) = ([0; QUEUE], 0, 0);
    for index in 0..(INNER / L::COUNT) as u8 {
        queue[queued % QUEUE] = index;
        queued += usize::from(!zero.load(ends.strip(Strip::new::<L>(index), 0)).is_zero());
    }
    let (out, mut len) = (&mut quads.words[..], quads.len);
    // A strip with quads left goes to the back of the queue, as an inner loop would mispredict.
    while next < queued {
        let strip = Strip::new::<L>(queue[next % QUEUE]);
        let all = zero.load(ends.strip(strip, 0));
        let rest = all.and(all.sub(zero.splat(1)));
        rest.store(ends.strip_mut(strip));
        queue[queued % QUEUE] = queue[next % QUEUE];
        (next, queued) = (next + 1, queued + usize::from(!rest.is_zero()));

        let voxels = LaneVoxels { strip, bit: all.without(rest) };
        let below = voxels.bit.sub(zero.splat(1));
        let (top, stack) = (below.bit_length(), voxels.count_along(stacks, 0, stack_step(face)));
        let mut geometry = zero.load(strip.positions()).add(zero.splat((face as u32) << 25));
        let [u, v] = if face.axis() == 1 {
            let run = voxels.count_along(runs, -X, -X);
            geometry = geometry.sub(run).add(top.shl::<5>());
            [stack, run]
        } else {
            let bottom = below.without(voxels.columns(runs, 0)).bit_length();
            geometry = geometry.add(bottom.shl::<5>());
            if face.axis() == 0 { [top.sub(bottom), stack] } else { [stack, top.sub(bottom)] }
        };
        let mut appearance = voxels.block(input);
        if let Some(shade) = input.shade {
            appearance = appearance.or(voxels.corners(face, shade).shl::<16>());
        }
        let room = out[len..].first_chunk_mut().expect("room is reserved for every quad");
        len +=
            voxels.bit.compress(geometry.add(u.shl::<15>()).add(v.shl::<20>()), appearance, room);
    }
    let palette = input.cells.palette();
    if zero.look_up(palette).is_none() {
        // Most lanes hold no quad, so this is far less work than a gather in the loop above.
        for [_, word] in &mut out[quads.len..len] {
            *word = *word & !0xffff | palette[usize::from(*word as u16)];
        }
    }
    quads.len = len;
}
