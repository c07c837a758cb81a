//! What cameras see.

use std::time::Duration;

use bevy::{
    asset::{RenderAssetUsages, uuid_handle},
    camera::visibility::RenderLayers,
    pbr::MaterialExtension,
    prelude::*,
    render::render_resource::{AsBindGroup, Extent3d, TextureDimension, TextureFormat},
    shader::ShaderRef,
};
use farvox::Block;
use farvox_bevy::{
    BlockTextures, OpenWorld, Origin, TerrainExtension, TerrainExtensionPlugin, VoxelWorld,
};
use farvox_worldgen::Terrain;

use crate::apps::*;

const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

fn from_above() -> Transform {
    Transform::from_xyz(0.5, 12.0, 0.5).looking_to(Vec3::NEG_Y, Vec3::NEG_Z)
}

/// The pixel in the middle of the view.
fn middle(app: &mut App, camera: Entity) -> [u8; 3] {
    picture(app, camera)[(SIZE[1] / 2 * SIZE[0] + SIZE[0] / 2) as usize]
}

#[test]
fn a_flight_with_fades_that_moves_the_origin_leaves_no_pixel_uncovered() {
    let mut app = drawing(|_| {});
    let down = Quat::from_rotation_x(-1.05);
    let camera =
        add_camera(&mut app, Transform::from_xyz(980.0, 150.0, 0.0).with_rotation(down), FORMAT);
    let origin = Origin::near(IVec3::new(1500, 0, 52_079));
    app.insert_resource(origin);
    let world = VoxelWorld::new(Terrain::new(1))
        .with(|it| it.radius(2).levels(6).fade(Duration::from_millis(300)));
    let world = app.world_mut().spawn(world).id();
    let first = picture(&mut app, camera);
    with_world(&mut app, world, |mut it| {
        it.engine().set_fade_step(Some(Duration::from_millis(70)))
    });
    let mut fading = 0;
    let asked = Vec::from_iter((0..40).map(|_| {
        app.world_mut().get_mut::<Transform>(camera).unwrap().translation +=
            Vec3::new(7.3, -0.9, 2.1);
        let asked = ask_for_picture(&mut app, camera);
        app.update();
        fading += u32::from(
            app.world().get::<OpenWorld>(world).unwrap().changes().fade_progress().is_some(),
        );
        asked
    }));
    for (frame, asked) in asked.iter().enumerate() {
        let pixels = receive(&mut app, asked);
        assert_eq!(pixels.iter().filter(|&&it| it == MAGENTA).count(), 0, "in frame {frame}");
        assert!(pixels != first);
    }
    assert!(fading > 0 && *app.world().resource::<Origin>() != origin);
}

#[test]
fn the_land_takes_bevys_light_shadows_and_fog_and_its_own_lamps() {
    let mut app = drawing(|_| {});
    let camera = add_camera(&mut app, from_above(), FORMAT);
    let world = app.world_mut().spawn(plain().with(|it| it.light(true))).id();
    let night = middle(&mut app, camera);

    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    let sun = app
        .world_mut()
        .spawn((sun, Transform::IDENTITY.looking_to(Vec3::new(-1.0, -1.0, 0.0), Vec3::Y)))
        .id();
    let day = middle(&mut app, camera);
    assert!(day[1] / 2 > night[1] && day[1] > day[2], "{day:?} by day and {night:?} by night");

    let mesh = app.world_mut().add_asset(Mesh::from(Cuboid::from_length(3.0)));
    let material =
        MeshMaterial3d::<StandardMaterial>(app.world_mut().add_asset(StandardMaterial::default()));
    let cube =
        app.world_mut().spawn((Mesh3d(mesh), material, Transform::from_xyz(5.5, 5.0, 0.5))).id();
    assert_eq!(middle(&mut app, camera), night, "under a mesh");
    app.world_mut().despawn(cube);
    with_world(&mut app, world, |mut it| {
        it.sphere(IVec3::new(5, 5, 0), 2.0, it.find("stone").unwrap()).unwrap()
    });
    assert_eq!(middle(&mut app, camera), night, "under blocks");

    app.world_mut().despawn(sun);
    with_world(&mut app, world, |mut it| {
        it.set(IVec3::new(-2, 0, 0), it.find("red_lamp").unwrap()).unwrap()
    });
    let lit = middle(&mut app, camera);
    assert!(
        lit[0] / 2 > night[0] && lit[2] == night[2],
        "{lit:?} by a red lamp and {night:?} without"
    );

    let falloff = FogFalloff::Linear { start: 0.0, end: 5.0 };
    app.world_mut().entity_mut(camera).insert(DistanceFog {
        color: Color::srgb(0.0, 0.0, 1.0),
        falloff,
        ..default()
    });
    assert_eq!(middle(&mut app, camera), [0, 0, 255]);
}

