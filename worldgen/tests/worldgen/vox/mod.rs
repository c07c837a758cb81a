mod files;
mod shapes;

use farvox::{
    BlockKind, Face, Generator, WORLD_LIMIT,
    glam::{IVec3, Mat3, Vec3, ivec3, uvec3, vec3},
};
use farvox_worldgen::{Flat, ImportError, ImportErrorKind::*, Void, VoxScene};
use files::*;

use crate::target::{Folder, Target, fuzz_rounds, mutate};

fn open(bytes: &[u8]) -> Result<VoxScene, ImportError> {
    VoxScene::open(Folder::new().write("模型 1.VOX", bytes))
}

fn import(generator: impl Generator, chunks: &[Vec<u8>], corner: IVec3) -> Target {
    let mut target = Target::new(generator);
    open(&file(chunks)).unwrap().import(&mut target.editor, corner).unwrap();
    target
}

fn dot() -> Vec<u8> {
    model([1; 3], &[[0, 0, 0, 1]])
}

#[test]
fn model_is_upright_and_not_mirrored_and_leaves_its_gaps_alone() {
    let arms = model([9; 3], &[[1, 1, 1, 1], [3, 1, 1, 2], [1, 4, 1, 3], [1, 1, 5, 255]]);
    let target = import(Flat, &[arms, palette()], ivec3(-1, -2, 30));
    let found =
        target.names([[-1, -2, 33], [1, -2, 33], [-1, -2, 30], [-1, 2, 33]].map(IVec3::from));
    assert_eq!(found, ["vox:000001", "vox:000002", "vox:000003", "vox:0000ff"]);
    assert_eq!(target.names([-2, -1, 0].map(|y| ivec3(0, y, 32))), ["stone", "grass", "air"]);
}

#[test]
fn a_patch_for_a_generator_has_the_blocks_of_an_import() {
    let chunks =
        [model([9; 3], &[[1, 1, 1, 1], [3, 1, 1, 2], [1, 4, 1, 3], [1, 1, 5, 255]]), palette()];
    let (target, mut table) = (import(Void, &chunks, IVec3::ZERO), Flat.blocks());
    let patch = open(&file(&chunks)).unwrap().patch_for(&mut table).unwrap();
    assert_eq!(patch.size(), uvec3(3, 5, 4));
    for at in (0..60).map(|n| uvec3(n % 3, n / 3 % 5, n / 15)) {
        let name = patch.get(at).map_or("air", |id| table.get(id).unwrap().name());
        assert_eq!(target.names([at.as_ivec3()]), [name]);
        assert_ne!(patch.get(at), Some(farvox::BlockId::AIR));
    }
}

#[test]
fn default_palette_is_that_of_the_specification() {
    let row = model([4, 1, 1], &[[0, 0, 0, 1], [1, 0, 0, 2], [2, 0, 0, 216], [3, 0, 0, 255]]);
    let glass = chunk("MATL", &[words(&[2]), dict(&[("_type", "_glass")])]);
    let target = import(Void, &[row, glass], IVec3::ZERO);
    let found = target.names((0..4).map(|x| ivec3(x, 0, 0)));
    assert_eq!(found, ["vox:ffffff", "vox:ffffcc_glass", "vox:ee0000", "vox:111111"]);
    assert_eq!(target.block("vox:ee0000").colour(Face::PosX), [0xee, 0, 0]);
    assert_eq!(target.block("vox:ffffcc_glass").kind(), BlockKind::Translucent);
}

