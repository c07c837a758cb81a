//! A window's swapchain.

use std::sync::Arc;

use ash::{khr, vk};

use super::{Device, Image, Owned, Surface, memory::view_of};
use crate::{
    TargetFormat,
    error::{Error, Result},
    terrain::DEPTH,
};

/// A hidden window may give no image for as long as it is hidden.
const ACQUIRE_TIMEOUT_NS: u64 = 100_000_000;

pub(crate) struct Backbuffer {
    pub(crate) view: Owned<vk::ImageView>,
    pub(crate) image: vk::Image,
    /// One for each image: only getting the image again shows that its presentation is over.
    pub(crate) drawn: Owned<vk::Semaphore>,
}

struct Swapchain {
    images: Vec<Backbuffer>,
    raw: Owned<vk::SwapchainKHR>,
    /// All the images share it.
    depth: Image,
    /// The size that the window said it had.
    made_for: [u32; 2],
}

pub(crate) struct Window {
    swapchain: Option<Swapchain>,
    stale: bool,
    /// An image was acquired and not shown. Only a new swapchain gets it back.
    lent: bool,
    format: vk::SurfaceFormatKHR,
    api: khr::swapchain::Device,
    device: Arc<Device>,
    surface: Surface,
}

/// The swapchain's size, and how many images to ask for. Nothing, if the window has no area.
fn fit(
    limits: &vk::SurfaceCapabilitiesKHR,
    [width, height]: [u32; 2],
) -> Option<(vk::Extent2D, u32)> {
    let (least, most) = (limits.min_image_extent, limits.max_image_extent);
    let extent = match limits.current_extent.width {
        u32::MAX => vk::Extent2D {
            width: width.max(least.width).min(most.width),
            height: height.max(least.height).min(most.height),
        },
        _ => limits.current_extent,
    };
    let most_images = if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
    (extent.width > 0 && extent.height > 0)
        .then_some((extent, (limits.min_image_count + 1).min(most_images)))
}

impl Window {
    pub(super) fn new(device: Arc<Device>, surface: Surface) -> Result<Self> {
        // SAFETY: the device was chosen for this surface.
        let formats = unsafe {
            surface.api.get_physical_device_surface_formats(device.info.physical, surface.raw)
        }?;
        let plain = [vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM];
        let format = (formats.into_iter())
            .filter(|offer| offer.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR)
            .min_by_key(|offer| {
                (!plain.contains(&offer.format), !TargetFormat::new(offer.format).is_srgb())
            })
            .ok_or_else(|| Error::Window { cause: "it has no sRGB format".into() })?;
        let api = khr::swapchain::Device::new(&device.instance.raw, &device);
        Ok(Self { swapchain: None, stale: false, lent: false, format, api, device, surface })
    }

    pub(crate) fn format(&self) -> vk::Format {
        self.format.format
    }

    /// The next image and its depth, if there is one now. It is ready when `acquired` is signalled.
    pub(crate) fn acquire(
        &mut self,
        size: [u32; 2],
        acquired: vk::Semaphore,
    ) -> Result<Option<(u32, &Backbuffer, &Image)>> {
        if size.contains(&0) {
            return Ok(None);
        }
        self.stale |= std::mem::take(&mut self.lent);
        // A swapchain that turns out to be out of date is rebuilt at once, so that resizing is smooth.
        for _ in 0..2 {
            if self.stale
                || self.swapchain.as_ref().is_none_or(|swapchain| swapchain.made_for != size)
            {
                self.rebuild(size)?;
            }
            let Some(raw) = self.swapchain.as_ref().map(|swapchain| *swapchain.raw) else { break };
            // SAFETY: the frame that last waited for the semaphore has finished.
            match unsafe {
                self.api.acquire_next_image(raw, ACQUIRE_TIMEOUT_NS, acquired, Default::default())
            } {
                Ok((index, suboptimal)) => {
                    (self.stale, self.lent) = (suboptimal, true);
                    let swapchain = self.swapchain.as_ref();
                    return Ok(
                        swapchain.map(|chain| (index, &chain.images[index as usize], &chain.depth))
                    );
                }
                Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => break,
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.stale = true,
                Err(error) => return Err(error.into()),
            }
        }
        Ok(None)
    }

