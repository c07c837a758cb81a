//! The frame loop around a terrain pass.

mod frames;
mod offscreen;

use std::fmt;

use ash::vk::{self, AttachmentLoadOp as Load};
use farvox::{Blocks, Changes};
use farvox_shaders::Shaders;

pub use self::offscreen::Picture;
use self::{frames::Frames, offscreen::Offscreen};
use crate::{
    FrameStats, Gpu, Instance, Model, ModelId, Settings, TargetFormat, TerrainPass, View,
    error::{Error, Result},
    gpu::{Buffer, Commands, Image, Place, Use},
    terrain::{DEPTH, Shape},
};

/// More quads than this are uploaded without waiting for a frame to be drawn.
const MOST_WAITING_BYTES: u64 = 6 << 20;

/// Draws a world offscreen or to a window.
///
/// Once a frame has failed for want of memory or of the device, every later one fails the same way.
/// After a panic in one, they fail with [`Error::Interrupted`].
pub struct Renderer {
    pass: TerrainPass,
    frames: Frames,
    offscreen: Option<Offscreen>,
    gpu: Gpu,
}

impl Renderer {
    /// The format of the colour attachment in [`draw_with`](Self::draw_with). It holds sRGB as it is.
    pub const OFFSCREEN_FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
    /// The format of the depth attachment there, and in [`present_with`](Self::present_with).
    pub const DEPTH_FORMAT: vk::Format = DEPTH;

    /// A renderer for a world that is made of `blocks`.
    ///
    /// # Errors
    /// Those of [`TerrainPass::new`].
    pub fn new(gpu: &Gpu, blocks: &Blocks, settings: &Settings) -> Result<Self> {
        let pass = TerrainPass::new(gpu, blocks, settings)?;
        let frames = Frames::new(&gpu.device, settings.frames_in_flight)?;
        Ok(Self { pass, frames, offscreen: None, gpu: gpu.clone() })
    }

    /// Takes in one update's changes. Call it for every update, whether a frame follows or not.
    ///
    /// # Errors
    /// Those of [`TerrainPass::upload`].
    pub fn apply(&mut self, changes: &Changes) -> Result<()> {
        self.pass.apply(changes);
        if self.pass.waiting_bytes() > MOST_WAITING_BYTES { self.flush() } else { Ok(()) }
    }

    /// Uploads what is waiting now, rather than with the next frame.
    ///
    /// # Errors
    /// Those of [`apply`](Self::apply).
    pub fn flush(&mut self) -> Result<()> {
        // SAFETY: `Frames` keeps the promises of `TerrainPass`.
        self.frames
            .run(&self.gpu.device, None, |commands| unsafe { self.pass.upload(commands.raw) })
    }

    /// Draws with another table of blocks, as [`TerrainPass::set_blocks`] does.
    ///
    /// # Errors
    /// As for that.
    pub fn set_blocks(&mut self, blocks: &Blocks, settings: &Settings) -> Result<()> {
        self.pass.set_blocks(blocks, settings)
    }

    /// Frees every mesh, to make way for another world of the same blocks.
    pub fn clear(&mut self) {
        self.pass.clear();
    }

    /// See [`TerrainPass::add_model`].
    ///
    /// # Errors
    /// As there.
    pub fn add_model(&mut self, model: &Model) -> Result<ModelId> {
        self.pass.add_model(model)
    }

    /// See [`TerrainPass::remove_model`].
    pub fn remove_model(&mut self, model: ModelId) {
        self.pass.remove_model(model);
    }

    /// See [`TerrainPass::set_instances`].
    ///
    /// # Errors
    /// As there.
    pub fn set_instances(&mut self, instances: &[Instance]) -> Result<()> {
        self.pass.set_instances(instances)
    }

    /// See [`TerrainPass::exposure`].
    pub fn exposure(&self) -> f32 {
        self.pass.exposure()
    }

    /// Waits until the device is ready for another frame, which drawing would otherwise do.
    ///
    /// # Errors
    /// [`Error::DeviceLost`].
    pub fn wait(&self) -> Result<()> {
        self.frames.wait(&self.gpu.device).map(drop)
    }

    /// Starts drawing `view` offscreen, for [`capture`](Self::capture) to read.
    ///
    /// # Errors
    /// Those of [`TerrainPass::prepare`].
    pub fn draw(&mut self, view: &View, size: [u32; 2]) -> Result<()> {
        self.draw_with(view, size, |_, _| ())
    }

    /// As [`draw`](Self::draw), and lets `own` record more into the rendering scope, which then has
    /// the terrain's colour and depth. Draw with [`View::projection`] and the depth test `GREATER`.
    /// What `own` uses must last for [`Settings::frames_in_flight`] more frames.
    ///
    /// # Errors
    /// Those of [`draw`](Self::draw).
    pub fn draw_with(
        &mut self,
        view: &View,
        size: [u32; 2],
        own: impl FnOnce(vk::CommandBuffer, vk::Extent2D),
    ) -> Result<()> {
        view.check()?;
        let extent = Shape::new(view, size, self.gpu.device.capabilities())?.target;
        let target = match &mut self.offscreen {
            Some(target) if target.colour.extent == extent => target,
            old => {
                self.gpu.device.wait_idle()?;
                old.insert(Offscreen::new(&self.gpu.device, extent)?)
            }
        };
        self.frames.run(&self.gpu.device, None, |commands| {
            let (colour, depth) = (&target.colour, &target.depth);
            let raw = (colour.raw(), colour.view(), colour.format);
            record(&mut self.pass, commands, view, raw, depth, own)?;
            commands.transition([colour, depth], Use::Attachment, Use::CopyFrom);
            Ok(())
        })
    }

