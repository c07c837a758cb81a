//! The device, and the objects that live on it.

mod builder;
mod commands;
mod features;
mod info;
mod instance;
mod loader;
mod memory;
mod owned;
mod select;
mod validation;
mod window;

use std::{
    fmt,
    mem::ManuallyDrop,
    ops::Deref,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use ash::vk;
use gpu_allocator::{
    AllocationSizes,
    vulkan::{Allocator, AllocatorCreateDesc},
};

pub use self::{
    builder::GpuBuilder,
    features::DeviceFeatures,
    info::{DeviceInfo, DeviceKind},
    validation::ValidationLog,
};
pub(crate) use self::{
    commands::{Commands, Use},
    info::Capabilities,
    memory::{Buffer, Image, Place},
    owned::Owned,
};
use self::{
    instance::{Instance, Surface},
    window::Window,
};
use crate::error::{Error, Result};

/// A panic while one of these locks is held leaves nothing half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An open device, and the window that it draws to if it has one. Clones share them, and they close
/// after the last thing that uses them.
#[derive(Clone)]
pub struct Gpu {
    window: Option<(vk::Format, Arc<Mutex<Window>>)>,
    pub(crate) device: Arc<Device>,
}

impl Gpu {
    /// Starts with the best device, unvalidated.
    pub fn builder() -> GpuBuilder {
        GpuBuilder::default()
    }

    /// Uses an application's own device, which stays the application's to destroy.
    ///
    /// A [`TerrainPass`](crate::TerrainPass) submits nothing. It only waits for `queue`, when its
    /// arena is full.
    ///
    /// # Errors
    /// [`Error::NoDevice`]: the device is unsuitable, or the family lacks graphics or compute.
    ///
    /// # Safety
    /// - `instance` was made for Vulkan 1.3 or later, and `device` from its `physical`, with
    ///   [`DeviceInfo::features`] and [`DeviceInfo::extensions`].
    /// - `queue` is one of the device's, of `queue_family`. If several threads use it, each does
    ///   so within [`with_queue`](Self::with_queue).
    /// - They outlive this `Gpu`, its clones and all that is made from them.
    pub unsafe fn adopt(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        device: &ash::Device,
        queue_family: u32,
        queue: vk::Queue,
    ) -> Result<Self> {
        let info = info::describe(instance, physical, Some(queue_family), None, false)?;
        info.require()?;
        let device = Device::new(Instance::adopted(instance.clone()), info, device.clone(), queue)?;
        Ok(Self { window: None, device })
    }

    /// What the device is.
    pub fn info(&self) -> &DeviceInfo {
        &self.device.info
    }

    /// The Vulkan instance and devices, for an application's own drawing.
    pub fn raw(&self) -> (&ash::Instance, vk::PhysicalDevice, &ash::Device) {
        (&self.device.instance.raw, self.device.info.physical, &self.device.raw)
    }

    /// The format of the window's images, if there is a window.
    pub fn window_format(&self) -> Option<vk::Format> {
        self.window.as_ref().map(|&(format, _)| format)
    }

    /// Lends out the one queue, which does graphics and compute. It is locked meanwhile, so `work`
    /// must not call this `Gpu`, or a renderer or a pass of it: they would wait for ever.
    pub fn with_queue<T>(&self, work: impl FnOnce(vk::Queue) -> T) -> T {
        self.device.with_queue(work)
    }

    /// Waits until the queue has finished all that was submitted.
    ///
    /// # Errors
    /// [`Error::DeviceLost`].
    pub fn wait_idle(&self) -> Result<()> {
        self.device.wait_idle()
    }

    pub(crate) fn window(&self) -> Result<MutexGuard<'_, Window>> {
        self.window.as_ref().map(|(_, window)| lock(window)).ok_or(Error::NoWindow)
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gpu").field("name", &self.info().name).finish_non_exhaustive()
    }
}

pub(crate) struct Device {
    raw: ash::Device,
    allocator: ManuallyDrop<Mutex<Allocator>>,
    queue: Mutex<vk::Queue>,
    pub(crate) info: DeviceInfo,
    instance: Arc<Instance>,
}

impl Device {
    fn new(
        instance: Arc<Instance>,
        info: DeviceInfo,
        raw: ash::Device,
        queue: vk::Queue,
    ) -> Result<Arc<Self>> {
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: raw.clone(),
            physical_device: info.physical,
            debug_settings: Default::default(),
            buffer_device_address: true,
            allocation_sizes: AllocationSizes::new(64 << 20, 16 << 20),
        })
        .map_err(|error| Error::NoDevice { cause: error.to_string() })?;
        let allocator = ManuallyDrop::new(Mutex::new(allocator));
        Ok(Arc::new(Self { raw, allocator, queue: Mutex::new(queue), info, instance }))
    }

    pub(crate) fn capabilities(&self) -> &Capabilities {
        &self.info.capabilities
    }

    pub(crate) fn with_queue<T>(&self, work: impl FnOnce(vk::Queue) -> T) -> T {
        work(*lock(&self.queue))
    }

    fn with_allocator<T>(&self, work: impl FnOnce(&mut Allocator) -> T) -> T {
        work(&mut lock(&self.allocator))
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
            if !self.instance.is_adopted() {
                self.raw.destroy_device(None);
            }
        }
    }
}
