//! The blocks and the land.

use anyhow::Result;
use farvox::{
    Block, BlockId, BlockKind, Blocks, Face, Family, Identity, Patch, Preset,
    glam::{IVec2, UVec3, Vec3Swizzles, uvec3},
};
use farvox_worldgen::{
    Caves, Cover, Decorated, HeightField, Layers, Noise, Ore, Scatter, Structure,
};

/// Raise it whenever any block of the land changes.
pub const VERSION: u32 = 2;

fn blocks() -> Result<Blocks> {
    let mut blocks = Blocks::new();
    for (name, colour) in [
        ("stone", [122, 118, 112]),
        ("dirt", [118, 86, 56]),
        ("grass", [92, 134, 58]),
        ("sand", [212, 190, 136]),
        ("snow", [238, 242, 246]),
        ("planks", [176, 138, 84]),
        ("gold_ore", [224, 184, 60]),
        ("chest", [150, 96, 40]),
    ] {
        blocks.add(Block::new(name, colour))?;
    }
    blocks.add(Block::new("log", [94, 68, 44]).with_vegetation(true))?;
    for (name, colour) in [("leaves", [62, 106, 42]), ("needles", [40, 78, 52])] {
        blocks.add(Block::new(name, colour).with_kind(BlockKind::Cutout).with_vegetation(true))?;
    }
    blocks.add(Block::new("tuft", [110, 150, 62]).with_kind(BlockKind::Plant))?;
    blocks.add_family(&Family::liquid(Block::new("water", [36, 98, 143])))?;
    blocks.add_family(&Family::of(Preset::Door, Block::new("door", [150, 108, 60])))?;
    let torch = Block::new("torch", [110, 78, 48]).with_face_colour(Face::PosY, [255, 200, 80]);
    blocks.add_family(&Family::of(Preset::Torch, torch.with_emission([14, 12, 8])))?;
    Ok(blocks)
}

/// Version 2 has higher hills than version 1, and caves.
pub fn land(version: u32) -> Result<Decorated> {
    let blocks = blocks()?;
    let id = |name| blocks.parse(name);
    let [stone, grass, sand, snow] = [id("stone")?, id("grass")?, id("sand")?, id("snow")?];

    let relief = Noise::new(1, 1024, &[70.0, 40.0, 18.0, 8.0, 3.0]);
    let scale = if version == 1 { 1.0 } else { 1.6 };
    // The player starts on a hill, whatever the noise is there.
    let hill = |x: f64, z: f64| 45.0 / (1.0 + (x * x + z * z) / 90_000.0);
    let height = move |x, z| {
        14.0 + hill(x, z) + scale * f64::from(relief.sample_2d(IVec2::new(x as i32, z as i32)))
    };
    let warmth = Noise::new(2, 1024, &[1.0, 0.3, 0.1, 0.05]);
    let layers = Layers::new(blocks.clone(), stone).with_sea(id("water")?).with_soil(id("dirt")?);
    let layers = layers.with_surface(move |spot| match warmth.sample_2d(spot.position().xz()) {
        _ if spot.slope() > 1.0 => stone,
        _ if spot.position().y < 2 => sand,
        ..-0.25 => snow,
        0.3.. => sand,
        _ => grass,
    });
    let hills = HeightField::new(height).with_layers(layers);

    let oaks = [tree(&blocks, "leaves", 7, 2.0)?, tree(&blocks, "leaves", 9, 2.0)?];
    let land = Decorated::new(hills, Identity::new("survival").with_version(version))
        .ore(Ore::new(id("gold_ore")?, stone, 4..24))
        .cover(Cover::new(id("tuft")?, 0.2).on([grass]))
        .scatter(Scatter::new(oaks, 12).chance(0.4).on([grass]).max_slope(0.8))
        .scatter(Scatter::new([tree(&blocks, "needles", 12, 0.4)?], 9).chance(0.7).on([snow]))
        .scatter(Scatter::new([hut(&blocks)?], 160).max_slope(0.3));
    Ok(if version == 1 { land } else { land.caves(Caves::new(-30..10)) })
}

/// Its crown widens by `flare` blocks for each block down from the top.
fn tree(blocks: &Blocks, leaves: &str, height: u32, flare: f32) -> Result<Structure> {
    let (log, leaves) = (blocks.parse("log")?, blocks.parse(leaves)?);
    let patch = Patch::from_fn(uvec3(7, height, 7), |at| {
        let (out, down) = ((at.xz().as_vec2() - 3.0).length(), (height - at.y) as f32);
        match out == 0.0 && down > 2.0 {
            true => Some(log),
            false => (at.y >= 3 && out < (flare * down).min(3.3)).then_some(leaves),
        }
    })?;
    Ok(Structure::builder(patch).build(blocks)?)
}

fn hut(blocks: &Blocks) -> Result<Structure> {
    let id = |name| blocks.parse(name);
    let [planks, stone, torch, chest] = [id("planks")?, id("stone")?, id("torch")?, id("chest")?];
    let door = [id("door[half=lower]")?, id("door[half=upper]")?];
    let patch = Patch::from_fn(uvec3(7, 8, 7), |UVec3 { x, y, z }| {
        let out = x.abs_diff(3).max(z.abs_diff(3));
        match (x, y, z) {
            (_, 0, _) => Some(stone),
            (_, 4.., _) => (y + out == 7).then_some(planks),
            (3, 1..=2, 6) => Some(door[y as usize - 1]),
            (0 | 6, 2, 3) => Some(BlockId::AIR),
            (1, 1, 1) => Some(chest),
            (5, 1, 1) => Some(torch),
            _ => Some(if out == 3 { planks } else { BlockId::AIR }),
        }
    })?;
    Ok(Structure::builder(patch).anchor(uvec3(3, 1, 6)).foundation(stone).build(blocks)?)
}
