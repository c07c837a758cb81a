//! Chooses the caps that close the cut.
//!
//! Two nodes of one level agree on the voxels at their border. Nodes of different levels do not, so
//! each draws its cap toward the other; then every opaque voxel at the seam has a face there. A cap
//! is left out where everything across the seam is opaque, as no ray can reach it.

use super::{Cut, Nodes, look_mut};
use crate::{
    model::{Face, NodePos},
    shells::{Look, Place},
};

impl Cut {
    /// Draws what is now in the place of `node`, and mends the seams in and around it.
    pub(super) fn mend(&mut self, nodes: &mut Nodes, node: NodePos) {
        self.draw_all(nodes, node);
        for face in Face::ALL {
            if let Some((beyond, _)) = self.in_cut(nodes, node.neighbour(face)) {
                self.mend_side(nodes, beyond, face.opposite());
            }
        }
    }

    fn draw_all(&mut self, nodes: &mut Nodes, node: NodePos) {
        let look = *look_mut(nodes, node);
        match look.place {
            Place::Split => {
                node.children().into_iter().for_each(|child| self.draw_all(nodes, child))
            }
            Place::Drawn if look.mesh.is_some() || look.solid.is_some() => {
                let caps =
                    Face::ALL.into_iter().filter(|&face| self.needs_cap(nodes, node, &look, face));
                let caps = caps.collect();
                let look = look_mut(nodes, node);
                look.caps = caps;
                self.draw(node, look);
            }
            Place::Drawn | Place::Hidden => {}
        }
    }

    /// Chooses again the caps on one side of `node`, or of what is drawn in its place.
    fn mend_side(&mut self, nodes: &mut Nodes, node: NodePos, face: Face) {
        let look = *look_mut(nodes, node);
        if look.place == Place::Split {
            node.children_on(face).into_iter().for_each(|child| self.mend_side(nodes, child, face));
        } else if self.needs_cap(nodes, node, &look, face) != look.caps.contains(face) {
            let look = look_mut(nodes, node);
            look.caps = look.caps.with(face, !look.caps.contains(face));
            self.draw(node, look);
        }
    }

    fn needs_cap(&self, nodes: &Nodes, node: NodePos, look: &Look, face: Face) -> bool {
        look.capped_sides.contains(face)
            && self.in_cut(nodes, node.neighbour(face)).is_some_and(|(beyond, other)| {
                let agrees = beyond.level() == node.level()
                    && other.place == Place::Drawn
                    && !(look.disagrees() || other.disagrees());
                !agrees && !is_opaque(nodes, beyond, other, face.opposite())
            })
    }

    /// `node` if it is drawn or split, or else the ancestor that is drawn in its place.
    #[inline]
    fn in_cut<'a>(&self, nodes: &'a Nodes, mut node: NodePos) -> Option<(NodePos, &'a Look)> {
        loop {
            match nodes.get(node) {
                Some(shell) if shell.known.place != Place::Hidden => {
                    return Some((node, &shell.known));
                }
                _ if node.level() == self.top => return None,
                _ => node = node.parent(),
            }
        }
    }
}

/// Whether what is drawn in the place of `node` is opaque all over one side.
fn is_opaque(nodes: &Nodes, node: NodePos, look: &Look, face: Face) -> bool {
    if look.place != Place::Split {
        return look.opaque_sides.contains(face);
    }
    let opaque =
        |child| nodes.get(child).is_some_and(|shell| is_opaque(nodes, child, &shell.known, face));
    node.children_on(face).into_iter().all(opaque)
}
