//! What is kept of a surveyed area, and the bounds that follow from it.

use std::ops::Range;
use std::sync::Arc;

use farvox::glam::IVec2;
use farvox::{Area, Bounds, Ground, Level, Simd, Survey, Volume};

use super::columns::Columns;
use super::forest::{self, Plant};
use super::hollows::{NO_CAVE, cave_heights};
use super::window::{COLUMNS, Window};
use super::{Rules, fill};
use crate::area::{WIDTH, corner_within, index_in, widened};
use crate::blocks::{STONE, id};
use crate::math::{any, pick};

/// Each list has an entry for every column, with z running fastest. The last three are empty if
/// no column needs them.
pub(super) struct TerrainSurvey {
    rules: Arc<Rules>,
    simd: Simd,
    area: Area,
    plants: Box<[Plant]>,
    /// The first voxel above the ground.
    top: Box<[i16]>,
    /// The block that is seen from outside.
    block: Box<[u8]>,
    /// How many voxels deep that block goes: as deep as any side of the column is bare.
    skin: Box<[u8]>,
    /// How many voxels noise may move the top.
    crag: Box<[u8]>,
    cave_middle: Box<[i16]>,
    cave_girth: Box<[i8]>,
}

impl TerrainSurvey {
    pub fn new(rules: Arc<Rules>, simd: Simd, area: Area) -> Self {
        let margin = forest::margin(area.level()).max(1);
        let wide = widened(area, margin);
        let columns = Columns::new(&rules, simd, wide);
        let inner =
            Square { first: margin * wide.size() + margin, size: area.size(), stride: wide.size() };
        simd.run(
            #[inline(always)]
            || {
                let crags = any(&columns.crag, |crag| crag > 0);
                let caves = any(&columns.cave_girth, |girth| girth > NO_CAVE);
                Self {
                    plants: rules.forest.plants(area, &columns),
                    top: inner.crop(&columns.top),
                    block: inner.crop(&columns.block),
                    skin: inner.crop(&skins(&columns)),
                    crag: if crags { inner.crop(&columns.crag) } else { Box::default() },
                    cave_middle: if caves {
                        inner.crop(&columns.cave_middle)
                    } else {
                        Box::default()
                    },
                    cave_girth: if caves {
                        inner.crop(&columns.cave_girth)
                    } else {
                        Box::default()
                    },
                    rules,
                    simd,
                    area,
                }
            },
        )
    }

    /// Where `area` is in the lists, and its corner counted from the survey's.
    fn locate(&self, area: Area) -> (Square, IVec2) {
        let ([x, z], stride) = (corner_within(area, self.area), self.area.size());
        (Square { first: x * stride + z, size: area.size(), stride }, area.min() - self.area.min())
    }

    /// The heights within which `square` is neither stone nor open.
    #[inline(always)]
    fn ground_heights(&self, square: Square) -> Range<i32> {
        let (mut low, mut high) = (i16::MAX, i16::MIN);
        for row in square.rows() {
            for (&top, &skin) in self.top[row.clone()].iter().zip(&self.skin[row.clone()]) {
                (low, high) = (low.min(top.wrapping_sub(skin.into())), high.max(top));
            }
        }
        low -= fill::soil_depth(self.area.level());
        for row in square.rows().filter(|_| !self.crag.is_empty()) {
            for (&top, &crag) in self.top[row.clone()].iter().zip(&self.crag[row]) {
                high = high.max(top.wrapping_add(crag.into()));
            }
        }
        for row in square.rows().filter(|_| !self.cave_girth.is_empty()) {
            for (&middle, &girth) in self.cave_middle[row.clone()].iter().zip(&self.cave_girth[row])
            {
                low = low.min(cave_heights(middle, girth).start);
            }
        }
        low.into()..high.into()
    }
}

impl Survey for TerrainSurvey {
    fn bounds(&self, column: Area) -> Bounds {
        let (square, corner) = self.locate(column);
        let ground = self.simd.run(
            #[inline(always)]
            || self.ground_heights(square),
        );
        let plants =
            self.rules.forest.top(&self.plants, Area::new(column.level(), corner, column.size()));
        Bounds::UNKNOWN.solid_below(ground.start, id(STONE)).air_from(ground.end.max(plants).max(0))
    }

