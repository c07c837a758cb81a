//! A loaded world with a family of each preset, to build in by the states' text.

use std::collections::HashMap;

use farvox::{
    Block, BlockId, BlockKind, Edit, Family, Preset, World,
    glam::{DVec3, IVec3},
};

use crate::queries::{STONE, WATER, world_of};

pub const PRESETS: [(&str, Preset); 13] = [
    ("slab", Preset::Slab),
    ("stairs", Preset::Stairs),
    ("fence", Preset::Fence),
    ("wall", Preset::Wall),
    ("pane", Preset::Pane),
    ("door", Preset::Door),
    ("trapdoor", Preset::Trapdoor),
    ("gate", Preset::Gate),
    ("ladder", Preset::Ladder),
    ("carpet", Preset::Carpet),
    ("layer", Preset::Layer),
    ("torch", Preset::Torch),
    ("lantern", Preset::Lantern),
];

/// Positions are given from `shift` along each axis. A floor of stone has its top at y = 0.
pub struct Site {
    pub world: World,
    pub shift: i32,
}

impl Site {
    pub fn new(shift: i32) -> Self {
        let floor = (-12..=12).flat_map(|x| (-12..=12).map(move |z| (IVec3::new(x, -1, z), STONE)));
        let mut world = world_of(&HashMap::from_iter(floor), shift);
        let water = world.blocks().get(WATER).unwrap().clone();
        for (name, preset) in PRESETS {
            let family = Family::of(preset, Block::new(name, [9; 3]));
            let can_be_wet = matches!(preset, Preset::Slab | Preset::Ladder);
            world
                .add_family(&if can_be_wet { family.waterlogged(&water) } else { family })
                .unwrap();
        }
        world.add_family(&Family::liquid(Block::new("stream", [9; 3]))).unwrap();
        world.add_block(Block::new("weed", [9; 3]).with_kind(BlockKind::Plant)).unwrap();
        Self { world, shift }
    }

    pub fn id(&self, state: &str) -> BlockId {
        self.world.blocks().parse(state).unwrap()
    }

    pub fn block(&self, at: impl Into<IVec3>) -> &Block {
        self.world.blocks().get(self.world.block(at.into() + self.shift).unwrap()).unwrap()
    }

    pub fn fill(&mut self, from: [i32; 3], to: [i32; 3], state: &str) {
        let [from, to] = [from, to].map(|corner| IVec3::from(corner) + self.shift);
        self.world.edit(Edit::fill(from, to, self.id(state))).unwrap();
    }

    pub fn set(&mut self, at: [i32; 3], state: &str) {
        self.fill(at, at, state);
    }

    pub fn offset(&self) -> DVec3 {
        DVec3::splat(self.shift.into())
    }
}
