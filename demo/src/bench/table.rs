//! The results as Markdown, aligned so that they read as well in a terminal.

use super::{Results, top_speed::TopSpeed, views::ViewTimes};

type Row = Vec<String>;

/// The first column is aligned to the left, and the others to the right.
fn table(rows: &[Row]) -> String {
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).fold(3, usize::max);
    let line = |cell: &dyn Fn(usize, usize) -> String| {
        let cells = Vec::from_iter((0..rows[0].len()).map(|column| cell(column, width(column))));
        format!("| {} |", cells.join(" | "))
    };
    let mut lines = Vec::from_iter(rows.iter().map(|row| {
        line(&|column, width| match column {
            0 => format!("{:<width$}", row[column]),
            _ => format!("{:>width$}", row[column]),
        })
    }));
    let rule = |column, width: usize| "-".repeat(width - 1) + if column == 0 { "-" } else { ":" };
    lines.insert(1, line(&rule));
    lines.join("\n")
}

fn number(value: Option<f64>, digits: usize) -> String {
    value.map_or("-".into(), |value| format!("{value:.digits$}"))
}

fn views(views: &[ViewTimes]) -> String {
    let row = |name: &str, cell: &dyn Fn(&ViewTimes) -> String| {
        Row::from_iter([name.into()].into_iter().chain(views.iter().map(cell)))
    };
    let count = |count: Option<u64>| number(count.map(|count| count as f64), 0);
    let mut rows = vec![row("View (median ms)", &|view| view.name.into())];
    for (index, pass) in views[0].passes.iter().enumerate() {
        rows.push(row(pass.name, &|view| number(view.passes.get(index).and_then(|it| it.ms), 2)));
    }
    rows.extend([
        row("all passes", &|view| number(view.gpu_ms, 2)),
        row("recording, on the CPU", &|view| number(view.render_cpu_ms, 2)),
        row("whole frame", &|view| number(view.frame_ms, 2)),
        row("frames timed", &|view| view.frames.to_string()),
        row("quads resident", &|view| view.quads_resident.to_string()),
        row("quads drawn", &|view| count(view.quads_drawn)),
        row("quads in shadows", &|view| count(view.shadow_quads_drawn)),
        row("draw slots", &|view| count(view.draw_slots)),
    ]);
    table(&rows)
}

fn top_speeds(speeds: &[TopSpeed]) -> String {
    let head =
        ["Workers", "Top speed (blocks/s)", "Too fast", "Workers busy (%)", "Update p99 (ms)"];
    let row = |speed: &TopSpeed| {
        vec![
            speed.workers.to_string(),
            number(speed.blocks_per_second, 0),
            number(speed.failed_blocks_per_second, 0),
            number(speed.busy_share.map(|share| 100.0 * share), 0),
            number(speed.update_cpu_p99_ms, 3),
        ]
    };
    table(&Vec::from_iter(
        [head.map(String::from).into()].into_iter().chain(speeds.iter().map(row)),
    ))
}

pub fn markdown(results: &Results) -> String {
    let Results { version, system, processor, cores, simd, settings, .. } = results;
    let device = match (&results.device, results.device_kind.as_deref()) {
        (Some(name), Some("software")) => {
            format!("{name}, in software: its times say nothing of a GPU")
        }
        (Some(name), Some(kind)) => format!("{name} ({kind})"),
        _ => "none".into(),
    };
    let mut parts = vec![format!(
        "- Farvox {version} on {system}\n- Processor: {processor}, {cores} cores, {simd}\n\
         - Device: {device}\n- Settings: `{settings}`"
    )];
    parts.extend((!results.views.is_empty()).then(|| views(&results.views)));
    parts.push(top_speeds(&results.top_speeds));
    if results.top_speeds.iter().any(|speed| speed.blocks_per_second.is_none()) {
        parts.push("Where there is no top speed, no flight passed within `--time-limit`.".into());
    }
    parts.join("\n\n")
}
