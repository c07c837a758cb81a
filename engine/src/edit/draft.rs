//! A chunk that is being edited.

use std::ops::RangeInclusive;

use crate::model::{BlockData, BlockId, Blocks, Error, NodePos, Place, Record, voxels::Canvas};

pub(super) struct Draft<'a> {
    pub chunk: NodePos,
    pub canvas: Canvas,
    pub data: Box<[u8]>,
    pub block_data: BlockData,
    pub is_kept: bool,
    blocks: &'a Blocks,
}

impl<'a> Draft<'a> {
    pub fn new(chunk: NodePos, record: &Record, blocks: &'a Blocks) -> Self {
        let (data, block_data) = (record.data.clone(), record.block_data.clone());
        let canvas = Canvas::new(record.voxels.view());
        Self { chunk, canvas, data, block_data, is_kept: record.is_kept, blocks }
    }

    pub fn record(&self) -> Record {
        let plain = Record::chunk(self.canvas.pack().into(), self.data.clone());
        Record { block_data: self.block_data.clone(), is_kept: self.is_kept, ..plain }
    }

    pub fn set_data(&mut self, data: &[u8]) -> bool {
        *std::mem::replace(&mut self.data, data.into()) != *data
    }

    pub fn block(&self, place: Place) -> BlockId {
        let [x, y, z] = place.coords();
        self.canvas.view().get(x, y, z)
    }

    pub fn have_one_name(&self, a: BlockId, b: BlockId) -> bool {
        let name = |id| self.blocks.get(id).map(|block| block.name());
        a == b || name(a) == name(b)
    }

    /// Runs `write`, which changes no voxel outside `places`, and removes the data of each block
    /// that it replaces with one of another name.
    pub fn write_blocks(
        &mut self,
        places: RangeInclusive<Place>,
        write: impl FnOnce(&mut Canvas) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        let owners =
            Vec::from_iter(self.block_data.places_in(places).map(|at| (at, self.block(at))));
        let changed = write(&mut self.canvas)?;
        for (place, owner) in owners {
            if !self.have_one_name(owner, self.block(place)) {
                self.block_data.set(place, &[])?;
            }
        }
        Ok(changed)
    }
}
