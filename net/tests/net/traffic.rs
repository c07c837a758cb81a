//! How many bytes things take.

use std::time::Instant;

use farvox::{
    Edit, World,
    glam::{DVec3, ivec3},
};
use farvox_net::{Access, Client, Limits, Server};
use farvox_worldgen::Flat;

use crate::{
    rig::{Memory, Rig, build_town, hills, soon},
    view::{EYE, View, builder},
};

#[test]
fn one_changed_block_takes_at_most_64_bytes_on_all_levels() {
    let (rig, mut rng) = (Rig::new(hills(), Server::builder()), fastrand::Rng::with_seed(3));
    let (link, save) = rig.join(&Client::new());
    let (centre, mut view) = (
        ivec3(2_000_000, 0, -3_000_000),
        View::new(builder(hills()).levels(8).save(save), &rig.pool),
    );
    while view.world.settle(centre.as_dvec3()).unwrap().is_some() {}
    let mut sizes = Vec::new();
    for _ in 0..150 {
        let (at, block) = (
            centre + ivec3(rng.i32(-4..4), rng.i32(-4..16), rng.i32(-4..4)),
            rig.blocks[rng.usize(..4)],
        );
        let before = rig.received(link);
        rig.host().editor.edit(Edit::set(at, block)).unwrap().wait().unwrap();
        soon("the block", || {
            view.update(centre.as_dvec3());
            view.world.block(at) == Ok(block)
        });
        sizes.push(rig.received(link) - before);
    }
    sizes.sort_unstable();
    assert!(sizes[149] <= 64 && sizes[149] > 30, "{sizes:?}");
}

#[test]
fn a_second_visit_takes_under_a_hundredth_and_a_damaged_cache_is_fetched_again() {
    let (rig, cache) = (Rig::new(hills(), Server::builder()), Memory::default());
    build_town(&rig);
    let visit = || {
        let (link, save) = rig.join(&Client::with_cache(cache.clone()));
        let mut view = View::new(builder(hills()).save(save), &rig.pool);
        view.settle();
        let received = rig.received(link);
        let (reference, _folder) = rig.reference();
        assert!(view.drawn() == reference.drawn());
        received
    };
    let (first, second) = (visit(), visit());
    assert!(second * 100 < first, "{second} of {first}");
    rig.edit(Edit::sphere(ivec3(0, 30, 0), 9, rig.blocks[3]));
    assert!(visit() * 4 < first);
    cache
        .0
        .lock()
        .unwrap()
        .values_mut()
        .step_by(2)
        .for_each(|value| *value.last_mut().unwrap() ^= 1);
    assert!(visit() * 4 > first);
}

#[test]
fn the_horizon_comes_before_any_finer_land() {
    let rig = Rig::new(hills(), Server::builder());
    build_town(&rig);
    let (link, save) = rig.join(&Client::new());
    rig.host().links[link].down.limit = Some(40_000);
    let mut view = View::new(builder(hills()).levels(5).save(save), &rig.pool);
    soon("the horizon", || {
        view.update(EYE);
        view.world.has_horizon()
    });
    rig.host().links[link].down.limit = None;
    view.settle();
    assert!(rig.received(link) > 400_000);
}

#[test]
fn a_long_flight_over_untouched_land_costs_little_and_stays_within_its_range() {
    let mut limits = Limits::default();
    limits.tiles = 250;
    let rig = Rig::new(Flat, Server::builder().limits(limits));
    let (link, save) = rig.join(&Client::new());
    let mut world = World::builder(Flat).radius(3).levels(2).save(save).build(&rig.pool).unwrap();
    // This is 400 s at 120 blocks a second.
    for x in (0..48_000).step_by(240) {
        while world.settle(DVec3::X * f64::from(x)).unwrap().is_some() {}
    }
    assert!(rig.received(link) < 400 * 50, "{}", rig.received(link));
}

#[test]
fn a_client_is_sent_no_more_than_its_rate() {
    let (rig, mut limits) = (Rig::new(Flat, Server::builder()), Limits::default());
    limits.bytes_per_second = 10_000;
    let editor = farvox::Editor::open(Flat, None, &rig.pool).unwrap();
    let (mut server, start, client) =
        (Server::builder().limits(limits).build(&editor).unwrap(), Instant::now(), Client::new());
    let id = server.connect(Access::Edit, start);
    client.connect(start);
    server.receive(id, &client.take_output(start).unwrap(), start);
    server.tick(start, |_| unreachable!());
    (0..1000).for_each(|_| server.send(id, &[0; 100]).unwrap());
    let at = |n: u64| start + std::time::Duration::from_millis(10 * n);
    let sent: usize = (0..500).map(|n| server.take_output(id, at(n)).unwrap().len()).sum();
    assert!((49_000..51_000).contains(&sent), "{sent} in 5 s");
}
