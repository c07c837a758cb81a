//! `farvox info`.

use anyhow::Result;
use farvox::Simd;
use farvox_render_vk::GpuBuilder;

use crate::{files::print, memory};

pub fn run(gpu: &GpuBuilder) -> Result<()> {
    let features = [("tracy", cfg!(feature = "tracy")), ("shaderc", cfg!(feature = "shaderc"))];
    let features = Vec::from_iter(features.iter().filter(|(_, on)| *on).map(|(name, _)| *name));
    print(&format!("farvox {}", env!("CARGO_PKG_VERSION")))?;
    print(&format!(
        "features: {}",
        if features.is_empty() { "none".into() } else { features.join(", ") }
    ))?;
    print(&format!("instruction set: {}", Simd::detect().name()))?;
    print(&format!("cores: {}", std::thread::available_parallelism().map_or(1, usize::from)))?;
    print(&format!("memory: {}", memory::mib(memory::total())))?;
    for (index, device) in gpu.devices()?.iter().enumerate() {
        let yes = |has| if has { "yes" } else { "no" };
        let (kind, (major, minor)) = (format!("{:?}", device.kind).to_lowercase(), device.version);
        print(&format!("device {index}: {} ({kind}, Vulkan {major}.{minor})", device.name))?;
        print(&match device.missing[..] {
            [] => format!(
                "  memory: {}\n  indirect count: {}\n  timestamps: {}\n  largest picture: {} pixels a side",
                memory::mib(device.memory_bytes),
                yes(device.has_indirect_count()),
                yes(device.has_timestamps()),
                device.max_picture_side()
            ),
            _ => format!("  unsuitable: it lacks {}", device.missing.join(", ")),
        })?;
    }
    print(&format!("in use: {}", gpu.build()?.info().name))
}
