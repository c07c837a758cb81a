//! Decides whether the chunks that stay hold the old surface, and how high that is.

use std::ops::Range;

use glam::IVec2;

use super::{
    land::{CELLS, Role, Roles, Stack, chunk_at, natural_ground, without_spikes},
    old_world::OldWorld,
};
use crate::model::{BlockId, Error, NODE_SIZE};

/// Without the old generator, a stack holds the surface if it crosses from ground to open space in
/// this many cells, which is more than a cave does; or in the fewer, if those have soil or plants.
const BARE_CELLS: usize = CELLS * 3 / 8;
const COVERED_CELLS: usize = CELLS / 32;
/// How deep soil can be.
const SOIL: i32 = 6;

/// The old surface in one column.
pub(super) struct OldSurface {
    /// For each cell: the y just above the ground, and the liquid of the sea that lies on it.
    pub ground: Vec<i32>,
    pub seas: Vec<Option<BlockId>>,
    /// The chunks in which the old generator completes the surface and what grows on it.
    pub completed: Range<i32>,
}

impl OldSurface {
    /// `None` if the column's chunks are all buried or floating.
    pub fn find(old: &OldWorld, column: IVec2, roles: &Roles) -> Result<Option<Self>, Error> {
        let generated = old.generator.as_ref().and_then(|generator| {
            let bounds = generator.cache.bounds(chunk_at(column, 0));
            let stack = Stack::generated(bounds, roles, |y| generator.chunk(chunk_at(column, y)));
            let ground = natural_ground(&generator.cache, column, &stack, roles);
            Some(Generated { ground: ground.into_iter().collect::<Option<_>>()?, stack })
        });
        let mut best = None;
        for heights in old.stacks(column) {
            let read = heights.clone().filter_map(|y| old.read(chunk_at(column, y)).transpose());
            let chunks = read.map(|record| Ok(record?.voxels.clone()));
            let stack = Stack::new(heights.start, chunks.collect::<Result<_, Error>>()?);
            let found = match &generated {
                Some(generated) => generated.surface(&stack, roles),
                None => judge(&stack, roles),
            };
            best = found.or(best);
        }
        Ok(best)
    }
}

/// The old generator's land in one column, where every cell has ground.
struct Generated {
    stack: Stack,
    ground: Vec<i32>,
}

impl Generated {
    fn surface(&self, stored: &Stack, roles: &Roles) -> Option<OldSurface> {
        let Range { start: bottom, end: top } = stored.heights;
        if !self.ground.iter().any(|ground| (bottom..=top).contains(ground)) {
            return None;
        }
        let block =
            |cell, y| if stored.heights.contains(&y) { stored } else { &self.stack }.get(cell, y);
        let shown = |(cell, &natural): (usize, &i32)| {
            let cover = block(cell, natural - 1);
            let is_built_on =
                cover == self.stack.get(cell, natural - 1) && cover != block(cell, natural);
            let is_as_generated =
                || (bottom..top).all(|y| stored.get(cell, y) == self.stack.get(cell, y));
            if !(bottom..=top).contains(&natural) || is_built_on || is_as_generated() {
                return natural;
            }
            stored.ground(cell, roles).unwrap_or(bottom)
        };
        let shown = Vec::from_iter(self.ground.iter().enumerate().map(shown));
        // The generated ground knows nothing of pits and houses, so it is the one to meet, unless most
        // of it has been moved, as by an earlier migration.
        let in_place = shown.iter().zip(&self.ground).filter(|(shown, natural)| shown == natural);
        let is_in_place = in_place.count() >= CELLS * 3 / 4;
        let ground = if is_in_place { self.ground.clone() } else { without_spikes(&shown) };
        let lowest = self.ground.iter().min().map_or(bottom, |lowest| lowest - 1);
        let highest = (0..CELLS).map(|cell| self.stack.top(cell)).max().unwrap_or(top);
        let completed = lowest.div_euclid(NODE_SIZE)..(highest - 1).div_euclid(NODE_SIZE) + 1;
        Some(OldSurface { seas: seas(&ground, roles, block), ground, completed })
    }
}

/// Finds the surface from the stored chunks alone.
fn judge(stack: &Stack, roles: &Roles) -> Option<OldSurface> {
    let Range { start: bottom, end: top } = stack.heights;
    let is_ground = |cell, y| roles.is_ground(stack.get(cell, y));
    let count = |test: &dyn Fn(usize) -> bool| (0..CELLS).filter(|&cell| test(cell)).count();
    let mut ground = Vec::from_iter((0..CELLS).map(|it| stack.ground(it, roles).unwrap_or(bottom)));
    let has_soil = |cell| {
        let [cover, under] =
            [1, SOIL].map(|depth| stack.get(cell, bottom.max(ground[cell] - depth)));
        roles.is_ground(under) && cover != under
    };
    let has_plant =
        |cell| matches!(roles.of(stack.get(cell, ground[cell])), Role::Tree | Role::Other);
    let crosses = |cell| is_ground(cell, bottom) && !is_ground(cell, top - 1);
    let holds_surface = count(&crosses) >= BARE_CELLS
        || count(&|cell| crosses(cell) && (has_soil(cell) || has_plant(cell))) >= COVERED_CELLS;
    // A plain at the border between two chunks shows only from one side: as soil all over the top of
    // the lower one, or as something that stands at y = 0 in the upper one.
    let is_under_plain = count(&|cell| ground[cell] == top && has_soil(cell)) >= CELLS * 3 / 4;
    let stands = count(&|cell| !matches!(roles.of(stack.get(cell, bottom)), Role::Air));
    if bottom == 0 && (1..CELLS * 3 / 4).contains(&stands) && count(&has_soil) < COVERED_CELLS {
        ground.fill(bottom);
    } else if is_under_plain {
        ground.fill(top);
    } else if !holds_surface {
        return None;
    }
    let ground = without_shafts(&without_spikes(&ground));
    let block = |cell, y: i32| stack.get(cell, y.min(top - 1));
    Some(OldSurface { seas: seas(&ground, roles, block), ground, completed: 0..0 })
}

/// The heights of a column's cells, with narrow pits raised to the ground around them.
fn without_shafts(heights: &[i32]) -> Vec<i32> {
    let negated = |heights: &[i32]| Vec::from_iter(heights.iter().map(|height| -height));
    negated(&without_spikes(&negated(heights)))
}

/// For each cell, the liquid that reaches from its ground to that liquid's sea level.
fn seas(
    ground: &[i32],
    roles: &Roles,
    block: impl Fn(usize, i32) -> BlockId,
) -> Vec<Option<BlockId>> {
    let sea = |(cell, &ground): (usize, &i32)| {
        let liquid = block(cell, ground);
        let Role::Liquid(level) = roles.of(liquid) else { return None };
        (ground < level && block(cell, level - 1) == liquid).then_some(liquid)
    };
    ground.iter().enumerate().map(sea).collect()
}
