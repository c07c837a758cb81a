//! States, and the shapes that they get.

use std::ops::ControlFlow;

use farvox::{Block, BlockKind, Editor, Face, Preset, Save};
use farvox_worldgen::{ImportErrorKind, MinecraftWorld, Void};
use fastnbt::{Value, nbt};

use super::{block_at, files::*, import_into, import_row, import_states, import_states_into};
use crate::target::{Folder, Target, fuzz_rounds, mutate};

/// A chunk whose blocks go through `palette` in turn.
fn chunk_of(palette: Vec<Value>) -> Value {
    let indices = Vec::from_iter((0..4096).map(|cell| cell % palette.len()));
    let states = nbt!({"data": pack(&indices, palette.len(), false), "palette": palette});
    chunk("full", vec![nbt!({"Y": 0_i8, "block_states": states})])
}

/// The same, from the texts of states that white space divides.
pub fn row(states: &str) -> Stored {
    let entry = |text: &str| {
        let (name, list) = text.trim_end_matches(']').split_once('[').unwrap_or((text, ""));
        let pairs = list.split(',').filter_map(|pair| pair.split_once('='));
        let properties = pairs.map(|(key, value)| (key.into(), nbt!(value))).collect();
        nbt!({"Name": name, "Properties": Value::Compound(properties)})
    };
    stored(&chunk_of(states.split_whitespace().map(entry).collect()))
}

fn blocks<const N: usize>(states: &str) -> [Block; N] {
    let target = import_states([row(states)]);
    std::array::from_fn(|n| block_at(&target, [n as i32 % 16, 0, n as i32 / 16]).clone())
}

#[test]
fn state_is_read_from_every_form_of_entry() {
    let slab = nbt!({"id": "minecraft:oak_slab", "properties": {"type": "top"}});
    let palettes = [
        vec![nbt!("air"), nbt!("oak_slab[ type = top ]")],
        vec![nbt!({"": "air"}), slab.clone()],
        vec![nbt!({"id": "air"}), nbt!({"": slab})],
        vec![nbt!({"Name": "air"}), nbt!({"Name": "oak_slab", "Properties": {"type": "top"}})],
    ];
    let target = import_states(palettes.map(|palette| stored(&chunk_of(palette))));
    for x in [0, 16, 32, 48] {
        assert_eq!(block_at(&target, [x, 0, 0]).state(), "air");
        assert_eq!(block_at(&target, [x + 1, 0, 0]).state(), "minecraft:oak_slab[type=top]");
    }
}

#[test]
fn states_are_dropped_unless_asked_for() {
    let (target, _) = import_row([row("oak_slab[type=top] oak_slab[type=bottom] water[level=3]")]);
    let table = Vec::from_iter(target.editor.blocks().iter().map(|(_, block)| block.state()));
    assert_eq!(
        table[Target::new(Void).editor.blocks().iter().len()..],
        ["minecraft:oak_slab", "minecraft:water"]
    );
    assert_eq!(target.block("minecraft:oak_slab").shape(), None);
}

#[test]
fn names_get_the_presets_that_they_call_for() {
    use Preset::*;
    for (preset, names) in [
        (Some(Torch), "torch wall_torch soul_wall_torch redstone_torch[lit=true] mod:ice_torch"),
        (Some(Wall), "brick_wall mod:marble_wall"),
        (Some(Pane), "iron_bars red_stained_glass_pane"),
        (Some(Layer), "snow"),
        (Some(Carpet), "moss_carpet red_carpet"),
        (Some(Lantern), "lantern soul_lantern"),
        (Some(Gate), "oak_fence_gate"),
        (Some(Trapdoor), "iron_trapdoor"),
        (None, "sea_lantern jack_o_lantern oak_wall_sign snow_block powder_snow torchflower"),
        (None, "end_gateway red_wall_banner mod:oak_vertical_slab[type=north] mod:firewall"),
    ] {
        let target = import_states([row(names)]);
        for (x, name) in (0..).zip(names.split(' ')) {
            assert_eq!(block_at(&target, [x, 0, 0]).preset(), preset, "{name}");
        }
    }
}

#[test]
fn whole_family_comes_with_one_state_and_has_the_games_default() {
    let door = "mod:fir_door[facing=east,half=upper,hinge=right,open=true,powered=true]";
    let target = import_states([row(&format!("{door} oak_log[axis=x] wall_torch[facing=west]"))]);
    let table = target.editor.blocks();
    assert_eq!(block_at(&target, [0, 0, 0]).state(), door);
    assert_eq!(table.states("mod:fir_door").count(), 64);
    let default = "mod:fir_door[facing=north,half=lower,hinge=left,open=false,powered=false]";
    assert_eq!(target.block("mod:fir_door").state(), default);
    assert_eq!(target.block("minecraft:oak_log").property("axis"), Some("y"));
    assert_eq!(table.states("minecraft:wall_torch").count(), 4);
}

