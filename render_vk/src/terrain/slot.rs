//! What each frame in flight has to itself.

use std::{any::Any, sync::Arc};

use ash::vk;
use farvox_shaders::constants::PASS_SHADOW;

use super::{
    bindings::Bindings,
    layout::{COUNTER_BYTES, Counters, Uniforms},
    limits::DrawLimits,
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
}

pub(super) struct Slot {
    pub(super) uniforms: Buffer,
    pub(super) counters: Buffer,
    pub(super) set: vk::DescriptorSet,
    pub(super) timer: Timer,
    pub(super) limits: DrawLimits,
    /// Of the frame that was recorded here, until its statistics are read.
    pub(super) recorded: Option<Recorded>,
    staging: Buffer,
    kept: Vec<Box<dyn Any + Send>>,
}

impl Slot {
    pub(super) fn new(device: &Arc<Device>, bindings: &Bindings) -> Result<Self> {
        let usage = vk::BufferUsageFlags::UNIFORM_BUFFER;
        Ok(Self {
            uniforms: Buffer::new(device, size_of::<Uniforms>() as u64, usage, Place::CpuToGpu)?,
            counters: Buffer::transfer(device, COUNTER_BYTES, Place::GpuToCpu)?,
            set: bindings.allocate(device)?,
            timer: Timer::new(device)?,
            limits: DrawLimits::default(),
            recorded: None,
            staging: Buffer::transfer(device, 0, Place::CpuToGpu)?,
            kept: Vec::new(),
        })
    }

    /// Keeps `objects` until this frame, and so every earlier one, has finished.
    pub(super) fn keep(&mut self, objects: impl Any + Send) {
        self.kept.push(Box::new(objects));
    }

    /// A staging buffer of at least `bytes`. One that a burst made large is given up afterwards.
    pub(super) fn staging(&mut self, device: &Arc<Device>, bytes: u64) -> Result<&mut Buffer> {
        let wanted = bytes.next_power_of_two().max(8 << 20);
        if self.staging.size() != wanted {
            self.staging = Buffer::transfer(device, wanted, Place::CpuToGpu)?;
        }
        Ok(&mut self.staging)
    }

    /// Call once the slot's frame has finished.
    pub(super) fn finish(&mut self, device: &Device) -> Option<FrameStats> {
        self.kept.clear();
        let recorded = self.recorded.take()?;
        let counters: Counters = bytemuck::pod_read_unaligned(self.counters.bytes_mut());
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
            ends: self.timer.read(device),
        })
    }
}