#[test]
fn each_world_has_its_own_layers_and_textures_and_leaves_nothing_behind() {
    let mut app = drawing(|_| {});
    let camera = add_camera(&mut app, from_above(), FORMAT);
    let size = Extent3d { width: 4, height: 4, depth_or_array_layers: 1 };
    let filled = |colour: [u8; 4]| {
        Image::new_fill(size, TextureDimension::D2, &colour, FORMAT, RenderAssetUsages::default())
    };
    let image = app.world_mut().add_asset(filled([255, 0, 0, 255]));
    let green = app.world_mut().spawn(plain()).id();
    let textures = BlockTextures::default().with("grass", image.clone());
    let own = app.world_mut().spawn((plain(), textures, RenderLayers::layer(1))).id();
    let strongest = |app: &mut App| {
        let pixel = middle(app, camera);
        (pixel != MAGENTA).then(|| (0..3).max_by_key(|&n| pixel[n]).unwrap())
    };
    assert_eq!(strongest(&mut app), Some(1));
    app.world_mut().entity_mut(green).insert(Visibility::Hidden);
    assert_eq!(strongest(&mut app), None);
    app.world_mut().entity_mut(camera).insert(RenderLayers::layer(1));
    assert_eq!(strongest(&mut app), Some(0));
    app.world_mut()
        .resource_mut::<Assets<Image>>()
        .insert(&image, filled([0, 0, 255, 255]))
        .unwrap();
    assert_eq!(strongest(&mut app), Some(2));

    app.world_mut().entity_mut(own).remove::<BlockTextures>();
    assert_eq!(strongest(&mut app), Some(1));
    app.world_mut().entity_mut(own).remove::<RenderLayers>();
    assert_eq!(strongest(&mut app), None);
    app.world_mut().entity_mut(camera).remove::<RenderLayers>();
    assert_eq!(strongest(&mut app), Some(1));

    for world in [green, own] {
        app.world_mut().despawn(world);
    }
    assert_eq!(strongest(&mut app), None);
    assert_eq!(app.world_mut().query::<&Mesh3d>().iter(app.world()).count(), 0);
}

const SNOW: Handle<Shader> = uuid_handle!("0e0d7a0c-3c1b-4a58-8a55-52f6f6d1c002");

#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct Snow {}

impl MaterialExtension for Snow {
    fn fragment_shader() -> ShaderRef {
        SNOW.into()
    }
}

#[test]
fn the_guides_extension_can_come_and_go() {
    let mut app = drawing(|app| _ = app.add_plugins(TerrainExtensionPlugin::<Snow>::default()));
    let source = include_str!("../../../docs/bevy.md")
        .split("```")
        .find_map(|it| it.strip_prefix("wgsl"))
        .unwrap();
    app.world_mut()
        .resource_mut::<Assets<Shader>>()
        .insert(&SNOW, Shader::from_wgsl(source, "snow.wgsl"))
        .unwrap();
    let camera =
        add_camera(&mut app, from_above().with_translation(Vec3::new(0.5, 100.0, 0.5)), FORMAT);
    let world = app.world_mut().spawn(plain()).id();
    app.update();
    with_world(&mut app, world, |mut it| it.set(IVec3::Y * 90, it.find("grass").unwrap()).unwrap());
    let bare = middle(&mut app, camera);
    app.world_mut().entity_mut(world).insert(TerrainExtension(Snow {}));
    let white = middle(&mut app, camera);
    assert!(
        white[2] > white[1] && white[1] > bare[1] && bare[1] > bare[2],
        "{white:?} on {bare:?}"
    );
    app.world_mut().entity_mut(world).remove::<TerrainExtension<Snow>>();
    assert_eq!(middle(&mut app, camera), bare);
}

