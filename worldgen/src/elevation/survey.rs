//! The voxel columns of an area, on any level.

use std::sync::Arc;

use farvox::{Area, BlockId, Bounds, Level, Survey, Volume};

use super::cover::Cover;
use super::trees::{self, Tree};
use super::{Error, Land};
use crate::area::{columns, widened};
use crate::blocks::{DIRT, LOOSE, STONE, TURF, WATER, id, within};
use crate::ground::{Ground, paint_layer};
use crate::sampling::ground_top;

/// From this level up, no tree is left, and a column's height leans toward the pyramid's mean.
const FIRST_FILTERED_LEVEL: u8 = 7;

pub(super) struct ElevationSurvey {
    land: Arc<Land>,
    area: Area,
    ground: Ground,
    trees: Box<[Tree]>,
    /// For each column, whether its water is solid. Empty if none is.
    solid_water: Box<[bool]>,
}

impl ElevationSurvey {
    pub fn new(land: Arc<Land>, area: Area) -> Result<Self, Error> {
        let level = area.level();
        let wide = widened(area, trees::margin(level).max(1));
        let cover = Cover::new(&land, wide)?;
        let (mut tops, mut blocks) = (filtered(&land, &cover, level)?, cover.block.clone());
        columns(wide, wide).for_each(|(x, z, i)| {
            let (rise, leaves) = trees::canopy(&land.plots, &cover, level, [x, z]);
            (tops[i], blocks[i]) = (ground_top(level, tops[i] + rise), leaves.unwrap_or(blocks[i]));
        });
        let solid_water = match cover.ground == cover.bed {
            true => Box::default(),
            false => columns(area, wide).map(|(.., i)| cover.ground[i] != cover.bed[i]).collect(),
        };
        Ok(Self {
            ground: Ground::new(area, wide, id(STONE), &tops, |_, i| id(blocks[i])),
            trees: trees::shaped(&land.plots, &cover, level),
            solid_water,
            area,
            land,
        })
    }
}

/// The height of each column, in blocks. One sample is a poor guide to a voxel that spans many, so
/// it moves toward their mean: by an eighth of the voxel at most, and never across the shore, which
/// keeps the column in agreement with its child.
fn filtered(land: &Land, cover: &Cover, level: Level) -> Result<Vec<i32>, Error> {
    let (relief, mut heights) = (&land.relief, cover.bed.clone());
    let layer = relief.layer(f64::from(level.voxel_size() / 2));
    if level.index() >= FIRST_FILTERED_LEVEL && layer != relief.layer(0.0) {
        let (means, leeway) =
            (relief.means(layer, &cover.points, [0.0; 2])?, level.voxel_size() / 8);
        let [xs, zs] = [0, 1].map(|axis| {
            let data = 0..=relief.end(axis);
            cover.points[axis].iter().map(move |block| data.contains(block))
        });
        let within = xs.flat_map(|x| zs.clone().map(move |z| x && z));
        for ((height, mean), _) in heights.iter_mut().zip(means).zip(within).filter(|both| both.1) {
            let moved = (mean.round() as i32).clamp(*height - leeway, *height + leeway);
            *height = if *height < 0 { moved.min(-1) } else { moved.max(0) };
        }
    }
    Ok(heights)
}

fn soil(surface: BlockId) -> BlockId {
    match surface.index() as u8 {
        block if within(LOOSE, block) => surface,
        block if within(TURF, block) => id(DIRT),
        _ => id(STONE),
    }
}

impl Survey for ElevationSurvey {
    fn bounds(&self, column: Area) -> Bounds {
        self.ground.bounds(column, trees::top(&self.land.plots, &self.trees, column).max(0))
    }

    fn fill(&self, volume: &mut Volume) {
        trees::paint(&self.land.plots, &self.trees, volume);
        paint_layer(volume, i32::MIN..0, id(WATER));
        let sea = volume.column_bits(i32::MIN..0);
        if sea != 0 && !self.solid_water.is_empty() {
            columns(volume.area(), self.area)
                .filter(|&(.., i)| self.solid_water[i])
                .for_each(|(x, z, _)| volume.paint_column(x, z, sea, self.land.solid_water));
        }
        self.ground.paint(volume, soil);
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.ground.bytes() + size_of_val(&*self.trees) + self.solid_water.len()
    }
}
