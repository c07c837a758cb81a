//! The cut: the nodes that are drawn. It is kept up to date as nodes get content and leave range.
//!
//! A drawn node splits once each of its children is *complete*: it is ready, or its own children
//! all are complete. A node's mesh stays uploaded while it is split, so when a child leaves range,
//! its nearest ready ancestor takes over in the same update and no point is ever left uncovered.

mod covered;
mod eye;
mod held;
mod meshes;
mod seams;

pub(crate) use covered::Covered;
pub(crate) use eye::eye;
pub(crate) use meshes::{Meshes, Room};

use glam::IVec3;
use rustc_hash::FxHashMap;

use crate::{
    model::{BlockId, FaceSet, Level, NodePos},
    shells::{Berth, Levels, Look, NodeShell, Place, Work},
    stages::Content,
};

type Nodes = Levels<NodeShell>;

pub(crate) struct Cut {
    top: Level,
    /// What solid stand-ins are made of.
    stand_in_block: Option<BlockId>,
    /// The new content of held nodes, uploaded and hidden.
    aside: FxHashMap<NodePos, Look>,
    pub meshes: Meshes,
    pub covered: Covered,
}

impl Cut {
    pub fn new(top: Level, stand_in_block: Option<BlockId>, meshes: Meshes) -> Self {
        Self {
            top,
            stand_in_block,
            aside: FxHashMap::default(),
            meshes,
            covered: Covered::default(),
        }
    }

    /// Frees every mesh, before all of `nodes` are dropped for ones that reach up to `top`.
    pub fn restart(&mut self, nodes: &Nodes, top: Level) {
        let looks = nodes.shells().map(|shell| shell.known).chain(self.aside.drain().map(|e| e.1));
        looks.filter_map(|look| look.mesh).for_each(|mesh| self.meshes.free(mesh));
        (self.top, self.covered) = (top, Covered::default());
    }

    /// Ends a node's work, with its content or, if there is none, as failed.
    pub fn settle(&mut self, nodes: &mut Nodes, node: NodePos, content: Option<Content>) {
        let shell = nodes.get_mut(node).expect("a node that settles is in range");
        shell.work = if content.is_some() { Work::Done } else { Work::Failed };
        match content {
            Some(content) => {
                let look = self.upload(node, content);
                if shell.known.held {
                    self.aside.insert(node, look);
                } else {
                    self.fill(nodes, node, look);
                }
            }
            None => self.stand_in(nodes, node),
        }
    }

    /// Gives a top-level node that has no content a plain at height 0. Below the top level none is
    /// needed, as the node's parent or its children are drawn.
    pub fn stand_in(&mut self, nodes: &mut Nodes, node: NodePos) {
        if node.level() == self.top && nodes.get(node).is_some_and(|shell| !shell.known.ready) {
            let block = self.stand_in_block.filter(|_| node.coords().y < 0);
            let look = self.upload(node, block.map_or(Content::Empty, Content::Solid));
            self.fill(nodes, node, Look { stand_in: true, ..look });
        }
    }

    #[inline]
    fn upload(&mut self, node: NodePos, content: Content) -> Look {
        let mut look = Look { ready: true, ..Look::default() };
        match content {
            Content::Empty => {}
            Content::Solid(block) => {
                (look.solid, look.opaque_sides, look.capped_sides) =
                    (Some(block), FaceSet::ALL, FaceSet::ALL);
            }
            Content::Mesh(mesh) => {
                (look.opaque_sides, look.capped_sides) = (mesh.opaque_sides(), mesh.capped_sides());
                look.has_faces = mesh.has_faces();
                look.mesh = Some(self.meshes.upload(node, mesh));
            }
        }
        look
    }

    fn fill(&mut self, nodes: &mut Nodes, node: NodePos, new: Look) {
        let look = look_mut(nodes, node);
        if let Some(replaced) = look.mesh {
            self.meshes.free(replaced);
        }
        *look = Look { place: look.place, stale: look.stale, held: look.held, ..new };
        match look.place {
            Place::Split => {}
            Place::Drawn => self.mend(nodes, node),
            Place::Hidden if node.level() == self.top => {
                descend(nodes, node);
                self.mend(nodes, node);
                self.covered.may_grow();
            }
            Place::Hidden => self.refine_above(nodes, node),
        }
    }

    /// Splits the drawn ancestor that was waiting for `node`, if it waits for no other.
    fn refine_above(&mut self, nodes: &mut Nodes, mut node: NodePos) {
        while node.level() != self.top {
            // Columns settle from the bottom up, so this is most often what the family waits for.
            let twin = NodePos::new(node.level(), node.coords() ^ IVec3::Y);
            if !nodes.get(twin).is_some_and(|it| it.known.ready || has_complete_family(nodes, twin))
            {
                return;
            }
            node = node.parent();
            let Some(shell) = nodes.get(node) else { return };
            if shell.known.place == Place::Drawn {
                if let Some(family) = complete_family(nodes, node)
                    && !swap_blanks(nodes, node, family)
                {
                    self.hide(nodes, node);
                    split(nodes, node);
                    self.mend(nodes, node);
                }
                return;
            } else if shell.known.ready {
                return;
            }
        }
    }

