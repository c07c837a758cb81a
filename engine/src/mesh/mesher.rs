//! Voxels in, quads out.

use std::sync::Arc;

use super::{
    Mesh, QuadGroup,
    builder::MeshBuilder,
    cells::Cells,
    classes::{Class, Reading},
    emit::QuadBuffer,
    field::{VoxelSet, middle},
    merge::{MergeInput, Merger},
    sea,
    shade::{Shade, ShadeFields},
    shaped::ShapeMesher,
};
use crate::model::{
    BlockId, Blocks, Face, Level, NodePos, Simd, Volume,
    voxels::{Neighbourhood, PADDED, Plane, SIZE, block_in},
};

/// A binary greedy mesher with corner occlusion. It holds scratch memory, so keep one per thread.
///
/// | A face of this kind | is hidden by | and is shaded by |
/// |---|---|---|
/// | opaque | opaque | opaque, cut-out |
/// | cut-out | opaque, cut-out | opaque, cut-out |
/// | plant | nothing | nothing |
/// | translucent | opaque, the same block | nothing |
/// | liquid | opaque, translucent, a liquid of the same colours; but for its top, a plant under a liquid or a plant | nothing |
///
/// [With shapes](Self::with_shapes), a face of any kind is also hidden where an opaque shape covers all of it. A
/// shape's own face is hidden by an opaque cube, and if it can be seen through, by a shape of the same name. Shapes
/// are shaded, and shade nothing.
///
/// ```
/// use farvox::{Block, Blocks, Face, QuadGroup, Mesher, NodePos, Volume};
///
/// let mut blocks = Blocks::new();
/// let stone = blocks.add(Block::new("stone", [128; 3]))?;
/// let mut volume = Volume::padded(NodePos::default());
/// volume.paint(stone, &[[volume.column_bits(i32::MIN..5); 34]; 34]);
///
/// let mesh = Mesher::new().mesh(&volume, &blocks);
/// assert_eq!(mesh.group(QuadGroup::Opaque(Face::PosY))[0].size(), [32, 32]);
/// # Ok::<(), farvox::Error>(())
/// ```
#[derive(Default)]
pub struct Mesher {
    simd: Simd,
    cells: Box<Cells>,
    /// Scratch for unions of sets, and for dividers.
    hiders: Box<VoxelSet>,
    /// Always empty: nothing hides a divider.
    empty: Box<VoxelSet>,
    shade: Box<ShadeFields>,
    merger: Box<Merger>,
    quads: QuadBuffer,
    pub(crate) has_shapes: bool,
    shapes: Option<Box<ShapeMesher>>,
}

