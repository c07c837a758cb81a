//! The border faces that a neighbour of the same level hides.
//!
//! Caps are seen only as slivers where two levels meet, so they have no occlusion.

use super::{
    cells::Cells,
    emit::Quads,
    field::{Field, Set, level},
};
use crate::{
    mesh::Quad,
    model::{Face, simd::one_turn_at_a_time, voxels::SIZE},
};

/// One side of a node. Upright sides have a word for each column; level ones have bit `x` of word `z`.
type Side = [u32; SIZE];

/// Appends the cap on `face`, and says whether that side of the node is opaque all over.
#[inline(always)]
pub(super) fn cap(face: Face, cells: &Cells, solids: &Set, quads: &mut Quads) -> bool {
    let depth = if face.is_positive() { SIZE - 1 } else { 0 };
    let beyond = if face.is_positive() { SIZE as isize } else { -1 };
    let (opaque, hiding) =
        (slice(cells.opaque(), face, depth as isize), slice(cells.opaque(), face, beyond));
    let (solid, touching) = if std::ptr::eq(solids, cells.opaque()) {
        (opaque, hiding)
    } else {
        (slice(solids, face, depth as isize), slice(solids, face, beyond))
    };
    let mut hidden: Side = [0; SIZE];
    for i in 0..SIZE {
        // An opaque face behind a cut-out block is exposed, so it is no part of the cap.
        hidden[i] = opaque[i] & hiding[i] | solid[i] & !opaque[i] & touching[i];
    }
    if hidden != [0; SIZE] {
        let (bit_axis, word_axis) = [(1, 2), (0, 2), (1, 0)][face.axis()];
        let along_bits = side(&cells.changes[bit_axis], face, depth as isize, depth as u32);
        let along_words = side(&cells.changes[word_axis], face, depth as isize, depth as u32);
        for word in 0..SIZE {
            while hidden[word] != 0 {
                let bit = hidden[word].trailing_zeros();
                let width = 1 + ((hidden[word] >> 1 & !along_bits[word]) >> bit).trailing_ones();
                let run = u32::MAX >> (32 - width) << bit;
                hidden[word] &= !run;
                let mut end = word + 1;
                while end < SIZE && hidden[end] & !along_words[end - 1] & run == run {
                    hidden[end] &= !run;
                    end += 1;
                }
                let (mut voxel, mut size) = ([depth as u32; 3], [1; 3]);
                (voxel[bit_axis], size[bit_axis]) = (bit, width);
                (voxel[word_axis], size[word_axis]) = (word as u32, (end - word) as u32);
                let block = cells.block(voxel);
                quads.push(Quad::new(
                    voxel,
                    face.plane_axes().map(|axis| size[axis]),
                    face,
                    block,
                    0,
                ));
            }
        }
    }
    opaque == [!0; SIZE]
}

/// The voxels of `set` at `depth` along the face's axis, which may be in the padding.
#[inline(always)]
fn slice(set: &Set, face: Face, depth: isize) -> Side {
    match face {
        Face::NegY => side(&set.below, face, depth, (depth + 1) as u32),
        Face::PosY => side(&set.above, face, depth, (depth - 1) as u32),
        _ => {
            let (mut words, above) =
                (side(&set.below, face, depth, 0), side(&set.above, face, depth, 0));
            for (word, above) in words.iter_mut().zip(above) {
                *word = level(*word, above);
            }
            words
        }
    }
}

/// The columns at `depth` for an upright face; `bit` of every column for a level one.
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
