//! Figures about a world.

use std::time::Duration;

use crate::stages::Stage;

/// What one stage has done since the world was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StageStats {
    /// Jobs that ran.
    pub ran: u64,
    /// Jobs that did not run, because a slot that they or their inputs named had left range.
    pub rejected: u64,
    /// Jobs that have been submitted and whose results have not been taken.
    pub pending: usize,
    /// The time that workers spent in the jobs that ran.
    pub busy: Duration,
}

/// A world's figures after its last update.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Chunks between the anchor and the viewer's chunk, along the axis that has most.
    pub anchor_lag_chunks: u32,
    /// The pending jobs of all stages.
    pub jobs_pending: usize,
    /// Quads in meshes that are uploaded and not freed.
    pub quads_resident: u64,
    /// The size of those quads.
    pub mesh_bytes: u64,
    /// The memory of surveys and voxels.
    pub voxel_bytes: u64,
    /// Whether the view is coarser than the settings ask, to stay within the mesh budget.
    pub over_mesh_budget: bool,
    /// The time that workers have spent in the streamer, which decides what the stages do and takes
    /// their results. It runs on one worker at a time, so its share of all the work limits how many
    /// workers a world can keep busy.
    pub streamer_busy: Duration,
    pub(super) stages: [StageStats; Stage::WITH_LIGHT.len()],
}

impl Stats {
    /// The figures of one stage.
    pub fn stage(&self, stage: Stage) -> StageStats {
        self.stages[stage as usize]
    }
}
