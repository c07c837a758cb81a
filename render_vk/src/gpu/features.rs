//! The features that a device is made with.

use ash::vk;

/// What the renderer needs turned on, from [`DeviceInfo::features`](crate::DeviceInfo::features).
/// Turn on your own in its fields, then [`enable`](Self::enable) them all.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DeviceFeatures {
    /// Has `multiDrawIndirect` and `drawIndirectFirstInstance`.
    pub vulkan_10: vk::PhysicalDeviceFeatures,
    /// Has none of the renderer's.
    pub vulkan_11: vk::PhysicalDeviceVulkan11Features<'static>,
    /// Has `bufferDeviceAddress`, and `drawIndirectCount` if the device does.
    pub vulkan_12: vk::PhysicalDeviceVulkan12Features<'static>,
    /// Has `dynamicRendering` and `synchronization2`.
    pub vulkan_13: vk::PhysicalDeviceVulkan13Features<'static>,
    /// On a portability device, it has `mutableComparisonSamplers`, for the shadows.
    pub portability: Option<vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'static>>,
}

impl DeviceFeatures {
    pub(super) fn new(indirect_count: bool, is_portability: bool) -> Self {
        let subset = vk::PhysicalDevicePortabilitySubsetFeaturesKHR::default();
        Self {
            vulkan_10: vk::PhysicalDeviceFeatures::default()
                .multi_draw_indirect(true)
                .draw_indirect_first_instance(true),
            vulkan_11: Default::default(),
            vulkan_12: vk::PhysicalDeviceVulkan12Features::default()
                .buffer_device_address(true)
                .draw_indirect_count(indirect_count),
            vulkan_13: vk::PhysicalDeviceVulkan13Features::default()
                .dynamic_rendering(true)
                .synchronization2(true),
            portability: is_portability.then(|| subset.mutable_comparison_samplers(true)),
        }
    }

    /// Chains the features to `create`, and sets its `enabled_features`. It overwrites the fields'
    /// `p_next`, so chain your extensions' structures to `create`. That must have no
    /// `PhysicalDeviceFeatures2`, and no structure whose features Vulkan 1.1 to 1.3 took in.
    pub fn enable<'a>(&'a mut self, create: vk::DeviceCreateInfo<'a>) -> vk::DeviceCreateInfo<'a> {
        let Self { vulkan_10, vulkan_11, vulkan_12, vulkan_13, portability } = self;
        // An earlier call has left them pointing into its own chain.
        [vulkan_11.p_next, vulkan_12.p_next, vulkan_13.p_next] = [std::ptr::null_mut(); 3];
        let create = create.enabled_features(vulkan_10).push_next(vulkan_11);
        let create = create.push_next(vulkan_12).push_next(vulkan_13);
        let Some(subset) = portability else { return create };
        subset.p_next = std::ptr::null_mut();
        create.push_next(subset)
    }
}
