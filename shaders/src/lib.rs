//! The GLSL of the Farvox renderer, and its SPIR-V.
//!
//! The SPIR-V is committed, so building needs no shader compiler. After editing the GLSL or the
//! [`constants`], run `cargo run -p farvox-shaders --features shaderc --example regenerate`.
#![forbid(unsafe_code)]

#[cfg(feature = "shaderc")]
mod compile;
pub mod constants;
mod shader;
mod sources;

pub use shader::{Shader, Shaders};
pub use sources::Sources;
