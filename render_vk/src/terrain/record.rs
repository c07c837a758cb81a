//! A frame's commands, from top to bottom.

use std::cell::Cell;

use ash::vk::{self, AttachmentLoadOp as Load, PipelineBindPoint as Point};
use farvox_shaders::constants::*;

use super::{
    TerrainPass,
    bindings::ALL_STAGES,
    layout::{COMMAND_BYTES, COUNTER_BYTES, Uniforms},
    models,
    pipelines::{ModelPipelines, Pipeline},
    slot::{Recorded, Slot},
    stats::GpuPass,
    targets::{Layer, Targets},
};
use crate::gpu::{Buffer, Commands, Image, Use};

pub(super) struct Recorder<'a> {
    pub(super) commands: Commands<'a>,
    pub(super) pass: &'a TerrainPass,
    pub(super) slot: &'a Slot,
    pub(super) targets: &'a Targets,
    pub(super) uniforms: &'a Uniforms,
    pub(super) recorded: Cell<Recorded>,
}

impl Recorder<'_> {
    /// Records all that comes between the uploads and the composing.
    pub(super) fn frame(self, new_pyramid: bool, shade: vk::Pipeline) -> Recorded {
        let Self { commands, pass, slot, targets, .. } = self;
        let [solid, liquid, glass] = &targets.layers;
        let end = |part| slot.timer.end(commands, part);
        let two_phases = self.uniforms.flags & FLAG_OCCLUSION != 0;

        commands.zero(&pass.draws, 0, COUNTER_BYTES);
        commands.barrier(&[Use::CopyTo], &[Use::Any]);
        commands.transition(targets.inputs().chain([&targets.picture]), Use::Any, Use::Attachment);
        self.bind_shared();
        end(GpuPass::Upload);

        if two_phases {
            self.cull(PASS_EARLY);
            self.fill(solid, Load::CLEAR, PASS_EARLY, &[LIST_OPAQUE, LIST_CUTOUT]);
            commands.barrier(&[Use::Attachment], &[Use::Attachment]);
        }
        end(GpuPass::Early);

        if two_phases && new_pyramid {
            commands.transition([&solid.depth], Use::Attachment, Use::Sampled);
            for (level, &[_, width, height, _]) in targets.pyramid_levels.iter().enumerate() {
                let groups = [width, height].map(|cells| cells.div_ceil(PYRAMID_GROUP_SIZE));
                self.dispatch(&pass.pipelines.pyramid, level as u32, groups);
                commands.barrier(&[Use::Compute], &[Use::Compute]);
            }
            commands.transition([&solid.depth], Use::Sampled, Use::Attachment);
        }
        end(GpuPass::Pyramid);

        self.cull(PASS_LATE);
        self.cull_instances();
        end(GpuPass::Cull);

        self.fill(
            solid,
            if two_phases { Load::LOAD } else { Load::CLEAR },
            PASS_LATE,
            &[LIST_OPAQUE, LIST_CUTOUT],
        );
        end(GpuPass::Late);

        self.fill(liquid, Load::CLEAR, PASS_LATE, &[LIST_LIQUID]);
        self.fill(glass, Load::CLEAR, PASS_LATE, &[LIST_GLASS]);
        end(GpuPass::Translucent);

        if targets.shape.shadows {
            (0..CASCADES).for_each(|cascade| self.cascade(cascade));
        }
        end(GpuPass::Shadows);

        commands.transition(targets.inputs(), Use::Attachment, Use::Sampled);
        self.paint(&targets.picture, shade);
        let bloom = pass.pipelines.for_light.iter().flat_map(|it| &it.bloom);
        for (image, pipeline) in targets.bloom.iter().zip(bloom) {
            commands.transition([image], Use::Any, Use::Attachment);
            self.bind(Point::GRAPHICS, pipeline, [image.extent.width, image.extent.height]);
            self.paint(image, **pipeline);
        }
        commands.barrier(&[Use::Compute], &[Use::CopyFrom]);
        commands.copy(
            &pass.draws,
            &slot.counters,
            &[vk::BufferCopy::default().size(COUNTER_BYTES)],
        );
        if let Some(draws) = pass.models.draws() {
            let seen = vk::BufferCopy::default().dst_offset(COUNTER_BYTES).size(4);
            commands.copy(draws, &slot.counters, &[seen]);
        }
        commands.barrier(&[Use::CopyTo], &[Use::Host]);
        end(GpuPass::Shade);
        self.recorded.get()
    }

    /// Runs a fragment shader on all of `image`, and leaves that to be sampled.
    fn paint(&self, image: &Image, pipeline: vk::Pipeline) {
        let Self { commands, pass, slot, .. } = *self;
        let target = Some((image.view(), Load::DONT_CARE));
        commands.render(image.extent.into(), target, None, || pass.cover(commands, slot, pipeline));
        commands.transition([image], Use::Attachment, Use::Sampled);
    }

    /// The buffer of the models' commands and their pipelines, if there are any instances.
    fn models(&self) -> Option<(&Buffer, &ModelPipelines)> {
        self.pass.models.draws().zip(self.pass.pipelines.for_models.as_ref())
    }

    fn cull_instances(&self) {
        let Some((_, pipelines)) = self.models() else { return };
        let cascades = u32::from(self.targets.shape.shadows) * CASCADES;
        self.dispatch(
            &pipelines.cull,
            cascades,
            [self.uniforms.instance_count.div_ceil(CULL_GROUP_SIZE), 1],
        );
        self.commands.barrier(&[Use::Compute], &[Use::Any]);
    }

    /// Draws the instances for the camera, or for a cascade.
    fn draw_instances(&self, cascade: Option<u32>) {
        let Some((draws, pipelines)) = self.models() else { return };
        let (pipeline, camera, pass) = match cascade {
            Some(cascade) => (&pipelines.shadow, PASS_SHADOW + cascade, 1 + cascade),
            None => (&pipelines.surface, CAMERA_VIEW, 0),
        };
        let (Commands { device, raw }, count) = (self.commands, self.uniforms.model_count);
        let offset = u64::from(1 + pass * count) * models::COMMAND_BYTES;
        self.bind(Point::GRAPHICS, pipeline, [camera, 0]);
        // SAFETY: in a rendering scope with everything bound. Each pass has a command for each model, and
        // there are no more of those than any device draws in one call.
        unsafe {
            let (draws, stride) = (draws.raw(), models::COMMAND_BYTES as u32);
            // Mesa 22's lavapipe gives a draw with no count that of the last draw which had one.
            if device.capabilities().indirect_count {
                device.cmd_draw_indirect_count(
                    raw,
                    draws,
                    offset,
                    draws,
                    models::COUNT_AT,
                    count,
                    stride,
                );
            } else {
                device.cmd_draw_indirect(raw, draws, offset, count, stride);
            }
        }
        self.recorded.update(|it| Recorded { model_calls: it.model_calls + 1, ..it });
    }

    fn cull(&self, pass: u32) {
        let Self { commands, pass: terrain, .. } = self;
        // Every pass writes its commands over those of the one before.
        commands.barrier(&[Use::Indirect, Use::Compute], &[Use::CopyTo, Use::Compute]);
        for list in (0..LISTS).filter(|&list| !self.is_counted(pass, list)) {
            let bytes = u64::from(self.limit(pass, list)) * COMMAND_BYTES;
            commands.zero(&terrain.draws, self.list_offset(list), bytes);
        }
        commands.barrier(&[Use::CopyTo], &[Use::Compute, Use::Indirect]);
        self.dispatch(
            &terrain.pipelines.cull,
            pass,
            [terrain.meshes.len().div_ceil(CULL_GROUP_SIZE), 1],
        );
        commands.barrier(&[Use::Compute], &[Use::Indirect]);
    }

    fn fill(&self, layer: &Layer, load: Load, pass: u32, lists: &[u32]) {
        let pipelines = &self.pass.pipelines;
        let surface = &pipelines.surface[usize::from(self.is_fading())];
        // A word is read only where the depth says that there is one.
        let words = (layer.words.view(), if load == Load::CLEAR { Load::DONT_CARE } else { load });
        self.commands.render(
            layer.depth.extent.into(),
            Some(words),
            Some((layer.depth.view(), load)),
            || {
                for &list in lists {
                    self.draw(
                        if list == LIST_CUTOUT { &pipelines.cutout } else { surface },
                        pass,
                        list,
                    );
                }
                if pass == PASS_LATE && lists.contains(&LIST_OPAQUE) {
                    self.draw_instances(None);
                }
            },
        );
    }

    fn cascade(&self, cascade: u32) {
        self.cull(PASS_SHADOW + cascade);
        let [x, y] = [cascade & 1, cascade >> 1].map(|half| (half * SHADOW_SIZE) as i32);
        let extent = vk::Extent2D { width: SHADOW_SIZE, height: SHADOW_SIZE };
        let area = vk::Rect2D { offset: vk::Offset2D { x, y }, extent };
        let (commands, shadow) = (self.commands, &*self.targets.shadow);
        let (pipelines, is_dappled) =
            (&self.pass.pipelines, self.targets.shape.is_lit && cascade < DAPPLED_CASCADES);
        let dapple = pipelines.for_light.as_ref().filter(|_| is_dappled).map(|it| &it.dapple);
        let cast = |atlas: &Image, load, lists: &[u32]| {
            commands.render(area, None, Some((atlas.view(), load)), || {
                for &list in lists {
                    let dapple = dapple.filter(|_| list == LIST_CUTOUT);
                    self.draw(dapple.unwrap_or(&pipelines.shadow), PASS_SHADOW + cascade, list);
                }
                if load == Load::CLEAR {
                    self.draw_instances(Some(cascade));
                }
            });
        };
        cast(shadow, Load::CLEAR, &[LIST_OPAQUE, LIST_CUTOUT]);
        // Each cut of a fade has its own shadows. What they share is drawn once, and copied.
        if let Some(old) = self.targets.old_shadow.as_deref().filter(|_| self.is_fading()) {
            commands.transition([shadow], Use::Attachment, Use::CopyFrom);
            commands.transition([old], Use::Attachment, Use::CopyTo);
            commands.copy_image(shadow, old, area);
            commands.transition([shadow], Use::CopyFrom, Use::Attachment);
            commands.transition([old], Use::CopyTo, Use::Attachment);
            cast(shadow, Load::LOAD, &[LIST_FADING_IN]);
            cast(old, Load::LOAD, &[LIST_FADING_OUT]);
        }
        commands.barrier(&[Use::Attachment], &[Use::Attachment]);
    }

    fn is_fading(&self) -> bool {
        self.uniforms.flags & FLAG_FADE != 0
    }

    /// The most commands that the pass writes to the list.
    fn limit(&self, pass: u32, list: u32) -> u32 {
        self.slot.limits[pass as usize][list as usize]
    }

    /// Whether the device reads the list's length. If not, the list is padded with empty commands.
    fn is_counted(&self, pass: u32, list: u32) -> bool {
        let capabilities = self.commands.device.capabilities();
        capabilities.indirect_count && self.limit(pass, list) <= capabilities.max_draws
    }

    fn list_offset(&self, list: u32) -> u64 {
        COUNTER_BYTES + u64::from(self.uniforms.list_starts[list as usize]) * COMMAND_BYTES
    }

    fn draw(&self, pipeline: &Pipeline, pass: u32, list: u32) {
        let Commands { device, raw } = self.commands;
        let (draws, stride) = (self.pass.draws.raw(), COMMAND_BYTES as u32);
        let (bound, batch) = (self.limit(pass, list), device.capabilities().max_draws);
        self.bind(Point::GRAPHICS, pipeline, [pass, list]);
        for first in (0..bound).step_by(batch as usize) {
            let offset = self.list_offset(list) + u64::from(first) * COMMAND_BYTES;
            // SAFETY: in a rendering scope with everything bound. The buffer has room for `bound`
            // commands of this list, and each that is read has been written or zeroed for this pass.
            unsafe {
                if self.is_counted(pass, list) {
                    let counter = 4 * u64::from(pass * (LISTS + 1) + list);
                    device.cmd_draw_indexed_indirect_count(
                        raw, draws, offset, draws, counter, bound, stride,
                    );
                } else {
                    device.cmd_draw_indexed_indirect(
                        raw,
                        draws,
                        offset,
                        batch.min(bound - first),
                        stride,
                    );
                }
            }
            self.recorded.update(|it| Recorded {
                calls: it.calls + 1,
                commands: it.commands + u64::from(batch.min(bound - first)),
                ..it
            });
        }
    }

    fn dispatch(&self, pipeline: &Pipeline, pass: u32, [x, y]: [u32; 2]) {
        self.bind(Point::COMPUTE, pipeline, [pass, 0]);
        // SAFETY: recording outside a rendering scope, with everything bound.
        unsafe { self.commands.device.cmd_dispatch(self.commands.raw, x, y, 1) };
    }

    fn bind(&self, point: Point, pipeline: &Pipeline, step: [u32; 2]) {
        let Commands { device, raw } = self.commands;
        // SAFETY: recording, and every pipeline has this layout.
        unsafe {
            device.cmd_bind_pipeline(raw, point, **pipeline);
            device.cmd_push_constants(
                raw,
                *self.pass.bindings.layout,
                ALL_STAGES,
                0,
                bytemuck::bytes_of(&step),
            );
        }
    }

    fn bind_shared(&self) {
        let Commands { device, raw } = self.commands;
        // SAFETY: recording, and the set has just been written.
        unsafe {
            for point in [Point::COMPUTE, Point::GRAPHICS] {
                device.cmd_bind_descriptor_sets(
                    raw,
                    point,
                    *self.pass.bindings.layout,
                    0,
                    &[self.slot.set],
                    &[],
                );
            }
            device.cmd_bind_index_buffer(
                raw,
                self.pass.statics.indices.raw(),
                0,
                vk::IndexType::UINT32,
            );
        }
    }
}

impl TerrainPass {
    /// Runs a fragment shader on every pixel of the current rendering scope.
    pub(super) fn cover(&self, commands: Commands, slot: &Slot, pipeline: vk::Pipeline) {
        let Commands { device, raw } = commands;
        // SAFETY: in a rendering scope whose formats the pipeline was made for.
        unsafe {
            device.cmd_bind_pipeline(raw, Point::GRAPHICS, pipeline);
            device.cmd_bind_descriptor_sets(
                raw,
                Point::GRAPHICS,
                *self.bindings.layout,
                0,
                &[slot.set],
                &[],
            );
            device.cmd_draw(raw, 3, 1, 0, 0);
        }
    }
}
