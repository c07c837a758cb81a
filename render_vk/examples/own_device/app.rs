//! A plain Vulkan program that draws a cube offscreen. Of Farvox it takes only `ash` and `glam`.

use std::{ffi::c_void, slice, sync::Mutex};

use farvox::glam::Mat4;
use farvox_render_vk::ash::{
    self, ext,
    vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage},
};

use crate::Result;

pub const SIZE: [u32; 2] = [320, 200];
pub const FRAMES: usize = 3;
pub const COLOUR: vk::Format = vk::Format::R8G8B8A8_SRGB;
pub const DEPTH: vk::Format = vk::Format::D32_SFLOAT;
pub const EXTENT: vk::Extent2D = vk::Extent2D { width: SIZE[0], height: SIZE[1] };
const PIXELS: usize = (SIZE[0] * SIZE[1]) as usize;
const ASPECTS: [vk::ImageAspectFlags; 2] =
    [vk::ImageAspectFlags::COLOR, vk::ImageAspectFlags::DEPTH];

/// What the validation layer has said.
pub static COMPLAINTS: Mutex<Vec<String>> = Mutex::new(Vec::new());

unsafe extern "system" fn complain(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data.
    COMPLAINTS.lock().unwrap().push(format!("{:?}", unsafe { (*data).message_as_c_str() }));
    vk::FALSE
}

pub struct Instance {
    pub raw: ash::Instance,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    entry: ash::Entry,
}

impl Instance {
    pub fn new(validate: bool) -> Result<Self> {
        use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
        let extensions = [ext::debug_utils::NAME.as_ptr()];
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&[
            vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION,
        ]);
        let listener = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(complain));
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if validate {
            info = info.enabled_layer_names(&layers).enabled_extension_names(&extensions);
            info = info.push_next(&mut checks);
        }
        // SAFETY: the descriptions are valid, and the loader outlives the instance.
        unsafe {
            let entry = ash::Entry::load()?;
            let raw = entry.create_instance(&info, None)?;
            let debug = ext::debug_utils::Instance::new(&entry, &raw);
            let messenger = validate.then(|| debug.create_debug_utils_messenger(&listener, None));
            Ok(Self { messenger: messenger.transpose()?, raw, entry })
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let debug = ext::debug_utils::Instance::new(&self.entry, &self.raw);
        // SAFETY: the device has been destroyed.
        unsafe {
            self.messenger
                .inspect(|&messenger| debug.destroy_debug_utils_messenger(messenger, None));
            self.raw.destroy_instance(None);
        }
    }
}

pub struct App {
    pub physical: vk::PhysicalDevice,
    pub device: ash::Device,
    pub family: u32,
    pub queue: vk::Queue,
    pool: vk::CommandPool,
    /// The frame that is being recorded is the first.
    frames: Vec<(vk::CommandBuffer, vk::Fence)>,
    /// Colour and depth.
    targets: Vec<(vk::Image, vk::ImageView)>,
    readback: vk::Buffer,
    /// That of the targets, and last that of the readback.
    memory: Vec<vk::DeviceMemory>,
    cube: (vk::PipelineLayout, vk::Pipeline),
}

