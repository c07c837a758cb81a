//! Worlds in an app with no renderer.

use bevy::{
    diagnostic::DiagnosticsStore, ecs::entity_disabling::Disabled, math::DVec3, prelude::*,
};
use farvox::{Block, BlockId};
use farvox_bevy::*;

use crate::apps::*;

fn messages<M: Message>(world: &mut World) -> Vec<M> {
    world.resource_mut::<Messages<M>>().drain().collect()
}

#[test]
fn a_server_loads_around_its_loaders_tells_of_chunks_and_saves_on_exit() {
    let folder = tempfile::tempdir().unwrap();
    let (file, block) = (folder.path().join("world"), IVec3::new(700, -1, -5));
    let serve = || {
        let mut app = headless(|_| {});
        let world = app.world_mut().spawn(plain().with_file(&file)).id();
        let loader = (ChunkLoader::new(1).of(world), Transform::from_translation(block.as_vec3()));
        let loader = app.world_mut().spawn(loader).id();
        (app, world, loader)
    };
    let hear = |app: &mut App, world, event| {
        let is_it = |it: &ChunkMessage| {
            (it.world, it.chunk, it.event) == (world, IVec3::new(21, -1, -1), event)
        };
        update_until(app, |app| messages(app).iter().any(is_it));
    };
    let (mut app, world, loader) = serve();
    let other = app.world_mut().spawn(plain()).id();
    hear(&mut app, world, ChunkEvent::Loaded);
    assert!(with_world(&mut app, other, move |it| it.block(block).is_err()));
    with_world(&mut app, world, move |mut it| it.set(block, BlockId::AIR).unwrap());
    hear(&mut app, world, ChunkEvent::Changed);
    let figure =
        |path| app.world().resource::<DiagnosticsStore>().get(&path).unwrap().value().unwrap();
    assert!(figure(diagnostics::VOXEL_BYTES) > 0.0 && figure(diagnostics::QUADS) == 0.0);
    app.world_mut().despawn(loader);
    hear(&mut app, world, ChunkEvent::Unloaded);
    let last =
        with_world(&mut app, world, move |mut it| it.set(block - IVec3::Y, BlockId::AIR).unwrap());
    app.world_mut().write_message(AppExit::Success);
    app.update();
    assert!(matches!(last.outcome(), Some(Ok(()))));
    drop(app);

    let (mut app, world, _) = serve();
    hear(&mut app, world, ChunkEvent::Loaded);
    // The world that it replaces has to let go of the file.
    app.world_mut().entity_mut(world).insert(plain().with_file(&file));
    hear(&mut app, world, ChunkEvent::Loaded);
    let is_air = with_world(&mut app, world, move |it| {
        [0, 1, 2].map(|y| it.block(block - IVec3::Y * y).unwrap() == BlockId::AIR)
    });
    assert_eq!(is_air, [true, true, false]);
}

#[test]
fn a_world_that_cannot_open_says_why_and_its_file_is_left_alone() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "my notes").unwrap();
    let mut app = headless(|_| {});
    let world = app.world_mut().spawn(plain().with_file(file.path())).id();
    app.update();
    let faults = messages::<WorldFault>(app.world_mut());
    assert!(matches!(&faults[..], [it] if it.world == world), "{faults:?}");
    assert!(app.world().get::<OpenWorld>(world).is_none());
    assert_eq!(std::fs::read(&file).unwrap(), b"my notes");
}

#[test]
fn the_origin_follows_the_camera_and_things_keep_their_places_in_the_world() {
    let mut app = headless(|app| _ = app.insert_resource(Origin::near(IVec3::X * 1_000_000_000)));
    let world = app.world_mut().spawn(plain()).id();
    let at = Transform::from_xyz(2000.25, 3.0, 0.5);
    let camera = app.world_mut().spawn((VoxelCamera::default(), at)).id();
    let child = app.world_mut().spawn((Transform::from_xyz(1.0, 0.0, 0.0), ChildOf(camera))).id();
    let pooled = app.world_mut().spawn((at, Disabled)).id();
    let sky = app.world_mut().spawn((at, IgnoreOrigin)).id();
    app.update();
    assert!(
        matches!(messages::<OriginShifted>(app.world_mut())[..], [it] if it.by == Vec3::X * -1984.0)
    );
    settle(&mut app);
    assert_eq!(app.world().get::<Transform>(pooled).unwrap().translation.x, 16.25);
    let point = |entity| app.world().get::<GlobalTransform>(entity).unwrap().translation();
    let (origin, eye) = (*app.world().resource::<Origin>(), point(camera));
    assert_eq!(origin.to_world(point(child)), DVec3::new(1e9 + 2001.25, 3.0, 0.5));
    assert_eq!((eye.x, point(sky)), (16.25, at.translation));
    let hit = with_world(&mut app, world, move |it| {
        it.cast_ray(Ray3d::new(eye, Dir3::NEG_Y), 9.0, Block::is_solid)
    });
    let hit = hit.unwrap().unwrap();
    assert_eq!(
        (hit.position, hit.normal, hit.point),
        (IVec3::new(1_000_002_000, -1, 0), IVec3::Y, eye.with_y(0.0))
    );
}

#[test]
fn of_two_cameras_the_active_one_is_followed() {
    let mut app = headless(|_| {});
    let world = app.world_mut().spawn(plain()).id();
    let cameras = [0, 5000].map(|x| {
        let at = Transform::from_xyz(x as f32, 3.0, 0.0);
        (app.world_mut().spawn((VoxelCamera::default(), Camera::default(), at)).id(), x)
    });
    for (active, x) in cameras {
        for (camera, _) in cameras {
            app.world_mut().get_mut::<Camera>(camera).unwrap().is_active = camera == active;
        }
        app.update();
        assert_eq!(app.world().get::<OpenWorld>(world).unwrap().changes().eye().x, f64::from(x));
        assert_eq!(app.world().resource::<Origin>().block().x, x / 32 * 32);
    }
}
