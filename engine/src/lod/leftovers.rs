//! Finds the trees and the water that only a coarse level has, in an area that was cleared of theirs.
//!
//! Clearing such a place changes no block, so level 0 cannot tell it from untouched land. It counts as
//! cleared if it lies among columns that have been cut.

use super::{
    HALF, RING, Rect,
    bits::flood,
    child::Sources,
    classes::Classes,
    comparison::{OctantBits, children},
    octant::Around,
};
use crate::model::{
    Block, BlockId, BlockKind, Blocks,
    voxels::{Plane, SIZE, VoxelsRef, planes::ones},
};

/// How many columns away a cut one may be: as far as a [`flood`] goes.
const REACH: usize = HALF - 1;

/// How many coarse columns to each side can be affected when the `changed` voxels of a node change. They
/// lie in `columns`.
pub(crate) fn margin(
    changed: &Plane,
    columns: Rect,
    generated: VoxelsRef<'_>,
    blocks: &Blocks,
) -> usize {
    let is_clearable =
        |block: &Block| block.is_vegetation() || block.stand_in() == BlockKind::Liquid;
    if columns.is_empty()
        || !generated.palette.iter().filter_map(|&id| blocks.get(id)).any(is_clearable)
    {
        return RING;
    }
    let [xs, _] = columns.ranges();
    let classes = Classes::new(generated, xs.clone(), blocks);
    let is_cut = classes.clearable().into_iter().filter(|set| !set.is_none()).any(|set| {
        xs.clone().any(|x| (0..SIZE).fold(0, |any, z| any | set.plane()[x][z] & changed[x][z]) != 0)
    });
    if is_cut { REACH } else { RING }
}

/// A bit for each column of an octant: bit `z` of word `x`.
type Columns = [u16; HALF];

/// The leftovers in `columns` of the octant and of those below and above it, if there are any.
pub(super) fn find(
    around: &Around<'_>,
    columns: Rect,
    sources: Sources<'_>,
) -> Option<Box<[OctantBits; 3]>> {
    let mut leftovers: Option<Box<[OctantBits; 3]>> = None;
    let stack = around.stack(1, 1);
    let [xs, zs] = columns.ranges();
    let row = zs.fold(0, |row, z| row | 1 << z);
    for kind in 0..2 {
        let mut found: Columns = std::array::from_fn(|x| if xs.contains(&x) { row } else { 0 });
        // Both tests must hold. The first is the one that has less to generate.
        let tests = [keep_bare, keep_enclosed];
        let first = usize::from(!stack.iter().any(|child| child.is_edited()));
        for test in [tests[first], tests[1 - first]] {
            if found != Columns::default() {
                test(around, kind, sources, &mut found);
            }
        }
        for (x, z) in set(found) {
            for (voxels, child) in leftovers.get_or_insert_default().iter_mut().zip(stack) {
                voxels[x][z] |= child.comparison(sources).clearable[kind].generated[x][z];
            }
        }
    }
    leftovers
}

fn set(columns: Columns) -> impl Iterator<Item = (usize, usize)> {
    (0..HALF).flat_map(move |x| ones(columns[x].into()).map(move |z| (x, z as usize)))
}

/// Keeps the columns that were generated with this `kind` of thing, and have no such child now.
fn keep_bare(around: &Around<'_>, kind: usize, sources: Sources<'_>, found: &mut Columns) {
    let (stack, mut generated) = (around.stack(1, 1), Columns::default());
    for child in stack {
        let is_of_kind = |&block: &BlockId| {
            let block = sources.blocks.get(block);
            block.is_some_and(|it| [it.is_vegetation(), it.stand_in() == BlockKind::Liquid][kind])
        };
        if child.is_compared()
            || (sources.generated)(child.node.parent()).view().palette.iter().any(is_of_kind)
        {
            let columns = child.comparison(sources).clearable[kind].columns;
            (0..HALF).for_each(|x| generated[x] |= columns[x] & found[x]);
        }
    }
    *found = generated;
    for child in stack {
        if *found == Columns::default() {
            return;
        }
        let now = child.contents(sources).classes.clearable()[kind];
        if !now.is_none() {
            for (x, z) in set(*found).filter(|&(x, z)| children(now.plane(), x, z) != [0; 4]) {
                found[x] &= !(1 << z);
            }
        }
    }
}

/// Keeps the columns that have cut ones on both sides along x, and along z. They may themselves be one.
fn keep_enclosed(around: &Around<'_>, kind: usize, sources: Sources<'_>, found: &mut Columns) {
    // The octant's column `x`, `z` is bit `z + HALF` of row `x + HALF`.
    let mut cut = [0_u64; 3 * HALF];
    for (x, z) in (0..9).map(|n| (n / 3, n % 3)) {
        for child in around.stack(x, z).into_iter().filter(|child| child.is_edited()) {
            let rows =
                cut[x * HALF..].iter_mut().zip(child.comparison(sources).clearable[kind].cut);
            rows.for_each(|(row, bits)| *row |= u64::from(bits) << (z * HALF));
        }
    }
    if cut == [0; 3 * HALF] {
        return *found = Columns::default();
    }
    let before = |bits: u64| flood(bits, !0, |bits, by| bits << by);
    let after = |bits: u64| flood(bits, !0, |bits, by| bits >> by);
    let beside = |bits| before(bits) | after(bits);
    for x in 0..HALF {
        let rows = |first: usize| cut[first..=first + REACH].iter().fold(0, |all, row| all | row);
        let (low, high) = (rows(x + HALF - REACH), rows(x + HALF));
        let enclosed = beside(low) & beside(high) & before(low | high) & after(low | high);
        found[x] &= (enclosed >> HALF) as u16;
    }
}
