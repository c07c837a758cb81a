//! Where an imported world starts.

use farvox::glam::{DVec3, dvec3};
use farvox_worldgen::{MinecraftWorld, Spawn, Void};
use fastnbt::{Value, nbt};

use super::{files::*, import_source};
use crate::target::{Folder, Target};

/// The start of a world of 2×2 chunks in `regions`, whose sections from y = 0 are each of one block.
fn start(regions: &str, layers: &str, data: Value) -> Option<Spawn> {
    let sections = (0..).zip(layers.split(' ')).map(|(y, name)| section(y, &[name]));
    let (folder, chunk) = (Folder::new(), stored(&chunk("full", sections.collect())));
    folder
        .write(&format!("{regions}/r.0.0.mca"), region([0, 1, 32, 33].map(|n| (n, chunk.clone()))));
    folder.write("level.dat", level(&nbt!({"Data": data})));
    let (source, mut target) = (MinecraftWorld::open(folder.path("")).unwrap(), Target::new(Void));
    let report = import_source(&mut target, &source);
    source.spawn(&target.editor, &report).unwrap()
}

fn at(version: i32, [x, y, z]: [i32; 3]) -> Value {
    nbt!({"DataVersion": version, "SpawnX": x, "SpawnY": y, "SpawnZ": z, "SpawnAngle": 90_f32})
}

fn eye(x: f64, feet: f64, z: f64) -> DVec3 {
    dvec3(x + 0.5, feet + 1.62, z + 0.5)
}

#[test]
fn start_is_the_spawn_and_comes_up_out_of_rock_and_water() {
    let cave = "stone stone stone stone air stone water";
    for (data, feet) in [
        (at(3955, [20, 112, 5]), 112.0),
        (at(3955, [20, 150, 5]), 150.0),
        (at(3955, [20, 64, 5]), 64.0),
        (at(3955, [20, 63, 5]), 64.0),
        (at(1343, [20, 64, 5]), 112.0),
        (at(3955, [20, 10, 5]), 112.0),
        (at(3955, [20, 100, 5]), 112.0),
        (at(3955, [20, -50, 5]), 112.0),
        (at(3955, [20, i32::MAX, 5]), 112.0),
        (nbt!({"spawn": {"pos": [I; 20, 112, 5], "yaw": 90_f32, "dimension": "overworld"}}), 112.0),
    ] {
        let spawn = start("region", cave, data.clone()).unwrap();
        assert!(spawn.position().abs_diff_eq(eye(20.0, feet, 5.0), 1e-9), "{data:?}: {spawn:?}");
        // Both face −X.
        assert_eq!(spawn.yaw(), 270.0);
    }
}

#[test]
fn spawn_that_is_not_in_the_imported_land_is_not_used() {
    for (regions, spawn) in
        [("region", [40, 16, 5]), ("region", [i32::MIN; 3]), ("DIM1/region", [5, 16, 5])]
    {
        assert_eq!(start(regions, "stone", at(3955, spawn)), None);
    }
    assert_eq!(start("region", "stone stone stone stone bedrock", nbt!({})), None);
}

#[test]
fn land_with_a_roof_starts_in_its_largest_hollow() {
    for (regions, roof) in [
        ("DIM-1/region", "netherrack"),
        ("dimensions/minecraft/the_nether/region", "bedrock"),
        // With a building on the roof, and nothing to say that it is the Nether.
        (".", "bedrock air air air air stone"),
    ] {
        let layers = format!("bedrock air netherrack lava air air netherrack {roof}");
        let data = if regions == "." { nbt!({}) } else { at(3955, [5, 128, 5]) };
        let position = start(regions, &layers, data).unwrap().position();
        let inside =
            position.cmpgt(dvec3(0.0, 66.0, 0.0)) & position.cmplt(dvec3(32.0, 95.0, 32.0));
        assert!(inside.all(), "{regions}: {position}");
    }
    let own = nbt!({"spawn": {"pos": [I; 3, 16, 4], "dimension": "minecraft:the_nether"}});
    let spawn = start("DIM-1/region", "stone air stone air air stone", own).unwrap();
    assert!(spawn.position().abs_diff_eq(eye(3.0, 16.0, 4.0), 1e-9));
}

#[test]
fn start_does_not_face_a_wall() {
    let folder = Folder::new();
    let column = |names: [&str; 2]| {
        stored(&chunk("full", vec![section(0, &names[..1]), section(1, &names[1..])]))
    };
    folder.write("r.0.0.mca", region([(0, column(["stone"; 2])), (1, column(["stone", "air"]))]));
    folder.write("level.dat", level(&nbt!({"Data": at(3955, [17, 16, 8])})));
    let (source, mut target) = (MinecraftWorld::open(folder.path("")).unwrap(), Target::new(Void));
    let report = import_source(&mut target, &source);
    let yaw = source.spawn(&target.editor, &report).unwrap().unwrap().yaw();
    assert!((0.0..=180.0).contains(&yaw), "{yaw}");
}
