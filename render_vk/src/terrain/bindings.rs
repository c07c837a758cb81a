//! The one descriptor set, which every pass shares.

use std::{slice, sync::Arc};

use ash::vk::{self, DescriptorType as Type, ShaderStageFlags as Stages};
use farvox_shaders::constants::*;

use crate::{
    error::Result,
    gpu::{Buffer, Device, Image, Owned},
};

/// The stages that see the pass and the list, as push constants.
pub(super) const ALL_STAGES: Stages = Stages::from_raw(
    Stages::VERTEX.as_raw() | Stages::FRAGMENT.as_raw() | Stages::COMPUTE.as_raw(),
);

const BINDINGS: u32 = BINDING_BLOOM + 3;

/// No stage has more than four storage buffers, which is all that a device must allow.
fn describe(binding: u32) -> (Type, Stages) {
    match binding {
        BINDING_FRAME => (Type::UNIFORM_BUFFER, ALL_STAGES),
        BINDING_NODES => (Type::STORAGE_BUFFER, Stages::VERTEX | Stages::COMPUTE),
        BINDING_VISIBLE | BINDING_DRAWS | BINDING_PYRAMID => {
            (Type::STORAGE_BUFFER, Stages::COMPUTE)
        }
        BINDING_MATERIALS | BINDING_LIGHTS => (Type::STORAGE_BUFFER, Stages::FRAGMENT),
        BINDING_DEPTHS => (Type::COMBINED_IMAGE_SAMPLER, Stages::FRAGMENT | Stages::COMPUTE),
        _ => (Type::COMBINED_IMAGE_SAMPLER, Stages::FRAGMENT),
    }
}

pub(super) struct Bindings {
    pub(super) layout: Owned<vk::PipelineLayout>,
    pool: Owned<vk::DescriptorPool>,
    set_layout: Owned<vk::DescriptorSetLayout>,
    exact: Owned<vk::Sampler>,
    smooth: Owned<vk::Sampler>,
    tiled: Owned<vk::Sampler>,
    compare: Owned<vk::Sampler>,
}

impl Bindings {
    pub(super) fn new(device: &Arc<Device>, sets: u32) -> Result<Self> {
        let bindings = Vec::from_iter((0..BINDINGS).map(|binding| {
            let (ty, stages) = describe(binding);
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding)
                .descriptor_type(ty)
                .descriptor_count(1)
                .stage_flags(stages)
        }));
        let sizes = Vec::from_iter(
            bindings
                .iter()
                .map(|b| vk::DescriptorPoolSize { ty: b.descriptor_type, descriptor_count: sets }),
        );
        let pool = vk::DescriptorPoolCreateInfo::default().max_sets(sets).pool_sizes(&sizes);
        let push = [vk::PushConstantRange { stage_flags: ALL_STAGES, offset: 0, size: 8 }];

        let edge = vk::SamplerAddressMode::CLAMP_TO_EDGE;
        let exact = vk::SamplerCreateInfo::default().address_mode_u(edge).address_mode_v(edge);
        let smooth = exact.min_filter(vk::Filter::LINEAR).mag_filter(vk::Filter::LINEAR);
        let tiled = vk::SamplerCreateInfo::default()
            .min_filter(vk::Filter::LINEAR)
            .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
            .max_lod(vk::LOD_CLAMP_NONE);
        let compare = smooth.compare_enable(true).compare_op(vk::CompareOp::GREATER_OR_EQUAL);

        // SAFETY: the descriptions are valid on any device, and the pass outlives its frames.
        unsafe {
            let sampler = |info| Owned::new(device, device.create_sampler(&info, None));
            let set_layout = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let set_layout =
                Owned::new(device, device.create_descriptor_set_layout(&set_layout, None))?;
            let layout = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(slice::from_ref(&set_layout))
                .push_constant_ranges(&push);
            Ok(Self {
                layout: Owned::new(device, device.create_pipeline_layout(&layout, None))?,
                pool: Owned::new(device, device.create_descriptor_pool(&pool, None))?,
                set_layout,
                exact: sampler(exact)?,
                smooth: sampler(smooth)?,
                tiled: sampler(tiled)?,
                compare: sampler(compare)?,
            })
        }
    }

    pub(super) fn allocate(&self, device: &Device) -> Result<vk::DescriptorSet> {
        let layouts = [*self.set_layout];
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(*self.pool)
            .set_layouts(&layouts);
        // SAFETY: the pool and the layout are this device's.
        Ok(unsafe { device.allocate_descriptor_sets(&info) }?[0])
    }

    /// # Safety
    /// No unfinished frame uses `set`.
    pub(super) unsafe fn write(
        &self,
        device: &Device,
        set: vk::DescriptorSet,
        buffers: &[(u32, &Buffer)],
        images: &[(u32, &Image)],
    ) {
        let write = |binding| {
            vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(binding)
                .descriptor_type(describe(binding).0)
        };
        let buffers = Vec::from_iter(buffers.iter().map(|&(binding, buffer)| {
            (
                binding,
                [vk::DescriptorBufferInfo {
                    buffer: buffer.raw(),
                    offset: 0,
                    range: vk::WHOLE_SIZE,
                }],
            )
        }));
        let images = Vec::from_iter(images.iter().map(|&(binding, image)| {
            let sampler = match binding {
                BINDING_TEXTURES => *self.tiled,
                BINDING_SHADOW | BINDING_OLD_SHADOW => *self.compare,
                BINDING_PICTURE | BINDING_BLOOM.. => *self.smooth,
                _ => *self.exact,
            };
            let image_layout = vk::ImageLayout::READ_ONLY_OPTIMAL;
            (binding, [vk::DescriptorImageInfo { sampler, image_view: image.view(), image_layout }])
        }));
        let writes = (buffers.iter().map(|(binding, info)| write(*binding).buffer_info(info)))
            .chain(images.iter().map(|(binding, info)| write(*binding).image_info(info)));
        // SAFETY: the caller's promise, and each write has its binding's type.
        unsafe { device.update_descriptor_sets(&Vec::from_iter(writes), &[]) };
    }
}
