//! The pipelines of one set of shaders.

use std::sync::Arc;

use ash::vk;
use farvox_shaders::{Shader, Shaders};

use super::targets::{BLOOM, DEPTH, PICTURE, WORDS};
use crate::{
    error::Result,
    gpu::{Device, Owned},
};

/// The formats of the attachments that the terrain is composed into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetFormat {
    colour: vk::Format,
    depth: vk::Format,
}

impl TargetFormat {
    /// One colour attachment, with one sample a pixel. It ends up holding sRGB-encoded values,
    /// whether its format is `SRGB` or `UNORM`.
    pub const fn new(colour: vk::Format) -> Self {
        Self { colour, depth: vk::Format::UNDEFINED }
    }

    /// Adds a depth attachment, which gets the depth described at [`View::NEAR`](crate::View::NEAR).
    #[must_use]
    pub const fn with_depth(self, depth: vk::Format) -> Self {
        Self { depth, ..self }
    }

    /// Whether the colour format itself encodes sRGB.
    pub fn is_srgb(self) -> bool {
        use vk::Format as F;
        [F::R8G8B8A8_SRGB, F::B8G8R8A8_SRGB, F::A8B8G8R8_SRGB_PACK32].contains(&self.colour)
    }
}

pub(super) type Pipeline = Owned<vk::Pipeline>;

const LAYER: TargetFormat = TargetFormat::new(WORDS).with_depth(DEPTH);
const CASCADE: TargetFormat = TargetFormat::new(vk::Format::UNDEFINED).with_depth(DEPTH);

pub(super) struct LightPipelines {
    pub(super) dapple: Pipeline,
    /// One for each of the bloom's images.
    pub(super) bloom: [Pipeline; 3],
}

pub(super) struct ModelPipelines {
    pub(super) cull: Pipeline,
    pub(super) surface: Pipeline,
    pub(super) shadow: Pipeline,
}

pub(super) struct Pipelines {
    pub(super) cull: Pipeline,
    pub(super) pyramid: Pipeline,
    /// For frames with no fade, and with one.
    pub(super) surface: [Pipeline; 2],
    pub(super) cutout: Pipeline,
    pub(super) shadow: Pipeline,
    /// Those that not every frame needs are made for the first that does.
    pub(super) for_light: Option<LightPipelines>,
    pub(super) for_models: Option<ModelPipelines>,
    /// One for each `LOOK_*` so far.
    shade: Vec<(u32, Pipeline)>,
    /// One for each kind of target so far.
    compose: Vec<(TargetFormat, Pipeline)>,
    factory: Factory,
}

impl Pipelines {
    pub(super) fn new(
        device: &Arc<Device>,
        layout: vk::PipelineLayout,
        shaders: Shaders,
    ) -> Result<Self> {
        let factory = Factory { device: device.clone(), layout, shaders };
        let surface = |fragment, fades: bool| {
            factory.specialised(Shader::SurfaceVertex, Some(fragment), LAYER, fades.into())
        };
        Ok(Self {
            cull: factory.compute(Shader::Cull)?,
            pyramid: factory.compute(Shader::Pyramid)?,
            surface: [surface(Shader::Surface, false)?, surface(Shader::Surface, true)?],
            cutout: surface(Shader::Cutout, true)?,
            shadow: factory.graphics(Shader::ShadowVertex, None, CASCADE)?,
            for_light: None,
            for_models: None,
            shade: Vec::new(),
            compose: Vec::new(),
            factory,
        })
    }

    pub(super) fn allow_light(&mut self) -> Result<()> {
        let Self { factory, for_light: made @ None, .. } = self else { return Ok(()) };
        let bloom =
            |shader| factory.graphics(Shader::ScreenVertex, Some(shader), TargetFormat::new(BLOOM));
        *made = Some(LightPipelines {
            dapple: factory.graphics(Shader::DappleVertex, Some(Shader::Dapple), CASCADE)?,
            bloom: [
                bloom(Shader::BloomGather)?,
                bloom(Shader::BloomWide)?,
                bloom(Shader::BloomSum)?,
            ],
        });
        Ok(())
    }

    pub(super) fn allow_models(&mut self) -> Result<()> {
        let Self { factory, for_models: made @ None, .. } = self else { return Ok(()) };
        *made = Some(ModelPipelines {
            cull: factory.compute(Shader::CullInstances)?,
            surface: factory.graphics(Shader::ModelVertex, Some(Shader::Model), LAYER)?,
            shadow: factory.graphics(Shader::ModelShadowVertex, None, CASCADE)?,
        });
        Ok(())
    }

