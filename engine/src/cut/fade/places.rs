//! The places in which the old, the new and the latest cut do not all draw the same node.

use std::{mem::take, sync::Arc};

use glam::DVec3;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::CutDifference;
use crate::{
    cut::{DrawnColumn, DrawnCut, eye::blocks_around},
    model::{ColumnPos, Face, Heights, Level, NodePos},
};

/// What has changed in one column.
#[derive(Default)]
struct ChangedColumn {
    /// The nodes that have stopped being drawn, or stopped being opened.
    heights: Heights,
    /// The nodes that have stopped being drawn, each time with the column as it was.
    left: SmallVec<[(Heights, Arc<DrawnColumn>); 1]>,
}

#[derive(Default)]
pub(super) struct ChangingPlaces {
    /// Between the old cut and the new one, and between that and the latest.
    fading: FxHashMap<ColumnPos, ChangedColumn>,
    waiting: FxHashMap<ColumnPos, ChangedColumn>,
    garbage: Vec<FxHashMap<ColumnPos, ChangedColumn>>,
}

impl ChangingPlaces {
    /// Notes how the latest cut has changed. Returns the root nodes that are where nothing was.
    pub fn add(&mut self, difference: &CutDifference, cut: &DrawnCut) -> Vec<NodePos> {
        let (mut new_roots, none) = (Vec::new(), Heights::default());
        for (&pos, before) in &difference.before {
            let (drawn, opened) = cut.column(pos).map_or((&none, &none), DrawnColumn::heights);
            let (was_drawn, was_opened) =
                before.as_deref().map_or((&none, &none), DrawnColumn::heights);
            if pos.level == cut.root {
                let new = &(drawn | opened) - &(was_drawn | was_opened);
                new_roots.extend(new.iter().map(|y| pos.node(y)));
            }
            let left = was_drawn - drawn;
            let changed = &left | &(was_opened - opened);
            if let Some(before) = before.as_ref().filter(|_| !changed.is_empty()) {
                let column = self.waiting.entry(pos).or_default();
                column.heights = &column.heights | &changed;
                if !left.is_empty() {
                    column.left.push((left, before.clone()));
                }
            }
        }
        new_roots
    }

    fn is_empty(&self) -> bool {
        self.fading.is_empty() && self.waiting.is_empty()
    }

    fn columns(&self, node: NodePos) -> impl Iterator<Item = &ChangedColumn> {
        [&self.fading, &self.waiting].into_iter().filter_map(move |it| it.get(&ColumnPos::of(node)))
    }

    fn has(&self, node: NodePos) -> bool {
        self.columns(node).any(|column| column.heights.contains(node.coords().y))
    }

    /// Whether all of `node` is in a changing place.
    pub fn contain(&self, node: NodePos, root: Level) -> bool {
        let mut levels = root.and_finer().filter(|&level| level >= node.level());
        !self.is_empty() && levels.any(|level| self.has(node.ancestor(level)))
    }

    /// Whether `node` has stopped being drawn.
    pub fn has_left(&self, node: NodePos) -> bool {
        let mut all = self.columns(node).flat_map(|column| &column.left);
        all.any(|(left, _)| left.contains(node.coords().y))
    }

    /// Whether `node` is in a changing place, or has one across a face.
    pub fn touch(&self, node: NodePos, cut: &DrawnCut) -> bool {
        let differs_across = |face: Face| {
            let beyond = node.neighbour(face);
            self.contain(beyond, cut.root) || self.on_side(beyond, face.opposite(), cut)
        };
        !self.is_empty()
            && (self.contain(node, cut.root) || Face::ALL.into_iter().any(differs_across))
    }

    /// Whether a changing place lies inside `node`, on its side `face`.
    fn on_side(&self, node: NodePos, face: Face, cut: &DrawnCut) -> bool {
        let changes = |child| self.has(child) || self.on_side(child, face, cut);
        cut.is_opened(node) && node.children_on(face).into_iter().any(changes)
    }

    /// Whether `eye` is in an opaque voxel that has left the cut. From there one sees through the ground.
    pub fn bury(&self, eye: DVec3) -> bool {
        let is_opaque = |block, level| {
            let node = NodePos::containing(level, block);
            let all = self.columns(node).flat_map(|column| &column.left);
            all.filter(|(left, _)| left.contains(node.coords().y))
                .any(|(_, column)| column.node(node).opaque_run(block) > 0)
        };
        !self.is_empty()
            && blocks_around(eye).any(|block| Level::MAX.and_finer().any(|it| is_opaque(block, it)))
    }

    /// Follows [`finish`](Self::finish). Returns whether any place is fading now.
    pub fn begin(&mut self) -> bool {
        self.fading = take(&mut self.waiting);
        !self.fading.is_empty()
    }

    pub fn finish(&mut self) {
        if !self.fading.is_empty() {
            self.garbage.push(take(&mut self.fading));
        }
    }

    pub fn take_garbage(&mut self) -> Option<Box<dyn Send>> {
        (!self.garbage.is_empty()).then(|| Box::new(take(&mut self.garbage)) as _)
    }
}