impl std::fmt::Debug for Mesher {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Mesher").field("simd", &self.simd).finish_non_exhaustive()
    }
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

    /// Whether chunks get [shaped quads](Mesh::shaped_quads). By default a shaped block is meshed as its stand-in.
    #[must_use]
    pub fn with_shapes(self, shapes: bool) -> Self {
        Self { has_shapes: shapes, ..self }
    }

    /// Meshes the node of a [padded](Volume::padded) volume.
    ///
    /// # Panics
    /// The volume has no padding, or holds a block that is not in `blocks`.
    pub fn mesh(&mut self, volume: &Volume, blocks: &Blocks) -> Mesh {
        self.mesh_as(volume, blocks, self.reading(volume.level()))
    }

    fn reading(&self, level: Level) -> Reading {
        if self.has_shapes && level == Level::FULL { Reading::Shaped } else { Reading::On(level) }
    }

    pub(crate) fn mesh_as(&mut self, volume: &Volume, blocks: &Blocks, reading: Reading) -> Mesh {
        assert!(volume.size() == PADDED, "the mesher needs a padded volume");
        self.simd.run(
            #[inline(always)]
            || self.cells.read_volume(self.simd, volume, blocks, reading),
        );
        self.read_shapes(blocks, |[x, y, z]| volume.get(x, y, z));
        self.mesh_cells(volume.node(), blocks)
    }

    /// Meshes the chunk in the middle of `chunks`.
    pub(crate) fn mesh_chunk(&mut self, chunks: &Neighbourhood<'_>, blocks: &Blocks) -> Mesh {
        let reading = self.reading(Level::FULL);
        self.simd.run(
            #[inline(always)]
            || self.cells.read_chunks(self.simd, chunks, blocks, reading),
        );
        self.read_shapes(blocks, |at| block_in(chunks, 1, at));
        self.mesh_cells(NodePos::default(), blocks)
    }

    fn read_shapes(&mut self, blocks: &Blocks, block_at: impl Fn([usize; 3]) -> BlockId) {
        if let Some(shaped) = self.cells.set(Class::Shaped) {
            let shapes = self.shapes.get_or_insert_default();
            self.simd.run(
                #[inline(always)]
                || shapes.read(shaped, blocks, block_at),
            );
        }
    }

    /// The opaque voxels of the node that was meshed last.
    pub(crate) fn opaque_voxels(&self) -> Arc<Plane> {
        let VoxelSet { below, above } = self.cells.opaque();
        let row = |x: isize| -> [u32; SIZE] {
            let (below, above) = (below.row::<SIZE>(x, 0), above.row::<SIZE>(x, 0));
            std::array::from_fn(|z| middle(below[z], above[z]))
        };
        let rows: Arc<[_]> = (0..SIZE as isize).map(row).collect();
        rows.try_into().expect("there is a row for each x")
    }

    /// Meshes the cells that were read last. The position of `node` is used only above level 0, to
    /// find the sea level.
    fn mesh_cells(&mut self, node: NodePos, blocks: &Blocks) -> Mesh {
        let Self { simd, cells, hiders, empty, shade, merger, quads, shapes, .. } = self;
        let (simd, cells, opaque) = (*simd, &**cells, cells.opaque());
        let solids = union(simd, hiders, opaque, cells.set(Class::Cutout), None);
        let mut shapes = shapes.as_mut().filter(|_| cells.set(Class::Shaped).is_some());
        let (shaped, heights) =
            shapes.as_mut().map(|shapes| shapes.mesh(simd, cells, solids)).unwrap_or_default();
        let (starts, covers) = ([0; QuadGroup::COUNT + 1], shapes.map(|shapes| &mut shapes.covers));
        let mut out =
            MeshBuilder { simd, merger, quads, starts, heights, covers, is_liquid: false };
        out.quads.clear();

        simd.run(
            #[inline(always)]
            || shade.read(solids),
        );
        let shade = Shade { set: solids, fields: shade };
        let input = MergeInput { cells, voxels: opaque, hiders: opaque, shade: Some(shade) };
        for face in Face::ALL {
            out.merge(face, input);
            out.end_group(QuadGroup::Opaque(face));
        }
        let opaque_sides =
            Face::ALL.into_iter().filter(|&face| out.cap(face, cells, solids)).collect();
        if let Some(voxels) = cells.own_set(Class::Cutout) {
            out.merge_all(&Face::ALL, MergeInput { voxels, hiders: solids, ..input });
        }
        out.end_group(QuadGroup::Cutout);
        if let Some(plants) = cells.own_set(Class::Plant) {
            out.plants(cells, plants);
        }
        out.end_group(QuadGroup::Plant);

        let unshaded = |voxels| MergeInput { cells, voxels, hiders: empty, shade: None };
        if let Some(voxels) = cells.own_set(Class::Translucent) {
            let around = union(simd, hiders, opaque, Some(voxels), None);
            out.merge_all(&Face::ALL, MergeInput { hiders: around, ..unshaded(voxels) });
            out.dividers(Class::Translucent, unshaded(voxels), hiders);
        }
        out.end_group(QuadGroup::Translucent);

        let (first, mut sea_top) = (out.quads.as_slice().len(), 0);
        if let Some(voxels) = cells.own_set(Class::Liquid) {
            use Face::{NegX, NegY, NegZ, PosX, PosY, PosZ};
            out.is_liquid = true;
            union(simd, hiders, opaque, Some(voxels), cells.set(Class::Translucent));
            out.merge(PosY, MergeInput { hiders, ..unshaded(voxels) });
            if let Some(plants) = cells.set(Class::Plant) {
                hiders.add_submerged(plants, voxels);
            }
            out.merge_all(
                &[NegX, PosX, NegY, NegZ, PosZ],
                MergeInput { hiders, ..unshaded(voxels) },
            );
            out.dividers(Class::Liquid, unshaded(voxels), hiders);
            if cells.has_waterlogged() {
                for quad in out.quads.since(first) {
                    let block = quad.block();
                    *quad = quad.with_other_block(blocks.liquid_in(block).unwrap_or(block));
                }
            }
            if node.level() != Level::FULL {
                sea_top = sea::snap_to_sea_level(out.quads.since(first), node, blocks);
            }
        }
        out.end_group(QuadGroup::Liquid);
        Mesh { shaped, ..out.finish(opaque_sides, sea_top) }
    }
}

/// The union of `opaque`, `voxels` and `more`, built in `scratch`. Without `voxels` it is just
/// `opaque`, and nothing is copied.
fn union<'a>(
    simd: Simd,
    scratch: &'a mut VoxelSet,
    opaque: &'a VoxelSet,
    voxels: Option<&VoxelSet>,
    more: Option<&VoxelSet>,
) -> &'a VoxelSet {
    let Some(voxels) = voxels else { return opaque };
    simd.run(
        #[inline(always)]
        || scratch.unite(opaque, [voxels, more.unwrap_or(voxels)]),
    );
    scratch
}
