//! Flights at fixed speeds over the first land route, on one worker, and the loading before them.

use std::{ffi::OsString, path::Path};

use anyhow::Result;

use crate::{
    fly::{self, Builds, Column, Report},
    page::Table,
    routes::LAND,
};

/// The options of each row, and whether the release is measured too. The fastest flights end where
/// the land does.
const FLIGHTS: [(&str, bool); 12] = [
    ("--speed 120", true),
    ("--speed 1200", true),
    ("--speed 120 --fade 0.3", false),
    ("--speed 1200 --fade 0.3", false),
    ("--speed 2400 --seconds 6.6", false),
    ("--speed 4800 --seconds 3.3", false),
    ("--speed 1200 --route circle", false),
    ("--speed 1200 --route circle --seconds 100", false),
    ("--speed 1200 --fps 4", false),
    ("--route teleport", false),
    ("--levels 4", false),
    ("--levels 12", false),
];
const FLIGHT_COLUMNS: [Column; 5] = [
    Column::FULL_DETAIL,
    Column::UPDATE_CPU,
    Column::UPDATE_WALL,
    Column::FLIGHT_BUSY,
    Column::MEMORY,
];

const LOADS: [(&str, bool); 3] =
    [("--levels 4", false), ("--levels 8", true), ("--levels 12", false)];
const LOAD_COLUMNS: [Column; 3] = [Column::FIRST_HORIZON, Column::SETTLE, Column::SETTLE_BUSY];
const LOAD_RUNS: usize = 7;

struct Row<'a> {
    name: String,
    farvox: &'a Path,
    options: &'static str,
    reports: Vec<Report>,
}

impl Row<'_> {
    fn fly(&mut self, route: &[OsString], more_options: &str) -> Result<()> {
        let options = format!("--threads 1 {} {more_options}", self.options);
        self.reports.push(fly::run(self.farvox, route, &options)?);
        Ok(())
    }
}

pub fn tables(builds: &Builds) -> Result<Vec<Table>> {
    let route = LAND[0].options()?;
    let (mut flights, mut loads) = (rows(builds, &FLIGHTS), rows(builds, &LOADS));
    for row in &mut flights {
        eprintln!("flying {}", row.name);
        row.fly(&route, "")?;
    }
    for _ in 0..LOAD_RUNS {
        loads.iter_mut().try_for_each(|row| row.fly(&route, "--seconds 0.05"))?;
    }
    Ok(vec![table("flights", &FLIGHT_COLUMNS, flights), table("loading", &LOAD_COLUMNS, loads)])
}

fn rows<'a>(builds: &'a Builds, cases: &[(&'static str, bool)]) -> Vec<Row<'a>> {
    let mut rows = Vec::new();
    for &(options, with_release) in cases {
        let row = |name, farvox| Row { name, farvox, options, reports: Vec::new() };
        rows.push(row(format!("`{options}`"), builds.current.as_path()));
        let release = builds.release.as_deref().filter(|_| with_release);
        rows.extend(release.map(|farvox| row(format!("`{options}`, the release"), farvox)));
    }
    rows
}

fn table(name: &str, columns: &[Column], rows: Vec<Row>) -> Table {
    let cells = |row: Row| {
        let figures = columns.iter().map(|column| column.cell(&row.reports));
        [row.name].into_iter().chain(figures).collect()
    };
    Table::new(name, &Column::head("Options", columns), rows.into_iter().map(cells).collect())
}
