//! The values that jobs read and write.

use std::sync::OnceLock;

use farvox_jobs::SlotMap;

use super::Surveyed;
use crate::{
    meter::Metered,
    model::voxels::{Plane, Voxels},
};

pub(crate) type SurveySlot = OnceLock<Metered<Surveyed>>;
pub(crate) type ChunkSlot = OnceLock<Metered<Voxels>>;
/// Which voxels of a meshed node are opaque.
pub(crate) type NodeSlot = OnceLock<Metered<Box<Plane>>>;

#[derive(Clone, Default)]
pub(crate) struct Slots {
    pub surveys: SlotMap<SurveySlot>,
    pub chunks: SlotMap<ChunkSlot>,
    pub nodes: SlotMap<NodeSlot>,
}

impl Slots {
    pub fn garbage_len(&self) -> usize {
        self.surveys.garbage_len() + self.chunks.garbage_len() + self.nodes.garbage_len()
    }

    pub fn collect(&self) {
        self.chunks.collect();
        self.nodes.collect();
        self.surveys.collect();
    }
}
