//! Questions about a world's state.

use glam::{DVec3, IVec3};

use super::{Stats, World};
use crate::{
    Fault,
    fault::Faults,
    model::{BlockBox, Blocks, Level, NodePos},
    shells::Place,
    stages::Stage,
    stream::{Target, anchor},
};

impl World {
    /// The table of blocks: the generator's, then those added to the builder, then any others that
    /// the saved world holds.
    pub fn blocks(&self) -> &Blocks {
        self.pipeline.blocks()
    }

    /// Whether everything in range is loaded and drawn with every edit, and nothing is left to do
    /// until a viewer moves. It is false before the first update. Saving may still go on.
    /// [`settle`](Self::settle) waits for it.
    pub fn is_idle(&self) -> bool {
        self.updated
            && self.viewer.is_none_or(|viewer| self.next_ranges(viewer) == self.ranges)
            && self.is_sized()
            && self.viewers.is_idle()
            && self.revisions.is_idle()
            && self.step.is_done()
            && self.flights.len() == 0
            && !self.shells.has_open()
            && self.shells.slots.garbage_len() == 0
    }

    /// The box around the anchor in which each point belongs to exactly one drawn node. It grows as
    /// top-level nodes finish, and a jump out of it starts a new one.
    pub fn covered_box(&self) -> Option<BlockBox> {
        self.cut.covered.span().map(|span| span.blocks(self.ranges.top))
    }

    /// Whether the [covered box](Self::covered_box) spans the whole view range.
    pub fn has_horizon(&self) -> bool {
        self.cut.covered.span() == Some(self.ranges.nodes(self.ranges.top))
    }

    /// How far the view reaches from the anchor along each axis, at least, in blocks.
    pub fn view_distance(&self) -> u32 {
        (self.ranges.mesh_radius(self.ranges.top) * self.ranges.top.node_size()) as u32
    }

    /// The chunk that the world is loaded around.
    pub fn anchor(&self) -> NodePos {
        self.ranges.anchor
    }

    /// The coarsest level.
    pub fn top_level(&self) -> Level {
        self.ranges.top
    }

    /// The space in which `level` keeps meshes; the top level's, for a level above that.
    pub fn level_range(&self, level: Level) -> BlockBox {
        let level = level.min(self.ranges.top);
        self.ranges.nodes(level).blocks(level)
    }

    /// The nodes that are drawn, empty ones included.
    pub fn cut(&self) -> impl Iterator<Item = NodePos> {
        self.ranges.top.and_finer().flat_map(|level| {
            let drawn = self.shells.nodes[level]
                .iter()
                .filter(|(_, shell)| shell.known.place == Place::Drawn);
            drawn.map(move |(cell, _)| NodePos::new(level, cell))
        })
    }

    /// The shells of `stage`. A survey's is named by the first of its columns, at height 0.
    /// It is for the project's own tests and benchmarks.
    #[doc(hidden)]
    pub fn shells(&self, stage: Stage) -> Vec<NodePos> {
        let lod = matches!(stage, Stage::LodHeightmap | Stage::LodMesh);
        let mut found = Vec::new();
        for level in self.ranges.top.and_finer().filter(|&level| lod == (level != Level::FULL)) {
            let name = |cell: IVec3| Target { stage, cell: NodePos::new(level, cell) }.node();
            match stage {
                Stage::Region | Stage::LodHeightmap => {
                    found.extend(self.shells.surveys[level].iter().map(|shell| name(shell.0)));
                }
                Stage::ChunkData => {
                    found.extend(self.shells.chunks.grid.iter().map(|shell| name(shell.0)))
                }
                Stage::ChunkMesh | Stage::LodMesh => {
                    found.extend(self.shells.nodes[level].iter().map(|shell| name(shell.0)));
                }
            }
        }
        found
    }

    /// The distance in blocks from the viewer to the nearest drawn node above level 0 that has
    /// faces, if there is one. This is a search, of some tens of microseconds.
    pub fn full_detail_distance(&self) -> Option<f64> {
        let viewer = self.viewer?;
        let mut nearest = f64::INFINITY;
        for level in self.ranges.top.and_finer().skip(1) {
            let grid = &self.shells.nodes[level];
            for seat in grid.seats() {
                let cells = grid.cells(seat);
                if cells.blocks(level).distance(viewer) < nearest {
                    let shells = cells.cells().zip(grid.column(seat).shells);
                    let coarse = shells.filter(|(_, shell)| {
                        shell.known.place == Place::Drawn && shell.known.has_faces
                    });
                    let distances = coarse
                        .map(|(cell, _)| NodePos::new(level, cell).block_box().distance(viewer));
                    nearest = distances.fold(nearest, f64::min);
                }
            }
        }
        nearest.is_finite().then_some(nearest)
    }

    /// The world's figures.
    pub fn stats(&self) -> Stats {
        Stats {
            anchor_lag_chunks: anchor::lag(self.ranges.anchor, self.viewer.unwrap_or(DVec3::ZERO)),
            jobs_pending: self.flights.len(),
            quads_resident: self.cut.meshes.quads,
            mesh_bytes: self.cut.meshes.bytes(),
            voxel_bytes: self.voxel_bytes() as u64,
            over_mesh_budget: self.ranges.squeeze > 0,
            stages: self.flights.stats,
        }
    }

    pub(super) fn voxel_bytes(&self) -> usize {
        self.pipeline.voxel_bytes() + self.shells.chunks.edited_bytes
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
