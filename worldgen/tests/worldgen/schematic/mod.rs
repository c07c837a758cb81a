mod bad_input;
mod files;

use farvox::{
    Edit, Generator, Turn,
    glam::{IVec3, ivec3},
};
use farvox_worldgen::{Flat, ImportError, Schematic, Void};
use fastnbt::{Value, nbt};
use files::*;

use crate::{
    minecraft::files::encoded,
    target::{Folder, Target},
};

fn open(bytes: &[u8]) -> Result<Schematic, ImportError> {
    Schematic::open(Folder::new().write("家 1.bin", bytes))
}

fn pasted(generator: impl Generator, root: &Value, corner: IVec3, turn: Turn) -> Target {
    let mut target = Target::new(generator);
    let schematic = open(&gzip(&encoded(root))).unwrap().with_states(true);
    let patch = schematic.patch(&mut target.editor).unwrap();
    let patch = patch.turned(turn, target.editor.blocks()).unwrap();
    target.editor.edit(Edit::paste(corner, patch)).unwrap();
    target.editor.flush().unwrap();
    target
}

fn states(target: &Target, positions: impl IntoIterator<Item = IVec3>) -> Vec<String> {
    let (mut probe, blocks) = (target.editor.probe(), target.editor.blocks());
    positions.into_iter().map(|at| blocks.get(probe.block(at).unwrap()).unwrap().state()).collect()
}

fn row(length: i32, y: i32) -> impl Iterator<Item = IVec3> {
    (0..length).map(move |x| ivec3(x, y, 0))
}

#[test]
fn every_format_gives_back_random_builds_with_palettes_of_every_width() {
    let mut rng = fastrand::Rng::with_seed(17);
    for kinds in [2, 4, 5, 8, 9, 33, 128, 129, 600] {
        let size = ivec3(rng.i32(3..14), rng.i32(3..40), rng.i32(1..9));
        let build = Build::random(size, kinds, &mut rng);
        for (format, root) in build.in_every_format().iter().enumerate() {
            let plain = open(&encoded(root)).unwrap();
            let count = build.numbers.iter().filter(|&&number| number > 0).count() as u64;
            assert_eq!((plain.size(), plain.block_count()), (size.as_uvec3(), count));
            let corner = ivec3(-5, -20, 30);
            let target = pasted(Flat, root, corner, Turn::NONE);
            let found = states(&target, build.positions().map(|at| at + corner));
            assert!(found == build.states(), "format {format} with {kinds} kinds");
        }
    }
}

#[test]
fn a_patch_for_a_generator_has_the_builds_states_and_makes_a_structure() {
    let build = Build::random(ivec3(5, 4, 7), 9, &mut fastrand::Rng::with_seed(3));
    let (schematic, mut table) = (open(&encoded(&build.sponge(2))).unwrap(), Flat.blocks());
    let patch = schematic.with_states(true).patch_for(&mut table).unwrap();
    let state = |at: IVec3| table.get(patch.get(at.as_uvec3()).unwrap()).unwrap().state();
    assert!(Vec::from_iter(build.positions().map(state)) == build.states());
    farvox_worldgen::Structure::builder(patch).build(&table).unwrap();
}

#[test]
fn side_of_over_32767_is_an_unsigned_short() {
    let build = Build::random(ivec3(40_000, 1, 1), 3, &mut fastrand::Rng::with_seed(1));
    assert_eq!(open(&encoded(&build.sponge(2))).unwrap().size().x, 40_000);
}

#[test]
fn regions_keep_their_places_whichever_way_they_were_marked_and_the_gap_is_left_alone() {
    let mut rng = fastrand::Rng::with_seed(2);
    let [a, b] = [7, 20].map(|kinds| Build::random(ivec3(3, 4, 5), kinds, &mut rng));
    for n in 0..8 {
        let signs = ivec3(n & 1, n >> 1 & 1, n >> 2) * 2 - 1;
        let regions = [a.region(ivec3(-9, 3, 100), signs), b.region(ivec3(-4, 1, 101), -signs)];
        let root = nbt!({"Regions": {"a": regions[0], "b": regions[1]}});
        let target = pasted(Flat, &root, ivec3(0, -50, 0), Turn::NONE);
        assert_eq!(states(&target, a.positions().map(|at| at + ivec3(0, -48, 0))), a.states());
        assert_eq!(states(&target, b.positions().map(|at| at + ivec3(5, -50, 1))), b.states());
        assert_eq!(target.names([ivec3(3, -48, 2), ivec3(0, -50, 0)]), ["stone"; 2]);
    }
}

#[test]
fn air_replaces_the_land_and_structure_void_leaves_it() {
    let build = Build::row(&["minecraft:cave_air", "minecraft:structure_void", "dirt"]);
    for root in build.in_every_format() {
        let target = pasted(Flat, &root, ivec3(0, -9, 0), Turn::NONE);
        assert_eq!(states(&target, row(3, -9)), ["air", "stone", "minecraft:dirt"]);
    }
}

