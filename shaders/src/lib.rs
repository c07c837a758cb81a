//! The GLSL of the Farvox renderer, and its SPIR-V.
//!
//! The SPIR-V is committed, so building needs no shader compiler. After editing the GLSL or
//! `constants.rs`, run `cargo run -p farvox-shaders --features shaderc --example regenerate`.
//!
//! This crate is a part of the renderer, and any of it may change in any release. The demo uses it
//! to reload shaders while it runs: [`Sources::read`], then `Sources::compile` with the feature
//! `shaderc`.
#![forbid(unsafe_code)]
// These macros panic if the stream is closed or full.
#![cfg_attr(not(test), deny(clippy::print_stderr, clippy::print_stdout))]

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
