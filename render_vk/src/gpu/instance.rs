//! The loader, the instance and a window's surface.

use std::{
    any::Any,
    ffi::{CStr, c_char},
    sync::Arc,
};

use ash::{ext, khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use crate::{
    ValidationLog,
    error::{Error, Result},
};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

pub(crate) struct Instance {
    pub(crate) raw: ash::Instance,
    messenger: vk::DebugUtilsMessengerEXT,
    _log: Option<ValidationLog>,
    /// The loader, unless the instance is an application's, which destroys it itself.
    entry: Option<ash::Entry>,
}

pub(super) fn lists(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

impl Instance {
    pub(super) fn new(log: Option<&ValidationLog>, needed: &[*const c_char]) -> Result<Arc<Self>> {
        let entry = super::loader::load()?;
        let application =
            vk::ApplicationInfo::default().engine_name(c"Farvox").api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        let mut extensions = needed.to_vec();

        // SAFETY: a query without arguments.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }?;
        if lists(&offered, khr::portability_enumeration::NAME) {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }

        let layers = [VALIDATION_LAYER.as_ptr()];
        let mut messenger_info = log.map(ValidationLog::messenger_info);
        let mut old_settings = vk::ValidationFeaturesEXT::default().enabled_validation_features(&[
            vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION,
        ]);
        let on = vk::TRUE;
        let settings = [c"validate_sync", c"syncval_shader_accesses_heuristic"].map(|name| {
            vk::LayerSettingEXT {
                value_count: 1,
                p_values: (&raw const on).cast(),
                ..Default::default()
            }
            .layer_name(VALIDATION_LAYER)
            .setting_name(name)
            .ty(vk::LayerSettingTypeEXT::BOOL32)
        });
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        if let Some(messenger_info) = &mut messenger_info {
            // SAFETY: an unknown layer is an error, not undefined.
            let offered =
                unsafe { entry.enumerate_instance_extension_properties(Some(VALIDATION_LAYER)) }
                    .map_err(|_| Error::NoValidationLayer)?;
            extensions.push(ext::debug_utils::NAME.as_ptr());
            info = info.enabled_layer_names(&layers).push_next(messenger_info);
            if lists(&offered, ext::layer_settings::NAME) {
                // The layer reads these without the extension, whose name older loaders refuse.
                info = info.push_next(&mut settings);
            } else {
                extensions.push(ext::validation_features::NAME.as_ptr());
                info = info.push_next(&mut old_settings);
            }
        }

        // SAFETY: all that `info` points to lives until the end of this function.
        let raw =
            unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) }
                .map_err(|result| match result {
                    vk::Result::ERROR_LAYER_NOT_PRESENT => Error::NoValidationLayer,
                    vk::Result::ERROR_INCOMPATIBLE_DRIVER => {
                        Error::NoDevice { cause: "no driver was found".into() }
                    }
                    vk::Result::ERROR_EXTENSION_NOT_PRESENT => Error::NoDevice {
                        cause: "the loader lacks an extension for windows or for debugging".into(),
                    },
                    other => other.into(),
                })?;
        let debug = ext::debug_utils::Instance::new(&entry, &raw);
        let mut instance =
            Self { raw, messenger: Default::default(), _log: log.cloned(), entry: Some(entry) };
        if let Some(log) = log {
            // SAFETY: the extension is on, and the instance keeps the log.
            instance.messenger =
                unsafe { debug.create_debug_utils_messenger(&log.messenger_info(), None) }?;
        }
        Ok(Arc::new(instance))
    }

    pub(super) fn adopted(raw: ash::Instance) -> Arc<Self> {
        Arc::new(Self { raw, messenger: Default::default(), _log: None, entry: None })
    }

    pub(super) fn is_adopted(&self) -> bool {
        self.entry.is_none()
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let Some(entry) = &self.entry else { return };
        // SAFETY: devices and surfaces hold an `Arc` of the instance, so none is left.
        unsafe {
            if self.messenger != Default::default() {
                ext::debug_utils::Instance::new(entry, &self.raw)
                    .destroy_debug_utils_messenger(self.messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

/// A window as Vulkan knows it, in an instance made for it.
pub(crate) struct Surface {
    pub(crate) raw: vk::SurfaceKHR,
    pub(crate) api: khr::surface::Instance,
    pub(super) instance: Arc<Instance>,
    _window: Arc<dyn Any + Send + Sync>,
}

impl Surface {
    pub(super) fn new<W>(log: Option<&ValidationLog>, window: Arc<W>) -> Result<Self>
    where
        W: HasDisplayHandle + HasWindowHandle + Send + Sync + 'static,
    {
        let no_handle =
            |error: raw_window_handle::HandleError| Error::Window { cause: error.to_string() };
        let display = window.display_handle().map_err(no_handle)?.as_raw();
        let handle = window.window_handle().map_err(no_handle)?.as_raw();
        let instance = Instance::new(log, ash_window::enumerate_required_extensions(display)?)?;
        let entry = instance.entry.as_ref().expect("the instance was just made");
        // SAFETY: the instance has the display's extensions, and the surface keeps the window alive.
        let raw =
            unsafe { ash_window::create_surface(entry, &instance.raw, display, handle, None) }?;
        let api = khr::surface::Instance::new(entry, &instance.raw);
        Ok(Self { raw, api, instance, _window: window })
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: `Window` destroys its swapchain first.
        unsafe { self.api.destroy_surface(self.raw, None) };
    }
}
