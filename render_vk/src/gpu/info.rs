//! What a device can do, and what the renderer needs of it.

use std::ffi::CStr;

use ash::{khr, vk};

use super::{DeviceFeatures, Surface, instance::lists};
use crate::error::{Error, Result};

/// What sort of device it is. The better sorts compare lower.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A GPU with memory of its own.
    Discrete,
    /// A GPU that shares the CPU's memory.
    Integrated,
    /// A virtual GPU, or one that does not say.
    Other,
    /// A driver that draws on the CPU.
    Software,
}

/// The limits that the renderer keeps to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Capabilities {
    pub(crate) indirect_count: bool,
    /// Vulkan is layered over another interface, as by MoltenVK, or is to behave as if it were.
    pub(crate) is_layered: bool,
    pub(crate) max_draws: u32,
    pub(crate) max_storage_bytes: u32,
    pub(crate) max_image_side: u32,
    pub(crate) max_image_layers: u32,
    pub(crate) subpixel_bits: u32,
    /// Nanoseconds for each tick, and the bits of a timestamp that count.
    pub(crate) timestamps: Option<(f32, u32)>,
}

/// The description of a device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// Its name.
    pub name: String,
    /// Its sort.
    pub kind: DeviceKind,
    /// The major and minor version of Vulkan that it has.
    pub version: (u32, u32),
    /// The size of its largest device-local heap.
    pub memory_bytes: u64,
    /// What it lacks. It is suitable if this is empty.
    pub missing: Vec<&'static str>,
    pub(crate) capabilities: Capabilities,
    pub(crate) physical: vk::PhysicalDevice,
    pub(crate) queue_family: u32,
    portability_subset: bool,
}

impl DeviceInfo {
    /// Describes a device of an application's own instance, on the way to
    /// [`Gpu::adopt`](crate::Gpu::adopt).
    ///
    /// # Errors
    /// [`Error::OutOfMemory`]. A device that is unsuitable is no error: see [`missing`](Self::missing).
    ///
    /// # Safety
    /// `instance` is alive and was made for Vulkan 1.3 or later, and `physical` is one of its devices.
    pub unsafe fn query(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Result<Self> {
        describe(instance, physical, None, None, false)
    }

    /// The family of the queue that an open device draws on. Before it is opened, the first family
    /// that does both graphics and compute.
    pub fn queue_family(&self) -> u32 {
        self.queue_family
    }

    /// The features that the renderer uses on this device.
    pub fn features(&self) -> DeviceFeatures {
        DeviceFeatures::new(self.capabilities.indirect_count, self.portability_subset)
    }

    /// The device extensions to enable. There are none, except `VK_KHR_portability_subset` on a
    /// device such as MoltenVK.
    pub fn extensions(&self) -> impl Iterator<Item = &'static CStr> + use<> {
        self.portability_subset.then_some(khr::portability_subset::NAME).into_iter()
    }

    pub(super) fn require(&self) -> Result<()> {
        match self.missing.join(", ") {
            missing if missing.is_empty() => Ok(()),
            missing => Err(Error::NoDevice { cause: format!("{} lacks {missing}", self.name) }),
        }
    }

    /// Whether the device can read the number of draws from a buffer.
    pub fn has_indirect_count(&self) -> bool {
        self.capabilities.indirect_count
    }

    /// Whether the device can time its passes.
    pub fn has_timestamps(&self) -> bool {
        self.capabilities.timestamps.is_some()
    }

    /// The most pixels along a side of a picture.
    pub fn max_picture_side(&self) -> u32 {
        self.capabilities.max_image_side
    }
}

