//! The plug-in in whole apps. Those that draw need a Vulkan driver.

mod apps;
mod depth;
mod examples;
mod physics;
mod pictures;
mod worlds;
