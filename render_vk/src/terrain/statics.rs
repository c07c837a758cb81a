//! What is uploaded once for a table of blocks: the quads' indices, the materials and the textures.

use std::sync::Arc;

use ash::vk;
use farvox::{Blocks, NODE_SIZE};
use farvox_draw::{Atlas, AtlasError};

use super::slot::Slot;
use crate::{
    Settings,
    error::{Error, Result},
    gpu::{Buffer, Commands, Device, Image, Place, Use},
};

/// Every face of every voxel: no group can have more.
const MOST_QUADS: u32 = 6 * NODE_SIZE.pow(3) as u32;

pub(super) struct Statics {
    pub(super) indices: Buffer,
    pub(super) materials: Buffer,
    pub(super) textures: Image,
    pub(super) last_mipmap: u32,
    layers: u32,
    /// The contents of those three, until they are uploaded.
    staged: Option<[Buffer; 3]>,
}

impl Statics {
    pub(super) fn new(device: &Arc<Device>, blocks: &Blocks, settings: &Settings) -> Result<Self> {
        let limits = device.capabilities();
        let atlas =
            Atlas::new(blocks, &settings.textures, limits.max_image_layers, limits.max_image_side);
        let atlas = atlas.map_err(|error| match error {
            AtlasError::UnknownBlock(block) => Error::UnknownBlock { block },
            AtlasError::TooMany(value, max) => {
                Error::Limit { what: "the number of different textures", value, max }
            }
        })?;
        let indices = Vec::from_iter(
            (0..MOST_QUADS).map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner)),
        );
        let staged = [
            Buffer::staged(device, bytemuck::cast_slice(&indices))?,
            Buffer::staged(device, bytemuck::cast_slice(&atlas.materials))?,
            Buffer::staged(device, atlas.pixels.as_flattened())?,
        ];
        Ok(Self {
            indices: Buffer::new(
                device,
                staged[0].size(),
                vk::BufferUsageFlags::INDEX_BUFFER,
                Place::GpuOnly,
            )?,
            materials: Buffer::storage(device, staged[1].size())?,
            textures: Image::textures(device, atlas.side, atlas.layers, atlas.last_mipmap + 1)?,
            last_mipmap: atlas.last_mipmap,
            layers: atlas.layers,
            staged: Some(staged),
        })
    }

    pub(super) fn upload(&mut self, commands: Commands, slot: &mut Slot) {
        let Some(staged) = self.staged.take() else { return };
        for (from, to) in staged.iter().zip([&self.indices, &self.materials]) {
            commands.copy(from, to, &[vk::BufferCopy::default().size(from.size())]);
        }
        let (full, mut offset) = (self.textures.extent.width, 0);
        let mipmaps = Vec::from_iter((0..=self.last_mipmap).map(|level| {
            let side = full >> level;
            let layers =
                vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR);
            let copy = vk::BufferImageCopy::default()
                .buffer_offset(offset)
                .image_subresource(layers.mip_level(level).layer_count(self.layers))
                .image_extent(vk::Extent3D { width: side, height: side, depth: 1 });
            offset += 4 * u64::from(side).pow(2) * u64::from(self.layers);
            copy
        }));
        commands.transition([&self.textures], Use::Any, Use::CopyTo);
        let (image, layout) = (self.textures.raw(), vk::ImageLayout::TRANSFER_DST_OPTIMAL);
        // SAFETY: recording, and the atlas lays its pixels out by mipmap and then by layer.
        unsafe {
            commands.device.cmd_copy_buffer_to_image(
                commands.raw,
                staged[2].raw(),
                image,
                layout,
                &mipmaps,
            )
        };
        commands.transition([&self.textures], Use::CopyTo, Use::Sampled);
        slot.keep(staged);
    }
}
