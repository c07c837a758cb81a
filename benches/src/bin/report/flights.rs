//! Flies the demo with one worker and no renderer, and tabulates its reports.

use std::{
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

const FLIGHTS: [&str; 10] = [
    "--speed 120",
    "--speed 1200",
    "--speed 2400",
    "--speed 3600",
    "--speed 1200 --route circle",
    "--speed 1200 --route circle --seconds 100",
    "--speed 1200 --fps 4",
    "--route teleport",
    "--levels 4",
    "--levels 12",
];

/// A heading, a place in the report, a factor and the decimals to show.
const COLUMNS: [(&str, &str, f64, usize); 6] = [
    ("Full detail p01 (blocks)", "/full_detail_blocks/p01", 1.0, 0),
    ("Update CPU p99 (ms)", "/update_cpu_ms/p99", 1.0, 2),
    ("First horizon (ms)", "/first_horizon_ms", 1.0, 0),
    ("Settle (ms)", "/settle_ms", 1.0, 0),
    ("Worker busy while settling (%)", "/settle_busy_share", 100.0, 1),
    ("Peak memory (MiB)", "/peak_rss_bytes", 1.0 / (1 << 20) as f64, 0),
];

pub fn table(farvox: &Path) -> Result<String> {
    let file = farvox.with_file_name("flight.json");
    let row = |options: &str| -> Result<Vec<String>> {
        eprintln!("flying with {options}");
        let mut fly = Command::new(farvox);
        fly.args(["fly", "--renderer", "none", "--threads", "1", "--report"]).arg(&file);
        let status = fly.args(options.split(' ')).stdout(Stdio::null()).status();
        ensure!(
            status.with_context(|| format!("cannot run {}", farvox.display()))?.success(),
            "the flight failed"
        );
        let report: Value = serde_json::from_slice(&std::fs::read(&file)?)?;
        let cells = COLUMNS.map(|(_, place, factor, decimals)| {
            let value = report.pointer(place).and_then(Value::as_f64);
            value.map_or(String::new(), |value| format!("{:.decimals$}", value * factor))
        });
        Ok([format!("`{options}`")].into_iter().chain(cells).collect())
    };
    let head = ["Options"].into_iter().chain(COLUMNS.map(|column| column.0)).map(String::from);
    Ok(crate::table(head.collect(), FLIGHTS.into_iter().map(row).collect::<Result<_>>()?))
}
