//! Writes the generated terrain, with pockets of rock and ore, as regions of Minecraft 1.21.

use std::{fs, io::Cursor, path::Path};

use farvox::{
    Area, Generator, Level, NodePos, Volume,
    glam::{IVec3, ivec3},
};
use farvox_worldgen::Terrain;
use fastanvil::Region;
use fastnbt::{LongArray, Value, nbt};
use rayon::prelude::*;

const ROCKS: [&str; 6] = ["granite", "diorite", "andesite", "tuff", "gravel", "cave_air"];
const ORES: [&str; 5] = ["coal_ore", "iron_ore", "copper_ore", "gold_ore", "redstone_ore"];

/// What is in the stone at `at`: balls of rock, and specks of ore.
fn underground(at: IVec3) -> &'static str {
    let hash = |cell: IVec3| {
        let mixed = cell.wrapping_mul(ivec3(73_856_093, 19_349_663, 83_492_791));
        (((mixed.x ^ mixed.y ^ mixed.z) as u32).wrapping_mul(0x9e37_79b1) >> 16) as usize
    };
    let (ball, speck) = (hash(at.div_euclid(IVec3::splat(7))), hash(at >> 1));
    let inside = (at.rem_euclid(IVec3::splat(7)) - 3).length_squared() < 6 + ball as i32 % 9;
    match (ORES.get(speck % 200), ROCKS.get(ball % 8)) {
        (Some(ore), _) if hash(at) % 3 != 0 => ore,
        (_, Some(rock)) if inside => rock,
        _ => "stone",
    }
}

fn section<'a>(y: i32, name_at: impl Fn(IVec3) -> &'a str) -> Value {
    let mut names = Vec::new();
    let indices = Vec::from_iter((0..4096).map(|n| {
        let name = name_at(ivec3(n % 16, n / 256, n / 16 % 16));
        names.iter().position(|&known| known == name).unwrap_or_else(|| {
            names.push(name);
            names.len() - 1
        })
    }));
    let bits = names.len().next_power_of_two().ilog2().max(4) as usize;
    let pack = |run: &[usize]| run.iter().rfold(0, |long, &index| long << bits | index as i64);
    let palette = Vec::from_iter(names.iter().map(|n| nbt!({"Name": format!("minecraft:{n}")})));
    let data = LongArray::new(indices.chunks(64 / bits).map(pack).collect());
    let states = match names.len() {
        1 => nbt!({"palette": palette}),
        _ => nbt!({"palette": palette, "data": data}),
    };
    nbt!({"Y": y as i8, "block_states": states, "biomes": {"palette": ["minecraft:plains"]}})
}

/// Writes four copies of one region into `folder`.
pub fn write(folder: &Path) {
    let terrain = Terrain::new(1);
    let blocks = terrain.blocks();
    let origin = NodePos::containing(Level::FULL, terrain.spawn().position().as_ivec3()).coords();
    let chunk = |n: i32| {
        let (x, z) = (n % 32, n / 32);
        // Two nodes lower, to put the sea where Minecraft has it.
        let node = |y: i32| NodePos::new(Level::FULL, origin.with_y(-2) + (ivec3(x, y, z) >> 1));
        let survey = terrain.survey(Area::under(node(0)));
        let sections = Vec::from_iter((-4..20).map(|y| {
            let (mut volume, corner) = (Volume::new(node(y)), ivec3(x, y, z) * 16);
            survey.fill(&mut volume);
            section(y, |cell| {
                let local = ((corner + cell) & 31).as_usizevec3();
                match blocks.get(volume.get(local.x, local.y, local.z)).unwrap().name() {
                    "stone" => underground(corner + cell),
                    name => name,
                }
            })
        }));
        let chunk = nbt!({"DataVersion": 3955, "Status": "minecraft:full", "yPos": -4, "sections": sections});
        fastnbt::to_bytes(&chunk).unwrap()
    };
    let chunks: Vec<_> = (0..1024).into_par_iter().map(chunk).collect();
    let mut file = Vec::new();
    let mut region = Region::create(Cursor::new(&mut file)).unwrap();
    for (n, bytes) in chunks.iter().enumerate() {
        region.write_chunk(n % 32, n / 32, bytes).unwrap();
    }
    for name in ["r.0.0.mca", "r.1.0.mca", "r.0.1.mca", "r.1.1.mca"] {
        fs::write(folder.join(name), &file).unwrap();
    }
}
