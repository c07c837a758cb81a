//! The world that was saved in format 2. It must open for ever.

use std::path::Path;

use farvox::glam::{IVec3, ivec3};
use farvox::{Block, Edit, Editor, Family, Generator, Level, NodePos, Preset, Probe, Save};
use farvox_jobs::Pool;
use farvox_worldgen::Terrain;

const CHEST: IVec3 = ivec3(5, 3001, 5);
const KEPT: IVec3 = ivec3(320, -96, 320);
/// Boxes and their blocks; a later one wins. The thin floor makes fractions, and the lamp makes glows.
const BUILT: [([i32; 3], [i32; 3], &str); 5] = [
    ([-40, 3000, -8], [23, 3000, 39], "stone"),
    ([100, -90, 100], [107, 200, 105], "air"),
    ([-1, 3001, 2], [-1, 3001, 2], "mod:lamp"),
    ([0, 3001, 0], [3, 3001, 0], "mod:stairs[facing=east,half=top]"),
    ([5, 3001, 5], [5, 3001, 5], "mod:slab"),
];

fn lamp() -> Block {
    Block::new("mod:lamp", [250, 220, 90]).with_emission([15, 9, 3])
}

fn families() -> [Family; 2] {
    [(Preset::Stairs, "mod:stairs"), (Preset::Slab, "mod:slab")]
        .map(|(preset, name)| Family::of(preset, Block::new(name, [9, 8, 7])))
}

fn build(path: &Path, pool: &Pool) {
    let mut editor =
        Editor::open(Terrain::new(42), Some(Save::create(path).unwrap()), pool).unwrap();
    editor.add_block(lamp()).unwrap();
    families().iter().for_each(|family| _ = editor.add_family(family).unwrap());
    let fills = BUILT.map(|(low, high, state)| {
        Edit::fill(low.into(), high.into(), editor.blocks().parse(state).unwrap())
    });
    let data = [
        Edit::block_bytes(CHEST, *b"a chest"),
        Edit::chunk_bytes(NodePos::new(Level::FULL, CHEST >> 5), *b"a creature"),
    ];
    for edit in fills.into_iter().chain(data).chain([Edit::keep(KEPT, KEPT)]) {
        editor.edit(edit).unwrap();
    }
    editor.set_attachment("note", *b"kept for ever").unwrap();
    editor.flush().unwrap();
}

fn check(path: &Path, pool: &Pool) {
    let (save, terrain) = (Save::open(path).unwrap(), Terrain::new(42));
    assert_eq!(save.identity(), Some(&terrain.identity()));
    assert_eq!(save.attachment("note"), Ok(Some(b"kept for ever".into())));
    let mut editor = Editor::open(terrain.clone(), Some(save), pool).unwrap();
    let id = |state| editor.blocks().parse(state).unwrap();
    for block in families().iter().flat_map(|it| it.states().unwrap()).chain([lamp()]) {
        assert!(editor.blocks().iter().any(|it| *it.1 == block), "{block:?}");
    }

    let (mut saved, mut generated) = (editor.probe(), Probe::new(terrain));
    let built = BUILT.map(|(low, high, state)| (IVec3::from(low), IVec3::from(high), id(state)));
    for (low, high) in built.iter().map(|it| (it.0, it.1)).chain([(KEPT, KEPT + 31)]) {
        let size = high - low + 3;
        for n in 0..size.element_product() {
            let at = low - 1 + ivec3(n % size.x, n / size.x / size.z, n / size.x % size.z);
            let last = built.iter().rfind(|it| at.cmpge(it.0).all() && at.cmple(it.1).all());
            assert_eq!(
                saved.block(at),
                last.map_or_else(|| generated.block(at), |it| Ok(it.2)),
                "{at}"
            );
        }
    }
    assert_eq!(saved.block_bytes(CHEST).unwrap(), b"a chest");
    assert_eq!(saved.chunk_bytes(NodePos::new(Level::FULL, CHEST >> 5)).unwrap(), b"a creature");
    assert!(saved.edited_chunks().unwrap().contains(&NodePos::new(Level::FULL, KEPT >> 5)));

    // This holds the saved levels, fractions and glows against those that are derived today.
    assert_eq!(editor.check(), Ok(Vec::new()));
    editor.edit(Edit::sphere(ivec3(0, 3000, 0), 30, farvox::BlockId::AIR)).unwrap();
    assert_eq!(editor.check(), Ok(Vec::new()));
}

#[test]
fn the_world_of_format_2_holds_all_that_a_new_one_of_its_recipe_does() {
    let (folder, pool) = (tempfile::tempdir().unwrap(), Pool::builder().build().unwrap());
    let [old, new] = ["old", "new"].map(|name| folder.path().join(name));
    build(&new, &pool);
    check(&new, &pool);
    std::fs::write(&old, include_bytes!("worlds/format-2.farvox")).unwrap();
    check(&old, &pool);
}
