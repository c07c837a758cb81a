//! How far the drawn viewer's shells reach.

use glam::IVec3;

use crate::model::{Level, NodePos, Span};

/// What the range of every stage follows from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ranges {
    pub anchor: NodePos,
    pub top: Level,
    pub radius: i32,
    /// How much the mesh budget has taken off the radius: first below the top level, then on it.
    pub radius_reduction: i32,
    pub light: bool,
}

impl Ranges {
    /// The reduction that leaves a radius of one on every level.
    pub fn most_reduction(self) -> i32 {
        2 * (self.radius - 1)
    }

    /// The anchor's node on `level`.
    pub fn centre(self, level: Level) -> IVec3 {
        self.anchor.ancestor(level).coords()
    }

    pub fn mesh_radius(self, level: Level) -> i32 {
        if level == self.top {
            self.radius - (self.radius_reduction - (self.radius - 1)).max(0)
        } else {
            (self.radius - self.radius_reduction).max(1)
        }
    }

    /// Nodes with meshes. Below the top level they come in whole families of eight.
    pub fn nodes(self, level: Level) -> Span {
        let span = Span::around(self.centre(level), self.mesh_radius(level));
        if level == self.top { span } else { span.whole_families() }
    }

    /// Whether `level` is one of those above full detail.
    pub(super) fn has_lod(self, level: Level) -> bool {
        level != Level::FULL && level <= self.top
    }
}
