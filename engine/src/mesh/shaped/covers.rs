//! What shapes and low liquids change about the faces of cubes.

use super::models::Model;
use crate::{
    mesh::{field::VoxelSet, merge::MergeInput},
    model::{BlockKind, Face, FaceSet, voxels::planes::ones},
};

#[derive(Default)]
pub(in crate::mesh) struct Covers {
    /// By face, the shapes that close that side of their voxel.
    closed: [VoxelSet; 6],
    /// Which of those have a voxel.
    used: FaceSet,
    /// The liquids that are meshed one by one.
    low: VoxelSet,
    /// Whether there are any, or any waterlogged shapes.
    has_liquid: bool,
    /// Scratch for [`narrow`](Self::narrow).
    hiders: VoxelSet,
    voxels: VoxelSet,
}

impl Covers {
    pub(super) fn clear(&mut self) {
        let used = std::mem::take(&mut self.used);
        let faces = Face::ALL.into_iter().filter(|&face| used.contains(face));
        faces.for_each(|face| self.closed[face.index()].clear());
        if std::mem::take(&mut self.has_liquid) {
            self.low.clear();
        }
    }

    /// `column` has the voxel's bit, counted from the padding.
    #[inline(always)]
    pub(super) fn add(&mut self, model: &Model, x: isize, z: isize, column: u64) {
        for side in ones(model.closed.bits().into()) {
            self.used = self.used.with(Face::ALL[side as usize], true);
            self.closed[side as usize].add_column(x, z, column);
        }
        if model.kind == BlockKind::Liquid {
            self.low.add_column(x, z, column);
        }
        self.has_liquid |= model.is_wet || model.kind == BlockKind::Liquid;
    }

    /// The shapes that hide the `face` of a cube behind them.
    #[inline(always)]
    pub fn hiding(&self, face: Face) -> Option<&VoxelSet> {
        self.used.contains(face.opposite()).then(|| &self.closed[face.opposite().index()])
    }

    /// `input`, less the faces that shapes hide. For a liquid, also less those of its low voxels, and those that
    /// a waterlogged shape closes from within.
    #[inline(always)]
    pub fn narrow<'a>(
        &'a mut self,
        face: Face,
        mut input: MergeInput<'a>,
        is_liquid: bool,
    ) -> MergeInput<'a> {
        if self.used.contains(face.opposite()) {
            self.hiders.unite(input.hiders, [&self.closed[face.opposite().index()]; 2]);
            input.hiders = &self.hiders;
        }
        if is_liquid && self.has_liquid {
            self.voxels.subtract(input.voxels, [&self.low, &self.closed[face.index()]]);
            input.voxels = &self.voxels;
        }
        input
    }
}
