//! What is cleared from the generated land is gone on every level, and the land around it stays.

use farvox::glam::{IVec3, Vec3Swizzles, ivec3};
use farvox::{Block, BlockId, BlockKind, Edit, Probe};
use farvox_jobs::Pool;
use farvox_worldgen::{Terrain, blocks};
use fastrand::Rng;

use super::{AIR, Far, cells, ids};
use crate::probe::{level, somewhere};

/// Turns the blocks that are `unwanted` to air, from `min` up to but not including `max`. Calls `inside`
/// with each column that lies wholly there, and gives how many unwanted voxels each level had in those.
fn clear(
    terrain: &Terrain,
    [min, max]: [IVec3; 2],
    unwanted: fn(&Block) -> bool,
    mut inside: impl FnMut(&mut Far, IVec3),
) -> [usize; 7] {
    let (pool, mut generated) =
        (Pool::builder().workers(1).build().unwrap(), Probe::new(terrain.clone()));
    let table: Vec<_> = blocks().iter().map(|(_, block)| unwanted(block)).collect();
    let is_unwanted = move |block: BlockId| table[usize::from(block.index())];
    let (mut far, test) = (Far::on(terrain.clone(), 0, &pool), is_unwanted.clone());
    far.editor
        .edit(Edit::map(min, max - 1, move |_, block| if test(block) { AIR } else { block }))
        .unwrap();
    [1, 2, 3, 4, 5, 6, 7].map(|index| {
        far.index = index;
        let ([first, end], mut count) = (far.within(min, max), 0);
        let (low, high) = (min >> index, (max - 1) >> index);
        for voxel in cells(low - 3, high + 4) {
            let (now, then) =
                (far.get(voxel), generated.voxel_at_block(level(index), voxel << index).unwrap());
            if voxel.xz() != voxel.xz().clamp(low.xz(), high.xz()) {
                assert_eq!(now, then, "{voxel} has moved on level {index}");
            } else if voxel.cmpge(first).all() && voxel.cmplt(end).all() {
                assert!(
                    !is_unwanted(now),
                    "{voxel} is left on level {index}:\n{}",
                    far.slices(voxel)
                );
                count += usize::from(is_unwanted(then));
            }
        }
        for column in far.columns_within(min, max) {
            inside(&mut far, ivec3(column.x, 0, column.y));
        }
        count
    })
}

/// A box at any offset, all of whose ground passes `test`, with room above and below that.
fn site(terrain: &Terrain, rng: &mut Rng, test: impl Fn(&mut Probe, IVec3) -> bool) -> [IVec3; 2] {
    let mut probe = Probe::new(terrain.clone());
    loop {
        let (corner, wide) = (somewhere(rng, 1 << 18), rng.i32(150..260));
        let ground = |probe: &mut Probe, at: IVec3| {
            let at = ivec3(corner.x, 0, corner.y) + at * wide / 4;
            Some(at.with_y(probe.ground(at.x, at.z).unwrap()?)).filter(|&at| test(probe, at))
        };
        let samples = cells(IVec3::ZERO, ivec3(5, 1, 5)).map(|at| ground(&mut probe, at));
        if let Some(samples) = samples.collect::<Option<Vec<_>>>() {
            let min = samples.iter().copied().reduce(IVec3::min).unwrap();
            let max = samples.into_iter().reduce(IVec3::max).unwrap();
            return [min - ivec3(0, 70, 0), max.with_y(max.y.max(0) + 90)];
        }
    }
}

fn rounds() -> u64 {
    std::env::var("FARVOX_ROUNDS").map_or(1, |more| more.parse().unwrap()) * 3
}

#[test]
fn a_felled_wood_is_a_meadow_on_every_level() {
    let ([stone, dirt], terrain) = (ids(["stone", "dirt"]), Terrain::new(1));
    let given = [ivec3(2816, 0, 55_680), ivec3(3072, 128, 55_936)];
    let is_meadow = |far: &mut Far, column: IVec3| {
        let top = far.top(column.xz(), [0, 128]).unwrap().1;
        assert!(top != stone && top != dirt, "{column} is bare on level {}", far.index);
    };
    let counts = clear(&terrain, given, Block::is_vegetation, is_meadow);
    assert!(counts[..5].iter().all(|&count| count > 10), "{counts:?}");

    let table = blocks();
    let is_wooded = |probe: &mut Probe, at: IVec3| {
        let canopy =
            (-1..2).map(|up| probe.voxel_at_block(level(5), at + ivec3(0, 32 * up, 0)).unwrap());
        canopy.into_iter().any(|block| table.get(block).unwrap().is_vegetation())
    };
    for seed in 0..rounds() {
        let site = site(&terrain, &mut Rng::with_seed(seed), is_wooded);
        println!("{site:?}");
        assert!(clear(&terrain, site, Block::is_vegetation, |_, _| ())[3] > 10);
    }
}

#[test]
fn a_drained_sea_is_dry_on_every_level() {
    for seed in 0..rounds() {
        let terrain = Terrain::new(seed);
        let site = site(&terrain, &mut Rng::with_seed(seed), |_, at| {
            (-25..12).contains(&at.y) && at.y != 0
        });
        println!("{site:?}");
        clear(&terrain, site, |block| block.kind() == BlockKind::Liquid, |_, _| ());
    }
}
