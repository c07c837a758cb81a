//! The spyglass: it zooms in, and has the land under the crosshair drawn in single blocks.

use std::collections::VecDeque;

use anyhow::Result;
use farvox::{Focus, NODE_SIZE, World};
use farvox_render_vk::View;
use glam::DVec3;

const MAGNIFICATION: f64 = 12.0;
/// The zoom gets most of the way in this long.
const ZOOM_SECONDS: f64 = 0.06;
/// The last place keeps its detail too. A ridge that stops the ray only while it is coarse would
/// otherwise have the focus go back and forth for ever.
const PLACES: usize = 2;

#[derive(Default)]
pub struct Spyglass {
    /// From 0 for the naked eye to 1.
    raised: f64,
    foci: VecDeque<(DVec3, Focus)>,
}

impl Spyglass {
    pub fn magnification(&self) -> f64 {
        MAGNIFICATION.powf(self.raised)
    }

    pub fn zoomed(&self, mut view: View) -> View {
        let half_height = (view.fov / 2.0).to_radians().tan() / self.magnification();
        if self.raised > 0.0 {
            view.fov = (2.0 * half_height.atan().to_degrees()).max(1.0);
        }
        view
    }

    pub fn zoom(&mut self, is_held: bool, seconds: f64) {
        let gap = (self.raised - f64::from(is_held)) * (-seconds / ZOOM_SECONDS).exp();
        self.raised = f64::from(is_held) + if gap.abs() < 0.002 { 0.0 } else { gap };
        if !is_held {
            self.foci.clear();
        }
    }

    /// Puts a focus of `radius` nodes where `view` looks, unless there is one near that.
    pub fn aim(&mut self, world: &mut World, view: &View, radius: u32) -> Result<()> {
        let (eye, [.., forward]) = (world.changes().eye(), view.axes());
        let Some(distance) = world.cast_drawn_ray(eye, forward, f64::INFINITY) else {
            return Ok(());
        };
        let (target, radius) = (eye + forward * distance, radius.clamp(2, 8));
        let near = f64::from(radius) * f64::from(NODE_SIZE) / 4.0;
        if self.foci.iter().all(|(place, _)| place.distance(target) > near) {
            self.foci.push_front((target, world.add_focus(target, radius)?));
            self.foci.truncate(PLACES);
        }
        Ok(())
    }
}
