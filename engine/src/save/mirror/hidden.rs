//! The generator of a client whose server hides its own. It makes only sky and rock; all else comes as records.

use std::sync::Arc;

use glam::{IVec2, IVec3};

use super::Mirror;
use crate::{
    model::{Area, BlockId, Blocks, Bounds, Generator, Identity, NODE_SIZE, Survey, Tile, Volume},
    save::wire::HiddenColumn,
};

struct Hidden(Arc<Mirror>);

/// The columns of nodes that an area touches.
struct HiddenSurvey(Vec<(IVec2, HiddenColumn)>);

impl Mirror {
    /// The generator to use, if the server hides its own.
    pub fn hidden_generator(self: &Arc<Self>) -> Option<Arc<dyn Generator>> {
        self.is_hidden().then(|| Arc::new(Hidden(self.clone())) as _)
    }

    pub(crate) fn is_hidden(&self) -> bool {
        self.identity.name() == Self::HIDDEN
    }
}

fn columns_under(area: Area) -> impl Iterator<Item = IVec2> {
    let corners = [area.min(), area.min() + (area.size() as i32 - 1)];
    let [min, max] = corners.map(|voxel| voxel >> NODE_SIZE.ilog2());
    (min.x..=max.x).flat_map(move |x| (min.y..=max.y).map(move |z| IVec2::new(x, z)))
}

impl Generator for Hidden {
    /// Its rock is any block of the world's table, which begins with the server's.
    fn blocks(&self) -> Blocks {
        Blocks::new()
    }

    /// A world surveys only listed tiles, so only a probe waits here.
    fn survey(&self, area: Area) -> Box<dyn Survey> {
        let column = |at: IVec2| {
            let tile = Tile::covering(area.level(), at, at).next()?;
            let found = self.0.wait(|state| {
                if !state.tiles.known.get(&tile).is_some_and(|it| it.is_listed) {
                    state.tiles.hold(tile);
                }
                Some(
                    state.tiles.listed(tile)?.columns.get(usize::from(Tile::index_of(at))).cloned(),
                )
            });
            // A survey is kept, so it must not pass for empty land.
            Some((
                at,
                found.unwrap_or_else(|error| {
                    std::panic::resume_unwind(Box::new(error.to_string()))
                })?,
            ))
        };
        Box::new(HiddenSurvey(columns_under(area).filter_map(column).collect()))
    }

    fn identity(&self) -> Identity {
        self.0.identity.clone()
    }
}

impl HiddenSurvey {
    fn under(&self, area: Area) -> impl Iterator<Item = &(IVec2, HiddenColumn)> {
        columns_under(area).filter_map(|at| self.0.iter().find(|it| it.0 == at))
    }
}

impl Survey for HiddenSurvey {
    fn bounds(&self, area: Area) -> Bounds {
        let all = || {
            self.under(area)
                .map(|it| &it.1)
                .filter(|it| !it.open.is_empty() || it.rock != BlockId::AIR)
        };
        let Some(first) = all().next() else { return Bounds::EMPTY };
        let start = all().fold(i32::MAX, |start, it| start.min(it.open.start));
        let end = all().fold(start, |end, it| end.max(it.open.end));
        let bounds = Bounds::UNKNOWN.air_from(end * NODE_SIZE);
        match self.under(area).all(|it| it.1.rock == first.rock) {
            true => bounds.solid_below(start * NODE_SIZE, first.rock),
            false => bounds,
        }
    }

    fn fill(&self, volume: &mut Volume) {
        let (area, IVec3 { x: left, z: front, .. }) = (volume.area(), volume.min());
        for (at, column) in self.under(area) {
            let bits = volume.column_bits(i32::MIN..column.open.start * NODE_SIZE);
            let along = |first: i32| {
                (0..area.size()).filter(move |&n| (0..NODE_SIZE).contains(&(n as i32 - first)))
            };
            for x in along(at.x * NODE_SIZE - left).filter(|_| bits != 0) {
                along(at.y * NODE_SIZE - front)
                    .for_each(|z| volume.paint_column(x, z, bits, column.rock));
            }
        }
    }
}
