//! The sun's path, and the colours of the sky along it.

use glam::{DVec3, Vec3, vec3};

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

pub(super) struct Daylight {
    pub(super) to_sun: DVec3,
    pub(super) to_light: DVec3,
    pub(super) palette: Palette,
    /// How bright the stars are, from 0 to 1.
    pub(super) night: f32,
}

impl Daylight {
    pub(super) fn at(hour: f64) -> Self {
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
}
