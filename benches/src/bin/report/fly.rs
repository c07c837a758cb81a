//! Runs `farvox fly` with no renderer, and reads its report.

use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// The demo's binaries.
pub struct Builds {
    pub current: PathBuf,
    pub release: Option<PathBuf>,
}

/// A table's column: a heading, a place in the report, a factor and the decimals to show.
#[derive(Clone, Copy)]
pub struct Column(&'static str, &'static str, f64, usize);

impl Column {
    pub const FULL_DETAIL: Self =
        Self("Full detail p01 (blocks)", "/full_detail_blocks/p01", 1.0, 0);
    pub const UPDATE_CPU: Self = Self("Update CPU p99 (ms)", "/update_cpu_ms/p99", 1.0, 3);
    pub const UPDATE_WALL: Self = Self("Update wall max (ms)", "/update_wall_ms/max", 1.0, 2);
    pub const FLIGHT_BUSY: Self = Self("Workers busy (%)", "/flight_busy_share", 100.0, 0);
    pub const FIRST_HORIZON: Self = Self("First horizon (ms)", "/first_horizon_ms", 1.0, 0);
    pub const SETTLE: Self = Self("Settle (ms)", "/settle_ms", 1.0, 0);
    pub const SETTLE_BUSY: Self = Self("Worker busy (%)", "/settle_busy_share", 100.0, 1);
    pub const MEMORY: Self =
        Self("Peak memory (MiB)", "/peak_rss_bytes", 1.0 / (1 << 20) as f64, 0);

    /// The headings of a table whose rows have a name and then `columns`.
    pub fn head(first: &'static str, columns: &[Self]) -> Vec<&'static str> {
        [first].into_iter().chain(columns.iter().map(|column| column.0)).collect()
    }

    pub fn name(self) -> &'static str {
        self.0
    }

    /// The median over `reports`, unless they lack the field.
    pub fn median(self, reports: &[Report]) -> Option<f64> {
        let Self(_, place, factor, _) = self;
        let mut values: Vec<_> = reports.iter().filter_map(|report| report.get(place)).collect();
        (!values.is_empty()).then(|| crate::frames::quantile(&mut values, 0.5) * factor)
    }

    pub fn cell(self, reports: &[Report]) -> String {
        self.median(reports).map_or(String::new(), |median| format!("{median:.*}", self.3))
    }
}

pub struct Report(Value);

impl Report {
    /// The number at a JSON pointer.
    pub fn get(&self, place: &str) -> Option<f64> {
        self.0.pointer(place)?.as_f64()
    }
}

/// Flies `route` with `options`, which are separated by spaces.
pub fn run(farvox: &Path, route: &[OsString], options: &str) -> Result<Report> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("report.json");
    let mut fly = Command::new(farvox);
    fly.args(["fly", "--renderer", "none", "--report"]).arg(&file);
    let output = fly.args(route).args(options.split_whitespace()).output();
    let output = output.with_context(|| format!("cannot run {}", farvox.display()))?;
    ensure!(output.status.success(), "{fly:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(Report(serde_json::from_slice(&fs::read(&file)?)?))
}
