//! How an octant's children differ from the generated ones, and from the generated voxels over them.

use std::array::from_fn;

use bytemuck::Zeroable;

use super::{
    HALF,
    bits::{count, even_bits},
    child::{Child, Classes, Set, Sources},
};
use crate::model::{
    Simd,
    simd::one_turn_at_a_time,
    voxels::{Plane, SIZE},
};

/// Some voxels of an octant: bit `y` of `bits[x][z]`.
pub(super) type OctantBits = [[u32; HALF]; HALF];

pub(super) const WHOLE_COLUMN: u32 = 0xffff;

/// What can be cleared from an area, and yet be left standing on a coarser level.
#[derive(Zeroable)]
pub(super) struct Clearable {
    /// The voxels that the generator made of it.
    pub generated: OctantBits,
    /// Bit `z` of word `x` is set if that column has lost a child of it.
    pub cut: [u16; HALF],
}

#[derive(Zeroable)]
pub(super) struct Comparison {
    /// The voxels whose children have changed enough to count.
    pub touched: OctantBits,
    /// Those of them that have lost a solid or liquid child.
    pub dug: OctantBits,
    /// The voxels that were generated solid, and whose children all are.
    pub rock: OctantBits,
    /// The voxels that were generated as air or as liquid, and whose children all are that.
    pub clear: OctantBits,
    /// The voxels that were generated solid.
    pub solid: OctantBits,
    pub wood: Clearable,
    pub liquid: Clearable,
    pub is_touched: bool,
    /// A column has been cut.
    pub is_cut: bool,
}

/// The four columns of children under the coarse column `z` of row `x`.
#[inline(always)]
pub(super) fn children(plane: &Plane, x: usize, z: usize) -> [u32; 4] {
    let [near, far] = [&plane[2 * x], &plane[2 * x + 1]];
    [near[2 * z], near[2 * z + 1], far[2 * z], far[2 * z + 1]]
}

/// What `voxels` makes of the columns of children of each coarse column, packed.
#[inline(always)]
fn each(voxels: impl Fn(usize, usize) -> u32, out: &mut OctantBits) {
    for x in 0..HALF {
        one_turn_at_a_time();
        for z in 0..HALF {
            out[x][z] = even_bits(voxels(x, z));
        }
    }
}

/// The voxels of which `all` or else any of the children are in `set`.
#[inline(always)]
fn over(set: &Set, all: bool) -> OctantBits {
    let mut out = [[if set.is_none() { 0 } else { WHOLE_COLUMN }; HALF]; HALF];
    match set {
        Set::Some(plane) if all => each(|x, z| count(children(plane, x, z)).all, &mut out),
        Set::Some(plane) => each(|x, z| count(children(plane, x, z)).any, &mut out),
        Set::None | Set::All => {}
    }
    out
}

/// The voxels that had a child in `then` which is not in `now`.
#[inline(always)]
fn lost(then: &Set, now: &Set) -> OctantBits {
    let mut out = OctantBits::default();
    if !then.is_none() && !matches!(now, Set::All) {
        let (then, now) = (then.plane(), now.plane());
        let gone = |x, z| {
            let ([a, b, c, d], [e, f, g, h]) = (children(then, x, z), children(now, x, z));
            count([a & !e, b & !f, c & !g, d & !h]).any
        };
        each(gone, &mut out);
    }
    out
}

impl Comparison {
    pub fn new(child: &Child, sources: Sources<'_>) -> Box<Self> {
        let contents = child.contents(sources);
        let corner = (child.node.coords() & 1).as_usizevec3() * HALF;
        let parent = (sources.generated)(child.node.parent());
        let parent = Classes::new(parent.view(), corner.x..corner.x + HALF, sources.blocks);
        let then = (!contents.changed.is_none())
            .then(|| Classes::new((sources.generated)(child.node).view(), 0..SIZE, sources.blocks));
        let mut this: Box<Self> = bytemuck::zeroed_box();
        Simd::detect().run(
            #[inline(always)]
            || {
                let octant = |set: &Set, out: &mut OctantBits| {
                    for (out, row) in out.iter_mut().zip(&set.plane()[corner.x..]) {
                        let row = &row[corner.z..][..HALF];
                        (0..HALF).for_each(|z| out[z] = row[z] >> corner.y & WHOLE_COLUMN);
                    }
                };
                octant(&parent.solid, &mut this.solid);
                octant(&parent.wood, &mut this.wood.generated);
                octant(&parent.liquid, &mut this.liquid.generated);
                let misleading = this.find_agreement(&contents.classes);
                if let Some(then) = &then {
                    this.find_changes(&contents.changed, then, &contents.classes, &misleading);
                }
            },
        );
        this
    }

    /// Returns the voxels whose children are all of one class, which is not the generated voxel's.
    #[inline(always)]
    fn find_agreement(&mut self, now: &Classes) -> OctantBits {
        let (any_solid, all_solid) = (over(&now.solid, false), over(&now.solid, true));
        let (any_liquid, all_liquid) = (over(&now.liquid, false), over(&now.liquid, true));
        let mut misleading = OctantBits::default();
        for x in 0..HALF {
            one_turn_at_a_time();
            for z in 0..HALF {
                let (solid, liquid) = (self.solid[x][z], self.liquid.generated[x][z]);
                let all_air = (any_solid[x][z] | any_liquid[x][z]) ^ WHOLE_COLUMN;
                self.rock[x][z] = solid & all_solid[x][z];
                self.clear[x][z] = liquid & all_liquid[x][z] | !(solid | liquid) & all_air;
                misleading[x][z] = (all_air | all_solid[x][z] | all_liquid[x][z])
                    & !(self.rock[x][z] | self.clear[x][z]);
            }
        }
        misleading
    }

    #[inline(always)]
    fn find_changes(
        &mut self,
        changed: &Set,
        then: &Classes,
        now: &Classes,
        misleading: &OctantBits,
    ) {
        let (any, changed) = (over(changed, false), changed.plane());
        each(|x, z| count(children(changed, x, z)).two, &mut self.touched);
        let (solid, liquid) = (lost(&then.solid, &now.solid), lost(&then.liquid, &now.liquid));
        let mut is_touched = 0;
        for x in 0..HALF {
            one_turn_at_a_time();
            for z in 0..HALF {
                self.touched[x][z] |= any[x][z] & misleading[x][z];
                self.dug[x][z] = self.touched[x][z] & (solid[x][z] | liquid[x][z]);
                is_touched |= self.touched[x][z];
            }
        }
        let columns = |bits: &OctantBits| -> [u16; HALF] {
            from_fn(|x| (0..HALF).fold(0, |row, z| row | u16::from(bits[x][z] != 0) << z))
        };
        if !then.wood.is_none() {
            self.wood.cut = columns(&lost(&then.wood, &now.wood));
        }
        if !then.liquid.is_none() {
            self.liquid.cut = columns(&liquid);
        }
        self.is_touched = is_touched != 0;
        self.is_cut = [self.wood.cut, self.liquid.cut] != [[0; HALF]; 2];
    }
}
