//! The emission and the opacity of imported blocks.

use farvox::Block;
use farvox_worldgen::Void;

use super::{block_at, files::region, import_row, import_states, import_states_into, states::row};
use crate::target::{Folder, Target};

/// Checks what `measure` gives for each state in the lists.
fn check(measure: fn(&Block) -> u8, cases: &[(u8, &str)]) {
    let target = import_states(cases.iter().map(|(_, states)| row(states)));
    for (chunk, (expected, states)) in (0..).zip(cases) {
        for (x, state) in (16 * chunk..).zip(states.split_whitespace()) {
            assert_eq!(measure(block_at(&target, [x, 0, 0])), *expected, "{state}");
        }
    }
}

#[test]
fn brightest_channel_is_the_level_that_the_state_calls_for() {
    check(
        |block| block.emission().into_iter().max().unwrap(),
        &[
            (0, "stone furnace furnace[lit=false] campfire[lit=false] redstone_torch[lit=false]"),
            (0, "candle[candles=4,lit=false] sea_pickle[pickles=2,waterlogged=false] torchflower"),
            (0, "cave_vines[berries=false] respawn_anchor[charges=0] potted_brown_mushroom"),
            (0, "fire_coral light[level=0] mod:unlit_torch mod:oil_lamp[lit=false] mod:vault"),
            (3, "red_candle[candles=1,lit=true] candle_cake[lit=true] respawn_anchor[charges=1]"),
            (4, "light[level=4] trial_spawner[trial_spawner_state=waiting_for_players]"),
            (7, "redstone_wall_torch[facing=east,lit=true] glow_lichen[up=true]"),
            (8, "waxed_weathered_copper_bulb[lit=true]"),
            (9, "deepslate_redstone_ore[lit=true] sea_pickle[pickles=2,waterlogged=true]"),
            (11, "respawn_anchor[charges=3]"),
            (
                12,
                "candle[candles=4,lit=true] candle[candles=200,lit=true] vault[vault_state=active]",
            ),
            (13, "blast_furnace[lit=true] smoker[lit=true]"),
            (14, "wall_torch[facing=west] cave_vines_plant[berries=true] mod:iceTorch"),
            (15, "lava[level=3] redstone_lamp[lit=true] light[level=99] mod:paper_lantern"),
        ],
    );
}

#[test]
fn opacity_is_the_games_whatever_a_block_is_drawn_as() {
    check(
        Block::opacity,
        &[
            (0, "glass oak_slab[type=top] azalea piston[extended=true] decorated_pot oak_shelf"),
            (1, "ice beacon red_shulker_box oak_leaves kelp[age=1] oak_slab[waterlogged=true]"),
            (1, "heavy_core[waterlogged=true] mod:thin_ice"),
            (15, "tinted_glass blue_ice piston[extended=false] bookshelf mod:tool_shelf"),
            (15, "oak_slab[type=double,waterlogged=true] snow[layers=8]"),
        ],
    );
}

#[test]
fn lamp_shines_through_a_carpet_or_scaffolding_but_not_through_a_slab() {
    // Each lies on glowstone, with only stone beside it.
    let covers = ["red_carpet", "moss_carpet", "scaffolding", "oak_slab[type=bottom]"];
    let layers = |cover| {
        let mut cells = vec!["stone"; 512];
        (cells[136], cells[256 + 136]) = ("glowstone", cover);
        row(&cells.join(" "))
    };
    let target = import_states(covers.map(layers));
    let mut probe = target.editor.probe();
    let red = [8, 24, 40, 56].map(|x| probe.light([x, 15, 8].into()).unwrap().colour()[0]);
    assert_eq!(red, [14, 14, 14, 0]);
}

#[test]
fn flames_are_warm_and_soul_flames_are_cold() {
    let target = import_states([row("torch soul_torch")]);
    let [warm, cold] = [0, 1].map(|x| block_at(&target, [x, 0, 0]).emission());
    assert!(warm[0] > warm[2] && cold[0] < cold[2], "{warm:?} {cold:?}");
}

#[test]
fn import_without_states_gives_no_light() {
    let (target, _) = import_row([row("glowstone beacon")]);
    for block in [0, 1].map(|x| block_at(&target, [x, 0, 0])) {
        assert_eq!((block.emission(), block.opacity()), ([0; 3], 15));
    }
}

#[test]
fn users_own_block_lends_its_emission_to_the_states_of_its_name() {
    let mut target = Target::new(Void);
    let own = Block::new("minecraft:lantern", [1, 2, 3]).with_emission([0, 5, 0]);
    target.editor.add_block(own).unwrap();
    let file = region([(0, row("lantern[hanging=true]"))]);
    import_states_into(&mut target, &Folder::new().write("r.0.0.mca", file));
    assert_eq!(block_at(&target, [0, 0, 0]).emission(), [0, 5, 0]);
}
