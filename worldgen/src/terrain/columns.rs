//! Everything about each voxel column of an area, gathered tile by tile.

use farvox::glam::IVec2;
use farvox::{Area, Simd};

use super::Rules;
use super::cover::Surface;
use super::forest::CANOPY_HEIGHT;
use super::hollows::{Hollows, NO_CAVE};
use super::relief::Ground;
use super::species::{SHAPED_LEVELS, Species};
use super::tile::{Field, INNER, Tile};
use crate::math::{pick, round};

/// Each list has an entry for every column, with z running fastest, unless it is empty.
pub(super) struct Columns {
    pub area: Area,
    /// The first voxel above the ground.
    pub top: Vec<i16>,
    pub block: Vec<u8>,
    pub density: Vec<u8>,
    pub species: Vec<u8>,
    pub crag: Vec<u8>,
    pub cave_middle: Vec<i16>,
    pub cave_girth: Vec<i8>,
}

/// Where a tile's columns lie among those of an area.
struct Piece {
    tile: Tile,
    corner: [usize; 2],
    size: [usize; 2],
    stride: usize,
}

impl Piece {
    /// Copies `field` into `list`, which is first filled with `blank` if it is empty.
    #[inline(always)]
    fn store<T: Copy>(&self, field: &Field<T>, list: &mut Vec<T>, blank: T) {
        list.resize(self.stride * self.stride, blank);
        for x in 0..self.size[0] {
            let to = (self.corner[0] + x) * self.stride + self.corner[1];
            list[to..][..self.size[1]]
                .copy_from_slice(&field[self.tile.index(x, 0)..][..self.size[1]]);
        }
    }
}

impl Columns {
    pub fn new(rules: &Rules, simd: Simd, area: Area) -> Self {
        let mut columns = Self {
            area,
            top: Vec::new(),
            block: Vec::new(),
            density: Vec::new(),
            species: Vec::new(),
            crag: Vec::new(),
            cave_middle: Vec::new(),
            cave_girth: Vec::new(),
        };
        let stride = area.size();
        for x in (0..stride).step_by(INNER) {
            for z in (0..stride).step_by(INNER) {
                let size = [x, z].map(|first| INNER.min(stride - first));
                let min = area.min() + IVec2::new(x as i32, z as i32);
                let tile = Tile::new(area.level(), simd, min, size);
                simd.run(
                    #[inline(always)]
                    || columns.add(rules, &Piece { tile, corner: [x, z], size, stride }),
                );
            }
        }
        columns
    }

    #[inline(always)]
    fn add(&mut self, rules: &Rules, piece: &Piece) {
        let tile = &piece.tile;
        let weather = rules.cover.weather(tile);
        let mut ground = rules.relief.ground(tile, &weather.aridity);
        let mut surface = rules.cover.surface(tile, &weather, &ground);

        if let Some(crags) = &Hollows::crags(tile, &ground) {
            piece.store(crags, &mut self.crag, 0);
        }
        if let Some(caves) = &rules.hollows.caves(tile, &ground) {
            for i in 0..tile.len() {
                // No plant stands over a cave's mouth.
                let roof = ground.height[i] - f32::from(caves.middle[i]);
                let thin =
                    (caves.girth[i] > NO_CAVE) & (roof * roof < f32::from(caves.girth[i]) + 36.0);
                surface.density[i] = pick(thin, 0, surface.density[i]);
            }
            piece.store(&caves.middle, &mut self.cave_middle, 0);
            piece.store(&caves.girth, &mut self.cave_girth, NO_CAVE);
        }
        if usize::from(tile.level.index()) < SHAPED_LEVELS {
            piece.store(&surface.density, &mut self.density, 0);
            piece.store(&surface.species, &mut self.species, 0);
        } else {
            raise_canopy(rules, tile, &mut ground, &mut surface);
        }
        piece.store(&tops(tile, &ground), &mut self.top, 0);
        piece.store(&surface.block, &mut self.block, 0);
    }
}

/// Rounds the ground to voxels. Land stays dry and the sea stays wet, however large they are.
#[inline(always)]
fn tops(tile: &Tile, ground: &Ground) -> Field<i16> {
    let (mut tops, scale) = (Field::zero(), 1.0 / tile.voxel());
    for i in 0..tile.len() {
        let top = round(ground.height[i] * scale);
        tops[i] = pick(ground.height[i] < -0.5, top.min(-1), top) as i16;
    }
    tops
}

/// Makes the woods part of the ground.
#[inline(always)]
fn raise_canopy(rules: &Rules, tile: &Tile, ground: &mut Ground, surface: &mut Surface) {
    let shaded = rules.forest.canopy(tile, surface);
    for i in 0..tile.len() {
        let mut leaves = 0;
        for species in Species::ALL {
            leaves = pick(surface.species[i] == species as u8, species.blocks()[0], leaves);
        }
        surface.block[i] = pick(shaded[i], leaves, surface.block[i]);
        ground.height[i] += pick(shaded[i], CANOPY_HEIGHT, 0.0);
    }
}
