//! Looks for a place from which the highest point is in full view.

use farvox::glam::{DVec2, IVec2};

use super::Elevation;
use crate::Spawn;

/// The directions that are tried, and the points along each line of sight.
const BEARINGS: i32 = 16;
const STEPS: i32 = 24;
/// The x and z of the way from the summit to the eye that has the morning sun to one side.
const BEST_WAY: DVec2 = DVec2::new(-0.2, 0.98);
/// The least height of the eye above the ground, which clears any tree.
const CLEARANCE: f64 = 40.0;

pub(super) fn find(land: &Elevation) -> Spawn {
    let relief = &land.0.relief;
    let heights = land.heights();
    let end = IVec2::new(relief.end(0), relief.end(1)).as_dvec2();
    let surface = |at: DVec2| f64::from(land.ground(at.x as i32, at.y as i32).max(0));
    let summit = if heights.start() < heights.end() {
        let [column, row] = relief.data().heights.summit();
        IVec2::new(relief.place(0, column), relief.place(1, row)).as_dvec2()
    } else {
        end / 2.0
    };
    let top = surface(summit);
    let rise = top - f64::from(heights.start().max(0.0));
    let distance = (2.0 * rise).clamp(200.0, 6000.0).min(end.max_element() * 0.7).max(16.0);

    let view = |bearing: i32| {
        let way =
            DVec2::from_angle(std::f64::consts::TAU * f64::from(bearing) / f64::from(BEARINGS));
        let wanted = summit + way * distance;
        let eye = wanted.clamp(DVec2::ZERO, end).floor();
        // High up the mountain, and high enough to see it over the nearer two thirds of the way.
        let clear = |step: i32| {
            let along = f64::from(step) / f64::from(STEPS) * 2.0 / 3.0;
            (surface(eye.lerp(summit, along)) - top * along) / (1.0 - along)
        };
        let y =
            (0..STEPS).map(clear).fold(top - 0.3 * rise, f64::max) + CLEARANCE + 0.04 * distance;
        (y + wanted.distance(eye) - 0.2 * distance * way.dot(BEST_WAY), eye, y)
    };
    let views = (0..BEARINGS).map(view);
    let (_, eye, y) = views.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are bearings");
    let to = summit - eye;
    // Below the summit, so that both the mountain's foot and the sky are in the picture.
    let pitch = (top - rise / 3.0 - y).atan2(to.length().max(distance)).to_degrees();
    let position = farvox::glam::DVec3::new(eye.x + 0.5, y.floor(), eye.y + 0.5);
    Spawn::new(
        position,
        to.x.atan2(-to.y).to_degrees().round().rem_euclid(360.0) as f32 + 0.0,
        pitch.clamp(-60.0, 20.0).round() as f32,
    )
}