impl App {
    pub fn new(
        instance: &Instance,
        physical: vk::PhysicalDevice,
        family: u32,
        create: vk::DeviceCreateInfo,
    ) -> Result<Self> {
        use vk::{ImageUsageFlags as Usage, MemoryPropertyFlags as Memory};
        let queue = vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0]);
        // SAFETY: each description is valid, and names only objects that were made before it.
        unsafe {
            let device =
                instance.raw.create_device(physical, &create.queue_create_infos(&[queue]), None)?;
            let kinds = instance.raw.get_physical_device_memory_properties(physical).memory_types;
            let mut memory = Vec::new();
            let mut allocate = |needs: vk::MemoryRequirements, flags| -> Result<_> {
                let fits = |&n: &u32| {
                    needs.memory_type_bits >> n & 1 == 1
                        && kinds[n as usize].property_flags.contains(flags)
                };
                let info = vk::MemoryAllocateInfo::default()
                    .allocation_size(needs.size)
                    .memory_type_index((0..32).find(fits).ok_or("no memory fits")?);
                Ok(*memory.push_mut(device.allocate_memory(&info, None)?))
            };

            let mut targets = Vec::new();
            for (format, aspect, usage) in [
                (COLOUR, ASPECTS[0], Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC),
                (DEPTH, ASPECTS[1], Usage::DEPTH_STENCIL_ATTACHMENT),
            ] {
                let info = vk::ImageCreateInfo::default()
                    .image_type(vk::ImageType::TYPE_2D)
                    .format(format);
                let info = info.extent(EXTENT.into()).mip_levels(1).array_layers(1).usage(usage);
                let image =
                    device.create_image(&info.samples(vk::SampleCountFlags::TYPE_1), None)?;
                let needs = device.get_image_memory_requirements(image);
                device.bind_image_memory(image, allocate(needs, Memory::DEVICE_LOCAL)?, 0)?;
                let info = vk::ImageViewCreateInfo::default().view_type(vk::ImageViewType::TYPE_2D);
                let info = info.image(image).format(format).subresource_range(all_of(aspect));
                targets.push((image, device.create_image_view(&info, None)?));
            }
            let info = vk::BufferCreateInfo::default().usage(vk::BufferUsageFlags::TRANSFER_DST);
            let readback = device.create_buffer(&info.size(4 * PIXELS as u64), None)?;
            let needs = device.get_buffer_memory_requirements(readback);
            let host = allocate(needs, Memory::HOST_VISIBLE | Memory::HOST_COHERENT)?;
            device.bind_buffer_memory(readback, host, 0)?;

            let info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
            let info = info.flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
            let pool = device.create_command_pool(&info, None)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool);
            let fence = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
            let mut frames = Vec::new();
            for commands in
                device.allocate_command_buffers(&info.command_buffer_count(FRAMES as u32))?
            {
                frames.push((commands, device.create_fence(&fence, None)?));
            }
            let (queue, cube) =
                (device.get_device_queue(family, 0), crate::cube::pipeline(&device)?);
            Ok(Self {
                physical,
                device,
                family,
                queue,
                pool,
                frames,
                targets,
                readback,
                memory,
                cube,
            })
        }
    }

    pub fn begin_frame(&mut self) -> Result<vk::CommandBuffer> {
        self.frames.rotate_left(1);
        let (commands, fence) = self.frames[0];
        // SAFETY: the buffer is begun only after its last frame has finished.
        unsafe {
            self.device.wait_for_fences(&[fence], true, u64::MAX)?;
            self.device.begin_command_buffer(commands, &Default::default())?;
        }
        Ok(commands)
    }

    /// Neither target needs clearing, since the terrain covers every pixel of both.
    pub fn begin_rendering(&self) {
        let [colour, depth] = [0, 1].map(|target| {
            self.transition(target, Layout::UNDEFINED, Layout::ATTACHMENT_OPTIMAL);
            vk::RenderingAttachmentInfo::default()
                .image_view(self.targets[target].1)
                .image_layout(Layout::ATTACHMENT_OPTIMAL)
                .load_op(vk::AttachmentLoadOp::DONT_CARE)
        });
        let info = vk::RenderingInfo::default().render_area(EXTENT.into()).layer_count(1);
        let info = info.color_attachments(slice::from_ref(&colour)).depth_attachment(&depth);
        // SAFETY: recording, with the targets in that layout.
        unsafe { self.device.cmd_begin_rendering(self.frames[0].0, &info) };
    }

    pub fn draw_cube(&self, to_clip: Mat4) {
        let (commands, (layout, pipeline)) = (self.frames[0].0, self.cube);
        let matrix = to_clip.to_cols_array().map(f32::to_ne_bytes);
        let (stage, matrix) = (vk::ShaderStageFlags::VERTEX, matrix.as_flattened());
        // SAFETY: in a rendering scope with the pipeline's formats.
        unsafe {
            self.device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
            self.device.cmd_push_constants(commands, layout, stage, 0, matrix);
            self.device.cmd_draw(commands, 14, 1, 0, 0);
        }
    }

    /// Copies the picture out, where a game would present it, and submits the frame.
    pub fn end_frame(&self) -> Result<()> {
        let (device, (commands, fence)) = (&self.device, self.frames[0]);
        let layer = vk::ImageSubresourceLayers::default().aspect_mask(ASPECTS[0]).layer_count(1);
        let copy =
            vk::BufferImageCopy::default().image_subresource(layer).image_extent(EXTENT.into());
        let (image, layout) = (self.targets[0].0, Layout::TRANSFER_SRC_OPTIMAL);
        let copied = [vk::MemoryBarrier2::default()
            .src_stage_mask(Stage::COPY)
            .src_access_mask(Access::TRANSFER_WRITE)
            .dst_stage_mask(Stage::HOST | Stage::COPY)
            .dst_access_mask(Access::HOST_READ | Access::TRANSFER_WRITE)];
        // SAFETY: in a rendering scope, and the buffer is the size of the image.
        unsafe {
            device.cmd_end_rendering(commands);
            self.transition(0, Layout::ATTACHMENT_OPTIMAL, layout);
            device.cmd_copy_image_to_buffer(commands, image, layout, self.readback, &[copy]);
            device.cmd_pipeline_barrier2(
                commands,
                &vk::DependencyInfo::default().memory_barriers(&copied),
            );
            device.end_command_buffer(commands)?;
            device.reset_fences(&[fence])?;
            let buffers = [commands];
            Ok(device.queue_submit(
                self.queue,
                &[vk::SubmitInfo::default().command_buffers(&buffers)],
                fence,
            )?)
        }
    }

    pub fn pixels(&self) -> Result<Vec<[u8; 4]>> {
        // SAFETY: the memory is coherent, is that large, and is not being written.
        unsafe {
            self.device.device_wait_idle()?;
            let mapped =
                self.device.map_memory(self.memory[2], 0, vk::WHOLE_SIZE, Default::default())?;
            let pixels = slice::from_raw_parts(mapped.cast(), PIXELS).to_vec();
            self.device.unmap_memory(self.memory[2]);
            Ok(pixels)
        }
    }

    fn transition(&self, target: usize, from: Layout, to: Layout) {
        let barrier = [vk::ImageMemoryBarrier2::default()
            .src_stage_mask(Stage::ALL_COMMANDS)
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_stage_mask(Stage::ALL_COMMANDS)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE)
            .old_layout(from)
            .new_layout(to)
            .image(self.targets[target].0)
            .subresource_range(all_of(ASPECTS[target]))];
        let info = vk::DependencyInfo::default().image_memory_barriers(&barrier);
        // SAFETY: recording outside a rendering scope.
        unsafe { self.device.cmd_pipeline_barrier2(self.frames[0].0, &info) };
    }
}

fn all_of(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1)
}

impl Drop for App {
    fn drop(&mut self) {
        let device = &self.device;
        // SAFETY: the device is idle or lost, and nothing else of it is left.
        unsafe {
            let _ = device.device_wait_idle();
            device.destroy_pipeline(self.cube.1, None);
            device.destroy_pipeline_layout(self.cube.0, None);
            self.frames.iter().for_each(|&(_, fence)| device.destroy_fence(fence, None));
            device.destroy_command_pool(self.pool, None);
            device.destroy_buffer(self.readback, None);
            for &(image, view) in &self.targets {
                device.destroy_image_view(view, None);
                device.destroy_image(image, None);
            }
            self.memory.iter().for_each(|&memory| device.free_memory(memory, None));
            device.destroy_device(None);
        }
    }
}
