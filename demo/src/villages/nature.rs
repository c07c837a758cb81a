//! What grows on the land and lies under it.

use farvox::{Blocks, Error, Patch};
use farvox_worldgen::{Caves, Cover, Decorated, Ore, Scatter, Structure};
use glam::{UVec3, Vec3, vec3};

use super::blocks::{DRY, GREEN, all};

/// It scatters twice.
pub fn add(mut land: Decorated, table: &Blocks) -> Result<Decorated, Error> {
    let block = |name| table.parse(name);
    // Within one layer of chunks, so that those above and below it need no mesh.
    let caves = Caves::new(-63..-33).lake(block("lava")?, -53);
    let caves = caves.on_floor(block("blue_crystal")?, 0.012);
    land = land.caves(caves.on_ceiling(block("violet_crystal")?, 0.008));

    for (name, depths, spacing) in [
        ("coal_ore", 1..16, 15),
        ("copper_ore", 6..20, 22),
        ("iron_ore", 8..24, 18),
        ("gold_ore", 18..24, 26),
    ] {
        land = land.ore(Ore::new(block(name)?, block("stone")?, depths).spacing(spacing));
    }

    let (green, dry) = (all(table, GREEN)?, all(table, DRY)?);
    let alpine = all(table, &["alpine_grass"])?;
    let turf = [&green[..], &dry, &alpine].concat();
    let flowers =
        [("red_flower", 16), ("yellow_flower", 32), ("blue_flower", 16), ("white_flower", 32)];
    for (name, width) in flowers {
        land = land.cover(Cover::new(block(name)?, 0.1).on(turf.clone()).in_patches(width));
    }
    let meadow = block("meadow_tuft")?;
    let land = land
        .cover(Cover::new(block("tall_grass")?, 0.45).on(green.clone()).in_patches(8))
        .cover(Cover::new(meadow, 0.12).on([green.clone(), alpine].concat()))
        .cover(Cover::new(meadow, 0.2).on(dry.clone()).in_patches(8))
        .cover(Cover::new(block("dry_tuft")?, 0.12).on(dry))
        .cover(Cover::new(block("dead_bush")?, 0.008).on(all(table, &["red_sand"])?));

    let lump = |radii, top, rest| lump(table, radii, [block(top)?, block(rest)?]);
    let boulders = [vec3(1.6, 1.7, 1.4), vec3(2.4, 2.2, 1.8), vec3(3.1, 3.0, 2.4)];
    let boulders: Result<Vec<_>, _> =
        boulders.into_iter().map(|it| lump(it, "mossy_stone", "stone")).collect();
    let bushes = [
        lump(vec3(1.5, 1.9, 1.5), "oak_leaves", "oak_leaves")?,
        lump(vec3(2.1, 2.2, 1.6), "birch_leaves", "oak_leaves")?,
    ];
    Ok(land
        .scatter(Scatter::new(boulders?, 48).chance(0.5).on(turf).max_slope(0.7))
        .scatter(Scatter::new(bushes, 24).chance(0.4).on(green).max_slope(0.7)))
}

/// Half an egg with a layer under the ground. The first block tops some of its columns.
fn lump(
    table: &Blocks,
    radii: Vec3,
    [top, rest]: [farvox::BlockId; 2],
) -> Result<Structure, Error> {
    let anchor = radii.as_uvec3().with_y(1);
    let size = (2 * anchor + 1).with_y(radii.y as u32 + 2);
    let is_inside = |at: UVec3| {
        let from_middle = at.as_vec3() - anchor.as_vec3() + vec3(0.2, 0.4, -0.15);
        (from_middle / radii).length_squared() < 1.0
    };
    let patch = Patch::from_fn(size, |at| {
        let is_topped = !is_inside(at + UVec3::Y) && (at.x + 2 * at.z) % 5 < 3;
        is_inside(at).then_some(if is_topped { top } else { rest })
    })?;
    Structure::builder(patch).anchor(anchor).build(table)
}
