//! Vulkan objects that free themselves.

use std::{ops::Deref, sync::Arc};

use ash::{khr, prelude::VkResult, vk};

use super::Device;
use crate::error::Result;

pub(crate) trait Handle: Copy {
    /// # Safety
    /// The handle belongs to `device`, and nothing uses it any more.
    unsafe fn destroy(self, device: &Device);
}

macro_rules! handles {
    ($($handle:ident: $destroy:ident,)*) => {$(
        impl Handle for vk::$handle {
            unsafe fn destroy(self, device: &Device) {
                // SAFETY: the caller's promise.
                unsafe { device.$destroy(self, None) }
            }
        }
    )*};
}

handles! {
    Buffer: destroy_buffer,
    CommandPool: destroy_command_pool,
    DescriptorPool: destroy_descriptor_pool,
    DescriptorSetLayout: destroy_descriptor_set_layout,
    Fence: destroy_fence,
    Image: destroy_image,
    ImageView: destroy_image_view,
    Pipeline: destroy_pipeline,
    PipelineLayout: destroy_pipeline_layout,
    QueryPool: destroy_query_pool,
    Sampler: destroy_sampler,
    Semaphore: destroy_semaphore,
    ShaderModule: destroy_shader_module,
}

impl Handle for vk::SwapchainKHR {
    unsafe fn destroy(self, device: &Device) {
        // SAFETY: the caller's promise.
        unsafe {
            khr::swapchain::Device::new(&device.instance.raw, device).destroy_swapchain(self, None)
        }
    }
}

/// A handle that is destroyed on drop.
pub(crate) struct Owned<H: Handle> {
    handle: H,
    device: Arc<Device>,
}

impl<H: Handle> Owned<H> {
    /// # Safety
    /// `created` is a new object of `device`, and its owner keeps it until the frames that use it
    /// have finished.
    pub(crate) unsafe fn new(device: &Arc<Device>, created: VkResult<H>) -> Result<Self> {
        Ok(Self { handle: created?, device: device.clone() })
    }
}

impl Owned<vk::Semaphore> {
    pub(crate) fn semaphore(device: &Arc<Device>) -> Result<Self> {
        // SAFETY: the default description is valid.
        unsafe { Self::new(device, device.create_semaphore(&Default::default(), None)) }
    }
}

impl<H: Handle> Deref for Owned<H> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.handle
    }
}

impl<H: Handle> Drop for Owned<H> {
    fn drop(&mut self) {
        // SAFETY: promised to `new`.
        unsafe { self.handle.destroy(&self.device) }
    }
}