#[test]
fn nested_rotations_of_odd_and_even_models_agree_with_matrices() {
    let valid =
        Vec::from_iter((0..128).filter(|r| r & 3 != r >> 2 & 3 && r & 3 < 3 && r & 12 < 12));
    let matrix =
        |byte| Mat3::from_cols_array_2d(&dot_vox::Rotation::from_byte(byte).to_cols_array_2d());
    let mut rng = fastrand::Rng::with_seed(1);
    let mut target = Target::new(Void);
    for (n, &inner) in (0..).zip(&valid) {
        let outer = valid[rng.usize(..48)];
        let size = [0; 3].map(|_| rng.u8(2..6));
        let [x, y, z] = size.map(|along| along - 1);
        let voxels = [[0, 0, 0, 2], [x, 0, 0, 3], [0, y, 0, 4], [0, 0, z, 5]];
        let scene = file(&[
            dot(),
            model(size.map(i32::from), &voxels),
            palette(),
            transform(0, 1, -1, &[], &[]),
            group(1, &[7, 2]),
            // Out of order, and with a gap in the ids.
            shape(7, 0),
            transform(2, 3, 0, &[], &[("_r", &outer.to_string()), ("_t", "20 -3 5")]),
            group(3, &[4]),
            transform(4, 5, 0, &[], &[("_r", &inner.to_string()), ("_t", "1 2 -7")]),
            shape(5, 1),
        ]);
        let pivot = Vec3::from(size.map(|along| f32::from(along / 2)));
        let centres = voxels.map(|[x, y, z, _]| {
            let local = Vec3::from([x, y, z].map(f32::from)) + 0.5 - pivot;
            matrix(outer) * (matrix(inner) * local + vec3(1.0, 2.0, -7.0)) + vec3(20.0, -3.0, 5.0)
        });
        let upright = |at: Vec3| vec3(at.x, at.z, -at.y).floor().as_ivec3();
        let blocks = Vec::from_iter([Vec3::splat(0.5)].into_iter().chain(centres).map(upright));
        let (min, corner) = (blocks.iter().fold(IVec3::MAX, |a, &b| a.min(b)), ivec3(50 * n, 0, 0));
        open(&scene).unwrap().import(&mut target.editor, corner).unwrap();
        let found = target.names(blocks.iter().map(|block| block - min + corner));
        assert_eq!(found, [1, 2, 3, 4, 5].map(|n| format!("vox:00000{n}")), "{outer} {inner}");
    }
}

#[test]
fn hidden_nodes_and_layers_are_left_out() {
    let scene = open(&file(&[
        dot(),
        group(0, &[1, 2, 3, 4]),
        transform(1, 9, 0, &[], &[]),
        transform(2, 9, 0, &[("_hidden", "1")], &[("_t", "50 0 0")]),
        transform(3, 9, 5, &[], &[("_t", "0 50 0")]),
        transform(4, 9, 0, &[("_hidden", "0")], &[("_t", "0 0 3")]),
        shape(9, 0),
        layer(5, "1"),
        layer(0, "0"),
    ]));
    let scene = scene.unwrap();
    assert_eq!((scene.size(), scene.voxel_count()), (uvec3(1, 4, 1), 2));
}

#[test]
fn later_frames_are_counted_as_left_out() {
    let scene = open(&file(&[dot(), dot(), dot()])).unwrap();
    assert_eq!((scene.voxel_count(), scene.models_left_out()), (1, 2));
}

#[test]
fn name_need_not_be_utf_8() {
    let mut bytes = file(&[dot(), transform(0, 1, 0, &[("_name", "T~r")], &[]), shape(1, 0)]);
    let umlaut = bytes.windows(3).position(|name| name == b"T~r").unwrap() + 1;
    bytes[umlaut] = 0xfc;
    assert_eq!(open(&bytes).unwrap().voxel_count(), 1);
}

#[test]
fn scene_past_the_edge_of_the_world_changes_nothing() {
    let scene = open(&file(&[model([2; 3], &[[0, 0, 0, 1], [1, 0, 0, 1]])])).unwrap();
    let mut target = Target::new(Void);
    let error = scene.import(&mut target.editor, ivec3(WORLD_LIMIT, 0, 0)).unwrap_err();
    assert_eq!((error.kind(), target.editor.blocks().find("vox:ffffff")), (TooLarge, None));
    scene.import(&mut target.editor, ivec3(WORLD_LIMIT - 1, 0, 0)).unwrap();
    assert_eq!(target.name(WORLD_LIMIT, 0, 0), "vox:ffffff");
}

