//! The loaded world, with the changes that a plan has so far.

use glam::IVec3;

use super::states::State;
use crate::{
    model::BlockId,
    world::{NotLoaded, World},
};

pub(super) struct Draft<'a> {
    world: &'a World,
    changes: Vec<(IVec3, BlockId)>,
}

impl<'a> Draft<'a> {
    pub fn new(world: &'a World) -> Self {
        Self { world, changes: Vec::new() }
    }

    pub fn state(&self, id: BlockId) -> Option<State<'a>> {
        State::new(self.world.blocks(), id)
    }

    pub fn get(&self, position: IVec3) -> Result<State<'a>, NotLoaded> {
        let changed = self.changes.iter().find(|change| change.0 == position);
        let id = changed.map_or_else(|| self.world.block(position), |change| Ok(change.1))?;
        Ok(self.state(id).expect("a world holds only blocks of its table"))
    }

    /// The block at `position`, and its other half if it is two blocks high.
    pub fn whole(&self, position: IVec3) -> Result<Vec<(IVec3, State<'a>)>, NotLoaded> {
        let state = self.get(position)?;
        let mut halves = vec![(position, state)];
        let (at, half) = match state.value("half") {
            "lower" => (position + IVec3::Y, "upper"),
            "upper" => (position - IVec3::Y, "lower"),
            _ => return Ok(halves),
        };
        let other = self.get(at)?;
        halves.extend((other.is_like(state) && other.value("half") == half).then_some((at, other)));
        Ok(halves)
    }

    /// Returns whether that is a change.
    pub fn set(&mut self, position: IVec3, block: BlockId) -> Result<bool, NotLoaded> {
        if self.get(position)?.id == block {
            return Ok(false);
        }
        match self.changes.iter_mut().find(|change| change.0 == position) {
            Some(change) => change.1 = block,
            None => self.changes.push((position, block)),
        }
        Ok(true)
    }

    pub fn changed(&self) -> impl Iterator<Item = IVec3> {
        self.changes.iter().map(|change| change.0)
    }

    pub fn into_changes(self) -> Vec<(IVec3, BlockId)> {
        self.changes
    }
}
