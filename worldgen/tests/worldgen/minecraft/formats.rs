//! Every layout of the source, and what an import does to its target.

use std::ops::ControlFlow;

use farvox::{Edit, glam::ivec3};
use farvox_worldgen::{Flat, MinecraftWorld, Void};
use fastnbt::nbt;

use super::{files::*, import, import_into, import_row};
use crate::target::{Folder, Target};

#[test]
fn indices_of_every_width_come_out_right_in_all_three_layouts() {
    let mut rng = fastrand::Rng::with_seed(1);
    let names = Vec::from_iter((0..2100).map(|n| format!("mod:b{}", n % 300)));
    let (mut chunks, mut expected) = (Vec::new(), Vec::new());
    for entries in [2, 16, 17, 33, 65, 256, 257, 600, 1100, 2100] {
        let indices = Vec::from_iter((0..4096).map(|_| rng.usize(..entries)));
        let palette = palette(&names[..entries]);
        let level = |version: i32, across| {
            let states = pack(&indices, entries, across);
            let blocks = nbt!({"Y": 3_i8, "Palette": palette, "BlockStates": states});
            let sections = [nbt!({"Y": -1_i8, "SkyLight": [B; 1, 2]}), blocks];
            nbt!({"DataVersion": version, "Level": {"Status": "full", "Sections": sections}})
        };
        let states = nbt!({"palette": palette, "data": pack(&indices, entries, false)});
        let newest = chunk("full", vec![nbt!({"Y": -4_i8, "block_states": states})]);
        for (chunk, y) in [(level(2230, true), 48), (level(2586, false), 48), (newest, -64)] {
            chunks.push(stored(&chunk));
            expected.push((y, indices.clone()));
        }
    }
    let (target, report) = import_row(chunks);
    assert_eq!((report.imported(), report.damage()), (30, &[][..]));
    for (x, (y, indices)) in (0..).step_by(16).zip(expected) {
        let found = target.names((0..4096).map(|n| ivec3(x + n % 16, y + n / 256, n / 16 % 16)));
        assert!(found.iter().eq(indices.iter().map(|&index| &names[index])), "at x = {x}");
    }
}

#[test]
fn neighbouring_sections_keep_their_places() {
    let names =
        |x: i32, y: i32, z: i32| (0..2 + (x + y + z) % 3).map(move |n| format!("a:{x}{y}{z}{n}"));
    let column = |n: usize| {
        let section =
            |y| section(y as i8 - 1, &Vec::from_iter(names(n as i32 % 32, y, n as i32 / 32)));
        (n, stored(&chunk("full", (0..3).map(section).collect())))
    };
    let file = region([0, 1, 2, 32, 33, 34, 64, 65, 66].map(column));
    let (target, _) = import(&Folder::new().write("r.-1.-1.mca", file));
    for [x, y, z] in (0..27).map(|n| [n % 3, n / 3 % 3, n / 9]) {
        let corner = ivec3(x - 32, y - 1, z - 32) * 16;
        let found = target.names((0..4096).map(|n| corner + ivec3(n % 16, n / 256, n / 16 % 16)));
        assert!(found.into_iter().eq(names(x, y, z).cycle().take(4096)), "{corner}");
    }
}

#[test]
fn numeric_ids_get_todays_names() {
    #[rustfmt::skip]
    let known = [
        (1, 0, "stone"), (1, 5, "andesite"), (2, 0, "grass_block"), (9, 3, "water"),
        (17, 6, "birch_log"), (18, 13, "spruce_leaves"), (31, 1, "short_grass"),
        (35, 14, "red_wool"), (38, 8, "oxeye_daisy"), (44, 12, "brick_slab"), (50, 5, "torch"),
        (64, 9, "oak_door"), (79, 0, "ice"), (97, 1, "infested_cobblestone"), (111, 0, "lily_pad"),
        (129, 0, "emerald_ore"), (145, 2, "anvil"), (159, 3, "light_blue_terracotta"),
        (162, 9, "dark_oak_log"), (179, 0, "red_sandstone"), (197, 0, "dark_oak_door"),
        (208, 0, "dirt_path"), (218, 0, "observer"), (234, 0, "black_shulker_box"),
        (251, 15, "black_concrete"), (255, 0, "structure_block"),
    ];
    let mut cells = Vec::from_iter((0..).zip(known).map(|(n, (id, data, _))| (n, id, data)));
    // The last has the low byte of stone, and the lilac's halves are in two sections.
    cells.extend([(4095, 175, 1), (100, 0, 7), (101, 253, 0), (102, 4095, 15), (103, 257, 0)]);
    let sections = [numeric_section(1, &[(255, 175, 10)]), numeric_section(0, &cells)];
    let level = nbt!({"Level": {"TerrainPopulated": 0_i8, "Sections": sections}});
    let (target, _) = import_row([stored(&level)]);
    for (n, (id, _, name)) in (0..).zip(known) {
        assert_eq!(target.name(n % 16, 0, n / 16), format!("minecraft:{name}"), "id {id}");
    }
    assert_eq!(target.names([15, 16].map(|y| ivec3(15, y, 15))), ["minecraft:lilac"; 2]);
    let odd = target.names((4..8).map(|x| ivec3(x, 0, 6)));
    assert_eq!(odd, ["air", "numeric:253_0", "numeric:4095_15", "numeric:257_0"]);
}

