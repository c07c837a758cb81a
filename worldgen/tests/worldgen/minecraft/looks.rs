//! The colours and kinds that names get.

use farvox::{Block, BlockKind::*, Face};
use farvox_worldgen::Void;

use super::{files::*, import_into, import_row};
use crate::target::{Folder, Target};

fn blocks(names: &str) -> Vec<Block> {
    let full =
        |name: &str| if name.contains(':') { name.into() } else { format!("minecraft:{name}") };
    let names = Vec::from_iter(names.split_whitespace().map(full));
    let (target, _) = import_row([stored(&chunk("full", vec![section(0, &names)]))]);
    names.iter().map(|name| target.block(name)).collect()
}

#[test]
fn kinds_fit_the_names() {
    // The kind, whether it is solid, and whether it is vegetation.
    for (traits, names) in [
        (
            (Opaque, true, false),
            "stone grass_block oak_slab stone_stairs cobblestone_wall sea_lantern snow_block \
             brain_coral_block dried_kelp_block bamboo_planks piston_head packed_ice bedrock \
             stripped_oak_log moss_block mod:rose_quartz_block mod:hourglass",
        ),
        ((Opaque, true, true), "oak_log cactus crimson_stem red_mushroom_block mod:fir_log"),
        ((Opaque, false, false), "snow oak_door"),
        ((Cutout, true, true), "birch_leaves azalea mod:fir_leaves"),
        ((Translucent, true, false), "glass red_stained_glass_pane ice iron_bars"),
        ((Liquid, false, false), "water lava kelp seagrass tall_seagrass bubble_column"),
        (
            (Plant, false, true),
            "grass short_grass large_fern poppy red_tulip oak_sapling wheat sugar_cane vine \
             brown_mushroom lily_of_the_valley melon_stem kelp_plant tube_coral_fan mod:lavender_flower \
             red_shrub shelf_mushroom firefly_bush",
        ),
        ((Plant, false, false), "torch wall_torch rail red_carpet oak_wall_sign potted_cactus"),
        ((Plant, false, false), "sulfur_spike copper_torch waxed_copper_golem_statue"),
        ((Plant, true, false), "oak_fence"),
        ((Empty, false, false), "barrier light"),
    ] {
        for block in blocks(names) {
            let found = (block.kind(), block.is_solid(), block.is_vegetation());
            assert_eq!(found, traits, "{}", block.name());
        }
    }
}

#[test]
fn colours_fit_the_names() {
    for (strongest, names) in [
        "red_wool red_sand bricks lava poppy netherrack oak_planks cherry_leaves redstone_ore",
        "grass_block oak_leaves lime_concrete emerald_block moss_block fern mod:fir_leaves",
        "water kelp blue_wool light_blue_stained_glass lapis_block packed_ice cornflower",
    ]
    .into_iter()
    .enumerate()
    {
        for block in blocks(names) {
            let colour = block.colour(Face::PosY);
            assert_eq!((0..3).max_by_key(|&n| colour[n]), Some(strongest), "{}", block.name());
        }
    }
    let shapes = blocks("spruce_planks spruce_stairs spruce_fence granite polished_granite_slab");
    let tops = Vec::from_iter(shapes.iter().map(|block| block.colour(Face::PosY)));
    assert_eq!(tops, [tops[0], tops[0], tops[0], tops[3], tops[3]]);
}

#[test]
fn unknown_block_has_a_colour_of_its_own_whatever_comes_with_it() {
    let (first, second) = (blocks("mod:flux other:flux"), blocks("x:y other:flux mod:flux"));
    assert_eq!([&first[0], &first[1]], [&second[2], &second[1]]);
    assert_ne!(first[0].colour(Face::PosY), first[1].colour(Face::PosY));
}

#[test]
fn block_that_the_world_already_has_keeps_its_look() {
    let (mut target, own) = (Target::new(Void), Block::new("minecraft:stone", [1, 2, 3]));
    target.editor.add_block(own.clone()).unwrap();
    import_into(&mut target, &Folder::new().write("r.0.0.mca", region([(0, slab_of("stone"))])));
    assert_eq!(target.block(&target.name(0, 0, 0)), own);
}

#[test]
fn blocks_of_26_3_and_leaves_named_for_a_colour_have_it() {
    type Hue = fn([f32; 3]) -> bool;
    let hues: [(Hue, &str); 3] = [
        (
            |[r, g, b]| r >= g && g > 0.7 * r && b < 0.5 * g,
            "sulfur potent_sulfur sulfur_brick_wall sulfur_spike yellow_poplar_leaves straw_bed \
             golden_dandelion yellow_wool_slab mod:yellow_maple_leaves",
        ),
        (
            |[r, g, b]| g < 0.45 * r && b < 0.45 * r,
            "cinnabar polished_cinnabar_stairs red_poplar_leaves red_shrub red_concrete_stairs",
        ),
        (|[r, g, b]| (0.45..0.7).contains(&(g / r)) && b < 0.5 * g, "orange_poplar_leaves"),
    ];
    for (fits, names) in hues {
        for block in blocks(names) {
            assert!(fits(block.colour(Face::PosY).map(f32::from)), "{block:?}");
        }
    }
    let wood = blocks("poplar_planks poplar_shelf poplar_fence stripped_poplar_log oak_planks");
    let like_planks = wood.iter().map(|it| it.colour(Face::PosX) == wood[0].colour(Face::PosX));
    assert_eq!(Vec::from_iter(like_planks), [true, true, true, true, false]);
}
