//! Reads a chunk, the 26 around it, and what covers them from above. Writes the chunk's light.

use std::sync::Arc;

use super::{Data, Product, Ranges, Rules, Stage, Task};
use crate::{
    light::Lighter,
    model::{Error, Level, Span},
};

pub(super) struct Light;

impl Rules for Light {
    fn range(&self, ranges: Ranges, level: Level) -> Option<Span> {
        (ranges.light && level == Level::FULL).then(|| ranges.nodes(level))
    }

    fn inputs(&self) -> &'static [Stage] {
        &[Stage::ChunkData]
    }

    fn input_cells(&self, _: Stage, cells: Span) -> Span {
        cells.padded()
    }

    fn run(&self, task: &Task<'_>) -> Result<Product, Error> {
        let overhead = task.inputs.overhead.as_deref().expect("the streamer has looked overhead");
        let light = task.context.scratch::<Lighter>().light(&task.chunks(), overhead, task.blocks);
        let bytes = light.bytes();
        Ok(Product::Data(Data { value: Arc::new(light), uniform: None, bytes, summary: None }))
    }
}
