//! Each way to write, and undo, against the model.

use std::sync::{Arc, Barrier};

use farvox::{
    BlockId, Edit, Editor, Level, NodePos, Patch, Receipt, WORLD_LIMIT,
    glam::{IVec3, UVec3, ivec3},
};
use fastrand::Rng;

use super::{
    model::{Model, Voxels, cells},
    open,
};
use crate::{
    rig::{level, pool},
    scenes::{AIR, GLASS, GRASS, Hostile, STONE, blocks, hostile_voxel},
};

/// Keeps the editor's thread busy, so that the edits made by `then` are taken as one batch.
pub fn hold<R>(editor: &mut Editor, then: impl FnOnce(&mut Editor) -> R) -> R {
    let (gate, once) = (Arc::new(Barrier::new(2)), std::sync::Once::new());
    let (inner, far) = (gate.clone(), IVec3::splat(1 << 20));
    let waits = move |_, block| {
        once.call_once(|| (0..2).for_each(|_| _ = inner.wait()));
        block
    };
    editor.edit(Edit::map(far, far, waits)).unwrap();
    gate.wait();
    let result = then(editor);
    gate.wait();
    result
}

#[test]
fn every_level_is_the_same_however_edits_undos_and_redos_are_batched() {
    let origins =
        [IVec3::ZERO, ivec3(-1000, 16, 77), ivec3(WORLD_LIMIT - 40, 20, 44 - WORLD_LIMIT)];
    for (seed, origin) in (1..).zip(origins) {
        let (pool, mut rng) = (pool(seed as usize), Rng::with_seed(seed));
        let (mut editor, mut model) = (open(Hostile::new(), None, &pool), Model::default());
        let mut history: Vec<(Receipt, Voxels)> = Vec::new();
        let mut step = |editor: &mut Editor, model: &mut Model| {
            let (edit, before) = if rng.u8(..5) == 0 && !history.is_empty() {
                let (receipt, before) = &history[rng.usize(..history.len())];
                (receipt.undo().unwrap(), model.write(before.clone()))
            } else {
                model.random_edit(&mut rng, origin)
            };
            let undoable = rng.bool();
            let receipt = editor.edit(if undoable { edit.undoable() } else { edit }).unwrap();
            assert_eq!(receipt.undo().is_some(), undoable);
            history.extend(undoable.then_some((receipt.clone(), before)));
            receipt
        };
        for _ in 0..2 {
            (0..15).for_each(|_| step(&mut editor, &mut model).wait().unwrap());
            hold(&mut editor, |editor| (0..25).for_each(|_| _ = step(editor, &mut model)));
        }
        assert!(model.assert_same(&editor) > 1000, "the edits should show from afar");
        assert_eq!(editor.check(), Ok(vec![]));
    }
}

#[test]
fn edit_of_whole_chunks_reaches_the_top_level_and_its_undo_restores_every_level() {
    let pool = pool(2);
    let mut editor = open(Hostile::new(), None, &pool);
    // A wall one block thick stays while it hides a quarter of a voxel's face.
    let (min, max) = (ivec3(0, 1 << 22, 0), ivec3(0, (1 << 22) + 2047, 2047));
    let receipt = editor.edit(Edit::fill(min, max, GLASS).undoable()).unwrap();
    let voxels = |editor: &Editor| -> Vec<_> {
        let mut probe = editor.probe();
        (0..=16).map(|index| probe.voxel_at_block(level(index), min).unwrap()).collect()
    };
    assert_eq!(voxels(&editor), [[GLASS; 13].as_slice(), &[AIR; 4]].concat());
    assert_eq!(receipt.progress(), 1.0);
    editor.edit(receipt.undo().unwrap()).unwrap();
    assert_eq!(voxels(&editor), [AIR; 17]);
    assert_eq!(editor.check(), Ok(vec![]));
}

#[test]
fn progress_rises_while_a_large_edit_is_applied() {
    let pool = pool(1);
    let mut editor = open(Hostile::new(), None, &pool);
    let (gate, once) = (Arc::new(Barrier::new(2)), std::sync::Once::new());
    let (inner, last) = (gate.clone(), ivec3(32 * 99, 500, 0));
    let waits_at_the_end = move |at, _| {
        if at == last {
            once.call_once(|| _ = inner.wait());
        }
        STONE
    };
    let receipt = editor.edit(Edit::map(last.with_x(0), last, waits_at_the_end)).unwrap();
    crate::rig::wait_until("half is done", || receipt.progress() > 0.45);
    assert!(receipt.progress() < 1.0 && receipt.outcome().is_none());
    assert!(editor.saved() < receipt.id());
    gate.wait();
    editor.flush().unwrap();
    assert_eq!((receipt.outcome(), editor.saved()), (Some(Ok(())), receipt.id()));
}

#[test]
fn chunk_holds_32768_different_blocks_and_the_table_65535() {
    let pool = pool(1);
    let mut editor = Editor::open(Hostile::new(), None, &pool).unwrap();
    blocks(1 << 16).iter().for_each(|(_, block)| _ = editor.add_block(block.clone()).unwrap());
    let number = |at: IVec3| (at.dot(ivec3(1, 32, 1024))) as u16;
    let patch = Patch::from_fn(UVec3::splat(32), |at| Some(BlockId::new(number(at.as_ivec3()))));
    editor.edit(Edit::paste(IVec3::ZERO, patch.unwrap())).unwrap();
    let (min, max) = (IVec3::ZERO, IVec3::splat(31));
    let flipped = Edit::map(min, max, |_, block| BlockId::new(!block.index()));
    let (receipt, mut probe) = (editor.edit(flipped.undoable()).unwrap(), editor.probe());
    assert!(cells(min, max).all(|at| probe.block(at).unwrap().index() == !number(at)));
    editor.edit(receipt.undo().unwrap()).unwrap();
    assert!(cells(min, max).all(|at| probe.block(at).unwrap().index() == number(at)));
    assert_eq!(editor.check(), Ok(vec![]));
}

#[test]
fn chunk_data_outlasts_edits_of_the_blocks_and_is_undone_by_itself() {
    let pool = pool(1);
    let mut editor = open(Hostile::new(), None, &pool);
    let (at, mut probe) = (ivec3(-1, 3, 40), editor.probe());
    let chunk = NodePos::containing(Level::FULL, at);
    editor.edit(Edit::chunk_bytes(chunk, *b"chest")).unwrap();
    assert_eq!(probe.block(at).unwrap(), hostile_voxel(Level::FULL, at));
    let blocks = editor.edit(Edit::fill(at - 40, at + 40, GLASS).undoable()).unwrap();
    assert_eq!(probe.chunk_bytes(chunk).unwrap(), b"chest");

    let data = editor.edit(Edit::chunk_bytes(chunk, *b"sign").undoable()).unwrap();
    editor.edit(blocks.undo().unwrap().then(Edit::set(at, GRASS))).unwrap();
    assert_eq!(probe.chunk_bytes(chunk).unwrap(), b"sign");
    editor.edit(data.undo().unwrap()).unwrap();
    assert_eq!(
        (probe.chunk_bytes(chunk).unwrap(), probe.block(at).unwrap()),
        (b"chest".into(), GRASS)
    );
}
