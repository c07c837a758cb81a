//! Reads and tabulates Criterion's results.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::{efficiency::sweep_threads, jobs, page::Table, plot};

pub struct Case {
    pub suite: String,
    pub name: String,
    /// Each contender's median, in nanoseconds for one element.
    pub times: BTreeMap<String, f64>,
}

pub fn is_ours(contender: &str) -> bool {
    contender.starts_with("farvox")
}

impl Case {
    /// How many times faster than its fastest peer `farvox` is.
    pub fn lead(&self) -> Option<f64> {
        let peers = self.times.iter().filter(|(name, _)| !is_ours(name));
        Some(peers.map(|(_, &time)| time).reduce(f64::min)? / self.times.get("farvox")?)
    }
}

/// The tables of one suite. With `docs`, it also writes the suite's plot there.
pub fn tables(suite: &str, docs: Option<&Path>) -> Result<Vec<Table>> {
    let cases = read(&crate::target_folder()?.join("criterion"))?;
    let cases: Vec<_> = cases.iter().filter(|case| case.suite == suite).collect();
    ensure!(!cases.is_empty(), "the {suite} suite has no results; run scripts/bench {suite}");
    let bars: Vec<_> = cases.iter().copied().filter(|case| sweep_threads(case).is_none()).collect();
    if let Some(docs) = docs
        && bars.iter().filter(|case| case.lead().is_some()).count() > 1
    {
        plot::write(&docs.join(format!("images/bench-{suite}.svg")), &bars)?;
    }
    if suite == "jobs" {
        return jobs::tables(&cases, docs);
    }
    let ratios = (suite == "stream").then(|| stream_ratios(&cases));
    Ok([table(suite, &cases)].into_iter().chain(ratios).collect())
}

fn read(folder: &Path) -> Result<Vec<Case>> {
    let mut cases = BTreeMap::<String, BTreeMap<String, f64>>::new();
    let folders = |path: &Path| -> Result<Vec<_>> {
        let entries =
            fs::read_dir(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(entries.flatten().map(|entry| entry.path()).filter(|path| path.is_dir()).collect())
    };
    for group in folders(folder)? {
        for results in
            folders(&group)?.into_iter().map(|path| path.join("new")).filter(|path| path.is_dir())
        {
            let json = |name| -> Result<Value> {
                Ok(serde_json::from_slice(&fs::read(results.join(name))?)?)
            };
            let (benchmark, estimates) = (json("benchmark.json")?, json("estimates.json")?);
            let text =
                |key| benchmark[key].as_str().map(str::to_owned).context("a benchmark has no id");
            let median = estimates["median"]["point_estimate"]
                .as_f64()
                .context("a benchmark has no median")?;
            let elements = benchmark["throughput"]["Elements"].as_f64().unwrap_or(1.0);
            cases
                .entry(text("group_id")?)
                .or_default()
                .insert(text("function_id")?, median / elements);
        }
    }
    let case = |(id, times): (String, _)| {
        let (suite, name) = id.split_once('/')?;
        Some(Case { suite: suite.into(), name: name.into(), times })
    };
    Ok(cases.into_iter().filter_map(case).collect())
}

/// Three significant digits and a unit.
pub fn duration(nanoseconds: f64) -> String {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    let (scale, unit) =
        units.into_iter().find(|&(scale, _)| nanoseconds >= scale).unwrap_or((1.0, "ns"));
    let value = nanoseconds / scale;
    format!("{value:.*} {unit}", (2.0 - value.log10().floor()).clamp(0.0, 3.0) as usize)
}

fn table(suite: &str, cases: &[&Case]) -> Table {
    let mut contenders: Vec<_> = cases.iter().flat_map(|case| case.times.keys()).collect();
    contenders.sort_by_key(|name| (!is_ours(name), *name));
    contenders.dedup();
    let head = ["Case", "Lead"]
        .map(String::from)
        .into_iter()
        .chain(contenders.iter().map(|name| format!("`{name}`")));
    let row = |case: &&Case| {
        let lead = case.lead().map_or(String::new(), |lead| format!("**{lead:.2}×**"));
        let times = contenders
            .iter()
            .map(|&name| case.times.get(name).copied().map_or(String::new(), duration));
        [format!("`{}`", case.name), lead].into_iter().chain(times).collect()
    };
    Table::new(suite, &head.collect::<Vec<_>>(), cases.iter().map(row).collect())
}

/// Splits the ratio to `stock` into what the kernels give and what the scheduling does.
fn stream_ratios(cases: &[&Case]) -> Table {
    let head = [
        "Case",
        "Kernels: `stock` ÷ `rayon`",
        "Scheduling: `rayon` ÷ `farvox`",
        "Both: `stock` ÷ `farvox`",
    ];
    let row = |case: &&Case| {
        let time = |name| case.times.get(name).copied();
        let (stock, rayon, ours) = (time("stock")?, time("rayon")?, time("farvox")?);
        let ratios = [stock / rayon, rayon / ours, stock / ours].map(|it| format!("{it:.2}×"));
        Some([format!("`{}`", case.name)].into_iter().chain(ratios).collect())
    };
    Table::new("stream ratios", &head, cases.iter().filter_map(row).collect())
}
