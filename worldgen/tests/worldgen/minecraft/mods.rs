//! The wider numeric ids of mods, and the names that Forge keeps for them.

use farvox::{BlockKind, glam::ivec3};
use fastnbt::{ByteArray, IntArray, Value, nbt};

use super::{files::*, import, import_row};
use crate::target::Folder;

/// Bits `from..from + bits` of each value, as an array of nibbles, bytes or big-endian shorts.
fn plane(values: &[u32], from: u32, bits: usize) -> ByteArray {
    let parts = Vec::from_iter(values.iter().map(|value| value >> from & ((1 << bits) - 1)));
    let bytes: Vec<u32> = match bits {
        4 => parts.chunks(2).map(|pair| pair[0] + 16 * pair[1]).collect(),
        8 => parts,
        _ => parts.iter().flat_map(|part| [part / 256, part % 256]).collect(),
    };
    ByteArray::new(bytes.into_iter().map(|byte| byte as i8).collect())
}

#[test]
fn each_mods_layout_gives_every_block_its_id_and_data() {
    let mut rng = fastrand::Rng::with_seed(1);
    // The bits of an id and of its data, and the section.
    type Layout = (u32, u32, fn(&[u32], &[u32]) -> Value);
    let layouts: [Layout; 5] = [
        (16, 4, |id, data| nbt!({"Y": 0, "Blocks16": plane(id, 0, 16), "Data": plane(data, 0, 4)})),
        // With the arrays that it keeps for the plain game, which are wrong for wide ids.
        (16, 16, |id, data| {
            nbt!({"Y": 0, "Blocks16": plane(id, 0, 16), "Data16": plane(data, 0, 16),
                "Blocks": plane(data, 0, 8), "Add": plane(id, 0, 4), "Data": plane(id, 0, 4)})
        }),
        (16, 4, |id, data| {
            nbt!({"Y": 0, "Blocks": plane(id, 0, 8), "Add": plane(id, 8, 4),
                "Add2": plane(id, 12, 4), "Data": plane(data, 0, 4)})
        }),
        (24, 16, |id, data| {
            nbt!({"Y": 0, "Blocks": plane(id, 0, 8), "Add": plane(id, 8, 4),
                "BlocksB2Hi": plane(id, 12, 4), "BlocksB3": plane(id, 16, 8),
                "Data": plane(data, 0, 4), "Data1High": plane(data, 4, 4), "Data2": plane(data, 8, 8)})
        }),
        (27, 4, |id, data| {
            let palette = id.iter().zip(data).rev().map(|(id, data)| (id * 16 + data) as i32);
            let index = Vec::from_iter((0..4096).rev());
            nbt!({"Y": 0, "Palette": IntArray::new(palette.collect()),
                "Blocks": plane(&index, 4, 8), "Data": plane(&index, 0, 4)})
        }),
    ];
    for (number, (id_bits, data_bits, section)) in layouts.into_iter().enumerate() {
        let mut kinds = vec![(0, 0, "air".to_owned()), (35, 14, "minecraft:red_wool".into())];
        kinds.extend((0..40).map(|_| {
            let (id, data) = (rng.u32(256..1 << id_bits), rng.u32(..1 << data_bits));
            (id, data, format!("numeric:{id}_{data}"))
        }));
        let cells = Vec::from_iter((0..4096).map(|_| &kinds[rng.usize(..kinds.len())]));
        let (ids, data): (Vec<_>, Vec<_>) = cells.iter().map(|cell| (cell.0, cell.1)).unzip();
        let (target, _) =
            import_row([stored(&nbt!({"Level": {"Sections": [section(&ids, &data)]}}))]);
        let found = target.names((0..4096).map(|n| ivec3(n % 16, n / 256, n / 16 % 16)));
        assert!(found.iter().eq(cells.iter().map(|cell| &cell.2)), "layout {number}");
    }
}

#[test]
fn each_version_of_forge_names_the_ids() {
    let ids = |mark: &str| {
        let all =
            [("minecraft:wool", 35), ("mod:maple_leaves", 300), ("Old|Mod:tile.firLeaves 2", 200)];
        Vec::from_iter(all.map(|(name, id)| nbt!({"K": format!("{mark}{name}"), "V": id})))
    };
    let item = nbt!({"K": "\u{2}mod:stick", "V": 301});
    let cells = [(0, 35, 14), (1, 300, 0), (2, 300, 9), (3, 200, 0), (4, 301, 2)];
    let chunk = stored(&nbt!({"Level": {"Sections": [numeric_section(0, &cells)]}}));
    for forge in [
        nbt!({"ItemData": ([ids("\u{1}"), vec![item.clone()]].concat())}),
        nbt!({"Registries": {"fml:blocks": {"ids": ids("")}, "fml:items": {"ids": [item]}}}),
        nbt!({"Registries": {"minecraft:blocks": {"ids": ids(""), "aliases": []}}}),
    ] {
        let folder = Folder::new();
        folder.write("level.dat", level(&nbt!({"Data": {}, "FML": forge})));
        folder.write("DIM7/region/r.0.0.mca", region([(0, chunk.clone())]));
        for path in ["", "DIM7", "DIM7/region/r.0.0.mca"] {
            let (target, _) = import(&folder.path(path));
            let found = target.names((0..5).map(|x| ivec3(x, 0, 0)));
            let (maple, fir) = ("mod:maple_leaves", "Old|Mod:tile.firLeaves_2");
            assert_eq!(found, ["minecraft:red_wool", maple, maple, fir, "numeric:301_2"], "{path}");
            assert_eq!(target.block(fir).kind(), BlockKind::Cutout);
        }
    }
}

#[test]
fn blocks_in_an_unknown_form_are_damage_and_not_air() {
    let bytes = |length| ByteArray::new(vec![1; length]);
    let old = |section| stored(&nbt!({"Level": {"Sections": [section]}}));
    let cases = [
        (old(nbt!({"Y": 0, "Cells": bytes(8192)})), "`Cells`"),
        (old(nbt!({"Y": 0, "Blocks": bytes(4096), "BlocksTop": bytes(2048)})), "`BlocksTop`"),
        (old(nbt!({"Y": 0, "Data": bytes(2048)})), "too few"),
        (old(nbt!({"Y": 0, "Blocks": bytes(4096), "Palette": [I; 16]})), "outside its palette"),
        (old(nbt!({"Y": 0, "blocks": {"names": ["a:b"]}})), "`blocks`"),
        (stored(&nbt!({"Status": "full", "chunk_sections": []})), "`chunk_sections`"),
        (stored(&nbt!({"Status": "full", "yPos": 0, "blocks": []})), "no list of sections"),
        (old(nbt!({"Y": 0, "block_states": {"entries": ["a:b"]}})), "`entries`"),
        (old(nbt!({"Y": 0, "states": {"palette": ["a:b"]}})), "`states`"),
        (old(nbt!({"Y": 0, "Blocks": bytes(4096), "Ids16": bytes(8192)})), "`Ids16`"),
    ];
    let light = nbt!({"Y": 1, "SkyLight": bytes(2048), "starlight.blocklight_state": 1});
    let tinted = nbt!({"Y": 0, "Blocks": bytes(4096), "RedColorArray": bytes(2048)});
    let sound = stored(&nbt!({"Level": {"Sections": [light, tinted]}}));
    let (_, report) = import_row(cases.iter().map(|case| case.0.clone()).chain([sound]));
    assert_eq!((report.imported(), report.damage().len()), (1, cases.len()));
    for (damage, (_, why)) in report.damage().iter().zip(cases) {
        assert!(damage.to_string().contains(why), "{damage} lacks {why}");
    }
}
