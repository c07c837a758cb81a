//! How the anchor follows the viewer, and runs ahead of a fast one.
//!
//! Speed is counted in blocks for each update, not for each second: what matters is how far the viewer
//! goes before work can be shown, and the same calls then always give the same anchor.

use glam::{DVec3, IVec3};

use super::Course;
use crate::model::{Level, NODE_SIZE, NodePos, clamp_to_world};

/// Blocks that the viewer must be outside the anchor's chunk before the anchor follows.
const HYSTERESIS: f64 = 8.0;
/// The anchor aims this many updates ahead, once that is at least `LEAST_LEAD` blocks.
const LEAD_UPDATES: f64 = 1.5;
const LEAST_LEAD: f64 = 16.0;
/// Motion is steady after this many moves that are alike, and over after as many updates at rest.
const UPDATES: u8 = 3;

/// The chunk that holds `point`.
pub(crate) fn chunk_at(point: DVec3) -> NodePos {
    NodePos::containing(Level::FULL, point.floor().as_ivec3())
}

/// The chunk at `point`, along each axis on which that is well outside `anchor`.
fn step(anchor: NodePos, point: DVec3) -> NodePos {
    let local = point - anchor.min_block().as_dvec3();
    let ahead = local.cmpge(DVec3::splat(f64::from(NODE_SIZE) + HYSTERESIS));
    let behind = local.cmplt(DVec3::splat(-HYSTERESIS));
    let target =
        chunk_at(point - HYSTERESIS * (IVec3::from(ahead) - IVec3::from(behind)).as_dvec3());
    NodePos::new(Level::FULL, IVec3::select(ahead | behind, target.coords(), anchor.coords()))
}

/// The anchor of a viewer that is not drawn: it stays, or goes right to the viewer.
pub(crate) fn follow_loosely(anchor: Option<NodePos>, viewer: DVec3) -> NodePos {
    anchor.filter(|&old| step(old, viewer) == old).unwrap_or_else(|| chunk_at(viewer))
}

impl Course {
    /// Whether the viewer is so fast that the anchor aims ahead of it.
    pub fn is_fast(&self) -> bool {
        self.velocity.length() * LEAD_UPDATES >= LEAST_LEAD
    }
}

/// Follows the drawn viewer from update to update.
pub(crate) struct Aim {
    pub viewer: DVec3,
    /// The anchor that the viewer has at rest, and the one that it has now.
    resting: NodePos,
    anchor: NodePos,
    velocity: DVec3,
    /// Moves in a row that were alike, and updates in a row without one.
    alike: u8,
    still: u8,
}

impl Aim {
    pub fn new(viewer: DVec3) -> Self {
        let anchor = chunk_at(viewer);
        Self { viewer, resting: anchor, anchor, velocity: DVec3::ZERO, alike: 0, still: 0 }
    }

    pub fn anchor(&self) -> NodePos {
        self.anchor
    }

    pub fn course(&self) -> Course {
        let velocity = if self.alike == UPDATES { self.velocity } else { DVec3::ZERO };
        Course { anchor: self.anchor, position: self.viewer + velocity, velocity }
    }

    /// Takes the viewer's position in one update.
    pub fn follow(&mut self, viewer: DVec3, radius: i32) {
        self.track(viewer - self.viewer);
        self.viewer = viewer;
        let lag = self.resting.coords().chebyshev_distance(chunk_at(viewer).coords());
        let is_jump = lag > (radius as u32 / 2).max(2);
        self.resting = if is_jump { chunk_at(viewer) } else { step(self.resting, viewer) };
        self.anchor = if self.course().is_fast() { self.ahead(radius) } else { self.resting };
    }

    fn track(&mut self, moved: DVec3) {
        if moved == DVec3::ZERO {
            // A game may update more often than it moves its viewer.
            self.still = (self.still + 1).min(UPDATES);
            self.alike = if self.still == UPDATES { 0 } else { self.alike };
            return;
        }
        // Steady motion may turn and change pace, as over hills or after a slow frame.
        let goes_on = match self.alike {
            UPDATES => {
                moved.dot(self.velocity) > 0.0 && moved.length() < 8.0 * self.velocity.length()
            }
            _ => self.alike > 0 && moved.distance(self.velocity) <= moved.length() / 2.0,
        };
        (self.velocity, self.alike) = match goes_on {
            true => (self.velocity.lerp(moved, 0.5), (self.alike + 1).min(UPDATES)),
            false => (moved, 1),
        };
        self.still = 0;
    }

    /// The viewer's own chunk and those around it always stay in range.
    fn ahead(&self, radius: i32) -> NodePos {
        // Over hills the rate of climb soon turns round, so it is trusted for only one update.
        let lead = (self.velocity * LEAD_UPDATES).with_y(self.velocity.y);
        let mut at = step(self.anchor, clamp_to_world(self.viewer + lead)).coords();
        // A step up or down changes every column, so a flight over hills takes only the large ones.
        if (at.y - self.anchor.coords().y).abs() <= radius / 4 {
            at.y = self.anchor.coords().y;
        }
        let (resting, most) = (self.resting.coords(), radius - 1);
        NodePos::new(Level::FULL, at.clamp(resting - most, resting + most))
    }
}
