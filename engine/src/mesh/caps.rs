//! The border faces that a neighbour of the same level hides.
//!
//! Caps are seen only as slivers where two levels meet, so they have no occlusion.

use super::{
    cells::Cells,
    classes::Class,
    emit::QuadBuffer,
    field::{Field, VoxelSet, middle},
};
use crate::{
    mesh::Quad,
    model::{BlockId, Face, simd::one_turn_at_a_time, voxels::SIZE},
};

/// One side of a node: a word for each column if it is vertical, and bit `x` of word `z` if it is
/// horizontal.
type Side = [u32; SIZE];

/// Appends the cap on `face`, and says whether that side of the node is opaque all over. `covers` are
/// the shapes that hide such a face.
#[inline(always)]
pub(super) fn cap(
    face: Face,
    cells: &Cells,
    solids: &VoxelSet,
    covers: Option<&VoxelSet>,
    quads: &mut QuadBuffer,
) -> bool {
    let depth = if face.is_positive() { SIZE - 1 } else { 0 };
    let beyond = if face.is_positive() { SIZE as isize } else { -1 };
    let opaque = slice(cells.opaque(), face, depth as isize);
    let mut hidden: Side = [0; SIZE];
    if opaque != [0; SIZE] {
        let hiding = slice(cells.opaque(), face, beyond);
        for i in 0..SIZE {
            hidden[i] = opaque[i] & hiding[i];
        }
    }
    if let Some(cutouts) = cells.own_set(Class::Cutout) {
        let cutouts = slice(cutouts, face, depth as isize);
        if cutouts != [0; SIZE] {
            // Another cut-out block hides the face of a cut-out one, but not that of an opaque one.
            let hiding = slice(solids, face, beyond);
            for i in 0..SIZE {
                hidden[i] |= cutouts[i] & hiding[i];
            }
        }
    }
    if let Some(covers) = covers {
        let (own, hiding) = (slice(solids, face, depth as isize), slice(covers, face, beyond));
        for i in 0..SIZE {
            hidden[i] |= own[i] & hiding[i];
        }
    }
    if hidden != [0; SIZE] {
        match face.axis() {
            0 => merge::<0>(face, depth, cells, hidden, quads),
            1 => merge::<1>(face, depth, cells, hidden, quads),
            _ => merge::<2>(face, depth, cells, hidden, quads),
        }
    }
    opaque == [!0; SIZE]
}

/// Merges the `hidden` faces of one side greedily. `AXIS` is that of `face`.
#[inline(always)]
fn merge<const AXIS: usize>(
    face: Face,
    depth: usize,
    cells: &Cells,
    mut hidden: Side,
    quads: &mut QuadBuffer,
) {
    let (bit_axis, word_axis) = [(1, 2), (0, 2), (1, 0)][AXIS];
    let along_bits = side(&cells.changes[bit_axis], face, depth as isize, depth as u32);
    let along_words = side(&cells.changes[word_axis], face, depth as isize, depth as u32);
    let first = quads.as_slice().len();
    for word in 0..SIZE {
        let mut left = hidden[word];
        while left != 0 {
            let bit = left.trailing_zeros();
            let width = 1 + ((left >> 1 & !along_bits[word]) >> bit).trailing_ones();
            let run = u32::MAX >> (32 - width) << bit;
            left &= !run;
            let mut end = word + 1;
            while end < SIZE && hidden[end] & !along_words[end - 1] & run == run {
                hidden[end] &= !run;
                end += 1;
            }
            let (mut voxel, mut size) = ([depth as u32; 3], [1; 3]);
            (voxel[bit_axis], size[bit_axis]) = (bit, width);
            (voxel[word_axis], size[word_axis]) = (word as u32, (end - word) as u32);
            let size = Face::ALL[2 * AXIS].plane_axes().map(|axis| size[axis]);
            quads.push(Quad::new(voxel, size, face, BlockId::AIR, 0));
        }
    }
    cells.assign_blocks(quads.since(first));
}

/// The voxels of `set` at `depth` along the face's axis, which may be in the padding.
#[inline(always)]
fn slice(set: &VoxelSet, face: Face, depth: isize) -> Side {
    match face {
        Face::NegY => side(&set.below, face, depth, (depth + 1) as u32),
        Face::PosY => side(&set.above, face, depth, (depth - 1) as u32),
        _ => {
            let (mut words, above) =
                (side(&set.below, face, depth, 0), side(&set.above, face, depth, 0));
            for (word, above) in words.iter_mut().zip(above) {
                *word = middle(*word, above);
            }
            words
        }
    }
}

/// For a vertical face, the columns at `depth`. For a horizontal one, `bit` of every column.
#[inline(always)]
fn side(field: &Field, face: Face, depth: isize, bit: u32) -> Side {
    let mut words = [0; SIZE];
    match face.axis() {
        0 => words = *field.row(depth, 0),
        2 => {
            for (x, word) in words.iter_mut().enumerate() {
                one_turn_at_a_time();
                *word = field.row::<1>(x as isize, depth)[0];
            }
        }
        _ => {
            for x in (0..SIZE as isize).rev() {
                for (word, column) in words.iter_mut().zip(field.row::<SIZE>(x, 0)) {
                    *word = *word << 1 | column >> bit & 1;
                }
            }
        }
    }
    words
}
