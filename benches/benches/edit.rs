//! Edits of the real terrain, from an editor that has seen none of it until they are committed on
//! every level. The world is kept in memory, and saving it goes on meanwhile but is not waited for.
//!
//! `per_block` is what an engine does that edits and downsamples a voxel at a time. It has dense
//! nodes, the same generator and as many threads, and takes a plain vote of eight children, which is far
//! less than our rule does. It saves nothing.

use std::{
    ops::RangeInclusive,
    time::{Duration, Instant},
};

use criterion::{Criterion, SamplingMode};
use farvox::{
    Area, BlockId, BlockKind, Edit, Editor, Generator, Level, NodePos, Probe, Survey, Volume,
    glam::{IVec3, ivec3},
};
use farvox_jobs::{Context, Pool};
use farvox_worldgen::{Terrain, blocks};
use fastrand::Rng;
use rustc_hash::FxHashMap;

const SCATTERED: usize = 100_000;

/// Boxes to fill, with both corners inside.
type Work = Vec<(IVec3, IVec3)>;

fn level(index: usize) -> Level {
    Level::new(index as u8).unwrap()
}

/// Where `voxel` is in its node, with y running fastest, then z.
fn place(voxel: IVec3) -> usize {
    (voxel & 31).dot(ivec3(1024, 1, 32)) as usize
}

struct Node {
    generated: Box<[u8]>,
    current: Box<[u8]>,
    /// For each voxel of the level above, whether a child has changed.
    dirty: [bool; 4096],
}

struct PerBlock {
    terrain: Terrain,
    /// For each block: 0 if it counts as air, 1 if it is a liquid, 2 if it is solid.
    classes: Vec<u8>,
    surveys: FxHashMap<(usize, i32, i32), Box<dyn Survey>>,
    levels: [FxHashMap<IVec3, Box<Node>>; 17],
}

impl PerBlock {
    fn new(terrain: &Terrain) -> Self {
        let class = |kind| match kind {
            BlockKind::Empty | BlockKind::Plant => 0,
            BlockKind::Liquid => 1,
            _ => 2,
        };
        let classes = blocks().iter().map(|(_, block)| class(block.kind())).collect();
        let (surveys, levels) = Default::default();
        Self { terrain: terrain.clone(), classes, surveys, levels }
    }

    fn node(&mut self, index: usize, at: IVec3) -> &mut Node {
        self.levels[index].entry(at).or_insert_with(|| {
            let node = NodePos::new(level(index), at);
            let survey = self.surveys.entry((index, at.x, at.z));
            let survey = survey.or_insert_with(|| self.terrain.survey(Area::under(node)));
            let uniform = survey.bounds(Area::under(node)).uniform(at.y * 32..at.y * 32 + 32);
            let generated: Box<[u8]> = match uniform {
                Some(block) => vec![block.index() as u8; 32768].into(),
                None => {
                    let mut volume = Volume::new(node);
                    survey.fill(&mut volume);
                    (0..32768)
                        .map(|n| volume.get(n / 1024, n % 32, n / 32 % 32).index() as u8)
                        .collect()
                }
            };
            Box::new(Node { current: generated.clone(), generated, dirty: [false; 4096] })
        })
    }

    /// Fills the chunks of a box that are its `own`, looking each up once.
    fn fill(&mut self, (min, max): (IVec3, IVec3), block: u8, own: impl Fn(&IVec3) -> bool) {
        for chunk in cells(min >> 5, max >> 5).filter(own) {
            let node = self.node(0, chunk);
            cells(min.max(chunk * 32), max.min(chunk * 32 + 31)).for_each(|at| node.set(at, block));
        }
    }

