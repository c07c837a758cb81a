//! Bodies on the terrain's colliders.

use avian3d::prelude::*;
use bevy::{math::DVec3, prelude::*};
use farvox::BlockId;
use farvox_bevy::{AwaitsGround, Origin, TerrainColliders, VoxelCamera};

use crate::apps::*;

const RADIUS: f32 = 0.4;

fn app() -> (App, Entity) {
    let mut app = headless(|app| _ = app.add_plugins(PhysicsPlugins::default()));
    let world = app.world_mut().spawn((plain(), TerrainColliders::default())).id();
    app.update();
    (app, world)
}

fn add_ball(app: &mut App, at: Vec3) -> Entity {
    app.world_mut()
        .spawn((RigidBody::Dynamic, Collider::sphere(RADIUS), Transform::from_translation(at)))
        .id()
}

fn place(world: &World, ball: Entity) -> DVec3 {
    world.resource::<Origin>().to_world(world.get::<Position>(ball).unwrap().0)
}

/// The height of the ball's underside once it has fallen asleep.
fn rest(app: &mut App, ball: Entity) -> f32 {
    update_until(app, |world| {
        (world.get::<Sleeping>(ball).is_some() && world.get::<AwaitsGround>(ball).is_none())
            || place(world, ball).y < -30.0
    });
    place(app.world(), ball).y as f32 - RADIUS
}

#[test]
fn a_ball_rolls_over_chunk_borders_and_a_move_of_the_origin_without_a_bump() {
    let (mut app, _) = app();
    let ball = add_ball(&mut app, Vec3::new(985.0, 0.6, 29.0));
    let level = rest(&mut app, ball);
    assert!(level.abs() < 0.01, "it rests at {level}");
    let velocity = Vec3::new(12.0, 0.0, 1.0);
    let rolling = (LinearVelocity(velocity), AngularVelocity(Vec3::Y.cross(velocity) / RADIUS));
    app.world_mut().entity_mut(ball).insert((rolling, VoxelCamera::default()));
    let mut last = place(app.world(), ball);
    update_until(&mut app, |world| {
        let (at, now) = (place(world, ball), world.get::<LinearVelocity>(ball).unwrap().0);
        assert!(
            (at.y as f32 - RADIUS).abs() < 0.01 && now.distance(velocity) < 0.3,
            "at {at} it moves by {now}"
        );
        assert!(at.distance(std::mem::replace(&mut last, at)) < 0.5, "it has jumped to {at}");
        at.x > 1065.0
    });
    assert_ne!(*app.world().resource::<Origin>(), Origin::default());
}

#[test]
fn a_fast_body_waits_for_ground_that_has_not_loaded() {
    let (mut app, _) = app();
    let ball = add_ball(&mut app, Vec3::new(500.5, 1.0, 500.5));
    app.world_mut().entity_mut(ball).insert(LinearVelocity(Vec3::NEG_Y * 80.0));
    app.update();
    assert!(app.world().get::<AwaitsGround>(ball).is_some());
    assert!(rest(&mut app, ball).abs() < 0.02);
}

#[test]
fn bodies_rest_on_shapes_and_fall_when_those_are_dug_away() {
    let (mut app, world) = app();
    for (x, name, top) in [(3, "slab", 0.5), (31, "carpet", 1.0 / 16.0), (32, "stone", 1.0)] {
        let block = IVec3::new(x, 0, x % 7 * 3);
        with_world(&mut app, world, move |mut it| it.set(block, it.find(name).unwrap()).unwrap());
        settle(&mut app);
        update_until(&mut app, |app| app.get::<TerrainColliders>(world).unwrap().is_current());
        let ball = add_ball(&mut app, block.as_vec3() + Vec3::new(0.5, 3.0, 0.5));
        let level = rest(&mut app, ball);
        assert!((level - top).abs() < 0.02, "on {name} it rests at {level}");
        with_world(&mut app, world, move |mut it| {
            it.fill(block, block - IVec3::Y, BlockId::AIR).unwrap()
        });
        update_until(&mut app, |world| {
            world.get::<Sleeping>(ball).is_none() && place(world, ball).y < 0.0
        });
        assert!((rest(&mut app, ball) + 1.0).abs() < 0.02);
        app.world_mut().despawn(ball);
    }
    update_until(&mut app, |world| world.query::<&Collider>().iter(world).next().is_none());
}

#[test]
fn a_ball_stays_on_the_ground_while_blocks_come_and_go_across_a_chunks_floor() {
    let (mut app, world) = app();
    let set = |app: &mut App, name: &'static str| {
        with_world(app, world, move |mut it| {
            it.set(IVec3::new(5, 0, 5), it.find(name).unwrap()).unwrap()
        });
        settle(app);
    };
    let ball = add_ball(&mut app, Vec3::new(5.5, 2.0, 5.5));
    rest(&mut app, ball);
    for _ in 0..3 {
        // It is dropped at once, so it lands while the colliders are being made.
        app.world_mut().get_mut::<Position>(ball).unwrap().y = 3.0;
        app.world_mut().entity_mut(ball).insert(LockedAxes::TRANSLATION_LOCKED);
        set(&mut app, "stone");
        update_until(&mut app, |app| app.get::<TerrainColliders>(world).unwrap().is_current());
        set(&mut app, "air");
        app.world_mut()
            .entity_mut(ball)
            .insert((LockedAxes::new(), LinearVelocity(Vec3::NEG_Y * 30.0)));
        update_until(&mut app, |app| app.get::<TerrainColliders>(world).unwrap().is_current());
        update_until(&mut app, |app| place(app, ball).y < 1.0);
        assert!(rest(&mut app, ball).abs() < 0.02);
    }
}

#[test]
fn a_long_body_has_ground_under_its_far_end_and_a_new_world_has_its_own() {
    let (mut app, world) = app();
    let body =
        (RigidBody::Dynamic, LockedAxes::ROTATION_LOCKED, Transform::from_xyz(16.0, 1.0, 16.0));
    let end = (Collider::sphere(RADIUS), Transform::from_xyz(45.0, 0.0, 0.0));
    let body = app.world_mut().spawn((body, children![end])).id();
    assert!(rest(&mut app, body).abs() < 0.02);

    app.world_mut().entity_mut(world).insert(plain());
    app.update();
    with_world(&mut app, world, |mut it| {
        it.fill(IVec3::new(58, -2, 13), IVec3::new(64, -1, 19), BlockId::AIR).unwrap()
    });
    update_until(&mut app, |world| place(world, body).y < -1.0);
    assert!((rest(&mut app, body) + 2.0).abs() < 0.02);
}
