//! The terrain pass: meshes and a view in, commands out.

mod arena;
mod bindings;
mod cameras;
mod daylight;
mod layout;
mod meshes;
mod pipelines;
mod ranges;
mod record;
mod slot;
mod statics;
mod stats;
mod targets;

use std::{collections::VecDeque, mem, sync::Arc};

use ash::vk;
use farvox::{Blocks, Changes};
use farvox_shaders::{Shaders, constants::*};

use self::{
    bindings::Bindings,
    layout::{COMMAND_BYTES, COUNTER_BYTES, Camera, Uniforms},
    meshes::Meshes,
    pipelines::Pipelines,
    record::Recorder,
    slot::Slot,
    statics::Statics,
    targets::Targets,
};
pub use self::{
    pipelines::TargetFormat,
    stats::{FrameStats, GpuPass},
};
pub(crate) use targets::{DEPTH, Shape};

use crate::{
    Culling, Gpu, Settings, View,
    error::{Error, Result, within_limit},
    gpu::{Buffer, Commands, Device, Place, Use},
};

/// How many frames may be recorded or running at once.
pub const FRAMES_IN_FLIGHT: usize = 2;

/// Records the drawing of a world into command buffers that someone else submits.
///
/// Each call of [`prepare`](Self::prepare) or [`upload`](Self::upload) is a *frame*, and its caller
/// promises this:
///
/// - The command buffer is a primary one of the pass's device, and is recording outside any
///   rendering scope.
/// - Every earlier frame has been submitted, in order, to the [`Gpu`]'s queue, and all but the last
///   [`FRAMES_IN_FLIGHT`]` - 1` of them have finished.
/// - The pass is dropped only when all have finished.
///
/// After a frame has failed, every later one fails the same way.
pub struct TerrainPass {
    device: Arc<Device>,
    meshes: Meshes,
    statics: Statics,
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

fn draws_buffer(device: &Arc<Device>, commands: u64) -> Result<Buffer> {
    let most = (u64::from(device.capabilities().max_storage_bytes) - COUNTER_BYTES) / COMMAND_BYTES;
    within_limit("the number of draws", commands, most)?;
    let bytes = COUNTER_BYTES + commands.next_power_of_two().min(most) * COMMAND_BYTES;
    let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::INDIRECT_BUFFER;
    Buffer::new(device, bytes, usage, Place::GpuOnly)
}

impl TerrainPass {
    /// A pass for a world that is made of `blocks`, with no meshes yet.
    ///
    /// # Errors
    /// The device is out of memory, or allows fewer textures than `settings` has.
    pub fn new(gpu: &Gpu, blocks: &Blocks, settings: &Settings) -> Result<Self> {
        let device = &gpu.0;
        let bindings = Bindings::new(device)?;
        Ok(Self {
            device: device.clone(),
            meshes: Meshes::new(device, settings.mesh_memory)?,
            statics: Statics::new(device, blocks, settings)?,
            targets: None,
            draws: draws_buffer(device, 1024)?,
            slots: (0..FRAMES_IN_FLIGHT)
                .map(|_| Slot::new(device, &bindings))
                .collect::<Result<_>>()?,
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

    /// Takes in one update's changes, which the next frame uploads.
    pub fn apply(&mut self, changes: &Changes) {
        self.meshes.apply(changes, self.frames);
    }

    /// Frees every mesh, to make way for another world of the same blocks.
    pub fn clear(&mut self) {
        self.meshes.clear(self.frames);
    }

    /// The bytes of quads that the next frame will upload.
    pub fn waiting_bytes(&self) -> u64 {
        self.meshes.waiting_bytes()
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
    pub unsafe fn set_shaders(&mut self, shaders: Shaders) -> Result<()> {
        self.next_pipelines = Some(Pipelines::new(&self.device, *self.bindings.layout, shaders)?);
        Ok(())
    }

    /// Records a frame that only uploads, to keep what is waiting small while nothing is drawn.
    ///
    /// # Errors
    /// The arena is full, or the device is lost or out of memory.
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
    /// Those of [`upload`](Self::upload). Or `view` or `size` is out of range, and then nothing is
    /// recorded and no frame is counted.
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
        let shape = Shape::new(view, size, self.device.capabilities())?;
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
        let slot = &self.slots[(self.frames - 1) as usize % FRAMES_IN_FLIGHT];
        commands.viewport(targets.shape.target.into());
        self.cover(commands, slot, pipeline);
        slot.timer.end(commands, GpuPass::Compose);
    }

    /// Makes the figures of every frame so far available to [`take_stats`](Self::take_stats).
    ///
    /// # Safety
    /// All of them have finished.
    pub unsafe fn finish(&mut self) {
        (0..FRAMES_IN_FLIGHT).for_each(|i| self.finish_slot((self.slot() + i) % FRAMES_IN_FLIGHT));
    }

    fn slot(&self) -> usize {
        self.frames as usize % FRAMES_IN_FLIGHT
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
        // Frames share the table and the targets, so on the device they run one after another.
        commands.barrier(&[Use::Any], &[Use::Any]);
        slot.timer.start(commands);
        self.statics.upload(commands, slot);
        let result = self
            .meshes
            .upload(&device, commands, slot, self.frames)
            .and_then(|()| rest(self, commands));
        self.frames += 1;
        self.failure = result.clone().err();
        result
    }

    fn draw(
        &mut self,
        commands: Commands,
        view: &View,
        shape: Shape,
        format: TargetFormat,
    ) -> Result<()> {
        let index = self.slot();
        let compose = self.pipelines.compose(format)?;
        let targets = match self.targets.take_if(|targets| targets.shape == shape) {
            Some(targets) => targets,
            None => {
                self.slots[index].keep(self.targets.take());
                self.culled_for = self.culled_for.map(|(camera, _)| (camera, false));
                Targets::new(&self.device, shape)?
            }
        };
        let mut uniforms = cameras::uniforms(view, shape, self.device.capabilities().subpixel_bits);
        let new_pyramid = self.choose_culling(view, &mut uniforms);
        uniforms.flags |= if format.is_srgb() { 0 } else { FLAG_ENCODE_SRGB };
        uniforms.node_count = self.meshes.len();
        uniforms.pyramid_levels = targets.pyramid_levels.len() as u32;
        uniforms.pyramid[..targets.pyramid_levels.len()].copy_from_slice(&targets.pyramid_levels);
        self.targets = Some(targets);
        self.lay_out_lists(&mut uniforms)?;
        self.slots[index].uniforms.bytes_mut().copy_from_slice(bytemuck::bytes_of(&uniforms));

        let (slot, targets) =
            (&self.slots[index], self.targets.as_ref().expect("they were just set"));
        self.bind(slot, targets);
        let recorder = Recorder {
            commands,
            pass: self,
            slot,
            targets,
            uniforms: &uniforms,
            draw_calls: 0.into(),
        };
        self.slots[index].draw_calls = Some(recorder.frame(new_pyramid));
        self.to_compose = Some(compose);
        Ok(())
    }

    /// Sets the culling camera and flags. Returns whether the camera is new, and so needs a pyramid.
    fn choose_culling(&mut self, view: &View, uniforms: &mut Uniforms) -> bool {
        let by_depth = view.culling == Culling::Occlusion;
        let frozen = self.culled_for.filter(|_| view.frozen_culling);
        let (camera, has_pyramid) =
            *self.culled_for.insert(frozen.unwrap_or((uniforms.cameras[0], by_depth)));
        uniforms.cameras[CAMERA_CULLING as usize] = camera;
        uniforms.flags |= if view.culling == Culling::None { 0 } else { FLAG_FRUSTUM };
        uniforms.flags |= if by_depth && has_pyramid { FLAG_OCCLUSION } else { 0 };
        frozen.is_none()
    }

    fn lay_out_lists(&mut self, uniforms: &mut Uniforms) -> Result<()> {
        let mut total = 0;
        for (start, bound) in uniforms.list_starts.iter_mut().zip(self.meshes.bounds) {
            *start = total;
            total += bound;
        }
        if COUNTER_BYTES + u64::from(total) * COMMAND_BYTES > self.draws.size() {
            let old = mem::replace(&mut self.draws, draws_buffer(&self.device, total.into())?);
            let index = self.slot();
            self.slots[index].keep(old);
        }
        Ok(())
    }

    fn bind(&self, slot: &Slot, targets: &Targets) {
        let buffers = [
            (BINDING_FRAME, &slot.uniforms),
            (BINDING_NODES, &self.meshes.table),
            (BINDING_VISIBLE, &self.meshes.visible),
            (BINDING_DRAWS, &self.draws),
            (BINDING_PYRAMID, &targets.pyramid),
            (BINDING_MATERIALS, &self.statics.materials),
        ];
        let mut images = vec![
            (BINDING_TEXTURES, &self.statics.textures),
            (BINDING_SHADOW, &targets.shadow),
            (BINDING_PICTURE, &targets.picture),
        ];
        for (i, layer) in (0..).zip(&targets.layers) {
            images.extend([(BINDING_WORDS + i, &layer.words), (BINDING_DEPTHS + i, &layer.depth)]);
        }
        // SAFETY: the slot's last frame has finished.
        unsafe { self.bindings.write(&self.device, slot.set, &buffers, &images) };
    }
}
