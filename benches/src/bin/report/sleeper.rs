//! A generator that sleeps in place of its work, so that a few cores can run many workers.

use std::{thread, time::Duration};

use farvox::{
    Area, Block, BlockId, Blocks, Bounds, Generator, Level, Stage, Stats, Survey, Volume,
};

const STONE: BlockId = BlockId::new(1);
/// The voxel at which the plain ends, on every level.
const GROUND: i32 = 8;
/// The bounds leave this many voxels open to each side of 0: two nodes in each column.
const OPEN: i32 = 24;

/// A plain of stone. Each pair of times is for level 0 and for the levels above.
#[derive(Clone, Copy)]
pub struct Sleeper {
    survey: [Duration; 2],
    fill: [Duration; 2],
}

impl Sleeper {
    /// Sleeps `factor` times as long as the mean job of each stage in `real`. Meshing a chunk calls
    /// no generator, so its time is added to that of filling one.
    pub fn new(real: &Stats, factor: u32) -> Self {
        let busy = |stage| real.stage(stage).busy * factor;
        let jobs = |stage| real.stage(stage).ran.max(1) as u32;
        let mean = |stage| busy(stage) / jobs(stage);
        let chunk = (busy(Stage::ChunkData) + busy(Stage::ChunkMesh)) / jobs(Stage::ChunkData);
        Self {
            survey: [mean(Stage::Region), mean(Stage::LodHeightmap)],
            fill: [chunk, mean(Stage::LodMesh)],
        }
    }
}

fn sleep(times: [Duration; 2], level: Level) {
    thread::sleep(times[usize::from(level != Level::FULL)]);
}

impl Generator for Sleeper {
    fn blocks(&self) -> Blocks {
        let mut blocks = Blocks::new();
        blocks.add(Block::new("stone", [128; 3])).expect("the table is new");
        blocks
    }

    fn survey(&self, area: Area) -> Box<dyn Survey> {
        sleep(self.survey, area.level());
        Box::new(*self)
    }
}

impl Survey for Sleeper {
    fn bounds(&self, _: Area) -> Bounds {
        Bounds::UNKNOWN.solid_below(-OPEN, STONE).air_from(OPEN)
    }

    fn fill(&self, volume: &mut Volume) {
        sleep(self.fill, volume.level());
        let (size, heights) = (volume.size(), volume.heights());
        if heights.end <= GROUND {
            return volume.fill(STONE);
        }
        let bits = volume.column_bits(heights.start..GROUND.max(heights.start));
        (0..size * size).for_each(|n| volume.paint_column(n / size, n % size, bits, STONE));
    }
}
