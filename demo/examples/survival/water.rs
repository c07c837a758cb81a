//! Water that flows. Level 0 is a spring or the sea, and each step to the side is one level lower.

use std::collections::HashSet;

use anyhow::Result;
use farvox::{BlockId, Edit, Face, NotLoaded, World, glam::IVec3};

const LOWEST: u8 = 7;

/// The places that may have to change.
#[derive(Default)]
pub struct Water(HashSet<IVec3>);

impl Water {
    /// Moves the water on by one block, around all that has changed since the last call.
    pub fn step(&mut self, world: &mut World) -> Result<()> {
        for change in world.take_block_changes() {
            self.0.insert(change.position);
            self.0.extend(Face::ALL.map(|face| change.position + face.normal()));
        }
        let mut edits = Vec::new();
        // A place that is not loaded waits until it is.
        self.0.retain(|&at| {
            next_block(world, at)
                .map(|new| edits.extend(new.map(|new| Edit::set(at, new))))
                .is_err()
        });
        if !edits.is_empty() {
            world.edit(edits.into_iter().collect())?;
        }
        Ok(())
    }
}

pub fn level(world: &World, at: IVec3) -> Result<Option<u8>, NotLoaded> {
    let water = world.blocks().get(world.block(at)?).filter(|block| block.name() == "water");
    Ok(water.and_then(|water| water.property("level")?.parse().ok()))
}

/// What the block `at` turns into, if it changes.
fn next_block(world: &World, at: IVec3) -> Result<Option<BlockId>, NotLoaded> {
    let now = level(world, at)?;
    if now == Some(0) || now.is_none() && world.block(at)? != BlockId::AIR {
        return Ok(None);
    }
    let mut next = level(world, at + IVec3::Y)?.map(|_| 1);
    for side in [IVec3::X, IVec3::Z, IVec3::NEG_X, IVec3::NEG_Z].map(|way| at + way) {
        // Water that can fall does not spread.
        let under = world.blocks().get(world.block(side - IVec3::Y)?);
        let spreads =
            |&level: &u8| level == 0 || level < LOWEST && under.is_some_and(|it| it.is_solid());
        next = next.into_iter().chain(level(world, side)?.filter(spreads).map(|it| it + 1)).min();
    }
    let water = next.and_then(|level| world.blocks().parse(&format!("water[level={level}]")).ok());
    Ok((next != now).then(|| water.unwrap_or(BlockId::AIR)))
}
