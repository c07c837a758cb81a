//! A bar for each contender of each case that has a peer.

use std::path::Path;

use anyhow::Result;
use plotters::{
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use crate::cases::{Case, duration, is_ours};

const ROW: i32 = 17;
/// Where bars start, and the length of the fastest contender's.
const LEFT: i32 = 190;
const FULL: f64 = 420.0;
const OURS: RGBColor = RGBColor(0, 114, 178);
const PEER: RGBColor = RGBColor(170, 170, 170);

pub fn write(path: &Path, cases: &[&Case]) -> Result<()> {
    let cases: Vec<_> = cases.iter().filter(|case| case.lead().is_some()).collect();
    let rows: usize = cases.iter().map(|case| case.times.len() + 2).sum();
    let canvas = SVGBackend::new(path, (720, (rows as i32 * ROW) as u32)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let style = |side| TextStyle::from(("sans-serif", 15)).pos(Pos::new(side, VPos::Center));
    let mut y = ROW;
    for case in cases {
        let title = format!("{}/{}: speed, longer is faster", case.suite, case.name);
        canvas.draw_text(&title, &style(HPos::Left), (LEFT, y))?;
        let mut times: Vec<_> = case.times.iter().collect();
        times.sort_by(|a, b| a.1.total_cmp(b.1));
        for &(name, &time) in &times {
            y += ROW;
            let end = LEFT + (FULL * times[0].1 / time).ceil() as i32;
            let colour = if is_ours(name) { OURS } else { PEER };
            canvas.draw(&Rectangle::new([(LEFT, y - 6), (end, y + 6)], colour.filled()))?;
            canvas.draw_text(name, &style(HPos::Right), (LEFT - 8, y))?;
            canvas.draw_text(&duration(time), &style(HPos::Left), (end + 6, y))?;
        }
        y += 2 * ROW;
    }
    Ok(canvas.present()?)
}
