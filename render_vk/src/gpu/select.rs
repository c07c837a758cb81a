//! Chooses a device, and opens it.

use ash::{khr, vk};

use super::{DeviceInfo, Instance, Surface, info::describe};
use crate::error::{Error, Result};

pub(super) fn survey(
    instance: &Instance,
    surface: Option<&Surface>,
    min_limits: bool,
) -> Result<Vec<DeviceInfo>> {
    // SAFETY: a query of a live instance.
    let devices = match unsafe { instance.raw.enumerate_physical_devices() } {
        Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
        other => other?,
    };
    if devices.is_empty() {
        return Err(Error::NoDevice { cause: "the drivers found no device".into() });
    }
    devices
        .into_iter()
        .map(|device| describe(&instance.raw, device, None, surface, min_limits))
        .collect()
}

pub(super) fn choose(devices: Vec<DeviceInfo>, wanted: Option<&str>) -> Result<DeviceInfo> {
    let matches = |index, device: &DeviceInfo| {
        wanted.is_none_or(|wanted| match wanted.parse::<usize>() {
            // A larger number is a model, as in "4090".
            Ok(number) if number < 100 => number == index,
            _ => device.name.to_lowercase().contains(&wanted.to_lowercase()),
        })
    };
    let candidates = devices.iter().enumerate().filter(|&(index, device)| matches(index, device));
    match candidates.map(|(_, device)| device).min_by_key(|d| (!d.missing.is_empty(), d.kind)) {
        Some(best) => best.require().map(|()| best.clone()),
        None => {
            let found: Vec<_> =
                devices.iter().enumerate().map(|(i, d)| format!("{i} {}", d.name)).collect();
            Err(Error::UnknownDevice {
                wanted: wanted.unwrap_or_default().into(),
                found: found.join(", "),
            })
        }
    }
}

pub(super) fn create_device(
    instance: &Instance,
    info: &DeviceInfo,
    presents: bool,
) -> Result<ash::Device> {
    let extensions = info.extensions().chain(presents.then_some(khr::swapchain::NAME));
    let extensions = Vec::from_iter(extensions.map(|name| name.as_ptr()));
    let queues = [vk::DeviceQueueCreateInfo::default()
        .queue_family_index(info.queue_family)
        .queue_priorities(&[1.0])];
    let mut features = info.features();
    let create = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
    let create = features.enable(create.enabled_extension_names(&extensions));
    // SAFETY: `describe` found each of these features and extensions on the device.
    Ok(unsafe { instance.raw.create_device(info.physical, &create, None) }?)
}
