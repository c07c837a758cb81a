//! Damage is named and skipped; a source with nothing sound is refused.

use farvox::glam::{ivec2, ivec3};
use farvox_worldgen::{ImportErrorKind::*, MinecraftWorld};
use fastnbt::{ByteArray, nbt};

use super::{files::*, import, import_row};
use crate::target::{Folder, fuzz_rounds, mutate};

/// An uncompressed root that holds a tag named `x`.
fn raw(tag: u8, payload: &[u8]) -> Stored {
    (3, [&[10, 0, 0, tag, 0, 1, b'x'], payload, &[0]].concat())
}

#[test]
fn each_kind_of_damage_is_named_and_the_rest_is_imported() {
    let sound = encoded(&chunk("full", vec![section(0, &["a:b", "a:c"])]));
    let spoilt = |scheme, spoil: fn(&mut Vec<u8>)| {
        let mut stored = compress(scheme, &sound);
        spoil(&mut stored.1);
        stored
    };
    let of = |sections| stored(&chunk("full", sections));
    let states = |index, count| {
        let data = pack(&vec![index; count], 2, false);
        of(vec![
            nbt!({"Y": 0, "block_states": {"palette": palette(&["a:x", "a:y"]), "data": data}}),
        ])
    };
    let endless = vec![0; 33 << 20];
    let cases = [
        (spoilt(1, |bytes| *bytes.iter_mut().nth_back(4).unwrap() ^= 1), "corrupt"),
        (spoilt(2, |bytes| *bytes.last_mut().unwrap() ^= 1), "corrupt"),
        (spoilt(2, |bytes| bytes.truncate(40)), "corrupt"),
        (spoilt(3, |bytes| bytes.truncate(40)), "ends too soon"),
        (spoilt(4, |bytes| bytes[17] ^= 1), "corrupt"),
        (spoilt(4, |bytes| bytes[13..17].fill(0xff)), "limit of 32 MiB"),
        (compress(1, &endless), "limit of 32 MiB"),
        (compress(2, &endless), "limit of 32 MiB"),
        ((127, Vec::new()), "compression, number 127"),
        ((130, Vec::new()), "cannot read c.10.0.mcc"),
        (raw(9, &[9, 0, 0, 0, 1].repeat(100_000)), "nested"),
        (raw(10, &b"\x0a\0\x05Level".repeat(100_000)), "nested"),
        (raw(9, &[0, 0x7f, 0xff, 0xff, 0xff]), "wrong type"),
        (raw(9, &[10, 0x7f, 0xff, 0xff, 0xff]), "ends too soon"),
        (raw(12, &[0x7f, 0xff, 0xff, 0xff]), "ends too soon"),
        (states(2, 4096), "outside its palette"),
        (states(1, 4000), "too few or too many"),
        (of(vec![nbt!({"Y": 0, "Blocks": ByteArray::new(vec![1; 9])})]), "too few or too many"),
        (of(vec![section(1, &["a:x"]); 2]), "same height"),
        (of(vec![nbt!({"Y": 9999, "Palette": palette(&["a:x"])})]), "absurd"),
        (of(vec![section(0, &["a:x"]), section(1, &["two words"])]), "name"),
    ];
    let damaged = cases.iter().map(|(stored, _)| stored.clone());
    let (target, report) =
        import_row([slab_of("a:b")].into_iter().chain(damaged).chain([slab_of("a:b")]));
    assert_eq!((report.imported(), report.damage().len()), (2, cases.len()));
    for (x, (damage, (_, why))) in (1..).zip(report.damage().iter().zip(&cases)) {
        let text = damage.to_string();
        assert_eq!(damage.chunk(), Some(ivec2(x, 0)));
        assert!(text.contains(why) && text.contains("r.0.0.mca"), "{text} lacks {why}");
        assert_eq!(target.name(16 * x, 0, 0), "air");
    }
    assert_eq!(target.name(16 * 22, 0, 0), "a:b");
    assert_eq!(target.editor.blocks().find("a:x"), None);
}

#[test]
fn damaged_header_or_file_costs_only_its_own_chunks() {
    let (folder, whole) = (Folder::new(), region((0..4).map(|n| (n, slab_of("a:b")))));
    let mut wild = whole.clone();
    wild[0] = 0x7f;
    wild[6] = 1;
    wild[4 * 4096..][..4].fill(0xff);
    folder.write("r.0.0.mca", wild);
    folder.write("r.1.0.mca", &whole[..3 * 4096 + 20]);
    folder.write("r.2.0.mca", "short");
    folder.write("r.99999999.0.mca", &whole);
    // The last sector need not be padded.
    folder.write("r.3.0.mca", &whole[..whole.len() - 1000]);
    let (target, report) = import(&folder.path(""));
    let chunks = Vec::from_iter(report.damage().iter().map(|damage| Some(damage.chunk()?.x)));
    assert_eq!(chunks, [Some(0), Some(1), Some(2), Some(33), Some(34), Some(35), None, None]);
    assert_eq!(target.names([3, 32, 99].map(|x| ivec3(16 * x, 0, 0))), ["a:b"; 3]);
}

