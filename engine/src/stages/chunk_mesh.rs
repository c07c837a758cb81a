//! Reads a chunk and the 26 around it. Writes the chunk's mesh, and which of its voxels are opaque.

use glam::IVec3;

use super::{Blank, CellStack, Content, Inputs, Product, Ranges, Rules, Stage, Task, Upstream};
use crate::{
    mesh::Mesher,
    model::{BlockId, Blocks, Error, Face, Heights, Level, Span},
};

pub(super) struct ChunkMesh;

/// The content of a chunk that needs no mesher, given the block of each uniform input.
fn trivial(uniform: impl Fn(usize) -> Option<BlockId>, blocks: &Blocks) -> Option<Content> {
    let at = |offset: IVec3| uniform((offset + 1).dot(IVec3::new(9, 1, 3)) as usize);
    let own = at(IVec3::ZERO)?;
    let buried = || Face::ALL.into_iter().all(|face| at(face.normal()) == Some(own));
    Content::uniform(own, Level::FULL, blocks, buried)
}

impl Rules for ChunkMesh {
    fn range(&self, ranges: Ranges, level: Level) -> Option<Span> {
        (level == Level::FULL).then(|| ranges.nodes(level))
    }

    fn inputs(&self) -> &'static [Stage] {
        &[Stage::ChunkData]
    }

    fn input_cells(&self, _: Stage, cells: Span) -> Span {
        cells.padded()
    }

    fn blank(
        &self,
        CellStack { column, .. }: CellStack,
        upstream: &dyn Upstream,
        blocks: &Blocks,
    ) -> Option<Blank> {
        let own = upstream.blank(Stage::ChunkData, column)?;
        let mut buried = own.rock.grown(-1);
        for beside in column.neighbours() {
            let beside = upstream.blank(Stage::ChunkData, beside)?;
            buried =
                if beside.block == own.block { &buried & &beside.rock } else { Heights::default() };
        }
        let voxels = Blank { sky: own.sky.clone(), rock: buried, block: own.block };
        Some(Content::blank(voxels, Level::FULL, blocks))
    }

    fn shortcut(&self, inputs: &Inputs, blocks: &Blocks) -> Option<Product> {
        trivial(|index| inputs.uniform(index).copied(), blocks).map(Product::Content)
    }

    fn run(&self, task: &Task<'_>) -> Result<Product, Error> {
        let content =
            trivial(|index| task.chunk(index).uniform(), task.blocks).unwrap_or_else(|| {
                let mut mesher = task.context.scratch::<Mesher>();
                mesher.has_shapes = task.shapes;
                let mesh = mesher.mesh_chunk(&task.chunks(), task.blocks);
                Content::meshed(&mesher, mesh)
            });
        Ok(Product::Content(content))
    }
}
