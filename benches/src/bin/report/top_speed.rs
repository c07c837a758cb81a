//! The highest speed at which full detail holds over a whole route.

use std::{ffi::OsString, path::Path};

use anyhow::{Result, ensure};

use crate::{
    fly::{self, Builds, Column, Report},
    page::Table,
    routes::{LAND, LENGTH},
    search::Search,
    tiled,
};

/// The least p01 of `full_detail_blocks` that passes.
const FULL_DETAIL: f64 = 128.0;
/// The width of level 0's range. A median beyond it was measured to nothing: the release takes
/// space that no node covers for full detail.
const ABSURD: f64 = 576.0;

/// Where the searches start, for the current build and for the release. They change only how many
/// flights a search takes.
const LAND_GUESSES: [f64; 2] = [4_000.0, 1_600.0];
const IMPORTED_GUESSES: [f64; 2] = [2_800.0, 900.0];
const SECOND_WORKER_GUESS: f64 = 1.4;

const COLUMNS: [Column; 3] = [Column::UPDATE_CPU, Column::UPDATE_WALL, Column::FLIGHT_BUSY];

/// One build's search on one route.
struct Contender<'a> {
    label: &'static str,
    farvox: &'a Path,
    workers: usize,
    search: Search,
    /// Of the fastest flight that passed.
    report: Option<Report>,
}

impl<'a> Contender<'a> {
    fn new(label: &'static str, farvox: &'a Path, workers: usize, guess: f64) -> Self {
        Self { label, farvox, workers, search: Search::new(guess), report: None }
    }

    /// Flies the search's next flight, and says whether there was one.
    fn fly(&mut self, name: &str, route: &[OsString]) -> Result<bool> {
        let Some(speed) = self.search.next_speed() else { return Ok(false) };
        let (workers, seconds) = (self.workers, LENGTH / speed);
        let options = format!("--threads {workers} --speed {speed} --seconds {seconds}");
        let report = fly::run(self.farvox, route, &options)?;
        let [p01, p50] = ["p01", "p50"]
            .map(|rank| report.get(&format!("/full_detail_blocks/{rank}")).unwrap_or(f64::NAN));
        let passed = p01 >= FULL_DETAIL && p50 <= ABSURD;
        let verdict = if passed { "passes" } else { "fails" };
        eprintln!("{name}, {}: {speed} {verdict}, with p01 {p01:.0} and p50 {p50:.0}", self.label);
        self.search.record(passed);
        if passed {
            self.report = Some(report);
        }
        Ok(true)
    }
}

/// The top speeds, and what the flights at those speeds cost, for the rows that contain `only`.
pub fn tables(builds: &Builds, only: &str) -> Result<Vec<Table>> {
    let mut rows = Rows { builds, only, speeds: Vec::new(), costs: Vec::new() };
    let mut guesses = LAND_GUESSES;
    for land in LAND {
        let [one, two] = ["one worker", "two workers"].map(|it| format!("{}, {it}", land.name()));
        let [mut speed, mut release] = [None; 2];
        if rows.wants(&one) {
            let route = land.options()?;
            [speed, release] = rows.one_worker(&one, &route, Some(&route), guesses)?;
        }
        guesses = [speed.unwrap_or(guesses[0]), release.unwrap_or(guesses[1])];
        if rows.wants(&two) {
            rows.two_workers(&two, &land.options()?, guesses[0] * SECOND_WORKER_GUESS, speed)?;
        }
    }
    let imported = "Imported, one worker";
    if rows.wants(imported) {
        if let Some(route) = tiled::options(&builds.current)? {
            let release = builds.release.as_deref().filter(|it| tiled::tiler(it).exists());
            let old_route = release.map(tiled::options).transpose()?.flatten();
            rows.one_worker(imported, &route, old_route.as_deref(), IMPORTED_GUESSES)?;
        } else {
            let note = format!("not measured without `{}`", tiled::SAMPLE);
            rows.speeds.push([imported, &note, "", "", ""].map(String::from).into());
        }
    }
    ensure!(!rows.speeds.is_empty(), "no row contains \"{only}\"; one is \"Seed 1, one worker\"");
    let head = ["Route", "Top speed (blocks/s)", "The release's", "÷ release", "÷ one worker"];
    Ok(vec![
        Table::new("top speed", &head, rows.speeds),
        Table::new("at top speed", &Column::head("Route", &COLUMNS), rows.costs),
    ])
}

/// The top speeds of one worker on a route. The two searches take turns.
pub fn without_and_with_light(
    farvox: &Path,
    name: &str,
    route: &[OsString],
) -> Result<[Option<f64>; 2]> {
    let [mut off, mut on] = ["--light=off", "--light=on"].map(|flag| {
        (Contender::new(flag, farvox, 1, LAND_GUESSES[0]), [route, &[flag.into()]].concat())
    });
    while off.0.fly(name, &off.1)? | on.0.fly(name, &on.1)? {}
    Ok([off, on].map(|it| it.0.search.best()))
}

struct Rows<'a> {
    builds: &'a Builds,
    only: &'a str,
    speeds: Vec<Vec<String>>,
    costs: Vec<Vec<String>>,
}

impl Rows<'_> {
    fn wants(&self, name: &str) -> bool {
        name.to_lowercase().contains(&self.only.to_lowercase())
    }

    /// The builds take turns, so that both meet the same state of the machine.
    fn one_worker(
        &mut self,
        name: &str,
        route: &[OsString],
        release_route: Option<&[OsString]>,
        guesses: [f64; 2],
    ) -> Result<[Option<f64>; 2]> {
        let mut current = Contender::new("this build", &self.builds.current, 1, guesses[0]);
        let release = self.builds.release.as_deref().zip(release_route);
        let mut release = release
            .map(|(farvox, route)| (Contender::new("release", farvox, 1, guesses[1]), route));
        while current.fly(name, route)?
            | release.as_mut().map_or(Ok(false), |(release, route)| release.fly(name, route))?
        {
        }
        let release = release.map(|(release, _)| release.search.best());
        let speeds = [current.search.best(), release.flatten()];
        let cells = [release.map_or(String::new(), speed), ratio(speeds), String::new()];
        self.push(name, &current, cells);
        Ok(speeds)
    }

    fn two_workers(
        &mut self,
        name: &str,
        route: &[OsString],
        guess: f64,
        one_worker: Option<f64>,
    ) -> Result<()> {
        let mut current = Contender::new("this build", &self.builds.current, 2, guess);
        while current.fly(name, route)? {}
        let gain = ratio([current.search.best(), one_worker]);
        self.push(name, &current, [String::new(), String::new(), gain]);
        Ok(())
    }

    fn push(&mut self, name: &str, current: &Contender, comparisons: [String; 3]) {
        let first = [name.into(), speed(current.search.best())];
        self.speeds.push(first.into_iter().chain(comparisons).collect());
        let costs = COLUMNS.map(|column| column.cell(current.report.as_slice()));
        self.costs.push([name.into()].into_iter().chain(costs).collect());
    }
}

fn speed(best: Option<f64>) -> String {
    best.map_or("none".into(), |speed| speed.to_string())
}

fn ratio([speed, other]: [Option<f64>; 2]) -> String {
    speed.zip(other).map_or(String::new(), |(speed, other)| format!("**{:.2}×**", speed / other))
}
