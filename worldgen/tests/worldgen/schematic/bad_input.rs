use farvox::{
    Block,
    glam::{IVec3, ivec3},
};
use farvox_worldgen::{ImportErrorKind, ImportErrorKind::*, Schematic, Void};
use fastnbt::{LongArray, Value, nbt};

use super::{encoded, files::*, open};
use crate::target::{Folder, Target, fuzz_rounds, mutate};

#[track_caller]
fn check(bytes: &[u8], kind: ImportErrorKind, words: &str) {
    let error = open(bytes).unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

#[track_caller]
fn check_nbt(root: Value, kind: ImportErrorKind, words: &str) {
    check(&gzip(&encoded(&root)), kind, words);
}

fn small() -> Build {
    Build::random(ivec3(3, 2, 2), 5, &mut fastrand::Rng::with_seed(1))
}

#[test]
fn other_files_are_named_for_what_they_are() {
    check(b"", WrongFormat, ".litematic");
    check(&gzip(b"<html>"), WrongFormat, ".litematic");
    check(b"PK\x03\x04", WrongFormat, "unpack");
    check(b"\x0a\0\0\x03\x0e\0format_version\x01\0\0\0\0", WrongFormat, "Bedrock");
    check_nbt(nbt!({"Data": {"LevelName": "a"}}), WrongFormat, ".litematic");
    check_nbt(small().sponge(4), WrongFormat, "version 4");
    check_nbt(with(mcedit([1; 3], &[1], &[0]), "Materials", nbt!("Pocket")), WrongFormat, "Pocket");
    let folder = Folder::new();
    assert_eq!(Schematic::open(folder.path("none")).unwrap_err().kind(), Io);
    assert_eq!(Schematic::open(folder.path("")).unwrap_err().kind(), WrongFormat);
}

#[test]
fn tiny_file_that_claims_a_huge_box_is_refused() {
    let sized = |root: Value, side: i16| {
        ["Width", "Height", "Length"].iter().fold(root, |root, name| with(root, name, nbt!(side)))
    };
    for root in [small().sponge(2), mcedit([1; 3], &[1], &[0])] {
        check_nbt(sized(root.clone(), -1), TooLarge, "65535x65535x65535");
        check_nbt(sized(root, 800), Damaged, "800x800x800");
    }
    for size in [IVec3::MAX, ivec3(20_000, 1, 20_000)] {
        check_nbt(with(small().structure(), "size", list(size)), TooLarge, "2^29");
    }
    let region = |min| small().region(min, IVec3::ONE);
    let huge = with(region(IVec3::ZERO), "Size", xyz(IVec3::MIN));
    check_nbt(nbt!({"Regions": {"a": huge}}), TooLarge, "2^29");
    let apart = nbt!({"Regions": {"a": region(IVec3::MIN), "b": region(IVec3::MAX - 9)}});
    check_nbt(apart, TooLarge, "2^29");
    check_nbt(with(small().sponge(2), "Palette", nbt!({"a:b": (i32::MAX)})), TooLarge, "65,535");
}

#[test]
fn file_that_contradicts_itself_is_damaged() {
    let sponge =
        |data: &[u8]| with(Build::row(&["a:b"]).sponge(2), "BlockData", bytes(data.to_vec()));
    check_nbt(sponge(&[1]), Damaged, "not in its palette");
    for data in [&[][..], &[0, 0], &[0x80], &[0x80; 9]] {
        check_nbt(sponge(data), Damaged, "too few or too many");
    }
    check_nbt(nbt!({"BlockData": bytes([0])}), Damaged, "`Width`");
    check_nbt(Build::row(&["a:b[c"]).sponge(3), Damaged, "NAME[key=value");
    check_nbt(with(small().structure(), "size", list(ivec3(3, 1, 2))), Damaged, "outside");
    check_nbt(with(small().structure(), "size", list(ivec3(3, -2, 2))), Damaged, "3x-2x2");
    let longs = nbt!(LongArray::new(Vec::new()));
    let short = with(small().region(IVec3::ZERO, IVec3::ONE), "BlockStates", longs);
    check_nbt(nbt!({"Regions": {"a": short}}), Damaged, "too few or too many");
    check_nbt(nbt!({"Regions": {}}), Empty, "no regions");
    check_nbt(Build::row(&["structure_void"]).structure(), Empty, "no blocks");
}

#[test]
fn file_that_is_cut_anywhere_is_refused() {
    let plain = encoded(&small().litematic());
    for whole in [gzip(&plain), plain] {
        for length in 2..whole.len() {
            assert_eq!(open(&whole[..length]).unwrap_err().kind(), Damaged, "{length}");
        }
    }
}

#[test]
fn table_without_room_for_every_state_is_left_as_it_was() {
    let mut target = Target::new(Void);
    while target.editor.blocks().iter().len() < 65_534 {
        let name = target.editor.blocks().iter().len().to_string();
        target.editor.add_block(Block::new(name, [0; 3])).unwrap();
    }
    let schematic = open(&encoded(&Build::row(&["a:a", "a:b", "a:c"]).sponge(2))).unwrap();
    assert_eq!(schematic.patch(&mut target.editor).unwrap_err().kind(), World);
    assert_eq!(target.editor.blocks().iter().len(), 65_534);
}

#[test]
fn spoilt_files_are_refused_or_give_a_patch_of_their_size() {
    let old = mcedit([2, 2, 1], &[1, 53, 175, 175], &[0, 2, 1, 8]);
    let roots = small().in_every_format().into_iter().chain([with(old, "AddBlocks", bytes([1]))]);
    let files = Vec::from_iter(roots.map(|root| encoded(&root)));
    let (mut rng, mut target, mut opened) = (fastrand::Rng::with_seed(17), Target::new(Void), 0);
    let folder = Folder::new();
    for round in 0..fuzz_rounds(6000) as usize {
        let path = folder.write("f", mutate(&files[round % files.len()], &mut rng));
        let Ok(schematic) = Schematic::open(path) else { continue };
        opened += 1;
        if target.editor.blocks().iter().len() > 500 {
            target = Target::new(Void);
        }
        if schematic.size().max_element() < 300 {
            let size = schematic.size();
            assert_eq!(schematic.with_states(true).patch(&mut target.editor).unwrap().size(), size);
        }
    }
    assert!(opened > 100, "{opened}");
}
