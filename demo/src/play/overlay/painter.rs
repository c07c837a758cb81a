//! Draws egui's output with Vulkan.

use anyhow::Result;
use egui::{ClippedPrimitive, TextureId, TexturesDelta};
use egui_ash_renderer::{
    DynamicRendering, Options, RenderMode, Renderer, allocator::DefaultAllocator,
};
use farvox_render_vk::{FRAMES_IN_FLIGHT, Gpu, TargetFormat, ash::vk};

pub struct Painter {
    renderer: Renderer<DefaultAllocator>,
    /// For uploading textures.
    pool: vk::CommandPool,
    /// Textures that the last frame was the last to use.
    spent: Vec<TextureId>,
    gpu: Gpu,
}

impl Painter {
    pub fn new(gpu: &Gpu, format: vk::Format) -> Result<Self> {
        let (instance, physical, device) = gpu.raw();
        let target = DynamicRendering {
            color_attachment_format: format,
            depth_attachment_format: None,
            stencil_attachment_format: None,
        };
        let options = Options {
            in_flight_frames: FRAMES_IN_FLIGHT,
            srgb_framebuffer: TargetFormat::new(format).is_srgb(),
            ..Options::default()
        };
        let renderer = Renderer::with_default_allocator(
            instance,
            physical,
            device.clone(),
            RenderMode::DynamicRendering(target),
            options,
        )?;
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.queue_family());
        // SAFETY: the family is that of the device's queue.
        let pool = unsafe { device.create_command_pool(&info, None) }?;
        Ok(Self { renderer, pool, spent: Vec::new(), gpu: gpu.clone() })
    }

    pub fn update_textures(&mut self, mut delta: TexturesDelta) -> Result<()> {
        let (set, free) = (std::mem::take(&mut delta.set), std::mem::take(&mut delta.free));
        if !set.is_empty() || !self.spent.is_empty() {
            // Frames in flight read them. It is rare: only a new glyph changes a texture.
            self.gpu.wait_idle()?;
        }
        self.spent.drain(..).try_for_each(|id| self.renderer.free_texture(id))?;
        self.spent.extend(free);
        for (id, changes) in set {
            for change in changes {
                self.gpu
                    .with_queue(|queue| self.renderer.set_texture(queue, self.pool, id, &change))?;
            }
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

impl Drop for Painter {
    fn drop(&mut self) {
        // A lost device has finished too.
        let _ = self.gpu.wait_idle();
        // SAFETY: the device is idle.
        unsafe { self.gpu.raw().2.destroy_command_pool(self.pool, None) };
    }
}
