//! What can go wrong.

use ash::vk;

/// An error of the renderer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The Vulkan library could not be loaded.
    #[error(
        "the Vulkan loader could not be loaded ({cause}); install it (Debian: libvulkan1; macOS: the Vulkan SDK)"
    )]
    #[non_exhaustive]
    NoLoader {
        /// What the system said.
        cause: String,
    },
    /// No device can run the renderer.
    #[error(
        "no suitable Vulkan 1.3 device: {cause}; install or update your GPU's driver, or a software one (Debian: mesa-vulkan-drivers)"
    )]
    #[non_exhaustive]
    NoDevice {
        /// What is lacking.
        cause: String,
    },
    /// The device that was asked for is not there.
    #[error("no GPU matches {wanted:?}; choose by index or name from: {found}")]
    #[non_exhaustive]
    UnknownDevice {
        /// What was asked for.
        wanted: String,
        /// The devices that there are.
        found: String,
    },
    /// Validation was asked for and its layer is missing.
    #[error(
        "the Vulkan validation layer is missing; install it (Debian: vulkan-validationlayers), or point VK_LAYER_PATH at it"
    )]
    NoValidationLayer,
    /// The window cannot be drawn to.
    #[error("the window cannot be drawn to ({cause}); check that the display is still there")]
    #[non_exhaustive]
    Window {
        /// What is wrong with it.
        cause: String,
    },
    /// There is no window to present to.
    #[error("this GPU has no window; open it with `build_for_window`, or draw offscreen")]
    NoWindow,
    /// The driver gave up on the device.
    #[error(
        "the GPU was lost (its driver was reset, or a frame took too long); start again, with a lower quality or radius if it recurs"
    )]
    DeviceLost,
    /// The device, or its driver, has no memory left.
    #[error(
        "the GPU is out of memory; close other programs, or lower the mesh memory, the quality or the picture's size"
    )]
    OutOfMemory,
    /// The meshes do not fit [`Settings::mesh_memory`](crate::Settings::mesh_memory).
    #[error(
        "the mesh arena is full ({mib} MiB); lower the radius or the levels, or raise the mesh memory"
    )]
    #[non_exhaustive]
    ArenaFull {
        /// The arena's size.
        mib: u64,
    },
    /// Something is larger than the device allows, or is empty.
    #[error("{what} is {value}; on this device it must be from 1 to {max}")]
    #[non_exhaustive]
    Limit {
        /// What it is.
        what: &'static str,
        /// Its size.
        value: u64,
        /// The most that it can be.
        max: u64,
    },
    /// The pixels do not make a [`Texture`](crate::Texture).
    #[error("a texture must be square, with a side of 1, 2, 4 ... 256 pixels and 4 bytes a pixel")]
    #[non_exhaustive]
    BadTexture,
    /// A texture is for a block that the table lacks.
    #[error("there is a texture for block {}, which is not in the table of blocks", block.index())]
    #[non_exhaustive]
    UnknownBlock {
        /// Its id.
        block: farvox::BlockId,
    },
    /// A number in a [`View`](crate::View) is not finite, or is outside its range.
    #[error("the view's {rule}")]
    #[non_exhaustive]
    BadView {
        /// The field, and what it must be.
        rule: &'static str,
    },
    /// A model cannot be made.
    #[error("a model must {rule}")]
    #[non_exhaustive]
    BadModel {
        /// The rule that it breaks.
        rule: &'static str,
    },
    /// An instance cannot be drawn.
    #[error("instance {index} {rule}")]
    #[non_exhaustive]
    BadInstance {
        /// Its place in the list.
        index: usize,
        /// The rule that it breaks.
        rule: &'static str,
    },
    /// A picture was asked for before any was drawn offscreen.
    #[error("there is no picture to capture; draw one first")]
    NothingDrawn,
    /// A panic cut an earlier frame short, so the device lacks what that frame would have uploaded.
    #[error("an earlier frame ended in a panic; make a new renderer")]
    Interrupted,
    /// Any other failure of a Vulkan call.
    #[error("Vulkan failed with {0:?}; run with validation on to learn why")]
    Vulkan(vk::Result),
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
            | vk::Result::ERROR_OUT_OF_HOST_MEMORY
            | vk::Result::ERROR_TOO_MANY_OBJECTS => Self::OutOfMemory,
            vk::Result::ERROR_SURFACE_LOST_KHR => {
                Self::Window { cause: "its surface was lost".into() }
            }
            other => Self::Vulkan(other),
        }
    }
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) fn within_limit(what: &'static str, value: u64, max: u64) -> Result<()> {
    if (1..=max).contains(&value) { Ok(()) } else { Err(Error::Limit { what, value, max }) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lost_devices_and_exhausted_memory_are_named_with_a_remedy() {
        let text = |result| Error::from(result).to_string();
        assert!(text(vk::Result::ERROR_DEVICE_LOST).contains("GPU was lost"));
        assert!(text(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY).contains("lower the mesh memory"));
        assert!(text(vk::Result::ERROR_OUT_OF_HOST_MEMORY).contains("out of memory"));
    }
}
