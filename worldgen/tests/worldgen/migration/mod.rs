//! Moving a world to another generator.

mod contents;
mod slopes;

use std::{ops::ControlFlow, path::PathBuf, sync::Arc};

use farvox::{
    Area, Block, BlockId, BlockKind, Blocks, Bounds, Editor, Generator, Identity, Migration, Save,
    Survey, Volume, glam::IVec3,
};
use farvox_jobs::Pool;
use tempfile::TempDir;

const ROCK: BlockId = BlockId::new(1);
const TURF: BlockId = BlockId::new(2);
const WATER: BlockId = BlockId::new(3);
const WOOD: BlockId = BlockId::new(4);

/// Level ground, under a sea if it is low and `is_wet`. Dry ground has a tree on every sixteenth block.
#[derive(Clone, Copy)]
struct Plateau {
    ground: i32,
    is_wet: bool,
}

impl Plateau {
    fn at(ground: i32) -> Self {
        Self { ground, is_wet: true }
    }

    fn block(self, at: IVec3) -> BlockId {
        let from_trunk = ((at & 15) - 8).abs().with_y(0).max_element();
        match at.y - self.ground {
            ..-1 => ROCK,
            -1 => TURF,
            _ if self.ground < 0 && at.y < 0 && self.is_wet => WATER,
            0..5 if self.ground >= 0 && from_trunk == 0 => WOOD,
            5 if self.ground >= 0 && from_trunk <= 2 => WOOD,
            _ => BlockId::AIR,
        }
    }
}

impl Generator for Plateau {
    fn blocks(&self) -> Blocks {
        let (mut blocks, block) = (Blocks::new(), |name| Block::new(name, [9; 3]));
        let water = block("water").with_kind(BlockKind::Liquid);
        for block in [block("rock"), block("turf"), water, block("wood").with_vegetation(true)] {
            blocks.add(block).unwrap();
        }
        blocks
    }

    fn survey(&self, _: Area) -> Box<dyn Survey> {
        Box::new(*self)
    }

    fn identity(&self) -> Identity {
        Identity::new("plateau").with_seed(self.ground as u64)
    }
}

impl Survey for Plateau {
    fn bounds(&self, area: Area) -> Bounds {
        let [low, high] =
            [self.ground - 1, self.ground.max(0) + 6].map(|y| y >> area.level().index());
        Bounds::UNKNOWN.solid_below(low, ROCK).air_from(high + 1)
    }

    fn fill(&self, volume: &mut Volume) {
        let level = volume.level().index();
        volume.fill_with(|voxel| self.block(voxel << level));
    }
}

/// A folder with the world `old`, which is migrated to `new`.
struct Worlds {
    folder: TempDir,
    pool: Pool,
    old: Arc<dyn Generator>,
}

impl Worlds {
    fn new(old: impl Generator, build: impl FnOnce(&mut Editor)) -> Self {
        let (folder, pool) =
            (tempfile::tempdir().unwrap(), Pool::builder().workers(2).build().unwrap());
        let worlds = Self { folder, pool, old: Arc::new(old) };
        let save = Save::create(worlds.path("old")).unwrap();
        build(&mut Editor::open(worlds.old.clone(), Some(save), &worlds.pool).unwrap());
        worlds
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn open(&self, name: &str, generator: impl Generator) -> Editor {
        let save = Save::open_read_only(self.path(name)).unwrap();
        Editor::open(generator, Some(save), &self.pool).unwrap()
    }

    fn migration(&self, new: impl Generator) -> Migration {
        let from = Save::open_read_only(self.path("old")).unwrap();
        Migration::new(from, Save::create(self.path("new")).unwrap(), new)
    }

    fn migrate(&self, new: impl Generator + Clone, has_old_generator: bool) -> Editor {
        let mut migration = self.migration(new.clone());
        if has_old_generator {
            migration = migration.with_old_generator(self.old.clone());
        }
        migration.run(&self.pool, |_| ControlFlow::Continue(())).unwrap();
        self.open("new", new)
    }
}
