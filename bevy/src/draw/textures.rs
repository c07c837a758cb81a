//! A world's textures and materials on the GPU.

use std::{collections::HashMap, sync::Arc};

use bevy::{
    prelude::*,
    render::{
        render_resource::*,
        renderer::{RenderDevice, RenderQueue},
    },
};
use farvox::{Blocks, Face};
use farvox_draw::{Atlas, Texture};

/// Images for the blocks of the world that it is on, in place of their built-in patterns.
///
/// An image is square, with a side of 1, 2, 4 ... 256 pixels, and has to stay in the main world. It is used once it has
/// loaded, and again whenever it changes. Its alpha makes the holes of leaves and plants, and the opacity of glass.
#[derive(Component, Clone, Debug, Default)]
#[must_use]
pub struct BlockTextures(Vec<(String, Vec<Face>, Handle<Image>)>);

impl BlockTextures {
    /// For every face and state of the block that is named `block`.
    pub fn with(self, block: impl Into<String>, image: Handle<Image>) -> Self {
        self.with_faces(block, Face::ALL, image)
    }

    /// For some of its faces. A later image wins.
    pub fn with_faces(
        mut self,
        block: impl Into<String>,
        faces: impl IntoIterator<Item = Face>,
        image: Handle<Image>,
    ) -> Self {
        self.0.push((block.into(), faces.into_iter().collect(), image));
        self
    }

    pub(super) fn follows(&self, event: &AssetEvent<Image>) -> bool {
        self.0.iter().any(|(.., image)| event.is_added(image) || event.is_modified(image))
    }
}

pub(super) struct Textures {
    pub materials: Buffer,
    pub view: TextureView,
    pub sampler: Sampler,
    pub last_mipmap: u32,
    /// The table that it is for.
    pub blocks: Arc<Blocks>,
}

fn texture_of(image: &Image) -> Option<Texture> {
    Texture::new(image.width(), image.convert(TextureFormat::Rgba8UnormSrgb)?.data.as_ref()?)
}

impl Textures {
    pub fn new(
        device: &RenderDevice,
        queue: &RenderQueue,
        blocks: Arc<Blocks>,
        own: Option<&BlockTextures>,
        images: &Assets<Image>,
    ) -> Result<Self> {
        let mut custom = HashMap::new();
        for (name, faces, handle) in own.into_iter().flat_map(|it| &it.0) {
            match (images.get(handle).map(texture_of), blocks.states(name).next()) {
                (_, None) => warn!("there is no block named {name:?} to give a texture"),
                (Some(None), _) => warn!(
                    "the texture of {name} must be a square of 1, 2, 4 ... 256 pixels, uncompressed"
                ),
                (Some(Some(texture)), _) => {
                    let places = blocks
                        .states(name)
                        .flat_map(|(id, _)| faces.iter().map(move |&face| (id, face)));
                    custom.extend(places.map(|place| (place, texture.clone())));
                }
                (None, _) => {}
            }
        }
        let limits = device.limits();
        let atlas = Atlas::new(
            &blocks,
            &custom,
            limits.max_texture_array_layers,
            limits.max_texture_dimension_2d,
        )?;
        let descriptor = TextureDescriptor {
            label: Some("farvox"),
            size: Extent3d {
                width: atlas.side,
                height: atlas.side,
                depth_or_array_layers: atlas.layers,
            },
            mip_level_count: atlas.last_mipmap + 1,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format: TextureFormat::Rgba8UnormSrgb,
            usage: TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let texture = device.create_texture_with_data(
            queue,
            &descriptor,
            TextureDataOrder::MipMajor,
            atlas.pixels.as_flattened(),
        );
        let contents = bytemuck::cast_slice(&atlas.materials);
        Ok(Self {
            materials: device.create_buffer_with_data(&BufferInitDescriptor {
                label: Some("farvox"),
                contents,
                usage: BufferUsages::STORAGE,
            }),
            view: texture.create_view(&TextureViewDescriptor {
                dimension: Some(TextureViewDimension::D2Array),
                ..default()
            }),
            sampler: device.create_sampler(&SamplerDescriptor {
                address_mode_u: AddressMode::Repeat,
                address_mode_v: AddressMode::Repeat,
                min_filter: FilterMode::Linear,
                mipmap_filter: MipmapFilterMode::Linear,
                ..default()
            }),
            last_mipmap: atlas.last_mipmap,
            blocks,
        })
    }
}