#[test]
fn missing_properties_are_filled_in_only_for_the_games_blocks_and_old_walls_are_updated() {
    let found =
        blocks("oak_stairs[half=top] mod:fire_wall[hot=yes] brick_wall[east=true,west=false]");
    assert_eq!(
        found.map(|block| block.state()),
        [
            "minecraft:oak_stairs[facing=north,half=top,shape=straight]",
            "mod:fire_wall[hot=yes]",
            "minecraft:brick_wall[east=low,north=none,south=none,up=true,west=none]",
        ]
    );
}

#[test]
fn liquids_have_levels_and_logs_have_ends() {
    let liquids =
        blocks("water[level=0] water[level=1] water[level=7] water[level=9] lava[level=4]");
    assert_eq!(liquids.map(|block| block.liquid_height()), [16, 14, 2, 16, 8]);
    let [upright, lying] = blocks("oak_log[axis=y] oak_log[axis=z]");
    assert_ne!(upright.colour(Face::PosY), upright.colour(Face::NegZ));
    assert_eq!(lying.colour(Face::NegZ), upright.colour(Face::PosY));
    assert_eq!(lying.colour(Face::PosY), upright.colour(Face::NegZ));
}

#[test]
fn waterlogged_blocks_and_water_plants_stand_in_water() {
    let wet = "oak_slab[waterlogged=true] kelp[age=3] seagrass chest[waterlogged=true]";
    let dry = "oak_slab[waterlogged=false] oak_slab[type=double,waterlogged=true] poppy";
    let target = import_states([row(&format!("{wet} {dry}"))]);
    let (table, mut probe) = (target.editor.blocks(), target.editor.probe());
    let water = table.find("minecraft:water[level=0]");
    let liquids = (0..7).map(|x| table.liquid_in(probe.block([x, 0, 0].into()).unwrap()));
    assert_eq!(Vec::from_iter(liquids), [water, water, water, water, None, None, None]);
}

#[test]
fn things_with_no_preset_have_shapes_on_the_side_that_they_say() {
    let [path, sign, button, vine, bare_vine, pot] = blocks(
        "dirt_path oak_wall_sign[facing=east] stone_button[face=ceiling,facing=west] \
         vine[south=true] vine[south=false] potted_poppy",
    );
    let boxes = |block: &Block| block.shape().unwrap().boxes().to_vec();
    assert_eq!((path.kind(), path.collision()[0].max()), (BlockKind::Opaque, [16, 15, 16]));
    assert!(boxes(&sign).iter().all(|it| it.max()[0] <= 2) && !sign.is_solid());
    assert!(boxes(&button).iter().all(|it| it.min()[1] >= 14) && !button.is_solid());
    assert!(boxes(&vine).iter().all(|it| it.min()[2] >= 15) && vine.is_vegetation());
    assert_eq!((bare_vine.shape(), bare_vine.kind()), (None, BlockKind::Plant));
    assert!(pot.is_solid() && boxes(&pot).iter().all(|it| it.min()[0] >= 5));
}

#[test]
fn users_own_block_lends_its_look_to_the_states_of_its_name() {
    let mut target = Target::new(Void);
    let own = ["minecraft:oak_slab", "minecraft:red_carpet"].map(|it| Block::new(it, [1, 2, 3]));
    own.iter().for_each(|block| _ = target.editor.add_block(block.clone()).unwrap());
    let file = region([(0, row("oak_slab[type=top] red_carpet"))]);
    import_states_into(&mut target, &Folder::new().write("r.0.0.mca", file));
    let slab = block_at(&target, [0, 0, 0]);
    assert_eq!((slab.colour(Face::PosY), slab.collision()[0].min()), ([1, 2, 3], [0, 8, 0]));
    assert_eq!(block_at(&target, [1, 0, 0]), &own[1]);
}

#[test]
fn importing_again_with_states_gives_what_a_first_import_would() {
    const STATES: &str =
        "oak_slab[type=top] red_carpet torch seagrass lantern[hanging=true] beacon";
    let folder = Folder::new();
    let path = folder.write("r.0.0.mca", region([(0, row(STATES))]));
    let open = || {
        let (pool, save) =
            (Target::new(Void).pool, Save::open_or_create(folder.path("w")).unwrap());
        Target { editor: Editor::open(Void, Some(save), &pool).unwrap(), pool }
    };
    import_into(&mut open(), &path);
    let mut target = open();
    import_states_into(&mut target, &path);
    let found: [Block; 6] = std::array::from_fn(|x| block_at(&target, [x as i32, 0, 0]).clone());
    assert_eq!(found, blocks(STATES));
}

