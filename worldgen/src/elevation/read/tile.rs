//! One of several files of heights, and its place among the others.

use std::convert::Infallible;
use std::ops::Range;
use std::path::PathBuf;

use super::geo::{Grid, Place, Units};
use crate::ImportError;
use crate::elevation::Error;
use crate::elevation::page::{Page, Paging, SIDE, Window};
use crate::elevation::paged::MOST_PAGES;
use crate::elevation::raster::{Between, Raster};

/// A tile that is within this many samples of the world's grid lies on it. Headers round their numbers.
const TOLERANCE: f64 = 0.1;
/// Two surveys of the same land mostly differ by fewer metres.
const WIDE_DIFFERENCE: f32 = 50.0;

pub(super) struct Tile {
    label: PathBuf,
    grid: Grid,
    is_measured: bool,
    pub is_whole: bool,
    paging: Paging,
    pages: Vec<Page>,
}

impl Tile {
    pub fn new(label: PathBuf, raster: &Raster, place: Place) -> Result<Self, Error> {
        let grid = place.grid.ok_or_else(|| Error::NoPlace(label.clone()))?;
        let paging = Paging(raster.size());
        let pages = (0..paging.count()).map(|n| Page::pack(&raster.crop(&paging.window(n))));
        let (is_measured, is_whole) = (place.is_measured, raster.is_whole());
        Ok(Self { label, grid, is_measured, is_whole, paging, pages: pages.collect() })
    }

    fn samples(&self, window: Window) -> Raster {
        let page = |number| Ok::<_, Infallible>(&self.pages[number]);
        let Ok(raster) = self.paging.gather(&window.map(Vec::from_iter), page);
        raster
    }
}

/// Where a tile's samples lie along one axis, counted in the world's samples.
#[derive(Clone, Copy)]
struct Span {
    first: f64,
    step: f64,
    len: usize,
}

impl Span {
    /// Moves the samples onto the world's, if they all nearly are.
    fn snapped(self) -> Self {
        let exact = Self { first: self.first.round(), step: 1.0, ..self };
        let errors = [exact.first - self.first, exact.last() - self.last(), 1.0 - self.step];
        if errors.iter().all(|error| error.abs() <= TOLERANCE) { exact } else { self }
    }

    fn is_exact(self) -> bool {
        self.step == 1.0 && self.first.fract() == 0.0
    }

    fn last(self) -> f64 {
        self.first + self.step * (self.len - 1) as f64
    }

    /// The world's samples from the first of these to the last, and `margin` further.
    fn covered(self, margin: f64) -> Range<f64> {
        (self.first - margin - TOLERANCE).ceil()..(self.last() + margin + TOLERANCE).floor() + 1.0
    }
}

/// A tile in the world.
pub(super) struct Placed {
    pub tile: Tile,
    spans: [Span; 2],
    /// The world's samples that lie among the tile's.
    pub inner: Window,
    /// Those, and any up to the next tile. They are more only if the tile is off the world's grid.
    pub outer: Window,
}

impl Placed {
    /// The heights at the world's samples in `window`, which is within `outer`.
    pub fn heights(&self, window: &Window) -> Raster {
        let [xs, zs] = [0, 1].map(|axis| -> Vec<Between> {
            let Span { first, step, len } = self.spans[axis];
            window[axis].clone().map(|n| Between::new((n as f64 - first) / step, len)).collect()
        });
        if self.spans.iter().all(|span| span.is_exact()) {
            return self.tile.samples([xs, zs].map(|it| it[0].before..it[0].before + it.len()));
        }
        let around = [&xs, &zs].map(|it| it[0].before..it[it.len() - 1].after + 1);
        let own = self.tile.samples(around.clone());
        // A void spreads no further than to the next of the tile's own samples.
        let within = |at: Between, start: usize| {
            let after = if at.along == 0.0 { at.before } else { at.after };
            Between { before: at.before - start, after: after - start, ..at }
        };
        let mut values = Vec::with_capacity(xs.len() * zs.len());
        for z in zs.iter().map(|&z| within(z, around[1].start)) {
            values.extend(xs.iter().map(|&x| own.bilinear(within(x, around[0].start), z)));
        }
        let mut raster = Raster { columns: xs.len(), values };
        raster.tidy(self.tile.is_whole);
        raster
    }
}

/// Tiles on one grid, which is that of the finest.
pub(super) struct Layout {
    /// Where they overlap, a later one counts.
    pub tiles: Vec<Placed>,
    pub paging: Paging,
    pub place: Place,
}

impl Layout {
    /// There is at least one tile. Their order plays no part.
    pub fn new(mut tiles: Vec<Tile>) -> Result<Self, ImportError> {
        check_systems(&tiles)?;
        if tiles[0].grid.units == Units::Degrees {
            join_across_the_date_line(&mut tiles);
        }
        let is_measured = tiles.iter().all(|tile| tile.is_measured);
        let finest = [0, 1].map(|axis| {
            let lines = tiles.iter().map(|tile| [tile.grid.steps[axis], tile.grid.first[axis]]);
            lines.reduce(|a, b| if b < a { b } else { a }).expect("there are tiles")
        });
        let (steps, anchor) = (finest.map(|both| both[0]), finest.map(|both| both[1]));
        // Rows run south, against y.
        let signed = [steps[0], -steps[1]];
        let span = |tile: &Tile, axis: usize| {
            let first = (tile.grid.first[axis] - anchor[axis]) / signed[axis];
            Span { first, step: tile.grid.steps[axis] / steps[axis], len: tile.paging.0[axis] }
                .snapped()
        };
        let bounds = [0, 1].map(|axis| {
            let all = tiles.iter().map(|tile| span(tile, axis).covered(0.0));
            all.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).expect("there are tiles")
        });
        let paging = Paging([0, 1].map(|axis| (bounds[axis].end - bounds[axis].start) as usize));
        if !(1..=MOST_PAGES).contains(&paging.count()) {
            let ([columns, rows], side) = (paging.0, MOST_PAGES.isqrt() * SIDE);
            let reason = format!(
                "the tiles span {columns} × {rows} samples, and the most is as many as \
                 {side} × {side}; leave out those that lie far from the others"
            );
            return Err(Error::PastLimit(reason).of(""));
        }

