//! Which world, dimension and folder are read. Each case runs on the disk and in a zip archive.

use std::path::Path;

use farvox_worldgen::{ImportError, ImportErrorKind::*, MinecraftWorld, Void};
use fastnbt::nbt;
use zip::CompressionMethod;

use super::{files::*, import_source};
use crate::target::{Folder, Target};

const OVERWORLD: &str = "dimensions/minecraft/overworld/region/r.0.0.mca";

fn on_disk_and_zipped(files: &[(&str, Vec<u8>)], check: impl Fn(&Path)) {
    let folder = Folder::new();
    files.iter().for_each(|(name, bytes)| _ = folder.write(&format!("top/{name}"), bytes));
    check(&folder.path("top"));
    check(&folder.write("top.zip", zip(CompressionMethod::DEFLATE, files)));
}

fn open(path: &Path, dimension: Option<&str>) -> Result<MinecraftWorld, ImportError> {
    dimension
        .map_or_else(|| MinecraftWorld::open(path), |it| MinecraftWorld::open_dimension(path, it))
}

/// The block at the origin, and the notes.
fn read(path: &Path, dimension: Option<&str>) -> (String, String) {
    let (source, mut target) = (open(path, dimension).unwrap(), Target::new(Void));
    assert_eq!(import_source(&mut target, &source).damage(), []);
    (target.name(0, 0, 0), source.notes().join("\n"))
}

fn version(version: i32) -> Vec<u8> {
    level(&nbt!({"Data": {"DataVersion": version}}))
}

#[test]
fn of_an_old_and_a_new_folder_the_one_that_the_game_uses_is_read() {
    for (level, wanted) in [
        (("level.dat", version(4903)), "new"),
        (("level.dat", version(4325)), "old"),
        (("level.dat", level(&nbt!({"Data": {}}))), "old"),
        (("level.dat_old", version(4325)), "old"),
        (("level.dat", b"junk".into()), "new"),
        (("icon.png", Vec::new()), "new"),
    ] {
        let is_junk = level.1 == b"junk";
        let files = [
            level,
            ("region/r.0.0.mca", region_of("old:overworld")),
            ("DIM-1/region/r.0.0.mca", region_of("old:nether")),
            (OVERWORLD, region_of("new:overworld")),
            ("dimensions/minecraft/the_nether/region/r.0.0.mca", region_of("new:nether")),
        ];
        on_disk_and_zipped(&files, |top| {
            for (dimension, name) in [(None, "overworld"), (Some("nether"), "nether")] {
                let (block, notes) = read(top, dimension);
                assert_eq!(block, format!("{wanted}:{name}"));
                assert!(notes.contains("left over"), "{notes}");
                assert_eq!(notes.contains("cannot read"), is_junk, "{notes}");
            }
        });
    }
}

#[test]
fn each_dimension_is_found_by_its_name_or_its_folder() {
    let files = [
        ("level.dat", version(3955)),
        ("region/r.0.0.mca", region_of("a:overworld")),
        ("DIM-1/region/r.0.0.mca", region_of("a:nether")),
        ("DIM1/region/r.0.0.mca", region_of("a:end")),
        ("DIM7/region/r.0.0.mca", region_of("a:seven")),
        ("dimensions/pack/deep/sky/region/r.0.0.mca", region_of("a:sky")),
        ("dimensions/pack/deep/sky/entities/r.0.0.mca", b"junk".into()),
    ];
    on_disk_and_zipped(&files, |top| {
        let (block, notes) = read(top, None);
        assert_eq!(block, "a:overworld");
        assert_eq!(notes, "other dimensions are not read: nether, end, dim7, pack:deep/sky");
        for (path, dimension, wanted) in [
            ("", Some("overworld"), "a:overworld"),
            ("", Some("minecraft:the_nether"), "a:nether"),
            ("", Some("End"), "a:end"),
            ("", Some("DIM7"), "a:seven"),
            ("", Some("-1"), "a:nether"),
            ("", Some("pack:deep/sky"), "a:sky"),
            ("DIM1", None, "a:end"),
            ("DIM-1/region/r.0.0.mca", Some("nether"), "a:nether"),
            ("dimensions", Some("pack:deep/sky"), "a:sky"),
        ] {
            assert_eq!(read(&top.join(path), dimension), (wanted.into(), "".into()), "{path}");
        }
        for (path, dimension, has) in [("", "../moon", "end, dim7"), ("DIM1", "nether", "only end")]
        {
            let error = open(&top.join(path), Some(dimension)).unwrap_err();
            assert!(error.kind() == BadSetting && error.to_string().contains(has), "{error}");
        }
    });
}