    /// Waits for the last frame that was drawn offscreen, and reads it back.
    ///
    /// # Errors
    /// [`Error::NothingDrawn`], or those of [`apply`](Self::apply).
    pub fn capture(&mut self) -> Result<Picture> {
        let target = self.offscreen.as_ref().ok_or(Error::NothingDrawn)?;
        let extent = target.colour.extent;
        let bytes = 4 * u64::from(extent.width) * u64::from(extent.height);
        let mut readback = Buffer::transfer(&self.gpu.device, 2 * bytes, Place::GpuToCpu)?;
        self.frames.run(&self.gpu.device, None, |commands| {
            // SAFETY: `Frames` keeps the promises of `TerrainPass`. This keeps the two in step.
            unsafe { self.pass.upload(commands.raw) }?;
            commands.read_image(&target.colour, &readback, 0);
            commands.read_image(&target.depth, &readback, bytes);
            commands.barrier(&[Use::CopyTo], &[Use::Host]);
            Ok(())
        })?;
        self.finish()?;
        Ok(Picture::new(extent, readback.bytes_mut()))
    }

    /// Draws `view` to the [`Gpu`]'s window, whose inside is `size` pixels. Returns `false`, having
    /// drawn nothing, if the window has no image to give just now, as when it is minimised.
    ///
    /// # Errors
    /// Those of [`draw`](Self::draw), [`Error::NoWindow`] or [`Error::Window`].
    pub fn present(&mut self, view: &View, size: [u32; 2]) -> Result<bool> {
        self.present_with(view, size, |_, _| ())
    }

    /// As [`present`](Self::present), and lets `own` record more, as [`draw_with`](Self::draw_with)
    /// does. The colour attachment has the [`Gpu::window_format`].
    ///
    /// # Errors
    /// Those of [`present`](Self::present).
    pub fn present_with(
        &mut self,
        view: &View,
        size: [u32; 2],
        own: impl FnOnce(vk::CommandBuffer, vk::Extent2D),
    ) -> Result<bool> {
        view.check()?;
        let mut window = self.gpu.window()?;
        let format = window.format();
        let Some((index, target, depth)) =
            window.acquire(size, self.frames.wait(&self.gpu.device)?)?
        else {
            return Ok(false);
        };
        self.frames.run(&self.gpu.device, Some(*target.drawn), |commands| {
            let colour = (target.image, *target.view, format);
            record(&mut self.pass, commands, view, colour, depth, own)?;
            commands.transition_raw([(target.image, format)], Use::Attachment, Use::Present);
            Ok(())
        })?;
        window.show(index).map(|()| true)
    }

    /// Waits for every frame so far, after which [`take_stats`](Self::take_stats) has them all.
    ///
    /// # Errors
    /// [`Error::DeviceLost`].
    pub fn finish(&mut self) -> Result<()> {
        self.gpu.device.wait_idle()?;
        // SAFETY: the device is idle.
        unsafe { self.pass.finish() };
        Ok(())
    }

    /// See [`TerrainPass::take_stats`].
    pub fn take_stats(&mut self) -> impl Iterator<Item = FrameStats> {
        self.pass.take_stats()
    }

    /// The size to which the mesh arena has grown.
    pub fn arena_bytes(&self) -> u64 {
        self.pass.arena_bytes()
    }

    /// See `TerrainPass::set_shaders`.
    ///
    /// # Errors
    /// As there.
    ///
    /// # Safety
    /// As there.
    #[doc(hidden)]
    pub unsafe fn set_shaders(&mut self, shaders: Shaders) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.pass.set_shaders(shaders) }
    }
}

/// Records a frame of [`Frames`], and leaves both images as attachments.
fn record(
    pass: &mut TerrainPass,
    commands: Commands,
    view: &View,
    (image, colour, format): (vk::Image, vk::ImageView, vk::Format),
    depth: &Image,
    own: impl FnOnce(vk::CommandBuffer, vk::Extent2D),
) -> Result<()> {
    let (extent, target) = (depth.extent, TargetFormat::new(format).with_depth(DEPTH));
    // SAFETY: `Frames` keeps the promises of `TerrainPass`.
    unsafe { pass.prepare(commands.raw, view, [extent.width, extent.height], target) }?;
    commands.transition_raw([(image, format), (depth.raw(), DEPTH)], Use::Any, Use::Attachment);
    let [colour, depth] = [colour, depth.view()].map(|view| Some((view, Load::DONT_CARE)));
    commands.render(extent.into(), colour, depth, || {
        // SAFETY: the scope has the size and the format that were prepared for.
        unsafe { pass.compose(commands.raw) };
        own(commands.raw, extent);
    });
    Ok(())
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer").field("pass", &self.pass).finish_non_exhaustive()
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        // A lost device has finished too.
        let _ = self.gpu.device.wait_idle();
    }
}
