//! Breaking, placing, opening and undoing.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use farvox::{Block, BlockId, BlockKind, BuildPlan, Edit, EditId, Hit, Receipt, World};
use glam::IVec3;

use super::pilot::Pilot;

/// The brush's radii. At 0 it is one block.
const RADII: [i32; 9] = [0, 1, 2, 3, 5, 8, 16, 32, 64];
const MOST_UNDOS: usize = 256;
/// A button that is held acts again after the first of these, and then after each of the second.
const REPEAT: [Duration; 2] = [Duration::from_millis(400), Duration::from_millis(200)];

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Break,
    Place,
}

pub struct Hands {
    /// Any state of the family in hand. A brush paints this very one.
    pub block: BlockId,
    pub is_round: bool,
    size: usize,
    undos: VecDeque<Receipt>,
    redos: Vec<Receipt>,
    held: Option<(Action, Instant)>,
    last: EditId,
}

/// The block under the crosshair.
pub fn aim(world: &World, pilot: &Pilot) -> Option<Hit> {
    let stops = |block: &Block| {
        block.is_solid()
            || block.shape().is_some()
            || !matches!(block.kind(), BlockKind::Empty | BlockKind::Liquid)
    };
    world.cast_ray(pilot.view.eye, pilot.view.axes()[2], f64::INFINITY, stops).ok()?
}

impl Hands {
    pub fn new(world: &World) -> Self {
        Self {
            block: world.blocks().find("bricks").unwrap_or(BlockId::new(1)),
            is_round: true,
            size: 0,
            undos: VecDeque::new(),
            redos: Vec::new(),
            held: None,
            last: EditId::NONE,
        }
    }

    pub fn radius(&self) -> i32 {
        RADII[self.size]
    }

    /// Takes the brush that is nearest to `radius`.
    pub fn set_radius(&mut self, radius: i32) {
        self.size = (0..RADII.len()).min_by_key(|&n| RADII[n].abs_diff(radius)).unwrap_or(0);
    }

    pub fn resize(&mut self, by: isize) {
        self.size = self.size.saturating_add_signed(by).min(RADII.len() - 1);
    }

    pub fn is_saved(&self, world: &World) -> bool {
        world.editor().saved() >= self.last
    }

    pub fn press(&mut self, action: Action, world: &mut World, pilot: &Pilot) -> Result<()> {
        self.held = Some((action, Instant::now() + REPEAT[0]));
        self.act(action, false, world, pilot)
    }

    pub fn release(&mut self) {
        self.held = None;
    }

    /// Takes the aimed block's family in hand.
    pub fn pick(&mut self, world: &World, pilot: &Pilot) {
        self.block = aim(world, pilot).map_or(self.block, |hit| hit.block());
    }

    pub fn undo(&mut self, world: &mut World) -> Result<()> {
        let undo = self.undos.pop_back().and_then(|receipt| receipt.undo());
        let receipt = self.submit(undo.context("there is nothing to undo")?, world)?;
        self.redos.push(receipt);
        Ok(())
    }

    pub fn redo(&mut self, world: &mut World) -> Result<()> {
        let redo = self.redos.pop().and_then(|receipt| receipt.undo());
        let receipt = self.submit(redo.context("there is nothing to redo")?, world)?;
        self.undos.push_back(receipt);
        Ok(())
    }

    /// Once a frame.
    pub fn step(&mut self, world: &mut World, pilot: &Pilot) -> Result<()> {
        match self.held.filter(|&(_, due)| due <= Instant::now()) {
            Some((action, _)) => {
                self.held = Some((action, Instant::now() + REPEAT[1]));
                self.act(action, true, world, pilot)
            }
            None => Ok(()),
        }
    }

    fn submit(&mut self, edit: Edit, world: &mut World) -> Result<Receipt> {
        let receipt = world.edit(edit.undoable())?;
        self.last = receipt.id();
        Ok(receipt)
    }

    fn act(
        &mut self,
        action: Action,
        is_repeat: bool,
        world: &mut World,
        pilot: &Pilot,
    ) -> Result<()> {
        // A large edit that is under way is let finish, so that strokes cannot pile up.
        let is_busy =
            self.radius() > 8 && self.undos.back().is_some_and(|last| last.outcome().is_none());
        let Some(hit) = aim(world, pilot).filter(|_| !is_busy) else {
            return Ok(());
        };
        let edit = match (action, self.radius()) {
            (Action::Break, 0) => world.plan_remove(hit.position())?.map(|plan| plan.edit()),
            (Action::Break, _) => Some(self.stroke(hit.position(), BlockId::AIR)),
            (Action::Place, 0) => {
                self.open_or_place(&hit, is_repeat, world, pilot)?.map(|plan| plan.edit())
            }
            (Action::Place, _) => Some(self.stroke(hit.position(), self.block)),
        };
        let Some(edit) = edit else { return Ok(()) };
        let receipt = self.submit(edit, world)?;
        self.redos.clear();
        if self.undos.len() == MOST_UNDOS {
            self.undos.pop_front();
        }
        self.undos.push_back(receipt);
        Ok(())
    }

    fn open_or_place(
        &self,
        hit: &Hit,
        is_repeat: bool,
        world: &World,
        pilot: &Pilot,
    ) -> Result<Option<BuildPlan>> {
        let look = pilot.view.axes()[2];
        if let Some(plan) =
            world.plan_toggle(hit.position(), look)?.filter(|_| !pilot.holds_control())
        {
            // A button that is held must not flap the door.
            return Ok((!is_repeat).then_some(plan));
        }
        let is_in_body = |&(position, id): &(IVec3, BlockId)| {
            let pair = pilot.body.as_ref().zip(world.blocks().get(id));
            pair.is_some_and(|(body, block)| body.collides_with(block, position))
        };
        let plan = world.plan_place(self.block, hit, look)?;
        Ok(plan.filter(|plan| !plan.blocks().iter().any(is_in_body)))
    }

    fn stroke(&self, centre: IVec3, block: BlockId) -> Edit {
        match (self.is_round, self.radius()) {
            (true, radius) => Edit::sphere(centre, f64::from(radius) + 0.5, block),
            (false, radius) => Edit::fill(centre - radius, centre + radius, block),
        }
    }
}
