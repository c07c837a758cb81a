//! Turns a view into the frame's cameras and light.

use bytemuck::Zeroable;
use farvox_shaders::constants::*;
use glam::{DMat4, DVec3, DVec4, Mat4, Vec2};

use super::{
    layout::{Camera, Uniforms},
    targets::Shape,
};
use crate::{Mode, View};

/// Half the width of each cascade, in blocks.
const CASCADE_RADII: [f64; CASCADES as usize] = [56.0, 340.0, 2000.0, 12_000.0];
/// How far all cascades reach along the light, either side of the eye.
const CASCADE_DEPTH: f64 = 28_000.0;

/// The uniforms that follow from the view alone.
pub(super) fn uniforms(view: &View, shape: Shape, subpixel_bits: u32) -> Uniforms {
    let size = Vec2::new(shape.samples().width as f32, shape.samples().height as f32);
    let [half_width, half_height] = view.half_extent(shape.target.width, shape.target.height);
    let [right, up, forward] = view.axes();
    // In pixels: enough to outdo the rounding of both edges at a junction.
    let growth = 3.0 * 0.5_f64.powi(subpixel_bits.min(8) as i32);
    let camera = |clip: Mat4, pixel: f64| Camera {
        clip,
        block: view.eye.floor().as_ivec3(),
        fraction: (view.eye - view.eye.floor()).as_vec3(),
        // No less than a few steps of a float, however narrow the view.
        growth: (growth * pixel).max(1e-6) as f32,
        pixel: pixel as f32,
    };

    let clip = view.projection([shape.target.width, shape.target.height]);
    let mut cameras = [camera(clip, 2.0 * half_height / f64::from(size.y)); CAMERAS as usize];

    let daylight = view.daylight();
    let to_light = daylight.to_light;
    let across = DVec3::Y.cross(to_light).normalize();
    for (cascade, radius) in cameras[PASS_SHADOW as usize..].iter_mut().zip(CASCADE_RADII) {
        let texel = 2.0 * radius / f64::from(SHADOW_SIZE);
        let centre = forward * 0.65 * radius;
        // The centre moves in whole texels of the world, so that shadows hold still.
        let row = |axis: DVec3| {
            let snapped = ((view.eye + centre).dot(axis) / texel).round() * texel;
            axis.extend(view.eye.dot(axis) - snapped) / radius
        };
        let depth = to_light.extend(CASCADE_DEPTH) / (2.0 * CASCADE_DEPTH);
        let rows = DMat4::from_cols(row(across), row(to_light.cross(across)), depth, DVec4::W);
        *cascade = camera(rows.transpose().as_mat4(), texel);
    }

    let [light, ambient, zenith, horizon, glow] = daylight.palette;
    let flags = [
        (FLAG_SMOOTH, view.mode != Mode::Holes && !view.wireframe),
        (FLAG_WIREFRAME, view.mode != Mode::Holes && view.wireframe),
        (FLAG_LIGHT, shape.is_lit),
        (FLAG_WIND, view.wind),
        (FLAG_SOLID_DEPTH, view.solid_depth),
    ];
    Uniforms {
        cameras,
        forward: forward.as_vec3(),
        near: View::NEAR,
        right: (right * half_width).as_vec3(),
        range: view.distance as f32,
        down: (-up * half_height).as_vec3(),
        seconds: view.seconds.rem_euclid(86_400.0) as f32,
        to_light: to_light.as_vec3(),
        night: daylight.night,
        to_sun: daylight.to_sun.as_vec3(),
        mode: match view.mode {
            Mode::Shaded => MODE_SHADED,
            Mode::Levels => MODE_LEVELS,
            Mode::Holes => MODE_HOLES,
        },
        light,
        flags: flags.iter().filter(|(_, on)| *on).map(|(flag, _)| flag).sum(),
        zenith,
        horizon,
        submerged: view.submerged.map_or(0, |block| block.index().into()),
        glow,
        scale: shape.scale,
        ambient,
        size,
        exposure: 1.0,
        eye_sky: 15.0,
        ..Uniforms::zeroed()
    }
}
