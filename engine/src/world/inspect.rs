//! Questions about a world's state.

use glam::DVec3;

use super::World;
use crate::{
    mesh::Quad,
    model::{BlockBox, Blocks, Level, NodePos},
    stages::{Ranges, Stage},
    streamer::{Aim, Fault, Faults, Stats, Status, chunk_at},
};

impl World {
    /// The table of blocks: the generator's, then those added to the builder, then any others that
    /// the saved world holds.
    pub fn blocks(&self) -> &Blocks {
        self.editor.blocks()
    }

    /// The same table, to keep. Once a block is added or described anew, the world has another, as `Arc::ptr_eq` tells.
    pub fn shared_blocks(&self) -> std::sync::Arc<Blocks> {
        self.editor.shared_blocks()
    }

    /// Whether everything in range is loaded and drawn with every edit, and nothing is left to do
    /// until a viewer moves, not even a [fade](crate::WorldBuilder::fade). It is false before the first update. Saving may still go on.
    /// [`settle`](Self::settle) waits for it.
    pub fn is_idle(&self) -> bool {
        let status = self.status();
        status.is_idle
            && status.applied == self.posted.serial
            && self.next_post() == self.posted
            && !self.posted.course.is_some_and(|course| course.is_fast())
            && self.followers.have_arrived()
            && !self.fades.as_ref().is_some_and(|fades| fades.is_under_way())
    }

    fn status(&self) -> &Status {
        &self.streamer.delivery.status
    }

    /// The ranges that are drawn, around the latest anchor.
    fn ranges(&self) -> Ranges {
        Ranges { anchor: self.anchor(), ..self.status().ranges }
    }

    /// The box around the anchor in which each point belongs to exactly one drawn node. It grows as
    /// top-level nodes finish, and a jump out of it starts a new one.
    pub fn covered_box(&self) -> Option<BlockBox> {
        let (ranges, top) = (self.ranges(), self.top_level());
        let covered = self.status().covered.within(ranges.nodes(top), ranges.centre(top));
        covered.span().map(|span| span.blocks(top))
    }

    /// Whether the [covered box](Self::covered_box) spans the whole view range.
    pub fn has_horizon(&self) -> bool {
        self.status().covered.spans(self.status().view(self.anchor()))
    }

    /// How far the view reaches from the anchor along each axis, at least, in blocks. After a larger
    /// radius or more levels are set, it grows once the wider range is covered.
    pub fn view_distance(&self) -> u32 {
        (self.status().view_radius * self.top_level().node_size()) as u32
    }

    /// The chunk that the world is loaded around. It runs ahead of a viewer that moves steadily by
    /// more than ten blocks in each update, and is back after three updates at rest.
    pub fn anchor(&self) -> NodePos {
        self.aim.as_ref().map(Aim::anchor).unwrap_or_default()
    }

    /// The coarsest level that is drawn.
    pub fn top_level(&self) -> Level {
        self.status().ranges.top
    }

    /// The space in which `level` keeps meshes; the top level's, for a level above that.
    pub fn level_range(&self, level: Level) -> BlockBox {
        let level = level.min(self.top_level());
        self.ranges().nodes(level).blocks(level)
    }

    /// The nodes that are drawn, empty ones included.
    pub fn cut(&self) -> impl Iterator<Item = NodePos> {
        self.drawn().nodes()
    }

    /// The shells of `stage`. A survey's is named by the first of its columns, at height 0.
    /// It is for the project's own tests and benchmarks.
    #[doc(hidden)]
    pub fn shells(&self, stage: Stage) -> Vec<NodePos> {
        self.streamer.shells(stage)
    }

    /// The distance in blocks from the viewer to the nearest drawn node above level 0 that has
    /// faces, if there is one. This is a search, of some tens of microseconds.
    pub fn full_detail_distance(&self) -> Option<f64> {
        self.drawn().coarse_distance(self.viewer()?)
    }

    /// The distance in blocks from the viewer to the nearest space in which no node is drawn. It is 0
    /// if the viewer is in such a space, or there is no drawn viewer. This is a search too.
    pub fn covered_distance(&self) -> f64 {
        self.viewer().map_or(0.0, |viewer| self.drawn().uncovered_distance(viewer))
    }

    /// The world's figures.
    pub fn stats(&self) -> Stats {
        let (mut stats, viewer) =
            (self.status().stats, chunk_at(self.viewer().unwrap_or(DVec3::ZERO)));
        stats.anchor_lag_chunks = self.anchor().coords().chebyshev_distance(viewer.coords());
        if let Some(fades) = &self.fades {
            stats.mesh_bytes += fades.kept_bytes();
            stats.quads_resident += fades.kept_bytes() / size_of::<Quad>() as u64;
        }
        stats
    }

    /// The faults since the last call; the first 64 distinct ones, if there were more.
    pub fn take_faults(&mut self) -> Vec<Fault> {
        self.gather_faults().take()
    }

    pub(super) fn gather_faults(&mut self) -> &mut Faults {
        let errors = self.editor.take_errors();
        errors.into_iter().for_each(|error| self.faults.push(Fault::Error(error)));
        &mut self.faults
    }
}
