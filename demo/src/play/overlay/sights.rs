//! The crosshair, and the outline of what a click would change.

use std::f64::consts::TAU;

use egui::{Color32, Painter, Pos2, Stroke, vec2};
use farvox::{Block, BlockKind, Face, World};
use farvox_render_vk::View;
use glam::DVec3;

use super::{Subject, edges};
use crate::play::hands;

const RING_SEGMENTS: u32 = 48;

type Line = [DVec3; 2];

pub fn draw(painter: &Painter, subject: &Subject) {
    let (screen, view) = (painter.clip_rect(), subject.scene.framed(subject.pilot.camera()));
    let project = |line| {
        let place = |[x, y]: [f32; 2]| screen.center() + vec2(x, -y) * screen.height() / 2.0;
        project(&view, line).map(|ends| ends.map(place))
    };
    let arms =
        [vec2(7.0, 0.0), vec2(0.0, 7.0)].map(|arm| [screen.center() - arm, screen.center() + arm]);
    let lines: Vec<[Pos2; 2]> =
        outline(subject, view.eye).into_iter().filter_map(project).chain(arms).collect();
    // Light on dark shows against any block.
    for stroke in
        [Stroke::new(3.0, Color32::from_black_alpha(110)), Stroke::new(1.2, Color32::WHITE)]
    {
        for &line in &lines {
            painter.line_segment(line, stroke);
        }
    }
}

fn outline(subject: &Subject, eye: DVec3) -> Vec<Line> {
    let (world, hands) = (&subject.scene.world, &subject.hands);
    let Some(hit) = hands::aim(world, subject.pilot) else { return Vec::new() };
    let (centre, radius) = (hit.position().as_dvec3() + 0.5, f64::from(hands.radius()) + 0.5);
    if hands.is_round && hands.radius() > 0 {
        let ring = |face| polygon(centre, face, radius, RING_SEGMENTS);
        return [Face::PosX, Face::PosY, Face::PosZ].into_iter().flat_map(ring).collect();
    }
    let shape = world.blocks().get(hit.block()).and_then(Block::shape);
    if let Some(shape) = shape.filter(|_| hands.radius() == 0) {
        let corner = hit.position().as_dvec3();
        let edges = edges::of(shape.boxes(), |point| is_in_sight(world, eye, corner + point));
        return edges.into_iter().map(|line| line.map(|end| corner + end)).collect();
    }
    let is_seen = |face: &Face| {
        let beside = world.block(hit.position() + face.normal()).ok();
        let beside = beside.and_then(|id| world.blocks().get(id));
        (eye - centre).dot(face.normal().as_dvec3()) > radius
            && beside.is_none_or(|it| it.kind() != BlockKind::Opaque || it.shape().is_some())
    };
    let square = |face: Face| polygon(centre + face.normal().as_dvec3() * radius, face, radius, 4);
    Face::ALL
        .into_iter()
        .filter(|face| hands.radius() > 0 || is_seen(face))
        .flat_map(square)
        .collect()
}

/// Whether nothing near `point` hides it. The overlay is drawn with no test of depth.
fn is_in_sight(world: &World, eye: DVec3, point: DVec3) -> bool {
    let (back, hides) = (eye - point, |block: &Block| block.is_solid() || block.shape().is_some());
    let start = point + back.normalize_or_zero() / 256.0;
    !matches!(world.cast_ray(start, back, back.length().min(2.0) - 0.01, hides), Ok(Some(_)))
}

/// A regular polygon, parallel to `face`, whose sides are `radius` from its centre.
fn polygon(centre: DVec3, face: Face, radius: f64, sides: u32) -> impl Iterator<Item = Line> {
    let ([u, v], turn) = (face.plane_axes().map(|axis| DVec3::AXES[axis]), TAU / f64::from(sides));
    let corner = move |n| {
        let (sin, cos) = ((f64::from(n) + 0.5) * turn).sin_cos();
        centre + (u * cos + v * sin) * radius / (turn / 2.0).cos()
    };
    (0..sides).map(move |n| [corner(n), corner(n + 1)])
}

/// The part of `line` that is in front of the eye, in half-heights of the screen from its middle.
fn project(view: &View, line: Line) -> Option<[[f32; 2]; 2]> {
    let (near, axes) = (0.05, view.axes());
    let [a, b] = line.map(|end| DVec3::from(axes.map(|axis| axis.dot(end - view.eye))));
    let zoom = (view.fov.to_radians() / 2.0).tan().recip();
    (a.z.max(b.z) > near).then(|| {
        [a, b].map(|end| {
            let end = if end.z < near { a.lerp(b, (near - a.z) / (b.z - a.z)) } else { end };
            (end.truncate() * zoom / end.z).as_vec2().into()
        })
    })
}
