//! The figures of a run, as JSON and as a summary.

use std::{collections::BTreeMap, path::Path, time::Duration};

use anyhow::Result;
use farvox::{Simd, Stage};
use farvox_render_vk::{FrameStats, Gpu, Renderer, View};
use serde::Serialize;

use crate::{
    files,
    memory::{self, mib},
    scene::{Sample, Scene},
};

/// Every frame of a run.
#[derive(Default)]
pub struct Record {
    pub samples: Vec<Sample>,
    /// In step with the samples, once the device has finished.
    pub drawn: Vec<FrameStats>,
    /// The seconds and the blocks flown.
    pub flight: Option<(f64, f64)>,
    /// The time that workers spent on the world during the flight.
    pub busy: Duration,
    /// The camera in the last frame.
    pub view: Option<View>,
}

pub fn ms(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

#[derive(Serialize, Debug, PartialEq)]
pub struct Spread {
    min: f64,
    pub p01: f64,
    pub p50: f64,
    pub p99: f64,
    max: f64,
}

/// Percentiles by nearest rank, so each is a value that occurred.
pub fn spread(values: impl Iterator<Item = f64>) -> Option<Spread> {
    let mut sorted = Vec::from_iter(values);
    sorted.sort_by(f64::total_cmp);
    let at =
        |percent: usize| sorted.get((sorted.len() * percent).div_ceil(100).max(1) - 1).copied();
    Some(Spread { min: at(0)?, p01: at(1)?, p50: at(50)?, p99: at(99)?, max: at(100)? })
}

#[derive(Serialize)]
struct StageReport {
    ran: u64,
    rejected: u64,
    busy_ms: f64,
}

#[derive(Serialize)]
pub struct Report {
    device: Option<String>,
    simd: &'static str,
    threads: usize,
    frames: usize,
    seconds: Option<f64>,
    blocks_flown: Option<f64>,
    view_distance_blocks: u32,
    pos: Option<[f64; 3]>,
    look: Option<[f64; 2]>,
    first_horizon_ms: Option<f64>,
    settle_ms: Option<f64>,
    settle_busy_share: Option<f64>,
    flight_busy_share: Option<f64>,
    streamer_busy_ms: f64,
    update_cpu_ms: Option<Spread>,
    update_wall_ms: Option<Spread>,
    render_cpu_ms: Option<Spread>,
    gpu_ms: Option<Spread>,
    gpu_pass_ms: Option<BTreeMap<&'static str, Spread>>,
    full_detail_blocks: Option<Spread>,
    anchor_lag_chunks: Option<Spread>,
    jobs_pending: Option<Spread>,
    stages: BTreeMap<&'static str, StageReport>,
    quads_resident: u64,
    quads_drawn: Option<u64>,
    shadow_quads_drawn: Option<u64>,
    draw_calls: Option<u32>,
    mesh_bytes: u64,
    voxel_bytes: u64,
    arena_bytes: Option<u64>,
    over_mesh_budget: bool,
    peak_rss_bytes: Option<u64>,
    bytes_received: Option<u64>,
}

impl Report {
    pub fn new(scene: &Scene, record: &Record, graphics: Option<(&Gpu, &Renderer)>) -> Self {
        let (stats, threads, last) =
            (scene.world.stats(), scene.pool.workers(), record.drawn.last());
        let over_frames =
            |value: fn(&Sample) -> Option<f64>| spread(record.samples.iter().filter_map(value));
        let mut passes = BTreeMap::<_, Vec<_>>::new();
        for (name, time) in record.drawn.iter().flat_map(FrameStats::pass_times) {
            passes.entry(name).or_default().push(ms(time));
        }
        let pass = |(name, times): (_, Vec<_>)| Some((name, spread(times.into_iter())?));
        let stage = |stage: Stage| {
            let stats = stats.stage(stage);
            (
                stage.name(),
                StageReport { ran: stats.ran, rejected: stats.rejected, busy_ms: ms(stats.busy) },
            )
        };
        let settled = scene.milestones.settled;
        Self {
            device: graphics.map(|(gpu, _)| gpu.info().name.clone()),
            simd: Simd::detect().name(),
            threads,
            frames: record.samples.len(),
            seconds: record.flight.map(|(seconds, _)| seconds),
            blocks_flown: record.flight.map(|(_, blocks)| blocks),
            view_distance_blocks: scene.world.view_distance(),
            pos: record.view.map(|view| view.eye.into()),
            look: record.view.map(|view| [view.yaw, view.pitch]),
            first_horizon_ms: scene.milestones.first_horizon.map(ms),
            settle_ms: settled.map(|(time, _)| ms(time)),
            settle_busy_share: settled.map(|(time, busy)| ms(busy) / ms(time) / threads as f64),
            flight_busy_share: record
                .flight
                .map(|(seconds, _)| record.busy.as_secs_f64() / seconds / threads as f64),
            streamer_busy_ms: ms(stats.streamer_busy),
            update_cpu_ms: over_frames(|sample| Some(ms(sample.update_cpu))),
            update_wall_ms: over_frames(|sample| Some(ms(sample.update_wall))),
            render_cpu_ms: over_frames(|sample| sample.render_cpu.map(ms)),
            gpu_ms: spread(record.drawn.iter().filter_map(FrameStats::gpu_time).map(ms)),
            gpu_pass_ms: (!passes.is_empty())
                .then(|| passes.into_iter().filter_map(pass).collect()),
            full_detail_blocks: over_frames(|sample| Some(sample.full_detail)),
            anchor_lag_chunks: over_frames(|sample| Some(sample.anchor_lag.into())),
            jobs_pending: over_frames(|sample| Some(sample.jobs_pending as f64)),
            stages: Stage::WITH_LIGHT.iter().copied().map(stage).collect(),
            quads_resident: stats.quads_resident,
            quads_drawn: last.map(|frame| frame.quads_drawn),
            shadow_quads_drawn: last.map(|frame| frame.shadow_quads_drawn),
            draw_calls: last.map(|frame| frame.draw_calls),
            mesh_bytes: stats.mesh_bytes,
            voxel_bytes: stats.voxel_bytes,
            arena_bytes: graphics.map(|(_, renderer)| renderer.arena_bytes()),
            over_mesh_budget: scene.milestones.over_mesh_budget,
            peak_rss_bytes: memory::peak(),
            bytes_received: scene.joined.as_ref().map(|it| it.connection.bytes_received()),
        }
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        files::write(path, |file| writeln!(file, "{}", serde_json::to_string_pretty(self)?))
    }

    pub fn summary(&self) -> String {
        let time = |ms: Option<f64>| ms.map_or("not reached".into(), |ms| format!("{ms:.0} ms"));
        let mut lines = vec![
            format!(
                "flew {:.0} blocks in {:.1} s and {} frames, seeing {} blocks",
                self.blocks_flown.unwrap_or_default(),
                self.seconds.unwrap_or_default(),
                self.frames,
                self.view_distance_blocks
            ),
            format!(
                "workers: {} ({}); device: {}",
                self.threads,
                self.simd,
                self.device.as_deref().unwrap_or("none")
            ),
            format!(
                "first horizon: {}; settled: {} (at an update each millisecond)",
                time(self.first_horizon_ms),
                time(self.settle_ms)
            ),
            format!(
                "\n{:<20}{:>10}{:>10}{:>10}{:>10}{:>10}",
                "", "min", "p01", "p50", "p99", "max"
            ),
        ];
        for (name, digits, spread) in [
            ("update_cpu_ms", 3, &self.update_cpu_ms),
            ("update_wall_ms", 3, &self.update_wall_ms),
            ("render_cpu_ms", 3, &self.render_cpu_ms),
            ("gpu_ms", 2, &self.gpu_ms),
            ("full_detail_blocks", 0, &self.full_detail_blocks),
            ("anchor_lag_chunks", 0, &self.anchor_lag_chunks),
            ("jobs_pending", 0, &self.jobs_pending),
        ] {
            lines.extend(spread.as_ref().map(|s| {
                let cells =
                    [s.min, s.p01, s.p50, s.p99, s.max].map(|value| format!(" {value:>9.digits$}"));
                format!("{name:<20}{}", cells.concat())
            }));
        }
        lines.push(format!("\n{:<20}{:>10}{:>10}{:>10}", "", "ran", "rejected", "busy_ms"));
        for name in Stage::WITH_LIGHT.iter().map(|stage| stage.name()) {
            let StageReport { ran, rejected, busy_ms } = self.stages[name];
            lines.push(format!("{name:<20}{ran:>10}{rejected:>10}{busy_ms:>10.0}"));
        }
        lines.push(format!("{:<40}{:>10.0}", "streamer", self.streamer_busy_ms));
        let drawn = self
            .quads_drawn
            .zip(self.draw_calls)
            .map(|(quads, calls)| format!(", {quads} drawn in {calls} calls"));
        lines.push(format!(
            "\nquads: {} resident{}",
            self.quads_resident,
            drawn.unwrap_or_default()
        ));
        let peak =
            self.peak_rss_bytes.map(|bytes| format!(", {} at the process's peak", mib(bytes)));
        lines.push(format!(
            "memory: {} of meshes, {} of voxels{}",
            mib(self.mesh_bytes),
            mib(self.voxel_bytes),
            peak.unwrap_or_default()
        ));
        lines.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spread_takes_the_nearest_ranks() {
        let of_600 = Spread { min: 1.0, p01: 6.0, p50: 300.0, p99: 594.0, max: 600.0 };
        assert_eq!(spread((1..=600).rev().map(f64::from)), Some(of_600));
        assert_eq!(spread([7.0].into_iter()).map(|one| (one.p01, one.p99)), Some((7.0, 7.0)));
        assert_eq!(spread([].into_iter()), None);
    }
}
