//! Measures what Criterion cannot, and writes the tables and plots of `docs/performance.md`.
//! `scripts/bench` runs it.

mod bevy;
mod cases;
mod cores;
mod edits;
mod efficiency;
mod flights;
mod fly;
mod frames;
mod held;
mod instructions;
mod jobs;
mod light;
mod lines;
mod net;
mod page;
mod plot;
mod reads;
mod routes;
mod search;
mod settling;
mod sleeper;
mod streamer_share;
mod tiled;
mod top_speed;
mod viewers;
mod villages;
mod waits;

use std::{env, path::PathBuf, process::ExitCode};

use anyhow::{Context, Result, bail, ensure};

use crate::{fly::Builds, page::Table};

const USAGE: &str = "\
usage: report PART[,PART...] [FARVOX [RELEASE_FARVOX]] [--only TEXT] [--write DOCS_FOLDER]

Prints the tables of each part. FARVOX is the demo's binary, and RELEASE_FARVOX that of the first
release, to measure beside it.

  top-speed   the highest speed that keeps full detail; needs FARVOX
  flights     flights at fixed speeds, and loading; needs FARVOX
  lines       `farvox edit -` from a file, beside the library; needs FARVOX
  lit-world   settling, memory and top speed with light and without; needs FARVOX
  villages    settling and memory of `--generator villages` beside the terrain; needs FARVOX
  net         the traffic of joining a server, and what its clients cost it; needs FARVOX
  bevy        the plug-in beside bevy_voxel_world; FARVOX is the binary of bevy/bench
  instances   the frame thread's time for things that move; needs Vulkan
  cores       many simulated cores, and the streamer's share of the work
  live        settling, reads and edits in a live world
  viewers     a server's viewers
  waits       waits for jobs behind promises, on a small stack, and nested
  instructions
              the instructions of the smallest waits, by the number of workers; needs valgrind
  routes      no table: the options of `farvox fly` for each route of top-speed
  jobs, noise, mesh, light, stream, edit, save, import
              the results that `cargo bench` has left for that suite

  --only TEXT           measure only the rows of top-speed whose names contain TEXT
  --write DOCS_FOLDER   also replace those tables in performance.md, and their plots

FARVOX_SAMPLE names a Minecraft world, which is tiled into the route over imported land.";

const MEASUREMENTS: [&str; 14] = [
    "top-speed",
    "flights",
    "lines",
    "lit-world",
    "villages",
    "net",
    "bevy",
    "instances",
    "cores",
    "live",
    "viewers",
    "waits",
    "instructions",
    "routes",
];
const SUITES: [&str; 8] = ["jobs", "noise", "mesh", "light", "stream", "edit", "save", "import"];

#[derive(Default)]
struct Options {
    parts: Vec<String>,
    builds: Option<Builds>,
    only: String,
    docs: Option<PathBuf>,
}

impl Options {
    fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Self> {
        let (mut options, mut plain) = (Self::default(), Vec::new());
        while let Some(argument) = arguments.next() {
            let mut value =
                || arguments.next().with_context(|| format!("{argument} needs a value"));
            match argument.as_str() {
                "--only" => options.only = value()?,
                "--write" => options.docs = Some(value()?.into()),
                flag if flag.starts_with('-') => bail!("there is no option {flag}"),
                _ => plain.push(argument),
            }
        }
        ensure!((1..=3).contains(&plain.len()), "give the parts, and at most two binaries");
        options.parts = plain[0].split(',').map(String::from).collect();
        let release = plain.get(2).map(PathBuf::from);
        options.builds = plain.get(1).map(|current| Builds { current: current.into(), release });
        for part in options.parts.iter().map(String::as_str) {
            ensure!(
                MEASUREMENTS.contains(&part) || SUITES.contains(&part),
                "there is no part {part}"
            );
            if matches!(
                part,
                "top-speed" | "flights" | "lines" | "lit-world" | "villages" | "net" | "bevy"
            ) {
                options.builds()?;
            }
        }
        ensure!(
            options.only.is_empty() || options.docs.is_none(),
            "--write would drop the rows that --only leaves out; give one of them"
        );
        Ok(options)
    }

    fn builds(&self) -> Result<&Builds> {
        self.builds.as_ref().context("this part needs FARVOX, the binary to measure")
    }
}

fn main() -> Result<ExitCode> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    if arguments.first().is_some_and(|first| first == instructions::CHILD) {
        return instructions::child(&arguments[1..]).map(|()| ExitCode::SUCCESS);
    }
    let options = match Options::parse(arguments.into_iter()) {
        Ok(options) => options,
        Err(error) => {
            eprintln!("error: {error}\n\n{USAGE}");
            return Ok(ExitCode::from(2));
        }
    };
    for part in &options.parts {
        for table in measure(part, &options)? {
            println!("{}", table.text);
            if let Some(docs) = &options.docs {
                table.write(&docs.join("performance.md"))?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn measure(part: &str, options: &Options) -> Result<Vec<Table>> {
    match part {
        "top-speed" => top_speed::tables(options.builds()?, &options.only),
        "flights" => flights::tables(options.builds()?),
        "lines" => Ok(vec![lines::table(&options.builds()?.current)?]),
        "lit-world" => Ok(vec![light::world_table(&options.builds()?.current)?]),
        "villages" => Ok(vec![villages::table(&options.builds()?.current)?]),
        "net" => net::tables(&options.builds()?.current),
        "bevy" => Ok(vec![bevy::table(&options.builds()?.current)?]),
        "instances" => Ok(vec![light::instance_table()?]),
        "cores" => Ok(vec![cores::table()?, streamer_share::table()?]),
        "live" => {
            Ok([settling::table()?, reads::table()?].into_iter().chain(edits::tables()?).collect())
        }
        "viewers" => Ok(vec![viewers::table()?]),
        "waits" => waits::tables(),
        "instructions" => instructions::tables(),
        "routes" => routes::print().map(|()| Vec::new()),
        suite => cases::tables(suite, options.docs.as_deref()),
    }
}

/// Cargo's target folder, which holds this program.
fn target_folder() -> Result<PathBuf> {
    let program = env::current_exe()?;
    Ok(program.ancestors().nth(2).context("this program is not in a target folder")?.into())
}
