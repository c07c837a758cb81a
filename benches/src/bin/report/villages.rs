//! What the decorators of `--generator villages` cost.

use std::path::Path;

use anyhow::Result;

use crate::{
    fly::{self, Column},
    frames::quantile,
    page::Table,
};

const RUNS: usize = 21;
/// Two places of seed 1.
const PLACES: [(&str, &str); 2] = [("a village", "4880,78,53642"), ("the shore", "2880,72,55872")];

/// Runs of the two generators take turns.
pub fn table(farvox: &Path) -> Result<Table> {
    let mut rows = Vec::new();
    for (name, pos) in PLACES {
        let mut reports = [Vec::new(), Vec::new()];
        for _ in 0..RUNS {
            for (reports, generator) in reports.iter_mut().zip(["terrain", "villages"]) {
                let options =
                    format!("--threads 1 --seconds 0.05 --pos {pos} --generator {generator}");
                reports.push(fly::run(farvox, &[], &options)?);
            }
        }
        for column in [Column::SETTLE, Column::MEMORY] {
            let [bare, full] = reports.each_ref().map(|it| column.median(it).unwrap_or(f64::NAN));
            // The machine's speed drifts, so each run is compared with the one before it.
            let pair = |n: usize| {
                Some(column.median(&reports[1][n..=n])? / column.median(&reports[0][n..=n])?)
            };
            let ratio = format!(
                "**{:.2}×**",
                quantile(&mut Vec::from_iter((0..RUNS).filter_map(pair)), 0.5)
            );
            rows.push(vec![
                format!("{}, {name}", column.name()),
                format!("{bare:.0}"),
                format!("{full:.0}"),
                ratio,
            ]);
        }
    }
    Ok(Table::new("villages", &["", "terrain", "villages", "Ratio"], rows))
}
