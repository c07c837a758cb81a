//! Light, against a queue that floods one block at a time.

mod far;
mod live;

use std::collections::VecDeque;

use farvox::{
    Block, BlockId, BlockKind, Blocks, Edit, Editor, Face, Family, Level, Light, LightKernel,
    NodePos, Patch, Preset, Simd, WORLD_LIMIT,
    glam::{IVec3, UVec3, ivec3},
    jobs::Pool,
};
use fastrand::Rng;

use crate::{
    disk::Disk,
    rig::pool,
    scenes::{AIR, Hostile, LEAVES, STONE, WATER},
};

/// The box that is flooded. Only its blocks at least 14 from its sides and its bottom are exact.
const SIDE: i32 = 72;
const CORNER: IVec3 = ivec3(-36, -30, -36);

fn families() -> [Family; 8] {
    let block = |name| Block::new(name, [0; 3]);
    [
        block("red").with_emission([15, 0, 0]).into(),
        block("white").with_kind(BlockKind::Plant).with_emission([9, 9, 5]).into(),
        block("lava").with_kind(BlockKind::Liquid).with_emission([15, 11, 2]).into(),
        block("fog").with_opacity(3).into(),
        block("smoke").with_opacity(14).into(),
        Family::of(Preset::Slab, block("slab")),
        Family::of(Preset::Stairs, block("stairs").with_emission([0, 0, 6])),
        Family::of(Preset::Trapdoor, block("trapdoor")),
    ]
}

fn editor(pool: &Pool, disk: &Disk) -> Editor {
    let mut editor = Editor::open(Hostile::new(), Some(disk.save()), pool).unwrap();
    families().iter().for_each(|family| _ = editor.add_family(family).unwrap());
    editor
}

/// Which sixteenths of one side the boxes of `block` cover.
fn covers(block: &Block, side: Face) -> [bool; 256] {
    let [u, v] = side.plane_axes().map(|axis| IVec3::AXES[axis]);
    let cell = |n: i32| side.normal().max(IVec3::ZERO) * 15 + u * (n % 16) + v * (n / 16);
    let is_filled = |cell: IVec3| {
        let mut boxes = block.shape().into_iter().flat_map(|shape| shape.boxes());
        boxes.any(|it| (0..3).all(|n| (it.min()[n]..it.max()[n]).contains(&(cell[n] as u8))))
    };
    std::array::from_fn(|n| is_filled(cell(n as i32)))
}

fn places() -> impl Iterator<Item = IVec3> {
    (0..SIDE.pow(3)).map(|n| ivec3(n / SIDE / SIDE, n % SIDE, n / SIDE % SIDE))
}

fn index(at: IVec3) -> usize {
    at.dot(ivec3(SIDE * SIDE, 1, SIDE)) as usize
}

/// The sky, red, green and blue of each place. Nothing is above the box.
fn flood(ids: &[BlockId], blocks: &Blocks) -> Vec<[u8; 4]> {
    let covered =
        Vec::from_iter(blocks.iter().map(|(_, it)| Face::ALL.map(|side| covers(it, side))));
    let covered = |at, side: Face| &covered[usize::from(ids[index(at)].index())][side.index()];
    let is_closed = |at, side| *covered(at, side) == [true; 256];
    let close_together = |at: IVec3, side: Face| {
        let other = covered(at + side.normal(), side.opposite());
        side.axis() != 1 && covered(at, side).iter().zip(other).all(|(own, other)| own | other)
    };
    let block = |at| blocks.get(ids[index(at)]).unwrap();
    let mut light = Vec::from_iter(places().map(|at| {
        let [red, green, blue] = block(at).emission();
        [0, red, green, blue]
    }));
    for top in places().filter(|at| at.y == SIDE - 1) {
        for at in (0..SIDE).rev().map(|y| top.with_y(y)) {
            if block(at).opacity() > 0 || is_closed(at, Face::PosY) {
                break;
            }
            light[index(at)][0] = 15;
            if is_closed(at, Face::NegY) {
                break;
            }
        }
    }
    for channel in [0, 1, 2, 3] {
        let mut queue = VecDeque::from_iter(places().filter(|&at| light[index(at)][channel] > 0));
        while let Some(at) = queue.pop_front() {
            for (side, next) in Face::ALL.map(|side| (side, at + side.normal())) {
                let is_inside = (0..SIDE).contains(&next[side.axis()]);
                if !is_inside
                    || is_closed(at, side)
                    || is_closed(next, side.opposite())
                    || close_together(at, side)
                {
                    continue;
                }
                let arriving =
                    light[index(at)][channel].saturating_sub(block(next).opacity().max(1));
                if arriving > light[index(next)][channel] {
                    light[index(next)][channel] = arriving;
                    queue.push_back(next);
                }
            }
        }
    }
    light
}

