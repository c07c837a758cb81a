//! Buffers and images, with their memory.

use std::{mem, sync::Arc};

use ash::vk;
pub(crate) use gpu_allocator::MemoryLocation as Place;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::{Device, Owned};
use crate::error::{Error, Result};

struct Memory {
    allocation: Allocation,
    device: Arc<Device>,
}

impl Memory {
    fn new(
        device: &Arc<Device>,
        requirements: vk::MemoryRequirements,
        location: Place,
        linear: bool,
    ) -> Result<Self> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let wanted = AllocationCreateDesc {
            name: "farvox",
            requirements,
            location,
            linear,
            allocation_scheme,
        };
        let allocation =
            device.with_allocator(|a| a.allocate(&wanted)).map_err(|_| Error::OutOfMemory)?;
        Ok(Self { allocation, device: device.clone() })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // It fails only for another allocator's memory.
        let _ =
            self.device.with_allocator(|allocator| allocator.free(mem::take(&mut self.allocation)));
    }
}

pub(crate) struct Buffer {
    raw: Owned<vk::Buffer>,
    memory: Memory,
    size: u64,
    place: Place,
}

impl Buffer {
    /// Any buffer can be copied to and from, besides its `usage`.
    pub(crate) fn new(
        device: &Arc<Device>,
        size: u64,
        usage: vk::BufferUsageFlags,
        place: Place,
    ) -> Result<Self> {
        let size = size.max(4);
        let copies = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(size).usage(usage | copies);
        // SAFETY: the buffer is not empty, and gets memory that meets its requirements.
        unsafe {
            let raw = Owned::new(device, device.create_buffer(&info, None))?;
            let memory =
                Memory::new(device, device.get_buffer_memory_requirements(*raw), place, true)?;
            device.bind_buffer_memory(
                *raw,
                memory.allocation.memory(),
                memory.allocation.offset(),
            )?;
            Ok(Self { raw, memory, size, place })
        }
    }

    pub(crate) fn storage(device: &Arc<Device>, size: u64) -> Result<Self> {
        Self::new(device, size, vk::BufferUsageFlags::STORAGE_BUFFER, Place::GpuOnly)
    }

    /// A buffer on the device that shaders reach by its address, and that address.
    pub(crate) fn addressed(
        device: &Arc<Device>,
        size: u64,
        usage: vk::BufferUsageFlags,
    ) -> Result<(Self, u64)> {
        let read =
            vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
        let buffer = Self::new(device, size, usage | read, Place::GpuOnly)?;
        let info = vk::BufferDeviceAddressInfo::default().buffer(buffer.raw());
        // SAFETY: the buffer has the usage, and the allocator gives its memory the flag.
        let address = unsafe { device.get_buffer_device_address(&info) };
        Ok((buffer, address))
    }

    /// A buffer that is only copied to or from, in memory that the host can reach.
    pub(crate) fn transfer(device: &Arc<Device>, size: u64, place: Place) -> Result<Self> {
        Self::new(device, size, vk::BufferUsageFlags::empty(), place)
    }

    pub(crate) fn staged(device: &Arc<Device>, bytes: &[u8]) -> Result<Self> {
        let mut buffer = Self::transfer(device, bytes.len() as u64, Place::CpuToGpu)?;
        buffer.bytes_mut()[..bytes.len()].copy_from_slice(bytes);
        Ok(buffer)
    }

    pub(crate) fn raw(&self) -> vk::Buffer {
        *self.raw
    }

    pub(crate) fn size(&self) -> u64 {
        self.size
    }

    /// The host's view of the buffer, which is coherent.
    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        // Some devices map all their memory, and would let that mistake pass.
        let mapped =
            self.memory.allocation.mapped_slice_mut().filter(|_| self.place != Place::GpuOnly);
        &mut mapped.expect("only host buffers are read or written")[..self.size as usize]
    }
}

pub(crate) struct Image {
    view: Owned<vk::ImageView>,
    raw: Owned<vk::Image>,
    _memory: Memory,
    pub(crate) format: vk::Format,
    pub(crate) extent: vk::Extent2D,
}

pub(super) fn whole(format: vk::Format) -> vk::ImageSubresourceRange {
    let is_depth = format == vk::Format::D32_SFLOAT;
    vk::ImageSubresourceRange::default()
        .aspect_mask(if is_depth {
            vk::ImageAspectFlags::DEPTH
        } else {
            vk::ImageAspectFlags::COLOR
        })
        .level_count(vk::REMAINING_MIP_LEVELS)
        .layer_count(vk::REMAINING_ARRAY_LAYERS)
}

/// # Safety
/// `image` is one of the device's, has memory and this format, and outlives the view.
pub(super) unsafe fn view_of(
    device: &Arc<Device>,
    image: vk::Image,
    format: vk::Format,
    kind: vk::ImageViewType,
) -> Result<Owned<vk::ImageView>> {
    let info = vk::ImageViewCreateInfo::default()
        .image(image)
        .view_type(kind)
        .format(format)
        .subresource_range(whole(format));
    // SAFETY: the caller's promise.
    unsafe { Owned::new(device, device.create_image_view(&info, None)) }
}

impl Image {
    /// An image to draw to, and then to use as `usage` says.
    pub(crate) fn attachment(
        device: &Arc<Device>,
        extent: vk::Extent2D,
        format: vk::Format,
        usage: vk::ImageUsageFlags,
    ) -> Result<Self> {
        let drawn = match whole(format).aspect_mask {
            vk::ImageAspectFlags::DEPTH => vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT,
            _ => vk::ImageUsageFlags::COLOR_ATTACHMENT,
        };
        let info = vk::ImageCreateInfo::default().format(format).usage(usage | drawn);
        Self::new(device, extent, info.mip_levels(1).array_layers(1), vk::ImageViewType::TYPE_2D)
    }

    /// An array of square sRGB textures.
    pub(crate) fn textures(
        device: &Arc<Device>,
        side: u32,
        layers: u32,
        mipmaps: u32,
    ) -> Result<Self> {
        let info = vk::ImageCreateInfo::default()
            .format(vk::Format::R8G8B8A8_SRGB)
            .usage(vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST)
            .mip_levels(mipmaps)
            .array_layers(layers);
        Self::new(
            device,
            vk::Extent2D { width: side, height: side },
            info,
            vk::ImageViewType::TYPE_2D_ARRAY,
        )
    }

    fn new(
        device: &Arc<Device>,
        extent: vk::Extent2D,
        info: vk::ImageCreateInfo,
        kind: vk::ImageViewType,
    ) -> Result<Self> {
        let info = info
            .image_type(vk::ImageType::TYPE_2D)
            .extent(extent.into())
            .samples(vk::SampleCountFlags::TYPE_1);
        // SAFETY: callers keep sizes within the device's limits, and use formats that are either
        // mandatory or checked when it is chosen. The view is dropped before the image.
        unsafe {
            let raw = Owned::new(device, device.create_image(&info, None))?;
            let memory = Memory::new(
                device,
                device.get_image_memory_requirements(*raw),
                Place::GpuOnly,
                false,
            )?;
            device.bind_image_memory(
                *raw,
                memory.allocation.memory(),
                memory.allocation.offset(),
            )?;
            let view = view_of(device, *raw, info.format, kind)?;
            Ok(Self { view, raw, _memory: memory, format: info.format, extent })
        }
    }

    pub(crate) fn raw(&self) -> vk::Image {
        *self.raw
    }

    pub(crate) fn view(&self) -> vk::ImageView {
        *self.view
    }
}