#[test]
fn every_compression_is_read_inside_and_outside_the_region() {
    // Noise makes LZ4 store some of its blocks, and fills more than 255 sectors.
    let mut rng = fastrand::Rng::with_seed(1);
    let bytes = |noise: usize, rng: &mut fastrand::Rng| {
        let noise = fastnbt::ByteArray::new((0..noise).map(|_| rng.i8(..)).collect());
        let sections = [section(0, &["a:b", "a:c"])];
        encoded(&nbt!({"noise": noise, "sections": sections}))
    };
    let (folder, mut chunks) = (Folder::new(), vec![compress(3, &bytes(1_100_000, &mut rng))]);
    for scheme in 1..=4 {
        let (_, packed) = compress(scheme, &bytes(140_000, &mut rng));
        folder.write(&format!("c.{}.32.mcc", chunks.len() as i32 - 32), &packed);
        chunks.extend([(scheme | 128, Vec::new()), (scheme, packed)]);
    }
    let (target, report) = import(&folder.write("r.-1.1.mca", region((0..).zip(chunks))));
    assert_eq!((report.imported(), report.damage()), (9, &[][..]));
    assert_eq!(target.names((0..9).map(|n| ivec3(-511 + 16 * n, 7, 520))), ["a:c"; 9]);
}

#[test]
fn unfinished_chunks_and_empty_regions_are_counted_and_skipped() {
    let finished = "full minecraft:full postprocessed fullchunk mobs_spawned minecraft:spawn";
    let unfinished = "empty carved decorated structure_starts liquid_carvers minecraft:features";
    let with = |status| stored(&chunk(status, vec![section(0, &["stone"])]));
    let mut chunks = Vec::from_iter(finished.split(' ').chain(unfinished.split(' ')).map(with));
    chunks.push(stored(&nbt!({
        "Status": "empty", "below_zero_retrogen": {"target_status": "heightmaps"},
        "sections": [section(0, &["stone"])],
    })));
    let folder = Folder::new();
    folder.write("region/r.0.0.mca", region((0..).zip(chunks)));
    folder.write("region/r.1.0.mca", []);
    folder.write("region/r.2.0.mca", region([]));
    let (target, report) = import(&folder.path(""));
    assert_eq!([report.imported(), report.unfinished(), report.empty_regions()], [7, 6, 2]);
    let expected = [&["minecraft:stone"; 6][..], &["air"; 6], &["minecraft:stone"]].concat();
    assert_eq!(target.names((0..13).map(|n| ivec3(16 * n, 0, 0))), expected);
}

#[test]
fn world_folder_region_folder_and_file_give_the_same_blocks() {
    let folder = Folder::new();
    let file = region([(8 + 32 * 29, slab_of("a:b"))]);
    for name in ["мой мир/region/R.1.-1.MCA", "nether/DIM-1/region/r.1.-1.mca", "a copy.Mca"]
    {
        folder.write(name, &file);
    }
    for other in ["entities/r.1.-1.mca", "poi/r.1.-1.mca", "region/._r.0.0.mca", "level.dat"] {
        folder.write(&format!("мой мир/{other}"), "junk");
    }
    for path in ["мой мир", "мой мир/region", "мой мир/region/R.1.-1.MCA", "nether", "a copy.Mca"]
    {
        let (target, report) = import(&folder.path(path));
        assert_eq!((&*target.name(640, 15, -48), report.damage()), ("a:b", &[][..]), "{path}");
        assert_eq!(report.focus(), Some(ivec3(648, 16, -40)));
    }
}

