//! Edits of the real terrain, as they are seen from afar: at once, and after reopening.

use farvox::glam::{IVec2, IVec3, Vec3Swizzles, ivec3};
use farvox::{BlockId, BlockKind, Edit, Editor, Probe, Save};
use farvox_jobs::Pool;
use farvox_worldgen::{Terrain, blocks};
use fastrand::Rng;

use crate::probe::{level, somewhere};

const AIR: BlockId = BlockId::AIR;

/// Makes `edit` in a new world, and shows that to `look` before and after it is reopened.
fn with_edit(terrain: &Terrain, edit: Edit, mut look: impl FnMut(&mut Probe)) {
    let (pool, folder) =
        (Pool::builder().workers(1).build().unwrap(), tempfile::tempdir().unwrap());
    let open = || {
        let save = Save::open_or_create(folder.path().join("world")).unwrap();
        Editor::open(terrain.clone(), Some(save), &pool).unwrap()
    };
    let mut editor = open();
    editor.edit(edit).unwrap();
    look(&mut editor.probe());
    drop(editor);
    let mut editor = open();
    look(&mut editor.probe());
    assert_eq!(editor.check(), Ok(vec![]));
}

/// A block in each voxel of level `index` from the one that holds `min` to the one that holds `max`.
fn voxels(index: u8, min: IVec3, max: IVec3) -> impl Iterator<Item = IVec3> {
    let (min, max) = (min >> index, max >> index);
    (min.x..=max.x).flat_map(move |x| {
        (min.z..=max.z).flat_map(move |z| (min.y..=max.y).map(move |y| ivec3(x, y, z) << index))
    })
}

/// The same, for the voxels that lie wholly between the two.
fn voxels_within(index: u8, min: IVec3, max: IVec3) -> impl Iterator<Item = IVec3> {
    let margin = (1 << index) - 1;
    voxels(index, min + margin, max - margin)
}

fn voxel(probe: &mut Probe, index: u8, at: IVec3) -> BlockId {
    probe.voxel_at_block(level(index), at).unwrap()
}

/// The top block of the ground, at a place where that is at least `height`.
fn land(probe: &mut Probe, rng: &mut Rng, height: i32) -> IVec3 {
    let mut places = std::iter::repeat_with(|| somewhere(rng, 1 << 20));
    let top = |at: IVec2| Some(ivec3(at.x, probe.ground(at.x, at.y).unwrap()? - 1, at.y));
    places.by_ref().filter_map(top).find(|top| top.y >= height).unwrap()
}

#[test]
fn hollow_tower_with_walls_one_block_thick_is_seen_where_it_stands() {
    let (terrain, mut rng) = (Terrain::new(1), Rng::with_seed(1));
    let (mut generated, bricks) = (Probe::new(terrain.clone()), blocks().find("bricks").unwrap());
    for _ in 0..3 {
        let min = land(&mut generated, &mut rng, 0);
        let (max, wall) = (min + ivec3(119, 500, 119), ivec3(1, 0, 1));
        let tower = Edit::fill(min, max, bricks).then(Edit::fill(min + wall, max - wall, AIR));
        with_edit(&terrain, tower, |probe| {
            for index in 1..=5 {
                let (first, last) = (min.xz() >> index, max.xz() >> index);
                let (mut walls, mut missing) = (0, 0);
                let margin = ivec3(1, 0, 1) << index;
                for at in
                    voxels(index, (min - margin).with_y(min.y + 300), max + margin - 64 * IVec3::Y)
                {
                    let column = at.xz() >> index;
                    let sides = (column.cmpeq(first) | column.cmpeq(last)).bitmask().count_ones();
                    let found = voxel(probe, index, at);
                    if column != column.clamp(first, last) || sides == 0 {
                        assert_eq!(found, AIR, "{at} on level {index}");
                    } else if sides == 1 {
                        walls += 1;
                        missing += usize::from(found != bricks);
                    }
                }
                assert!(walls >= 32 && missing == 0, "{missing} of {walls} on level {index}");
            }
        });
    }
}

