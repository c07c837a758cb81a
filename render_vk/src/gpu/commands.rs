//! Barriers, copies and rendering scopes.

use std::slice;

use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};

use super::{Buffer, Device, Image, memory::whole};

/// One side of a barrier.
#[derive(Clone, Copy)]
pub(crate) enum Use {
    /// Anything at all. As the earlier side of an image's barrier, it discards the contents.
    Any,
    CopyFrom,
    CopyTo,
    Compute,
    Indirect,
    Attachment,
    Sampled,
    Host,
    Present,
}

impl Use {
    fn parts(self) -> (Stage, Access, Layout) {
        let anything = Access::MEMORY_READ | Access::MEMORY_WRITE;
        let attachments = Stage::COLOR_ATTACHMENT_OUTPUT
            | Stage::EARLY_FRAGMENT_TESTS
            | Stage::LATE_FRAGMENT_TESTS;
        match self {
            Self::Any => (Stage::ALL_COMMANDS, anything, Layout::UNDEFINED),
            Self::CopyFrom => {
                (Stage::TRANSFER, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL)
            }
            Self::CopyTo => (Stage::TRANSFER, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL),
            Self::Compute => (Stage::COMPUTE_SHADER, anything, Layout::GENERAL),
            Self::Indirect => {
                (Stage::DRAW_INDIRECT, Access::INDIRECT_COMMAND_READ, Layout::GENERAL)
            }
            Self::Attachment => (attachments, anything, Layout::ATTACHMENT_OPTIMAL),
            Self::Sampled => (
                Stage::FRAGMENT_SHADER | Stage::COMPUTE_SHADER,
                Access::SHADER_READ,
                Layout::READ_ONLY_OPTIMAL,
            ),
            Self::Host => (Stage::HOST, Access::HOST_READ, Layout::GENERAL),
            Self::Present => (Stage::ALL_COMMANDS, Access::NONE, Layout::PRESENT_SRC_KHR),
        }
    }

    fn union(uses: &[Self]) -> (Stage, Access) {
        let parts = uses.iter().map(|one| one.parts());
        parts.fold((Stage::NONE, Access::NONE), |all, one| (all.0 | one.0, all.1 | one.1))
    }
}

/// An image to draw to, and whether it starts as zeros, as it was, or as anything.
pub(crate) type Attachment = (vk::ImageView, vk::AttachmentLoadOp);

/// A command buffer that is being recorded.
///
/// Its methods are safe in that they only record: what they are given must stay alive until the
/// commands have run, which is promised to [`Owned::new`](super::Owned::new).
#[derive(Clone, Copy)]
pub(crate) struct Commands<'a> {
    pub(crate) device: &'a Device,
    pub(crate) raw: vk::CommandBuffer,
}

impl<'a> Commands<'a> {
    /// # Safety
    /// `raw` is a command buffer of `device`, in the recording state for as long as this is used.
    pub(crate) unsafe fn new(device: &'a Device, raw: vk::CommandBuffer) -> Self {
        Self { device, raw }
    }

    pub(crate) fn barrier(self, before: &[Use], after: &[Use]) {
        let (before, after) = (Use::union(before), Use::union(after));
        let barrier = vk::MemoryBarrier2::default()
            .src_stage_mask(before.0)
            .src_access_mask(before.1)
            .dst_stage_mask(after.0)
            .dst_access_mask(after.1);
        self.depend(vk::DependencyInfo::default().memory_barriers(&[barrier]));
    }

