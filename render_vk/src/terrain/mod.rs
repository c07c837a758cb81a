//! The terrain pass: meshes and a view in, commands out.

mod arena;
mod bindings;
mod cameras;
mod exposure;
mod layout;
mod lights;
mod limits;
mod meshes;
mod models;
mod pipelines;
mod plan;
mod record;
mod slot;
mod staging;
mod statics;
mod stats;
mod targets;

use std::{collections::VecDeque, fmt, mem, sync::Arc};

use ash::vk;
use farvox::{Blocks, Changes};
use farvox_shaders::Shaders;

use self::{
    bindings::Bindings, exposure::Exposure, layout::Camera, lights::Lights, meshes::Meshes,
    models::Models, pipelines::Pipelines, slot::Slot, statics::Statics, targets::Targets,
};
pub use self::{pipelines::TargetFormat, stats::FrameStats};
pub(crate) use targets::{DEPTH, Shape};

use crate::{
    Gpu, Instance, Mode, Model, ModelId, Settings, View,
    error::{Error, Result, within_limit},
    gpu::{Buffer, Commands, Device, Use},
};

/// Records the drawing of a world into command buffers that someone else submits.
///
/// For each picture: [`apply`](Self::apply) the world's changes, [`prepare`](Self::prepare), begin
/// rendering to your colour and depth, [`compose`](Self::compose), and then draw your own things
/// with [`View::projection`] and the depth test `GREATER`. The example `own_device` does all that.
///
/// The pass changes the command buffer's pipelines, descriptor sets, push constants, index buffer,
/// viewport and scissor.
///
/// Each call of [`prepare`](Self::prepare) or [`upload`](Self::upload) is a *frame*, and its caller
/// promises this:
///
/// - The command buffer is a primary one of the pass's device, and is recording outside any
///   rendering scope.
/// - Every earlier frame has been submitted, in order, to the [`Gpu`]'s queue, and fewer than
///   [`Settings::frames_in_flight`] of them have not finished.
/// - The pass is dropped only when all have finished.
///
/// After a frame has failed, every later one fails the same way.
pub struct TerrainPass {
    device: Arc<Device>,
    meshes: Meshes,
    lights: Lights,
    exposure: Exposure,
    models: Models,
    statics: Statics,
    next_statics: Option<Statics>,
    targets: Option<Targets>,
    /// The counters, then each list of commands.
    draws: Buffer,
    slots: Vec<Slot>,
    pipelines: Pipelines,
    next_pipelines: Option<Pipelines>,
    bindings: Bindings,
    /// The frames recorded so far.
    frames: u64,
    /// The camera that was last culled for, and whether the pyramid is its own.
    culled_for: Option<(Camera, bool)>,
    /// What composes the frame that has just been prepared.
    to_compose: Option<vk::Pipeline>,
    failure: Option<Error>,
    finished: VecDeque<FrameStats>,
    #[cfg(feature = "tracy")]
    zones: stats::Zones,
}

impl TerrainPass {
    /// A pass for a world that is made of `blocks`, with no meshes yet.
    ///
    /// # Errors
    /// - [`Error::UnknownBlock`]: `settings` has a texture for a block that is not in `blocks`.
    /// - [`Error::Limit`]: it has too many textures, or too many or too few frames in flight.
    /// - [`Error::OutOfMemory`].
    pub fn new(gpu: &Gpu, blocks: &Blocks, settings: &Settings) -> Result<Self> {
        let (device, frames) = (&gpu.device, settings.frames_in_flight);
        within_limit("the number of frames in flight", frames as u64, 8)?;
        let bindings = Bindings::new(device, frames as u32)?;
        Ok(Self {
            device: device.clone(),
            meshes: Meshes::new(device, settings)?,
            lights: Lights::new(device, settings)?,
            exposure: Exposure::default(),
            models: Models::new(settings),
            statics: Statics::new(device, blocks, settings)?,
            next_statics: None,
            targets: None,
            draws: plan::draws_buffer(device, 1024)?,
            slots: (0..frames).map(|_| Slot::new(device, &bindings)).collect::<Result<_>>()?,
            pipelines: Pipelines::new(device, *bindings.layout, Shaders::committed())?,
            next_pipelines: None,
            bindings,
            frames: 0,
            culled_for: None,
            to_compose: None,
            failure: None,
            finished: VecDeque::new(),
            #[cfg(feature = "tracy")]
            zones: stats::Zones::default(),
        })
    }

