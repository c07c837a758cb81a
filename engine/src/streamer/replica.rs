//! What the streamer does differently for a client of a server.

use std::sync::Arc;

use glam::{IVec2, Vec3Swizzles};

use super::{ColumnId, Obstacle, Pass, Shell, Streamer, Target};
use crate::{
    edit::Reach,
    model::{
        ColumnPos, Level, NodePos, Record, Tile, lock,
        voxels::{Canvas, VoxelsRef},
    },
    save::ArchiveView,
    stages::Stage,
};

impl Streamer {
    /// Takes on the blocks that the server has added, and gives up the tiles that have left range.
    pub(super) fn follow_server(&mut self, view: &mut ArchiveView<'_>) {
        let ArchiveView::Mirror(view) = view else { return };
        let _old = std::mem::replace(&mut *lock(&self.link.blocks), self.commits.blocks());
        view.state.tiles.sweep(|tile| {
            // A node reads the records beside it, and a region's survey reaches further still.
            let (level, side) = (tile.level(), Tile::SIDE + 2);
            let columns = (0..side * side).map(|n| tile.min() - 1 + IVec2::new(n / side, n % side));
            let has = |stage, at| {
                self.shells.get(ColumnId { stage, pos: ColumnPos { level, at } }).is_some()
            };
            columns.into_iter().any(|at| match level {
                Level::FULL => has(Stage::Region, at >> Stage::Region.rules().cell_shift()),
                _ => has(Stage::LodHeightmap, at),
            })
        });
    }

    /// The top level has the server to itself.
    pub(super) fn gives_way_to_horizon(&self, id: ColumnId) -> bool {
        let (top, is_drawn) = (self.request.settings.top, self.request.course.is_some());
        id.pos.level < top && (self.awaits_horizon && is_drawn || self.queue.has_parked(top))
    }

    /// A hidden generator surveys from the tiles, so its job must not start before they have come.
    pub(super) fn await_hidden_land(
        &self,
        id: ColumnId,
        pass: &mut Pass<'_>,
    ) -> Result<(), Obstacle> {
        if !(self.is_replica && matches!(id.stage, Stage::Region | Stage::LodHeightmap)) {
            return Ok(());
        }
        let Some(ArchiveView::Mirror(view)) = &mut pass.archive else { return Err(Obstacle::Disk) };
        let (first, margin) =
            (id.target(0).node().coords().xz(), i32::from(id.stage != Stage::Region));
        let tiles = Tile::covering(id.pos.level, first - margin, first + margin);
        // Any other generator can go ahead, while the tiles are on their way.
        let missing = tiles.filter(|&tile| view.state.tiles.listed(tile).is_none()).count();
        if missing > 0 && view.mirror.is_hidden() { Err(Obstacle::Disk) } else { Ok(()) }
    }

    /// What installing `record` would change; `None` if nothing. A client's previews and its server's changes cross
    /// each other, so only a comparison tells.
    pub(super) fn reach_over_loaded(&self, chunk: NodePos, record: &Record) -> Option<Reach> {
        let (target, y) = (Target::chunk(chunk), chunk.coords().y);
        let compare = |voxels: VoxelsRef<'_>, has_same_data: bool| {
            let reach = Reach::of(&Canvas::difference(voxels, record.voxels.view()));
            (!(reach.is_empty() && has_same_data)).then_some(reach)
        };
        if let Some(Shell::Done { data, .. }) = self.shells.shell(target) {
            let old: Arc<Record> = data.value.clone().downcast().expect("chunk data is a record");
            let has_same_data = old.data == record.data && old.block_data == record.block_data;
            return compare(old.voxels.view(), has_same_data);
        }
        match self.shells.get(target.column()).and_then(|column| column.blank.uniform(y)) {
            Some(block) => compare(VoxelsRef::filled(&block), !record.has_data()),
            None => Some(Reach::ALL),
        }
    }
}
