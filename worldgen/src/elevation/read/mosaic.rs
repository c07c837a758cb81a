//! Joins tiles into the pages of one world, a page at a time.

use super::tile::{Layout, Placed};
use crate::elevation::Error;
use crate::elevation::page::{Page, Window};
use crate::elevation::paged::{OVERVIEW_LAYER, Paged, Summary};
use crate::elevation::raster::Raster;

/// The height where there is no tile. It is SRTM's for the sea.
const SEA: f32 = 0.0;
/// A page's voids are filled together with this many samples around it. That is further than the
/// smoothing below the overview reaches, so two pages agree on a void that they share.
const MARGIN: usize = 64;

pub(super) struct Mosaic {
    pub heights: Paged,
    pub voids: usize,
    /// The samples that no tile covers.
    pub uncovered: usize,
}

pub(super) fn join(layout: &Layout, void_height: Option<f32>) -> Result<Mosaic, Error> {
    let paging = layout.paging;
    let [columns, rows] = paging.0.map(|len| len.div_ceil(1 << OVERVIEW_LAYER));
    let mut overview = Raster { columns, values: vec![SEA; columns * rows] };
    let mut summary = Summary { range: f32::MAX..=f32::MIN, rim: 0.0, summit: [0; 2] };
    let mut finish = |heights: &Raster, window: &Window| {
        summarise(&mut summary, heights, window, paging.0);
        Page::pack(heights)
    };

    let (mut pages, mut voids, mut uncovered) = (Vec::new(), 0, 0);
    for window in (0..paging.count()).map(|number| paging.window(number)) {
        let (mut heights, gaps) = compose(&layout.tiles, &window);
        let own_voids = heights.values.iter().filter(|height| height.is_nan()).count();
        (voids, uncovered) = (voids + own_voids, uncovered + gaps);
        void_height.into_iter().for_each(|height| _ = heights.level_voids(height));
        shrink_into(&mut overview, &heights, &window);
        pages.push((own_voids == 0 || void_height.is_some()).then(|| finish(&heights, &window)));
    }
    if overview.range().is_empty() {
        return Err(Error::AllVoid);
    }

    let mut sheet = overview.clone();
    sheet.fill_voids();
    let is_whole = layout.tiles.iter().all(|placed| placed.tile.is_whole);
    let mut filled = |window: Window| {
        let wide: Window = [0, 1].map(|axis| {
            window[axis].start.saturating_sub(MARGIN)..paging.0[axis].min(window[axis].end + MARGIN)
        });
        let mut heights = compose(&layout.tiles, &wide).0;
        heights.fill_voids_from(&sheet.crop(&shrunk(&wide)), OVERVIEW_LAYER);
        let mut heights = heights.crop(&within(&window, &wide));
        heights.tidy(is_whole);
        shrink_into(&mut overview, &heights, &window);
        finish(&heights, &window)
    };
    let pages = (0..).zip(pages).map(|(n, page)| page.unwrap_or_else(|| filled(paging.window(n))));
    let pages = pages.collect();
    Ok(Mosaic { heights: Paged::new(paging, summary, overview, pages), voids, uncovered })
}

/// The heights in `window`, and how many of them no tile covers. Where tiles overlap, a sample is
/// void only if it is so in all.
fn compose(tiles: &[Placed], window: &Window) -> (Raster, usize) {
    let shared = |part: &Window| {
        let both = [0, 1].map(|axis| {
            part[axis].start.max(window[axis].start)..part[axis].end.min(window[axis].end)
        });
        both.iter().all(|lines| !lines.is_empty()).then_some(both)
    };
    let near: Vec<(&Placed, Window)> =
        tiles.iter().filter_map(|placed| Some((placed, shared(&placed.outer)?))).collect();
    if let [(only, part)] = &near[..]
        && part == window
    {
        return (only.heights(window), 0);
    }
    let columns = window[0].len();
    let mut heights = Raster { columns, values: vec![SEA; columns * window[1].len()] };
    for (_, part) in &near {
        heights.lines_mut(&within(part, window)).for_each(|line| line.fill(f32::NAN));
    }
    let uncovered = heights.values.iter().filter(|height| !height.is_nan()).count();
    let margins = near.iter().filter(|(placed, _)| placed.outer != placed.inner).cloned();
    let inners = near.iter().filter_map(|&(placed, _)| Some((placed, shared(&placed.inner)?)));
    for (placed, part) in margins.chain(inners) {
        let own = placed.heights(&part);
        for (row, line) in heights.lines_mut(&within(&part, window)).enumerate() {
            let pairs = line.iter_mut().zip(own.row(row));
            pairs.for_each(|(to, &from)| *to = if from.is_nan() { *to } else { from });
        }
    }
    (heights, uncovered)
}

/// `part`, counted from the corner of `whole`.
fn within(part: &Window, whole: &Window) -> Window {
    [0, 1].map(|axis| part[axis].start - whole[axis].start..part[axis].end - whole[axis].start)
}

/// The samples of the overview that stand for `window`.
fn shrunk(window: &Window) -> Window {
    window
        .clone()
        .map(|lines| lines.start >> OVERVIEW_LAYER..lines.end.div_ceil(1 << OVERVIEW_LAYER))
}

fn shrink_into(overview: &mut Raster, heights: &Raster, window: &Window) {
    let means = (1..OVERVIEW_LAYER).fold(heights.halved(), |finer, _| finer.halved());
    for (row, line) in overview.lines_mut(&shrunk(window)).enumerate() {
        line.copy_from_slice(means.row(row));
    }
}

/// Takes in the `heights` of `window`, in a world of `size`.
fn summarise(summary: &mut Summary, heights: &Raster, window: &Window, size: [usize; 2]) {
    let (low, high) = heights.range().into_inner();
    let (lowest, highest) = summary.range.clone().into_inner();
    if high >= highest {
        let [x, z] = heights.position(high);
        let ([x, z], [column, row]) = ([window[0].start + x, window[1].start + z], summary.summit);
        if high > highest || (z, x) < (row, column) {
            summary.summit = [x, z];
        }
    }
    summary.range = lowest.min(low)..=highest.max(high);
    let edges = [0, 1].map(|axis| [window[axis].start == 0, window[axis].end == size[axis]]);
    summary.rim = summary.rim.max(heights.rim(edges));
}
