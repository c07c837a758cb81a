//! How an octant's children differ from the generated ones, and from the generated voxels over them.

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::USizeVec3;

use super::{
    HALF,
    bits::{EVEN, any, count, four, to_even_bits},
    child::{Child, Contents, Sources},
    classes::{Classes, Set, classes_of},
};
use crate::model::{
    BlockKind, Simd,
    simd::one_turn_at_a_time,
    voxels::{Plane, Voxels},
};

/// Some voxels of an octant: bit 2 × `y` of `bits[x][z]`.
pub(super) type OctantBits = [[u32; HALF]; HALF];

pub(super) const WHOLE_COLUMN: u32 = EVEN as u32;

/// What can be cleared from an area, and yet be left standing on a coarser level.
#[derive(Zeroable)]
pub(super) struct Clearable {
    /// The voxels that the generator made of it.
    pub generated: OctantBits,
    /// The columns that have such a voxel, and those that have lost a child of it: bit `z` of word `x`.
    pub columns: [u16; HALF],
    pub cut: [u16; HALF],
}

#[derive(Zeroable)]
pub(super) struct Comparison {
    /// The voxels whose children have changed enough to count.
    pub touched: OctantBits,
    /// Those of them that have lost a solid or liquid child.
    pub dug: OctantBits,
    /// The voxels that were generated solid but not as wood, and whose children are all solid.
    pub rock: OctantBits,
    /// The voxels that were generated as air or as liquid, and whose children all are that.
    pub clear: OctantBits,
    /// The voxels that were generated solid.
    pub solid: OctantBits,
    /// For each of [`Classes::clearable`].
    pub clearable: [Clearable; 2],
    pub is_touched: bool,
    pub is_all_touched: bool,
}

/// The four columns of children under the coarse column `z` of row `x`.
#[inline(always)]
pub(super) fn children(plane: &Plane, x: usize, z: usize) -> [u32; 4] {
    let [near, far] = [&plane[2 * x], &plane[2 * x + 1]];
    [near[2 * z], near[2 * z + 1], far[2 * z], far[2 * z + 1]]
}

/// The columns that have any of `bits`.
#[inline(always)]
fn columns(bits: &OctantBits) -> [u16; HALF] {
    let mut columns = [0; HALF];
    for x in 0..HALF {
        one_turn_at_a_time();
        for z in 0..HALF {
            columns[x] |= u16::from(bits[x][z] != 0) << z;
        }
    }
    columns
}

/// A row of a plane, split into its even and its odd columns.
type Split = [[u32; HALF]; 2];

/// The children under one row of coarse columns.
#[derive(Clone, Copy)]
struct Row([Split; 2]);

impl Row {
    #[inline(always)]
    fn of(set: &Set, x: usize) -> Self {
        let (plane, mut row) = (set.plane(), [[[0; HALF]; 2]; 2]);
        for (split, words) in row.iter_mut().zip(&plane[2 * x..]) {
            one_turn_at_a_time();
            for z in 0..HALF {
                (split[0][z], split[1][z]) = (words[2 * z], words[2 * z + 1]);
            }
        }
        Self(row)
    }

    #[inline(always)]
    fn at(&self, z: usize) -> [u32; 4] {
        four(|c| self.0[c / 2][c % 2][z])
    }

    /// The voxels that have a child in this row which is not in `other`.
    #[inline(always)]
    fn beyond(&self, other: &Self, z: usize) -> u32 {
        count(four(|c| self.at(z)[c] & !other.at(z)[c])).any & WHOLE_COLUMN
    }
}

impl Comparison {
    /// The voxels that were generated as wood.
    #[inline(always)]
    pub fn wood(&self) -> &OctantBits {
        &self.clearable[0].generated
    }

    /// The voxels that were generated liquid.
    #[inline(always)]
    pub fn liquid(&self) -> &OctantBits {
        &self.clearable[1].generated
    }

    pub fn shared(child: &Child, sources: Sources<'_>) -> Arc<Self> {
        let (contents, parent) =
            (child.contents(sources), (sources.generated)(child.node.parent()));
        let corner = (child.node.coords() & 1).as_usizevec3() * HALF;
        let make = || Self::new(child, &parent, corner, sources);
        match [&contents.voxels, &contents.generated, &parent].map(|voxels| voxels.uniform()) {
            [Some(now), Some(then), Some(over)]
                if contents.inexact.is_none() && sources.blocks.kind(now) != BlockKind::Plant =>
            {
                let classes = [now, then, over].map(|block| classes_of(block, sources.blocks));
                sources.workspace.uniform((now != then, classes), make)
            }
            _ => make(),
        }
    }