#[test]
fn import_with_states_keeps_the_levels_of_an_earlier_one_sound() {
    let (folder, names) =
        (Folder::new(), ["kelp_plant", "seagrass", "mod:ash_layer", "red_carpet"]);
    let open = || {
        let (pool, save) =
            (Target::new(Void).pool, Save::open_or_create(folder.path("w")).unwrap());
        Target { editor: Editor::open(Void, Some(save), &pool).unwrap(), pool }
    };
    let chunks = || (0..).zip(names.map(row));
    import_into(&mut open(), &folder.write("r.0.0.mca", region(chunks())));
    let mut target = open();
    import_states_into(&mut target, &folder.write("r.4.0.mca", region(chunks())));
    assert_eq!(target.editor.check(), Ok(Vec::new()));
    assert_eq!(block_at(&target, [48, 0, 0]).preset(), Some(Preset::Carpet));
}

#[test]
fn import_is_resumed_only_with_the_same_setting() {
    let folder = Folder::new();
    let file = region([0, 20].map(|number| (number, row("oak_slab[type=top] stone"))));
    let source = MinecraftWorld::open(folder.write("r.0.0.mca", file)).unwrap();
    for (before, after) in [(false, true), (true, false), (true, true)] {
        let mut target = Target::new(Void);
        let [first, second] = [before, after].map(|it| source.clone().with_states(it));
        first.import(&mut target.editor, &target.pool, |_| ControlFlow::Break(())).unwrap();
        let report = second.resume(&mut target.editor, &target.pool, |_| ControlFlow::Continue(()));
        assert_eq!(report.unwrap().resumed(), u64::from(before == after));
        for x in [0, 320] {
            assert_eq!(block_at(&target, [x, 0, 0]).property("type") == Some("top"), after);
        }
    }
}

#[test]
fn nearly_full_table_gets_only_the_states_that_are_met_and_the_check_counts_them() {
    let folder = Folder::new();
    let file = region([(0, row("oak_slab[type=top] oak_slab[type=double] a:b[c=1] a:b[c=2]"))]);
    let source = MinecraftWorld::open(folder.write("r.0.0.mca", file)).unwrap();
    let mut target = Target::new(Void);
    let first = target.editor.blocks().iter().len();
    for n in first..65_536 - 4 {
        target.editor.add_block(Block::new(n.to_string(), [0; 3])).unwrap();
    }
    let check = |target: &Target, keeps_states| {
        let checked =
            source.clone().with_states(keeps_states).check_room(&target.editor, &target.pool);
        checked.map_err(|error| error.kind())
    };
    assert_eq!(check(&target, true), Ok(()));
    target.editor.add_block(Block::new("one_more", [0; 3])).unwrap();
    assert_eq!(
        (check(&target, true), check(&target, false)),
        (Err(ImportErrorKind::World), Ok(()))
    );
}

#[test]
fn chunk_with_a_state_that_cannot_be_kept_is_damaged() {
    let many = Vec::from_iter((0..33).map(|n| format!("k{n}=v"))).join(",");
    for (text, cause) in [
        ("a[b=c d]", "a property's key or value"),
        ("a[b=]", "a property's key or value"),
        ("a[b]", "NAME[key=value,...]"),
        ("a[b=c", "NAME[key=value,...]"),
        (&format!("a[{many}]"), "more than 32 properties"),
    ] {
        let file = region([(0, stored(&chunk_of(vec![nbt!(text)]))), (1, slab_of("stone"))]);
        let mut target = Target::new(Void);
        let report = import_states_into(&mut target, &Folder::new().write("r.0.0.mca", file));
        assert!(report.damage()[0].to_string().contains(cause), "{text}: {:?}", report.damage());
        assert_eq!([target.name(0, 0, 0), target.name(16, 0, 0)], ["air", "minecraft:stone"]);
    }
}

#[test]
fn spoilt_states_and_biomes_are_imported_or_reported() {
    let texts = "rail[shape=ascending_east] oak_sign[rotation=15] composter[level=8] \
        water[level=7] snow[layers=3] cauldron[level=3] oak_leaves[waterlogged=true]";
    let palette = Vec::from_iter(texts.split(' ').map(|text| nbt!({"": text})));
    let biomes = nbt!({"palette": ["desert", "swamp", "mod:x"], "data": [L; 0x24, 0x1111]});
    let sections = (0..).zip(palette).map(|(y, entry): (i8, _)| {
        nbt!({"Y": y, "block_states": {"palette": [entry]}, "biomes": biomes})
    });
    let sound = encoded(&chunk("full", sections.collect()));
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..fuzz_rounds(1) {
        let spoilt = (1..512).map(|number| (number, compress(3, &mutate(&sound, &mut rng))));
        let file = region(spoilt.chain([(0, compress(3, &sound))]));
        let report =
            import_states_into(&mut Target::new(Void), &Folder::new().write("r.0.0.mca", file));
        assert!(report.imported() > 20 && report.damage().len() > 20, "{}", report.imported());
    }
}
