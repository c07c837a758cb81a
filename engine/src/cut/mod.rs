//! The cut: the nodes that are drawn. It follows from which nodes have content, and from nothing else.
//!
//! A node is *complete* if it has content or is split, and it is *split* if its eight children are all
//! complete. The cut starts at the nodes of the root level that have content, and goes down through
//! the split ones. A split node keeps its mesh, so when a child leaves range, its nearest ancestor
//! with content takes over in the same update and no point is ever left uncovered.
//!
//! All of that is worked out for whole columns, on sets of heights. Only the seams go node by node,
//! and only where something other than sky or rock has changed.

mod changes;
mod column;
mod covered;
mod drawn;
mod edited;
mod eye;
mod fade;
mod lights;
mod meshes;
mod ray;
mod refresh;
mod seams;

pub use changes::{Changes, Fade, LightChange, MeshId, Show, Upload};
pub(crate) use covered::Covered;
pub(crate) use drawn::{DrawnColumn, DrawnCut};
pub(crate) use fade::{CutDifference, Fades};
pub(crate) use lights::{Lights, Lit, LitColumn};
pub(crate) use meshes::{Meshes, Room};

use column::{Columns, CutColumn, DrawState};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    model::{BlockId, ColumnPos, Heights, Level, NodePos, Span},
    stages::{Blank, Content},
};

pub(crate) struct Cut {
    root: Level,
    columns: Columns,
    /// Nodes in and around which the seams have to be mended.
    unmended: Vec<NodePos>,
    /// Columns whose drawn nodes have changed since they were last asked for.
    redrawn: Vec<ColumnPos>,
    /// Whether the root level has gained a node since the covered box last grew.
    root_grew: bool,
    /// Nodes whose job has failed or stalled, and that have no content of their own.
    missing: FxHashSet<NodePos>,
    /// What solid stand-ins are made of.
    stand_in_block: Option<BlockId>,
    /// Nodes whose content an edit has outdated.
    stale: FxHashSet<NodePos>,
    /// Nodes whose new content is kept hidden until the rest of their wave has come.
    held: FxHashMap<NodePos, Option<DrawState>>,
    /// The nodes whose content has been replaced since this was last emptied, if fades are on.
    pub edited: Option<Vec<NodePos>>,
    pub meshes: Meshes,
}

impl Cut {
    pub fn new(root: Level, stand_in_block: Option<BlockId>, meshes: Meshes, fades: bool) -> Self {
        Self {
            root,
            columns: Columns::default(),
            unmended: Vec::new(),
            redrawn: Vec::new(),
            root_grew: false,
            missing: FxHashSet::default(),
            stand_in_block,
            stale: FxHashSet::default(),
            held: FxHashMap::default(),
            edited: fades.then(Vec::new),
            meshes,
        }
    }

    /// The coarsest level that is drawn.
    pub fn root(&self) -> Level {
        self.root
    }

    pub fn has_content(&self, node: NodePos) -> bool {
        self.columns.get(ColumnPos::of(node)).is_some_and(|it| it.ready.contains(node.coords().y))
    }

    /// Whether all of `span` would be drawn if `level` were the root.
    pub fn could_cover(&self, level: Level, span: Span) -> bool {
        span.columns(level).all(|pos| {
            self.columns.get(pos).is_some_and(|column| column.ready.covers(span.heights()))
                || span
                    .heights()
                    .map(|y| pos.node(y))
                    .all(|node| self.has_content(node) || self.missing.contains(&node))
        })
    }

    /// Makes `root` the coarsest level that is drawn.
    pub fn set_root(&mut self, root: Level) {
        let old = std::mem::replace(&mut self.root, root);
        for node in Vec::from_iter(self.missing.iter().copied()) {
            if node.level() == old {
                self.clear(ColumnPos::of(node), &Heights::one(node.coords().y));
            }
            self.mark_missing(node);
        }
        for pos in self.columns.positions() {
            let column = self.columns.change(pos);
            column.children_changed = true;
            if pos.level == root {
                self.unmended.extend(column.ready.iter().map(|y| pos.node(y)));
            } else if pos.level < root {
                self.columns.change(pos.parent()).children_changed = true;
            }
        }
        self.root_grew = true;
    }

