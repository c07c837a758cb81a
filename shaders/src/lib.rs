//! The GLSL of the Farvox renderer, and its SPIR-V.
//!
//! The SPIR-V is committed, so building needs no shader compiler. After editing the GLSL or
//! `constants.rs`, run `cargo run -p farvox-shaders --features shaderc --example regenerate`.
//!
//! An application needs this crate only to reload shaders while it runs: [`Sources::read`], then
//! `Sources::compile` with the feature `shaderc`, then the renderer's `set_shaders`. What the GLSL
//! shares with the renderer may change in any release.
#![forbid(unsafe_code)]

#[cfg(feature = "shaderc")]
mod compile;
#[doc(hidden)]
pub mod constants;
mod shader;
mod sources;

#[cfg(feature = "shaderc")]
pub use compile::CompileError;
#[doc(hidden)]
pub use shader::Shader;
pub use shader::Shaders;
pub use sources::Sources;
