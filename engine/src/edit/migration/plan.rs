//! Finds the edges of the old surface, and how far from each the new land has to slope.

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    land::{CELLS, Role, Roles, SKIN, Stack, cell_at, cell_of, chunk_at, natural_ground},
    old_land::OldSurface,
    old_world::OldWorld,
    slope::{BorderCell, Edge},
};
use crate::{
    edit::generated::GeneratedCache,
    model::{BlockId, Error, NODE_SIZE, WORLD_LIMIT},
};

/// An old surface that is further above or below the new one than this does not bend it.
const MOST_DIFFERENCE: u32 = 2048;
const SIDES: [IVec2; 4] = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y];

/// The two worlds of a migration.
#[derive(Clone, Copy)]
pub(super) struct Lands<'a> {
    pub old: &'a OldWorld,
    pub new: &'a GeneratedCache,
    pub roles: &'a Roles,
}

/// The new generator's land in one column.
pub(super) struct NewLand {
    pub stack: Stack,
    /// For each cell, the y just above the ground, if it has any.
    pub ground: Vec<Option<i32>>,
}

#[derive(Clone, Copy)]
pub(super) struct Sea {
    pub liquid: BlockId,
    pub level: i32,
}

/// The border of a column that holds the old surface.
pub(super) struct Outline {
    pub column: IVec2,
    /// For each of the `SIDES`: its cells, and the most that the new land differs from them.
    sides: [(Vec<BorderCell>, i32); 4],
    /// A sea of the old land in it, or of the new land near it.
    pub sea: Option<Sea>,
}

impl NewLand {
    /// The sea that lies on `cell`.
    pub fn sea(&self, cell: usize, roles: &Roles) -> Option<Sea> {
        let liquid = self.stack.get(cell, self.ground[cell]?);
        let Role::Liquid(level) = roles.of(liquid) else { return None };
        let [under, over] = [level - 1, level].map(|y| self.stack.get(cell, y) == liquid);
        (under && !over).then_some(Sea { liquid, level })
    }

    /// Whether `cell` is dry although it lies under the level of `sea`.
    fn is_basin(&self, cell: usize, sea: Sea) -> bool {
        self.ground[cell].is_some_and(|ground| ground < sea.level)
            && self.stack.get(cell, sea.level - 1) == BlockId::AIR
    }
}

