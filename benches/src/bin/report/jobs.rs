//! The tables of the `jobs` suite, each of which compares like with like.

use std::path::Path;

use anyhow::Result;

use crate::{
    cases::{Case, duration},
    efficiency,
    page::Table,
};

const GRAPH_CASES: [&str; 8] = [
    "independent",
    "chain",
    "wavefront",
    "stencil",
    "stale",
    "wavefront_busy",
    "five_stage",
    "update",
];
/// Other systems' own interfaces for graphs.
const GRAPHS: &[&str] = &["taskflow", "taskflow_async", "onetbb_flow", "onetbb_light", "choir"];
const SPAWNS: &[&str] = &["rayon", "bevy_tasks"];
const COUNTERS: &[&str] = &["rayon", "bevy_tasks", "onetbb_tasks"];
const LOOPS: &[&str] = &["rayon_loop", "onetbb_loop"];
const ONETBB: &[&str] = &["onetbb_invoke", "onetbb_tasks", "onetbb_flow", "onetbb_light"];

/// With `docs`, it also writes the plot of efficiency there.
pub fn tables(cases: &[&Case], docs: Option<&Path>) -> Result<Vec<Table>> {
    let efficiency = efficiency::table(cases, docs)?;
    let others = [handles(cases), fork_join(cases), batches(cases), quiet(cases)];
    Ok(efficiency.into_iter().chain(others).collect())
}

fn handles(cases: &[&Case]) -> Table {
    let row = |label: String, case: &Case, peers| {
        let ours = case.times.get("farvox_singly")?;
        let (peer, time) = fastest(case, peers)?;
        Some(vec![label, duration(*ours), format!("`{peer}`"), duration(time), lead(time / ours)])
    };
    let graphs = named(cases, &GRAPH_CASES).filter_map(|case| row(label(case), case, GRAPHS));
    let spawns = named(cases, &["update"])
        .filter_map(|case| row("`update`, against plain spawns".into(), case, SPAWNS));
    let head = ["Case", "`farvox_singly`", "Fastest peer", "Its time", "Lead"];
    Table::new("jobs with handles", &head, graphs.chain(spawns).collect())
}

fn fork_join(cases: &[&Case]) -> Table {
    let row = |case| row_with_lead(case, &[&["farvox"], &["rayon"], ONETBB, &["taskflow"]]);
    let rows = named(cases, &["fib", "quicksort", "nqueens", "rerun"]).map(row);
    let head = ["Case", "`farvox`", "`rayon`", "oneTBB's best", "`taskflow`", "Lead"];
    Table::new("fork-join and rerun", &head, rows.collect())
}

fn batches(cases: &[&Case]) -> Table {
    let row = |case: &Case| {
        let (extended, by_member): (&[_], &[_]) = match case.name.as_str() {
            "stale" => (&[], &["farvox"]),
            "update" => (&["farvox_batched"], &[]),
            _ => (&["farvox"], &["farvox_by_member"]),
        };
        let larger = cases.iter().find(|larger| larger.name == format!("{}_10x", case.name));
        vec![
            label(case),
            cell(case, extended),
            larger.map_or(String::new(), |larger| cell(larger, extended)),
            cell(case, by_member),
            cell(case, COUNTERS),
            cell(case, LOOPS),
        ]
    };
    let head = ["Case", "Batch", "10× as large", "By member", "Floor: counters", "Floor: loop"];
    Table::new("batches", &head, named(cases, &GRAPH_CASES).map(row).collect())
}

fn quiet(cases: &[&Case]) -> Table {
    let row = |case| row_with_lead(case, &[&["farvox"], &["rayon"]]);
    let rows = named(cases, &["wake", "idle_cpu", "trickle_cpu"]).map(row);
    Table::new("wake and idle", &["Case", "`farvox`", "`rayon`", "Lead"], rows.collect())
}

/// Those of `names` that have results, in that order.
fn named<'a>(cases: &[&'a Case], names: &[&str]) -> impl Iterator<Item = &'a Case> {
    names.iter().filter_map(|name| cases.iter().copied().find(|case| case.name == *name))
}

fn fastest<'a>(case: &Case, contenders: &[&'a str]) -> Option<(&'a str, f64)> {
    let times = contenders.iter().filter_map(|&name| Some((name, *case.times.get(name)?)));
    times.min_by(|a, b| a.1.total_cmp(&b.1))
}

fn row_with_lead(case: &Case, columns: &[&[&str]]) -> Vec<String> {
    let times = columns.iter().map(|contenders| cell(case, contenders));
    [label(case)]
        .into_iter()
        .chain(times)
        .chain([case.lead().map_or(String::new(), lead)])
        .collect()
}

/// The time of the fastest of `contenders`, if any of them ran.
fn cell(case: &Case, contenders: &[&str]) -> String {
    fastest(case, contenders).map_or(String::new(), |(_, time)| duration(time))
}

fn label(case: &Case) -> String {
    format!("`{}`", case.name)
}

fn lead(ratio: f64) -> String {
    format!("**{ratio:.2}×**")
}