#[test]
fn a_camera_is_drawn_from_the_worlds_eye_and_comes_back() {
    let mut app = drawing(|_| {});
    let camera = add_camera(&mut app, Transform::from_xyz(0.5, 300.0, 0.5), FORMAT);
    let world = app
        .world_mut()
        .spawn(VoxelWorld::new(Terrain::new(1)).with(|it| it.radius(2).levels(7)))
        .id();
    settle(&mut app);
    app.world_mut().get_mut::<Camera>(camera).unwrap().is_active = false;
    let (mut probe, mut lifted) = (farvox::Probe::new(Terrain::new(1)), 0);
    // Each jump lands just over the true ground, where only coarse voxels are drawn.
    for x in (1..30).map(|n| n * 400 * (n % 2 * 2 - 1)) {
        let place = bevy::math::DVec3::new(
            x.into(),
            f64::from(probe.ground(x, 0).unwrap().unwrap()) + 0.5,
            0.5,
        );
        app.world_mut().get_mut::<Transform>(camera).unwrap().translation =
            app.world().resource::<Origin>().to_scene(place);
        app.update();
        let eye = app.world().get::<OpenWorld>(world).unwrap().changes().eye();
        let drawn = app
            .world()
            .resource::<Origin>()
            .to_world(app.world().get::<GlobalTransform>(camera).unwrap().translation());
        assert!(drawn.distance(eye.to_array().into()) < 0.01, "{drawn} for {eye}");
        lifted += u32::from(drawn.distance(place) > 0.1);
    }
    assert!(lifted > 0);
    settle(&mut app);
    let camera = app.world().entity(camera);
    assert_eq!(
        camera.get::<GlobalTransform>().unwrap().translation(),
        camera.get::<Transform>().unwrap().translation
    );
}

#[test]
fn what_lies_under_glass_and_water_shows_through_in_their_colour() {
    let mut app = drawing(|_| {});
    let camera = add_camera(&mut app, from_above(), FORMAT);
    app.insert_resource(GlobalAmbientLight { brightness: 1000.0, ..default() });
    let world = app.world_mut().spawn(plain()).id();
    app.update();
    let [bare, glass, water] = ["air", "glass", "water"].map(|cover| {
        ["bricks", "snow"].map(|floor| {
            with_world(&mut app, world, move |mut it| {
                for (y, name) in [(0, floor), (1, cover)] {
                    let block = it.find(name).unwrap();
                    it.fill(IVec3::new(-3, y, -3), IVec3::new(3, y, 3), block).unwrap();
                }
            });
            middle(&mut app, camera).map(i32::from)
        })
    });
    let contrast = |[dark, light]: [[i32; 3]; 2]| light[1] - dark[1];
    for cover in [glass, water] {
        assert!((5..contrast(bare)).contains(&contrast(cover)), "{cover:?} over {bare:?}");
    }
    assert!(bare[0][0] > bare[0][2] && water[0][2] > water[0][0], "{water:?} over {bare:?}");
}

#[test]
fn the_land_follows_an_origin_that_the_game_sets_and_a_block_that_is_described_anew() {
    let folder = tempfile::tempdir().unwrap();
    let (file, paint) = (folder.path().join("world"), |colour| Block::new("paint", colour));
    let mut app = drawing(|_| {});
    let camera = add_camera(&mut app, from_above(), FORMAT);
    let red = plain().with_file(&file).with(move |it| it.block(paint([255, 0, 0])));
    let world = app.world_mut().spawn(red).id();
    app.update();
    with_world(&mut app, world, |mut it| it.set(IVec3::X * 32, it.find("paint").unwrap()).unwrap());
    app.world_mut().entity_mut(world).insert(plain().with_file(&file));
    let strongest = |app: &mut App| {
        let pixel = middle(app, camera);
        (0..3).max_by_key(|&n| pixel[n]).unwrap()
    };
    assert_eq!(strongest(&mut app), 1);
    assert_eq!(strongest(app.insert_resource(Origin::near(IVec3::X * 32))), 0);
    with_world(&mut app, world, move |mut it| it.engine().add_block(paint([0, 0, 255])).unwrap());
    assert_eq!(strongest(&mut app), 2);
}
