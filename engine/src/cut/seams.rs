//! Chooses the caps that close the cut.
//!
//! Two nodes of one level agree on the voxels at their border. Nodes of different levels do not, so
//! each draws its cap toward the other; then every opaque voxel at the seam has a face there. A cap
//! is left out where everything across the seam is opaque, as no ray can reach it.

use super::Cut;
use crate::model::{ColumnPos, Face, FaceSet, NodePos};

/// A node of the cut, as its neighbours see it.
#[derive(Clone, Copy, Default)]
struct Sides {
    /// Its children are drawn in its place, and the rest does not apply.
    opened: bool,
    stand_in: bool,
    opaque: FaceSet,
    capped: FaceSet,
    caps: FaceSet,
    has_mesh: bool,
}

impl Cut {
    pub(super) fn mend_seams(&mut self) {
        let mut nodes = std::mem::take(&mut self.unmended);
        for node in &mut nodes {
            *node = self.in_cut(*node).map_or(*node, |(drawn, _)| drawn);
        }
        nodes.sort_unstable_by_key(|node| (node.level(), node.coords().to_array()));
        nodes.dedup();
        for node in nodes.drain(..) {
            self.draw_all(node);
            for face in Face::ALL {
                if let Some((beyond, sides)) = self.in_cut(node.neighbour(face)) {
                    self.mend_side(beyond, sides, face.opposite());
                }
            }
        }
        self.unmended = nodes;
    }

    /// Draws what is now in the place of `node`, with the caps that it needs.
    fn draw_all(&mut self, node: NodePos) {
        let Some(sides) = self.sides(node) else { return };
        if sides.opened {
            node.children().into_iter().for_each(|child| self.draw_all(child));
        } else if sides.has_mesh || !sides.capped.is_empty() {
            let caps = Face::ALL.into_iter().filter(|&face| self.needs_cap(node, sides, face));
            let caps: FaceSet = caps.collect();
            if sides.has_mesh || !caps.is_empty() {
                self.draw(node, caps);
            }
        }
    }

    /// Chooses again the caps on one side of `node`, or of what is drawn in its place.
    fn mend_side(&mut self, node: NodePos, sides: Sides, face: Face) {
        if sides.opened {
            for child in node.children_on(face) {
                let sides = self.sides(child).expect("an opened node's children are in the cut");
                self.mend_side(child, sides, face);
            }
        } else if self.needs_cap(node, sides, face) != sides.caps.contains(face) {
            self.draw(node, sides.caps.with(face, !sides.caps.contains(face)));
        }
    }

    fn draw(&mut self, node: NodePos, caps: FaceSet) {
        let state = self.columns.get_mut(ColumnPos::of(node)).node_mut(node.coords().y);
        self.meshes.draw(node, state, Some(caps));
    }

    fn needs_cap(&self, node: NodePos, sides: Sides, face: Face) -> bool {
        // Whether a node's border may differ from what its neighbours were meshed against.
        let disagrees = |node, sides: Sides| sides.stand_in || self.stale.contains(&node);
        sides.capped.contains(face)
            && self.in_cut(node.neighbour(face)).is_some_and(|(beyond, other)| {
                let agrees = beyond.level() == node.level()
                    && !(other.opened || disagrees(node, sides) || disagrees(beyond, other));
                !agrees && !self.is_opaque(beyond, other, face.opposite())
            })
    }

    /// Whether what is drawn in the place of `node` is opaque all over one side.
    fn is_opaque(&self, node: NodePos, sides: Sides, face: Face) -> bool {
        if !sides.opened {
            return sides.opaque.contains(face);
        }
        let opaque = |child| self.sides(child).is_some_and(|it| self.is_opaque(child, it, face));
        node.children_on(face).into_iter().all(opaque)
    }

    /// `node` if it is drawn or opened, or else the ancestor that is drawn in its place.
    #[inline]
    fn in_cut(&self, mut node: NodePos) -> Option<(NodePos, Sides)> {
        loop {
            match self.sides(node) {
                Some(sides) => return Some((node, sides)),
                None if node.level() >= self.root => return None,
                None => node = node.parent(),
            }
        }
    }

    /// `None` unless `node` is drawn or opened.
    #[inline]
    fn sides(&self, node: NodePos) -> Option<Sides> {
        let (column, y) = (self.columns.get(ColumnPos::of(node))?, node.coords().y);
        if !column.drawn.contains(y) {
            return column.opened.contains(y).then(|| Sides { opened: true, ..Sides::default() });
        }
        Some(match column.node(y) {
            Some(state) => Sides {
                opened: false,
                stand_in: state.stand_in,
                opaque: state.opaque_sides,
                capped: state.capped_sides,
                caps: state.caps,
                has_mesh: state.mesh.is_some(),
            },
            None if column.blank.sky.contains(y) => Sides::default(),
            None => Sides { opaque: FaceSet::ALL, capped: FaceSet::ALL, ..Sides::default() },
        })
    }
}
