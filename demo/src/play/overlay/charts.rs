//! The overlay's pictures: frame times, the workers' timeline and the map of levels.

use egui::{
    Align2, Color32, FontId, Painter, Pos2, Rect, Sense, Shape, Stroke, StrokeKind, Ui, pos2, vec2,
};
use farvox::{BlockBox, Level, Stage};
use farvox_render_vk::View;
use glam::{DVec3, Vec3Swizzles};

use super::history::{FRAMES, History, TIMELINE};
use crate::scene::Scene;

pub const STAGE_COLOURS: [Color32; Stage::WITH_LIGHT.len()] = [
    Color32::from_rgb(204, 121, 167),
    Color32::from_rgb(230, 159, 0),
    Color32::from_rgb(240, 228, 66),
    Color32::from_rgb(86, 180, 233),
    Color32::from_rgb(0, 190, 140),
    Color32::from_rgb(150, 140, 255),
    Color32::from_rgb(255, 110, 70),
];

/// Those of the `levels` view.
const LEVEL_COLOURS: [u32; 9] =
    [0xEDEDE7, 0xED5950, 0xF9AA38, 0xF3E745, 0x61D359, 0x38D3D3, 0x4B81F3, 0x9561CB, 0xAA8159];

fn canvas(ui: &mut Ui, height: f32) -> (Painter, Rect) {
    let (response, painter) =
        ui.allocate_painter(vec2(ui.available_width(), height), Sense::hover());
    painter.rect_filled(response.rect, 2.0, Color32::from_black_alpha(150));
    (painter, response.rect)
}

fn caption(painter: &Painter, at: Pos2, align: Align2, text: String, colour: Color32) {
    painter.text(at, align, text, FontId::proportional(11.0), colour);
}

pub fn frame_times(ui: &mut Ui, history: &History) {
    let lines =
        [("frame", Color32::WHITE), ("GPU", STAGE_COLOURS[3]), ("update", STAGE_COLOURS[1])];
    let last = history.times.back().copied().unwrap_or_default();
    ui.horizontal(|ui| {
        for ((name, colour), time) in lines.iter().zip(last) {
            ui.colored_label(*colour, format!("{name} {time:.1} ms"));
        }
    });
    let (painter, area) = canvas(ui, 56.0);
    let top = history.times.iter().flatten().fold(20.0, |top, &time| f32::max(top, 1.1 * time));
    for (line, (_, colour)) in lines.into_iter().enumerate() {
        let point = |(age, times): (usize, &[f32; 3])| {
            area.lerp_inside(vec2(1.0 - age as f32 / (FRAMES - 1) as f32, 1.0 - times[line] / top))
        };
        painter.add(Shape::line(
            history.times.iter().rev().enumerate().map(point).collect(),
            (1.0, colour),
        ));
    }
    caption(
        &painter,
        area.left_top() + vec2(3.0, 1.0),
        Align2::LEFT_TOP,
        format!("{top:.0} ms"),
        Color32::GRAY,
    );
}

/// A row for each worker, with the present at the right.
pub fn timeline(ui: &mut Ui, history: &History, scene: &Scene) {
    let (workers, now) = (scene.pool.workers(), scene.pool.clock());
    let (painter, area) = canvas(ui, (14.0 * workers as f32).min(96.0));
    let row = area.height() / workers as f32;
    let x =
        |time| area.right() - area.width() * now.saturating_sub(time).div_duration_f32(TIMELINE);
    // Many jobs fall on one pixel, and only the first is drawn.
    let mut reached = vec![f32::MIN; workers];
    for (span, worker) in history.spans.iter().filter_map(|span| Some((span, span.worker?))) {
        if x(span.end) > reached[worker] {
            let (left, top) =
                (x(span.start).max(reached[worker]), area.top() + row * worker as f32);
            reached[worker] = x(span.end).max(left + 1.0);
            let stage = Stage::WITH_LIGHT.iter().position(|stage| stage.name() == span.name);
            let bar = Rect::from_min_max(pos2(left, top), pos2(reached[worker], top + 0.9 * row));
            painter.rect_filled(
                bar,
                0.0,
                stage.map_or(Color32::GRAY, |stage| STAGE_COLOURS[stage]),
            );
        }
    }
}

/// Each level's range from above, around the viewer, with −Z at the top.
pub fn levels(ui: &mut Ui, scene: &Scene, view: &View) {
    let room = ui.ctx().content_rect().bottom() - super::MARGIN - ui.cursor().top();
    let (painter, area) = canvas(ui, room.clamp(48.0, 140.0));
    // Each level is twice as wide as the last, so distances are drawn by their logarithm.
    let squeeze = |blocks: f64| (blocks / 48.0).asinh();
    let scale =
        0.48 * f64::from(area.height()) / squeeze(1.3 * f64::from(scene.world.view_distance()));
    let place = |point: DVec3| {
        let offset = (point - view.eye).xz().map(squeeze) * scale;
        area.center() + vec2(offset.x as f32, offset.y as f32)
    };
    let outline = |range: BlockBox| {
        Rect::from_two_pos(place(range.min().as_dvec3()), place(range.max().as_dvec3()))
    };
    for level in (0..=scene.world.top_level().index()).rev().filter_map(Level::new) {
        let [_, r, g, b] =
            LEVEL_COLOURS[usize::from(level.index()) % LEVEL_COLOURS.len()].to_be_bytes();
        let colour = Color32::from_rgb(r, g, b);
        let fill = Color32::BLACK.lerp_to_gamma(colour, 0.3);
        painter.rect(
            outline(scene.world.level_range(level)),
            0.0,
            fill,
            (1.0, colour),
            StrokeKind::Inside,
        );
    }
    let anchor = outline(scene.world.anchor().block_box());
    painter.rect_filled(anchor.expand(1.0), 0.0, STAGE_COLOURS[1]);
    let (sin, cos) = (view.yaw as f32).to_radians().sin_cos();
    painter.arrow(area.center(), vec2(sin, -cos) * 16.0, Stroke::new(1.5, Color32::WHITE));
    painter.circle_filled(area.center(), 2.5, Color32::WHITE);
    caption(
        &painter,
        area.left_top() + vec2(3.0, 1.0),
        Align2::LEFT_TOP,
        "viewer".into(),
        Color32::WHITE,
    );
    let lag = format!("anchor\n{} behind", scene.world.stats().anchor_lag_chunks);
    caption(
        &painter,
        area.left_bottom() + vec2(3.0, -1.0),
        Align2::LEFT_BOTTOM,
        lag,
        STAGE_COLOURS[1],
    );
}