#[test]
fn bad_files_are_refused_with_the_reason() {
    let with = |chunks: &[Vec<u8>]| file(&[dot(), chunks.concat()]);
    let moved = |frame| with(&[group(0, &[1, 2]), transform(1, 2, 0, &[], frame), shape(2, 0)]);
    let doubling = |depth| (0..depth).flat_map(|id| group(id, &[id + 1; 2])).collect();
    let nested = (0..100_000).rev().flat_map(|n| [b"MAIN".to_vec(), words(&[0, 12 * n])].concat());
    let solid = Vec::from_iter((0..4096).map(|n: u16| [n as u8, (n >> 8) as u8, 0, 1]));
    let claims = [chunk("SIZE", &[words(&[1; 3])]), chunk("XYZI", &[words(&[i32::MAX])])];
    for (bytes, kind, why) in [
        (Vec::new(), WrongFormat, "not a MagicaVoxel"),
        (with(&[])[..50].to_vec(), Damaged, "truncated"),
        (file(&[nested.collect()]), Damaged, "nested"),
        (with(&claims), Damaged, "fewer voxels than it claims"),
        (file(&[model([1, i32::MAX, 1], &[])]), TooLarge, "256 voxels wide"),
        (file(&[model([2; 3], &[[2, 0, 0, 1]])]), Damaged, "outside its model"),
        (with(&[chunk("RGBA", &[vec![0; 8]])]), Damaged, "palette"),
        (with(&[chunk("nGRP", &[words(&[0, 0, i32::MAX])])]), Damaged, "unreadable"),
        (with(&[group(0, &[1]), transform(1, 0, 0, &[], &[])]), Damaged, "cycle"),
        (with(&[group(0, &[1])]), Damaged, "node is missing"),
        (with(&[shape(0, 1)]), Damaged, "model is missing"),
        (moved(&[("_r", "0")]), Damaged, "rotation"),
        (moved(&[("_t", "1 x")]), Damaged, "translation"),
        (moved(&[("_t", "2147483647 0 0")]), TooLarge, "wide"),
        (with(&[doubling(60), group(60, &[])]), TooLarge, "million nodes"),
        (file(&[model([256; 3], &solid), doubling(17), shape(17, 0)]), TooLarge, "2^28 voxels"),
        (with(&[transform(0, 1, 0, &[("_hidden", "1")], &[]), shape(1, 0)]), Empty, "no visible"),
    ] {
        let error = open(&bytes).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(why), "{why}: {error:?}");
    }
}

#[test]
fn mutated_files_never_panic() {
    let sound = file(&[
        model([3, 4, 200], &[[0, 0, 0, 255], [2, 3, 199, 0]]),
        dot(),
        transform(0, 1, -1, &[], &[]),
        group(1, &[2, 4]),
        transform(2, 3, 0, &[("_name", "a")], &[("_r", "105"), ("_t", "-1 20 3")]),
        shape(3, 0),
        shape(4, 1),
        layer(0, "0"),
        chunk("MATL", &[words(&[1]), dict(&[("_type", "_glass")])]),
    ]);
    let (folder, mut target, mut opened) = (Folder::new(), Target::new(Void), 0);
    let rounds = 1000 * fuzz_rounds(2);
    for seed in 0..rounds {
        let bytes = mutate(&sound, &mut fastrand::Rng::with_seed(seed));
        if let Ok(scene) = VoxScene::open(folder.write("a.vox", bytes)) {
            scene.import(&mut target.editor, IVec3::ZERO).unwrap();
            opened += 1;
        }
    }
    assert!((rounds / 50..rounds / 2).contains(&opened), "{opened}");
}

#[test]
fn refusal_of_the_world_is_the_errors_source() {
    let (folder, pool) = (Folder::new(), farvox_jobs::Pool::builder().build().unwrap());
    let (path, land) = (folder.path("w"), Void);
    drop(farvox::Editor::open(land, Some(farvox::Save::create(&path).unwrap()), &pool));
    let save = farvox::Save::open_read_only(&path).unwrap();
    let mut editor = farvox::Editor::open(land, Some(save), &pool).unwrap();
    let error = open(&file(&[dot()])).unwrap().import(&mut editor, IVec3::ZERO).unwrap_err();
    let source = std::error::Error::source(&error).and_then(|source| source.downcast_ref());
    assert!(matches!(source, Some(farvox::Error::Save(_))), "{error:?}");
}

#[test]
fn scene_whose_colours_do_not_all_fit_the_table_changes_nothing() {
    let mut target = Target::new(Void);
    let known = target.editor.blocks().iter().len();
    for n in known..65_535 {
        target.editor.add_block(farvox::Block::new(format!("a:{n}"), [0; 3])).unwrap();
    }
    let scene = file(&[
        dot(),
        model([1; 3], &[[0, 0, 0, 2]]),
        transform(0, 1, -1, &[], &[]),
        group(1, &[2, 3]),
        shape(2, 0),
        shape(3, 1),
        palette(),
    ]);
    let error = open(&scene).unwrap().import(&mut target.editor, IVec3::ZERO).unwrap_err();
    assert_eq!((error.kind(), target.name(0, 0, 0)), (World, "air".into()));
    assert_eq!(target.editor.blocks().find("vox:000001"), None);
}
