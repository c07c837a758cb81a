//! The `farvox` command: a window, a picture or a flight through a streamed world.

// These macros panic if the stream is closed or full.
#![cfg_attr(not(test), deny(clippy::print_stderr, clippy::print_stdout))]

// First, so that every module has `log!`.
#[macro_use]
mod log;

mod bench;
mod blocks;
mod check;
mod cli;
mod edit;
mod files;
mod fly;
mod graphics;
mod import;
mod info;
mod join;
mod memory;
mod migrate;
mod output;
mod play;
mod presence;
mod progress;
mod query;
mod report;
mod scene;
mod serve;
mod shot;
mod signals;
mod source;
mod start;
mod textures;
mod upgrade;
mod villages;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use cli::{Cli, Command, Usage};
use farvox_render_vk::ValidationLog;

fn run() -> Result<()> {
    let Cli { command, mut options } = Cli::read()?;
    farvox_jobs::profile::start();
    farvox_jobs::profile::name_thread("frame");
    let log = ValidationLog::default();
    let gpu = graphics::builder(&options, &log);
    let command = command.unwrap_or(Command::Play);
    options.check_join(&command)?;
    let result = match command {
        Command::Play => play::run(options, gpu),
        Command::Shot(shot) => shot::run(&mut options, &shot, &gpu),
        Command::Fly(flight) => fly::run(&mut options, &flight, &gpu),
        Command::Bench(bench) => bench::run(options, &bench, &gpu),
        Command::Import(source) => import::run(&options, &source),
        Command::Info => info::run(&gpu),
        Command::Edit { words } => edit::run(&options, &words),
        Command::Query(query) => query::run(&options, &query),
        Command::Check { repair } => check::run(&options, repair),
        Command::Migrate(migrate) => migrate::run(&options, &migrate),
        Command::Serve(serve) => serve::run(&options, &serve),
        Command::Completions { shell } => files::print(&Cli::completions(shell)),
    };
    // Read last, once the device has closed, so that leaks are among them.
    let messages = log.messages();
    messages.iter().for_each(|message| log!("validation: {message}"));
    result?;
    ensure!(messages.is_empty(), "the validation layer reported {} problems", messages.len());
    Ok(())
}

fn main() -> ExitCode {
    files::survive_size_limits();
    let Err(error) = run() else { return ExitCode::SUCCESS };
    let remedy = match error.downcast_ref() {
        Some(farvox_render_vk::Error::ArenaFull { .. }) => " (--radius, --levels, --mesh-memory)",
        Some(farvox_render_vk::Error::OutOfMemory) => " (--mesh-memory, --quality, --size)",
        Some(
            farvox_render_vk::Error::NoLoader { .. } | farvox_render_vk::Error::NoDevice { .. },
        ) => ". `farvox fly --renderer none` and `farvox bench --renderer none` run without Vulkan",
        _ => "",
    };
    log!("error: {error:#}{remedy}");
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}
