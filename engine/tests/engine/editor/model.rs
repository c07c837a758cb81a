//! Edits and the rule of the climb, as `docs/editing.md` states them, one voxel at a time.

use std::array::from_fn;

use farvox::{
    BlockId, BlockKind, Blocks, Edit, Editor, Level, NodePos, Patch,
    glam::{IVec3, UVec3},
};
use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{FLOWER, KINDS};
use crate::{
    rig::level,
    scenes::{AIR, GRASS, STONE, WATER, hostile_voxel},
};

/// Voxels of one level, by position.
pub type Voxels = FxHashMap<IVec3, BlockId>;

/// The positions from `min` to `max`, with x running fastest, then z.
pub fn cells(min: IVec3, max: IVec3) -> impl Iterator<Item = IVec3> {
    (min.y..=max.y).flat_map(move |y| {
        (min.z..=max.z).flat_map(move |z| (min.x..=max.x).map(move |x| IVec3::new(x, y, z)))
    })
}

/// The blocks that differ from the [`Hostile`](crate::scenes::Hostile) land.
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

    /// Compares each level in and around all that has changed there. Gives how many strays fell.
    pub fn assert_same(&self, editor: &Editor) -> usize {
        let (mut probe, mut changed, mut strays) = (editor.probe(), self.0.clone(), 0);
        let mut watched: FxHashSet<_> = changed.keys().map(|&at| at >> 3_i32).collect();
        for index in 0..=16 {
            if index > 0 {
                let rule = Rule { blocks: editor.blocks(), index, children: &changed };
                changed = rule.climb(&mut strays);
                let around = |at: &IVec3| [-2, -1, 0, 1, 2].map(|y| (*at >> 1) + IVec3::Y * y);
                watched = watched.iter().flat_map(around).collect();
            }
            let mut cubes: Vec<_> = watched.iter().copied().collect();
            cubes.sort_by_key(|&cube| (cube >> 2_i32).to_array());
            for at in cubes.into_iter().flat_map(|cube| cells(cube * 8, cube * 8 + 7)) {
                let expected = changed.get(&at).copied();
                let expected = expected.unwrap_or_else(|| hostile_voxel(level(index), at));
                let block = at << index;
                if block.abs().max_element() <= farvox::WORLD_LIMIT {
                    let node = NodePos::containing(level(index), block);
                    assert_eq!(
                        probe.voxel_at_block(level(index), block),
                        Ok(expected),
                        "{at}, {node}"
                    );
                }
            }
        }
        strays
    }
}

struct Rule<'a> {
    blocks: &'a Blocks,
    index: u8,
    /// The voxels of the level below that are not as generated.
    children: &'a Voxels,
}

/// A coarse voxel before strays are looked at.
struct Verdict {
    value: BlockId,
    downsample: BlockId,
    is_stray: bool,
    is_dug: bool,
}

impl Rule<'_> {
    fn kind(&self, block: BlockId) -> BlockKind {
        self.blocks.get(block).unwrap().kind()
    }

    fn is_solid(&self, block: BlockId) -> bool {
        matches!(self.kind(block), BlockKind::Opaque | BlockKind::Cutout | BlockKind::Translucent)
    }

    /// Children come in columns, the upper one first.
    fn downsample(&self, children: [BlockId; 8]) -> BlockId {
        let solid = children.iter().filter(|&&child| self.is_solid(child)).count() >= 4;
        if children.iter().filter(|&&child| child != AIR).count() < 4 {
            return AIR;
        }
        let counts = |child: &&BlockId| **child != AIR && self.is_solid(**child) == solid;
        let tops: Vec<_> = children.chunks(2).filter_map(|pair| pair.iter().find(counts)).collect();
        // Of equals, `max_by_key` takes the last.
        **tops
            .iter()
            .rev()
            .max_by_key(|&top| tops.iter().filter(|&other| other == top).count())
            .unwrap()
    }

    fn verdict(&self, at: IVec3) -> Verdict {
        let child =
            |n: usize| at * 2 + IVec3::new(n as i32 / 4, 1 - n as i32 % 2, n as i32 / 2 % 2);
        let generated: [_; 8] = from_fn(|n| hostile_voxel(level(self.index - 1), child(n)));
        let current: [_; 8] = from_fn(|n| match self.children.get(&child(n)) {
            Some(&block) if self.kind(block) == BlockKind::Plant => AIR,
            block => block.copied().unwrap_or(generated[n]),
        });
        let (own, downsample) = (hostile_voxel(level(self.index), at), self.downsample(current));
        let takes = downsample != self.downsample(generated)
            || current != generated && current == [current[0]; 8];
        let value = if takes { downsample } else { own };
        let [has, had] =
            [current, generated].map(|all| all.into_iter().any(|it| self.is_solid(it)));
        Verdict {
            value,
            downsample,
            is_stray: !takes && self.is_solid(own) && !had,
            is_dug: had && !self.is_solid(value) && (self.is_solid(own) || !has),
        }
    }

    fn climb(&self, strays: &mut usize) -> Voxels {
        let parents: FxHashSet<_> = self.children.keys().map(|&at| at >> 1).collect();
        let verdicts: Vec<_> = parents.into_iter().map(|at| (at, self.verdict(at))).collect();
        let mut voxels: Voxels = verdicts.iter().map(|(at, it)| (*at, it.value)).collect();
        for &(dug, _) in verdicts.iter().filter(|it| it.1.is_dug) {
            for way in [IVec3::Y, IVec3::NEG_Y] {
                for at in (1..=15).map(|steps| dug + way * steps) {
                    let next = self.verdict(at);
                    if next.is_stray {
                        *strays += 1;
                        voxels.insert(at, next.downsample);
                    } else if next.is_dug || self.is_solid(next.value) {
                        break;
                    }
                }
            }
        }
        voxels.retain(|&at, block| *block != hostile_voxel(level(self.index), at));
        voxels
    }
}
