//! Bodies on the terrain's colliders.

use avian3d::prelude::*;
use bevy::{math::DVec3, prelude::*};
use farvox::BlockId;
use farvox_bevy::{AwaitsGround, ChunkCollider, Origin, TerrainColliders, VoxelCamera};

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

/// A block there hides a face of the chunk below. Between that chunk's new collider and its own, the ground would be open.
#[test]
fn the_colliders_around_an_edit_on_a_chunks_floor_are_replaced_in_one_step() {
    #[derive(Resource, Default)]
    struct Replaced(Vec<usize>);

    let (mut app, world) = app();
    let count = |changed: Query<(), Changed<Collider>>, mut steps: ResMut<Replaced>| {
        steps.0.extend(Some(changed.count()).filter(|&it| it > 0));
    };
    app.init_resource::<Replaced>().add_systems(FixedLast, count);
    let ball = add_ball(&mut app, Vec3::new(2.5, 2.0, 2.5));
    rest(&mut app, ball);
    let is_current = |it: &mut World| it.get::<TerrainColliders>(world).unwrap().is_current();
    for name in ["stone", "air", "stone"] {
        update_until(&mut app, is_current);
        app.insert_resource(Replaced::default());
        with_world(&mut app, world, move |mut it| {
            it.set(IVec3::ZERO, it.find(name).unwrap()).unwrap()
        });
        update_until(&mut app, |it| !it.resource::<Replaced>().0.is_empty() && is_current(it));
        let steps = &app.world().resource::<Replaced>().0;
        assert!(matches!(steps[..], [count] if count >= 4), "{name} replaced {steps:?}");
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

#[test]
fn a_body_with_the_camera_can_be_sent_far_by_its_transform_its_position_or_the_origin() {
    let (mut app, _) = app();
    let ball = add_ball(&mut app, Vec3::new(0.5, 1.0, 0.5));
    app.world_mut().entity_mut(ball).insert(VoxelCamera::default());
    let lands_at = |app: &mut App, x: f64| {
        (0..3).for_each(|_| app.update());
        assert!(rest(app, ball).abs() < 0.02);
        let at = place(app.world(), ball);
        assert!((at.x - x).abs() < 0.01, "it is at {at}, not {x}");
    };
    lands_at(&mut app, 0.5);
    // In `Update`, so that the origin moves before the next step of the physics.
    #[derive(Resource)]
    struct Jump(fn(&mut Transform, &mut Position, &mut Origin));
    let jump = |jump: If<Res<Jump>>,
                body: Single<(&mut Transform, &mut Position), With<VoxelCamera>>,
                mut origin: ResMut<Origin>,
                mut commands: Commands| {
        let (mut transform, mut position) = body.into_inner();
        let mut new = (*transform, *position, *origin);
        (jump.0.0)(&mut new.0, &mut new.1, &mut new.2);
        transform.set_if_neq(new.0);
        position.set_if_neq(new.1);
        origin.set_if_neq(new.2);
        commands.remove_resource::<Jump>();
    };
    app.add_systems(Update, jump);
    lands_at(app.insert_resource(Jump(|it, _, _| it.translation.x += 4096.0)), 4096.5);
    lands_at(app.insert_resource(Jump(|_, it, _| it.x += 4096.0)), 8192.5);
    let far = Jump(|_, _, it| *it = Origin::near(it.block().with_x(1_000_000_000)));
    lands_at(app.insert_resource(far), 1e9 + 0.5);
    let mut colliders = app.world_mut().query::<(Entity, &ChunkCollider)>();
    for (entity, of) in colliders.iter(app.world()).filter(|it| it.1.chunk.x > 1_000_000) {
        assert_eq!(place(app.world(), entity), (of.chunk * 32).as_dvec3());
    }
    // The ground is now 32 blocks lower in the scene, and the ball is not.
    app.insert_resource(Jump(|_, _, it| *it = Origin::near(it.block() + IVec3::Y * 32)));
    app.update();
    app.world_mut().entity_mut(ball).insert(LinearVelocity(Vec3::NEG_Y));
    lands_at(&mut app, 1e9 + 0.5);
}

#[test]
fn a_body_that_the_game_moves_is_told_while_it_has_no_ground() {
    let (mut app, world) = app();
    let player = add_ball(&mut app, Vec3::new(0.5, 1.0, 0.5));
    app.world_mut().entity_mut(player).insert((RigidBody::Kinematic, CustomPositionIntegration));
    app.update();
    assert!(app.world().get::<AwaitsGround>(player).is_some());
    update_until(&mut app, |it| it.get::<AwaitsGround>(player).is_none());
    assert!(app.world().get::<CustomPositionIntegration>(player).is_some());
    let mut colliders = app.world_mut().query::<&ChunkCollider>();
    assert!(colliders.iter(app.world()).any(|it| (it.world, it.chunk) == (world, IVec3::NEG_Y)));
}
