//! A fully three-dimensional generator with blocks of its own: islands that float in the sky.

use std::collections::BTreeMap;

use farvox::glam::{DVec3, Vec3Swizzles};
use farvox::jobs::Pool;
use farvox::{Block, Blocks, Face, QuadGroup, World};
use farvox_worldgen::{Layers, VoxelField};
use noise::{NoiseFn, Perlin};

/// Each square this wide has one island.
const APART: f64 = 400.0;

fn islands() -> Result<VoxelField, farvox::Error> {
    let mut blocks = Blocks::new();
    let rock = blocks.add(Block::new("rock", [112, 104, 110]))?;
    let loam = blocks.add(Block::new("loam", [120, 86, 56]))?;
    let turf = blocks.add(Block::new("turf", [92, 150, 64]))?;
    let layers = Layers::new(blocks, rock).with_soil(loam).with_surface(move |_| turf);

    let noise = Perlin::new(3);
    // Above 0 inside an island: a cone that hangs from a gently rolling top.
    let density = move |at: DVec3| {
        let square = (at.xz() / APART).floor();
        let dice = |n: f64| noise.get((square * 7.31 + n).to_array()).clamp(-0.6, 0.6);
        let from_axis = at.xz().distance((square + 0.5 + 0.3 * dice(0.4)) * APART);
        let y = at.y - 150.0 * dice(9.7);
        let crags = 18.0 * noise.get((at / DVec3::new(45.0, 120.0, 45.0)).to_array());
        (0.2 * crags - y - 0.06 * from_axis).min(100.0 + 0.7 * y - from_axis + crags)
    };
    // The islands lie within these heights, and the density changes by under 1.5 with each block up.
    Ok(VoxelField::from_density(layers, -270..100, 1.5, density).floating())
}

/// For each level, the blocks² of the faces that point up, of those that are turf, and of those
/// that point down.
fn survey() -> Result<BTreeMap<u8, [u64; 3]>, Box<dyn std::error::Error>> {
    let pool = Pool::builder().build()?;
    let mut world = World::builder(islands()?).radius(2).levels(5).build(&pool)?;
    let turf = world.blocks().find("turf");
    let mut areas = BTreeMap::<u8, [u64; 3]>::new();
    while let Some(changes) = world.settle(DVec3::new(200.0, 0.0, 200.0))? {
        for upload in changes.uploads() {
            let level = upload.node.level();
            let area = |face, only: Option<_>| -> u64 {
                let quads = upload.mesh.group(QuadGroup::Opaque(face)).iter();
                let quads = quads.filter(|quad| only.is_none_or(|block| quad.block() == block));
                quads
                    .map(|quad| u64::from(quad.size()[0] * quad.size()[1]) << (2 * level.index()))
                    .sum()
            };
            let [up, green, down] = areas.entry(level.index()).or_default();
            *up += area(Face::PosY, None);
            *green += area(Face::PosY, turf);
            *down += area(Face::NegY, None);
        }
    }
    Ok(areas)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for (level, [up, green, down]) in survey()? {
        println!("level {level}: {up} blocks² face up, {green} of them turf, and {down} face down");
    }
    Ok(())
}

#[test]
fn islands_are_green_on_top_and_closed_below_on_every_level() {
    let areas = survey().unwrap();
    assert!(areas.keys().copied().eq(0..=5));
    for (level, [up, green, down]) in areas {
        assert!(green * 100 >= up * 97, "{green} of {up} on level {level}");
        // The finer levels do not reach from the top of an island to its tip.
        assert!(level < 3 || up == down && up > 100_000, "{up} and {down} on level {level}");
    }
}