    /// Takes a node that is about to leave range out of the cut, and frees its mesh.
    pub fn remove(&mut self, nodes: &mut Nodes, node: NodePos) {
        let Look { place, mesh, held, .. } = *look_mut(nodes, node);
        if held {
            self.discard_aside(node);
        }
        if place != Place::Hidden {
            let mut heir = node;
            while heir.level() != self.top && (heir == node || !look_mut(nodes, heir).ready) {
                heir = heir.parent();
            }
            let merges = heir != node;
            if !(merges
                && family(nodes, heir).is_some_and(|family| swap_blanks(nodes, heir, family)))
            {
                self.hide(nodes, heir);
                look_mut(nodes, heir).place = if merges { Place::Drawn } else { Place::Hidden };
                self.mend(nodes, heir);
            }
        }
        // Hiding a solid node has freed its mesh already.
        if let Some(mesh) = mesh.and_then(|_| look_mut(nodes, node).mesh.take()) {
            self.meshes.free(mesh);
        }
    }

    /// Hides `node` and everything that is drawn in its place.
    fn hide(&mut self, nodes: &mut Nodes, node: NodePos) {
        let look = look_mut(nodes, node);
        look.caps = FaceSet::EMPTY;
        match std::mem::take(&mut look.place) {
            Place::Hidden => {}
            Place::Drawn => self.draw(node, look),
            Place::Split => node.children().into_iter().for_each(|child| self.hide(nodes, child)),
        }
    }

    /// Tells the renderer how `node` now looks.
    fn draw(&mut self, node: NodePos, look: &mut Look) {
        let visible = look.place == Place::Drawn && (look.has_faces || !look.caps.is_empty());
        match (look.solid, look.mesh) {
            (Some(block), None) if visible => {
                look.mesh = Some(self.meshes.upload_solid(node, block))
            }
            (Some(_), Some(mesh)) if !visible => {
                self.meshes.free(mesh);
                look.mesh = None;
            }
            _ => {}
        }
        if let Some(mesh) = look.mesh {
            self.meshes.show(mesh, visible.then_some(look.caps));
        }
    }
}

#[inline]
fn look_mut(nodes: &mut Nodes, node: NodePos) -> &mut Look {
    &mut nodes.get_mut(node).expect("the nodes of the cut and their ancestors are in range").known
}

/// The level of a node's children, and where their shells are.
type Family = (Level, [Berth; 8]);

#[inline]
fn family(nodes: &Nodes, node: NodePos) -> Option<Family> {
    let first = node.first_child()?;
    Some((first.level(), nodes[first.level()].family(first.coords())?))
}

/// The children of `node`, if each is complete.
#[inline]
fn complete_family(nodes: &Nodes, node: NodePos) -> Option<Family> {
    let (level, berths) = family(nodes, node)?;
    let complete = |n: usize| {
        nodes[level][berths[n]].known.ready || has_complete_family(nodes, node.children()[n])
    };
    (0..8).rev().all(complete).then_some((level, berths))
}

fn has_complete_family(nodes: &Nodes, node: NodePos) -> bool {
    complete_family(nodes, node).is_some()
}

/// Splits a drawn node or merges a split one, if it and its children are all sky or all buried rock.
///
/// Most are, and no cap changes: sky has none and hides nothing, and rock that has no mesh is opaque
/// all round with nothing but opaque voxels beyond.
fn swap_blanks(nodes: &mut Nodes, node: NodePos, (level, berths): Family) -> bool {
    let Look { place, .. } = *look_mut(nodes, node);
    let Some(solid) = look_mut(nodes, node).blank() else { return false };
    let stays_whole = |n: usize| {
        let child = &nodes[level][berths[n]].known;
        let whole = match place {
            Place::Drawn => !has_complete_family(nodes, node.children()[n]),
            _ => child.place == Place::Drawn,
        };
        child.blank() == Some(solid) && whole
    };
    if !(0..8).all(stays_whole) {
        return false;
    }
    let (parent, children) = if place == Place::Drawn {
        (Place::Split, Place::Drawn)
    } else {
        (Place::Drawn, Place::Hidden)
    };
    look_mut(nodes, node).place = parent;
    berths.into_iter().for_each(|berth| nodes[level][berth].known.place = children);
    true
}

/// Puts a complete node in the cut, as finely as its descendants allow.
fn descend(nodes: &mut Nodes, node: NodePos) {
    if has_complete_family(nodes, node) {
        split(nodes, node);
    } else {
        look_mut(nodes, node).place = Place::Drawn;
    }
}

fn split(nodes: &mut Nodes, node: NodePos) {
    look_mut(nodes, node).place = Place::Split;
    node.children().into_iter().for_each(|child| descend(nodes, child));
}
