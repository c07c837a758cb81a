//! States and shapes in `farvox edit` and `query`, and the demo's own blocks.

use std::collections::HashSet;

use farvox::{Block, Editor, Save};
use farvox_jobs::Pool;
use farvox_worldgen::Void;

use crate::{run::*, upgrade};

/// A folder whose `void` world `w` a program made, with these blocks of its own.
fn made_with(blocks: impl IntoIterator<Item = Block>) -> Folder {
    let (folder, pool) = (Folder::new(), Pool::builder().build().unwrap());
    let save = Save::create(folder.path("w")).unwrap();
    let mut editor = Editor::open(Void, Some(save), &pool).unwrap();
    blocks.into_iter().for_each(|block| _ = editor.add_block(block).unwrap());
    editor.flush().unwrap();
    folder
}

#[test]
fn states_are_set_by_their_text_and_read_back_with_their_shapes() {
    let lines = b"set 1,0,0 oak_stairs[half=top, facing=east]\nset 2,0,0 torch\n\
        fill 3,0,0 4,0,0 oak_fence\nset 5,0,0 red_lamp\nset 6,0,0 oak_stairs[half=top,facing=east]";
    for feed in [Folder::fed, Folder::piped] {
        let folder = Folder::new();
        folder.succeeds("edit --world w --generator flat set 0,0,0 stone_slab[type=top]");
        ends_with(0, &mut feed(&folder, "edit --world w -", lines));
        let ask = |what, at| folder.words(&format!("query {what} --world w {at}"));
        assert_eq!(ask("block", "0,0,0 1,0,0"), "stone_slab oak_stairs");
        assert_eq!(ask("state", "0,0,0 2,0,0 0,-1,0"), "stone_slab[type=top] torch grass");
        for at in ["1,0,0", "6,0,0"] {
            let stairs = "oak_stairs[facing=east,half=top,shape=straight,waterlogged=false]";
            assert_eq!(ask("state", at), stairs);
        }
        assert_eq!(
            ask("shape", "0,0,0 2,0,0 4,0,0 5,0,0 0,9,0"),
            "[[0,0.5,0,1,1,1]] [] [[0.375,0,0.375,0.625,1.5,0.625]] [[0,0,0,1,1,1]] []"
        );
        folder.succeeds("check --world w");
    }
}

#[test]
fn every_listed_name_is_listed_once_and_can_be_set() {
    for generator in ["flat", "terrain", "void"] {
        let folder = Folder::new();
        let listed = folder.succeeds(&format!("query names --generator {generator}"));
        let names = Vec::from_iter(listed.lines());
        assert_eq!(HashSet::<&&str>::from_iter(&names).len(), names.len());
        let promised = ["torch", "red_lamp", "green_lamp", "blue_lamp", "stone_slab"];
        assert!(promised.iter().all(|name| names.contains(name)), "{listed}");

        let places = Vec::from_iter((0..names.len()).map(|x| format!("{x},9000,0")));
        let lines = places.iter().zip(&names).map(|(at, name)| format!("set {at} {name}\n"));
        let edit = format!("edit --world w --generator {generator} -");
        ends_with(0, &mut folder.fed(&edit, String::from_iter(lines).as_bytes()));
        assert_eq!(folder.succeeds(&format!("query block --world w {}", places.join(" "))), listed);
        assert_eq!(folder.succeeds("query names --world w"), listed);
    }
}

#[test]
fn bad_state_lists_the_valid_ones_and_changes_neither_a_new_nor_an_old_format() {
    for folder in [made_with([]), upgrade::with_old_world("terrain")] {
        let before = folder.read("w");
        for (edit, words) in [
            ("set 0,0,0 stone_slab[type=side]", &["\"side\"", "bottom, top"][..]),
            ("set 0,0,0 oak_door[ajar=true]", &["\"ajar\"", "facing, half, hinge, open"]),
            ("set 0,0,0 red_lamp[lit=true]", &["\"lit\"", "none"]),
            ("set 0,0,0 stone_slob[type=top]", &["`stone_slab`"]),
            ("set 0,0,0 stone_slab[type=top", &["NAME[key=value,...]"]),
            ("fill 0,0,0 9999,9999,9999 red_lamp", &["chunks"]),
        ] {
            fails(1, &mut folder.command(&format!("edit --world w {edit}")), words);
            fails(1, &mut folder.fed("edit --world w -", edit.as_bytes()), words);
            fails(1, &mut folder.piped("edit --world w -", edit.as_bytes()), words);
        }
        assert!(folder.words("query names --world w").contains("oak_door"));
        assert!(folder.read("w") == before);
        folder.succeeds("edit --world w set 0,900,0 stone_slab[type=top]");
        assert_eq!(folder.words("query state --world w 0,900,0"), "stone_slab[type=top]");
    }
}

#[test]
fn block_of_the_file_wins_over_the_demos_and_keeps_its_brackets() {
    let folder = made_with(["torch", "stone_slab", "odd[a=b]"].map(|it| Block::new(it, [9; 3])));
    let lines = b"set 0,0,0 torch\nset 1,0,0 stone_slab\nset 2,0,0 odd[a=b]";
    ends_with(0, &mut folder.fed("edit --world w -", lines));
    let ask = |what| folder.words(&format!("query {what} --world w 0,0,0 1,0,0 2,0,0"));
    assert_eq!(ask("block"), "torch stone_slab odd[a=b]");
    assert_eq!(ask("shape"), ["[[0,0,0,1,1,1]]"; 3].join(" "));
    fails(1, &mut folder.command("edit --world w set 0,0,0 stone_slab[type=top]"), &["none"]);
}

#[test]
fn nearly_full_table_takes_what_fits_and_refuses_the_rest() {
    let room = usize::from(u16::MAX) + 1 - farvox_worldgen::blocks().iter().len();
    let folder = made_with((4..room).map(|n| Block::new(format!("b{n}"), [9; 3])));
    fails(1, &mut folder.command("edit --world w set 0,0,0 oak_door"), &["oak_door", "65,535"]);
    folder.succeeds("edit --world w set 0,0,0 stone_slab");
    let fly = "fly --world w --renderer none --radius 1 --levels 0 --seconds 0.01 --textures .";
    folder.succeeds(fly);
    assert_eq!(folder.words("query state --world w 0,0,0"), "stone_slab[type=bottom]");
    assert_eq!(folder.succeeds("query names --world w").lines().last(), Some("red_lamp"));
}
