//! The parts of a village. Each has its front toward +Z.

use farvox::{Blocks, Error, Patch};
use farvox_worldgen::{Structure, StructureBuilder};
use glam::{IVec3, ivec3};

/// A structure of the states that `cell` names, from `min` to `max` around its anchor.
fn drawn<S: AsRef<str>>(
    table: &Blocks,
    [min, max]: [IVec3; 2],
    cell: impl Fn(IVec3) -> Option<S>,
) -> Result<StructureBuilder, Error> {
    let mut failure = Ok(());
    let patch = Patch::from_fn((max - min + 1).as_uvec3(), |at| {
        table.parse(cell(min + at.as_ivec3())?.as_ref()).map_err(|error| failure = Err(error)).ok()
    })?;
    failure.map(|()| Structure::builder(patch).anchor((-min).as_uvec3()))
}

/// A house with a gable at each side. Its anchor is the step before its door.
pub struct House {
    /// Blocks from the door to each side wall.
    pub half_width: i32,
    /// An odd number of blocks, from the front wall to the back one.
    pub depth: i32,
    pub storeys: i32,
    pub wall: &'static str,
    /// What its stairs and slabs are made of.
    pub roof: &'static str,
}

impl House {
    pub fn build(&self, table: &Blocks) -> Result<Structure, Error> {
        let top = 4 * self.storeys + self.depth / 2 + 2;
        let corners =
            [ivec3(-self.half_width - 1, 0, -self.depth - 1), ivec3(self.half_width + 1, top, 0)];
        drawn(table, corners, |at| self.cell(at))?
            .foundation(table.parse("stone_bricks")?)
            .build(table)
    }

    fn cell(&self, at: IVec3) -> Option<String> {
        let &Self { half_width, depth, storeys, roof, .. } = self;
        let (eaves, from_ridge) = (4 * storeys, at.z + (depth + 1) / 2);
        let roof_y = eaves + (depth + 1) / 2 - from_ridge.abs();
        let is_within = at.x.abs() <= half_width && (-depth..0).contains(&at.z);
        if (at.x, from_ridge) == (half_width - 1, -1) && at.y <= roof_y + 2 {
            return Some("stone_bricks".into());
        }
        Some(match at.y - roof_y {
            1.. => return None,
            0 if from_ridge == 0 => format!("{roof}_slab"),
            0 => {
                format!("{roof}_stairs[facing={}]", if from_ridge < 0 { "south" } else { "north" })
            }
            _ if is_within => self.body(at, from_ridge).into(),
            _ => match at.to_array() {
                [0, 0, 0] => "stone_brick_stairs[facing=north]",
                [1, 2, 0] => "wall_torch[facing=south]",
                [0, _, 0] => "air",
                _ => return None,
            }
            .into(),
        })
    }

    /// The walls, and what is between them.
    fn body(&self, at: IVec3, from_ridge: i32) -> &'static str {
        let (is_side, is_end) = (at.x.abs() == self.half_width, at.z == -1 || at.z == -self.depth);
        let (eaves, height) = (4 * self.storeys, at.y % 4);
        match (is_side, is_end) {
            (false, false) => match height {
                0 if at.y < eaves && (at.x, at.z) == (1 - self.half_width, -2) && at.y > 0 => {
                    "ladder[facing=east]"
                }
                0 if at.y < eaves => "planks",
                _ if (at.x, at.z) == (1 - self.half_width, -2) && at.y < eaves - 4 => {
                    "ladder[facing=east]"
                }
                0 if at.y == eaves && from_ridge == 0 => "spruce_planks",
                3 if at.y < eaves && from_ridge == 0 && at.x.abs() == 1 => "lantern[hanging=true]",
                1 if at.y < eaves && at.x.abs() <= 1 && from_ridge.abs() <= 1 => "red_carpet",
                _ => "air",
            },
            _ if at.y == 0 => "stone_bricks",
            _ if at == ivec3(0, 1, -1) => "oak_door[facing=north,half=lower]",
            _ if at == ivec3(0, 2, -1) => "oak_door[facing=north,half=upper]",
            (true, true) => "spruce_planks",
            _ if height == 0 && at.y <= eaves => "spruce_planks",
            (true, false)
                if height == 2 && from_ridge.abs() <= i32::from(self.depth > 5 && at.y < eaves) =>
            {
                "glass_pane[north=true,south=true]"
            }
            (false, true) if height == 2 && at.x.abs() >= 2 => "glass_pane[east=true,west=true]",
            _ => self.wall,
        }
    }
}

/// A stretch of road along Z, 9 blocks long, with ragged edges.
pub fn road(table: &Blocks) -> Result<Structure, Error> {
    let cell = |at: IVec3| {
        let is_trodden = at.x.abs() < 2 || (at.z * 3 + at.x).rem_euclid(5) < 2;
        let surface = if (at.x * 5 + at.z * 3).rem_euclid(7) == 0 { "gravel" } else { "dirt_path" };
        is_trodden.then_some(if at.y < 0 { surface } else { "air" })
    };
    drawn(table, [ivec3(-2, -1, -4), ivec3(2, 0, 4)], cell)?.draped().build(table)
}

/// The trodden ground around the well.
pub fn square(table: &Blocks) -> Result<Structure, Error> {
    let cell = |at: IVec3| {
        (at.x * at.x + at.z * at.z < 45).then_some(if at.y < 0 { "gravel" } else { "air" })
    };
    drawn(table, [ivec3(-6, -1, -6), ivec3(6, 0, 6)], cell)?.draped().build(table)
}

/// Rows of `crop` in a fence.
pub fn field(table: &Blocks, crop: &'static str) -> Result<Structure, Error> {
    let cell = |at: IVec3| {
        let (is_side, is_end) = (at.x.abs() == 6, at.z.abs() == 5);
        Some(match at.y {
            -1 if is_side || is_end => return None,
            -1 => "farmland_dirt".to_string(),
            _ if at == ivec3(0, 0, 5) => "oak_gate".into(),
            _ if is_side || is_end => {
                let [north, south] = [at.z > -5, at.z < 5].map(|it| it && is_side);
                let [west, east] = [at.x > -6, at.x < 6].map(|it| it && is_end);
                format!("oak_fence[north={north},south={south},west={west},east={east}]")
            }
            _ if at == ivec3(4, 0, 4) => "hay".into(),
            _ => if at.x % 3 == 0 { "air" } else { crop }.into(),
        })
    };
    drawn(table, [ivec3(-6, -1, -5), ivec3(6, 0, 5)], cell)?.draped().build(table)
}

pub fn well(table: &Blocks) -> Result<Structure, Error> {
    let cell = |at: IVec3| {
        Some(match (at.x.abs() + at.z.abs(), at.y) {
            (0, 0) => "water",
            (_, ..=0) => "stone_bricks",
            (2, 1..=2) => "oak_fence",
            (0, 2) => "lantern[hanging=true]",
            (0, 3) => "spruce_planks",
            (_, 3) => "spruce_slab",
            _ => "air",
        })
    };
    let well = drawn(table, [ivec3(-1, -1, -1), ivec3(1, 3, 1)], cell)?;
    well.foundation(table.parse("stone_bricks")?).build(table)
}

pub fn lamp_post(table: &Blocks) -> Result<Structure, Error> {
    let cell =
        |at: IVec3| Some(["stone_brick_wall", "oak_fence", "oak_fence", "lantern"][at.y as usize]);
    drawn(table, [IVec3::ZERO, ivec3(0, 3, 0)], cell)?.build(table)
}