impl Lands<'_> {
    pub fn new_land(self, column: IVec2) -> NewLand {
        let bounds = self.new.bounds(chunk_at(column, 0));
        let stack = Stack::generated(bounds, self.roles, |y| self.new.node(chunk_at(column, y)));
        NewLand { ground: natural_ground(self.new, column, &stack, self.roles), stack }
    }

    /// The top blocks of some dry land near `column`, from the bottom up, for seabed that is raised
    /// out of the water.
    pub fn dry_skin(self, column: IVec2, sea: Sea) -> Option<Vec<BlockId>> {
        let steps =
            (0..9).map(|n| IVec2::new(n / 3 - 1, n % 3 - 1)).filter(|&it| it != IVec2::ZERO);
        let rings = (0..10_i32).flat_map(|n| steps.clone().map(move |step| column + (step << n)));
        rings.filter(|at| at.abs().max_element() < WORLD_LIMIT / NODE_SIZE).find_map(|at| {
            let land = self.new_land(at);
            let skin = |cell: usize| {
                let ground = land.ground[cell].filter(|&ground| ground > sea.level + SKIN)?;
                let skin = Vec::from_iter((ground - SKIN..ground).map(|y| land.stack.get(cell, y)));
                // The stack can end within the skin.
                let rock = skin.iter().copied().find(|&it| self.roles.is_ground(it))?;
                Some(Vec::from_iter(
                    skin.iter().map(|&it| if self.roles.is_ground(it) { it } else { rock }),
                ))
            };
            let mut skins = (0..CELLS).map(skin).collect::<Option<Vec<_>>>()?;
            skins.sort_unstable();
            skins.chunk_by(|a, b| a == b).max_by_key(|same| same.len()).map(|same| same[0].clone())
        })
    }

    /// `None` if the column's chunks do not bend the new land.
    pub fn outline(self, column: IVec2) -> Result<Option<Outline>, Error> {
        let Some(old) = OldSurface::find(self.old, column, self.roles)? else { return Ok(None) };
        let new = self.new_land(column);
        let difference = |cell: usize| new.ground[cell].map(|own| own.abs_diff(old.ground[cell]));
        let Some(most @ ..=MOST_DIFFERENCE) = (0..CELLS).filter_map(difference).max() else {
            return Ok(None);
        };
        let sea = self.sea_near(column, &old, &new, Edge::width_for(most as i32) as i32);
        let side = |side: IVec2| {
            let first = column * NODE_SIZE + side.max(IVec2::ZERO) * (NODE_SIZE - 1);
            let positions = (0..NODE_SIZE).map(|n| first + side.perp().abs() * n);
            // A seabed differs from a basin of the same height.
            let dries = |cell: usize| {
                old.seas[cell].is_some() && sea.is_some_and(|it| new.is_basin(cell, it))
            };
            let differs = |cell| Some(difference(cell)?.max(dries(cell).into()));
            let most = positions.clone().filter_map(|at| differs(cell_of(at))).max();
            let cells = Vec::from_iter(positions.map(|position| {
                let (ground, old_sea) =
                    (old.ground[cell_of(position)], old.seas[cell_of(position)]);
                let needs_dike = old_sea.is_none() && sea.is_some_and(|sea| ground < sea.level);
                BorderCell { position, ground, needs_dike, is_wet: old_sea.is_some() }
            }));
            // A dike has to rise from the old ground and fall to the new one.
            let dike = sea.filter(|_| most > Some(0)).map_or(0, |sea| {
                let dry = cells.iter().filter(|cell| cell.needs_dike);
                let rise = dry.map(|cell| sea.level + 1 - cell.ground).max();
                rise.map_or(0, |rise| {
                    (3 * rise + most.unwrap_or(0) as i32).min(MOST_DIFFERENCE as i32)
                })
            });
            (cells, dike.max(most.unwrap_or(0) as i32))
        };
        Ok(Some(Outline { column, sides: SIDES.map(side), sea }))
    }

    /// Marks the edges whose bands meet a basin that the old sea would run into, and widens them for a shore.
    pub fn find_basins(self, edges: &mut [Edge], sea: Sea, margin: i32) {
        let mut searched = FxHashMap::default();
        loop {
            let wet = edges.iter().filter(|edge| edge.cells.iter().any(|cell| cell.is_wet));
            for column in wet.flat_map(|edge| edge.columns(margin)) {
                searched.entry(column).or_insert_with(|| self.has_basin(column, sea));
            }
            let mut has_widened = false;
            for edge in edges.iter_mut().filter(|edge| !edge.meets_basin) {
                if edge.columns(margin).any(|column| searched.get(&column) == Some(&true)) {
                    let depth = edge.cells.iter().map(|cell| sea.level + 1 - cell.ground).max();
                    let depth = depth.unwrap_or(0).clamp(1, MOST_DIFFERENCE as i32);
                    // Each half of the band has to do the work of a whole one.
                    edge.width = (2.0 * (edge.width + Edge::width_for(depth)))
                        .min(Edge::width_for(MOST_DIFFERENCE as i32));
                    (edge.meets_basin, has_widened) = (true, true);
                }
            }
            if !has_widened {
                return;
            }
        }
    }

    fn has_basin(self, column: IVec2, sea: Sea) -> bool {
        if column.abs().max_element() >= WORLD_LIMIT / NODE_SIZE {
            return false;
        }
        // One chunk rules most columns out.
        let y = sea.level - 1;
        let chunk = self.new.node(chunk_at(column, y.div_euclid(NODE_SIZE)));
        let is_air = |cell| {
            let at = cell_at(cell).as_usizevec2();
            chunk.get(at.x, y.rem_euclid(NODE_SIZE) as usize, at.y) == BlockId::AIR
        };
        (0..CELLS).any(is_air) && {
            let land = self.new_land(column);
            (0..CELLS).any(|cell| land.is_basin(cell, sea))
        }
    }

    fn sea_near(self, column: IVec2, old: &OldSurface, new: &NewLand, width: i32) -> Option<Sea> {
        let old_sea = old.seas.iter().flatten().find_map(|&liquid| match self.roles.of(liquid) {
            Role::Liquid(level) => Some(Sea { liquid, level }),
            _ => None,
        });
        let sea_in = |land: &NewLand| (0..CELLS).find_map(|cell| land.sea(cell, self.roles));
        let around = SIDES.map(|side| column + side * (width / NODE_SIZE + 1));
        let found = old_sea.or_else(|| sea_in(new));
        // Most columns of a large kept area are inside it, and need not look so far.
        let is_outside = |side: &IVec2| self.old.chunks(column + *side).next().is_none();
        let mut around = SIDES.iter().zip(around).filter(|it| is_outside(it.0));
        found.or_else(|| around.find_map(|it| sea_in(&self.new_land(it.1))))
    }
}

/// The sides of `outlines` that face new land of another height.
pub(super) fn edges(outlines: Vec<Outline>, columns: &FxHashSet<IVec2>) -> Vec<Edge> {
    let mut edges = Vec::new();
    for Outline { column, sides, .. } in outlines {
        for (side, (cells, difference)) in SIDES.into_iter().zip(sides) {
            if difference > 0 && !columns.contains(&(column + side)) {
                edges.push(Edge { cells, width: Edge::width_for(difference), meets_basin: false });
            }
        }
    }
    edges
}