    pub(super) fn shade(&mut self, look: u32) -> Result<vk::Pipeline> {
        let format = TargetFormat::new(PICTURE);
        cached(&mut self.shade, look, || {
            self.factory.specialised(Shader::ScreenVertex, Some(Shader::Shade), format, look)
        })
    }

    pub(super) fn compose(&mut self, format: TargetFormat) -> Result<vk::Pipeline> {
        cached(&mut self.compose, format, || {
            self.factory.graphics(Shader::ScreenVertex, Some(Shader::Compose), format)
        })
    }
}

fn cached<K: PartialEq>(
    all: &mut Vec<(K, Pipeline)>,
    key: K,
    make: impl FnOnce() -> Result<Pipeline>,
) -> Result<vk::Pipeline> {
    let index = all.iter().position(|(known, _)| *known == key).unwrap_or(all.len());
    if index == all.len() {
        all.push((key, make()?));
    }
    Ok(*all[index].1)
}

struct Factory {
    device: Arc<Device>,
    layout: vk::PipelineLayout,
    shaders: Shaders,
}

fn stage(
    module: &vk::ShaderModule,
    stage: vk::ShaderStageFlags,
) -> vk::PipelineShaderStageCreateInfo<'static> {
    vk::PipelineShaderStageCreateInfo::default().stage(stage).module(*module).name(c"main")
}

impl Factory {
    fn module(&self, shader: Shader) -> Result<Owned<vk::ShaderModule>> {
        let info = vk::ShaderModuleCreateInfo::default().code(self.shaders.spirv(shader));
        // SAFETY: `Shaders` holds only what the compiler wrote, and no frame uses a module.
        unsafe { Owned::new(&self.device, self.device.create_shader_module(&info, None)) }
    }

    fn compute(&self, shader: Shader) -> Result<Pipeline> {
        let module = self.module(shader)?;
        let info = vk::ComputePipelineCreateInfo::default()
            .stage(stage(&module, vk::ShaderStageFlags::COMPUTE))
            .layout(self.layout);
        // SAFETY: the shader's bindings are those of the layout.
        unsafe {
            let made = self.device.create_compute_pipelines(Default::default(), &[info], None);
            Owned::new(&self.device, made.map(|all| all[0]).map_err(|(_, error)| error))
        }
    }

    fn graphics(
        &self,
        vertex: Shader,
        fragment: Option<Shader>,
        format: TargetFormat,
    ) -> Result<Pipeline> {
        self.specialised(vertex, fragment, format, 0)
    }

    /// `constant` is the fragment shader's specialisation constant, if it has one.
    fn specialised(
        &self,
        vertex: Shader,
        fragment: Option<Shader>,
        format: TargetFormat,
        constant: u32,
    ) -> Result<Pipeline> {
        let entries = [vk::SpecializationMapEntry::default().size(4)];
        let constants = vk::SpecializationInfo::default()
            .map_entries(&entries)
            .data(bytemuck::bytes_of(&constant));
        let modules =
            (self.module(vertex)?, fragment.map(|shader| self.module(shader)).transpose()?);
        let mut stages = vec![stage(&modules.0, vk::ShaderStageFlags::VERTEX)];
        stages.extend(modules.1.as_ref().map(|module| {
            stage(module, vk::ShaderStageFlags::FRAGMENT).specialization_info(&constants)
        }));
        let colours = &[format.colour][..usize::from(format.colour != vk::Format::UNDEFINED)];
        let writes = [vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let has_depth = format.depth != vk::Format::UNDEFINED;
        let covers_target = vertex == Shader::ScreenVertex;

        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        // The vertex shaders drop back faces. Winding would also drop slivers that rounding flips.
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(has_depth)
            .depth_write_enable(has_depth)
            .depth_compare_op(if covers_target {
                vk::CompareOp::ALWAYS
            } else {
                vk::CompareOp::GREATER
            });
        let blend =
            vk::PipelineColorBlendStateCreateInfo::default().attachments(&writes[..colours.len()]);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(colours)
            .depth_attachment_format(format.depth);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(self.layout)
            .push_next(&mut formats);
        // SAFETY: the shaders' bindings are those of the layout, and `info` points only to locals.
        unsafe {
            let made = self.device.create_graphics_pipelines(Default::default(), &[info], None);
            Owned::new(&self.device, made.map(|all| all[0]).map_err(|(_, error)| error))
        }
    }
}
