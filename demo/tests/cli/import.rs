//! `farvox import minecraft` and `farvox import vox`.

use std::{fs, thread, time::Duration};

use fastnbt::{LongArray, Value, nbt};

use crate::run::{Folder, Running, ends_with, fails};

/// A region whose first `chunks` all share one sector, with `block` from y = 64 to 79.
pub fn region(chunks: usize, block: &str) -> Vec<u8> {
    let section = nbt!({"Y": 4_i8, "block_states": {"palette": [{"Name": block}]}});
    region_of(chunks, &[section])
}

fn region_of(chunks: usize, sections: &[Value]) -> Vec<u8> {
    let chunk = fastnbt::to_bytes(&nbt!({"Status": "full", "sections": sections})).unwrap();
    let mut file = [0, 0, 2, (chunk.len() + 5).div_ceil(4096).min(255) as u8].repeat(chunks);
    file.resize(8192, 0);
    [&file[..], &(chunk.len() as u32 + 1).to_be_bytes(), &[3], &chunk].concat()
}

/// Two white voxels, one above the other.
pub fn pillar() -> Vec<u8> {
    let chunk = |name: &[u8], words: &[u32]| {
        [name, &Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()))].concat()
    };
    let (main, size) = (chunk(b"MAIN", &[0, 48]), chunk(b"SIZE", &[12, 0, 1, 1, 2]));
    [chunk(b"VOX ", &[150]), main, size, chunk(b"XYZI", &[12, 0, 2, 0x0100_0000, 0x0101_0000])]
        .concat()
}

fn with(files: &[(&str, Vec<u8>)]) -> Folder {
    let folder = Folder::new();
    for (name, bytes) in files {
        fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
        fs::write(folder.path(name), bytes).unwrap();
    }
    folder
}

#[test]
fn imported_world_starts_in_view_and_can_be_edited() {
    let folder = with(&[("r.-9.3.mca", region(2, "minecraft:stone")), ("p.VOX", pillar())]);
    let summary = folder.succeeds("import minecraft . --world w --seed 7");
    assert!(summary.contains("2 imported, 0 unfinished, 0 damaged"), "{summary}");
    folder.succeeds("shot --world w --out a.png --size 33x33 --radius 4 --levels 1 --view holes");
    let (_, pixels) = folder.png("a.png");
    assert_eq!([pixels[0], pixels[33 * 33 / 2]].map(|pixel| pixel == [255, 0, 255]), [true, false]);

    folder.succeeds("edit --world w set -4608,80,1536 minecraft:stone");
    folder.succeeds("import vox p.VOX --world w --at -4608,~0,1536");
    let found = folder.words("query --world w block 0,-50,0 -4608,80,1536 -4608,82,1536");
    assert_eq!(found, "air minecraft:stone vox:ffffff");
    folder.succeeds("check --world w --seed 7");
}

#[test]
fn damaged_chunk_is_named_and_fails_the_import_of_the_rest() {
    let mut bytes = region(3, "a:b");
    bytes[4] = 9;
    let folder = with(&[("r.0.0.mca", bytes)]);
    let (summary, errors) = ends_with(1, &mut folder.command("import minecraft . --world w"));
    assert!(summary.contains("2 imported, 0 unfinished, 1 damaged"), "{summary}");
    assert!(errors.contains("chunk 1,0 of") && errors.contains("r.0.0.mca"), "{errors}");
    assert!(errors.contains("3 of 3 chunks"), "{errors}");
    assert_eq!(folder.words("query --world w block 0,64,0 16,64,0 32,64,0"), "a:b air a:b");
}

#[test]
fn refused_import_neither_makes_nor_changes_the_world() {
    let cut = |bytes: Vec<u8>| bytes[..bytes.len() - 3].to_vec();
    let folder = with(&[
        ("r.0.0.mca", cut(region(1, "a:b"))),
        ("cut.vox", cut(pillar())),
        ("p.vox", pillar()),
    ]);
    folder.succeeds("import vox p.vox --world old --generator flat --at 0,0,0");
    let (bytes, listing) = (folder.read("old"), folder.listing());
    for world in ["old", "new"] {
        for (status, arguments, why) in [
            (1, "minecraft r.0.0.mca", "truncated"),
            (1, "minecraft p.vox", "not a Minecraft Java world"),
            (1, "vox cut.vox --at 0,0,0", "truncated"),
            (1, "vox r.0.0.mca --at 0,0,0", "not a MagicaVoxel file"),
            (2, "vox p.vox --at 0,1073741824,0", "edge of the world"),
        ] {
            fails(
                status,
                &mut folder.command(&format!("import {arguments} --world {world}")),
                &[why],
            );
            assert!(folder.read("old") == bytes && folder.listing() == listing, "{arguments}");
        }
    }
    fails(2, &mut folder.command("import vox p.vox --at 0,0,0"), &["--world"]);
}