/// Considers only the queue family `wanted`, if there is one.
pub(super) fn describe(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    wanted: Option<u32>,
    surface: Option<&Surface>,
    min_limits: bool,
) -> Result<DeviceInfo> {
    // SAFETY: queries of one of the instance's devices.
    let (properties, memory, families, extensions, depth) = unsafe {
        (
            instance.get_physical_device_properties(physical),
            instance.get_physical_device_memory_properties(physical),
            instance.get_physical_device_queue_family_properties(physical),
            instance.enumerate_device_extension_properties(physical)?,
            instance.get_physical_device_format_properties(physical, vk::Format::D32_SFLOAT),
        )
    };
    let mut v12 = vk::PhysicalDeviceVulkan12Features::default();
    let mut v13 = vk::PhysicalDeviceVulkan13Features::default();
    let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut v12).push_next(&mut v13);
    let (portability_subset, mut subset) = (
        lists(&extensions, khr::portability_subset::NAME),
        vk::PhysicalDevicePortabilitySubsetFeaturesKHR::default(),
    );
    if portability_subset {
        all = all.push_next(&mut subset);
    }
    let is_new = properties.api_version >= vk::API_VERSION_1_3;
    if is_new {
        // SAFETY: a device of this version and these extensions knows these structures.
        unsafe { instance.get_physical_device_features2(physical, &mut all) };
    }
    let v10 = all.features;

    let family = (0..families.len() as u32).find(|&index| {
        families[index as usize]
            .queue_flags
            .contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
            && wanted.is_none_or(|wanted| wanted == index)
            && surface.is_none_or(|surface| {
                // SAFETY: the surface and the device belong to the same instance.
                unsafe {
                    surface.api.get_physical_device_surface_support(physical, index, surface.raw)
                }
                .unwrap_or(false)
            })
    });
    let depth_uses =
        vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT | vk::FormatFeatureFlags::SAMPLED_IMAGE;
    let needs = [
        ("multiDrawIndirect", v10.multi_draw_indirect != 0),
        ("drawIndirectFirstInstance", v10.draw_indirect_first_instance != 0),
        ("bufferDeviceAddress", v12.buffer_device_address != 0),
        ("dynamicRendering", v13.dynamic_rendering != 0),
        ("synchronization2", v13.synchronization2 != 0),
        (
            "mutableComparisonSamplers",
            !portability_subset || subset.mutable_comparison_samplers != 0,
        ),
        ("32-bit float depth", depth.optimal_tiling_features.contains(depth_uses)),
        ("a queue that can draw, compute and show the picture", family.is_some()),
        ("swapchains", surface.is_none() || lists(&extensions, khr::swapchain::NAME)),
    ];
    let missing = match is_new {
        true => needs.into_iter().filter(|(_, has)| !has).map(|(name, _)| name).collect(),
        false => vec!["Vulkan 1.3"],
    };

    let limits = properties.limits;
    let timestamp_bits = family.map_or(0, |index| families[index as usize].timestamp_valid_bits);
    let clamp = |limit: u32, guaranteed| if min_limits { limit.min(guaranteed) } else { limit };
    let heaps = memory.memory_heaps_as_slice().iter();
    let local_heaps = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    Ok(DeviceInfo {
        name: properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned(),
        kind: match properties.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::Discrete,
            vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::Integrated,
            vk::PhysicalDeviceType::CPU => DeviceKind::Software,
            _ => DeviceKind::Other,
        },
        version: (
            vk::api_version_major(properties.api_version),
            vk::api_version_minor(properties.api_version),
        ),
        memory_bytes: local_heaps.map(|heap| heap.size).max().unwrap_or(0),
        missing,
        capabilities: Capabilities {
            indirect_count: v12.draw_indirect_count != 0 && !min_limits,
            is_layered: portability_subset || min_limits,
            max_draws: clamp(limits.max_draw_indirect_count, 65_535),
            max_storage_bytes: clamp(limits.max_storage_buffer_range, 128 << 20),
            max_image_side: (limits.max_image_dimension2_d)
                .min(limits.max_framebuffer_width.min(limits.max_framebuffer_height)),
            max_image_layers: clamp(limits.max_image_array_layers, 256),
            subpixel_bits: limits.sub_pixel_precision_bits,
            timestamps: (timestamp_bits > 0 && !min_limits)
                .then_some((limits.timestamp_period, timestamp_bits)),
        },
        physical,
        queue_family: family.unwrap_or(0),
        portability_subset,
    })
}
