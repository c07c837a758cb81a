//! An old world that nobody edits stays as it is.

use farvox::{World, glam::DVec3};

use super::*;

#[test]
fn old_world_passes_its_check_and_no_reading_changes_a_byte_of_it() {
    let pool = pool();
    for name in NAMES {
        let (folder, path) = old_file(name);
        let before = fs::read(&path).unwrap();
        for save in [Save::open_read_only, Save::open] {
            let mut editor = open(save(&path), &pool);
            assert_eq!(editor.check(), Ok(Vec::new()), "{name}");
            assert_eq!(editor.attachment("note"), Ok(Some(name.into())));
            assert_eq!(editor.upgrade_progress(), Some(0.0));
            editor.probe().top(5, 5).unwrap();
            editor.flush().unwrap();
        }

        // A program that has gained a block since it saved the world.
        let save = Save::open(&path).unwrap();
        let builder = World::builder(generator(&save)).block(Block::new("torch", [9; 3]));
        let mut world = builder.save(save).radius(1).levels(2).build(&pool).unwrap();
        while world.settle(DVec3::new(0.0, 80.0, 0.0)).unwrap().is_some() {}
        world.flush().unwrap();
        drop(world);

        assert!(fs::read(&path).unwrap() == before, "{name}");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}

#[test]
fn check_finds_wrong_levels_in_an_old_world() {
    let (_folder, path) = old_file("terrain");
    assert!(notices_wrong_levels(open(Save::open_read_only(path), &pool())));
}

#[test]
fn reader_cannot_upgrade() {
    let (_folder, path) = old_file("minecraft");
    let refusal = open(Save::open_read_only(&path), &pool()).upgrade(|_| ()).unwrap_err();
    assert_eq!(kind(&refusal), Some(SaveErrorKind::ReadOnly));
}

#[test]
fn attachments_and_blocks_are_saved_without_an_upgrade() {
    let ((_folder, path), pool) = (old_file("minecraft"), pool());
    Save::open(&path).unwrap().set_attachment("one", "1").unwrap();
    let mut editor = open(Save::open(&path), &pool);
    editor.set_attachment("two", "2").unwrap();
    editor.flush().unwrap();
    editor.add_block(Block::new("torch", [9; 3])).unwrap();
    editor.flush().unwrap();
    drop(editor);

    assert_eq!(versions(&path), [1, 1]);
    let mut editor = open(Save::open(&path), &pool);
    assert_eq!(["one", "two"].map(|it| editor.attachment(it).unwrap().unwrap()), [b"1", b"2"]);
    assert!(editor.blocks().find("torch").is_some());
    assert_eq!(editor.check(), Ok(Vec::new()));
}
