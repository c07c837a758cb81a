//! Generators made from a function.

use farvox::glam::{DVec3, IVec2, IVec3};
use farvox::{Block, BlockId, Blocks, NodePos, Probe, WORLD_LIMIT};
use farvox_worldgen::{HeightField, Layers, VoxelField, blocks};
use fastrand::Rng;

use crate::contract::{assert_keeps_contract, filled, open_nodes};
use crate::probe::{anywhere, level, name, somewhere, voxels};

/// From −1 to 1, and unrelated from one block to the next.
fn static_at(at: IVec3) -> f64 {
    let seed = (at.x as u64) << 40 ^ (at.y as u64) << 20 ^ at.z as u64;
    Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)).f64() * 2.0 - 1.0
}

/// The signed distance into balls of radius 150, which lie 512 apart, partly under the sea.
fn balls(at: DVec3) -> f64 {
    150.0
        - DVec3::new(at.x.rem_euclid(512.0), at.y, at.z.rem_euclid(512.0))
            .distance(DVec3::new(256.0, 40.0, 256.0))
}

#[test]
fn height_field_lays_its_layers_under_the_rounded_height() {
    let mut table = Blocks::new();
    let [rock, soil, moss, scree, sea] = ["rock", "soil", "moss", "scree", "sea"]
        .map(|name| table.add(Block::new(name, [0; 3])).unwrap());
    let layers = Layers::new(table, rock).with_soil(soil).with_sea(sea);
    let layers = layers.with_surface(move |spot| if spot.slope() > 1.0 { scree } else { moss });
    let height = |x: f64, z: f64| if x < 100.0 { 0.3 * x - 0.1 * z } else { 2.0 * x };
    let mut probe = Probe::new(HeightField::new(height).with_layers(layers));
    for (x, z, top, surface) in [(52, 0, 16, moss), (-40, 33, -15, moss), (200, 5, 400, scree)] {
        let over = if top < 0 { sea } else { BlockId::AIR };
        let column =
            [0, 1, 2, 4, 5].map(|depth| probe.block(IVec3::new(x, top - depth, z)).unwrap());
        assert_eq!(column, [over, surface, soil, soil, rock], "at {x},{z}");
    }
}

#[test]
fn height_that_is_no_number_or_out_of_the_world_is_held_within_it() {
    for (height, top) in [(f64::NAN, -1), (f64::INFINITY, WORLD_LIMIT - 1), (-1e300, -1)] {
        let land = HeightField::new(move |_, _| height);
        assert_eq!(Probe::new(land.clone()).top(3, 4).unwrap(), Some(top));
        assert_keeps_contract(
            &land.with_layers(Layers::default().with_sea(BlockId::AIR)),
            16,
            IVec2::ZERO,
        );
    }
}

#[test]
fn fields_keep_the_contract_even_for_white_noise() {
    let (mut rng, ids) = (Rng::with_seed(1), ["air", "stone", "water", "oak_leaves"]);
    let ids = ids.map(|name| blocks().find(name).unwrap());
    for index in [0, 1, 2, 3, 5, 9, 16] {
        let reach = 20.0 * f64::from(1 << index);
        let land =
            HeightField::new(move |x, z| reach * static_at(IVec3::new(x as i32, 0, z as i32)));
        assert_keeps_contract(&land, index, anywhere(&mut rng));
        let block = move |at| ids[(2.0 * static_at(at) + 2.0) as usize];
        let rubble = VoxelField::new(blocks(), -3..reach as i32, block).with_floor(ids[1]);
        assert_keeps_contract(&rubble, index, anywhere(&mut rng));
    }
}

#[test]
fn skipping_by_the_steepest_change_alters_no_voxel() {
    let field = |steepest| VoxelField::from_density(Layers::default(), -90..170, steepest, balls);
    let mut rng = Rng::with_seed(2);
    for n in 0..24 {
        let way = DVec3::new(rng.f64() - 0.5, rng.f64() - 0.4, rng.f64() - 0.5).normalize();
        let node =
            NodePos::containing(level(n % 6), (way * 150.0).as_ivec3() + IVec3::new(256, 40, 256));
        let [quick, thorough] = [1.0, f64::INFINITY].map(|steepest| filled(&field(steepest), node));
        assert!(voxels(&quick).eq(voxels(&thorough)), "{node}");
    }
    assert_keeps_contract(&field(1.0), 3, somewhere(&mut rng, 1000));
}

