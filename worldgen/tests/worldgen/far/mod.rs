//! What the coarse levels promise of built and imported land, on random scenes at random offsets.
//! Each test compares them with the function that made level 0.

mod buildings;
mod cleared;
mod ground;
mod liquids;
mod thin;

use farvox::glam::{IVec2, IVec3, Vec3Swizzles, ivec3};
use farvox::{BlockId, Edit, Editor, Face, Generator, Patch, Probe};
use farvox_jobs::Pool;
use farvox_worldgen::{Void, blocks};
use fastrand::Rng;

use crate::probe::level;

const AIR: BlockId = BlockId::AIR;

fn ids<const N: usize>(names: [&str; N]) -> [BlockId; N] {
    let blocks = blocks();
    names.map(|name| blocks.find(name).unwrap())
}

/// Runs `test` on random numbers of its own for each level from 1 to 5, fewer times on the larger ones.
/// `FARVOX_ROUNDS` multiplies the count.
fn on_each_level(rounds: u64, test: impl Fn(&mut Rng, u8, &Pool)) {
    let pool = Pool::builder().workers(1).build().unwrap();
    let more = std::env::var("FARVOX_ROUNDS").map_or(1, |more| more.parse().unwrap());
    for (index, share) in [(1, 1), (2, 1), (3, 1), (4, 3), (5, 12)] {
        for seed in 0..more * rounds / share {
            // Shown only if the test fails.
            println!("level {index}, seed {seed}");
            test(&mut Rng::with_seed(seed * 8 + u64::from(index)), index, &pool);
        }
    }
}

/// A corner for a scene this `wide`. Along each axis, half of the scenes straddle a border of every level.
fn anywhere(rng: &mut Rng, wide: i32) -> IVec3 {
    IVec3::from_array(
        [0; 3].map(|_| if rng.bool() { -rng.i32(0..wide) } else { rng.i32(-5000..5000) }),
    )
}

/// The positions from `min` up to but not including `max`.
fn cells(min: IVec3, max: IVec3) -> impl Iterator<Item = IVec3> {
    (min.x..max.x).flat_map(move |x| {
        (min.z..max.z).flat_map(move |z| (min.y..max.y).map(move |y| ivec3(x, y, z)))
    })
}

/// A world, seen on one level. Positions are in voxels of that level unless they are called blocks.
struct Far {
    editor: Editor,
    probe: Probe,
    index: u8,
}

impl Far {
    fn on(land: impl Generator, index: u8, pool: &Pool) -> Self {
        let editor = Editor::open(land, None, pool).unwrap();
        Self { probe: editor.probe(), editor, index }
    }

    /// An empty world with one box of blocks, as an import makes it. `block` takes positions in the box.
    fn of(
        index: u8,
        pool: &Pool,
        corner: IVec3,
        size: IVec3,
        block: impl Fn(IVec3) -> BlockId,
    ) -> Self {
        let mut far = Self::on(Void, index, pool);
        let patch = Patch::from_fn(size.as_uvec3(), |at| Some(block(at.as_ivec3()))).unwrap();
        far.editor.edit(Edit::paste(corner, patch)).unwrap();
        far
    }

    fn get(&mut self, voxel: IVec3) -> BlockId {
        self.probe.voxel_at_block(level(self.index), voxel << self.index).unwrap()
    }

    /// The voxels that lie wholly in the box of blocks from `min` up to but not including `max`.
    fn within(&self, min: IVec3, max: IVec3) -> [IVec3; 2] {
        [(min + (1 << self.index) - 1) >> self.index, max >> self.index]
    }

    /// The columns of those voxels.
    fn columns_within(&self, min: IVec3, max: IVec3) -> Vec<IVec2> {
        let [min, max] = self.within(min, max);
        cells(min.with_y(0), max.with_y(1)).map(Vec3Swizzles::xz).collect()
    }

    /// The first voxel that is not air on a ray down a column, between two heights in blocks.
    fn top(&mut self, column: IVec2, [low, high]: [i32; 2]) -> Option<(i32, BlockId)> {
        let heights = ((low >> self.index) - 3..=(high >> self.index) + 1).rev();
        heights.map(|y| (y, self.get(ivec3(column.x, y, column.y)))).find(|top| top.1 != AIR)
    }

    /// The voxels around `voxel` and the blocks in them, slice by slice along z, for a failure's message.
    fn slices(&mut self, voxel: IVec3) -> String {
        let (mut text, index) = (String::new(), self.index);
        for finer in 0..=index.min(1) {
            self.index = index - finer;
            let (min, max) = ((voxel - ivec3(2, 2, 1)) << finer, (voxel + ivec3(3, 3, 2)) << finer);
            for y in (min.y..max.y).rev() {
                for z in min.z..max.z {
                    text.extend((min.x..max.x).map(|x| {
                        let block = self.get(ivec3(x, y, z));
                        let name = self.editor.blocks().get(block).unwrap().name();
                        if block == AIR { '.' } else { name.chars().nth(1).unwrap() }
                    }));
                    text.push(' ');
                }
                text.push('\n');
            }
            text.push('\n');
        }
        self.index = index;
        text
    }

    fn is_exposed(&mut self, voxel: IVec3) -> bool {
        Face::ALL.into_iter().any(|face| self.get(voxel + face.normal()) == AIR)
    }
}
