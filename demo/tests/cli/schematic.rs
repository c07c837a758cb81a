//! `farvox import schematic`.

use std::fs;

use fastnbt::{ByteArray, nbt};

use crate::run::{Folder, fails};

const STAIRS: &str =
    "minecraft:oak_stairs[facing=north,half=top,shape=outer_left,waterlogged=false]";

/// A folder with `a.schem`: stone, air and stairs, from west to east.
fn folder() -> Folder {
    let root = nbt!({
        "Version": 2, "Width": 3_i16, "Height": 1_i16, "Length": 1_i16,
        "Palette": {"minecraft:stone": 0, "minecraft:air": 1, (STAIRS): 2},
        "BlockData": ByteArray::new(vec![0, 1, 2]),
    });
    let folder = Folder::new();
    fs::write(folder.path("a.schem"), fastnbt::to_bytes(&root).unwrap()).unwrap();
    folder
}

#[test]
fn schematic_keeps_its_states_and_is_mirrored_before_it_is_turned() {
    let folder = folder();
    let summary = folder.words("import schematic a.schem --world w --generator flat --at -1,-1,5");
    assert_eq!(summary, "blocks: 2 imported, from -1,-1,5 to 1,-1,5");
    let found = folder.words("query --world w state -1,-1,5 0,-1,5 1,-1,5 2,-1,5");
    assert_eq!(found, format!("minecraft:stone air {STAIRS} grass"));

    let summary =
        folder.words("import schematic a.schem --world w --at 9,~0,0 --mirror x --turn 90");
    assert_eq!(summary, "blocks: 2 imported, from 9,0,0 to 9,0,2");
    let turned = STAIRS.replace("north", "east").replace("left", "right");
    assert_eq!(
        folder.words("query --world w state 9,0,0 9,0,2"),
        format!("{turned} minecraft:stone")
    );
    folder.succeeds("check --world w");
}

#[test]
fn refused_schematic_neither_makes_nor_changes_a_world() {
    let folder = folder();
    fs::write(folder.path("cut.schem"), &folder.read("a.schem")[..40]).unwrap();
    folder.succeeds("edit --world old set 0,0,0 stone");
    let (before, listing) = (folder.read("old"), folder.listing());
    for (status, arguments, word) in [
        (1, "cut.schem --at 0,0,0", "cut.schem"),
        (1, "none.schem --at 0,0,0", "none.schem"),
        (2, "a.schem --at 1073741823,0,0", "edge of the world"),
        (2, "a.schem --at 0,0,1073741823 --turn 270", "edge of the world"),
        (2, "a.schem --at 0,0,0 --turn 45", "0, 90, 180, 270"),
    ] {
        for world in ["old", "new"] {
            let command = format!("import schematic {arguments} --world {world}");
            fails(status, &mut folder.command(&command), &[word]);
        }
    }
    assert!(folder.read("old") == before);
    assert_eq!(folder.listing(), listing);
}
