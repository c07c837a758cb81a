//! Sets a frame up: its targets, its uniforms, its lists of commands and its descriptors.

use std::{mem, sync::Arc};

use ash::vk;
use farvox_shaders::constants::*;

use super::{
    Shape, TargetFormat, TerrainPass, cameras,
    layout::{COMMAND_BYTES, COUNTER_BYTES, Uniforms},
    limits::{self, DrawLimits},
    record::Recorder,
    slot::Slot,
    targets::Targets,
};
use crate::{
    Culling, Mode, View,
    error::{Result, within_limit},
    gpu::{Buffer, Commands, Device, Place},
};

pub(super) fn draws_buffer(device: &Arc<Device>, commands: u64) -> Result<Buffer> {
    let most = (u64::from(device.capabilities().max_storage_bytes) - COUNTER_BYTES) / COMMAND_BYTES;
    within_limit("the number of draws", commands, most)?;
    let bytes = COUNTER_BYTES + commands.next_power_of_two().min(most) * COMMAND_BYTES;
    let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::INDIRECT_BUFFER;
    Buffer::new(device, bytes, usage, Place::GpuOnly)
}

/// The shading pass's specialisation.
fn look(view: &View, shape: Shape) -> u32 {
    let lit = if shape.shadows { LOOK_FULL } else { LOOK_PLAIN };
    match view.mode {
        Mode::Shaded => lit + u32::from(shape.is_lit) * LOOK_VOXEL_LIGHT,
        _ => LOOK_DIAGRAM,
    }
}

impl TerrainPass {
    pub(super) fn draw(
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
                let targets = Targets::new(&self.device, shape, self.targets.as_ref())?;
                self.slots[index].keep(self.targets.take());
                self.culled_for = self.culled_for.map(|(camera, _)| (camera, false));
                targets
            }
        };
        let mut uniforms = cameras::uniforms(view, shape, self.device.capabilities().subpixel_bits);
        let new_pyramid = self.choose_culling(view, &mut uniforms);
        uniforms.flags |= if format.is_srgb() { 0 } else { FLAG_ENCODE_SRGB };
        uniforms.last_mipmap = self.statics.last_mipmap;
        uniforms.node_count = self.meshes.len();
        uniforms.pyramid_levels = targets.pyramid_levels.len() as u32;
        uniforms.pyramid[..targets.pyramid_levels.len()].copy_from_slice(&targets.pyramid_levels);
        let targets = self.targets.insert(targets);
        if let Some(fade) = self.meshes.fade {
            (uniforms.flags, uniforms.fade) = (uniforms.flags | FLAG_FADE, fade);
            targets.allow_fades(&self.device)?;
        }
        if let Some(light) = self.lights.at_eye.filter(|_| shape.is_lit) {
            self.exposure.follow(light, view);
            (uniforms.exposure, uniforms.eye_sky) = (self.exposure.factor, self.exposure.sky);
            self.pipelines.allow_light()?;
        }
        self.models.upload(
            (&self.device, commands),
            &mut self.slots[index],
            self.frames,
            &mut uniforms,
        )?;
        if uniforms.instance_count > 0 {
            self.pipelines.allow_models()?;
        }
        let shade = self.pipelines.shade(look(view, shape))?;
        self.lay_out_lists(&mut uniforms)?;
        self.slots[index].uniforms.bytes_mut().copy_from_slice(bytemuck::bytes_of(&uniforms));

        self.slots[index].limits = self.draw_limits(&uniforms, shape);

        let (slot, targets) =
            (&self.slots[index], self.targets.as_ref().expect("they were just set"));
        self.bind(slot, targets);
        let recorder = Recorder {
            commands,
            pass: self,
            slot,
            targets,
            uniforms: &uniforms,
            recorded: Default::default(),
        };
        self.slots[index].recorded = Some(recorder.frame(new_pyramid, shade));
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

    fn draw_limits(&self, uniforms: &Uniforms, shape: Shape) -> DrawLimits {
        if self.device.capabilities().is_layered && uniforms.flags & FLAG_FRUSTUM != 0 {
            limits::cull(self.meshes.nodes(), uniforms, shape.shadows)
        } else {
            [self.meshes.bounds; _]
        }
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
            (BINDING_LIGHTS, &self.lights.buffer),
        ];
        let mut images = vec![
            (BINDING_TEXTURES, &self.statics.textures),
            (BINDING_SHADOW, &*targets.shadow),
            (BINDING_OLD_SHADOW, targets.old_shadow.as_ref().unwrap_or(&targets.shadow)),
            (BINDING_PICTURE, &targets.picture),
        ];
        let bloom = |n: u32| targets.bloom.get(n as usize).unwrap_or(&targets.picture);
        images.extend((0..3).map(|n| (BINDING_BLOOM + n, bloom(n))));
        for (i, layer) in (0..).zip(&targets.layers) {
            images.extend([(BINDING_WORDS + i, &layer.words), (BINDING_DEPTHS + i, &layer.depth)]);
        }
        // SAFETY: the slot's last frame has finished.
        unsafe { self.bindings.write(&self.device, slot.set, &buffers, &images) };
    }
}