#[test]
fn source_with_nothing_to_import_is_refused_with_the_reason() {
    let one = |chunk| region([(0, stored(&chunk))]);
    let whole = region((0..4).map(|n| (n, slab_of("a:b"))));
    let mut bombs = region([(0, compress(2, &vec![0; 33 << 20]))]);
    (1..1024).for_each(|n| bombs.copy_within(..4, 4 * n));
    for (file, bytes, path, kind, why) in [
        ("other", vec![], "missing", Io, "missing"),
        ("r.0.0.mca/inside", vec![], "", Io, "not a plain file"),
        ("level.dat", vec![], "", WrongFormat, "not a Minecraft Java world"),
        ("map.png", vec![1; 9000], "map.png", WrongFormat, "not a Minecraft Java world"),
        ("db/CURRENT", vec![], "", WrongFormat, "Bedrock"),
        ("a.MCWORLD", vec![], "a.MCWORLD", WrongFormat, "Bedrock"),
        ("region/r.0.0.mcr", vec![], "", WrongFormat, "before Minecraft 1.2"),
        ("r.0.0.mca", one(nbt!({"Entities": [], "Position": [I; 0, 0]})), "", WrongFormat, "poi"),
        ("r.0.0.mca", one(nbt!({"Sections": {"4": {}}})), "", WrongFormat, "poi"),
        ("r.0.0.mca", vec![b'x'; 20_000], "", Damaged, "outside the file"),
        ("r.0.0.mca", whole[..100].to_vec(), "", Damaged, "truncated"),
        ("r.0.0.mca", whole[..4 * 4096].to_vec(), "", Damaged, "truncated"),
        ("r.0.0.mca", whole[..4 * 4096 + 9].to_vec(), "", Damaged, "truncated"),
        ("r.0.0.mca", whole[..4 * 4096 - 9].to_vec(), "", Damaged, "truncated"),
        ("r.0.0.mca", bombs, "", Damaged, "chunk 7,0"),
        ("r.0.0.mca", vec![], "", Empty, "no finished chunks"),
        ("r.0.0.mca", one(chunk("noise", vec![])), "", Empty, "1 unfinished"),
    ] {
        let folder = Folder::new();
        folder.write(file, bytes);
        let error = MinecraftWorld::open(folder.path(path)).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(why), "{why}: {error:?}");
    }
}

#[test]
fn mutated_chunks_and_headers_never_panic() {
    let older =
        nbt!({"Y": 2, "Palette": palette(&["a:b"; 17]), "BlockStates": pack(&[1; 4096], 17, true)});
    let seeds = [
        chunk("full", vec![section(-1, &["stone"]), section(0, &["oak_log"])]),
        chunk("full", vec![section(0, &["a:b", "a:c"])]),
        nbt!({"Level": {"Status": "full", "Sections": [older]}}),
        nbt!({"Level": {"Sections": [numeric_section(0, &[(0, 175, 8), (9, 300, 1)])]}}),
        nbt!({"sections": [{"Y": 0, "block_states": {"palette": ["a:b[c=d]"]}, "Cells": 1}]}),
        nbt!({"sections": [{"Y": 0, "block_states": {"palette": [{"": {"id": "a:b"}}]}}]}),
        nbt!({"Sections": [{"Y": 0, "Palette": [I; 16], "Blocks": ByteArray::new(vec![0; 4096])}]}),
        nbt!({"Sections": [{"Y": 0, "Blocks16": ByteArray::new(vec![1; 8192])}]}),
    ];
    let seeds = seeds.map(|seed| encoded(&seed));
    let (folder, mut imported, mut damaged) = (Folder::new(), 0, 0);
    for seed in 0..fuzz_rounds(4) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let chunks = (1..1024).map(|n| match (&seeds[n % seeds.len()], rng.u8(1..12)) {
            (bytes, scheme @ 1..=4) => (n, (scheme, mutate(&compress(scheme, bytes).1, &mut rng))),
            (bytes, _) => (n, (3, mutate(bytes, &mut rng))),
        });
        let mut file = region(chunks);
        (0..100).for_each(|_| file[rng.usize(..4096)] = rng.u8(..));
        folder.write("r.0.0.mca", file);
        folder.write("r.1.0.mca", region([(0, slab_of("a:b"))]));
        let (_, report) = import(&folder.path(""));
        (imported, damaged) = (imported + report.imported(), damaged + report.damage().len());
    }
    assert!(imported > 400 && damaged > 400, "{imported} imported, {damaged} damaged");
}
