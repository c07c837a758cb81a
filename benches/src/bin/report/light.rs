//! What light costs a whole world, and what instances cost the frame thread.

use std::{path::Path, time::Duration};

use anyhow::Result;
use cpu_time::ThreadTime;
use farvox::{
    Blocks,
    glam::{DVec3, Quat, Vec3},
};
use farvox_render_vk::{Gpu, Instance, Model, Renderer, Settings, View};

use crate::{
    fly::{self, Column},
    frames::quantile,
    page::Table,
    routes::LAND,
    top_speed,
};

const LOAD_RUNS: usize = 15;

/// Runs with light and without take turns.
pub fn world_table(farvox: &Path) -> Result<Table> {
    let mut rows = Vec::new();
    let mut row = |name: String, [off, on]: [f64; 2]| {
        rows.push(vec![
            name,
            format!("{off:.0}"),
            format!("{on:.0}"),
            format!("**{:.2}×**", on / off),
        ]);
    };
    let mut reports = [Vec::new(), Vec::new()];
    for _ in 0..LOAD_RUNS {
        for (reports, light) in reports.iter_mut().zip(["off", "on"]) {
            reports.push(fly::run(
                farvox,
                &[],
                &format!("--threads 1 --seconds 0.05 --light {light}"),
            )?);
        }
    }
    for column in [Column::SETTLE, Column::MEMORY] {
        row(
            column.name().into(),
            reports.each_ref().map(|it| column.median(it).unwrap_or(f64::NAN)),
        );
    }
    for land in LAND {
        let speeds = top_speed::without_and_with_light(farvox, &land.name(), &land.options()?)?;
        row(
            format!("Top speed (blocks/s), {}", land.name()),
            speeds.map(|it| it.unwrap_or(f64::NAN)),
        );
    }
    Ok(Table::new("light in a world", &["", "Without", "With light", "Ratio"], rows))
}

/// Instances of 16 models in no order, each turned anew in every frame. The picture is tiny, as only the CPU is timed.
pub fn instance_table() -> Result<Table> {
    let mut renderer =
        Renderer::new(&Gpu::builder().build()?, &Blocks::new(), &Settings::default())?;
    let model = |n: u8| Model::from_boxes([(Vec3::ZERO, Vec3::ONE, [n; 3])]);
    let models = (0..16).map(|n| renderer.add_model(&model(n)?)).collect::<Result<Vec<_>, _>>()?;
    let (mut rng, view, mut rows) =
        (fastrand::Rng::with_seed(1), View::new(DVec3::Y * 9.0), Vec::new());
    for count in [0, 1_000, 10_000, 100_000] {
        let (mut times, mut instances) = (Vec::new(), Vec::new());
        for _ in 0..40 {
            instances.clear();
            instances.extend((0..count).map(|_| {
                let at = DVec3::new(rng.f64() - 0.5, 0.0, rng.f64() - 0.5) * 400.0;
                Instance::new(models[rng.usize(..16)], at)
                    .with_rotation(Quat::from_rotation_y(rng.f32()))
            }));
            renderer.finish()?;
            let started = ThreadTime::now();
            renderer.set_instances(&instances)?;
            renderer.draw(&view, [16, 16])?;
            times.push(started.elapsed().div_duration_f64(Duration::from_millis(1)));
        }
        renderer.finish()?;
        let draws = renderer.take_stats().last().map_or(0, |stats| stats.model_draw_calls);
        rows.push(vec![
            count.to_string(),
            format!("{:.2}", quantile(&mut times, 0.5)),
            draws.to_string(),
        ]);
    }
    Ok(Table::new("instances", &["Instances", "Frame thread, p50 (ms)", "Draws of models"], rows))
}