    fn climb(&mut self, levels: RangeInclusive<usize>) {
        for index in levels {
            let (children, classes) =
                (std::mem::take(&mut self.levels[index - 1]), self.classes.clone());
            for (&at, child) in children.iter().filter(|(_, child)| child.dirty.contains(&true)) {
                let parent = self.node(index, at >> 1);
                for n in (0..4096).filter(|&n| child.dirty[n as usize]) {
                    let voxel = at * 16 + ivec3(n / 256, n % 16, n / 16 % 16);
                    let eight = |of: &[u8]| {
                        [1, 0, 33, 32, 1025, 1024, 1057, 1056].map(|n| of[place(voxel * 2) + n])
                    };
                    let (now, then) = (eight(&child.current), eight(&child.generated));
                    let block = downsample(now, &classes);
                    if now != then && (now == [now[0]; 8] || block != downsample(then, &classes)) {
                        parent.set(voxel, block);
                    }
                }
            }
            self.levels[index - 1] = children;
        }
    }
}

impl Node {
    fn set(&mut self, voxel: IVec3, block: u8) {
        if std::mem::replace(&mut self.current[place(voxel)], block) != block {
            self.dirty[(voxel >> 1_i32 & 15).dot(ivec3(256, 1, 16)) as usize] = true;
        }
    }
}

/// `children` come in columns, the upper one first.
fn downsample(children: [u8; 8], classes: &[u8]) -> u8 {
    if children == [children[0]; 8] {
        return children[0];
    }
    let class = children.map(|child| classes[usize::from(child)]);
    let reached = |least| class.iter().filter(|&&class| class >= least).count() >= 4;
    let Some(wanted) = [2, 1].into_iter().find(|&least| reached(least)) else { return 0 };
    let tops = [0, 2, 4, 6].map(|n| (n..n + 2).find(|&n| class[n] == wanted).map(|n| children[n]));
    let votes = |top: &u8| tops.iter().filter(|&&other| other == Some(*top)).count();
    tops.into_iter().flatten().rev().max_by_key(votes).unwrap()
}

fn cells(min: IVec3, max: IVec3) -> impl Iterator<Item = IVec3> {
    (min.x..max.x + 1).flat_map(move |x| {
        (min.z..max.z + 1).flat_map(move |z| (min.y..max.y + 1).map(move |y| ivec3(x, y, z)))
    })
}

struct Bench {
    terrain: Terrain,
    pool: Pool,
    block: BlockId,
}

impl Bench {
    /// Makes each box an edit of its own, unless they are `joined` into one.
    fn ours(&self, work: &Work, joined: bool) -> (Duration, Editor) {
        let mut editor = Editor::open(self.terrain.clone(), None, &self.pool).unwrap();
        let started = Instant::now();
        let edits = work.iter().map(|&(min, max)| Edit::fill(min, max, self.block));
        if joined {
            editor.edit(edits.collect()).unwrap();
        } else {
            edits.for_each(|edit| _ = editor.edit(edit).unwrap());
        }
        // The probe waits for the commit.
        assert_eq!(editor.probe().block(work[0].0).unwrap(), self.block);
        (started.elapsed(), editor)
    }