    fn fill(&self, volume: &mut Volume) {
        let (square, corner) = self.locate(volume.area());
        self.simd.run(
            #[inline(always)]
            || {
                let mut mask = [[0; WIDTH]; WIDTH];
                self.rules.forest.paint(&self.plants, corner, volume, &mut mask);
                let window = Window {
                    top: square.window(&self.top, self.top[square.first]),
                    block: square.window(&self.block, self.block[square.first]),
                    skin: square.window(&self.skin, self.skin[square.first]),
                    crag: square.window(&self.crag, 0),
                    cave_middle: square.window(&self.cave_middle, 0),
                    cave_girth: square.window(&self.cave_girth, NO_CAVE),
                };
                let mut solid = fill::under_tops(&window, volume);
                if !self.crag.is_empty() || !self.cave_girth.is_empty() {
                    self.rules.hollows.carve(self.simd, &window, volume, &mut solid);
                }
                fill::paint_ground(&window, &solid, volume, &mut mask);
            },
        );
    }

    fn ground(&self, column: IVec2) -> Option<Ground> {
        let i = index_in(self.area, column)?;
        let top = self.top[i];
        let is_open = |&girth| cave_heights(self.cave_middle[i], girth).contains(&(top - 1));
        let is_firm = self.crag.get(i).is_none_or(|&crag| crag == 0)
            && !self.cave_girth.get(i).is_some_and(is_open);
        Some(Ground::new(top.into(), id(self.block[i])).with_dry(top >= 0).with_firm(is_firm))
    }

    fn bytes(&self) -> usize {
        let bytes = self.block.len() + self.skin.len() + self.crag.len() + self.cave_girth.len();
        let words = size_of_val(&*self.top) + size_of_val(&*self.cave_middle);
        size_of::<Self>() + size_of_val(&*self.plants) + bytes + words
    }
}

/// The depth of each column's top block. Those on the rim of `columns` mean nothing.
#[inline(always)]
fn skins(columns: &Columns) -> Vec<u8> {
    let (top, stride) = (&columns.top, columns.area.size());
    let mut lowest = top.clone();
    for (lowest, &crag) in lowest.iter_mut().zip(&columns.crag) {
        *lowest = lowest.wrapping_sub(crag.into());
    }
    // A coarse column also shows its side where it meets a finer level that rounds lower.
    let spare = i16::from(columns.area.level() > Level::FULL);
    let len = top.len() - 2 * stride;
    let [own, a, b, c, d] =
        [stride, 0, stride - 1, stride + 1, 2 * stride].map(|first| &lowest[first..][..len]);
    let mut skins = vec![0; top.len()];
    let (top, out) = (&top[stride..][..len], &mut skins[stride..][..len]);
    for i in 0..len {
        let bare = own[i].min(a[i]).min(b[i]).min(c[i]).min(d[i]);
        // Going under y = 0 for the spare voxel would open one more node.
        let bottom = pick(bare == 0, 0, bare.wrapping_sub(spare));
        out[i] = top[i].wrapping_sub(bottom).clamp(1, 255) as u8;
    }
    skins
}

/// A square within lists of columns.
#[derive(Clone, Copy)]
struct Square {
    first: usize,
    size: usize,
    stride: usize,
}

impl Square {
    #[inline(always)]
    fn rows(self) -> impl Iterator<Item = Range<usize>> {
        (0..self.size).map(move |x| self.first + x * self.stride).map(move |at| at..at + self.size)
    }

    fn crop<T: Copy>(self, list: &[T]) -> Box<[T]> {
        let mut cropped = Vec::with_capacity(self.size * self.size);
        self.rows().for_each(|row| cropped.extend_from_slice(&list[row]));
        cropped.into()
    }

    /// The square's entries of `list`, in the layout of a mask, and `blank` where it has none.
    #[inline(always)]
    fn window<T: Copy>(self, list: &[T], blank: T) -> [T; COLUMNS] {
        const SIDE: usize = farvox::NODE_SIZE as usize;
        let mut window = [blank; COLUMNS];
        if !list.is_empty() {
            for (to, from) in window.chunks_exact_mut(WIDTH).zip(self.rows()) {
                // Two copies of a fixed length need no call. They overlap, as a row has 32 or 34.
                let from = &list[from];
                for at in [0, self.size - SIDE] {
                    to[at..][..SIDE].copy_from_slice(&from[at..][..SIDE]);
                }
            }
        }
        window
    }
}
