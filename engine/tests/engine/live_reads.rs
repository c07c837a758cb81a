//! Reads see every edit, however many are on their way and whatever the workers are doing.

use std::sync::mpsc;

use farvox::{
    Edit, Level, NodePos,
    glam::{DVec3, IVec3},
};
use farvox_jobs::Priority;
use fastrand::Rng;

use crate::{
    live_edits::Model,
    rig::{Rig, pool, scatter, small},
    scenes::{AIR, Call, GLASS, GRASS, Hostile, STONE},
};

const HOME: DVec3 = DVec3::splat(16.0);

#[test]
fn a_set_that_has_failed_is_not_read_even_before_the_next_update() {
    let (pool, far) = (pool(1), IVec3::new(9_000, 0, 0));
    let land = Hostile::with_hook(move |call| {
        if call == Call::Fill(NodePos::containing(Level::FULL, far)) {
            std::panic::resume_unwind(Box::new("bad seed"));
        }
    });
    let mut world = small(land, 1, 0).build(&pool).unwrap();
    let [good, bad] = [-far, far].map(|at| world.edit(Edit::set(at, GLASS)).unwrap());
    assert!(good.wait().is_ok() && bad.wait().is_err());
    assert!(world.block(-far) == Ok(GLASS) && world.block(far).is_err());
}

#[test]
fn reads_follow_a_model_through_every_kind_of_edit_with_the_only_worker_held_up_or_free() {
    let (pool, mut rng, mut model) = (pool(1), Rng::with_seed(7), Model::default());
    let mut rig = Rig::new(small(Hostile::new(), 1, 0), &pool);
    let place = |rng: &mut Rng| scatter(rng, DVec3::splat(6.0)).as_ivec3();
    for round in 0..6 {
        rig.settle(HOME);
        let ((release, gate), (started, has_started)) = (mpsc::channel::<()>(), mpsc::channel());
        let hog = pool.job("hog").priority(Priority::Highest).spawn(move |_| {
            started.send(()).unwrap();
            _ = (round % 2 == 0).then(|| gate.recv());
        });
        has_started.recv().unwrap();
        for _ in 0..300 {
            let block = [AIR, STONE, GRASS, GLASS][rng.usize(..4)];
            let edit = match rng.u8(..40) {
                0 => model.write(1, place(&mut rng), 13, block),
                1 => Edit::from_iter((0..90).map(|_| model.write(0, place(&mut rng), 0, block))),
                2 => {
                    let undone = Edit::set(place(&mut rng), block).undoable();
                    rig.world.edit(undone).unwrap().undo().unwrap()
                }
                3..12 => model.write(rng.u8(..Model::WAYS), place(&mut rng), rng.i32(1..4), block),
                _ => model.write(0, place(&mut rng), 0, block),
            };
            rig.world.edit(edit).unwrap();
            if rng.u8(..10) == 0 {
                rig.update(HOME);
            }
            for at in [(); 8].map(|()| place(&mut rng)) {
                assert_eq!(rig.world.block(at), Ok(model.block(at)), "round {round} at {at}");
            }
            let from = place(&mut rng).with_y(7);
            let hit = rig
                .world
                .cast_ray(from.as_dvec3() + 0.5, DVec3::NEG_Y, 99.0, |it| it.name() != "air");
            let top =
                (-99..8).rev().map(|y| from.with_y(y)).find(|&at: &IVec3| model.block(at) != AIR);
            assert_eq!(hit.unwrap().map(|hit| hit.position()), top);
        }
        drop((release, hog));
    }
    rig.settle(HOME);
    assert!(model.written().all(|(at, block)| rig.world.block(at) == Ok(block)));
}
