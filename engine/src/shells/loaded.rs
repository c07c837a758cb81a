//! Where the voxels of a loaded chunk are.

use std::sync::Arc;

use farvox_jobs::Pinned;

use crate::{
    model::{
        BlockId, Record,
        voxels::{Voxels, VoxelsRef},
    },
    stages::ChunkSlot,
};

pub(crate) enum Loaded<'a> {
    Uniform(BlockId),
    Generated(Pinned<'a, ChunkSlot>),
    Edited(&'a Arc<Record>),
}

impl Loaded<'_> {
    #[inline]
    pub fn view(&self) -> VoxelsRef<'_> {
        match self {
            Self::Uniform(block) => VoxelsRef::filled(block),
            Self::Generated(slot) => slot.get().expect("a loaded chunk's job has run").view(),
            Self::Edited(record) => record.voxels.view(),
        }
    }

    pub fn to_record(&self) -> Arc<Record> {
        if let Self::Edited(record) = self {
            return Arc::clone(record);
        }
        let VoxelsRef { palette, planes } = self.view();
        let voxels = Arc::new(Voxels::new(palette.into(), planes.into()));
        Arc::new(Record { voxels, data: Box::default() })
    }
}
