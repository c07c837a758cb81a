//! Reads a heightmap, and the records of a node and its neighbours. Generates the padded node, lays
//! the records over it, and writes its mesh, which voxels are opaque, and with light on their glow.

use super::{
    Blank, CellStack, Content, Product, Ranges, Records, Rules, Stage, Task, Upstream,
    surveyed::Surveyed,
};
use crate::{
    light::Lighter,
    lod::overlay_records,
    mesh::{Mesher, Reading},
    model::{Blocks, Error, Level, NodePos, Span, Volume},
};

struct Scratch(Volume);

impl Default for Scratch {
    fn default() -> Self {
        Self(Volume::padded(NodePos::default()))
    }
}

pub(super) struct LodMesh;

impl Rules for LodMesh {
    fn range(&self, ranges: Ranges, level: Level) -> Option<Span> {
        ranges.has_lod(level).then(|| ranges.nodes(level))
    }

    fn inputs(&self) -> &'static [Stage] {
        &[Stage::LodHeightmap]
    }

    fn input_cells(&self, _: Stage, cells: Span) -> Span {
        cells.flat()
    }

    fn records(&self) -> Records {
        Records::Overlay
    }

    /// The heightmap's bounds hold for the padding too, so rock that reaches a voxel higher is buried.
    fn blank(&self, cells: CellStack, upstream: &dyn Upstream, blocks: &Blocks) -> Option<Blank> {
        let level = cells.column.level;
        let voxels = Surveyed::blank(upstream, Stage::LodHeightmap, cells, 1)?;
        Some(Content::blank(voxels, level, blocks))
    }

    fn run(&self, task: &Task<'_>) -> Result<Product, Error> {
        let volume = &mut task.context.scratch::<Scratch>().0;
        task.input::<Surveyed>(0).fill(volume, task.cell);
        let mut mesher = task.context.scratch::<Mesher>();
        let decoded = task.inputs.records.iter().map(|(node, it)| Ok((*node, it.decode()?)));
        let records = decoded.collect::<Result<Vec<_>, Error>>()?;
        let mesh = if records.is_empty() {
            mesher.mesh(volume, task.blocks)
        } else {
            overlay_records(volume, records.iter().map(|it| (it.0, &*it.1.voxels)), task.blocks);
            mesher.mesh_as(volume, task.blocks, Reading::Edited)
        };
        let mut content = Content::meshed(&mesher, mesh);
        if let Content::Mesh(.., glow) = &mut content
            && task.light
        {
            let lamps = task.input::<Surveyed>(0).lamps(task.cell);
            if !lamps.is_empty() || Lighter::may_glow(volume, &records, task.blocks) {
                let mut lighter = task.context.scratch::<Lighter>();
                *glow = lighter.glow(volume, &records, &lamps, task.blocks);
            }
        }
        Ok(Product::Content(content))
    }
}
