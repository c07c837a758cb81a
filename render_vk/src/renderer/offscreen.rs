//! A target that is read back rather than shown.

use std::sync::Arc;

use ash::vk;

use crate::{
    Renderer, View,
    error::Result,
    gpu::{Device, Image},
    terrain::DEPTH,
};

pub(super) struct Offscreen {
    pub(super) colour: Image,
    pub(super) depth: Image,
}

impl Offscreen {
    pub(super) fn new(device: &Arc<Device>, extent: vk::Extent2D) -> Result<Self> {
        let image =
            |format| Image::attachment(device, extent, format, vk::ImageUsageFlags::TRANSFER_SRC);
        Ok(Self { colour: image(Renderer::OFFSCREEN_FORMAT)?, depth: image(DEPTH)? })
    }
}

/// A frame that has been read back. Rows run from the top.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    size: [u32; 2],
    rgb: Vec<u8>,
    distances: Vec<f32>,
}

impl Picture {
    /// `bytes` holds the colour image and then the depth image.
    pub(super) fn new(extent: vk::Extent2D, bytes: &[u8]) -> Self {
        let (colours, depths) = bytes.split_at(bytes.len() / 2);
        let depths = depths.as_chunks().0.iter().map(|bytes| f32::from_ne_bytes(*bytes));
        Self {
            size: [extent.width, extent.height],
            rgb: colours.as_chunks().0.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect(),
            distances: depths
                .map(|depth| if depth > 0.0 { View::NEAR / depth } else { 0.0 })
                .collect(),
        }
    }

    /// The width and the height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Three bytes of sRGB for each pixel.
    pub fn rgb(&self) -> &[u8] {
        &self.rgb
    }

    /// For each pixel, the blocks along the camera's axis to the nearest surface, or 0 if there is none.
    pub fn distances(&self) -> &[f32] {
        &self.distances
    }
}
