//! The Vulkan back end of Farvox.
