//! Reads what chunk data does, for a chunk over the loaded ones. Of the result, only its cover is kept.

use super::{Inputs, Product, Ranges, Records, Rules, Stage, Task, chunk_data::ChunkData};
use crate::model::{Blocks, Error, Level, Span};

pub(super) struct Sky;

impl Rules for Sky {
    /// A cell is in range only while some light waits for it.
    fn range(&self, _: Ranges, _: Level) -> Option<Span> {
        None
    }

    fn inputs(&self) -> &'static [Stage] {
        ChunkData.inputs()
    }

    fn input_cells(&self, input: Stage, cells: Span) -> Span {
        ChunkData.input_cells(input, cells)
    }

    fn records(&self) -> Records {
        ChunkData.records()
    }

    fn shortcut(&self, inputs: &Inputs, blocks: &Blocks) -> Option<Product> {
        ChunkData.shortcut(inputs, blocks)
    }

    fn run(&self, task: &Task<'_>) -> Result<Product, Error> {
        ChunkData.run(task)
    }
}
