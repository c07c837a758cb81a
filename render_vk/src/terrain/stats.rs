//! What a frame drew, and how long its passes took.

use std::{sync::Arc, time::Duration};

use ash::vk;

use crate::{
    error::Result,
    gpu::{Commands, Device, Owned},
};

/// A part of a frame that is timed on the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum GpuPass {
    /// Copying meshes and patching the table of nodes.
    Upload,
    /// Culling and drawing what was visible in the last frame.
    Early,
    /// Building the depth pyramid.
    Pyramid,
    /// Testing every node against the pyramid.
    Cull,
    /// Drawing what has come into view.
    Late,
    /// Drawing liquids and glass.
    Translucent,
    /// Culling and drawing the cascades.
    Shadows,
    /// Lighting each pixel, and the bloom.
    Shade,
    /// Smoothing the picture into the target.
    Compose,
}

const PASSES: usize = GpuPass::Compose as usize + 1;

impl GpuPass {
    /// Every pass, in the order in which they run.
    const ALL: &[Self] = &[
        Self::Upload,
        Self::Early,
        Self::Pyramid,
        Self::Cull,
        Self::Late,
        Self::Translucent,
        Self::Shadows,
        Self::Shade,
        Self::Compose,
    ];

    /// Its name in reports and profiles.
    const fn name(self) -> &'static str {
        ["upload", "early", "pyramid", "cull", "late", "translucent", "shadows", "shade", "compose"]
            [self as usize]
    }
}

/// The figures of a finished frame.
#[derive(Clone, Copy, Debug)]
pub struct FrameStats {
    /// The quads that were left after culling for the camera.
    pub quads_drawn: u64,
    /// The same for the shadow cascades together.
    pub shadow_quads_drawn: u64,
    /// The terrain draw commands that were recorded, the shadows' among them.
    pub draw_calls: u32,
    /// The indirect draws that those have room for. MoltenVK spends CPU time on each, used or not.
    pub draw_slots: u64,
    /// The instances of models that were left after culling for the camera.
    pub instances_drawn: u32,
    /// The draw commands that were recorded for models, the shadows' among them.
    pub model_draw_calls: u32,
    /// The device's clock at the start, and at the end of each pass.
    pub(super) ends: Option<[Duration; PASSES + 1]>,
}

impl FrameStats {
    /// The device's time for the whole frame, if it has timestamps.
    pub fn gpu_time(&self) -> Option<Duration> {
        self.ends.map(|ends| ends[PASSES] - ends[0])
    }

    /// The name and the device's time of each pass, in order; none if it has no timestamps.
    pub fn pass_times(&self) -> impl Iterator<Item = (&'static str, Duration)> + use<> {
        let ends = self.ends;
        let time = move |pass: usize| ends.map(|ends| ends[pass + 1] - ends[pass]);
        GpuPass::ALL.iter().filter_map(move |&pass| Some((pass.name(), time(pass as usize)?)))
    }
}

/// The timestamps of one frame.
pub(super) struct Timer(Option<Owned<vk::QueryPool>>);

impl Timer {
    pub(super) fn new(device: &Arc<Device>) -> Result<Self> {
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(PASSES as u32 + 1);
        // SAFETY: the description is valid, and the pool lives as long as its frame's slot.
        let create = |_| unsafe { Owned::new(device, device.create_query_pool(&info, None)) };
        device.capabilities().timestamps.map(create).transpose().map(Self)
    }

    pub(super) fn start(&self, commands: Commands) {
        if let Some(pool) = &self.0 {
            // SAFETY: recording outside a rendering scope, and the slot's last frame has finished.
            unsafe {
                commands.device.cmd_reset_query_pool(commands.raw, **pool, 0, PASSES as u32 + 1)
            };
        }
        self.stamp(commands, 0);
    }

    pub(super) fn end(&self, commands: Commands, pass: GpuPass) {
        self.stamp(commands, pass as u32 + 1);
    }

    fn stamp(&self, commands: Commands, query: u32) {
        if let Some(pool) = &self.0 {
            let stage = vk::PipelineStageFlags2::ALL_COMMANDS;
            // SAFETY: recording; `start` reset the query, and a frame ends each pass once.
            unsafe { commands.device.cmd_write_timestamp2(commands.raw, stage, **pool, query) };
        }
    }

    pub(super) fn read(&self, device: &Device) -> Option<[Duration; PASSES + 1]> {
        let (period, bits) = device.capabilities().timestamps?;
        let mut ticks = [0_u64; PASSES + 1];
        // SAFETY: the array has a 64-bit place for each query.
        unsafe {
            device.get_query_pool_results(
                **self.0.as_ref()?,
                0,
                &mut ticks,
                vk::QueryResultFlags::TYPE_64,
            )
        }
        .ok()?;
        let time = |ticks: u64| Duration::from_nanos((ticks as f64 * f64::from(period)) as u64);
        let mask = u64::MAX >> (64 - bits);
        let mut elapsed = 0;
        Some(ticks.map(|tick| {
            // The counter may wrap, and a device that overlaps passes may stamp them out of order.
            let since_start = tick.wrapping_sub(ticks[0]) & mask;
            if since_start <= mask / 2 {
                elapsed = since_start.max(elapsed);
            }
            time(ticks[0] & mask) + time(elapsed)
        }))
    }
}

/// Sends finished frames to Tracy as GPU zones.
#[cfg(feature = "tracy")]
#[derive(Default)]
pub(super) struct Zones(Option<tracy_client::GpuContext>);

#[cfg(feature = "tracy")]
impl Zones {
    pub(super) fn send(&mut self, frame: &FrameStats) {
        let (Some(client), Some(ends)) = (tracy_client::Client::running(), frame.ends) else {
            return;
        };
        let ends = ends.map(|end| end.as_nanos() as i64);
        if self.0.is_none() {
            // The device's clock is matched to the host's at the first frame that is seen to finish.
            let kind = tracy_client::GpuContextType::Vulkan;
            self.0 = client.new_gpu_context(Some("terrain"), kind, ends[PASSES], 1.0).ok();
        }
        let Some(context) = self.0.as_ref().filter(|_| tracy_client::Client::is_connected()) else {
            return;
        };
        for (pass, times) in GpuPass::ALL.iter().zip(ends.windows(2)) {
            if let Ok(mut zone) = context.span_alloc(pass.name(), "", file!(), line!()) {
                zone.end_zone();
                zone.upload_timestamp_start(times[0]);
                zone.upload_timestamp_end(times[1]);
            }
        }
    }
}
