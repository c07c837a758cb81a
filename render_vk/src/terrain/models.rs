//! The models that a renderer holds, and the instances that it draws of them.

use std::{mem, sync::Arc};

use ash::vk;
use bytemuck::Zeroable;
use farvox::WORLD_LIMIT;
use farvox_draw::Run;
use farvox_shaders::constants::CASCADES;

use super::{
    arena::{Arena, PageCopies},
    layout::{InstanceRow, ModelRow, Uniforms},
    slot::Slot,
};
use crate::{
    Instance, Model, ModelId, Settings,
    error::{Error, Result, within_limit},
    gpu::{Buffer, Commands, Device},
};

/// The camera's pass, and each cascade's.
const PASSES: usize = 1 + CASCADES as usize;
/// Where the number of models is, after that of the instances which the camera sees.
pub(super) const COUNT_AT: u64 = 4;
/// A command, and the room for those two numbers before the first.
pub(super) const COMMAND_BYTES: u64 = size_of::<vk::DrawIndirectCommand>() as u64;

#[derive(Default)]
struct Entry {
    /// It changes when the model is removed, so that its id is not taken for the next one's.
    generation: u32,
    /// `None` if the entry is free.
    model: Option<Model>,
    resident: Option<Run>,
    instances: u32,
}

pub(super) struct Models {
    entries: Vec<Entry>,
    instances: Vec<InstanceRow>,
    arena: Arena,
    /// The counter and the commands, the models, the instances, and each pass's list of them. With its address.
    tables: Option<(Buffer, u64)>,
}

impl Models {
    pub(super) fn new(settings: &Settings) -> Self {
        let arena = Arena::new(&settings.clone().mesh_memory(u64::MAX));
        Self { entries: Vec::new(), instances: Vec::new(), arena, tables: None }
    }

    pub(super) fn add(&mut self, model: &Model) -> Result<ModelId> {
        let free = self.entries.iter().position(|entry| entry.model.is_none());
        let index = free.unwrap_or(self.entries.len());
        within_limit("the number of models", index as u64 + 1, u16::MAX.into())?;
        self.entries.resize_with(self.entries.len().max(index + 1), Entry::default);
        let entry = &mut self.entries[index];
        entry.model = Some(model.clone());
        Ok(ModelId { index: index as u32, generation: entry.generation })
    }

    fn entry(&mut self, id: ModelId) -> Option<&mut Entry> {
        let entry = self.entries.get_mut(id.index as usize)?;
        (entry.generation == id.generation && entry.model.is_some()).then_some(entry)
    }

    /// `frame` is the number of the next frame to be recorded.
    pub(super) fn remove(&mut self, id: ModelId, frame: u64) {
        let Some(entry) = self.entry(id) else { return };
        let old = mem::replace(
            entry,
            Entry { generation: id.generation.wrapping_add(1), ..Entry::default() },
        );
        old.resident.into_iter().for_each(|run| self.arena.free(run, frame));
        self.instances.retain(|instance| instance.model != id.index);
    }

    pub(super) fn set_instances(&mut self, instances: &[Instance]) -> Result<()> {
        self.instances.clear();
        self.entries.iter_mut().for_each(|entry| entry.instances = 0);
        within_limit(
            "the number of instances",
            instances.len().max(1) as u64,
            Instance::MOST as u64,
        )?;
        for (index, &Instance { model, position, transform, tint: [red, green, blue] }) in
            instances.iter().enumerate()
        {
            let is_inside =
                position.abs().cmple(glam::DVec3::splat(1.5 * f64::from(WORLD_LIMIT))).all();
            let rule = match self.entry(model) {
                None => "names a model that the renderer does not hold",
                Some(_) if !is_inside => "must be inside the world",
                Some(_) if !transform.is_finite() => "must have a finite transform",
                Some(entry) => {
                    entry.instances += 1;
                    let (block, tint) = (position.as_ivec3(), [red, green, blue, 0]);
                    let fraction = (position - block.as_dvec3()).as_vec3();
                    self.instances.push(InstanceRow {
                        block,
                        model: model.index,
                        fraction,
                        tint,
                        transform,
                        padding: [0; 3],
                    });
                    continue;
                }
            };
            self.instances.clear();
            return Err(Error::BadInstance { index, rule });
        }
        Ok(())
    }

