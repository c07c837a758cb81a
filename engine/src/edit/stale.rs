//! Finds what the changes on one level make stale on the next.

use glam::{IVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::footprint::order;
use crate::{
    lod::{HALF, Rect},
    model::{NODE_SIZE, NodePos, voxels::SIZE},
};

/// What has changed in a node, as far as the next level is concerned.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub node: NodePos,
    pub columns: Rect,
    /// How many coarse columns to each side of them are affected.
    pub margin: usize,
}

impl Change {
    /// Unless the node was edited and `stays_edited`, all of its border looks different to its neighbours.
    pub fn new(node: NodePos, columns: Rect, margin: usize, stays_edited: bool) -> Self {
        Self { node, columns: if stays_edited { columns } else { Rect::NODE }, margin }
    }

    /// Anything in `node`.
    pub fn whole(node: NodePos) -> Self {
        Self { node, columns: Rect::NODE, margin: HALF }
    }
}

/// The part of a coarse node that has to be derived again.
#[derive(Clone, Copy)]
pub(super) struct Stale {
    pub node: NodePos,
    pub columns: Rect,
    /// Its lower half and its upper half.
    pub halves: [bool; 2],
}

impl Stale {
    pub fn whole(node: NodePos) -> Self {
        Self { node, columns: Rect::NODE, halves: [true; 2] }
    }

    /// What depends on the `changes`, in order.
    pub fn above(changes: impl IntoIterator<Item = Change>) -> Vec<Self> {
        let mut all = FxHashMap::<NodePos, Self>::default();
        for Change { node: child, columns: changed, margin } in changes {
            let half = child.coords() & 1;
            let columns = changed.coarser(1).moved(half.xz() * HALF as i32).grown(margin);
            for cell in columns.coarser(SIZE.ilog2() as i32).cells() {
                let columns = columns.moved(-cell * NODE_SIZE).within(Rect::NODE);
                // The octants below and above depend on the child too, and one is another parent's.
                let step = 2 * half.y - 1;
                for (y, halves) in [(0, [true; 2]), (step, [step > 0, step < 0])] {
                    let node = child.parent().offset(IVec3::new(cell.x, y, cell.y));
                    let stale = all.entry(node).or_insert(Self { node, columns, halves });
                    stale.columns = stale.columns.union(columns);
                    stale.halves = [0, 1].map(|n| stale.halves[n] || halves[n]);
                }
            }
        }
        let mut all: Vec<_> = all.into_values().collect();
        all.sort_unstable_by_key(|stale| order(stale.node));
        all
    }
}
