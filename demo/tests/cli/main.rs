//! The `farvox` binary, run as a user runs it.

mod bad_input;
mod bench;
mod config;
#[cfg(target_os = "linux")]
mod desktop;
mod edit;
mod fly;
mod heightmap;
mod import;
mod light;
mod migrate;
mod nothing_lost;
#[cfg(unix)]
mod outputs;
mod packs;
mod run;
mod schematic;
#[cfg(target_os = "linux")]
mod serve;
mod shot;
mod states;
mod streams;
mod upgrade;
#[cfg(target_os = "linux")]
mod wayland;
#[cfg(target_os = "linux")]
mod window;