    fn new(child: &Child, parent: &Voxels, corner: USizeVec3, sources: Sources<'_>) -> Arc<Self> {
        let parent = Classes::new(parent.view(), corner.x..corner.x + HALF, sources.blocks);
        let contents = child.contents(sources);
        let then = (!contents.changed.is_none()).then(|| &child.as_generated(sources).classes);
        let mut shared: Arc<Self> = Arc::new(Self::zeroed());
        let this = Arc::get_mut(&mut shared).expect("it is new");
        Simd::detect().run(
            #[inline(always)]
            || {
                read_octant(&parent.solid, corner, &mut this.solid);
                for (set, clearable) in parent.clearable().into_iter().zip(&mut this.clearable) {
                    if !set.is_none() {
                        read_octant(set, corner, &mut clearable.generated);
                        clearable.columns = columns(&clearable.generated);
                    }
                }
                let misleading = this.find_agreement(&contents.classes);
                if let Some(then) = then {
                    this.find_changes(contents, then, &misleading);
                }
            },
        );
        shared
    }

    /// Returns the voxels whose children are all of one class, which is not the generated voxel's.
    #[inline(always)]
    fn find_agreement(&mut self, now: &Classes) -> OctantBits {
        let mut misleading = OctantBits::default();
        for x in 0..HALF {
            one_turn_at_a_time();
            let (solids, liquids) = (Row::of(&now.solid, x), Row::of(&now.liquid, x));
            for z in 0..HALF {
                let (solid, liquid) = (count(solids.at(z)), count(liquids.at(z)));
                let (was_solid, was_liquid) = (self.solid[x][z], self.liquid()[x][z]);
                let air = !(solid.any | liquid.any) & WHOLE_COLUMN;
                let (rock, clear) = (
                    was_solid & solid.all,
                    was_liquid & liquid.all | !(was_solid | was_liquid) & air,
                );
                (self.rock[x][z], self.clear[x][z]) = (rock & !self.wood()[x][z], clear);
                misleading[x][z] = (air | solid.all | liquid.all) & !(rock | clear);
            }
        }
        misleading
    }

    #[inline(always)]
    fn find_changes(&mut self, contents: &Contents, then: &Classes, misleading: &OctantBits) {
        let (now, mut all_touched) = (&contents.classes, [WHOLE_COLUMN; HALF]);
        for x in 0..HALF {
            one_turn_at_a_time();
            let (changed, thin) = (Row::of(&contents.changed, x), Row::of(&contents.thin, x));
            for z in 0..HALF {
                // One child alone also counts if it is thin, as on a slanting line.
                let thin = count(four(|c| changed.at(z)[c] & thin.at(z)[c])).any;
                let changed = count(changed.at(z));
                self.touched[x][z] =
                    (changed.two | thin | changed.any & misleading[x][z]) & WHOLE_COLUMN;
                all_touched[z] &= self.touched[x][z];
            }
        }
        (self.is_touched, self.is_all_touched) =
            (any(&self.touched), all_touched == [WHOLE_COLUMN; HALF]);
        let sets =
            [(&then.wood, &now.wood), (&then.liquid, &now.liquid), (&then.solid, &now.solid)];
        for (kind, (then, now)) in sets.into_iter().enumerate() {
            if then.is_none() || matches!(now, Set::All) {
                continue;
            }
            let mut lost = OctantBits::default();
            for x in 0..HALF {
                one_turn_at_a_time();
                let (then, now) = (Row::of(then, x), Row::of(now, x));
                for z in 0..HALF {
                    lost[x][z] = then.beyond(&now, z);
                    // Wood that is gone is also a solid that is gone, unless another has taken its place.
                    self.dug[x][z] |=
                        lost[x][z] & self.touched[x][z] & if kind == 0 { 0 } else { !0 };
                }
            }
            if let Some(clearable) = self.clearable.get_mut(kind) {
                clearable.cut = columns(&lost);
            }
        }
    }
}

/// Reads the octant at `corner` of a parent's `set`.
#[inline(always)]
fn read_octant(set: &Set, corner: USizeVec3, out: &mut OctantBits) {
    for (out, row) in out.iter_mut().zip(&set.plane()[corner.x..]) {
        one_turn_at_a_time();
        let row = &row[corner.z..][..HALF];
        for z in 0..HALF {
            out[z] = to_even_bits(row[z] >> corner.y & 0xffff);
        }
    }
}