    fn per_block(&self, work: &Work) -> (Duration, PerBlock) {
        let threads = self.pool.workers() as i32 + 1;
        let mut shares: Vec<_> = (0..threads).map(|_| PerBlock::new(&self.terrain)).collect();
        let (started, block) = (Instant::now(), self.block.index() as u8);
        // The columns of level 1 are dealt out, and the little that lies above is done by one thread.
        let share = |_: &Context<'_>, (n, share): (i32, &mut PerBlock)| {
            let own = |chunk: &IVec3| ((chunk.x >> 1) + (chunk.z >> 1)).rem_euclid(threads) == n;
            work.iter().for_each(|&corners| share.fill(corners, block, own));
            share.climb(1..=1);
        };
        self.pool.for_each("per_block", (0..).zip(&mut shares), share).unwrap();
        let mut world = shares.pop().unwrap();
        for share in shares {
            world.levels.iter_mut().zip(share.levels).for_each(|(all, nodes)| all.extend(nodes));
        }
        world.climb(2..=16);
        (started.elapsed(), world)
    }

    /// The two must agree on level 0, and above it inside a filled box.
    fn assert_same(&self, work: &Work) {
        let (mut probe, mut rng) = (self.ours(work, false).1.probe(), Rng::with_seed(1));
        for (index, nodes) in self.per_block(work).1.levels.iter().enumerate() {
            for (&at, node) in nodes {
                let changed = |&at: &IVec3| node.current[place(at)] != node.generated[place(at)];
                let some = cells(at * 32, at * 32 + 31).skip(rng.usize(..31)).step_by(31);
                for at in
                    some.filter(|at| rng.u8(..16) == 0 || index > 1 || changed(at) && rng.bool())
                {
                    let (first, last) = (at << index as u32, ((at + 1) << index as u32) - 1);
                    let (min, max) = work[0];
                    if index > 0
                        && !(first.cmpgt(min + (1 << index)) & last.cmplt(max - (1 << index))).all()
                    {
                        continue;
                    }
                    let ours = probe.voxel_at_block(level(index), at << index as u32).unwrap();
                    let theirs = BlockId::new(node.current[place(at)].into());
                    assert_eq!(ours, theirs, "{at}, level {index}");
                }
            }
        }
    }

    fn case(&self, criterion: &mut Criterion, name: &str, work: &Work, has_peer: bool) {
        let mut group = criterion.benchmark_group(format!("edit/{name}"));
        group.sampling_mode(SamplingMode::Flat).sample_size(10);
        group.warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
        for (name, joined) in
            [("farvox", false), ("farvox_joined", true)].into_iter().take(work.len())
        {
            group.bench_function(name, |bencher| {
                bencher.iter_custom(|runs| (0..runs).map(|_| self.ours(work, joined).0).sum());
            });
        }
        let mut unchecked = true;
        if has_peer {
            group.bench_function("per_block", |bencher| {
                if std::mem::take(&mut unchecked) {
                    self.assert_same(work);
                }
                bencher.iter_custom(|runs| (0..runs).map(|_| self.per_block(work).0).sum());
            });
        }
    }

    /// One block at a time on the ground near `centre`, each waited for.
    fn single(&self, criterion: &mut Criterion, centre: IVec3) {
        let mut ground = Probe::new(self.terrain.clone());
        let on_ground = |at: IVec3| at.with_y(ground.ground(at.x, at.z).unwrap().unwrap());
        let places: Vec<_> = cells(centre, centre + ivec3(63, 0, 63)).map(on_ground).collect();
        let mut editor = Editor::open(self.terrain.clone(), None, &self.pool).unwrap();
        let (mut probe, mut n) = (editor.probe(), 0);
        criterion.benchmark_group("edit/single").bench_function("farvox", |bencher| {
            bencher.iter(|| {
                n += 1;
                let block = [self.block, BlockId::AIR][n / places.len() % 2];
                let at = places[n * 1031 % places.len()];
                editor.edit(Edit::set(at, block)).unwrap();
                assert_eq!(probe.block(at).unwrap(), block);
            });
        });
    }
}

fn main() {
    farvox_benches::keep_the_heap();
    let mut criterion = Criterion::default().configure_from_args();
    let (terrain, mut rng) = (Terrain::new(1), Rng::with_seed(1));
    let spawn = terrain.spawn().position().as_ivec3();
    let ground = Probe::new(terrain.clone()).ground(spawn.x, spawn.z).unwrap().unwrap();
    // No side of any cube lies on the border of a voxel of level 1.
    let centre = spawn.with_y(ground) | 1;
    let (pool, block) = (Pool::builder().build().unwrap(), blocks().find("bricks").unwrap());
    let bench = Bench { terrain, pool, block };

    for side in [128, 512, 1024] {
        let work = vec![(centre - side / 2, centre + (side / 2 - 1))];
        bench.case(&mut criterion, &format!("fill_{side}"), &work, side <= 512);
    }
    for (name, count) in [("scattered", SCATTERED), ("scattered_million", 10 * SCATTERED)] {
        let mut anywhere = || centre + IVec3::from_array([0; 3].map(|_| rng.i32(-256..256)));
        let work = (0..count).map(|_| anywhere()).map(|at| (at, at)).collect();
        bench.case(&mut criterion, name, &work, count == SCATTERED);
    }
    bench.single(&mut criterion, centre);
    criterion.final_summary();
}
