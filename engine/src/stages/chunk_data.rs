//! Reads a region, or else the chunk's saved record. Writes the chunk's packed voxels.

use std::sync::Arc;

use super::{
    Blank, CellStack, Data, Inputs, Product, Ranges, Records, Rules, Stage, Task, Upstream, region,
    surveyed::Surveyed,
};
use crate::{
    light::LightSummary,
    model::{Blocks, Error, Level, NodePos, Record, Span, Volume, voxels::Voxels},
};

struct Scratch(Volume);

impl Default for Scratch {
    fn default() -> Self {
        Self(Volume::new(NodePos::default()))
    }
}

pub(super) struct ChunkData;

impl Rules for ChunkData {
    fn range(&self, ranges: Ranges, level: Level) -> Option<Span> {
        (level == Level::FULL).then(|| Span::around(ranges.anchor.coords(), ranges.radius + 2))
    }

    fn inputs(&self) -> &'static [Stage] {
        &[Stage::Region]
    }

    fn input_cells(&self, _: Stage, Span { min, max }: Span) -> Span {
        Span { min: min >> region::SHIFT, max: ((max - 1) >> region::SHIFT) + 1 }.flat()
    }

    fn records(&self) -> Records {
        Records::Replace
    }

    fn blank(&self, cells: CellStack, upstream: &dyn Upstream, _: &Blocks) -> Option<Blank> {
        Surveyed::blank(upstream, Stage::Region, cells, 0)
    }

    fn shortcut(&self, inputs: &Inputs, _: &Blocks) -> Option<Product> {
        Some(Product::Data(Data::chunk(inputs.records.first()?.1.decoded()?)))
    }

    fn run(&self, task: &Task<'_>) -> Result<Product, Error> {
        let record = match task.inputs.records.first() {
            Some((_, stored)) => stored.decode()?,
            None => generate(task),
        };
        let summary =
            task.light.then(|| LightSummary::of(record.voxels.view(), task.blocks).into());
        Ok(Product::Data(Data { summary, ..Data::chunk(record) }))
    }
}

fn generate(task: &Task<'_>) -> Arc<Record> {
    let volume = &mut task.context.scratch::<Scratch>().0;
    task.input::<Surveyed>(0).fill(volume, task.cell);
    let voxels = Arc::new(Voxels::pack(volume));
    task.blocks.check(voxels.view().palette.iter().copied());
    Arc::new(Record::chunk(voxels, Box::default()))
}
