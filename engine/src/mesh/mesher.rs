//! Voxels in, quads out.

use super::{
    Group, Mesh, caps,
    cells::{Cells, Class, Neighbourhood},
    emit::{Quads, emit},
    field::{Set, level},
    lanes::{self, Lanes},
    merge::{Layer, Merger},
    shade::{Shade, ShadeFields},
};
use crate::{
    Blocks, Face, FaceSet, Simd, Volume,
    voxels::{PADDED, Plane, SIZE},
};

/// A binary greedy mesher with corner occlusion. It holds scratch memory, so keep one per thread.
///
/// | A face of this kind | is hidden by | and is shaded by |
/// |---|---|---|
/// | opaque | opaque | opaque, cut-out |
/// | cut-out | opaque, cut-out | opaque, cut-out |
/// | translucent | opaque, translucent | nothing |
/// | liquid | opaque, translucent, liquid | nothing |
///
/// ```
/// use farvox::{Block, Blocks, Face, Group, Mesher, NodePos, Volume};
///
/// let mut blocks = Blocks::new();
/// let stone = blocks.add(Block::new("stone", [128; 3]))?;
/// let mut volume = Volume::padded(NodePos::default());
/// volume.paint(stone, &[[volume.column_bits(i32::MIN..5); 34]; 34]);
///
/// let mesh = Mesher::new().mesh(&volume, &blocks);
/// assert_eq!(mesh.group(Group::Opaque(Face::PosY))[0].size(), [32, 32]);
/// # Ok::<(), farvox::Error>(())
/// ```
#[derive(Default)]
pub struct Mesher {
    simd: Simd,
    cells: Box<Cells>,
    hiders: Box<Set>,
    shade: Box<ShadeFields>,
    merger: Box<Merger>,
    quads: Quads,
}

impl Mesher {
    /// A mesher that uses the widest instruction set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses `simd` in place of the widest instruction set.
    #[must_use]
    pub fn with_simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// Meshes the node of a [padded](Volume::padded) volume.
    ///
    /// # Panics
    /// The volume has no padding, or holds a block that is not in `blocks`.
    pub fn mesh(&mut self, volume: &Volume, blocks: &Blocks) -> Mesh {
        assert!(volume.size() == PADDED, "the mesher needs a padded volume");
        self.simd.run(
            #[inline(always)]
            || self.cells.read_volume(volume, blocks),
        );
        self.mesh_cells()
    }

    /// Meshes the chunk in the middle of `chunks`.
    pub(crate) fn mesh_chunk(&mut self, chunks: &Neighbourhood<'_>, blocks: &Blocks) -> Mesh {
        self.simd.run(
            #[inline(always)]
            || self.cells.read_chunks(chunks, blocks),
        );
        self.mesh_cells()
    }

    /// The opaque voxels of the node that was meshed last.
    pub(crate) fn opaque_voxels(&self) -> Box<Plane> {
        let Set { below, above } = self.cells.opaque();
        Box::new(std::array::from_fn(|x| {
            let (below, above) =
                (below.row::<SIZE>(x as isize, 0), above.row::<SIZE>(x as isize, 0));
            std::array::from_fn(|z| level(below[z], above[z]))
        }))
    }

    fn mesh_cells(&mut self) -> Mesh {
        let Self { simd, cells, hiders, shade, merger, quads } = self;
        let (simd, cells, opaque) = (*simd, &**cells, cells.opaque());
        let mut out = Output { simd, merger, quads, starts: [0; Group::COUNT + 1], heights: 0 };
        out.quads.clear();

        let cutout = cells.set(Class::Cutout);
        let solids = union(simd, hiders, opaque, cutout, None);
        simd.run(
            #[inline(always)]
            || shade.read(solids),
        );
        let shade = Shade { set: solids, fields: shade };
        let layer = Layer { cells, voxels: opaque, hiders: opaque, shade: Some(shade) };
        for face in Face::ALL {
            out.merge(face, layer);
            out.close(Group::Opaque(face));
        }
        let opaque_sides =
            Face::ALL.into_iter().filter(|&face| out.cap(face, cells, solids)).collect();
        out.group(
            Group::Cutout,
            cells.own_set(Class::Cutout).map(|voxels| Layer { voxels, hiders: solids, ..layer }),
        );

        let liquid = (Group::Liquid, Class::Liquid, cells.set(Class::Translucent));
        for (group, class, more) in [(Group::Translucent, Class::Translucent, None), liquid] {
            let voxels = cells.own_set(class);
            let hiders = union(simd, hiders, opaque, voxels, more);
            out.group(group, voxels.map(|voxels| Layer { cells, voxels, hiders, shade: None }));
        }
        out.finish(opaque_sides)
    }
}

/// `opaque` alone, or with `voxels` and `more` in `scratch` if there are `voxels`.
fn union<'a>(
    simd: Simd,
    scratch: &'a mut Set,
    opaque: &'a Set,
    voxels: Option<&Set>,
    more: Option<&Set>,
) -> &'a Set {
    let Some(voxels) = voxels else { return opaque };
    simd.run(
        #[inline(always)]
        || scratch.unite(opaque, [voxels, more.unwrap_or(voxels)]),
    );
    scratch
}

/// A mesh while its groups are written, in order.
struct Output<'a> {
    simd: Simd,
    merger: &'a mut Merger,
    quads: &'a mut Quads,
    starts: [u32; Group::COUNT + 1],
    heights: u32,
}

impl Output<'_> {
    fn merge(&mut self, face: Face, layer: Layer<'_>) {
        #[cfg(target_arch = "x86_64")]
        if let Some(zero) = lanes::Avx2::zero(self.simd) {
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

    fn cap(&mut self, face: Face, cells: &Cells, solids: &Set) -> bool {
        self.quads.reserve();
        let opaque = self.simd.run(
            #[inline(always)]
            || caps::cap(face, cells, solids, self.quads),
        );
        self.close(Group::Cap(face));
        opaque
    }

    fn group(&mut self, group: Group, layer: Option<Layer<'_>>) {
        if let Some(layer) = layer {
            Face::ALL.into_iter().for_each(|face| self.merge(face, layer));
        }
        self.close(group);
    }

    fn close(&mut self, group: Group) {
        self.starts[group.index() + 1] = self.quads.as_slice().len() as u32;
    }

    fn finish(self, opaque_sides: FaceSet) -> Mesh {
        let top = 32 - self.heights.leading_zeros();
        let heights = [self.heights.trailing_zeros().min(top) as u8, top as u8];
        Mesh { quads: self.quads.as_slice().into(), starts: self.starts, heights, opaque_sides }
    }
}
