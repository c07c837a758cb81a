//! Memory that the host fills for one frame's copies.

use std::sync::Arc;

use ash::vk;

use crate::{
    error::Result,
    gpu::{Buffer, Device, Place},
};

pub(super) struct Staging {
    pub(super) buffer: Buffer,
    used: usize,
    /// The size that it keeps from frame to frame.
    least: u64,
}

impl Staging {
    pub(super) fn new(device: &Arc<Device>, least: u64) -> Result<Self> {
        Ok(Self { buffer: Buffer::transfer(device, 0, Place::CpuToGpu)?, used: 0, least })
    }

    /// Empties it, with room for `bytes`. A buffer that a burst made large is given up afterwards.
    pub(super) fn start(&mut self, device: &Arc<Device>, bytes: u64) -> Result<&mut Self> {
        let wanted = bytes.next_power_of_two().max(self.least);
        if self.buffer.size() != wanted {
            self.buffer = Buffer::transfer(device, wanted, Place::CpuToGpu)?;
        }
        self.used = 0;
        Ok(self)
    }

    /// Adds `bytes`, and gives the copy that takes them to `dst_offset`.
    pub(super) fn put(&mut self, bytes: &[u8], dst_offset: u64) -> vk::BufferCopy {
        let src_offset = self.used as u64;
        self.buffer.bytes_mut()[self.used..][..bytes.len()].copy_from_slice(bytes);
        self.used += bytes.len();
        vk::BufferCopy { src_offset, dst_offset, size: bytes.len() as u64 }
    }
}
