//! Draws egui's output with Vulkan.

use std::{collections::HashMap, sync::Arc};

use anyhow::Result;
use egui::{ClippedPrimitive, ColorImage, ImageData, TextureId, TexturesDelta, epaint::ImageDelta};
use egui_ash_renderer::{DynamicRendering, Options, Renderer};
use farvox_render_vk::{Gpu, TargetFormat, ash::vk};

pub struct Painter {
    renderer: Renderer,
    /// For uploading textures.
    pool: vk::CommandPool,
    /// Textures that the last frame was the last to use.
    spent: Vec<TextureId>,
    images: HashMap<TextureId, Arc<ColorImage>>,
    gpu: Gpu,
}

impl Painter {
    pub fn new(gpu: &Gpu, format: vk::Format) -> Result<Self> {
        let (instance, physical, device) = gpu.raw();
        let target = DynamicRendering {
            color_attachment_format: format,
            depth_attachment_format: Some(farvox_render_vk::Renderer::DEPTH_FORMAT),
        };
        let options = Options {
            in_flight_frames: crate::graphics::FRAMES_IN_FLIGHT,
            srgb_framebuffer: TargetFormat::new(format).is_srgb(),
            ..Options::default()
        };
        let renderer =
            Renderer::with_default_allocator(instance, physical, device.clone(), target, options)?;
        let info =
            vk::CommandPoolCreateInfo::default().queue_family_index(gpu.info().queue_family());
        // SAFETY: the family is that of the device's queue.
        let pool = unsafe { device.create_command_pool(&info, None) }?;
        Ok(Self { renderer, pool, spent: Vec::new(), images: HashMap::new(), gpu: gpu.clone() })
    }

    pub fn update_textures(&mut self, TexturesDelta { set, free }: TexturesDelta) -> Result<()> {
        if !set.is_empty() || !self.spent.is_empty() {
            // Frames in flight read them. It is rare: only a new glyph changes a texture.
            self.gpu.wait_idle()?;
        }
        for id in self.spent.drain(..) {
            self.images.remove(&id);
            self.renderer.free_textures(&[id])?;
        }
        self.spent.extend(free);
        for (id, change) in set {
            let image = self.images.entry(id).or_default();
            patch(image, &change);
            // egui-ash-renderer patches an image from the undefined layout, which lets a driver
            // discard the rest of it, so it is only ever given whole images.
            let whole = [(id, ImageDelta::full(image.clone(), change.options))];
            self.gpu.with_queue(|queue| self.renderer.set_textures(queue, self.pool, &whole))?;
        }
        Ok(())
    }

    pub fn paint(
        &mut self,
        commands: vk::CommandBuffer,
        extent: vk::Extent2D,
        scale: f32,
        shapes: &[ClippedPrimitive],
    ) -> Result<()> {
        Ok(self.renderer.cmd_draw(commands, extent, scale, shapes)?)
    }
}

/// The pixels of the swapchain to each point of a layout of this size. It differs from the window's
/// scale on macOS, whose layer keeps the scale of the display that it opened on.
pub fn scale(extent: vk::Extent2D, points: egui::Vec2) -> f32 {
    extent.width as f32 / points.x.max(1.0)
}

fn patch(image: &mut Arc<ColorImage>, change: &ImageDelta) {
    let ImageData::Color(part) = &change.image;
    let Some([x, y]) = change.pos else { return *image = part.clone() };
    let (width, pixels) = (image.width(), &mut Arc::make_mut(image).pixels);
    for (row, colours) in (y..).zip(part.pixels.chunks(part.width().max(1))) {
        pixels[row * width + x..][..colours.len()].copy_from_slice(colours);
    }
}

impl Drop for Painter {
    fn drop(&mut self) {
        // A lost device has finished too.
        let _ = self.gpu.wait_idle();
        // SAFETY: the device is idle.
        unsafe { self.gpu.raw().2.destroy_command_pool(self.pool, None) };
    }
}

#[cfg(test)]
mod tests {
    use egui::Color32;

    use super::*;

    #[test]
    fn layout_spans_the_swapchain_whatever_scale_the_window_reports() {
        let scale =
            |width| scale(vk::Extent2D { width, height: width / 2 }, egui::vec2(800., 400.));
        assert_eq!([800, 1200, 1600].map(scale), [1.0, 1.5, 2.0]);
    }

    #[test]
    fn a_patch_changes_its_rectangle_and_keeps_the_rest() {
        let (mut image, options) = (Arc::default(), Default::default());
        patch(&mut image, &ImageDelta::full(ColorImage::filled([4, 3], Color32::RED), options));
        patch(
            &mut image,
            &ImageDelta::partial([2, 1], ColorImage::filled([1, 2], Color32::BLUE), options),
        );
        let expected =
            (0..12).map(|n| if [6, 10].contains(&n) { Color32::BLUE } else { Color32::RED });
        assert!(image.pixels.iter().copied().eq(expected));
    }
}