    /// Draws with another table of blocks, and the textures of `settings`, from the next frame on. Call it after
    /// [adding blocks](farvox::World::add_block) to the world. It lays all textures out again.
    ///
    /// # Errors
    /// As for [`new`](Self::new). The old blocks then stay.
    pub fn set_blocks(&mut self, blocks: &Blocks, settings: &Settings) -> Result<()> {
        self.next_statics = Some(Statics::new(&self.device, blocks, settings)?);
        Ok(())
    }

    /// Takes in one update's changes, which the next frame uploads.
    pub fn apply(&mut self, changes: &Changes) {
        self.meshes.apply(changes, self.frames);
        self.lights.apply(changes);
    }

    /// Frees every mesh, to make way for another world of the same blocks.
    pub fn clear(&mut self) {
        self.meshes.clear(self.frames);
        self.lights.clear(self.frames);
        self.exposure = Exposure::default();
    }

    /// Takes a model, for [instances](Self::set_instances) to name.
    ///
    /// # Errors
    /// [`Error::Limit`] if it holds 65,535 already.
    pub fn add_model(&mut self, model: &Model) -> Result<ModelId> {
        self.models.add(model)
    }

    /// Frees a model, and stops drawing its instances. One that is gone already is ignored.
    pub fn remove_model(&mut self, model: ModelId) {
        self.models.remove(model, self.frames);
    }

    /// Draws these instances from the next frame on, in place of the last ones. They may come in any order.
    ///
    /// # Errors
    /// [`Error::BadInstance`], or [`Error::Limit`] for over [`Instance::MOST`]. None is drawn then.
    pub fn set_instances(&mut self, instances: &[Instance]) -> Result<()> {
        self.models.set_instances(instances)
    }

    /// What the last frame's colours were multiplied by before [tone mapping](crate::Daylight::tone_map). It is 1
    /// under the open sky or with light off, and up to 3 in the dark.
    pub fn exposure(&self) -> f32 {
        self.exposure.factor
    }

    /// The bytes of quads and light that the next frame will upload.
    pub fn waiting_bytes(&self) -> u64 {
        self.meshes.waiting_bytes() + self.lights.waiting_bytes()
    }

    /// The size to which the mesh arena has grown.
    pub fn arena_bytes(&self) -> u64 {
        self.meshes.arena.bytes()
    }

    /// The figures of the frames that have finished since the last call, oldest first. Only the
    /// last few are kept.
    pub fn take_stats(&mut self) -> impl Iterator<Item = FrameStats> {
        self.finished.drain(..)
    }

    /// Draws with other shaders from the next frame on.
    ///
    /// # Errors
    /// The driver rejects them, and the old ones stay.
    ///
    /// # Safety
    /// They use the same bindings as the committed ones, and stay within their buffers.
    #[doc(hidden)]
    pub unsafe fn set_shaders(&mut self, shaders: Shaders) -> Result<()> {
        self.next_pipelines = Some(Pipelines::new(&self.device, *self.bindings.layout, shaders)?);
        Ok(())
    }