    /// Shows the image that was acquired, once its `drawn` semaphore is signalled.
    pub(crate) fn show(&mut self, index: u32) -> Result<()> {
        self.lent = false;
        let Some(swapchain) = &self.swapchain else { return Ok(()) };
        let (waits, swapchains, indices) =
            ([*swapchain.images[index as usize].drawn], [*swapchain.raw], [index]);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&waits)
            .swapchains(&swapchains)
            .image_indices(&indices);
        // SAFETY: the frame that signals the semaphore has been submitted, and the queue is locked.
        self.stale |=
            match self.device.with_queue(|queue| unsafe { self.api.queue_present(queue, &info) }) {
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => true,
                suboptimal => suboptimal?,
            };
        Ok(())
    }

    fn rebuild(&mut self, size: [u32; 2]) -> Result<()> {
        let (device, surface) = (&self.device, &self.surface);
        device.wait_idle()?;
        // MoltenVK shrinks the window's drawable to one pixel when an old swapchain that has a present
        // pending goes after the new one has come, so there it goes first.
        let old = self.swapchain.take().filter(|_| !device.capabilities().is_layered);
        // SAFETY: the device was chosen for this surface.
        let limits = unsafe {
            surface.api.get_physical_device_surface_capabilities(device.info.physical, surface.raw)
        }?;
        let Some((extent, count)) = fit(&limits, size) else { return Ok(()) };
        // The lowest bit is `OPAQUE`, and every pixel's alpha is 1 under the others.
        let alpha = 1 << limits.supported_composite_alpha.as_raw().trailing_zeros().min(3);
        let upright = vk::SurfaceTransformFlagsKHR::IDENTITY;
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.raw)
            .min_image_count(count)
            .image_format(self.format.format)
            .image_color_space(self.format.color_space)
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(if limits.supported_transforms.contains(upright) {
                upright
            } else {
                limits.current_transform
            })
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha))
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true)
            .old_swapchain(old.as_ref().map(|old| *old.raw).unwrap_or_default());
        // SAFETY: each choice is one that the surface offers, and the views drop before the swapchain.
        let swapchain = unsafe {
            let raw = match self.api.create_swapchain(&info, None) {
                // The window has been resized again.
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(()),
                created => Owned::new(device, created)?,
            };
            let backbuffer = |image| {
                let view = view_of(device, image, self.format.format, vk::ImageViewType::TYPE_2D)?;
                Ok(Backbuffer { view, image, drawn: Owned::semaphore(device)? })
            };
            let images = self
                .api
                .get_swapchain_images(*raw)?
                .into_iter()
                .map(backbuffer)
                .collect::<Result<_>>()?;
            let depth = Image::attachment(device, extent, DEPTH, Default::default())?;
            Swapchain { images, raw, depth, made_for: size }
        };
        (self.swapchain, self.stale) = (Some(swapchain), false);
        Ok(())
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        // A lost device has finished too.
        let _ = self.device.wait_idle();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(current: u32, max_image_count: u32, size: [u32; 2]) -> Option<([u32; 2], u32)> {
        let square = |side| vk::Extent2D { width: side, height: side };
        let limits = vk::SurfaceCapabilitiesKHR::default()
            .current_extent(square(current))
            .min_image_extent(square(1))
            .max_image_extent(square(4096))
            .min_image_count(2)
            .max_image_count(max_image_count);
        fit(&limits, size).map(|(extent, count)| ([extent.width, extent.height], count))
    }

    #[test]
    fn swapchain_fits_what_each_platform_reports() {
        assert_eq!(check(300, 0, [640, 480]), Some(([300, 300], 3)), "no limit on images");
        assert_eq!(check(300, 2, [640, 480]), Some(([300, 300], 2)));
        assert_eq!(check(u32::MAX, 0, [640, 9000]), Some(([640, 4096], 3)), "Wayland");
        assert_eq!(check(0, 0, [640, 480]), None, "minimised on Windows");
    }
}
