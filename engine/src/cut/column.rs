//! What the cut keeps of each column of nodes.

use std::sync::Arc;

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::MeshId;
use crate::{
    model::{BlockId, ColumnPos, FaceSet, Heights, Level, voxels::Plane},
    stages::Blank,
};

const SPARE_COLUMNS: usize = 256;

/// A node's content, and how it is drawn. The default is a node with nothing in it.
#[derive(Clone, Default)]
pub(super) struct DrawState {
    /// The content is made up, so even a neighbour of the same level needs its cap.
    pub stand_in: bool,
    pub has_faces: bool,
    /// The block of a buried node. It has a mesh only while one of its caps is drawn.
    pub solid: Option<BlockId>,
    pub mesh: Option<MeshId>,
    /// Which voxels are opaque, unless all or none are.
    pub opaque: Option<Arc<Plane>>,
    pub opaque_sides: FaceSet,
    pub capped_sides: FaceSet,
    /// The caps that are drawn.
    pub caps: FaceSet,
}

impl DrawState {
    pub fn solid(block: BlockId) -> Self {
        let (opaque_sides, capped_sides) = (FaceSet::ALL, FaceSet::ALL);
        Self { solid: Some(block), opaque_sides, capped_sides, ..Self::default() }
    }

    pub fn is_capped_rock(&self) -> bool {
        self.solid.is_some() && self.mesh.is_some()
    }
}

#[derive(Default)]
pub(super) struct CutColumn {
    /// The nodes that have content. Each is in `blank`, or in `nodes`, or is rock with caps and in both.
    pub ready: Heights,
    pub blank: Blank,
    pub nodes: Vec<(i32, DrawState)>,
    /// The nodes whose content has changed since the last refresh.
    pub refilled: Heights,
    /// During a refresh: the nodes whose place may look different from outside.
    pub to_mend: Heights,
    pub children_changed: bool,
    is_dirty: bool,

    // The rest is as of the last refresh.
    pub split: Heights,
    pub complete: Heights,
    /// Split nodes whose finest descendants are all sky, and all rock.
    pub sky_below: Heights,
    pub rock_below: Heights,
    /// Nodes that would be drawn as nothing but sky, and as nothing but rock.
    pub all_sky: Heights,
    pub all_rock: Heights,
    pub drawn: Heights,
    /// Split nodes that the cut goes down through.
    pub opened: Heights,
}

impl CutColumn {
    /// Gives content to a node that has none.
    pub fn put(&mut self, y: i32, state: DrawState) {
        self.ready.insert(y);
        self.refilled.insert(y);
        let blank = &mut self.blank;
        match state.solid {
            _ if state.stand_in || state.mesh.is_some() => self.nodes.push((y, state)),
            None => blank.sky.insert(y),
            Some(block) if blank.rock.is_empty() || blank.block == block => {
                blank.block = block;
                blank.rock.insert(y);
            }
            Some(_) => self.nodes.push((y, state)),
        }
    }

    #[inline]
    pub fn node(&self, y: i32) -> Option<&DrawState> {
        self.nodes.iter().find(|node| node.0 == y).map(|(_, state)| state)
    }

    /// The state of a node that is not sky. Plain rock gets one of its own.
    pub fn node_mut(&mut self, y: i32) -> &mut DrawState {
        let index = self.nodes.iter().position(|node| node.0 == y).unwrap_or_else(|| {
            self.nodes.push((y, DrawState::solid(self.blank.block)));
            self.nodes.len() - 1
        });
        &mut self.nodes[index].1
    }

    /// The nodes that are drawn or opened.
    pub fn in_cut(&self) -> Heights {
        &self.drawn | &self.opened
    }
}

/// The columns that have any content in or below them, and which of those need a refresh.
#[derive(Default)]
pub(super) struct Columns {
    levels: [FxHashMap<IVec2, Box<CutColumn>>; Level::COUNT],
    /// Columns that have been dropped, kept for their memory.
    #[expect(clippy::vec_box, reason = "the boxes go back into the maps")]
    spare: Vec<Box<CutColumn>>,
    dirty: [Vec<IVec2>; Level::COUNT],
}

impl Columns {
    #[inline]
    pub fn get(&self, pos: ColumnPos) -> Option<&CutColumn> {
        self.levels[usize::from(pos.level.index())].get(&pos.at).map(|column| &**column)
    }

    /// A column that is there, for changes that need no refresh.
    #[inline]
    pub fn get_mut(&mut self, pos: ColumnPos) -> &mut CutColumn {
        self.levels[usize::from(pos.level.index())].get_mut(&pos.at).expect("the column is there")
    }

    /// A column, new if need be, which the next refresh will look at.
    #[inline]
    pub fn change(&mut self, pos: ColumnPos) -> &mut CutColumn {
        let level = usize::from(pos.level.index());
        let column = self.levels[level]
            .entry(pos.at)
            .or_insert_with(|| self.spare.pop().unwrap_or_default());
        if !std::mem::replace(&mut column.is_dirty, true) {
            self.dirty[level].push(pos.at);
        }
        column
    }

    pub fn positions(&self) -> Vec<ColumnPos> {
        let levels = Level::MAX.and_finer().zip(&self.levels);
        levels.flat_map(|(level, all)| all.keys().map(move |&at| ColumnPos { level, at })).collect()
    }

    /// The `index`th of the columns of `level` that need a refresh.
    pub fn dirty(&self, level: Level, index: usize) -> Option<ColumnPos> {
        self.dirty[usize::from(level.index())].get(index).map(|&at| ColumnPos { level, at })
    }

    /// Ends a refresh, and drops the columns that it has left empty.
    pub fn clean(&mut self) {
        for (columns, dirty) in self.levels.iter_mut().zip(&mut self.dirty) {
            for at in dirty.drain(..) {
                let column = columns.get_mut(&at).expect("a dirty column is there");
                column.is_dirty = false;
                if column.complete.is_empty() {
                    let empty = columns.remove(&at);
                    self.spare.extend(empty.filter(|_| self.spare.len() < SPARE_COLUMNS));
                }
            }
        }
    }
}
