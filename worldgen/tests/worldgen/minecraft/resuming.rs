//! Imports that are interrupted, or have no room.

use std::{ops::ControlFlow, path::Path};

use farvox::{
    Block, BlockId, Edit, Editor, Save,
    glam::{IVec3, ivec3},
};
use farvox_worldgen::{
    ImportErrorKind, MinecraftReport, MinecraftUnfinished, MinecraftWorld, Void,
};

use super::{files::*, import};
use crate::target::{Folder, Target, fuzz_rounds, mutate};

/// One chunk of each tile of a region.
const NUMBERS: [usize; 4] = [0, 20, 520, 1023];

/// Three regions, of which the middle one is empty. The second tile has a damaged chunk.
fn write_source(folder: &Folder, name: &str) {
    let tiles = || NUMBERS.map(|n| (n, slab_of(name))).into_iter();
    folder.write("W/r.0.0.mca", region(tiles().chain([(21, (9, Vec::new()))])));
    folder.write("W/r.1.0.mca", []);
    folder.write("W/r.2.0.mca", region(tiles()));
}

fn positions() -> impl Iterator<Item = IVec3> {
    [0, 64]
        .into_iter()
        .flat_map(|x| NUMBERS.map(|n| ivec3(x + n as i32 % 32, 0, n as i32 / 32) * 16))
}

fn open(folder: &Folder) -> Target {
    let mut target = Target::new(Void);
    let save = Save::open_or_create(folder.path("w")).unwrap();
    target.editor = Editor::open(Void, Some(save), &target.pool).unwrap();
    target
}

/// Stops after `tiles`.
fn resume(target: &mut Target, source: &Path, mut tiles: u32) -> MinecraftReport {
    let progress = |_: &_| {
        tiles -= 1;
        if tiles == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    MinecraftWorld::open(source)
        .unwrap()
        .resume(&mut target.editor, &target.pool, progress)
        .unwrap()
}

fn unfinished(folder: &Folder) -> Vec<String> {
    let list = MinecraftUnfinished::list(&Save::open_read_only(folder.path("w")).unwrap());
    list.unwrap().iter().map(ToString::to_string).collect()
}

#[test]
fn resumed_import_skips_what_is_saved_and_reports_as_one_run_does() {
    let folder = Folder::new();
    write_source(&folder, "a:b");
    let (source, (_, whole)) = (folder.path("W"), import(&folder.path("W")));
    for (tiles, saved) in [(1, 1), (2, 1), (4, 3), (5, 4), (7, 6)] {
        let world = Folder::new();
        let mut target = open(&world);
        resume(&mut target, &source, tiles);
        // It shows whether the first tile is written again.
        target.editor.edit(Edit::fill(ivec3(1, 0, 0), ivec3(1, 0, 0), BlockId::AIR)).unwrap();
        drop(target);
        let said =
            format!("the import of {} is unfinished, at {saved} of 9 chunks", source.display());
        assert_eq!(unfinished(&world), [said]);

        let mut target = open(&world);
        let report = resume(&mut target, &source, 99);
        let all = |it: &MinecraftReport| {
            (it.chunks_read(), it.imported(), it.empty_regions(), it.focus(), it.damage().to_vec())
        };
        assert_eq!((report.resumed(), all(&report)), (saved, all(&whole)));
        assert_eq!(
            (target.names(positions()), target.name(1, 0, 0)),
            (vec!["a:b".into(); 8], "air".into())
        );
        assert_eq!(unfinished(&world), [""; 0]);
    }
}

#[test]
fn changed_source_starts_again_and_another_source_leaves_the_import_unfinished() {
    let folder = Folder::new();
    write_source(&folder, "a:b");
    let mut target = open(&folder);
    resume(&mut target, &folder.path("W"), 3);
    let said = unfinished(&folder);
    assert_eq!(resume(&mut target, &folder.write("r.9.9.mca", region_of("a:b")), 99).resumed(), 0);
    assert_eq!((said.len(), unfinished(&folder)), (1, said));

    std::fs::rename(folder.path("W"), folder.path("moved")).unwrap();
    assert_eq!(resume(&mut target, &folder.path("moved"), 2).resumed(), 2);
    write_source(&folder, "a:c");
    // The clock that files are stamped by may not have moved.
    let file = std::fs::File::options().write(true).open(folder.path("W/r.0.0.mca"));
    file.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_eq!(resume(&mut target, &folder.path("W"), 99).resumed(), 0);
    assert_eq!(target.names(positions()), ["a:c"; 8]);
    assert_eq!(unfinished(&folder), [""; 0]);
}

#[test]
fn mutated_checkpoints_never_panic() {
    let (folder, mut target) = (Folder::new(), Target::new(Void));
    write_source(&folder, "a:b");
    resume(&mut target, &folder.path("W"), 7);
    let sound = target.editor.attachment("farvox:import").unwrap().unwrap();
    let words = Vec::from_iter(sound.split_inclusive(u8::is_ascii_whitespace));
    let (rounds, mut resumed) = (fuzz_rounds(4) * 15, 0);
    for seed in 0..rounds {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let (at, wild) =
            (rng.usize(..words.len()), [0, 7, i32::MAX as u64, u64::MAX][rng.usize(..4)]);
        let (wild, end) = (wild.to_string(), &words[at][words[at].len() - 1..]);
        let replaced = [&words[..at], &[wild.as_bytes(), end], &words[at + 1..]].concat().concat();
        let bytes = if seed % 2 == 0 { replaced } else { mutate(&sound, rng) };
        target.editor.set_attachment("farvox:import", bytes).unwrap();
        resumed += u64::from(resume(&mut target, &folder.path("W"), 1).resumed() > 0);
    }
    assert!(resumed > 5 && resumed < rounds - 5, "{resumed}");
}

#[test]
fn want_of_room_for_the_kinds_of_block_is_found_before_anything_changes() {
    let mut target = Target::new(Void);
    let known = target.editor.blocks().iter().len();
    for n in known..65_535 {
        target.editor.add_block(Block::new(format!("a:{n}"), [0; 3])).unwrap();
    }
    let check = |names: [&str; 3]| {
        let folder = Folder::new();
        let path = folder.write("r.0.0.mca", region((0..).zip(names.map(slab_of))));
        MinecraftWorld::open(path).unwrap().check_room(&target.editor, &target.pool)
    };
    check(["a:last", "cave_air", "a:999"]).unwrap();
    assert_eq!(check(["a:last", "a:999", "a:more"]).unwrap_err().kind(), ImportErrorKind::World);
    assert_eq!(target.editor.blocks().find("a:last"), None);
}
