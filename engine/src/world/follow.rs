//! Moves the anchor after the drawn viewer.

use farvox_jobs::profile;
use glam::{DVec3, IVec2, Vec3Swizzles};

use super::{Settings, World};
use crate::{
    Fault,
    clock::Clock,
    model::{Level, clamp_to_world},
    shells::Ranges,
    stream::{Order, Step, anchor},
};

impl World {
    pub(super) fn move_viewer(&mut self, wish: DVec3) {
        let viewer = if wish.is_nan() {
            self.faults.push(Fault::ViewerIsNan);
            self.viewer.unwrap_or_default()
        } else {
            clamp_to_world(wish)
        };
        if self.viewer.replace(viewer).is_none() {
            self.begin_step(Ranges { anchor: anchor::chunk_at(viewer), ..self.ranges }, true);
        }
    }

    /// Whether the grids are those that the settings ask for.
    pub(super) fn is_sized(&self) -> bool {
        (self.ranges.radius, self.ranges.top) == (self.settings.radius, self.settings.top)
    }

    /// Starts the view afresh, with grids for the settings.
    pub(super) fn resize(&mut self) {
        let Settings { radius, top, .. } = self.settings;
        self.ranges = Ranges { radius, top, squeeze: 0, ..self.ranges };
        self.cut.restart(&self.shells.nodes, top);
        self.shells.resize(self.ranges);
        (self.step, self.order, self.crowded) = (Step::new(top), Order::new(radius + 2), false);
        if let Some(viewer) = self.viewer.take() {
            self.move_viewer(viewer);
        }
    }

    /// Runs slices, of as many steps as it takes, until the anchor has caught up or time is up.
    pub(super) fn follow(&mut self, viewer: DVec3, clock: &mut Clock) {
        let _zone = profile::zone("slices");
        loop {
            // A jump takes many updates, and the horizon must not be left behind meanwhile.
            let top = self.ranges.top;
            let jump = anchor::is_far(self.ranges.anchor, viewer, self.ranges.radius);
            let outrun =
                jump && anchor::chunk_at(viewer).ancestor(top).coords() != self.ranges.centre(top);
            if self.step.is_done() || outrun {
                let next = self.next_ranges(viewer);
                if next == self.ranges {
                    return;
                }
                self.begin_step(next, jump);
            }
            self.step.slice(&mut self.shells, &mut self.cut);
            self.cursor = 0;
            if clock.read().is_up() {
                return;
            }
        }
    }

    /// The ranges after the next step, which moves the anchor and answers to the mesh budget.
    pub(super) fn next_ranges(&self, viewer: DVec3) -> Ranges {
        let Ranges { anchor, radius, squeeze, .. } = self.ranges;
        let squeeze = if self.crowded {
            (squeeze + 1).min(self.ranges.most_squeeze())
        } else if squeeze > 0 && anchor != self.squeezed_at && self.has_room_to_refine() {
            squeeze - 1
        } else {
            squeeze
        };
        Ranges { anchor: anchor::follow(anchor, viewer, radius), squeeze, ..self.ranges }
    }

    /// Meshes grow with the area that they cover, so with the square of the radius.
    fn has_room_to_refine(&self) -> bool {
        let width = f64::from(self.ranges.mesh_radius(Level::FULL) + 1);
        let loaded = self.flights.len() == 0 && !self.shells.nodes.has_open();
        loaded && self.cut.meshes.fullness() * ((width + 1.0) / width).powi(2) < 0.85
    }

    fn begin_step(&mut self, next: Ranges, jump: bool) {
        let stride = (next.anchor.coords() - self.ranges.anchor.coords()).xz();
        if jump || stride != IVec2::ZERO {
            self.heading = if jump { IVec2::ZERO } else { stride };
        }
        if std::mem::take(&mut self.crowded) {
            self.squeezed_at = next.anchor;
        }
        self.ranges = next;
        self.cut.covered.shrink(next);
        self.step.begin(&mut self.shells, next, self.settings.slices, jump);
    }
}