#[test]
fn structure_takes_the_first_of_its_palettes_and_leaves_unlisted_cells_alone() {
    let palettes = ["a:oak", "a:birch"].map(|name| Build::row(&[name]).entries()).to_vec();
    let root =
        nbt!({"size": [2, 1, 1], "palettes": palettes, "blocks": [{"pos": [1, 0, 0], "state": 0}]});
    let target = pasted(Flat, &root, ivec3(0, -9, 0), Turn::NONE);
    assert_eq!(states(&target, row(2, -9)), ["stone", "a:oak"]);
}

#[test]
fn states_are_kept_only_on_request() {
    let root = Build::row(&["minecraft:oak_slab[type=top,waterlogged=false]"]).sponge(2);
    let mut target = Target::new(Void);
    let patch = open(&encoded(&root)).unwrap().patch(&mut target.editor).unwrap();
    let slab = target.editor.blocks().get(patch.get([0; 3].into()).unwrap()).unwrap();
    assert_eq!((&*slab.state(), slab.shape()), ("minecraft:oak_slab", None));

    let target = pasted(Void, &root, IVec3::ZERO, Turn::NONE);
    let slab = target.block(&states(&target, row(1, 0))[0]);
    assert_eq!(slab.collision()[0].min(), [0, 8, 0]);
}

#[test]
fn patch_turns_and_mirrors_into_states_that_the_file_does_not_have() {
    let root = Build::row(&["a:log[axis=x]", "a:lamp[facing=north,side=left]"]).sponge(3);
    let right = pasted(Void, &root, IVec3::ZERO, Turn::RIGHT);
    let found = states(&right, [IVec3::ZERO, IVec3::Z]);
    assert_eq!(found, ["a:log[axis=z]", "a:lamp[facing=east,side=left]"]);
    let mirrored = pasted(Void, &root, IVec3::ZERO, Turn::MIRROR_X);
    assert_eq!(states(&mirrored, row(2, 0)), ["a:lamp[facing=north,side=right]", "a:log[axis=x]"]);
}

#[test]
fn numeric_ids_get_todays_names_across_the_borders_of_sections() {
    let kinds = [(0, 0, "air"), (1, 1, "minecraft:granite"), (35, 14, "minecraft:red_wool")];
    let build = Build::random(ivec3(17, 18, 33), 3, &mut fastrand::Rng::with_seed(3));
    let cells = Vec::from_iter(build.numbers.iter().map(|&number| kinds[number]));
    let (ids, data): (Vec<_>, Vec<_>) = cells.iter().map(|it| (it.0, it.1)).unzip();
    let target = pasted(Void, &mcedit([17, 18, 33], &ids, &data), IVec3::ZERO, Turn::NONE);
    assert!(target.names(build.positions()) == Vec::from_iter(cells.iter().map(|it| it.2)));

    // Only the lower half of a tall plant says which it is.
    let column = |rest: [u8; 2]| [&[0; 15][..], &rest].concat();
    let peony = mcedit([1, 17, 1], &column([175, 175]), &column([5, 8]));
    assert_eq!(pasted(Void, &peony, IVec3::ZERO, Turn::NONE).name(0, 16, 0), "minecraft:peony");
}

#[test]
fn numeric_fences_join_across_sections_and_the_halves_of_a_door_agree() {
    let ids = [&[0; 15][..], &[85, 85, 1, 85]].concat();
    let target = pasted(Void, &mcedit([19, 1, 1], &ids, &[0; 19]), IVec3::ZERO, Turn::NONE);
    let arms = |state: &String| ["west=true", "east=true"].map(|arm| state.contains(arm));
    let found = Vec::from_iter(states(&target, row(19, 0))[15..].iter().map(arms));
    assert_eq!(found, [[false, true], [true, true], [false, false], [true, false]]);

    // The lower half says that it faces south and is open, and the upper that its hinges are right.
    let target = pasted(Void, &mcedit([1, 2, 1], &[64, 64], &[5, 9]), IVec3::ZERO, Turn::NONE);
    for half in states(&target, [IVec3::ZERO, IVec3::Y]) {
        let wanted = ["facing=south", "hinge=right", "open=true"];
        assert!(wanted.iter().all(|property| half.contains(property)), "{half}");
    }
}

#[test]
fn high_bits_of_ids_are_read_in_the_order_of_their_writer() {
    let root = with(mcedit([2, 1, 1], &[1, 1], &[0, 0]), "AddBlocks", bytes([0x12]));
    let names = |root: Value| pasted(Void, &root, IVec3::ZERO, Turn::NONE).names(row(2, 0));
    let mapped = with(root.clone(), "SchematicaMapping", nbt!({"mod:ore": 257_i16}));
    assert_eq!(names(mapped), ["mod:ore", "numeric:513_0"]);
    assert_eq!(names(with(root, "WEOffsetX", nbt!(0))), ["numeric:513_0", "numeric:257_0"]);
}
