//! A copy of the cut for the frame thread, which describes the changes that it has taken.

use std::sync::Arc;

use glam::{DVec3, IVec3};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Cut, DrawState};
use crate::model::{ColumnPos, Heights, Level, NODE_SIZE, NodePos, Span};

/// The drawn nodes of one column.
pub(crate) struct DrawnColumn {
    drawn: Heights,
    opened: Heights,
    rock: Heights,
    nodes: SmallVec<[(i32, DrawState); 4]>,
}

impl DrawnColumn {
    /// The nodes that are drawn, and those that are opened.
    pub(super) fn heights(&self) -> (&Heights, &Heights) {
        (&self.drawn, &self.opened)
    }

    /// `pos` is one of its drawn nodes.
    pub(super) fn node(&self, pos: NodePos) -> DrawnNode<'_> {
        let y = pos.coords().y;
        let state = self.nodes.iter().find(|node| node.0 == y).map(|(_, state)| state);
        let is_rock = state.map_or(self.rock.contains(y), |state| state.solid.is_some());
        DrawnNode { pos, is_rock, state }
    }
}

impl Cut {
    /// The columns that have changed since the last call. Those with nothing in the cut are `None`.
    pub fn take_redrawn(&mut self) -> impl Iterator<Item = (ColumnPos, Option<Arc<DrawnColumn>>)> {
        self.redrawn.drain(..).map(|pos| {
            let column = self.columns.get(pos);
            let column = column.filter(|it| !(it.drawn.is_empty() && it.opened.is_empty()));
            let copy = column.map(|column| {
                let nodes = column.nodes.iter().filter(|node| column.drawn.contains(node.0));
                Arc::new(DrawnColumn {
                    drawn: column.drawn.clone(),
                    opened: column.opened.clone(),
                    rock: column.blank.rock.clone(),
                    nodes: nodes.cloned().collect(),
                })
            });
            (pos, copy)
        })
    }
}

#[derive(Default)]
pub(crate) struct DrawnCut {
    pub root: Level,
    columns: FxHashMap<ColumnPos, Arc<DrawnColumn>>,
}

/// One drawn node.
#[derive(Clone, Copy)]
pub(super) struct DrawnNode<'a> {
    pub pos: NodePos,
    is_rock: bool,
    state: Option<&'a DrawState>,
}

impl DrawnNode<'_> {
    pub fn is_stand_in(self) -> bool {
        self.state.is_some_and(|state| state.stand_in)
    }

    pub fn is_empty(self) -> bool {
        !self.is_rock && self.state.is_none_or(|state| state.opaque.is_none())
    }

    /// How many opaque voxels follow each other within the node, upward from the one at `block`.
    pub fn opaque_run(self, block: IVec3) -> i32 {
        let voxel = (block >> self.pos.level().index()) & (NODE_SIZE - 1);
        let column = match self.state.and_then(|state| state.opaque.as_deref()) {
            Some(plane) => plane[voxel.x as usize][voxel.z as usize],
            None if self.is_rock => u32::MAX,
            None => 0,
        };
        (column >> voxel.y).trailing_ones() as i32
    }
}

impl DrawnCut {
    /// Returns the column that was there.
    pub fn set(
        &mut self,
        pos: ColumnPos,
        column: Option<Arc<DrawnColumn>>,
    ) -> Option<Arc<DrawnColumn>> {
        match column {
            Some(column) => self.columns.insert(pos, column),
            None => self.columns.remove(&pos),
        }
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodePos> {
        self.columns.iter().flat_map(|(pos, column)| column.drawn.iter().map(|y| pos.node(y)))
    }

    pub fn is_drawn(&self, node: NodePos) -> bool {
        self.columns.get(&ColumnPos::of(node)).is_some_and(|it| it.drawn.contains(node.coords().y))
    }

    pub(super) fn is_opened(&self, node: NodePos) -> bool {
        self.column(ColumnPos::of(node)).is_some_and(|it| it.opened.contains(node.coords().y))
    }

    pub(super) fn column(&self, pos: ColumnPos) -> Option<&DrawnColumn> {
        self.columns.get(&pos).map(|column| &**column)
    }

    /// The drawn node that holds `block`.
    pub(super) fn node_at(&self, block: IVec3) -> Option<DrawnNode<'_>> {
        self.root.and_finer().find_map(|level| {
            let pos = NodePos::containing(level, block);
            let column = self.column(ColumnPos::of(pos))?;
            column.drawn.contains(pos.coords().y).then(|| column.node(pos))
        })
    }

    /// The distance from `point` to the nearest drawn node above level 0 that has faces.
    pub fn coarse_distance(&self, point: DVec3) -> Option<f64> {
        let mut nearest = f64::INFINITY;
        for (pos, column) in self.columns.iter().filter(|(pos, _)| pos.level != Level::FULL) {
            let level_with = (point.y / f64::from(pos.level.node_size())).floor() as i32;
            let distance = |y| pos.node(y).block_box().distance(point);
            if distance(level_with) < nearest {
                let faced = column.nodes.iter().filter(|(_, state)| state.has_faces);
                nearest = faced.map(|&(y, _)| distance(y)).fold(nearest, f64::min);
            }
        }
        nearest.is_finite().then_some(nearest)
    }

    /// The distance from `point` to the nearest space in which no node is drawn.
    pub fn uncovered_distance(&self, point: DVec3) -> f64 {
        let own = NodePos::containing(self.root, point.floor().as_ivec3()).coords();
        let size = f64::from(self.root.node_size());
        let mut nearest = f64::INFINITY;
        // Each ring of columns is at least one node further off than the ring before it.
        for ring in 0.. {
            if f64::from(ring - 1) * size >= nearest {
                break;
            }
            for pos in Span::around(own, ring).columns(self.root) {
                if pos.node(own.y).coords().chebyshev_distance(own) != ring as u32 {
                    continue;
                }
                let in_cut = self.columns.get(&pos).map(|it| &it.drawn | &it.opened);
                let run = in_cut.and_then(|all| all.runs().find(|run| run.contains(&own.y)));
                for y in run.map_or([own.y; 2], |run| [run.start - 1, run.end]) {
                    nearest = nearest.min(pos.node(y).block_box().distance(point));
                }
            }
        }
        nearest
    }
}
