//! The images that a frame draws on its way to the target.

use std::sync::Arc;

use ash::vk;
use farvox_shaders::constants::{MAX_PYRAMID_LEVELS, PYRAMID_TILE, SHADOW_SIZE};

use crate::{
    Mode, Quality, View,
    error::{Result, within_limit},
    gpu::{Buffer, Capabilities, Device, Image},
};

pub(crate) const DEPTH: vk::Format = vk::Format::D32_SFLOAT;
pub(super) const WORDS: vk::Format = vk::Format::R32_UINT;
pub(super) const PICTURE: vk::Format = vk::Format::R8G8B8A8_SRGB;
pub(super) const BLOOM: vk::Format = vk::Format::R16G16B16A16_SFLOAT;
/// The bloom has about this many rows at any size of picture, so that it always looks as wide.
const BLOOM_ROWS: u32 = 180;

/// What decides the targets' sizes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Shape {
    pub(crate) target: vk::Extent2D,
    /// Samples along each side of a pixel.
    pub(super) scale: u32,
    pub(super) shadows: bool,
    /// Whether it shows voxel light.
    pub(super) is_lit: bool,
}

impl Shape {
    pub(crate) fn new(
        view: &View,
        [width, height]: [u32; 2],
        capabilities: &Capabilities,
    ) -> Result<Self> {
        let most = capabilities.max_image_side;
        within_limit("the picture's width", width.into(), most.into())?;
        within_limit("the picture's height", height.into(), most.into())?;
        let doubled = view.quality == Quality::High
            && view.mode != Mode::Holes
            && 2 * width.max(height) <= most;
        Ok(Self {
            target: vk::Extent2D { width, height },
            scale: if doubled { 2 } else { 1 },
            shadows: view.quality != Quality::Low && view.mode == Mode::Shaded,
            is_lit: false,
        })
    }

    pub(super) fn samples(self) -> vk::Extent2D {
        vk::Extent2D {
            width: self.target.width * self.scale,
            height: self.target.height * self.scale,
        }
    }
}

/// The nearest surface of one kind at each pixel.
pub(super) struct Layer {
    pub(super) words: Image,
    pub(super) depth: Image,
}

pub(super) struct Targets {
    pub(super) shape: Shape,
    /// Solid, liquid and glass.
    pub(super) layers: [Layer; 3],
    pub(super) shadow: Arc<Image>,
    /// The shadows of the cut that fades out. It is made for the first fade.
    pub(super) old_shadow: Option<Arc<Image>>,
    pub(super) picture: Image,
    /// With voxel light: what glows, that at a quarter of the size, and the blurred sum of both.
    pub(super) bloom: Vec<Image>,
    pub(super) pyramid: Buffer,
    /// Each level's start, width and height.
    pub(super) pyramid_levels: Vec<[u32; 4]>,
}

impl Targets {
    /// It shares the shadows of `old` if they suit, so that dragging a window does not remake them.
    pub(super) fn new(device: &Arc<Device>, shape: Shape, old: Option<&Self>) -> Result<Self> {
        let samples = shape.samples();
        let image = |extent, format| {
            Image::attachment(device, extent, format, vk::ImageUsageFlags::SAMPLED)
        };
        let layer = || -> Result<_> {
            Ok(Layer { words: image(samples, WORDS)?, depth: image(samples, DEPTH)? })
        };

        let (mut pyramid_levels, mut cells) = (Vec::new(), 0);
        for level in 0..MAX_PYRAMID_LEVELS {
            let [width, height] =
                [samples.width, samples.height].map(|side| side.div_ceil(PYRAMID_TILE << level));
            pyramid_levels.push([cells, width, height, 0]);
            cells += width * height;
            if width.max(height) <= 8 {
                break;
            }
        }
        let most = device.capabilities().max_storage_bytes / 4;
        within_limit(
            "the number of cells in the picture's depth pyramid",
            cells.into(),
            most.into(),
        )?;

        let (shadow, old_shadow) = match old.filter(|old| old.shape.shadows == shape.shadows) {
            Some(old) => (old.shadow.clone(), old.old_shadow.clone()),
            None => (shadow_atlas(device, shape, vk::ImageUsageFlags::TRANSFER_SRC)?, None),
        };
        let bloom = [1, 4, 1].into_iter().filter(|_| shape.is_lit).map(|reduction| {
            let tile = reduction * (samples.height / BLOOM_ROWS).max(1);
            let [width, height] = [samples.width, samples.height].map(|side| side.div_ceil(tile));
            image(vk::Extent2D { width, height }, BLOOM)
        });
        Ok(Self {
            shape,
            bloom: bloom.collect::<Result<_>>()?,
            layers: [layer()?, layer()?, layer()?],
            shadow,
            old_shadow,
            picture: image(samples, PICTURE)?,
            pyramid: Buffer::storage(device, 4 * u64::from(cells))?,
            pyramid_levels,
        })
    }

    /// Makes what a frame needs to draw a fade.
    pub(super) fn allow_fades(&mut self, device: &Arc<Device>) -> Result<()> {
        if self.shape.shadows && self.old_shadow.is_none() {
            self.old_shadow =
                Some(shadow_atlas(device, self.shape, vk::ImageUsageFlags::TRANSFER_DST)?);
        }
        Ok(())
    }

    /// The images that the shading pass reads.
    pub(super) fn inputs(&self) -> impl Iterator<Item = &Image> {
        let layers = self.layers.iter().flat_map(|layer| [&layer.words, &layer.depth]);
        layers.chain([&*self.shadow]).chain(self.old_shadow.as_deref())
    }
}

fn shadow_atlas(
    device: &Arc<Device>,
    shape: Shape,
    usage: vk::ImageUsageFlags,
) -> Result<Arc<Image>> {
    let side = if shape.shadows { 2 * SHADOW_SIZE } else { 1 };
    let extent = vk::Extent2D { width: side, height: side };
    Ok(Image::attachment(device, extent, DEPTH, usage | vk::ImageUsageFlags::SAMPLED)?.into())
}