    /// Gives a node its content, in place of any that it has.
    pub fn fill(&mut self, node: NodePos, content: Content) {
        let state = match content {
            Content::Empty => DrawState::default(),
            Content::Solid(block) => DrawState::solid(block),
            Content::Mesh(mesh, opaque, _) => DrawState {
                opaque_sides: mesh.opaque_sides(),
                capped_sides: mesh.capped_sides(),
                has_faces: mesh.has_faces(),
                opaque: Some(opaque),
                mesh: Some(self.meshes.upload(node, mesh)),
                ..DrawState::default()
            },
        };
        match self.held.get_mut(&node) {
            Some(aside) => self.meshes.release(aside.replace(state)),
            None => self.put(node, state),
        }
    }

    /// Gives content to the plain parts of a column.
    pub fn fill_blank(&mut self, pos: ColumnPos, blank: &Blank) {
        let (heights, column) = (blank.heights(), self.columns.change(pos));
        let is_new = (&column.ready & &heights).is_empty();
        let is_special =
            |y| self.held.contains_key(&pos.node(y)) || self.missing.contains(&pos.node(y));
        let has_special =
            self.held.len() + self.missing.len() > 0 && heights.iter().any(is_special);
        let same_rock = column.blank.rock.is_empty() || column.blank.block == blank.block;
        if is_new && !has_special && (same_rock || blank.rock.is_empty()) {
            column.blank.add(blank);
            column.ready = &column.ready | &heights;
            column.refilled = &column.refilled | &heights;
        } else {
            blank.sky.iter().for_each(|y| self.fill(pos.node(y), Content::Empty));
            blank.rock.iter().for_each(|y| self.fill(pos.node(y), Content::Solid(blank.block)));
        }
    }

    /// Notes that a node's job has failed or stalled. On the root level it gets a stand-in, a plain
    /// at height 0. Below that none is needed, as its parent or its children are drawn.
    pub fn mark_missing(&mut self, node: NodePos) {
        if self.has_content(node) {
            return;
        }
        if node.level() == self.root {
            let block = self.stand_in_block.filter(|_| node.coords().y < 0);
            let state = block.map(DrawState::solid).unwrap_or_default();
            self.put(node, DrawState { stand_in: true, ..state });
        }
        self.missing.insert(node);
    }

    /// Forgets the nodes that have left range, and frees their meshes.
    pub fn remove(&mut self, pos: ColumnPos, heights: &Heights) {
        if self.missing.len() + self.stale.len() + self.held.len() > 0 {
            for node in heights.iter().map(|y| pos.node(y)) {
                self.missing.remove(&node);
                self.stale.remove(&node);
                self.meshes.release(self.held.remove(&node).flatten());
            }
        }
        if self.columns.get(pos).is_some() {
            self.clear(pos, heights);
        }
    }

    fn put(&mut self, node: NodePos, state: DrawState) {
        let (pos, y) = (ColumnPos::of(node), node.coords().y);
        if self.has_content(node) {
            self.clear(pos, &Heights::one(y));
            self.edited.iter_mut().for_each(|edited| edited.push(node));
        }
        self.missing.remove(&node);
        self.columns.change(pos).put(y, state);
    }

    /// Takes away the content at `heights`.
    fn clear(&mut self, pos: ColumnPos, heights: &Heights) {
        let column: &mut CutColumn = self.columns.change(pos);
        column.refilled = &column.refilled | &(&column.ready & heights);
        column.ready = &column.ready - heights;
        column.blank.remove(heights);
        for (y, state) in column.nodes.extract_if(.., |(y, _)| heights.contains(*y)) {
            if state.is_capped_rock() {
                self.unmended.push(pos.node(y));
            }
            self.meshes.release(Some(state));
        }
    }
}
