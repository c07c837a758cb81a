//! The recent past, which the graphs show.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use farvox::Stage;
use farvox_jobs::Span;
use farvox_render_vk::FrameStats;

use crate::{
    report::ms,
    scene::{Sample, Scene},
};

pub const FRAMES: usize = 150;
pub const TIMELINE: Duration = Duration::from_millis(500);

pub struct History {
    /// Milliseconds: between frames, on the device, and in the update.
    pub times: VecDeque<[f32; 3]>,
    pub drawn: Option<FrameStats>,
    pub spans: Vec<Span>,
    /// Jobs a second for each stage.
    pub rates: [f64; Stage::WITH_LIGHT.len()],
    counted: (Instant, [u64; Stage::WITH_LIGHT.len()]),
}

impl History {
    pub fn new() -> Self {
        Self {
            times: VecDeque::new(),
            drawn: None,
            spans: Vec::new(),
            rates: [0.0; _],
            counted: (Instant::now(), [0; _]),
        }
    }

    pub fn note(
        &mut self,
        interval: Duration,
        sample: &Sample,
        drawn: Option<FrameStats>,
        scene: &Scene,
    ) {
        self.drawn = drawn.or(self.drawn);
        let device = self.drawn.and_then(|frame| frame.gpu_time()).unwrap_or_default();
        if self.times.len() == FRAMES {
            self.times.pop_front();
        }
        self.times.push_back([interval, device, sample.update_wall].map(|time| ms(time) as f32));

        scene.pool.take_timeline(&mut self.spans);
        let since = scene.pool.clock().saturating_sub(TIMELINE);
        self.spans.retain(|span| span.end > since);

        let seconds = self.counted.0.elapsed().as_secs_f64();
        if seconds >= 0.5 {
            let stats = scene.world.stats();
            let ran = std::array::from_fn(|n| stats.stage(Stage::WITH_LIGHT[n]).ran);
            // A new world counts from zero again.
            self.rates =
                std::array::from_fn(|i| ran[i].saturating_sub(self.counted.1[i]) as f64 / seconds);
            self.counted = (Instant::now(), ran);
        }
    }
}
