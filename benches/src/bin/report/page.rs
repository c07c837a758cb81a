//! Markdown tables, and their places in `docs/performance.md`.

use std::{fs, path::Path};

use anyhow::{Context, Result};

pub struct Table {
    /// The table stands between `<!-- NAME -->` and the next `<!-- end -->`.
    name: String,
    /// With a line that names the machine.
    pub text: String,
}

impl Table {
    pub fn new(name: &str, head: &[impl AsRef<str>], rows: Vec<Vec<String>>) -> Self {
        let rule = (0..head.len()).map(|column| if column == 0 { "---" } else { "--:" }.into());
        let head = head.iter().map(|cell| cell.as_ref().to_owned());
        let lines = [head.collect(), rule.collect()].into_iter().chain(rows);
        let lines: String = lines.map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
        Self { name: name.into(), text: format!("{lines}\n{}\n", machine()) }
    }

    /// Replaces this table in `page`, and leaves the rest as it is.
    pub fn write(&self, page: &Path) -> Result<()> {
        let mut text =
            fs::read_to_string(page).with_context(|| format!("cannot read {}", page.display()))?;
        let mark = format!("<!-- {} -->\n", self.name);
        let start =
            text.find(&mark).with_context(|| format!("the page has no {mark}"))? + mark.len();
        let length =
            text[start..].find("<!-- end -->").with_context(|| format!("{mark} has no end"))?;
        text.replace_range(start..start + length, &self.text);
        fs::write(page, text).with_context(|| format!("cannot write {}", page.display()))
    }
}

fn machine() -> String {
    let cpus = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name| {
        cpus.lines().find_map(|line| Some(line.strip_prefix(name)?.split_once(':')?.1.trim()))
    };
    let model = field("model name").unwrap_or(std::env::consts::ARCH);
    let model = model.split_once(" @").map_or(model, |(model, _clock)| model);
    let clock = field("cpu MHz").and_then(|mhz| mhz.parse::<f64>().ok());
    format!(
        "*On {} cores of {model}{}, {}, {}.*",
        std::thread::available_parallelism().map_or(1, usize::from),
        clock.map_or(String::new(), |mhz| format!(" at {:.2} GHz", mhz / 1e3)),
        farvox::Simd::detect().name().to_uppercase(),
        std::env::consts::OS,
    )
}
