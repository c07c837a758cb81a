//! What the smallest waits cost the calling thread as workers are added, counted by callgrind.
//!
//! This program runs itself under callgrind, with [`CHILD`] as its first argument.

use std::{env, fs, hint::black_box, process::Command, thread, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use cpu_time::ProcessTime;
use farvox_jobs::Pool;

use crate::{frames::quantile, held::HeldWorkers, page::Table};

pub const CHILD: &str = "under-callgrind";

const WORKERS: [usize; 4] = [1, 4, 16, 64];
const SAMPLES: usize = 21;

type Operation = fn(&Pool) -> Result<()>;

const OPERATIONS: [(&str, Operation); 3] = [
    ("A scope with one job", |pool| Ok(pool.scope(|it| it.job("one").spawn(|_| ()).map(drop))?)),
    ("Spawn, then `Job::join`", |pool| Ok(pool.job("one").spawn(|_| ())?.join()?)),
    ("`Spawner::join`", |pool| {
        black_box(pool.join(|_| black_box(1), |_| black_box(2)));
        Ok(())
    }),
];

/// Only the first call finds the workers asleep. With them held, a mean also shows rare steps.
fn calls_in_a_sample(are_held: bool) -> u32 {
    if are_held { 256 } else { 1 }
}

pub fn tables() -> Result<Vec<Table>> {
    Ok(vec![table("instructions, held", true)?, table("instructions, asleep", false)?])
}

fn table(name: &str, are_held: bool) -> Result<Table> {
    let columns = WORKERS.map(|workers| count(workers, are_held));
    let columns = columns.into_iter().collect::<Result<Vec<_>>>()?;
    let row = |(operation, (label, _)): (usize, (&str, _))| {
        let counts = || columns.iter().map(|column| column[operation]);
        let ratio = counts().fold(0.0, f64::max) / counts().fold(f64::INFINITY, f64::min);
        let cells = counts().map(|count| format!("{count:.0}")).chain([format!("**{ratio:.2}×**")]);
        [label.into()].into_iter().chain(cells).collect()
    };
    let corner = if are_held { "Workers, all busy" } else { "Workers, all asleep" };
    let head = [corner.into()].into_iter().chain(WORKERS.map(|workers| workers.to_string()));
    let head: Vec<_> = head.chain(["Most ÷ least".into()]).collect();
    Ok(Table::new(name, &head, OPERATIONS.into_iter().enumerate().map(row).collect()))
}

/// The median instructions for one call of each operation.
fn count(workers: usize, are_held: bool) -> Result<Vec<f64>> {
    let folder = tempfile::tempdir()?;
    let output = Command::new("valgrind")
        .args(["--tool=callgrind", "--callgrind-out-file=counts", "--combine-dumps=yes"])
        // Collection is switched for each thread, so the workers' instructions are left out.
        .args(["--toggle-collect=farvox_counted", "--dump-after=farvox_counted"])
        .arg(env::current_exe()?)
        .args([CHILD, &workers.to_string(), &are_held.to_string()])
        .current_dir(&folder)
        .output()
        .context("cannot start valgrind; scripts/bench instructions installs it")?;
    ensure!(output.status.success(), "callgrind failed: {}", output.stderr.escape_ascii());

    let dumps = fs::read_to_string(folder.path().join("counts"))?;
    let totals = dumps.lines().filter_map(|line| line.strip_prefix("totals:")?.trim().parse().ok());
    // The dump at the program's end counts nothing.
    let mut totals: Vec<f64> = totals.filter(|&total| total > 0.0).collect();
    let expected = OPERATIONS.len() * SAMPLES;
    ensure!(totals.len() == expected, "callgrind gave {} counts, not {expected}", totals.len());
    let calls = f64::from(calls_in_a_sample(are_held));
    Ok(totals.chunks_mut(SAMPLES).map(|samples| quantile(samples, 0.5) / calls).collect())
}

/// What runs under callgrind. `arguments` are those after [`CHILD`].
pub fn child(arguments: &[String]) -> Result<()> {
    let [workers, are_held] = arguments else { bail!("run `report instructions` instead") };
    let (pool, are_held) = (Pool::builder().workers(workers.parse()?).build()?, are_held.parse()?);
    let _held = if are_held { Some(HeldWorkers::new(&pool)?) } else { None };
    for (_, operation) in OPERATIONS {
        (0..100).try_for_each(|_| operation(&pool))?;
        for _ in 0..SAMPLES {
            wait_until_idle()?;
            counted(&pool, black_box(operation), calls_in_a_sample(are_held))?;
        }
    }
    Ok(())
}

// SAFETY: no other symbol has this name.
#[unsafe(export_name = "farvox_counted")]
#[inline(never)]
fn counted(pool: &Pool, operation: Operation, calls: u32) -> Result<()> {
    black_box((0..calls).try_for_each(|_| operation(pool)))
}

/// Callgrind runs one thread at a time and slowly, so workers take long to fall asleep.
fn wait_until_idle() -> Result<()> {
    const PERIOD: Duration = Duration::from_millis(10);
    for _ in 0..1000 {
        let started = ProcessTime::now();
        thread::sleep(PERIOD);
        if started.elapsed() < PERIOD / 20 {
            return Ok(());
        }
    }
    bail!("the workers did not fall asleep")
}
