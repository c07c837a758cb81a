//! The application's own pipeline.

use std::io::Cursor;

use farvox_render_vk::ash::{
    self,
    vk::{self, ShaderStageFlags as Stages},
};

use crate::{
    Result,
    app::{COLOUR, DEPTH, EXTENT},
};

pub fn pipeline(device: &ash::Device) -> Result<(vk::PipelineLayout, vk::Pipeline)> {
    // The terrain's depth is reversed: nearer is greater.
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(true)
        .depth_write_enable(true)
        .depth_compare_op(vk::CompareOp::GREATER);

    let push = [vk::PushConstantRange { stage_flags: Stages::VERTEX, offset: 0, size: 64 }];
    let layout = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&push);
    let [width, height] = [EXTENT.width, EXTENT.height].map(|side| side as f32);
    let viewports = [vk::Viewport { width, height, max_depth: 1.0, ..Default::default() }];
    let scissors = [EXTENT.into()];
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let strip = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::TRIANGLE_STRIP);
    let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let writes = [vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::RGBA)];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&writes);
    let mut formats = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&[COLOUR])
        .depth_attachment_format(DEPTH);
    let (no_vertices, mut stages) = (Default::default(), Vec::new());
    // SAFETY: the SPIR-V is the compiler's, and the descriptions point only to locals.
    unsafe {
        for (stage, spirv) in [
            (Stages::VERTEX, &include_bytes!("cube.vert.spv")[..]),
            (Stages::FRAGMENT, &include_bytes!("cube.frag.spv")[..]),
        ] {
            let code = ash::util::read_spv(&mut Cursor::new(spirv))?;
            let module = device
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)?;
            stages.push(
                vk::PipelineShaderStageCreateInfo::default()
                    .stage(stage)
                    .module(module)
                    .name(c"main"),
            );
        }
        let layout = device.create_pipeline_layout(&layout, None)?;
        let info = vk::GraphicsPipelineCreateInfo::default()
            .layout(layout)
            .stages(&stages)
            .depth_stencil_state(&depth)
            .viewport_state(&viewport)
            .input_assembly_state(&strip)
            .vertex_input_state(&no_vertices)
            .color_blend_state(&blend)
            .multisample_state(&samples)
            .rasterization_state(&raster)
            .push_next(&mut formats);
        let made = device.create_graphics_pipelines(Default::default(), &[info], None);
        stages.iter().for_each(|stage| device.destroy_shader_module(stage.module, None));
        Ok((layout, made.map_err(|(_, error)| error)?[0]))
    }
}