fn channels(light: Light) -> [u8; 4] {
    let [red, green, blue] = light.colour();
    [light.sky(), red, green, blue]
}

#[test]
fn light_is_that_of_a_naive_flood_across_chunks_and_after_each_round_of_edits() {
    let (pool, mut rng) = (pool(1), Rng::with_seed(1));
    let mut editor = editor(&pool, &Disk::default());
    let (mut probe, blocks) = (editor.probe(), editor.blocks().clone());
    let mut seen = [[0; 16]; 4];
    // Each round brings in what takes another path through the kernel.
    for names in
        [&["white"][..], &["red", "lava"], &["slab", "stairs", "trapdoor"], &["fog", "smoke"]]
    {
        for _ in 0..25 {
            let corner = CORNER + IVec3::from([(); 3].map(|()| rng.i32(..).rem_euclid(SIDE - 12)));
            let size = UVec3::from([(); 3].map(|()| rng.u32(1..13)));
            let states = Vec::from_iter(blocks.states(rng.choice(names).unwrap()).map(|it| it.0));
            let (plain, share) =
                ([AIR, AIR, STONE, WATER, LEAVES][rng.usize(..5)], rng.f32().powi(3));
            let cell =
                |_| Some(if rng.f32() < share { states[rng.usize(..states.len())] } else { plain });
            editor.edit(Edit::paste(corner, Patch::from_fn(size, cell).unwrap())).unwrap();
        }
        let mut by_chunk = Vec::from_iter(places());
        by_chunk.sort_by_key(|&at| ((CORNER + at) >> 5_i32).to_array());
        let mut ids = vec![AIR; by_chunk.len()];
        by_chunk.iter().for_each(|&at| ids[index(at)] = probe.block(CORNER + at).unwrap());
        let expected = flood(&ids, &blocks);
        for at in
            by_chunk.into_iter().filter(|at| at.min_element() >= 14 && at.x.max(at.z) < SIDE - 14)
        {
            let found = channels(probe.light(CORNER + at).unwrap());
            assert_eq!(found, expected[index(at)], "at {} with {names:?}", CORNER + at);
            (0..4).for_each(|channel| seen[channel][usize::from(found[channel])] += 1);
        }
        // The padding is exact too, and no instruction set gives other light.
        let chunks = [IVec3::ZERO, IVec3::NEG_ONE].map(|at| NodePos::new(Level::FULL, at));
        for simd in Simd::available() {
            for (light, chunk) in
                LightKernel::new(&mut probe, &chunks, simd).unwrap().run().zip(chunks)
            {
                for local in (0..34 * 34 * 34).map(|n| ivec3(n / 34 / 34, n % 34, n / 34 % 34) - 1)
                {
                    let at = chunk.min_block() + local - CORNER;
                    if at.min_element() >= 14 && at.x.max(at.z) < SIDE - 14 {
                        assert_eq!(
                            channels(light.get(local)),
                            expected[index(at)],
                            "{local} with {simd:?}"
                        );
                    }
                }
            }
        }
    }
    assert!(seen[..2].as_flattened().iter().all(|&count| count > 10), "{seen:?}");
    assert!(seen[2][11] > 0 && seen[3][6] > 0, "{seen:?}");
}

#[test]
fn roof_at_any_height_shades_until_it_is_gone_and_a_lamp_is_saved() {
    let (pool, disk, ground) = (pool(1), Disk::default(), ivec3(0, 100, 0));
    let mut editor = editor(&pool, &disk);
    let mut probe = editor.probe();
    for height in [120, 150, 5_000, WORLD_LIMIT - 1] {
        let roof = Edit::fill(ivec3(-4, height, -9), ivec3(9, height, 9), STONE);
        let receipt = editor.edit(roof.undoable()).unwrap();
        assert_eq!(probe.light(ground).unwrap().sky(), 10, "{height}");
        assert_eq!(probe.light(ground.with_y(height - 1)).unwrap().sky(), 10);
        editor.edit(receipt.undo().unwrap()).unwrap();
        assert_eq!(probe.light(ground).unwrap().sky(), 15);
    }
    let [lava, fog] = ["lava", "fog"].map(|name| editor.blocks().find(name).unwrap());
    editor.edit(Edit::set(ground, lava)).unwrap();
    editor.edit(Edit::set(ground - IVec3::X, fog)).unwrap();
    drop((probe, editor));
    let mut probe = Editor::open(Hostile::new(), Some(disk.save()), &pool).unwrap().probe();
    assert_eq!(channels(probe.light(ground - IVec3::X).unwrap()), [12, 12, 8, 0]);
    for far in [IVec3::MAX, IVec3::MIN] {
        assert_eq!(channels(probe.light(far).unwrap()), [if far.y > 0 { 15 } else { 0 }, 0, 0, 0]);
    }
}