#[test]
fn import_replaces_its_columns_and_nothing_else() {
    let mut target = Target::new(Flat);
    let glass = target.editor.blocks().find("glass").unwrap();
    target.editor.edit(Edit::fill(ivec3(15, 0, 0), ivec3(16, 400, 0), glass)).unwrap();
    let airs = ["minecraft:air", "minecraft:cave_air", "void_air", "a:b"];
    let chunk = stored(&chunk("full", vec![section(-2, &airs), section(4, &["minecraft:air"])]));
    import_into(&mut target, &Folder::new().write("r.0.0.mca", region([(0, chunk)])));
    assert_eq!(target.names((0..4).map(|x| ivec3(x, -32, 0))), ["air", "air", "air", "a:b"]);
    let column = |x| target.names([-65, -64, -1, 70, 319, 320].map(|y| ivec3(x, y, 0)));
    assert_eq!(column(15), ["stone", "air", "air", "air", "air", "glass"]);
    assert_eq!(column(16), ["stone", "stone", "grass", "glass", "glass", "glass"]);
}

#[test]
fn interrupted_import_is_completed_by_running_it_again() {
    let numbers = [0, 20, 600, 1023];
    let folder = Folder::new();
    let path = folder.write("r.0.0.mca", region(numbers.map(|n| (n, slab_of(&format!("a:{n}"))))));
    let positions = numbers.map(|n| ivec3(n as i32 % 32, 0, n as i32 / 32) * 16);
    let mut target = Target::new(Void);
    let source = MinecraftWorld::open(&path).unwrap();
    source.import(&mut target.editor, &target.pool, |_| ControlFlow::Break(())).unwrap();
    assert_eq!(target.names(positions), ["a:0", "air", "air", "air"]);
    import_into(&mut target, &path);
    assert_eq!(target.names(positions), ["a:0", "a:20", "a:600", "a:1023"]);
}

#[test]
fn palettes_of_26_3_have_bare_names_wrapped_names_and_ids() {
    let slab = nbt!({"id": "minecraft:oak_slab", "properties": {"type": "top"}});
    let palettes = [
        nbt!(["minecraft:air", "stone", "minecraft:oak_slab[type=top]"]),
        nbt!([{"": "minecraft:air"}, {"": "minecraft:stone"}, slab]),
        nbt!([{"id": "air"}, {"Name": "minecraft:stone", "id": 1}, {"": slab}]),
    ];
    let data = pack(&Vec::from_iter((0..4096).map(|cell| cell % 3)), 3, false);
    let (target, _) = import_row(palettes.map(|palette| {
        let section = nbt!({"Y": 0_i8, "block_states": {"palette": palette, "data": data}});
        stored(&chunk("minecraft:full", vec![section]))
    }));
    for start in [0, 16, 32] {
        let found = target.names((start..start + 3).map(|x| ivec3(x, 0, 0)));
        assert_eq!(found, ["air", "minecraft:stone", "minecraft:oak_slab"], "at x = {start}");
    }
}

#[test]
fn length_that_is_a_little_wrong_loses_nothing() {
    let bytes = encoded(&chunk("full", vec![section(0, &["a:b", "a:c"])]));
    let folder = Folder::new();
    folder.write("c.0.0.mcc", compress(2, &bytes).1);
    let short = (1..=4).map(|scheme| (compress(scheme, &bytes), -1));
    let others = [(1, -5), (2, -5), (2, 4), (3, 4)].map(|(it, by)| (compress(it, &bytes), by));
    for (stored, error) in short.chain(others).chain([((130, Vec::new()), -1)]) {
        let (scheme, length) = (stored.0, stored.1.len());
        let mut file = region([(0, stored)]);
        file[8192..][..4].copy_from_slice(&(length as i32 + 1 + error).to_be_bytes());
        // The last sector need not be padded.
        file.truncate(8192 + 5 + length + error.max(0) as usize);
        let (target, _) = import(&folder.write("r.0.0.mca", file));
        assert_eq!(target.name(15, 15, 15), "a:c", "scheme {scheme}, off by {error}");
    }
}