    /// The buffer that starts with the counter and the commands, if this frame has anything to draw.
    pub(super) fn draws(&self) -> Option<&Buffer> {
        self.tables.as_ref().filter(|_| !self.instances.is_empty()).map(|tables| &tables.0)
    }

    /// Records the copies of new models and of the instances, as part of the frame numbered `frame`.
    pub(super) fn upload(
        &mut self,
        (device, commands): (&Arc<Device>, Commands),
        slot: &mut Slot,
        frame: u64,
        uniforms: &mut Uniforms,
    ) -> Result<()> {
        if self.instances.is_empty() {
            return Ok(());
        }
        let (models, instances) = (self.entries.len(), self.instances.len());
        let rows_at = (1 + PASSES * models) as u64 * COMMAND_BYTES;
        let instances_at = rows_at + (models * size_of::<ModelRow>()) as u64;
        let lists_at = instances_at + size_of_val(&*self.instances) as u64;
        let size = lists_at + (PASSES * instances * size_of::<u32>()) as u64;
        let (tables, address) = match self.tables.take_if(|tables| tables.0.size() >= size) {
            Some(tables) => self.tables.insert(tables),
            None => {
                slot.keep(self.tables.take());
                let usage = vk::BufferUsageFlags::INDIRECT_BUFFER;
                self.tables.insert(Buffer::addressed(device, size.next_power_of_two(), usage)?)
            }
        };
        let new = self.entries.iter().filter(|entry| entry.resident.is_none());
        let new_bytes: usize =
            new.filter_map(|entry| Some(entry.model.as_ref()?.bytes().len())).sum();
        let staging = slot.model_staging.start(device, lists_at + new_bytes as u64)?;

        let (mut to_pages, mut rows, mut first) =
            (PageCopies::new(), vec![ModelRow::zeroed(); models], 0);
        for (entry, row) in self.entries.iter_mut().zip(&mut rows) {
            let Some(model) = &entry.model else { continue };
            let run = match entry.resident {
                Some(run) => run,
                None => {
                    let run = self.arena.take(device, model.bytes().len() as u32, frame)?;
                    to_pages
                        .entry(run.page)
                        .or_default()
                        .push(staging.put(model.bytes(), run.start.into()));
                    *entry.resident.insert(run)
                }
            };
            let ([low, high], vertices) = (model.extent(), 3 * model.triangle_count() as u32);
            let (centre, half_size, address) =
                ((low + high) / 2.0, (high - low) / 2.0, self.arena.address(run));
            *row = ModelRow { centre, vertices, half_size, first, address, padding: 0 };
            first += entry.instances;
        }
        let mut draws = vec![[0, models as u32, 0, 0]];
        for pass in 0..PASSES {
            draws.extend(
                rows.iter().map(|row| [row.vertices, 0, 0, (pass * instances) as u32 + row.first]),
            );
        }
        let copies = [
            staging.put(bytemuck::cast_slice(&draws), 0),
            staging.put(bytemuck::cast_slice(&rows), rows_at),
            staging.put(bytemuck::cast_slice(&self.instances), instances_at),
        ];
        commands.copy(&staging.buffer, tables, &copies);
        self.arena.copy(commands, staging, to_pages);
        (uniforms.model_count, uniforms.instance_count) = (models as u32, instances as u32);
        [uniforms.model_draws, uniforms.models, uniforms.instances, uniforms.listed] =
            [0, rows_at, instances_at, lists_at].map(|offset| *address + offset);
        Ok(())
    }
}