#[test]
fn world_is_found_deep_in_a_folder_and_a_server_has_one_for_each_dimension() {
    let files = [
        ("read me.txt", Vec::new()),
        ("__MACOSX/Map/server/world/region/r.0.0.mca", b"junk".into()),
        ("Map/server/db/users.sqlite", Vec::new()),
        ("Map/server/world/region/r.0.0.mca", region_of("a:overworld")),
        ("Map/server/world/poi/r.0.0.mca", b"junk".into()),
        ("Map/server/world_nether/DIM-1/region/r.0.0.mca", region_of("a:nether")),
    ];
    on_disk_and_zipped(&files, |top| {
        assert_eq!(read(top, None).0, "a:overworld");
        assert_eq!(read(top, Some("nether")).0, "a:nether");
        assert_eq!(open(top, None).unwrap().path(), top.join("Map/server/world/region"));
    });
}

#[test]
fn several_worlds_are_refused_with_paths_that_open_each() {
    let files = [("A/region/r.0.0.mca", region_of("a:a")), ("old/B/r.0.0.mca", region_of("a:b"))];
    on_disk_and_zipped(&files, |top| {
        let error = open(top, None).unwrap_err();
        assert_eq!(error.kind(), Ambiguous);
        let text = error.to_string();
        let paths = text.split_once("give one of ").unwrap().1.split(", ");
        assert_eq!(Vec::from_iter(paths.map(|path| read(path.as_ref(), None).0)), ["a:a", "a:b"]);
        assert_eq!(open(&top.join("C"), None).unwrap_err().kind(), Io);
    });
}

#[test]
fn world_of_another_format_is_refused_as_such_wherever_it_lies() {
    for (name, why) in [
        ("W/db/CURRENT", "Bedrock"),
        ("W/region/r.0.0.mcr", "before Minecraft 1.2"),
        ("W/region/r.0.0.linear", ".linear"),
        ("inner.zip", "unpack"),
        ("W/backup/region/r.0.0.mca", "not a Minecraft Java world"),
    ] {
        on_disk_and_zipped(&[(name, region_of("a:b")), ("W/level.dat", Vec::new())], |top| {
            let error = open(top, None).unwrap_err();
            assert!(error.kind() == WrongFormat && error.to_string().contains(why), "{error}");
        });
    }
}

#[test]
fn terrain_that_is_not_read_is_noted() {
    let others = "r.0.0 (1).mca|r.5.5.mcr|r.1.0.linear|r.0.0.mcr|._r.0.0.mca".split('|');
    let names = Vec::from_iter(others.map(|name| format!("region/{name}")));
    let mut files = vec![("region/r.0.0.mca", region_of("a:b")), ("region3d/0.0.0.3dr", vec![])];
    files.extend(names.iter().map(|name| (name.as_str(), Vec::new())));
    on_disk_and_zipped(&files, |top| {
        let (_, notes) = read(top, None);
        assert!(notes.contains("not r.0.0 (1).mca, r.1.0.linear, r.5.5.mcr\n"), "{notes}");
        assert!(notes.contains("Cubic Chunks"), "{notes}");
    });
}

#[test]
fn stale_folder_a_world_within_and_a_twin_of_a_file_are_noted() {
    let files = [
        ("level.dat", version(4903)),
        ("region/r.0.0.mca", region_of("a:b")),
        ("region/r.00.0.mca", region_of("a:twin")),
        ("Mine/level.dat", version(4903)),
    ];
    on_disk_and_zipped(&files, |top| {
        let (block, notes) = read(top, None);
        assert_eq!(block, "a:b");
        for words in ["no longer uses it", "Mine", "not r.00.0.mca"] {
            assert!(notes.contains(words), "{notes}");
        }
        assert!(read(&top.join("region"), None).1.contains("no longer uses it"));
    });
}

#[cfg(unix)]
#[test]
fn links_in_a_circle_find_a_world_once() {
    let folder = Folder::new();
    folder.write("saves/W/region/r.0.0.mca", region_of("a:b"));
    std::os::unix::fs::symlink(folder.path(""), folder.path("saves/up")).unwrap();
    std::os::unix::fs::symlink(folder.path("saves/W"), folder.path("latest")).unwrap();
    assert_eq!(read(&folder.path(""), None).0, "a:b");
}