#[test]
fn density_is_asked_only_within_its_heights() {
    let slab = VoxelField::from_density(Layers::default(), 3..20, f64::INFINITY, |at| {
        assert!((3.0..20.0).contains(&at.y), "asked at {at}");
        1.0
    });
    assert_eq!(name(&blocks(), filled(&slab, NodePos::default()).get(5, 19, 5)), "grass");
    filled(&slab, NodePos::new(level(2), IVec3::ZERO));
}

#[test]
fn coarse_voxels_show_the_grass_on_a_shape_and_keep_its_volume() {
    let (table, dry) = (blocks(), Layers::default().with_sea(BlockId::AIR));
    let field = VoxelField::from_density(dry, -200..200, 1.0, balls);
    let mut probe = Probe::new(field.clone());
    let column =
        [189, 188, 186, 185].map(|y| name(&table, probe.block(IVec3::new(256, y, 256)).unwrap()));
    assert_eq!(column, ["grass", "dirt", "dirt", "stone"]);

    for level in [level(4), level(5)] {
        let node = |y| filled(&field, NodePos::new(level, IVec3::new(0, y, 0)));
        let (lower, upper) = (node(-1), node(0));
        let solid = voxels(&lower).chain(voxels(&upper)).filter(|voxel| voxel.1 != BlockId::AIR);
        let balls = f64::from(level.node_size() / 512).powi(2);
        let volume = solid.count() as f64 * f64::from(level.voxel_size()).powi(3) / balls;
        assert!((volume / (4.189 * 150_f64.powi(3)) - 1.0).abs() < 0.05, "{volume} on {level:?}");
        let middle = (256 / level.voxel_size()) as usize;
        for x in middle - 2..middle + 2 {
            let mut down = (0..32).rev().map(|y| name(&table, upper.get(x, y, middle)));
            assert_eq!(down.find(|&name| name != "air"), Some("grass"));
        }
    }
}

#[test]
fn thin_floating_layer_keeps_its_volume_on_every_level_at_any_height() {
    let (stone, mut rng) = (blocks().find("stone").unwrap(), Rng::with_seed(5));
    for (bottom, index) in [80, 110, 144, -300].into_iter().flat_map(|y| [5, 7, 9].map(|n| (y, n)))
    {
        let layer = VoxelField::new(blocks(), bottom..bottom + 70, move |_| stone).floating();
        let nodes = open_nodes(&layer, NodePos::new(level(index), IVec3::ZERO));
        let solid = |node| voxels(&filled(&layer, node)).filter(|voxel| voxel.1 == stone).count();
        let thickness = (nodes.map(solid).sum::<usize>() << index) / 1024;
        assert!((50..=90).contains(&thickness), "{thickness} from {bottom} on level {index}");
        assert_keeps_contract(&layer, index, somewhere(&mut rng, 1 << 20));
    }
}

/// If this fails, the land of users' saved worlds has moved.
#[test]
fn the_same_function_always_makes_the_same_land() {
    let heights = HeightField::new(|x, z| (x * z).abs().sqrt() * 1.5 - 20.0);
    let shape = VoxelField::from_density(Layers::default(), -120..200, 1.0, balls).floating();
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    for (index, y) in (0..9).flat_map(|index| [(index, -1), (index, 0), (index, 1)]) {
        let edge = NodePos::containing(level(index), IVec3::new(120, 0, 250)).coords();
        for volume in [
            filled(&heights, NodePos::new(level(index), IVec3::Y * y)),
            filled(&shape, NodePos::new(level(index), edge.with_y(y))),
        ] {
            for (_, block) in voxels(&volume) {
                hash = (hash ^ u64::from(block.index())).wrapping_mul(0x100_0000_01b3);
            }
        }
    }
    assert_eq!(hash, 0xebe1_1550_782f_135e);
}
