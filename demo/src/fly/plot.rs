//! `fly --plot`: a flight's frame times and queues.

use anyhow::Result;
use farvox::Stage;
use plotters::prelude::*;

use crate::{
    report::{Record, ms},
    scene::Sample,
};

type Series = (&'static str, Vec<(f64, f64)>);

const COLOURS: [RGBColor; Stage::WITH_LIGHT.len()] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(213, 94, 0),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(90, 90, 90),
];
/// A longer flight is drawn by the highest value in each of this many parts.
const MOST_POINTS: usize = 2000;

fn panels(record: &Record) -> Vec<(&'static str, Vec<Series>)> {
    let series = |name, value: &dyn Fn(&Sample) -> Option<f64>| -> Series {
        (
            name,
            record.samples.iter().filter_map(|sample| Some((sample.at, value(sample)?))).collect(),
        )
    };
    let thread = vec![
        series("update, wall", &|sample| Some(ms(sample.update_wall))),
        series("update, CPU", &|sample| Some(ms(sample.update_cpu))),
        series("render, CPU", &|sample| sample.render_cpu.map(ms)),
    ];
    let drawn = record.samples.iter().zip(&record.drawn);
    let gpu = drawn.filter_map(|(sample, frame)| Some((sample.at, ms(frame.gpu_time()?))));
    let queue = |(i, stage): (usize, &Stage)| {
        series(stage.name(), &|sample| Some(sample.stages_pending[i] as f64))
    };
    let mut panels = vec![
        ("Frame thread (ms)", thread),
        ("Device (ms)", vec![("frame", gpu.collect())]),
        ("Jobs pending", Stage::WITH_LIGHT.iter().enumerate().map(queue).collect()),
        (
            "Full detail (blocks)",
            vec![series("nearest coarse or uncovered place", &|sample| Some(sample.full_detail))],
        ),
    ];
    panels.iter_mut().for_each(|(_, all)| all.retain(|(_, points)| !points.is_empty()));
    panels.retain(|(_, all)| !all.is_empty());
    panels
}

pub fn svg(record: &Record) -> Result<String> {
    let (panels, mut text) = (panels(record), String::new());
    let seconds = record.samples.last().map_or(1.0, |sample| sample.at);
    let page =
        SVGBackend::with_string(&mut text, (960, 240 * panels.len() as u32)).into_drawing_area();
    page.fill(&WHITE)?;
    for (area, (title, all)) in page.split_evenly((panels.len(), 1)).iter().zip(&panels) {
        let top =
            all.iter().flat_map(|(_, points)| points).fold(0.0, |top, point| point.1.max(top));
        let mut chart = ChartBuilder::on(area)
            .caption(title, ("sans-serif", 18))
            .margin(10)
            .x_label_area_size(36)
            .y_label_area_size(60)
            .build_cartesian_2d(0.0..seconds, 0.0..if top > 0.0 { 1.1 * top } else { 1.0 })?;
        chart.configure_mesh().max_light_lines(0).y_labels(5).x_desc("seconds").draw()?;
        for ((name, points), colour) in all.iter().zip(COLOURS) {
            let parts = points.chunks(points.len().div_ceil(MOST_POINTS));
            let peaks =
                parts.filter_map(|part| part.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1)));
            let swatch =
                move |(x, y)| PathElement::new([(x, y), (x + 16, y)], colour.stroke_width(3));
            chart.draw_series(LineSeries::new(peaks, colour))?.label(*name).legend(swatch);
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperRight)
            .background_style(WHITE.mix(0.85))
            .draw()?;
    }
    page.present()?;
    drop(page);
    // ImageMagick fills any line that states its opacity.
    Ok(text.replace(" opacity=\"1\"", ""))
}
