//! The rules. They need no window.

use anyhow::Result;
use farvox::{
    Block, Body, Edit, Hit, NODE_SIZE, World,
    glam::{DVec3, IVec3},
};

use crate::{creatures::Creatures, water::Water};

const FULL_HEALTH: f64 = 10.0;
/// The seconds between two steps of the water, and between two tries at a creature.
const TICK: f64 = 0.2;
const DAY_SECONDS: f64 = 600.0;

pub struct Game {
    pub world: World,
    pub player: Body,
    pub creatures: Creatures,
    pub hour: f64,
    pub health: f64,
    /// Mining a block gives one, and building takes one.
    pub materials: u32,
    home: DVec3,
    water: Water,
    until_tick: f64,
    kept_chunk: Option<IVec3>,
}

impl Game {
    pub fn new(world: World, home: DVec3) -> Self {
        let (creatures, water, kept_chunk) = Default::default();
        let (player, hour, health, materials, until_tick) =
            (Body::new(home), 9.0, FULL_HEALTH, 4, 0.0);
        Self {
            world,
            player,
            creatures,
            hour,
            health,
            materials,
            home,
            water,
            until_tick,
            kept_chunk,
        }
    }

    pub fn step(&mut self, walk: DVec3, jump: bool, seconds: f64) -> Result<()> {
        // The player waits for land that is not loaded.
        if self.player.advance(&self.world, walk, jump, seconds).is_err() {
            return Ok(());
        }
        let (feet, block) = (self.player.feet(), self.player.feet().floor().as_ivec3());
        let chunk = block & -NODE_SIZE;
        if self.kept_chunk.replace(chunk) != Some(chunk) {
            self.world.edit(Edit::keep(chunk - NODE_SIZE, chunk + NODE_SIZE))?;
        }
        self.hour = (self.hour + seconds * 24.0 / DAY_SECONDS) % 24.0;
        let is_night = !(5.5..18.5).contains(&self.hour);
        self.until_tick -= seconds;
        if self.until_tick <= 0.0 {
            self.until_tick = TICK;
            self.water.step(&mut self.world)?;
            _ = self.creatures.spawn(&self.world, block, is_night);
        }
        let attackers = self.creatures.walk(&self.world, feet, is_night, seconds);
        self.health = (self.health + seconds * (0.1 - 2.0 * attackers as f64)).min(FULL_HEALTH);
        if self.health <= 0.0 {
            (self.player, self.health, self.materials) = (Body::new(self.home), FULL_HEALTH, 0);
            self.creatures.bodies.clear();
        }
        Ok(())
    }

    fn aim(&self, look: DVec3) -> Option<Hit> {
        let is_hit = |block: &Block| block.is_solid() || block.shape().is_some();
        self.world.cast_ray(self.player.eye(), look, 6.0, is_hit).ok()?
    }

    fn is_a(&self, hit: &Hit, name: &str) -> bool {
        self.world.blocks().get(hit.block()).is_some_and(|block| block.name() == name)
    }

    /// What the chest `at` holds. One in a hut has never been saved, and holds nothing.
    pub fn stored(&self, at: IVec3) -> Result<u32> {
        let bytes = self.world.block_bytes(at)?;
        Ok(bytes.try_into().map_or(0, u32::from_le_bytes))
    }

    /// Drives off a creature, or else mines a block.
    pub fn strike(&mut self, look: DVec3) -> Result<()> {
        let reached = self.player.eye() + 1.5 * look;
        if let Some(n) =
            self.creatures.bodies.iter().position(|it| it.eye().distance(reached) < 1.5)
        {
            self.creatures.bodies.swap_remove(n);
        } else if let Some(hit) = self.aim(look)
            && let Ok(Some(plan)) = self.world.plan_remove(hit.position())
        {
            self.materials += if self.is_a(&hit, "gold_ore") { 10 } else { 1 };
            self.materials +=
                if self.is_a(&hit, "chest") { self.stored(hit.position())? } else { 0 };
            self.world.edit(plan.edit())?;
        }
        Ok(())
    }

    /// Fills or empties a chest, opens a door, or else builds with `held`.
    pub fn use_on(&mut self, look: DVec3, held: &str) -> Result<()> {
        let Some(hit) = self.aim(look) else { return Ok(()) };
        let at = hit.position();
        if self.is_a(&hit, "chest") {
            let all = self.stored(at)? + self.materials;
            self.materials = if self.materials == 0 { all } else { 0 };
            self.world.edit(Edit::block_bytes(at, (all - self.materials).to_le_bytes()))?;
        } else if let Ok(Some(plan)) = self.world.plan_toggle(at, look) {
            self.world.edit(plan.edit())?;
        } else if let Ok(Some(plan)) =
            self.world.plan_place(self.world.blocks().parse(held)?, &hit, look)
        {
            let traps = |&(at, id)| {
                self.world.blocks().get(id).is_some_and(|it| self.player.collides_with(it, at))
            };
            if self.materials > 0 && !plan.blocks().iter().any(traps) {
                self.materials -= 1;
                self.world.edit(plan.edit())?;
            }
        }
        Ok(())
    }
}
