//! What each frame in flight has to itself.

use std::{any::Any, sync::Arc};

use ash::vk;
use farvox_shaders::constants::PASS_SHADOW;

use super::{
    bindings::Bindings,
    layout::{COUNTER_BYTES, Counters, Uniforms},
    limits::DrawLimits,
    staging::Staging,
    stats::{FrameStats, Timer},
};
use crate::{
    error::Result,
    gpu::{Buffer, Device, Place},
};

/// The draw calls of a frame, and the indirect commands that they have room for.
#[derive(Clone, Copy, Default)]
pub(super) struct Recorded {
    pub(super) calls: u32,
    pub(super) commands: u64,
    pub(super) model_calls: u32,
}

pub(super) struct Slot {
    pub(super) uniforms: Buffer,
    /// The counters of the terrain's draws, and then the instances that the camera sees.
    pub(super) counters: Buffer,
    pub(super) set: vk::DescriptorSet,
    pub(super) timer: Timer,
    pub(super) limits: DrawLimits,
    /// Of the frame that was recorded here, until its statistics are read.
    pub(super) recorded: Option<Recorded>,
    pub(super) mesh_staging: Staging,
    pub(super) light_staging: Staging,
    pub(super) model_staging: Staging,
    kept: Vec<Box<dyn Any + Send>>,
}

impl Slot {
    pub(super) fn new(device: &Arc<Device>, bindings: &Bindings) -> Result<Self> {
        let usage = vk::BufferUsageFlags::UNIFORM_BUFFER;
        Ok(Self {
            uniforms: Buffer::new(device, size_of::<Uniforms>() as u64, usage, Place::CpuToGpu)?,
            counters: Buffer::transfer(device, COUNTER_BYTES + 4, Place::GpuToCpu)?,
            set: bindings.allocate(device)?,
            timer: Timer::new(device)?,
            limits: DrawLimits::default(),
            recorded: None,
            mesh_staging: Staging::new(device, 8 << 20)?,
            light_staging: Staging::new(device, 4 << 20)?,
            model_staging: Staging::new(device, 1 << 20)?,
            kept: Vec::new(),
        })
    }

    /// Keeps `objects` until this frame, and so every earlier one, has finished.
    pub(super) fn keep(&mut self, objects: impl Any + Send) {
        self.kept.push(Box::new(objects));
    }

    /// Call once the slot's frame has finished.
    pub(super) fn finish(&mut self, device: &Device) -> Option<FrameStats> {
        self.kept.clear();
        let recorded = self.recorded.take()?;
        let (counters, instances) = self.counters.bytes_mut().split_at(COUNTER_BYTES as usize);
        let counters: Counters = bytemuck::pod_read_unaligned(counters);
        debug_assert!(
            (counters.iter().zip(&self.limits))
                .all(|(written, limits)| written.iter().zip(limits).all(|(n, limit)| n <= limit)),
            "the device wrote {counters:?} commands, and only {:?} were drawn",
            self.limits
        );
        let (camera, sun) = counters.split_at(PASS_SHADOW as usize);
        let [quads_drawn, shadow_quads_drawn] =
            [camera, sun].map(|passes| passes.iter().map(|&[.., quads]| u64::from(quads)).sum());
        Some(FrameStats {
            quads_drawn,
            shadow_quads_drawn,
            draw_calls: recorded.calls,
            draw_slots: recorded.commands,
            instances_drawn: if recorded.model_calls == 0 {
                0
            } else {
                bytemuck::pod_read_unaligned(instances)
            },
            model_draw_calls: recorded.model_calls,
            ends: self.timer.read(device),
        })
    }
}
