//! The overlay's tables and controls.

use egui::{Grid, Slider, Ui};
use farvox::Stage;

use super::{
    Subject,
    charts::{self, STAGE_COLOURS},
    history::{History, TIMELINE},
};
use crate::{
    cli::{CULLINGS, MODES, Options, QUALITIES},
    memory::mib,
    play::pilot::{Pilot, SPEEDS},
};

const KEYS: [(&str, &str); 20] = [
    ("Mouse", "look; Esc frees it and a click takes it"),
    ("W A S D", "move"),
    ("Space, Shift", "up, down; on foot, jump and run"),
    ("F", "walk or fly"),
    ("V, held", "the spyglass"),
    ("Left, right, middle", "break, place or open, take that block"),
    ("E", "choose a block"),
    ("- =, B", "smaller and larger brush, ball or cube"),
    ("Z, Y", "undo, redo"),
    ("Wheel", "speed"),
    ("1 2 3", "shaded, levels, holes"),
    ("4", "wireframe"),
    ("5", "freeze culling"),
    ("[ ]", "earlier, later"),
    ("T", "stop or start the sun"),
    ("F1, H", "this help"),
    ("F2, P", "screenshot"),
    ("F3, O", "the engine at work, and its controls"),
    ("F10, Cmd-Q", "quit"),
    ("F11", "full screen"),
];

fn pairs<'a>(ui: &mut Ui, id: &str, rows: impl IntoIterator<Item = (&'a str, impl Into<String>)>) {
    Grid::new(id).min_row_height(0.0).show(ui, |ui| {
        for (name, value) in rows {
            ui.strong(name);
            ui.label(value.into());
            ui.end_row();
        }
    });
}

pub fn help(ui: &mut Ui) {
    pairs(ui, "keys", KEYS);
}

pub fn engine(ui: &mut Ui, history: &History, subject: &Subject) {
    let scene = subject.scene;
    let stats = scene.world.stats();
    charts::frame_times(ui, history);
    Grid::new("stages").min_col_width(50.0).show(ui, |ui| {
        for title in ["stage", "queue", "jobs/s", "rejected"] {
            ui.strong(title);
        }
        ui.end_row();
        for ((stage, colour), rate) in
            Stage::WITH_LIGHT.iter().copied().zip(STAGE_COLOURS).zip(history.rates)
        {
            ui.colored_label(colour, stage.name());
            for value in
                [stats.stage(stage).pending as u64, rate as u64, stats.stage(stage).rejected]
            {
                ui.label(value.to_string());
            }
            ui.end_row();
        }
    });
    ui.strong(format!("workers, the last {} ms", TIMELINE.as_millis()));
    charts::timeline(ui, history, scene);
    ui.strong(format!("levels, out to {} blocks", scene.world.view_distance()));
    charts::levels(ui, scene, &subject.pilot.view);
}

pub fn memory(ui: &mut Ui, history: &History, subject: &Subject) {
    let (stats, options) = (subject.scene.world.stats(), subject.options);
    let (drawn, calls) =
        history.drawn.map_or((0, 0), |frame| (frame.quads_drawn, frame.draw_calls));
    let full = if stats.over_mesh_budget { ", full" } else { "" };
    let rows = [
        ("quads", format!("{drawn} of {}", stats.quads_resident)),
        ("draws", calls.to_string()),
        ("meshes", mib(stats.mesh_bytes)),
        ("voxels", mib(stats.voxel_bytes)),
        ("arena", format!("{} of {} MiB{full}", mib(subject.arena_bytes), options.mesh_memory)),
    ];
    pairs(ui, "memory", rows);
}

fn choice<T: Copy + PartialEq>(ui: &mut Ui, value: &mut T, choices: &[(&str, T)]) {
    ui.horizontal(|ui| {
        for &(name, choice) in choices {
            ui.selectable_value(value, choice, name);
        }
    });
}

/// Returns whether a setting of the world is still being changed.
pub fn controls(ui: &mut Ui, draft: &mut Options, pilot: &mut Pilot) -> bool {
    let (mut radius, mut levels) = (draft.radius(), draft.levels());
    let sliders = [
        ui.add(Slider::new(&mut radius, 1..=64).logarithmic(true).text("radius")),
        ui.add(Slider::new(&mut levels, 0..=16).text("levels")),
        ui.add(Slider::new(&mut draft.slices, 1..=256).logarithmic(true).text("slices")),
    ];
    (draft.radius, draft.levels) = (Some(radius), Some(levels));
    ui.add(
        Slider::new(&mut pilot.speed, SPEEDS).logarithmic(true).max_decimals(0).text("blocks/s"),
    );
    let view = &mut pilot.view;
    let mut hour = view.hour;
    // A slider rounds its value, which would hold the sun still.
    if ui.add(Slider::new(&mut hour, 0.0..=24.0).max_decimals(1).text("hour")).dragged() {
        view.hour = hour;
    }
    choice(ui, &mut view.mode, MODES);
    choice(ui, &mut view.quality, QUALITIES);
    choice(ui, &mut view.culling, CULLINGS);
    ui.checkbox(&mut view.wireframe, "wireframe");
    ui.checkbox(&mut view.frozen_culling, "freeze culling");
    sliders.iter().any(|slider| slider.dragged()) || ui.ctx().wants_keyboard_input()
}
