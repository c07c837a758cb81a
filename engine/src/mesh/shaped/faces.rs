//! Writes the faces of shapes.

use std::ops::Range;

use super::{
    Cell, Output, Scene,
    models::{Model, QuadRanges},
    occlusion::{Columns, Occluders},
    step,
};
use crate::{
    mesh::{QuadGroup, field::VoxelSet},
    model::{
        BlockKind, Face,
        voxels::{SIZE, planes::ones},
    },
};

/// One shaped voxel.
#[derive(Clone, Copy)]
struct Voxel<'a> {
    at: [u32; 3],
    cell: Cell,
    model: &'a Model,
    occluders: Occluders,
}

/// For each face, a bit for each voxel of a column that has one of a set in front of it.
type Neighbours = [u32; 6];

#[inline(always)]
fn neighbours(set: &VoxelSet, x: isize, z: isize) -> Neighbours {
    let beside = |dx, dz| (set.column(x + dx, z + dz) >> 1) as u32;
    let own = set.column(x, z);
    [beside(-1, 0), beside(1, 0), own as u32, (own >> 2) as u32, beside(0, -1), beside(0, 1)]
}

impl<'a> Scene<'a> {
    /// The model in `cell`, which is shaped.
    #[inline(always)]
    pub(super) fn model(self, cell: Cell) -> &'a Model {
        self.models.get(self.grid[cell.0])
    }

    /// Writes the quads of the shaped `voxels` of one column.
    #[inline(always)]
    pub(super) fn column(self, x: isize, z: isize, voxels: u32, out: &mut Output) {
        let around = [neighbours(self.cells.opaque(), x, z), neighbours(self.shaped, x, z)];
        let columns = Columns::around(self.occluders, x, z);
        for y in ones(voxels.into()) {
            let (at, cell) = ([x as u32, y, z as u32], Cell::at(x, y as isize, z));
            let model = self.model(cell);
            if model.kind == BlockKind::Liquid {
                self.low_liquid(at, model, out);
                continue;
            }
            let is_shaded = model.kind != BlockKind::Translucent;
            let occluders = if is_shaded { columns.at(y) } else { Occluders::NONE };
            let voxel = Voxel { at, cell, model, occluders };
            // Each face has its own copy, in which every offset is a constant.
            self.side::<0>(voxel, &around, out);
            self.side::<1>(voxel, &around, out);
            self.side::<2>(voxel, &around, out);
            self.side::<3>(voxel, &around, out);
            self.side::<4>(voxel, &around, out);
            self.side::<5>(voxel, &around, out);
        }
    }

    /// Writes the quads that point one way.
    #[inline(always)]
    fn side<const FACE: usize>(
        self,
        Voxel { at, cell, model, occluders }: Voxel<'_>,
        [opaque, shaped]: &[Neighbours; 2],
        out: &mut Output,
    ) {
        let (face, y) = (Face::ALL[FACE], at[1]);
        let group = match model.kind {
            BlockKind::Cutout => QuadGroup::Cutout.index(),
            BlockKind::Translucent => QuadGroup::Translucent.index(),
            _ => QuadGroup::Opaque(face).index(),
        };
        let QuadRanges { outer, shallow, inner } = model.quads[FACE].clone();
        let mut write = |range: Range<u32>, occlusion| {
            let quads = &self.models.quads[range.start as usize..range.end as usize];
            quads.iter().for_each(|quad| out.groups[group].push(quad.at(at, occlusion)));
            out.heights |= 1 << y;
        };
        if !inner.is_empty() {
            write(inner, occluders.inner(face));
        }
        if !shallow.is_empty() {
            write(shallow, occluders.outer(face));
        }
        let border = if face.is_positive() { SIZE as u32 - 1 } else { 0 };
        let has_cap = at[face.axis()] == border && model.kind != BlockKind::Translucent;
        let is_buried = opaque[FACE] >> y & 1 == 1;
        if outer.is_empty() || is_buried && !has_cap {
            return;
        }
        let beside = (shaped[FACE] >> y & 1 == 1).then(|| self.model(cell.offset(step(face))));
        let hides = |it: &&Model| {
            it.kind == BlockKind::Opaque || (it.kind, it.family) == (model.kind, model.family)
        };
        let cover = beside.filter(hides).map(|it| &it.sides[face.opposite().index()]);
        for index in outer.map(|index| index as usize) {
            let quad = self.models.quads[index];
            if !(is_buried || cover.is_some_and(|it| it.covers(&self.models.masks[index]))) {
                out.groups[group].push(quad.at(at, occluders.outer(face)));
                out.heights |= 1 << y;
            } else if has_cap {
                out.groups[QuadGroup::Cap(face).index()].push(quad.at(at, 0));
            }
        }
    }
}