    pub(crate) fn transition<'i>(
        self,
        images: impl IntoIterator<Item = &'i Image>,
        before: Use,
        after: Use,
    ) {
        self.transition_raw(
            images.into_iter().map(|image| (image.raw(), image.format)),
            before,
            after,
        );
    }

    pub(crate) fn transition_raw(
        self,
        images: impl IntoIterator<Item = (vk::Image, vk::Format)>,
        before: Use,
        after: Use,
    ) {
        let (before, after) = (before.parts(), after.parts());
        let barrier = vk::ImageMemoryBarrier2::default()
            .src_stage_mask(before.0)
            .src_access_mask(before.1)
            .old_layout(before.2)
            .dst_stage_mask(after.0)
            .dst_access_mask(after.1)
            .new_layout(after.2);
        let barriers: Vec<_> = images
            .into_iter()
            .map(|(image, format)| barrier.image(image).subresource_range(whole(format)))
            .collect();
        self.depend(vk::DependencyInfo::default().image_memory_barriers(&barriers));
    }

    fn depend(self, info: vk::DependencyInfo) {
        // SAFETY: recording, and each `Use` pairs its stages with accesses that they have.
        unsafe { self.device.cmd_pipeline_barrier2(self.raw, &info) };
    }

    pub(crate) fn zero(self, buffer: &Buffer, offset: u64, size: u64) {
        assert!(offset + size <= buffer.size() && (offset | size).is_multiple_of(4));
        if size > 0 {
            // SAFETY: recording, and the range was just checked.
            unsafe { self.device.cmd_fill_buffer(self.raw, buffer.raw(), offset, size, 0) };
        }
    }

    pub(crate) fn copy(self, from: &Buffer, to: &Buffer, regions: &[vk::BufferCopy]) {
        assert!(regions.iter().all(|r| r.src_offset + r.size <= from.size() && r.dst_offset + r.size <= to.size()));
        if !regions.is_empty() {
            // SAFETY: recording, and the ranges were just checked.
            unsafe { self.device.cmd_copy_buffer(self.raw, from.raw(), to.raw(), regions) };
        }
    }

    /// Copies `area` to the same place in an image of the same size and format.
    pub(crate) fn copy_image(self, from: &Image, to: &Image, area: vk::Rect2D) {
        let vk::Rect2D { offset: vk::Offset2D { x, y }, extent } = area;
        let fits = |start, len, side| u32::try_from(start).is_ok_and(|start| start + len <= side);
        assert!((from.format, from.extent) == (to.format, to.extent));
        assert!(fits(x, extent.width, to.extent.width) && fits(y, extent.height, to.extent.height));
        let layer = vk::ImageSubresourceLayers::default()
            .aspect_mask(whole(from.format).aspect_mask)
            .layer_count(1);
        let offset = vk::Offset3D { x, y, z: 0 };
        let region = vk::ImageCopy::default()
            .src_subresource(layer)
            .src_offset(offset)
            .dst_subresource(layer)
            .dst_offset(offset)
            .extent(extent.into());
        // SAFETY: recording, and the images and the area were just checked.
        unsafe {
            self.device.cmd_copy_image(
                self.raw,
                from.raw(),
                Layout::TRANSFER_SRC_OPTIMAL,
                to.raw(),
                Layout::TRANSFER_DST_OPTIMAL,
                &[region],
            );
        }
    }

    /// Copies an image of four-byte pixels.
    pub(crate) fn read_image(self, image: &Image, to: &Buffer, offset: u64) {
        assert!(
            offset + 4 * u64::from(image.extent.width) * u64::from(image.extent.height)
                <= to.size()
        );
        let layer = vk::ImageSubresourceLayers::default()
            .aspect_mask(whole(image.format).aspect_mask)
            .layer_count(1);
        let region = vk::BufferImageCopy::default()
            .buffer_offset(offset)
            .image_subresource(layer)
            .image_extent(image.extent.into());
        // SAFETY: recording, and the range was just checked.
        unsafe {
            self.device.cmd_copy_image_to_buffer(
                self.raw,
                image.raw(),
                Layout::TRANSFER_SRC_OPTIMAL,
                to.raw(),
                &[region],
            );
        }
    }

    /// Runs `draw` in a rendering scope whose viewport is `area`.
    pub(crate) fn render<T>(
        self,
        area: vk::Rect2D,
        colour: Option<Attachment>,
        depth: Option<Attachment>,
        draw: impl FnOnce() -> T,
    ) -> T {
        let [colour, depth] = [colour, depth].map(|attachment| {
            attachment.map(|(view, load)| {
                vk::RenderingAttachmentInfo::default()
                    .image_view(view)
                    .image_layout(Layout::ATTACHMENT_OPTIMAL)
                    .load_op(load)
                    .store_op(vk::AttachmentStoreOp::STORE)
            })
        });
        let mut info = vk::RenderingInfo::default()
            .render_area(area)
            .layer_count(1)
            .color_attachments(colour.as_slice());
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }
        // SAFETY: recording, and outside any other scope, since only this method opens one.
        unsafe { self.device.cmd_begin_rendering(self.raw, &info) };
        self.viewport(area);
        let result = draw();
        // SAFETY: inside the scope begun above.
        unsafe { self.device.cmd_end_rendering(self.raw) };
        result
    }

    pub(crate) fn viewport(self, area: vk::Rect2D) {
        let viewport = vk::Viewport::default()
            .x(area.offset.x as f32)
            .y(area.offset.y as f32)
            .width(area.extent.width as f32)
            .height(area.extent.height as f32)
            .max_depth(1.0);
        // SAFETY: recording.
        unsafe {
            self.device.cmd_set_viewport(self.raw, 0, slice::from_ref(&viewport));
            self.device.cmd_set_scissor(self.raw, 0, slice::from_ref(&area));
        }
    }
}
