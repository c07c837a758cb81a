//! Each system's efficiency on the stencil by the size of a job, from the `jobs` suite's sweep.

use std::path::Path;

use anyhow::{Result, ensure};
use plotters::prelude::*;

use crate::{
    cases::{Case, duration, is_ours},
    page::Table,
};

/// Each contender, what it stands for, and its colour.
const SYSTEMS: [(&str, &str, RGBColor); 7] = [
    ("farvox_singly", "Farvox, jobs with handles", RGBColor(0, 114, 178)),
    ("farvox", "Farvox, a batch", RGBColor(86, 180, 233)),
    ("taskflow", "Taskflow, a graph", RGBColor(213, 94, 0)),
    ("taskflow_async", "Taskflow, async tasks", RGBColor(230, 159, 0)),
    ("onetbb_flow", "oneTBB, a flow graph", RGBColor(0, 158, 115)),
    ("choir", "choir", RGBColor(204, 121, 167)),
    ("rayon", "Floor: counters on rayon", RGBColor(130, 130, 130)),
];
/// The efficiencies of the table, in percent.
const LEVELS: [f64; 2] = [50.0, 90.0];

struct Curve {
    contender: &'static str,
    label: &'static str,
    colour: RGBColor,
    /// A job's serial time in nanoseconds and the efficiency in percent, smallest job first.
    points: Vec<(f64, f64)>,
}

impl Curve {
    /// The smallest job that reaches `level`, interpolated on a logarithmic scale of sizes.
    fn smallest_job(&self, level: f64) -> String {
        match self.points.iter().position(|&(_, efficiency)| efficiency >= level) {
            None => format!("over {}", duration(self.points[self.points.len() - 1].0)),
            Some(0) => format!("under {}", duration(self.points[0].0)),
            Some(reached) => {
                let ((small, low), (large, high)) =
                    (self.points[reached - 1], self.points[reached]);
                duration(small * (large / small).powf((level - low) / (high - low)))
            }
        }
    }
}

/// The number of threads, if `case` is one of the sweep's.
pub fn sweep_threads(case: &Case) -> Option<u32> {
    case.name.strip_prefix("sweep_")?.split_once("_threads_")?.0.parse().ok()
}

/// The table, if the sweep has results. With `docs`, it also writes the plot there.
pub fn table(cases: &[&Case], docs: Option<&Path>) -> Result<Option<Table>> {
    let sweep: Vec<_> =
        cases.iter().filter_map(|&case| Some((case, sweep_threads(case)?))).collect();
    let Some(&(_, threads)) = sweep.first() else { return Ok(None) };
    ensure!(
        sweep.iter().all(|case| case.1 == threads),
        "the sweep has results for several numbers of threads; run scripts/bench jobs"
    );
    let curve = |(contender, label, colour)| {
        let point = |(case, _): &(&Case, _)| {
            let (serial, wall) = (*case.times.get("serial")?, case.times.get(contender)?);
            Some((serial, 100.0 * serial / (f64::from(threads) * wall)))
        };
        let mut points: Vec<_> = sweep.iter().filter_map(point).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        (points.len() > 1).then_some(Curve { contender, label, colour, points })
    };
    let curves: Vec<_> = SYSTEMS.into_iter().filter_map(curve).collect();
    if curves.is_empty() {
        return Ok(None);
    }
    if let Some(docs) = docs {
        plot(&docs.join("images/bench-efficiency.svg"), &curves, threads)?;
    }
    let row = |curve: &Curve| {
        let names = [curve.label.into(), format!("`{}`", curve.contender)];
        names.into_iter().chain(LEVELS.map(|level| curve.smallest_job(level))).collect()
    };
    let head = ["System", "Contender", "Smallest job for 50%", "For 90%"];
    Ok(Some(Table::new("efficiency", &head, curves.iter().map(row).collect())))
}

fn plot(path: &Path, curves: &[Curve], threads: u32) -> Result<()> {
    let points = || curves.iter().flat_map(|curve| &curve.points);
    let smallest = points().map(|point| point.0).fold(f64::INFINITY, f64::min);
    let largest = points().map(|point| point.0).fold(0.0, f64::max);
    let top = points().map(|point| point.1).fold(100.0, f64::max) + 2.0;
    let font = ("sans-serif", 15);

    let canvas = SVGBackend::new(path, (720, 440)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .caption(format!("The stencil on {threads} threads: further left is better"), font)
        .margin(14)
        .x_label_area_size(44)
        .y_label_area_size(56)
        .build_cartesian_2d((smallest..largest).log_scale(), 0.0..top)?;
    chart
        .configure_mesh()
        .label_style(font)
        .light_line_style(TRANSPARENT)
        .bold_line_style(RGBColor(230, 230, 230))
        .x_label_formatter(&|&size| duration(size.round()))
        .y_label_formatter(&|efficiency| format!("{efficiency:.0}%"))
        .x_desc("Size of a job")
        .y_desc("Efficiency")
        .draw()?;
    for level in LEVELS {
        let line = [(smallest, level), (largest, level)];
        chart.draw_series(DashedLineSeries::new(line, 4, 4, BLACK.into()))?;
    }
    for curve in curves {
        let style = curve.colour.stroke_width(if is_ours(curve.contender) { 3 } else { 2 });
        chart
            .draw_series(LineSeries::new(curve.points.iter().copied(), style))?
            .label(curve.label)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::LowerRight)
        .label_font(font)
        .background_style(WHITE.mix(0.85))
        .draw()?;
    Ok(canvas.present()?)
}
