//! A world's light on the GPU.

use bevy::{platform::collections::HashMap, render::render_resource::Buffer};
use farvox::Changes;
use farvox_draw::{LightKey, LightTable, Run, light_parts};

use super::buffers::{Arena, Bytes, Gpu};

pub(super) struct Lights {
    pub words: Arena,
    pub slots: Buffer,
    table: LightTable,
    resident: HashMap<LightKey, Run>,
}

impl Lights {
    pub fn new(gpu: &mut Gpu) -> Self {
        let table = LightTable::default();
        let slots = gpu.buffer(size_of_val(&*table.slots) as u64);
        Self { words: Arena::new(gpu), slots, table, resident: HashMap::default() }
    }

    pub fn apply(&mut self, changes: &Changes, gpu: &mut Gpu) {
        for change in changes.lights() {
            let Some((key, bytes, base)) = light_parts(change) else { continue };
            self.resident.remove(&key).into_iter().for_each(|old| self.words.free(old));
            match (!bytes.is_empty()).then(|| self.words.take(bytes.len(), gpu)).flatten() {
                Some(run) => {
                    gpu.write(&self.words.buffer, run.start, Bytes::Light(change.clone()));
                    self.table.insert(key, (run.start / 4).into(), base);
                    self.resident.insert(key, run);
                }
                None => self.table.remove(key),
            }
        }
        // The shader takes the table's length from the buffer's.
        let LightTable { slots, changed, .. } = &mut self.table;
        if self.slots.size() != size_of_val(&**slots) as u64 {
            self.slots = gpu.buffer(size_of_val(&**slots) as u64);
            *changed = Vec::from_iter(0..slots.len());
        }
        gpu.write_rows(&self.slots, slots, changed);
    }
}