#[test]
fn dug_canyon_is_seen_between_its_walls() {
    let (terrain, mut rng) = (Terrain::new(2), Rng::with_seed(2));
    let mut generated = Probe::new(terrain.clone());
    let top = land(&mut generated, &mut rng, 100);
    let (min, max) = (top - ivec3(300, 250, 50), top + ivec3(300, 600, 50));
    with_edit(&terrain, Edit::fill(min, max, AIR), |probe| {
        for index in 3..=5 {
            let mut dug = 0;
            for at in voxels_within(index, min, max) {
                assert_eq!(voxel(probe, index, at), AIR, "{at} on level {index}");
                dug += usize::from(voxel(&mut generated, index, at) != AIR);
            }
            assert!(dug > 100, "only {dug} voxels were dug on level {index}");
            let around = voxels(index, min - 64, max + 64);
            let far = |at: &IVec3| *at >> index != (*at >> index).clamp(min >> index, max >> index);
            let moved = around
                .filter(far)
                .find(|&at| voxel(probe, index, at) != voxel(&mut generated, index, at));
            assert_eq!(moved, None, "on level {index}");
        }
    });
}

#[test]
fn lone_blocks_change_nothing_from_afar() {
    let (terrain, mut rng) = (Terrain::new(3), Rng::with_seed(3));
    let (mut generated, bricks) = (Probe::new(terrain.clone()), blocks().find("bricks").unwrap());
    let tops: Vec<_> = (0..300).map(|_| land(&mut generated, &mut rng, 0)).collect();
    let ways = [(IVec3::Y, bricks), (IVec3::ZERO, bricks), (IVec3::ZERO, AIR)].into_iter().cycle();
    let edits = tops.iter().zip(ways).map(|(&top, (up, block))| Edit::set(top + up, block));
    with_edit(&terrain, edits.collect(), |probe| {
        let changed = [1, 2, 3, 4, 5].map(|index| {
            let column =
                |top: IVec3| voxels(index, top - (IVec3::Y << index), top + (IVec3::Y << index));
            let same = |at: &IVec3| voxel(probe, index, *at) != voxel(&mut generated, index, *at);
            tops.iter().flat_map(|&top| column(top)).filter(same).count()
        });
        assert_eq!(changed, [0; 5]);
    });
}

#[test]
fn digging_out_a_hill_with_its_trees_leaves_nothing_floating() {
    let (table, mut rng, mut strays) = (blocks(), Rng::with_seed(4), [0; 8]);
    let is_solid =
        |id| !matches!(table.get(id).unwrap().kind(), BlockKind::Empty | BlockKind::Liquid);
    for (seed, height) in [(1, 10), (2, 30), (3, 60), (4, 150), (5, 400), (6, 900)] {
        let terrain = Terrain::new(seed);
        let mut generated = Probe::new(terrain.clone());
        let corner = land(&mut generated, &mut rng, height) >> 7 << 7;
        let columns = voxels(3, corner, corner + ivec3(255, 0, 255));
        let heights: Vec<_> =
            columns.map(|at| generated.ground(at.x, at.z).unwrap().unwrap()).collect();
        let [low, high] = [heights.iter().min(), heights.iter().max()].map(|y| *y.unwrap());
        let (min, max) = (corner.with_y(low - 130), (corner + 255).with_y(high + 260));
        with_edit(&terrain, Edit::fill(min, max, AIR), |probe| {
            for index in 1..8 {
                for at in voxels_within(index, min, max) {
                    assert_eq!(voxel(probe, index, at), AIR, "{at} on level {index}, seed {seed}");
                }
            }
        });
        for index in 1..8 {
            let mut solid = |index, at| is_solid(voxel(&mut generated, index, at));
            let parents: Vec<_> =
                voxels_within(index, min, max).filter(|&at| solid(index, at)).collect();
            let children = |at: IVec3| voxels(index - 1, at, at + ((1 << index) - 1));
            let is_stray = |at: &IVec3| !children(*at).any(|child| solid(index - 1, child));
            strays[usize::from(index)] += parents.into_iter().filter(is_stray).count();
        }
    }
    println!("solid voxels with no solid child, by level: {strays:?}");
    assert!(
        strays[1..=4].iter().all(|&count| count > 0),
        "the hills should have strays: {strays:?}"
    );
}
