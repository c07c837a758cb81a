//! Gathers the quads of a mesh.

use super::{
    Mesh, QuadGroup, caps,
    cells::Cells,
    classes::Class,
    dividers,
    emit::{QuadBuffer, emit},
    field::VoxelSet,
    lanes::{self, Lanes},
    merge::{MergeInput, Merger},
    plants,
    shaped::Covers,
};
use crate::model::{Face, FaceSet, Simd};

/// A mesh while its groups are written, in order.
pub(super) struct MeshBuilder<'a> {
    pub simd: Simd,
    pub merger: &'a mut Merger,
    pub quads: &'a mut QuadBuffer,
    /// Where each group starts in `quads`.
    pub starts: [u32; QuadGroup::COUNT + 1],
    /// A bit for each height that has a quad, caps aside.
    pub heights: u32,
    /// Only if there are shapes.
    pub covers: Option<&'a mut Covers>,
    /// Whether the liquids are being written.
    pub is_liquid: bool,
}

impl MeshBuilder<'_> {
    pub fn merge(&mut self, face: Face, input: MergeInput<'_>) {
        let Some(covers) = self.covers.take() else { return self.merge_cubes(face, input) };
        let narrowed = self.simd.run(
            #[inline(always)]
            || covers.narrow(face, input, self.is_liquid),
        );
        self.merge_cubes(face, narrowed);
        self.covers = Some(covers);
    }

    fn merge_cubes(&mut self, face: Face, input: MergeInput<'_>) {
        #[cfg(target_arch = "x86_64")]
        if let Some(zero) = lanes::Avx512::zero(self.simd) {
            return self.merge_with(zero, face, input);
        } else if let Some(zero) = lanes::Avx2::zero(self.simd) {
            return self.merge_with(zero, face, input);
        }
        self.merge_with(lanes::Portable::default(), face, input);
    }

    /// Each face has a kernel of its own, in which every offset is a constant.
    fn merge_with<L: Lanes>(&mut self, zero: L, face: Face, input: MergeInput<'_>) {
        let kernels = [
            Self::kernel::<L, 0>,
            Self::kernel::<L, 1>,
            Self::kernel::<L, 2>,
            Self::kernel::<L, 3>,
            Self::kernel::<L, 4>,
            Self::kernel::<L, 5>,
        ];
        kernels[face.index()](self, zero, input);
    }

    fn kernel<L: Lanes, const FACE: usize>(&mut self, zero: L, input: MergeInput<'_>) {
        let heights = self.simd.run(
            #[inline(always)]
            || self.merger.merge(Face::ALL[FACE], input),
        );
        if heights != 0 {
            self.heights |= heights;
            self.quads.reserve();
            self.simd.run(
                #[inline(always)]
                || emit(zero, Face::ALL[FACE], self.merger, input, self.quads),
            );
        }
    }

    pub fn cap(&mut self, face: Face, cells: &Cells, solids: &VoxelSet) -> bool {
        self.quads.reserve();
        let covers = self.covers.as_ref().and_then(|covers| covers.hiding(face));
        let opaque = self.simd.run(
            #[inline(always)]
            || caps::cap(face, cells, solids, covers, self.quads),
        );
        self.end_group(QuadGroup::Cap(face));
        opaque
    }

    pub fn merge_all(&mut self, faces: &[Face], input: MergeInput<'_>) {
        faces.iter().for_each(|&face| self.merge(face, input));
    }

    /// Appends the dividers of `class`. `input` has its voxels, and no hiders.
    pub fn dividers(&mut self, class: Class, input: MergeInput<'_>, scratch: &mut VoxelSet) {
        let materials = input.cells.materials(class);
        if materials.is_empty() {
            return;
        }
        let first = self.quads.as_slice().len();
        for face in Face::ALL {
            let any = self.simd.run(
                #[inline(always)]
                || dividers::find(face, input.voxels, materials, scratch),
            );
            if any {
                self.merge(face, MergeInput { voxels: scratch, ..input });
            }
        }
        self.quads.since(first).iter_mut().for_each(|quad| *quad = quad.into_divider());
    }

    pub fn plants(&mut self, cells: &Cells, plants: &VoxelSet) {
        self.heights |= self.simd.run(
            #[inline(always)]
            || plants::sheets(cells, plants, self.quads),
        );
    }

    pub fn end_group(&mut self, group: QuadGroup) {
        self.starts[group.index() + 1] = self.quads.as_slice().len() as u32;
    }

    /// The mesh, but for its shaped quads.
    pub fn finish(self, opaque_sides: FaceSet, sea_top: u8) -> Mesh {
        let top = 32 - self.heights.leading_zeros();
        let heights = [self.heights.trailing_zeros().min(top) as u8, sea_top.max(top as u8)];
        let quads = self.quads.as_slice().into();
        Mesh { quads, starts: self.starts, shaped: None, heights, opaque_sides }
    }
}
