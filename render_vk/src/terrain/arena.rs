//! The device-local pages that hold quads, light or models.

use std::{collections::BTreeMap, sync::Arc};

use ash::vk;
use farvox_draw::{Ranges, Run};

use super::staging::Staging;
use crate::{
    Settings,
    error::{Error, Result},
    gpu::{Buffer, Commands, Device},
};

pub(super) const PAGE_BYTES: u64 = 16 << 20;

/// The copies into each page.
pub(super) type PageCopies = BTreeMap<u32, Vec<vk::BufferCopy>>;

pub(super) struct Arena {
    /// Each with its device address.
    pages: Vec<(Buffer, u64)>,
    ranges: Ranges,
    budget: u64,
    frames_in_flight: u64,
}

impl Arena {
    pub(super) fn new(settings: &Settings) -> Self {
        let (budget, frames_in_flight) = (settings.mesh_memory, settings.frames_in_flight as u64);
        Self { pages: Vec::new(), ranges: Ranges::default(), budget, frames_in_flight }
    }

    pub(super) fn bytes(&self) -> u64 {
        self.pages.iter().map(|(page, _)| page.size()).sum()
    }

    /// Finds room for the frame numbered `frame` to write `len` bytes.
    pub(super) fn take(&mut self, device: &Arc<Device>, len: u32, frame: u64) -> Result<Run> {
        self.ranges.reclaim((frame + 1).saturating_sub(self.frames_in_flight));
        if let Some(run) = self.ranges.take(len) {
            return Ok(run);
        }
        let size = PAGE_BYTES.min(self.budget - self.bytes());
        if size >= u64::from(len) {
            self.pages.push(Buffer::addressed(device, size, vk::BufferUsageFlags::empty())?);
            self.ranges.add_page(size as u32);
        } else {
            // The last resort is to wait for the frames that may still read what has been freed.
            device.wait_idle()?;
            self.ranges.reclaim(frame);
        }
        self.ranges.take(len).ok_or(Error::ArenaFull { mib: self.budget >> 20 })
    }

    /// Gives back a run that no frame from number `frame` on will read.
    pub(super) fn free(&mut self, run: Run, frame: u64) {
        self.ranges.retire(run, frame);
    }

    pub(super) fn copy(&self, commands: Commands, from: &Staging, copies: PageCopies) {
        for (page, copies) in copies {
            commands.copy(&from.buffer, &self.pages[page as usize].0, &copies);
        }
    }

    pub(super) fn address(&self, run: Run) -> u64 {
        self.pages[run.page as usize].1 + u64::from(run.start)
    }
}
