//! Where the camera is along each route.

use farvox::clamp_to_world;
use glam::DVec3;

use crate::cli::Route;

const CIRCLE_RADIUS: f64 = 500.0;
const ZIGZAG_LEG: f64 = 200.0;
const TELEPORT_BLOCKS: f64 = 100_000.0;
/// The height follows the ground this far ahead, and takes about as far to get there.
const EASING_BLOCKS: f64 = 24.0;
/// The least height above the ground.
const CLEARANCE: f64 = 1.0;

pub struct Path {
    route: Route,
    start: DVec3,
    /// The height above the ground to keep, if there is any ground.
    above: Option<f64>,
    eye: DVec3,
    /// Blocks along the route, and how many of them were not lost at the world's edge.
    along: f64,
    flown: f64,
}

impl Path {
    pub fn new(route: Route, mut start: DVec3, ground: impl FnOnce(DVec3) -> Option<f64>) -> Self {
        let ground = ground(start).filter(|_| route != Route::Climb);
        start.y = ground.map_or(start.y, |ground| start.y.max(ground + CLEARANCE));
        Self {
            route,
            start,
            above: ground.map(|ground| start.y - ground),
            eye: start,
            along: 0.0,
            flown: 0.0,
        }
    }

    pub fn start(&self) -> DVec3 {
        self.start
    }

    /// Blocks along the route, without the rise and fall of the ground.
    pub fn flown(&self) -> f64 {
        self.flown
    }

    /// The point `along` the route, and the yaw of travel there.
    fn at(&self, along: f64) -> (DVec3, Option<f64>) {
        let (offset, yaw) = match self.route {
            Route::Line | Route::Teleport => (DVec3::X * along, Some(90.0)),
            Route::Climb => (DVec3::Y * along, None),
            Route::Circle => {
                let turn = along / CIRCLE_RADIUS;
                (
                    DVec3::new(turn.sin(), 0.0, 1.0 - turn.cos()) * CIRCLE_RADIUS,
                    Some(90.0 + turn.to_degrees()),
                )
            }
            Route::Zigzag => {
                let past_turn = along % (2.0 * ZIGZAG_LEG) - ZIGZAG_LEG;
                let (across, ahead) = 60_f64.to_radians().sin_cos();
                let offset =
                    DVec3::new(along * ahead, 0.0, (ZIGZAG_LEG - past_turn.abs()) * across);
                (offset, Some(90.0 - 60.0 * past_turn.signum()))
            }
        };
        (self.start + offset, yaw)
    }

    /// Moves on by a frame, to `along` blocks unless the route has its own pace.
    pub fn advance(
        &mut self,
        along: f64,
        mut ground: impl FnMut(DVec3) -> Option<f64>,
    ) -> (DVec3, Option<f64>) {
        let along =
            if self.route == Route::Teleport { self.along + TELEPORT_BLOCKS } else { along };
        let ((from, _), (to, yaw)) = (self.at(self.along), self.at(along));
        let step = along - self.along;
        let stopped = [from, to].iter().any(|&point| clamp_to_world(point) != point);
        self.flown +=
            if stopped { clamp_to_world(from).distance(clamp_to_world(to)) } else { step };

        let mut eye = to;
        if let Some((above, here)) = self.above.and_then(|above| Some((above, ground(to)?))) {
            let ahead =
                (step < EASING_BLOCKS).then(|| ground(self.at(along + EASING_BLOCKS - step).0));
            let wanted = ahead.flatten().unwrap_or(here) + above;
            let eased = self.eye.y + (wanted - self.eye.y) * (step / EASING_BLOCKS).min(1.0);
            eye.y = eased.max(here + CLEARANCE);
        }
        (self.eye, self.along) = (clamp_to_world(eye), along);
        (self.eye, yaw)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn camera_keeps_its_speed_and_its_height_and_stays_out_of_cliffs() {
        let hills = |p: DVec3| 40.0 * (p.x / 150.0).sin() + 0.2 * p.z;
        let cliffs = |p: DVec3| if p.x % 300.0 > 200.0 { 500.0 } else { 0.0 };
        for route in [Route::Line, Route::Circle, Route::Zigzag] {
            let mut smooth = Path::new(route, DVec3::Y * 20.0, |p| Some(hills(p)));
            let mut rough = Path::new(route, DVec3::Y * -5.0, |p| Some(cliffs(p)));
            let mut last = smooth.start();
            for frame in 1..2000 {
                let (eye, _) = smooth.advance(2.0 * f64::from(frame), |p| Some(hills(p)));
                assert!((eye.y - hills(eye) - 20.0).abs() < 4.0, "{route:?} {eye}");
                assert!(((eye - last).with_y(0.0).length() - 2.0).abs() < 1e-3, "{route:?} {eye}");
                last = eye;
                let (eye, _) = rough.advance(2.0 * f64::from(frame), |p| Some(cliffs(p)));
                assert!(eye.y > cliffs(eye), "{route:?} {eye}");
            }
        }
    }
}