#[test]
fn killed_import_is_completed_by_running_it_again() {
    let folder = with(&[("r.0.0.mca", region(1024, "a:b")), ("r.1.0.mca", region(1024, "a:c"))]);
    let mut interrupted = false;
    // A kill can come too late on a busy machine, so go on until one has not.
    for (round, wait) in [0, 10, 40].into_iter().chain([0; 20]).enumerate() {
        if round >= 3 && interrupted {
            break;
        }
        _ = std::fs::remove_file(folder.path("w"));
        let mut import = Running(folder.command("import minecraft . --world w").spawn().unwrap());
        while !folder.path("w").exists() && import.0.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_millis(1));
        }
        thread::sleep(Duration::from_millis(wait));
        drop(import);
        let (_, warnings) = ends_with(0, &mut folder.command("check --world w"));
        interrupted = folder.words("query --world w block 0,79,0 1023,79,511") != "a:b a:c";
        assert!(!interrupted || warnings.contains("is unfinished"), "{warnings}");
    }
    assert!(interrupted, "every import ended before it was killed");
    folder.succeeds("import minecraft . --world w");
    assert_eq!(ends_with(0, &mut folder.command("check --world w")).1, "");
    let corners = (0..8).map(|tile| format!(" {},79,{}", tile / 2 * 256, tile % 2 * 511));
    let found = folder.words(&format!("query --world w block{}", String::from_iter(corners)));
    assert_eq!(found, "a:b a:b a:b a:b a:c a:c a:c a:c");
}

#[cfg(unix)]
#[test]
fn import_that_fills_the_disk_keeps_its_part_and_resumes() {
    let names = Vec::from_iter((0..6).map(|x| format!("r.{x}.0.mca")));
    let folder = with(&Vec::from_iter(names.iter().map(|name| (&**name, region(1024, "a:b")))));
    let summary = folder.succeeds("import minecraft . --world whole");
    // In units of 512 bytes.
    let limit = folder.read("whole").len() / 512 * 3 / 4;
    let script = format!("ulimit -f {limit}; exec \"$0\" import minecraft . --world w");
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", &script, env!("CARGO_BIN_EXE_farvox")]).current_dir(folder.path(""));
    ends_with(1, &mut limited);
    let (_, warnings) = ends_with(0, &mut folder.command("query --world w block 0,0,0"));
    assert!(warnings.contains("is unfinished") && warnings.contains("of 6144"), "{warnings}");

    let (resumed, log) = ends_with(0, &mut folder.command("import minecraft . --world w"));
    assert!(resumed == summary && log.contains("resuming after"), "{resumed}{log}");
    let corners = (0..24).map(|tile| format!(" {},79,{}", tile / 2 * 256, tile % 2 * 511));
    let query = format!("query --world w block{}", String::from_iter(corners));
    assert_eq!(ends_with(0, &mut folder.command(&query)), ("a:b\n".repeat(24), "".into()));
}

#[test]
fn too_many_kinds_of_block_neither_make_nor_change_the_world() {
    let sections = Vec::from_iter((0..16).map(|y| {
        let palette = Vec::from_iter((0..4096).map(|n| format!("a:{y}x{n}")));
        nbt!({"Y": y, "block_states": {"palette": palette, "data": LongArray::new(vec![0; 820])}})
    }));
    // The first region is imported before the second is read.
    let folder = with(&[("r.0.0.mca", region(1, "a:b")), ("r.1.0.mca", region_of(1, &sections))]);
    folder.succeeds("edit --world old --generator flat set 0,64,0 stone");
    let (bytes, listing) = (folder.read("old"), folder.listing());
    for world in ["old", "new"] {
        fails(1, &mut folder.command(&format!("import minecraft . --world {world}")), &["65,535"]);
        assert!(folder.read("old") == bytes && folder.listing() == listing, "{world}");
    }
}

#[test]
fn dimension_is_chosen_and_what_is_read_is_said() {
    let level = fastnbt::to_bytes(&nbt!({"Data": {"SpawnX": 3, "SpawnY": 70, "SpawnZ": 9}}));
    let folder = with(&[
        ("saves/W/level.dat", level.unwrap()),
        ("saves/W/region/r.0.0.mca", region(1, "a:b")),
        ("saves/W/DIM1/region/r.0.0.mca", region(1, "a:c")),
    ]);
    let (_, log) = ends_with(0, &mut folder.command("import minecraft saves --world w"));
    assert!(log.contains("reading ") && log.contains("dimensions are not read: end"), "{log}");
    let start = farvox::Save::open(folder.path("w")).unwrap().attachment("farvox:start");
    assert_eq!(start.unwrap().unwrap(), b"3.5,81.62,9.5 180,-10");

    folder.succeeds("import minecraft saves --world w --dimension end");
    assert_eq!(folder.words("query --world w block 0,64,0"), "a:c");
    let mut missing = folder.command("import minecraft saves --world new --dimension nether");
    fails(2, &mut missing, &["overworld, end", "--dimension"]);
    assert!(!folder.path("new").exists());
}
