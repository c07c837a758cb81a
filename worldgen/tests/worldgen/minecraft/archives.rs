//! Zip archives that are odd, damaged or past a limit.

use std::{fs, ops::ControlFlow};

use farvox::glam::ivec3;
use farvox_worldgen::{ImportErrorKind::*, MinecraftWorld, Void};
use fastnbt::nbt;
use zip::CompressionMethod;

use super::{files::*, import};
use crate::target::{Folder, Target, fuzz_rounds, mutate};

/// Writes `bytes` at `offset` in the first entry of the archive's directory.
fn with_entry(mut archive: Vec<u8>, offset: usize, bytes: &[u8]) -> Vec<u8> {
    let entry = archive.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    archive[entry + offset..][..bytes.len()].copy_from_slice(bytes);
    archive
}

#[test]
fn names_of_any_kind_are_read_and_nothing_is_written() {
    let (scheme, outside) = slab_of("a:c");
    let file = region([(0, slab_of("a:b")), (1, (scheme | 128, Vec::new()))]);
    for prefix in ["", "./", "/", "../../", "C:\\Мир\\", "a\x1b[2J//"] {
        let names = ["Region\\r.0.0.mca", "Region/c.1.0.mcc"].map(|name| format!("{prefix}{name}"));
        let files = [(&*names[0], file.clone()), (&*names[1], outside.clone())];
        let folder = Folder::new();
        // It is known by its first bytes.
        let path = folder.write("a/b/download", zip(CompressionMethod::STORE, &files));
        let (target, _) = import(&path);
        assert_eq!(target.names([0, 16].map(|x| ivec3(x, 0, 0))), ["a:b", "a:c"], "{prefix}");
        let read = MinecraftWorld::open(&path).unwrap().path().to_owned();
        assert!(read.starts_with(&path) && !read.to_str().unwrap().contains(".."));
        for above in ["", "a", "a/b"] {
            assert_eq!(fs::read_dir(folder.path(above)).unwrap().count(), 1);
        }
    }
}

#[test]
fn archive_that_cannot_be_read_is_refused_with_the_reason() {
    let whole = zip(CompressionMethod::DEFLATE, &[("region/r.0.0.mca", region_of("a:b"))]);
    let spoilt = |offset, value: u32| with_entry(whole.clone(), offset, &value.to_le_bytes());
    for (bytes, kind, why) in [
        (whole[..whole.len() / 2].to_vec(), Damaged, "not downloaded whole"),
        (b"<html>".to_vec(), Damaged, "not downloaded whole"),
        (zip(CompressionMethod::STORE, &[]), WrongFormat, "not a Minecraft Java world"),
        (with_entry(whole.clone(), 8, &[1]), WrongFormat, "password"),
        (with_entry(whole.clone(), 10, &[9]), WrongFormat, "another method"),
        (spoilt(16, 0), Damaged, "corrupt"),
        (spoilt(20, 1 << 30), Damaged, "damaged"),
        (spoilt(24, 9000), Damaged, "corrupt"),
        (spoilt(24, 20_000), Damaged, "corrupt"),
        (spoilt(24, 257 << 20), TooLarge, "256 MiB"),
    ] {
        let error = MinecraftWorld::open(Folder::new().write("a.zip", bytes)).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(why), "{why}: {error:?}");
    }
}

#[test]
fn damaged_member_costs_only_its_own_chunks() {
    let files = [("r.0.0.mca", region_of("a:b")), ("r.1.0.mca", region_of("a:c"))];
    let folder = Folder::new();
    let path =
        folder.write("a.zip", with_entry(zip(CompressionMethod::DEFLATE, &files), 16, &[0; 4]));
    let (source, mut target) = (MinecraftWorld::open(&path).unwrap(), Target::new(Void));
    let report = source.import(&mut target.editor, &target.pool, |_| ControlFlow::Continue(()));
    let damaged = Vec::from_iter(report.unwrap().damage().iter().map(|it| it.path().to_owned()));
    assert_eq!(damaged, [path.join("r.0.0.mca")]);
    assert_eq!(target.names([0, 512].map(|x| ivec3(x, 0, 0))), ["air", "a:c"]);
}

#[test]
fn mutated_archives_and_levels_never_panic() {
    let level = encoded(&nbt!({
        "Data": {"DataVersion": 4325, "SpawnX": 1, "SpawnAngle": 9.5_f32,
            "spawn": {"pos": [I; 1, 16, 1], "yaw": 1.5_f32, "dimension": "minecraft:overworld"}},
        "FML": {"ItemData": [{"K": "\u{1}a:b", "V": 300}],
            "Registries": {"minecraft:blocks": {"ids": [{"K": "a:c", "V": 301}]}}},
    }));
    let (level, region) = (level, region_of("a:b"));
    let archive = |level| {
        zip(
            CompressionMethod::DEFLATE,
            &[("W/level.dat", level), ("W/region/r.0.0.mca", region.clone())],
        )
    };
    let (whole, folder, mut target) = (archive(level.clone()), Folder::new(), Target::new(Void));
    let report = super::import_into(&mut target, &folder.write("a.zip", &whole));
    let (mut sound, mut noted, mut refused) = (0, 0, 0);
    for seed in 0..fuzz_rounds(4) * 150 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let bytes = if seed % 2 == 0 { mutate(&whole, rng) } else { archive(mutate(&level, rng)) };
        let Ok(source) = MinecraftWorld::open(folder.write("a.zip", bytes)) else {
            assert!(seed % 2 == 0, "a level.dat must not cost the world; seed {seed}");
            refused += 1;
            continue;
        };
        *if source.notes().is_empty() { &mut sound } else { &mut noted } += 1;
        let spawn = source.spawn(&target.editor, &report).unwrap();
        assert!(spawn.is_none_or(|spawn| spawn.position().is_finite() && spawn.yaw().is_finite()));
    }
    assert!(sound > 50 && noted > 50 && refused > 50, "{sound}, {noted}, {refused}");
}
