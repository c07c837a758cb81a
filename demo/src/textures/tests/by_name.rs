use farvox::{BlockKind, Face, Preset};

use super::{Sample, block, png};

/// Each line is a state and its textures. After a `*` the state is a plant's.
fn check(sample: &Sample, cases: &str) {
    for (state, expected) in cases.lines().map(|line| line.trim().split_once(' ').unwrap()) {
        let block = match state.strip_prefix('*') {
            Some(state) => block(state).with_kind(BlockKind::Plant),
            None => block(state),
        };
        assert_eq!(sample.textures(&block), expected, "{state}");
    }
}

#[test]
fn names_and_properties_choose_the_textures() {
    let sample = Sample::of(
        "oak_planks oak_fence stone_bricks red_wool moss_block glass water_still oak_log oak_log_top
         furnace_side furnace_top furnace_front furnace_front_on oak_door_top oak_door_bottom dirt
         grass_block_top grass_block_side grass_block_snow peony_top peony_bottom wheat_stage3
         wheat_stage7 carrots_stage1 grass sandstone_top barrel_top barrel_side barrel_bottom poppy",
    );
    check(
        &sample,
        "minecraft:oak_stairs[facing=east] oak_planks
        minecraft:oak_fence oak_planks
        minecraft:oak_wall_sign oak_planks
        minecraft:stone_brick_wall stone_bricks
        minecraft:infested_stone_bricks stone_bricks
        minecraft:smooth_sandstone_slab sandstone_top
        minecraft:red_carpet red_wool
        minecraft:moss_carpet moss_block
        minecraft:glass_pane glass
        minecraft:water[level=3] water_still
        minecraft:oak_wood oak_log
        minecraft:oak_log oak_log oak_log oak_log_top oak_log_top oak_log oak_log
        minecraft:oak_log[axis=x] oak_log_top oak_log_top oak_log oak_log oak_log oak_log
        minecraft:oak_log[axis=z] oak_log oak_log oak_log oak_log oak_log_top oak_log_top
        minecraft:furnace[facing=east,lit=true] furnace_side furnace_front_on furnace_top furnace_top furnace_side furnace_side
        minecraft:barrel[facing=west] barrel_top barrel_bottom barrel_side barrel_side barrel_side barrel_side
        minecraft:grass_block[snowy=true] grass_block_snow grass_block_snow dirt grass_block_top grass_block_snow grass_block_snow
        minecraft:oak_door[half=upper] oak_door_top
        minecraft:oak_door oak_door_bottom
        *minecraft:peony[half=upper] peony_top
        *minecraft:peony[half=lower] peony_bottom
        *minecraft:wheat[age=3] wheat_stage3
        *minecraft:wheat wheat_stage7
        *minecraft:carrots[age=3] carrots_stage1
        *minecraft:short_grass grass
        *minecraft:oak_button -
        minecraft:podzol -
        minecraft:birch_stairs -
        other:dirt -
        planks oak_planks
        *red_flower poppy
        lush_grass grass_block_side grass_block_side dirt grass_block_top grass_block_side grass_block_side",
    );
}

#[test]
fn pack_from_before_1_13_is_read_by_the_old_names() {
    let names = "planks_big_oak wool_colored_silver stonebrick door_wood_upper wheat_stage_2 dirt";
    check(
        &Sample::new("minecraft/textures/blocks", names),
        "minecraft:dark_oak_stairs planks_big_oak
        minecraft:light_gray_carpet wool_colored_silver
        minecraft:stone_brick_slab stonebrick
        minecraft:oak_door[half=upper] door_wood_upper
        *minecraft:wheat[age=2] wheat_stage_2
        minecraft:dirt dirt",
    );
}

#[test]
fn grain_of_a_lying_log_runs_along_it() {
    let (sample, log) = (Sample::of("oak_log"), block("minecraft:oak_log[axis=x]"));
    for face in [Face::PosY, Face::NegZ, Face::PosZ] {
        let [a, b] = [[2, 5], [9, 5]].map(|at| sample.pixel(&log, face, at));
        assert_eq!((a[0], a[1].abs_diff(b[1])), (b[0], 7), "{face:?}");
    }
}

#[test]
fn hinges_of_a_door_are_where_it_swings() {
    let sample = Sample::of("oak_door_bottom");
    // Seen from the south, a door that faces north has its left hinges at the left. Open, it stands
    // along the west side, and from the east the hinges are at the left again.
    for (state, face, column) in [
        ("hinge=left", Face::PosZ, 0),
        ("hinge=left", Face::NegZ, 15),
        ("hinge=right", Face::PosZ, 15),
        ("hinge=left,open=true", Face::PosX, 0),
        ("hinge=left,facing=east", Face::NegX, 0),
    ] {
        let door = Preset::Door.apply(block(&format!("oak_door[facing=north,{state}]")));
        assert_eq!(
            sample.source(&door, face, [0, 3]),
            format!("oak_door_bottom {column},3"),
            "{state}"
        );
    }
}

#[test]
fn lantern_shows_its_glass_where_its_body_is() {
    let (sample, lantern) = (Sample::of("lantern"), Preset::Lantern.apply(block("lantern")));
    assert_eq!(sample.source(&lantern, Face::PosZ, [5, 9]), "lantern 0,2");
    assert_eq!(sample.source(&lantern, Face::PosY, [10, 10]), "lantern 5,14");
}

#[test]
fn only_grey_greenery_is_coloured_by_the_tint_or_to_the_blocks_own_colour() {
    let sample = Sample::of("grass_block_side cherry_leaves");
    let save = |name: &str, png| sample.write(&format!("minecraft/textures/block/{name}.png"), png);
    for name in ["grass_block_top", "oak_leaves", "water_still", "stone"] {
        save(name, png(2, 2, |_, _| [102, 102, 102, 200]));
    }
    save("grass_block_side_overlay", png(2, 2, |_, y| [51, 51, 51, [255, 0][y as usize]]));
    let top = |block| sample.pixel(&block, Face::PosY, [1, 2]);
    for name in ["grass", "minecraft:oak_leaves", "water"] {
        assert_eq!(top(block(name)), [60, 120, 30, 200]);
        assert_eq!(top(block(name).with_tint([100, 200, 50])), [40, 80, 20, 200]);
    }
    assert_eq!(top(block("minecraft:kelp").with_kind(BlockKind::Liquid)), [60, 120, 30, 200]);
    assert_eq!(top(block("stone")), [102, 102, 102, 200]);
    assert_eq!(top(block("cherry_leaves").with_tint([9; 3])), [1, 2, 101, 255]);
    let grass = block("minecraft:grass_block").with_tint([100, 200, 50]);
    assert_eq!(sample.pixel(&grass, Face::PosX, [3, 7]), [20, 40, 10, 255]);
    assert_eq!(sample.source(&grass, Face::PosX, [3, 8]), "grass_block_side 3,8");
}