    /// Records a frame that only uploads, to keep what is waiting small while nothing is drawn.
    ///
    /// # Errors
    /// [`Error::ArenaFull`], [`Error::OutOfMemory`] or [`Error::DeviceLost`]; [`Error::Limit`] if there
    /// are more meshes than the device can list.
    ///
    /// # Safety
    /// See [`TerrainPass`].
    pub unsafe fn upload(&mut self, commands: vk::CommandBuffer) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.frame(commands, |_, _| Ok(())) }
    }

    /// Records a frame: the uploads, and the drawing of `view` up to a shaded picture of `size`.
    /// [`compose`](Self::compose) then puts that into a target of `format`.
    ///
    /// # Errors
    /// Those of [`upload`](Self::upload). Or [`Error::BadView`], or [`Error::Limit`] for `size`,
    /// and then nothing is recorded and no frame is counted.
    ///
    /// # Safety
    /// See [`TerrainPass`].
    pub unsafe fn prepare(
        &mut self,
        commands: vk::CommandBuffer,
        view: &View,
        size: [u32; 2],
        format: TargetFormat,
    ) -> Result<()> {
        view.check()?;
        let is_lit = self.lights.at_eye.is_some() && view.mode == Mode::Shaded;
        let shape = Shape { is_lit, ..Shape::new(view, size, self.device.capabilities())? };
        // SAFETY: the caller's promise.
        unsafe { self.frame(commands, |pass, commands| pass.draw(commands, view, shape, format)) }
    }

    /// Writes the colour and the depth of the frame that was just prepared to every pixel.
    ///
    /// # Safety
    /// `commands` is the buffer given to [`prepare`](Self::prepare), now inside a rendering scope
    /// of the size and the format given there.
    pub unsafe fn compose(&mut self, commands: vk::CommandBuffer) {
        let (Some(pipeline), Some(targets)) = (self.to_compose.take(), &self.targets) else {
            return;
        };
        // SAFETY: the caller's promise.
        let commands = unsafe { Commands::new(&self.device, commands) };
        let slot = &self.slots[(self.frames - 1) as usize % self.slots.len()];
        commands.viewport(targets.shape.target.into());
        self.cover(commands, slot, pipeline);
        slot.timer.end(commands, stats::GpuPass::Compose);
    }

    /// Makes the figures of every frame so far available to [`take_stats`](Self::take_stats).
    ///
    /// # Safety
    /// All of them have finished.
    pub unsafe fn finish(&mut self) {
        let count = self.slots.len();
        (0..count).for_each(|i| self.finish_slot((self.slot() + i) % count));
    }

    fn slot(&self) -> usize {
        self.frames as usize % self.slots.len()
    }

    fn finish_slot(&mut self, slot: usize) {
        if let Some(stats) = self.slots[slot].finish(&self.device) {
            #[cfg(feature = "tracy")]
            self.zones.send(&stats);
            if self.finished.len() == 16 {
                self.finished.pop_front();
            }
            self.finished.push_back(stats);
        }
    }

    /// # Safety
    /// See [`TerrainPass`].
    unsafe fn frame(
        &mut self,
        commands: vk::CommandBuffer,
        rest: impl FnOnce(&mut Self, Commands) -> Result<()>,
    ) -> Result<()> {
        self.to_compose = None;
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        let (device, slot) = (self.device.clone(), self.slot());
        // SAFETY: the caller's promise.
        let commands = unsafe { Commands::new(&device, commands) };
        self.finish_slot(slot);
        let slot = &mut self.slots[slot];
        if let Some(next) = self.next_pipelines.take() {
            slot.keep(mem::replace(&mut self.pipelines, next));
        }
        if let Some(next) = self.next_statics.take() {
            slot.keep(mem::replace(&mut self.statics, next));
        }
        // Frames share the table and the targets, so on the device they run one after another.
        commands.barrier(&[Use::Any], &[Use::Any]);
        slot.timer.start(commands);
        self.statics.upload(commands, slot);
        let result = self
            .meshes
            .upload(&device, commands, slot, self.frames)
            .and_then(|()| self.lights.upload(&device, commands, slot, self.frames))
            .and_then(|()| rest(self, commands));
        self.frames += 1;
        self.failure = result.clone().err();
        result
    }
}

impl fmt::Debug for TerrainPass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TerrainPass")
            .field("frames", &self.frames)
            .field("arena_bytes", &self.arena_bytes())
            .finish_non_exhaustive()
    }
}
