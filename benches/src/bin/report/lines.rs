//! What `farvox edit -` costs from a file, beside the same edits made through the library. Each
//! starts a world file and makes its edits durable.

use std::{
    fmt::Write,
    fs::{self, File},
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use cpu_time::ProcessTime;
use farvox::{Edit, Editor, Probe, Save, glam::IVec3};
use farvox_jobs::Pool;
use farvox_worldgen::Terrain;

use crate::page::Table;

const COUNTS: [usize; 3] = [100_000, 400_000, 1_600_000];
const RUNS: usize = 5;
const BLOCK: &str = "bricks";

pub fn table(farvox: &Path) -> Result<Table> {
    let head =
        ["Lines", "`edit -` (ms)", "Library (ms)", "Library, joined (ms)", "Over the faster"];
    let rows = COUNTS.into_iter().map(|count| row(farvox, count));
    Ok(Table::new("lines", &head, rows.collect::<Result<_>>()?))
}

fn row(farvox: &Path, count: usize) -> Result<Vec<String>> {
    let (terrain, mut rng) = (Terrain::new(1), fastrand::Rng::with_seed(1));
    let spawn = terrain.spawn().position().as_ivec3();
    let ground = Probe::new(terrain).ground(spawn.x, spawn.z)?.context("there is no ground")?;
    let anywhere = |_| spawn.with_y(ground) + IVec3::from([0; 3].map(|_| rng.i32(-256..256)));
    let (places, mut text) = (Vec::from_iter((0..count).map(anywhere)), String::new());
    for IVec3 { x, y, z } in &places {
        writeln!(text, "set {x},{y},{z} {BLOCK}")?;
    }
    let folder = tempfile::tempdir()?;
    let (lines, world) = (folder.path().join("lines"), folder.path().join("world"));
    fs::write(&lines, text)?;

    let contenders: [&dyn Fn() -> Result<f64>; 3] =
        [&|| command(farvox, &world, &lines), &|| library(&world, &places, false), &|| {
            library(&world, &places, true)
        }];
    let mut times = [[0.0; RUNS]; 3];
    for run in 0..RUNS {
        for (times, contender) in times.iter_mut().zip(contenders) {
            times[run] = contender()?;
            verify(&world, &places)?;
            fs::remove_file(&world)?;
        }
    }
    let medians = times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[RUNS / 2]
    });
    let ratio = format!("**{:.2}×**", medians[0] / medians[1].min(medians[2]));
    let cells = medians.map(|seconds| format!("{:.0}", seconds * 1e3));
    Ok([count.to_string()].into_iter().chain(cells).chain([ratio]).collect())
}

/// Seconds of CPU time, on all threads.
fn command(farvox: &Path, world: &Path, lines: &Path) -> Result<f64> {
    let (mut command, before) = (Command::new(farvox), children_time()?);
    command.args(["edit", "-", "--world"]).arg(world);
    let status = command.stdin(File::open(lines)?).stdout(Stdio::null()).status()?;
    ensure!(status.success(), "{command:?} failed");
    Ok(children_time()? - before)
}

/// Seconds of CPU time, on all threads.
fn library(world: &Path, places: &[IVec3], joined: bool) -> Result<f64> {
    let started = ProcessTime::now();
    let pool = Pool::builder().build()?;
    let mut editor = Editor::open(Terrain::new(1), Some(Save::create(world)?), &pool)?;
    let block = editor.blocks().find(BLOCK).context("the terrain lacks the block")?;
    let mut sets = places.iter().map(|&place| Edit::set(place, block));
    if joined {
        editor.edit(sets.collect())?;
    } else {
        sets.try_for_each(|set| editor.edit(set).map(drop))?;
    }
    editor.flush()?;
    drop((editor, pool));
    Ok(started.elapsed().as_secs_f64())
}

fn verify(world: &Path, places: &[IVec3]) -> Result<()> {
    let pool = Pool::builder().build()?;
    let editor = Editor::open(Terrain::new(1), Some(Save::open_read_only(world)?), &pool)?;
    let (mut probe, block) = (editor.probe(), editor.blocks().find(BLOCK));
    for &place in places.iter().rev().step_by(places.len() / 200) {
        ensure!(Some(probe.block(place)?) == block, "the block at {place} was not saved");
    }
    Ok(())
}

/// The CPU time of all the child processes that have ended, in seconds.
#[cfg(unix)]
fn children_time() -> Result<f64> {
    // SAFETY: `rusage` holds only integers, for which zero is a value.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: it only writes to `usage`.
    let status = unsafe { libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage) };
    ensure!(status == 0, std::io::Error::last_os_error());
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    Ok(seconds(usage.ru_utime) + seconds(usage.ru_stime))
}

#[cfg(not(unix))]
fn children_time() -> Result<f64> {
    anyhow::bail!("the CPU time of another process is measured only on Unix")
}
