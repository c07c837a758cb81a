//! The `voxel-light` crate on a [`Grid`]. It knows only blocks that let light through and blocks that do not, and its
//! sky does not spread downward, so it does a little less than the others.

use farvox::glam::IVec3;
use voxel_light::{
    VoxelAccess, VoxelInfo,
    colored::{self, ColoredLightUpdate, ColoredVoxelAccess, ColoredVoxelInfo},
    sky::{self, SkyAccess},
};

use crate::grid::{Grid, ROCK};

struct Access<'a>(&'a Grid);

impl Access<'_> {
    /// The wall is rock, so nothing asks for a block beyond it.
    #[inline]
    fn open(&self, x: i32, y: i32, z: i32) -> (usize, bool) {
        let index = self.0.index(IVec3::new(x, y, z));
        (index, self.0.opacity[index] < ROCK)
    }
}

impl VoxelAccess for Access<'_> {
    #[inline]
    fn get_voxel(&self, x: i32, y: i32, z: i32) -> Option<VoxelInfo> {
        Some(VoxelInfo { transparent: self.open(x, y, z).1, block_light: 0, emission: 0 })
    }
}

impl SkyAccess for Access<'_> {
    fn sky_height(&self) -> i32 {
        self.0.min.y + self.0.size.y - 2
    }

    fn ground_height(&self) -> i32 {
        self.0.min.y + 1
    }
}

impl ColoredVoxelAccess for Access<'_> {
    #[inline]
    fn get_colored_voxel(&self, x: i32, y: i32, z: i32) -> Option<ColoredVoxelInfo> {
        let (index, transparent) = self.open(x, y, z);
        let light = [1, 2, 3].map(|channel| self.0.light[channel][index]);
        Some(ColoredVoxelInfo { transparent, light, emission: [0; 3] })
    }
}

/// It has no call to take the sky away, so an edit lights the columns from `min` to `max` anew.
pub fn light_sky(grid: &mut Grid, min: IVec3, max: IVec3) {
    for update in sky::propagate_sky_area(&Access(grid), min.x, max.x, min.z, max.z) {
        let index = grid.index(IVec3::new(update.x, update.y, update.z));
        grid.light[0][index] = update.level;
    }
}

fn apply(grid: &mut Grid, updates: Vec<ColoredLightUpdate>) {
    for ColoredLightUpdate { x, y, z, rgb } in updates {
        let index = grid.index(IVec3::new(x, y, z));
        (1..).zip(rgb).for_each(|(channel, brightness)| grid.light[channel][index] = brightness);
    }
}

pub fn place_lamp(grid: &mut Grid, at: IVec3, emission: [u8; 3]) {
    apply(grid, colored::propagate_colored(&Access(grid), at.to_array(), emission));
}

pub fn remove_lamp(grid: &mut Grid, at: IVec3) {
    apply(grid, colored::remove_colored(&Access(grid), at.to_array()));
}

pub fn light_all(grid: &mut Grid) {
    light_sky(grid, grid.min + 1, grid.min + grid.size - 2);
    if !grid.lamps.is_empty() {
        grid.light[1..].iter_mut().for_each(|channel| channel.fill(0));
    }
    for (index, emission) in grid.lamps.clone() {
        place_lamp(grid, grid.position(index), emission);
    }
}