        let first = [0, 1].map(|axis| anchor[axis] + bounds[axis].start * signed[axis]);
        let place = Place::of(Grid { first, steps, ..tiles[0].grid.clone() }, paging.0[1]);
        let place_tile = |tile: Tile| {
            let spans = [0, 1].map(|axis| {
                let span = span(&tile, axis);
                Span { first: span.first - bounds[axis].start, ..span }
            });
            let [inner, outer] = [0.0, 1.0].map(|reach| {
                [0, 1].map(|axis| {
                    let span = spans[axis];
                    let margin = (span.step - 2.0 * TOLERANCE) * reach;
                    let lines = span.covered(if span.is_exact() { 0.0 } else { margin });
                    lines.start as usize..paging.0[axis].min(lines.end as usize)
                })
            });
            Placed { tile, spans, inner, outer }
        };
        let tiles = in_order(tiles.into_iter().map(place_tile).collect())?;
        let is_measured = is_measured && place.is_measured;
        Ok(Self { tiles, paging, place: Place { is_measured, ..place } })
    }
}

/// Drops copies of a tile, and puts the finest last, and lastly those that need no resampling.
fn in_order(mut tiles: Vec<Placed>) -> Result<Vec<Placed>, ImportError> {
    tiles.sort_by_key(|Placed { inner: [x, z], .. }| (z.start, x.start, z.end, x.end));
    let mut pairs =
        tiles.iter().enumerate().flat_map(|(n, a)| tiles[n + 1..].iter().map(move |b| (a, b)));
    if let Some((a, b)) = pairs.find(|(a, b)| contradict(a, b)) {
        let other = a.tile.label.display();
        let reason = format!("{other} has other heights for the same place; name only one of them");
        return Err(Error::Misfit(reason).of(&b.tile.label));
    }
    tiles.dedup_by(|a, b| a.inner == b.inner);
    tiles.sort_by_key(|placed| placed.spans.iter().all(|span| span.is_exact()));
    // Headers round their numbers.
    let cell = |placed: &Placed| (placed.spans[0].step * placed.spans[1].step * 16.0).round();
    tiles.sort_by(|a, b| cell(b).total_cmp(&cell(a)));
    Ok(tiles)
}

/// Whether two tiles differ at all on the same area, or widely on much the same, as a picture of
/// shaded relief does from its heights.
fn contradict(a: &Placed, b: &Placed) -> bool {
    if a.inner == b.inner {
        return a.tile.paging != b.tile.paging || a.tile.pages != b.tile.pages;
    }
    let shared: Window = [0, 1].map(|axis| {
        a.inner[axis].start.max(b.inner[axis].start)..a.inner[axis].end.min(b.inner[axis].end)
    });
    let area = |[x, z]: &Window| x.len() as u64 * z.len() as u64;
    if 2 * area(&shared) <= area(&a.inner).max(area(&b.inner)) {
        return false;
    }
    let middle = shared.map(|lines| {
        let first = lines.start + lines.len().saturating_sub(SIDE) / 2;
        first..lines.end.min(first + SIDE)
    });
    let [a, b] = [a, b].map(|placed| placed.heights(&middle).values);
    2 * a.iter().zip(&b).filter(|&(a, b)| (a - b).abs() > WIDE_DIFFERENCE).count() > a.len()
}

fn check_systems(tiles: &[Tile]) -> Result<(), ImportError> {
    // A projection's name cannot be compared with a code.
    let is_code = |tile: &Tile| Some(tile.grid.projection.as_ref()?.parse::<u16>().is_ok());
    for tile in tiles {
        let alike = tiles.iter().find(|other| is_code(other) == is_code(tile)).unwrap_or(tile);
        let model = match tile.grid.units == tiles[0].grid.units {
            true if tile.grid.projection == alike.grid.projection => continue,
            true => alike,
            false => &tiles[0],
        };
        let other = model.label.display();
        let reason = format!("{other} is in another projection; convert one, as with `gdalwarp`");
        return Err(Error::Misfit(reason).of(&tile.label));
    }
    Ok(())
}

/// Moves tiles a turn of the Earth to the east, if that leaves a smaller gap.
fn join_across_the_date_line(tiles: &mut [Tile]) {
    let mut wests: Vec<f64> = tiles.iter().map(|tile| tile.grid.first[0]).collect();
    wests.sort_by(f64::total_cmp);
    let around = wests[0] + 360.0 - wests[wests.len() - 1];
    let gaps = wests.windows(2).map(|pair| (pair[1] - pair[0], pair[0]));
    // Tiles all around the Earth have gaps that differ only by rounding.
    if let Some((widest, before)) = gaps.max_by(|a, b| a.0.total_cmp(&b.0))
        && widest > around + 0.5
    {
        let moved = tiles.iter_mut().filter(|tile| tile.grid.first[0] <= before);
        moved.for_each(|tile| tile.grid.first[0] += 360.0);
    }
}
