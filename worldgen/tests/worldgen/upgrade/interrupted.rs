//! An upgrade that the storage cuts short. The demo's tests kill real processes.

use farvox::{BlockId, Edit, glam::IVec3};

use super::*;

/// Gives each step of an upgrade a write of its own, and counts them.
fn upgrade_stepwise(editor: &Editor) -> (Result<(), Error>, usize) {
    let mut steps = 0;
    let result = editor.upgrade(|_| {
        _ = editor.flush();
        steps += 1;
    });
    (result, steps)
}

#[test]
fn world_is_whole_after_each_write_of_an_upgrade_and_the_next_writer_finishes() {
    let pool = pool();
    for name in NAMES {
        let old = old_entries(name);
        let (expected, mut steps_left) = (content(upgraded(old.clone(), &pool)), usize::MAX);
        for writes in 0.. {
            let memory = Memory::new(old.clone());
            memory.state().writes_left = Some(writes);
            let Err(error) = upgrade_stepwise(&open(memory.save(), &pool)).0 else {
                assert!(writes > 2);
                break;
            };
            assert_eq!(kind(&error), Some(SaveErrorKind::Io));
            assert!(error.to_string().contains("upgrade"), "{error}");

            let left = memory.entries();
            assert_eq!(head_version(&left), if writes == 0 { 1 } else { 2 });
            assert!(truth(left.clone()) == truth(old.clone()), "{name} after {writes}");
            let next = Memory::new(left);
            let mut editor = open(next.save(), &pool);
            assert_eq!(editor.check(), Ok(Vec::new()), "{name} after {writes}");
            let (result, steps) = upgrade_stepwise(&editor);
            assert_eq!(result, Ok(()));
            assert!(steps < std::mem::replace(&mut steps_left, steps), "work was done twice");
            assert!(content(next.entries()) == expected, "{name} after {writes}");
        }
    }
}

#[test]
fn check_finds_wrong_levels_in_the_part_that_is_upgraded() {
    let (pool, memory) = (pool(), Memory::new(old_entries("terrain")));
    memory.state().writes_left = Some(1);
    upgrade_stepwise(&open(memory.save(), &pool)).0.unwrap_err();
    assert!(notices_wrong_levels(open(memory.save(), &pool)));
}

fn set() -> Edit {
    Edit::set(IVec3::new(0, 200, 0), BlockId::new(1))
}

fn assert_upgraded_and_set(memory: &Memory, pool: &Pool) {
    let mut editor = open(memory.save(), pool);
    assert_eq!(editor.upgrade_progress(), None);
    assert_eq!(editor.probe().top(0, 0), Ok(Some(200)));
    assert_eq!(editor.check(), Ok(Vec::new()));
}

#[test]
fn edit_that_upgrades_on_a_full_disk_is_saved_once_there_is_room() {
    let (pool, memory) = (pool(), Memory::new(old_entries("minecraft")));
    memory.state().writes_left = Some(0);
    let mut editor = open(memory.save(), &pool);
    assert_eq!(editor.edit(set()).unwrap().wait(), Ok(()));
    assert_eq!(kind(&editor.flush().unwrap_err()), Some(SaveErrorKind::Io));
    memory.state().writes_left = None;
    editor.flush().unwrap();
    assert_upgraded_and_set(&memory, &pool);
}

#[test]
fn upgrade_that_cannot_go_on_fails_the_edits_that_wait_and_the_next_edit_finishes_it() {
    for is_full in [false, true] {
        let (pool, memory) = (pool(), Memory::new(old_entries("minecraft")));
        let mut editor = open(memory.save(), &pool);
        if is_full {
            memory.state().writes_left = Some(0);
            // More than an upgrade lets wait in memory.
            editor.set_attachment("ballast", vec![0; 65 << 20]).unwrap();
        } else {
            memory.state().reads_fail = true;
        }
        for receipt in [set(), set()].map(|edit| editor.edit(edit).unwrap()) {
            let error = receipt.wait().unwrap_err();
            assert_eq!(kind(&error), Some(SaveErrorKind::Io));
            assert!(error.to_string().contains("upgrade"), "{error}");
        }
        assert!(editor.flush().is_err() && editor.upgrade_progress().is_some());

        memory.state().writes_left = None;
        memory.state().reads_fail = false;
        assert_eq!(editor.edit(set()).unwrap().wait(), Ok(()));
        drop(editor);
        assert_upgraded_and_set(&memory, &pool);
    }
}
