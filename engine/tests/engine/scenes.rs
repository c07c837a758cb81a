//! Blocks and generators to test with.

use std::sync::Arc;

use farvox::{
    Area, Block, BlockId, BlockKind, Blocks, Bounds, Generator, Level, NodePos, Survey, Volume,
    glam::IVec3,
};

pub const AIR: BlockId = BlockId::AIR;
pub const STONE: BlockId = BlockId::new(1);
pub const GRASS: BlockId = BlockId::new(2);
pub const WATER: BlockId = BlockId::new(3);
pub const LEAVES: BlockId = BlockId::new(4);
pub const GLASS: BlockId = BlockId::new(5);

/// A table of `count` blocks that starts with those above and a plant, and repeats those kinds.
pub fn blocks(count: usize) -> Blocks {
    use BlockKind::{Cutout, Liquid, Opaque, Plant, Translucent};
    let mut blocks = Blocks::new();
    let kinds = [Opaque, Opaque, Liquid, Cutout, Translucent, Plant].into_iter().cycle();
    for (n, kind) in kinds.take(count - 1).enumerate() {
        blocks.add(Block::new(format!("block_{n}"), [n as u8 % 4; 3]).with_kind(kind)).unwrap();
    }
    blocks
}

fn hash(level: Level, salt: u32, at: IVec3) -> u32 {
    let mixed =
        at.as_uvec3().to_array().into_iter().fold(salt + 16 * u32::from(level.index()), |h, n| {
            (h ^ h >> 15 ^ n).wrapping_mul(0x9e37_79b1)
        });
    mixed >> 12
}

/// Voxels from this far below height 0 to this far above hold all of the [`Hostile`] land.
const BAND: i32 = 24;

/// A voxel of the [`Hostile`] land.
pub fn hostile_voxel(level: Level, at: IVec3) -> BlockId {
    let ground = (hash(level, 0, (at >> 3_i32).with_y(0)) % 24) as i32 - 12;
    if at.y < -BAND {
        STONE
    } else if at.y >= BAND {
        AIR
    } else if at.y < ground {
        let cave = hash(level, 1, (at + 2) >> 2_i32).is_multiple_of(7);
        if cave { AIR } else { [STONE, GRASS][usize::from(at.y == ground - 1)] }
    } else if at.x.rem_euclid(31) == 0 && hash(level, 2, at >> 3_i32).is_multiple_of(2) {
        STONE
    } else {
        match hash(level, 3, (at + 3) >> 3_i32) % 16 {
            0 => STONE,
            1 => LEAVES,
            _ if at.y < 0 => WATER,
            _ => AIR,
        }
    }
}

/// A call that a worker makes to a generator.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    Survey(Area),
    Fill(NodePos),
}

/// Cliffs, caves, floating islands and thin walls, with no likeness between one level and the next.
#[derive(Clone)]
pub struct Hostile {
    hook: Arc<dyn Fn(Call) + Send + Sync>,
    /// Each survey holds a clone, so the count tells how many are alive.
    pub surveys: Arc<()>,
}

impl Hostile {
    pub fn new() -> Self {
        Self::with_hook(|_| {})
    }

    /// Runs `hook` at the start of every call.
    pub fn with_hook(hook: impl Fn(Call) + Send + Sync + 'static) -> Self {
        Self { hook: Arc::new(hook), surveys: Arc::default() }
    }

    /// Holds up some of the jobs, so that they finish in an order that depends on `seed`.
    pub fn with_delays(seed: u32) -> Self {
        Self::with_hook(move |call| {
            let (level, at) = match call {
                Call::Survey(area) => (area.level(), area.min().extend(0)),
                Call::Fill(node) => (node.level(), node.coords()),
            };
            if hash(level, seed, at).is_multiple_of(16) {
                std::thread::sleep(std::time::Duration::from_millis(3));
            }
        })
    }
}

impl Generator for Hostile {
    fn blocks(&self) -> Blocks {
        blocks(6)
    }

    fn survey(&self, area: Area) -> Box<dyn Survey> {
        (self.hook)(Call::Survey(area));
        Box::new(HostileSurvey { land: self.clone(), area })
    }
}

struct HostileSurvey {
    land: Hostile,
    area: Area,
}

impl HostileSurvey {
    fn assert_covers(&self, area: Area) {
        let end = |area: Area| area.min() + area.size() as i32;
        let inside =
            area.min().cmpge(self.area.min()).all() && end(area).cmple(end(self.area)).all();
        assert!(inside && area.level() == self.area.level(), "{area:?} is not in {:?}", self.area);
    }
}

impl Survey for HostileSurvey {
    fn bounds(&self, column: Area) -> Bounds {
        self.assert_covers(column);
        Bounds::UNKNOWN.solid_below(-BAND, STONE).air_from(BAND)
    }

    fn fill(&self, volume: &mut Volume) {
        (self.land.hook)(Call::Fill(volume.node()));
        self.assert_covers(volume.area());
        let level = volume.level();
        volume.fill_with(|at| hostile_voxel(level, at));
    }
}

/// `block` below y = 0 and air above, with any bounds that are true of that.
#[derive(Clone, Copy)]
pub struct Plain {
    pub block: BlockId,
    pub bounds: Bounds,
}

impl Generator for Plain {
    fn blocks(&self) -> Blocks {
        blocks(6)
    }

    fn survey(&self, _: Area) -> Box<dyn Survey> {
        Box::new(*self)
    }
}

impl Survey for Plain {
    fn bounds(&self, _: Area) -> Bounds {
        self.bounds
    }

    fn fill(&self, volume: &mut Volume) {
        volume.paint(self.block, &[[volume.column_bits(i32::MIN..0); 34]; 34]);
    }
}
