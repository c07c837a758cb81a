//! Writes the tables and plots of `docs/performance.md`. `scripts/bench` runs it.
//!
//! Usage: `report CRITERION_FOLDER FARVOX_BINARY DOCS_FOLDER`. Each table replaces what stands
//! between `<!-- NAME -->` and the next `<!-- end -->`. With no arguments it only prints the tables
//! of live edits and of viewers.

mod cases;
mod flights;
mod live;
mod plot;

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    if arguments.is_empty() {
        println!("{}\n{}", live::edits()?, live::viewers()?);
        return Ok(());
    }
    let [criterion, farvox, docs] = &arguments
        .try_into()
        .ok()
        .context("usage: report CRITERION_FOLDER FARVOX_BINARY DOCS_FOLDER")?;
    let page = docs.join("performance.md");
    let mut text =
        fs::read_to_string(&page).with_context(|| format!("cannot read {}", page.display()))?;

    let cases = cases::read(criterion)?;
    for suite in ["jobs", "noise", "mesh", "stream", "edit", "save", "import"] {
        let cases: Vec<_> = cases.iter().filter(|case| case.suite == suite).collect();
        anyhow::ensure!(!cases.is_empty(), "the {suite} suite has no results; run scripts/bench");
        if cases.iter().filter(|case| case.lead().is_some()).count() > 1 {
            plot::write(&docs.join(format!("images/bench-{suite}.svg")), &cases)?;
        }
        replace(&mut text, suite, &cases::table(&cases))?;
    }
    replace(&mut text, "flights", &flights::table(farvox)?)?;
    replace(&mut text, "live edits", &live::edits()?)?;
    replace(&mut text, "viewers", &live::viewers()?)?;
    replace(&mut text, "machine", &machine())?;
    Ok(fs::write(page, text)?)
}

fn replace(text: &mut String, name: &str, content: &str) -> Result<()> {
    let mark = format!("<!-- {name} -->\n");
    let start = text.find(&mark).with_context(|| format!("the page has no {mark}"))? + mark.len();
    let length =
        text[start..].find("<!-- end -->").with_context(|| format!("{mark} has no end"))?;
    text.replace_range(start..start + length, content);
    Ok(())
}

fn machine() -> String {
    let cpus = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name| {
        cpus.lines().find_map(|line| Some(line.strip_prefix(name)?.split_once(':')?.1.trim()))
    };
    let model = field("model name").unwrap_or(std::env::consts::ARCH);
    let clock = field("cpu MHz").and_then(|mhz| mhz.parse::<f64>().ok());
    format!(
        "Measured on {} cores of {model}{}, with {}, on {}.\n",
        std::thread::available_parallelism().map_or(1, usize::from),
        clock.map_or(String::new(), |mhz| format!(" at {:.2} GHz", mhz / 1e3)),
        farvox::Simd::detect().name().to_uppercase(),
        std::env::consts::OS,
    )
}

/// A Markdown table.
fn table(head: Vec<String>, rows: Vec<Vec<String>>) -> String {
    let rule =
        (0..head.len()).map(|column| if column == 0 { "---" } else { "--:" }.to_owned()).collect();
    [head, rule]
        .into_iter()
        .chain(rows)
        .map(|cells| format!("| {} |\n", cells.join(" | ")))
        .collect()
}
