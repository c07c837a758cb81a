//! Gathers the quads of a mesh.

use super::{
    Mesh, QuadGroup, caps,
    cells::Cells,
    classes::Class,
    dividers,
    emit::{Quads, emit},
    field::Set,
    lanes::{self, Lanes},
    merge::{Layer, Merger},
    plants,
};
use crate::model::{Face, FaceSet, Simd};

/// A mesh while its groups are written, in order.
pub(super) struct Output<'a> {
    pub simd: Simd,
    pub merger: &'a mut Merger,
    pub quads: &'a mut Quads,
    pub starts: [u32; QuadGroup::COUNT + 1],
    pub heights: u32,
}

impl Output<'_> {
    pub fn merge(&mut self, face: Face, layer: Layer<'_>) {
        #[cfg(target_arch = "x86_64")]
        if let Some(zero) = lanes::Avx512::zero(self.simd) {
            return self.merge_with(zero, face, layer);
        } else if let Some(zero) = lanes::Avx2::zero(self.simd) {
            return self.merge_with(zero, face, layer);
        }
        self.merge_with(lanes::Portable::default(), face, layer);
    }

    /// Each face has a kernel of its own, in which every offset is a constant.
    fn merge_with<L: Lanes>(&mut self, zero: L, face: Face, layer: Layer<'_>) {
        let kernels = [
            Self::kernel::<L, 0>,
            Self::kernel::<L, 1>,
            Self::kernel::<L, 2>,
            Self::kernel::<L, 3>,
            Self::kernel::<L, 4>,
            Self::kernel::<L, 5>,
        ];
        kernels[face.index()](self, zero, layer);
    }

    fn kernel<L: Lanes, const FACE: usize>(&mut self, zero: L, layer: Layer<'_>) {
        let heights = self.simd.run(
            #[inline(always)]
            || self.merger.merge(Face::ALL[FACE], layer),
        );
        if heights != 0 {
            self.heights |= heights;
            self.quads.reserve();
            self.simd.run(
                #[inline(always)]
                || emit(zero, Face::ALL[FACE], self.merger, layer, self.quads),
            );
        }
    }

    pub fn cap(&mut self, face: Face, cells: &Cells, solids: &Set) -> bool {
        self.quads.reserve();
        let opaque = self.simd.run(
            #[inline(always)]
            || caps::cap(face, cells, solids, self.quads),
        );
        self.close(QuadGroup::Cap(face));
        opaque
    }

    pub fn merge_all(&mut self, faces: &[Face], layer: Layer<'_>) {
        faces.iter().for_each(|&face| self.merge(face, layer));
    }

    /// `layer` has the voxels of `class`, and nothing that hides them.
    pub fn dividers(&mut self, class: Class, layer: Layer<'_>, scratch: &mut Set) {
        let materials = layer.cells.materials(class);
        if materials.is_empty() {
            return;
        }
        let first = self.quads.as_slice().len();
        for face in Face::ALL {
            let any = self.simd.run(
                #[inline(always)]
                || dividers::find(face, layer.voxels, materials, scratch),
            );
            if any {
                self.merge(face, Layer { voxels: scratch, ..layer });
            }
        }
        self.quads.since(first).iter_mut().for_each(|quad| *quad = quad.into_divider());
    }

    pub fn plants(&mut self, cells: &Cells, plants: &Set) {
        self.heights |= self.simd.run(
            #[inline(always)]
            || plants::sheets(cells, plants, self.quads),
        );
    }

    pub fn close(&mut self, group: QuadGroup) {
        self.starts[group.index() + 1] = self.quads.as_slice().len() as u32;
    }

    pub fn finish(self, opaque_sides: FaceSet, sea_top: u8) -> Mesh {
        let top = 32 - self.heights.leading_zeros();
        let heights = [self.heights.trailing_zeros().min(top) as u8, sea_top.max(top as u8)];
        Mesh { quads: self.quads.as_slice().into(), starts: self.starts, heights, opaque_sides }
    }
}
