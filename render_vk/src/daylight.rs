//! The sun's path, and the colours of the sky along it.

use glam::{DVec3, Vec3, vec3};

use crate::View;

/// Linear colours: the direct light, the sky's light, the zenith, the horizon and the sun's glow.
type Palette = [Vec3; 5];

/// By the sine of the sun's height. The direct light is the moon's below [`MOONRISE`].
#[rustfmt::skip]
const PALETTES: [(f32, Palette); 6] = [
    (-0.30, [vec3(0.10, 0.14, 0.24), vec3(0.040, 0.058, 0.115), vec3(0.003, 0.007, 0.024), vec3(0.018, 0.030, 0.065), Vec3::ZERO]),
    (MOONRISE, [Vec3::ZERO, vec3(0.17, 0.18, 0.30), vec3(0.020, 0.045, 0.15), vec3(0.15, 0.13, 0.22), vec3(0.70, 0.20, 0.06)]),
    (0.03, [vec3(1.75, 0.68, 0.24), vec3(0.29, 0.30, 0.45), vec3(0.050, 0.12, 0.33), vec3(0.44, 0.33, 0.38), vec3(1.70, 0.60, 0.12)]),
    (0.16, [vec3(2.15, 1.38, 0.72), vec3(0.31, 0.38, 0.58), vec3(0.060, 0.19, 0.54), vec3(0.58, 0.58, 0.68), vec3(1.20, 0.62, 0.18)]),
    (0.40, [vec3(1.62, 1.42, 1.12), vec3(0.36, 0.48, 0.70), vec3(0.040, 0.20, 0.66), vec3(0.52, 0.78, 1.10), vec3(0.50, 0.40, 0.24)]),
    (0.80, [vec3(1.25, 1.16, 1.00), vec3(0.37, 0.50, 0.72), vec3(0.035, 0.20, 0.70), vec3(0.50, 0.80, 1.16), vec3(0.36, 0.32, 0.22)]),
];

const MOONRISE: f32 = -0.05;

/// The sun and the sky at one hour, from [`View::daylight`], for lighting what you draw yourself as the terrain is lit.
/// Colours are linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Daylight {
    pub(crate) to_sun: DVec3,
    pub(crate) to_light: DVec3,
    pub(crate) palette: Palette,
    /// How bright the stars are, from 0 to 1.
    pub(crate) night: f32,
}

impl Daylight {
    pub(crate) fn at(hour: f64) -> Self {
        let (up, east) = ((hour - 6.0) * 15.0).to_radians().sin_cos();
        // The path leans toward +Z, so that even at noon a block's sides differ.
        let to_sun = DVec3::new(east, up * 0.8, up * 0.6);
        let height = to_sun.y as f32;
        let next = PALETTES.partition_point(|(at, _)| *at < height).clamp(1, PALETTES.len() - 1);
        let ((from, low), (to, high)) = (PALETTES[next - 1], PALETTES[next]);
        let share = ((height - from) / (to - from)).clamp(0.0, 1.0);
        let source = if height < MOONRISE { -to_sun } else { to_sun };
        Self {
            to_sun,
            // Light from below the horizon would come up through the ground.
            to_light: source.with_y(source.y.max(0.04)).normalize(),
            palette: std::array::from_fn(|i| low[i].lerp(high[i], share)),
            night: ((MOONRISE - height) * 6.0).clamp(0.0, 1.0),
        }
    }

    /// The unit vector toward the sun, or at night toward the moon.
    pub fn to_light(&self) -> Vec3 {
        self.to_light.as_vec3()
    }

    /// The light from there, on a surface that faces it.
    pub fn direct(&self) -> Vec3 {
        self.palette[0]
    }

    /// The light of the open sky, on a surface that faces up.
    pub fn ambient(&self) -> Vec3 {
        self.palette[1]
    }

    /// All the light that falls on a surface with this unit `normal`, in the open and out of any shadow. Multiply
    /// its colour by that.
    pub fn on_surface(&self, normal: Vec3) -> Vec3 {
        let (facing, ambient) = (normal.dot(self.to_light()), self.ambient());
        let bounce = self.direct() * self.to_light().y * vec3(0.1, 0.1, 0.065) + 0.35 * ambient;
        bounce.lerp(ambient, 0.55 + 0.45 * normal.y) * (1.1 + 0.3 * facing)
            + self.direct() * facing.max(0.0)
    }

    /// The colour of the clear sky along the unit vector `ray`.
    pub fn sky(&self, ray: Vec3) -> Vec3 {
        let [.., zenith, horizon, glow] = self.palette;
        let (up, to_sun) = (ray.y.max(0.0), (ray.dot(self.to_sun.as_vec3()) * 0.5 + 0.5).max(0.0));
        let low = (-7.0 * up).exp();
        let share = to_sun.powi(3) * (0.05 + 0.7 * low) + 0.5 * to_sun.powi(40);
        let colour = zenith.lerp(horizon, 0.72 * low + 0.28 * (1.0 - up).powi(2));
        colour * (-share * (glow.x - glow.z) * vec3(0.3, 0.3, 1.1)).exp() + glow * share
    }

    /// The curve that takes a lit colour to the display's linear range, from 0 to 1.
    pub fn tone_map(colour: Vec3) -> Vec3 {
        let curve = |c: f32| 1.06 * c * (c + 0.3) / (c * (c + 0.5) + 0.41);
        let most = colour.max_element().max(1e-6);
        colour.map(curve).lerp(colour * (curve(most) / most), 0.3).min(Vec3::ONE)
    }
}

/// What the air does between the eye and a point: a colour there is seen as `colour × through + added`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Haze {
    /// The share of each channel that gets through.
    pub through: Vec3,
    /// The air's own light, in linear colour.
    pub added: Vec3,
}

impl View {
    /// The sun and the sky at the view's [`hour`](Self::hour).
    pub fn daylight(&self) -> Daylight {
        Daylight::at(self.hour)
    }

    /// The haze of the open air between the eye and `point`. It leaves out the clouds that the farthest land fades into.
    pub fn haze(&self, point: DVec3) -> Haze {
        let (ray, range) = (point - self.eye).as_vec3().normalize_and_length();
        let mean_density = |height: f64| {
            let [from, to] = [self.eye.y, point.y].map(|y| (y / height).clamp(0.0, 40.0) as f32);
            if (to - from).abs() < 0.01 {
                (-from).exp()
            } else {
                ((-from).exp() - (-to).exp()) / (to - from)
            }
        };
        let depth = range
            * (vec3(0.75e-5, 1.15e-5, 2.1e-5) * mean_density(5000.0)
                + 3.2e-5 * mean_density(450.0))
            + vec3(0.045, 0.065, 0.11) * (1.0 - (-range / 2500.0).exp());
        let (daylight, through, distance) = (self.daylight(), (-depth).exp(), self.distance as f32);
        let added = daylight.sky(ray.with_y(ray.y.min(0.1))) * 0.9 * (1.0 - through);
        let start = 0.55 + 0.23 * (distance / 20_000.0).min(1.0);
        let edge = ((range / distance - start) / (0.98 - start)).clamp(0.0, 1.0);
        let edge = edge * edge * (3.0 - 2.0 * edge);
        Haze { through: through * (1.0 - edge), added: added.lerp(daylight.sky(ray), edge) }
    }
}
