//! The `farvox` binary, run as a user runs it.

mod bad_input;
mod config;
mod fly;
mod run;
mod shot;
#[cfg(target_os = "linux")]
mod window;
