//! Opens a device of the renderer's own.

use std::sync::{Arc, Mutex};

use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::{Device, DeviceInfo, Gpu, Instance, Surface, ValidationLog, Window, select};
#[cfg(doc)]
use crate::Error;
use crate::error::Result;

/// Chooses and opens a [`Gpu`].
#[derive(Clone, Debug, Default)]
pub struct GpuBuilder {
    wanted: Option<String>,
    validation: Option<ValidationLog>,
    min_limits: bool,
}

impl GpuBuilder {
    /// Takes the device with this index, or with this in its name, rather than the best one.
    /// A number under 100 is an index; a larger one, such as `4090`, is part of a name.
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
    /// [`Error::NoLoader`], [`Error::NoDevice`] or [`Error::NoValidationLayer`].
    pub fn devices(&self) -> Result<Vec<DeviceInfo>> {
        let instance = Instance::new(self.validation.as_ref(), &[])?;
        select::survey(&instance, None, self.min_limits)
    }

    /// Opens the device for drawing offscreen.
    ///
    /// # Errors
    /// Those of [`devices`](Self::devices), or [`Error::UnknownDevice`].
    pub fn build(&self) -> Result<Gpu> {
        let device = self.open(Instance::new(self.validation.as_ref(), &[])?, None)?;
        Ok(Gpu { window: None, device })
    }

    /// Opens a device that can draw to `window`, with [`Renderer::present`](crate::Renderer::present).
    ///
    /// # Errors
    /// Those of [`build`](Self::build), or [`Error::Window`].
    pub fn build_for_window<W>(&self, window: Arc<W>) -> Result<Gpu>
    where
        W: HasDisplayHandle + HasWindowHandle + Send + Sync + 'static,
    {
        let surface = Surface::new(self.validation.as_ref(), window)?;
        let device = self.open(surface.instance.clone(), Some(&surface))?;
        let window = Window::new(device.clone(), surface)?;
        Ok(Gpu { window: Some((window.format(), Arc::new(Mutex::new(window)))), device })
    }

    fn open(&self, instance: Arc<Instance>, surface: Option<&Surface>) -> Result<Arc<Device>> {
        let devices = select::survey(&instance, surface, self.min_limits)?;
        let info = select::choose(devices, self.wanted.as_deref())?;
        let raw = select::create_device(&instance, &info, surface.is_some())?;
        // SAFETY: the device was created with one queue of this family.
        let queue = unsafe { raw.get_device_queue(info.queue_family, 0) };
        // SAFETY: after an error nothing has been made from the device, and the instance is alive.
        Device::new(instance.clone(), info, raw.clone(), queue)
            .inspect_err(|_| unsafe { raw.destroy_device(None) })
    }
}
