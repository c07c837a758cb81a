//! The world's light, kept up to date on the device by what changed.

use std::{collections::HashMap, mem, sync::Arc};

use farvox::{Changes, Light, LightChange};
use farvox_draw::{LightKey, LightSlot, LightTable, Run, light_parts};

use super::{
    arena::{Arena, PAGE_BYTES, PageCopies},
    slot::Slot,
};
use crate::{
    Settings,
    error::Result,
    gpu::{Buffer, Commands, Device},
};

const SLOT_BYTES: u64 = size_of::<LightSlot>() as u64;

pub(super) struct Lights {
    /// The light at the eye, if the world has light.
    pub(super) at_eye: Option<Light>,
    /// The last change of each place since the last frame.
    waiting: HashMap<LightKey, LightChange>,
    waiting_bytes: u64,
    resident: HashMap<LightKey, Run>,
    table: LightTable,
    pub(super) buffer: Buffer,
    arena: Arena,
}

impl Lights {
    pub(super) fn new(device: &Arc<Device>, settings: &Settings) -> Result<Self> {
        // Light is smaller than the meshes that it is for, but for a cave of many lamps and few faces.
        let roomy = settings.clone().mesh_memory(settings.mesh_memory.max(32 * PAGE_BYTES));
        let (at_eye, waiting, waiting_bytes, resident, table) = Default::default();
        let (buffer, arena) = (Buffer::storage(device, SLOT_BYTES)?, Arena::new(&roomy));
        Ok(Self { at_eye, waiting, waiting_bytes, resident, table, buffer, arena })
    }

    pub(super) fn waiting_bytes(&self) -> u64 {
        self.waiting_bytes
    }

    pub(super) fn apply(&mut self, changes: &Changes) {
        self.at_eye = changes.eye_light();
        for change in changes.lights() {
            let Some((key, bytes, _)) = light_parts(change) else { continue };
            let old = self.waiting.insert(key, change.clone());
            self.waiting_bytes += bytes.len() as u64;
            self.waiting_bytes -=
                old.as_ref().and_then(light_parts).map_or(0, |old| old.1.len() as u64);
        }
    }

    /// `frame` is the number of the next frame to be recorded.
    pub(super) fn clear(&mut self, frame: u64) {
        for (key, run) in self.resident.drain() {
            self.arena.free(run, frame);
            self.table.remove(key);
        }
        self.waiting.clear();
        (self.at_eye, self.waiting_bytes) = (None, 0);
    }

    /// Records the copies of all that has changed, as part of the frame numbered `frame`.
    pub(super) fn upload(
        &mut self,
        device: &Arc<Device>,
        commands: Commands,
        slot: &mut Slot,
        frame: u64,
    ) -> Result<()> {
        if self.at_eye.is_none() {
            return Ok(());
        }
        let mut placed = Vec::new();
        for (key, bytes, base) in self.waiting.values().filter_map(light_parts) {
            self.resident.remove(&key).into_iter().for_each(|old| self.arena.free(old, frame));
            if bytes.is_empty() {
                self.table.remove(key);
            } else {
                let run = self.arena.take(device, bytes.len() as u32, frame)?;
                self.table.insert(key, self.arena.address(run), base);
                self.resident.insert(key, run);
                placed.push((run, bytes));
            }
        }
        let mut changed = mem::take(&mut self.table.changed);
        changed.sort_unstable();
        changed.dedup();
        let mut stale = Vec::from_iter(changed.into_iter().map(|index| index..index + 1));
        let table_bytes = self.table.slots.len() as u64 * SLOT_BYTES;
        if self.buffer.size() != table_bytes {
            slot.keep(mem::replace(&mut self.buffer, Buffer::storage(device, table_bytes)?));
            stale.clear();
            stale.push(0..self.table.slots.len());
        }
        let stale_bytes = stale.iter().map(|run| run.len() as u64 * SLOT_BYTES).sum::<u64>();
        let staging =
            slot.light_staging.start(device, mem::take(&mut self.waiting_bytes) + stale_bytes)?;
        let mut to_pages = PageCopies::new();
        for (run, bytes) in placed {
            to_pages.entry(run.page).or_default().push(staging.put(bytes, run.start.into()));
        }
        let to_table = Vec::from_iter(stale.into_iter().map(|run| {
            staging.put(
                bytemuck::cast_slice(&self.table.slots[run.clone()]),
                run.start as u64 * SLOT_BYTES,
            )
        }));
        commands.copy(&staging.buffer, &self.buffer, &to_table);
        self.arena.copy(commands, staging, to_pages);
        self.waiting.clear();
        Ok(())
    }
}
