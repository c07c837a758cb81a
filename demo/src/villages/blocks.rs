//! The blocks of the villages' world.

use farvox::{Block, BlockId, BlockKind, Blocks, Error, Shape, ShapeBox};

const CUBES: [(&str, [u8; 3]); 9] = [
    ("dirt_path", [0xa0, 0x86, 0x58]),
    ("farmland_dirt", [0x8a, 0x6c, 0x34]),
    ("mossy_stone", [0x6c, 0x78, 0x58]),
    ("coal_ore", [0x38, 0x36, 0x38]),
    ("iron_ore", [0xb0, 0x84, 0x68]),
    ("copper_ore", [0x4c, 0x9c, 0x84]),
    ("gold_ore", [0xe0, 0xb8, 0x3c]),
    ("hay", [0xcc, 0xa8, 0x40]),
    ("blue_clay", [0xa8, 0xbc, 0xcc]),
];

const PLANTS: [(&str, [u8; 3]); 7] = [
    ("meadow_tuft", [0x7c, 0x9c, 0x44]),
    ("dry_tuft", [0xac, 0xa4, 0x5c]),
    ("blue_flower", [0x60, 0x7c, 0xe0]),
    ("white_flower", [0xf0, 0xf0, 0xe4]),
    ("dead_bush", [0x8c, 0x68, 0x3c]),
    ("wheat", [0xdc, 0xbc, 0x54]),
    ("cabbage_bush", [0x60, 0xa4, 0x48]),
];

/// Each with its colour and its emission.
const CRYSTALS: [(&str, [u8; 3], [u8; 3]); 2] = [
    ("blue_crystal", [0x58, 0xd0, 0xf8], [5, 11, 14]),
    ("violet_crystal", [0xc0, 0x78, 0xf8], [11, 6, 14]),
];

/// The terrain's blocks, the demo's, and these.
pub fn table() -> Result<Blocks, Error> {
    let mut table = farvox_worldgen::blocks();
    for (_, family) in crate::blocks::missing(&table) {
        table.add_family(&family)?;
    }
    for (name, colour) in CUBES {
        table.add(Block::new(name, colour))?;
    }
    for (name, colour) in PLANTS {
        table.add(Block::new(name, colour).with_kind(BlockKind::Plant))?;
    }
    // The first grows up from a floor, and the second hangs.
    for ((name, colour, light), hangs) in CRYSTALS.into_iter().zip([false, true]) {
        let spikes = [[6, 6, 4, 14], [2, 8, 3, 8], [10, 3, 3, 6], [9, 11, 2, 5]];
        let shape = Shape::new(spikes.map(|[x, z, width, length]| {
            let y = if hangs { 16 - length } else { 0 };
            ShapeBox::new([x, y, z], [x + width, y + length, z + width])
        }))?;
        let crystal = Block::new(name, colour).with_kind(BlockKind::Plant).with_shape(shape);
        table.add(crystal.with_emission(light))?;
    }
    let lava = Block::new("lava", [0xf0, 0x64, 0x18]).with_kind(BlockKind::Liquid);
    table.add(lava.with_emission([15, 11, 5]))?;
    Ok(table)
}

pub fn all(table: &Blocks, names: &[&str]) -> Result<Vec<BlockId>, Error> {
    names.iter().map(|name| table.parse(name)).collect()
}

pub const GREEN: &[&str] = &["grass", "lush_grass", "meadow_grass"];
pub const DRY: &[&str] = &["dry_grass", "steppe_grass"];
