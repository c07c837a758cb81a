//! The device, and the objects that live on it.

mod commands;
mod instance;
mod memory;
mod owned;
mod select;
mod validation;

use std::{
    mem::ManuallyDrop,
    ops::Deref,
    sync::{Arc, Mutex},
};

use ash::vk;
pub(crate) use commands::{Commands, Use};
use gpu_allocator::{
    AllocationSizes,
    vulkan::{Allocator, AllocatorCreateDesc},
};
pub(crate) use instance::{Instance, Surface};
pub(crate) use memory::{Buffer, Image, Place, view_of};
pub(crate) use owned::Owned;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
pub(crate) use select::Capabilities;
pub use select::{DeviceInfo, DeviceKind};
pub use validation::ValidationLog;

use crate::{
    Window,
    error::{Error, Result},
};

/// Chooses and opens a [`Gpu`].
#[derive(Clone, Debug, Default)]
pub struct GpuBuilder {
    wanted: Option<String>,
    validation: Option<ValidationLog>,
    min_limits: bool,
}

impl GpuBuilder {
    /// Takes the device with this index, or with this in its name, rather than the best one.
    #[must_use]
    pub fn device(mut self, index_or_name: impl Into<String>) -> Self {
        self.wanted = Some(index_or_name.into());
        self
    }

    /// Turns on the validation layer, with its synchronisation checks, and sends its messages to `log`.
    #[must_use]
    pub fn validate(mut self, log: &ValidationLog) -> Self {
        self.validation = Some(log.clone());
        self
    }

    /// Whether to use no more of the device than Vulkan guarantees.
    #[must_use]
    pub fn min_limits(mut self, on: bool) -> Self {
        self.min_limits = on;
        self
    }

    /// Describes every device, in the order of their indices.
    ///
    /// # Errors
    /// The loader, a driver or the validation layer is missing.
    pub fn devices(&self) -> Result<Vec<DeviceInfo>> {
        let instance = Instance::new(self.validation.as_ref(), &[])?;
        select::survey(&instance, None, self.min_limits)
    }

    /// Opens the device for drawing offscreen.
    ///
    /// # Errors
    /// The loader, a suitable device or the validation layer is missing.
    pub fn build(&self) -> Result<Gpu> {
        self.open(Instance::new(self.validation.as_ref(), &[])?, None)
    }

    /// Opens a device that can draw to `window`.
    ///
    /// # Errors
    /// Those of [`build`](Self::build), or no device can draw to the window.
    pub fn build_for_window<W>(&self, window: Arc<W>) -> Result<(Gpu, Window)>
    where
        W: HasDisplayHandle + HasWindowHandle + 'static,
    {
        let surface = Surface::new(self.validation.as_ref(), window)?;
        let gpu = self.open(surface.instance.clone(), Some(&surface))?;
        let window = Window::new(&gpu, surface)?;
        Ok((gpu, window))
    }

    fn open(&self, instance: Arc<Instance>, surface: Option<&Surface>) -> Result<Gpu> {
        let devices = select::survey(&instance, surface, self.min_limits)?;
        let info = select::choose(devices, self.wanted.as_deref())?;
        let raw = select::create_device(&instance, &info, surface.is_some())?;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: raw.clone(),
            physical_device: info.physical,
            debug_settings: Default::default(),
            buffer_device_address: true,
            allocation_sizes: AllocationSizes::new(64 << 20, 16 << 20),
        })
        .map_err(|error| {
            // SAFETY: nothing has been made from the device.
            unsafe { raw.destroy_device(None) };
            Error::NoDevice(error.to_string())
        })?;
        // SAFETY: the device was created with one queue of this family.
        let queue = Mutex::new(unsafe { raw.get_device_queue(info.queue_family, 0) });
        let allocator = ManuallyDrop::new(Mutex::new(allocator));
        Ok(Gpu(Arc::new(Device { raw, allocator, queue, info, instance })))
    }
}

/// An open device. Clones share it, and it closes after the last thing that uses it.
#[derive(Clone)]
pub struct Gpu(pub(crate) Arc<Device>);

impl Gpu {
    /// Starts with the best device, unvalidated.
    pub fn builder() -> GpuBuilder {
        GpuBuilder::default()
    }

    /// What the device is.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    /// The Vulkan instance and devices, for an application's own drawing.
    pub fn raw(&self) -> (&ash::Instance, vk::PhysicalDevice, &ash::Device) {
        (&self.0.instance.raw, self.0.info.physical, &self.0.raw)
    }

    /// The one queue's family.
    pub fn queue_family(&self) -> u32 {
        self.0.info.queue_family
    }

    /// Lends out the one queue, which does graphics and compute.
    pub fn with_queue<T>(&self, work: impl FnOnce(vk::Queue) -> T) -> T {
        self.0.with_queue(work)
    }

    /// Waits until the device has finished all that was submitted.
    ///
    /// # Errors
    /// The device is lost.
    pub fn wait_idle(&self) -> Result<()> {
        self.0.wait_idle()
    }
}

pub(crate) struct Device {
    raw: ash::Device,
    allocator: ManuallyDrop<Mutex<Allocator>>,
    queue: Mutex<vk::Queue>,
    pub(crate) info: DeviceInfo,
    pub(crate) instance: Arc<Instance>,
}

impl Device {
    pub(crate) fn capabilities(&self) -> &Capabilities {
        &self.info.capabilities
    }

    pub(crate) fn with_queue<T>(&self, work: impl FnOnce(vk::Queue) -> T) -> T {
        work(*self.queue.lock().unwrap_or_else(|poisoned| poisoned.into_inner()))
    }

    fn with_allocator<T>(&self, work: impl FnOnce(&mut Allocator) -> T) -> T {
        work(&mut self.allocator.lock().unwrap_or_else(|poisoned| poisoned.into_inner()))
    }

    pub(crate) fn wait_idle(&self) -> Result<()> {
        // SAFETY: the lock keeps other threads off the only queue.
        Ok(self.with_queue(|queue| unsafe { self.queue_wait_idle(queue) })?)
    }
}

impl Deref for Device {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.raw
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: every object of the device holds an `Arc` of it, so none is left, and the
        // allocator is not used again.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.raw.destroy_device(None);
        }
    }
}
