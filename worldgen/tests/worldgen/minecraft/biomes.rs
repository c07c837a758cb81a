//! The tints that biomes give.

use std::collections::HashSet;

use farvox::{Block, Face};
use farvox_worldgen::Void;
use fastnbt::{ByteArray, IntArray, LongArray, Value, nbt};

use super::{block_at, files::*, import_row, import_states, import_states_into};
use crate::target::{Folder, Target};

/// A chunk of 1.18 or later with one block from y = 0 to 15. `index` picks each cell's biome.
fn land(block: &str, biomes: &[&str], index: impl Fn(usize) -> usize) -> Stored {
    let bits = (1..).find(|bits| 1 << bits >= biomes.len()).unwrap();
    let mut longs = vec![0; 64_usize.div_ceil(64 / bits)];
    (0..64).for_each(|n| longs[n / (64 / bits)] |= (index(n) as i64) << (n % (64 / bits) * bits));
    let biomes = nbt!({"palette": biomes, "data": LongArray::new(longs)});
    let section = nbt!({"Y": 0_i8, "block_states": {"palette": [block]}, "biomes": biomes});
    stored(&chunk("full", vec![section]))
}

fn in_biome(block: &str, biome: &str) -> Block {
    block_at(&import_states([land(block, &[biome], |_| 0)]), [8, 8, 8]).clone()
}

#[test]
fn every_layout_of_biomes_gives_the_same_tints() {
    // Desert, with swamp in the south-east.
    let id = |side: usize, n: usize| {
        if n % side >= side / 2 && n / side % side >= side / 2 { 6 } else { 2 }
    };
    let old = |biomes: Value, section: Value| {
        stored(&nbt!({"Level": {"Biomes": biomes, "Sections": [section]}}))
    };
    let named = || nbt!({"Y": 0_i8, "Palette": [{"Name": "grass_block"}]});
    let numeric = numeric_section(0, &Vec::from_iter((0..4096).map(|cell| (cell, 2, 0))));
    let ints = |side, count| nbt!(IntArray::new((0..count).map(|n| id(side, n)).collect()));
    let [desert, swamp] = ["desert", "swamp"].map(|biome| in_biome("grass_block", biome));
    assert_ne!(desert.tint(), swamp.tint());
    for chunk in [
        old(nbt!(ByteArray::new((0..256).map(|n| id(16, n) as i8).collect())), numeric),
        old(ints(16, 256), named()),
        old(ints(4, 1024), named()),
        land("grass_block", &["ocean", "minecraft:swamp", "desert"], |n| {
            1 + usize::from(id(4, n) == 2)
        }),
    ] {
        let target = import_states([chunk]);
        let corners =
            [[2, 2], [13, 2], [2, 13], [13, 13]].map(|[x, z]| block_at(&target, [x, 9, z]));
        assert_eq!(corners, [&desert, &desert, &desert, &swamp]);
    }
}

#[test]
fn biomes_change_with_height() {
    let target = import_states([land("fern", &["jungle", "desert"], |cell| cell / 48)]);
    assert_eq!(block_at(&target, [5, 11, 5]), &in_biome("fern", "jungle"));
    assert_eq!(block_at(&target, [5, 12, 5]), &in_biome("fern", "desert"));
}

#[test]
fn colours_follow_the_climate_and_never_show_in_a_state() {
    let top = |block, biome| in_biome(block, biome).colour(Face::PosY);
    let (plain, _) = import_row([land("grass_block", &["desert"], |_| 0)]);
    assert_eq!(top("grass_block", "plains"), block_at(&plain, [0; 3]).colour(Face::PosY));
    for block in ["grass_block", "oak_leaves", "vine", "tall_grass", "mod:fir_leaves"] {
        let [dry, usual, wet] =
            ["savanna", "mod:xyzzy", "mod:misty_rainforest"].map(|it| top(block, it));
        assert!(dry[0] > usual[0] && usual[0] > wet[0], "{block}");
        assert!(top(block, "snowy_plains")[2] > usual[2], "{block}");
        assert!(in_biome(block, "desert").state().ends_with(block));
    }
    assert!(top("water", "warm_ocean")[1] > top("water", "cold_ocean")[1]);
    assert!(top("water", "swamp")[2] < top("water", "river")[2]);
    for block in ["stone", "birch_leaves", "cherry_leaves", "poppy", "lava", "dead_bush"] {
        assert_eq!(in_biome(block, "swamp").tint(), None, "{block}");
    }
}

#[test]
fn border_is_soft_across_chunks_and_the_default_state_has_no_tint() {
    let lands =
        ["jungle", "jungle", "desert", "desert"].map(|it| land("grass_block", &[it], |_| 0));
    let target = import_states(lands);
    let reds = Vec::from_iter((28..36).map(|x| block_at(&target, [x, 0, 8]).colour(Face::PosY)[0]));
    assert!(reds.is_sorted() && HashSet::<&u8>::from_iter(&reds).len() == 6, "{reds:?}");
    assert_eq!(target.block("minecraft:grass_block").tint(), None);
}

#[test]
fn waterlogged_block_stands_in_its_biomes_water_and_keeps_its_colours() {
    let biomes = ["swamp", "warm_ocean", "frozen_ocean"];
    let target = import_states(biomes.map(|it| land("stone_slab[waterlogged=true]", &[it], |_| 0)));
    let table = target.editor.blocks();
    for (x, biome) in [8, 24, 40].into_iter().zip(biomes) {
        let slab = block_at(&target, [x, 0, 8]);
        let water = table.liquid_in(table.id_of(slab).unwrap()).and_then(|id| table.get(id));
        assert_eq!(water, Some(&in_biome("water[level=0]", biome)));
        assert_eq!(slab.colour(Face::PosY), target.block(slab.name()).colour(Face::PosY));
        assert!(slab.tint().unwrap().iter().all(|&channel| channel >= 248));
    }
}

#[test]
fn users_own_block_gets_no_tint_and_neither_does_a_crowded_table() {
    let file = region([(0, land("grass_block[snowy=false]", &["desert"], |_| 0))]);
    let folder = Folder::new();
    for (name, size) in [("minecraft:grass_block", 0), ("other", 65_534)] {
        let mut target = Target::new(Void);
        let filling = (target.editor.blocks().iter().len()..size).map(|n| n.to_string());
        let names = filling.chain([name.to_owned()]);
        names.for_each(|name| _ = target.editor.add_block(Block::new(name, [9; 3])).unwrap());
        import_states_into(&mut target, &folder.write("r.0.0.mca", &file));
        let grass = block_at(&target, [0; 3]);
        assert_eq!((grass.tint(), grass.property("snowy")), (None, Some("false")));
    }
}

#[test]
fn tints_are_bounded_however_many_states_and_borders_there_are() {
    let mut rng = fastrand::Rng::with_seed(1);
    let biomes = ["desert", "jungle", "swamp", "snowy_plains", "cherry_grove", "badlands"];
    let target = import_states((0..256).map(|n| {
        let cells: [usize; 64] = std::array::from_fn(|_| rng.usize(..biomes.len()));
        land(&format!("mod:n{n}_leaves"), &biomes, |cell| cells[cell])
    }));
    let tinted = target.editor.blocks().iter().filter(|(_, block)| block.tint().is_some());
    assert_eq!(tinted.count(), 8192);
    assert_eq!(block_at(&target, [511, 0, 127]).state(), "mod:n255_leaves");
}
