//! Finding the top and the ground among edits.

use farvox::{
    Block, BlockKind, Bounds, Edit, Editor, Probe, WORLD_LIMIT,
    glam::{IVec3, ivec3},
};
use fastrand::Rng;

use super::{FLOWER, model::Model, open};
use crate::{
    rig::pool,
    scenes::{AIR, Hostile, Plain, STONE, WATER},
};

#[test]
fn top_and_ground_are_those_of_a_scan() {
    let (pool, mut rng) = (pool(1), Rng::with_seed(3));
    let (mut editor, mut model) = (open(Hostile::new(), None, &pool), Model::default());
    let mut probe = editor.probe();
    for _ in 0..30 {
        editor.edit(model.random_edit(&mut rng, IVec3::splat(20)).0).unwrap();
        for _ in 0..30 {
            let (x, z) = (rng.i32(-20..40), rng.i32(-20..40));
            let kind = |y| editor.blocks().get(model.block(ivec3(x, y, z))).unwrap().kind();
            let highest = |but: &[BlockKind]| (-100..100).rfind(|&y| !but.contains(&kind(y)));
            assert_eq!(probe.top(x, z).unwrap(), highest(&[BlockKind::Empty]));
            let ground = highest(&[BlockKind::Empty, BlockKind::Liquid, BlockKind::Plant]);
            assert_eq!(probe.ground(x, z).unwrap(), ground.map(|y| y + 1));
        }
    }
    editor.edit(Edit::set(ivec3(0, 500, 0), FLOWER)).unwrap();
    assert!(probe.top(0, 0).unwrap() == Some(500) && probe.ground(0, 0).unwrap() < Some(100));
}

#[test]
fn edits_are_found_however_far_they_are_from_the_generated_land() {
    let (pool, unknown) = (pool(1), Bounds::UNKNOWN);
    for (block, bounds) in [
        (AIR, Bounds::EMPTY),
        (AIR, unknown),
        (WATER, unknown.solid_below(0, WATER).air_from(0)),
        (STONE, unknown.solid_below(0, STONE).air_from(0)),
        (STONE, unknown.solid_below(-70, STONE)),
        (STONE, unknown.air_from(5)),
        (STONE, unknown),
    ] {
        let mut editor = Editor::open(Plain { block, bounds }, None, &pool).unwrap();
        let log = editor.add_block(Block::new("log", [0; 3]).with_vegetation(true)).unwrap();
        let (top, ground) = ((block != AIR).then_some(-1), (block == STONE).then_some(0));
        let heights = |probe: &mut Probe| {
            (probe.top(-1, WORLD_LIMIT).unwrap(), probe.ground(-1, WORLD_LIMIT).unwrap())
        };
        assert_eq!(heights(&mut Probe::new(Plain { block, bounds })), (top, ground));

        let (at, probe) = (|y| ivec3(-1, y, WORLD_LIMIT), &mut editor.probe());
        let mut after = |edit| editor.edit(edit).map(|_| heights(probe)).unwrap();
        let lowest = (top.or(Some(-WORLD_LIMIT)), ground.or(Some(1 - WORLD_LIMIT)));
        assert_eq!(after(Edit::set(at(-WORLD_LIMIT), STONE)), lowest, "{bounds:?}");
        assert_eq!(after(Edit::set(at(WORLD_LIMIT), log)), (Some(WORLD_LIMIT), lowest.1));
        assert_eq!(after(Edit::set(at(70_000), STONE)), (Some(WORLD_LIMIT), Some(70_001)));
        let erased = Edit::set(at(WORLD_LIMIT), AIR).then(Edit::set(at(70_000), AIR));
        assert_eq!(after(erased.then(Edit::set(at(900_000).with_x(-2), STONE))), lowest);
        if block == STONE && bounds.open().start > i32::MIN {
            let shaft = Edit::fill(at(0), at(-20_000), AIR);
            assert_eq!(after(shaft), (Some(-20_001), Some(-20_000)), "{bounds:?}");
        }
    }
}
