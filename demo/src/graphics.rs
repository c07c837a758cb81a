//! From the options to a device and a renderer.

use anyhow::{Result, ensure};
use farvox::Blocks;
use farvox_render_vk::{DeviceKind, Gpu, GpuBuilder, Quality, Renderer, Settings, ValidationLog};

use crate::{cli::Options, memory, textures};

pub fn builder(options: &Options, log: &ValidationLog) -> GpuBuilder {
    let mut builder = Gpu::builder().min_limits(options.min_limits);
    if let Some(wanted) = &options.gpu {
        builder = builder.device(wanted);
    }
    if options.validate { builder.validate(log) } else { builder }
}

/// Leaves half of a GPU's memory for images and other programs, so that the view gets coarser before
/// that memory runs out.
pub fn fit_mesh_memory(options: &mut Options, gpu: &Gpu) {
    let (info, wanted) = (gpu.info(), u64::from(options.mesh_memory));
    let half = (info.memory_bytes >> 21).max(4);
    if info.kind != DeviceKind::Software && wanted > half {
        log!("note: --mesh-memory is lowered to {half}, which is half the memory of {}", info.name);
        options.mesh_memory = half as u32;
    }
}

/// Of the renderer, and so of the overlay.
pub const FRAMES_IN_FLIGHT: usize = 2;

pub fn settings(options: &Options) -> Settings {
    Settings::default()
        .mesh_memory(u64::from(options.mesh_memory) << 20)
        .frames_in_flight(FRAMES_IN_FLIGHT)
}

pub fn renderer(options: &Options, gpu: &Gpu, blocks: &Blocks) -> Result<Renderer> {
    let ([width, height], most) = (options.size(), gpu.info().max_picture_side());
    ensure!(width.max(height) <= most, "this GPU draws at most {most}x{most} pixels; lower --size");
    // Seven images of four bytes for each sample; the target and its copies for each pixel.
    let samples = if options.quality == Some(Quality::High) { 4 } else { 1 };
    let bytes = u64::from(width) * u64::from(height) * (28 * samples + 24);
    let room = match gpu.info().kind {
        DeviceKind::Discrete => gpu.info().memory_bytes,
        _ => memory::total() / 2,
    };
    memory::require(bytes, room, &format!("a picture of {width}x{height}"), "--size or --quality")?;

    Ok(Renderer::new(gpu, blocks, &textured(options, blocks)?)?)
}

/// The settings, with `--textures` for these blocks.
pub fn textured(options: &Options, blocks: &Blocks) -> Result<Settings> {
    match &options.textures {
        Some(folder) => textures::load(folder, blocks, settings(options)),
        None => Ok(settings(options)),
    }
}
