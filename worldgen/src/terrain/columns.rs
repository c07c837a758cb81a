//! Everything about each voxel column of an area, gathered tile by tile.

use std::cell::RefCell;

use bytemuck::Zeroable;
use farvox::glam::IVec2;
use farvox::{Area, Simd};

use super::Rules;
use super::cover::{Surface, Weather};
use super::hollows::{Caves, Hollows, NO_CAVE};
use super::relief::Ground;
use super::tile::{Field, INNER, Scratch, Tile};
use crate::math::{pick, round};
use crate::nature::plots::{CANOPY_HEIGHT, CLOSED_CANOPY, LAST_LEVEL_WITH_LONE_TREES, grows, mix};
use crate::nature::species::{SHAPED_LEVELS, is_tree, leaves};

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

/// The memory that every tile of an area is worked out in.
#[derive(Zeroable)]
struct Fields {
    weather: Weather,
    ground: Ground,
    surface: Surface,
    crags: Field<u8>,
    caves: Caves,
    tops: Field<i16>,
    scratch: Scratch,
}

thread_local! {
    /// No tile reads what another has left, so they are cleared only once.
    static FIELDS: RefCell<Box<Fields>> = RefCell::new(bytemuck::zeroed_box());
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
        FIELDS.with_borrow_mut(|fields| columns.add_all(rules, simd, fields));
        columns
    }

    fn add_all(&mut self, rules: &Rules, simd: Simd, fields: &mut Fields) {
        let (area, stride) = (self.area, self.area.size());
        for x in (0..stride).step_by(INNER) {
            for z in (0..stride).step_by(INNER) {
                let size = [x, z].map(|first| INNER.min(stride - first));
                let min = area.min() + IVec2::new(x as i32, z as i32);
                let tile = Tile::new(area.level(), simd, min, size);
                simd.run(
                    #[inline(always)]
                    || self.add(rules, &Piece { tile, corner: [x, z], size, stride }, fields),
                );
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, rules: &Rules, piece: &Piece, fields: &mut Fields) {
        let tile = &piece.tile;
        let Fields { weather, ground, surface, crags, caves, tops, scratch } = fields;
        rules.cover.weather(tile, weather);
        rules.relief.shape(tile, &weather.aridity, ground, scratch);
        rules.cover.surface(tile, weather, ground, surface, scratch);

        if Hollows::crags(tile, &surface.bareness, crags) {
            piece.store(crags, &mut self.crag, 0);
        }
        if rules.hollows.caves(tile, ground, caves, scratch) {
            for i in 0..tile.len() {
                // No plant stands over a cave's mouth.
                let (depth, girth) =
                    (ground.height[i] - f32::from(caves.middle[i]), caves.girth[i]);
                let thin = (girth > NO_CAVE) & (depth * depth < 2.0 * f32::from(girth) + 36.0);
                surface.density[i] = pick(thin, 0, surface.density[i]);
            }
            piece.store(&caves.middle, &mut self.cave_middle, 0);
            piece.store(&caves.girth, &mut self.cave_girth, NO_CAVE);
        }
        if usize::from(tile.level.index()) < SHAPED_LEVELS {
            piece.store(&surface.density, &mut self.density, 0);
            piece.store(&surface.species, &mut self.species, 0);
        } else {
            raise_canopy(rules, tile, ground, surface);
        }
        round_tops(tile, ground, tops);
        piece.store(tops, &mut self.top, 0);
        piece.store(&surface.block, &mut self.block, 0);
    }
}

/// Rounds the ground to voxels. Land stays dry and the sea stays wet, however large they are.
#[inline(always)]
fn round_tops(tile: &Tile, ground: &Ground, tops: &mut Field<i16>) {
    let scale = 1.0 / tile.voxel();
    for i in 0..tile.len() {
        let top = round(ground.height[i] * scale);
        tops[i] = pick(ground.height[i] < -0.5, top.min(-1), top) as i16;
    }
}

/// Makes the woods part of the ground.
#[inline(always)]
fn raise_canopy(rules: &Rules, tile: &Tile, ground: &mut Ground, surface: &mut Surface) {
    if tile.level.index() <= LAST_LEVEL_WITH_LONE_TREES {
        let mut dice = Field::zeroed();
        rules.forest.throw_dice(tile, &mut dice);
        for i in 0..tile.len() {
            surface.species[i] = mix(dice[i], surface.species[i]);
            surface.density[i] = pick(grows(dice[i], surface.density[i]), u8::MAX, 0);
        }
    }
    for i in 0..tile.len() {
        let shaded = is_tree(surface.species[i]) & (surface.density[i] > CLOSED_CANOPY);
        surface.block[i] = pick(shaded, leaves(surface.species[i]), surface.block[i]);
        ground.height[i] += pick(shaded, CANOPY_HEIGHT, 0.0);
    }
}
