//! Edits as `docs/editing.md` states them, one block at a time.

use std::array::from_fn;

use farvox::{
    BlockId, Edit, Editor, Level, Patch,
    glam::{IVec3, UVec3},
};
use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{FLOWER, KINDS, open};
use crate::{
    rig::{level, pool},
    scenes::{AIR, GRASS, Hostile, STONE, WATER, hostile_voxel},
};

/// Voxels of one level, by position.
pub type Voxels = FxHashMap<IVec3, BlockId>;

/// The positions from `min` to `max`, with x running fastest, then z.
pub fn cells(min: IVec3, max: IVec3) -> impl Iterator<Item = IVec3> {
    (min.y..=max.y).flat_map(move |y| {
        (min.z..=max.z).flat_map(move |z| (min.x..=max.x).map(move |x| IVec3::new(x, y, z)))
    })
}

/// The blocks that differ from the [`Hostile`] land.
#[derive(Default)]
pub struct Model(Voxels);

impl Model {
    pub fn block(&self, at: IVec3) -> BlockId {
        self.0.get(&at).copied().unwrap_or_else(|| hostile_voxel(Level::FULL, at))
    }

    /// Writes `blocks`, and gives what those that it changed were.
    pub fn write(&mut self, blocks: impl IntoIterator<Item = (IVec3, BlockId)>) -> Voxels {
        let mut before = Voxels::default();
        for (at, block) in blocks {
            before.entry(at).or_insert(self.block(at));
            if block == hostile_voxel(Level::FULL, at) {
                self.0.remove(&at);
            } else {
                self.0.insert(at, block);
            }
        }
        before.retain(|&at, block| *block != self.block(at));
        before
    }

    /// Makes a random edit of one to three pieces near `origin`, and gives what it changed too.
    pub fn random_edit(&mut self, rng: &mut Rng, origin: IVec3) -> (Edit, Voxels) {
        let (mut edit, mut before) = (Edit::default(), Voxels::default());
        for _ in 0..[1, 1, 2, 3][rng.usize(..4)] {
            let (piece, blocks) = self.random_piece(rng, origin);
            edit = edit.then(piece);
            self.write(blocks)
                .into_iter()
                .for_each(|(at, block)| _ = before.entry(at).or_insert(block));
        }
        before.retain(|&at, block| *block != self.block(at));
        (edit, before)
    }

    fn random_piece(&self, rng: &mut Rng, origin: IVec3) -> (Edit, Vec<(IVec3, BlockId)>) {
        let any = |rng: &mut Rng| match rng.usize(..8) {
            7 => BlockId::new(rng.u16(..KINDS)),
            n => [AIR, AIR, AIR, STONE, GRASS, WATER, FLOWER][n],
        };
        let longest = [3, 12, 36][rng.usize(..3)];
        let min = origin + IVec3::from_array(from_fn(|_| rng.i32(-40..4)));
        let size = UVec3::from_array(from_fn(|_| rng.u32(1..=longest)));
        let (max, block) = (min + size.as_ivec3() - 1, any(rng));
        let boxed = cells(min, max);
        match rng.u8(..7) {
            0 => (Edit::set(min, block), vec![(min, block)]),
            1 | 2 => (
                Edit::fill(max.with_y(min.y), min.with_y(max.y), block),
                boxed.map(|at| (at, block)).collect(),
            ),
            3 => {
                let (centre, radius) = (min + 16, f64::from(size.x) / 2.0);
                let inside = |at: &IVec3| f64::from(at.distance_squared(centre)) <= radius * radius;
                let blocks = cells(centre - 18, centre + 18).filter(inside).map(|at| (at, block));
                (Edit::sphere(centre, radius, block), blocks.collect())
            }
            4 => {
                let function = move |at: IVec3, old: BlockId| match old {
                    STONE if at.y % 3 != 0 => block,
                    AIR if (at.x ^ at.z) & 6 == 0 => GRASS,
                    old => old,
                };
                let blocks = boxed.map(|at| (at, function(at, self.block(at))));
                (Edit::map(min, max, function), blocks.collect())
            }
            way => {
                let entries = [1, 3, 20, 600][rng.usize(..4)];
                let entry = |_| match entries {
                    600 => Some(BlockId::new(rng.u16(..KINDS))),
                    _ => (rng.u8(..4) > 0).then(|| any(rng)),
                };
                let palette: Vec<_> = (0..entries).map(entry).collect();
                let indices: Vec<_> = cells(min, max).map(|_| rng.u16(..entries)).collect();
                let cell = |n: usize| palette[usize::from(indices[n])];
                let patch = match way {
                    5 => Patch::from_indices(size, &palette, &indices),
                    _ => Patch::from_fn(size, |at| {
                        cell(((at.y * size.z + at.z) * size.x + at.x) as usize)
                    }),
                };
                let blocks = boxed.enumerate().filter_map(|(n, at)| Some((at, cell(n)?)));
                (Edit::paste(min, patch.unwrap()), blocks.collect())
            }
        }
    }

    /// Compares level 0 with the model, and every level with a new world that is given the same blocks in
    /// one edit. Gives how many coarse voxels are not as generated.
    pub fn assert_same(&self, editor: &Editor) -> usize {
        let pool = pool(1);
        let mut fresh = open(Hostile::new(), None, &pool);
        fresh.edit(self.0.iter().map(|(&at, &block)| Edit::set(at, block)).collect()).unwrap();
        let (mut probe, mut fresh, mut changed) = (editor.probe(), fresh.probe(), 0);
        let mut watched: FxHashSet<_> = self.0.keys().map(|&at| at >> 3_i32).collect();
        for index in 0..=16_u8 {
            if index > 0 {
                let around = |at: &IVec3| [-2, -1, 0, 1, 2].map(|y| (*at >> 1) + IVec3::Y * y);
                watched = watched.iter().flat_map(around).collect();
            }
            let mut cubes: Vec<_> = watched.iter().copied().collect();
            cubes.sort_by_key(|&cube| (cube >> 2_i32).to_array());
            let voxels = cubes.into_iter().flat_map(|cube| cells(cube * 8, cube * 8 + 7));
            for at in voxels
                .filter(|&at: &IVec3| (at << index).abs().max_element() <= farvox::WORLD_LIMIT)
            {
                let (block, generated) = (at << index, hostile_voxel(level(index), at));
                let expected = match index {
                    0 => self.block(at),
                    _ => fresh.voxel_at_block(level(index), block).unwrap(),
                };
                assert_eq!(
                    probe.voxel_at_block(level(index), block),
                    Ok(expected),
                    "{at}, level {index}"
                );
                changed += usize::from(index > 0 && expected != generated);
            }
        }
        changed
    }
}
