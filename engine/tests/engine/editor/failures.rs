//! Edits that are refused, and edits that fail once they are accepted.

use farvox::{
    Block, BlockId, Edit, Editor, Error, Level, NodePos, Patch, WORLD_LIMIT,
    glam::{IVec3, UVec3, ivec3},
};
use fastrand::Rng;

use super::{KINDS, model::Model, open, writes::hold};
use crate::{
    rig::{level, pool},
    scenes::{AIR, Call, GLASS, Hostile, STONE},
};

#[test]
fn bad_edit_is_refused_whole_with_its_cause() {
    let pool = pool(1);
    let (mut editor, mut other) =
        (open(Hostile::new(), None, &pool), open(Hostile::new(), None, &pool));
    let (zero, limit, unknown) = (IVec3::ZERO, IVec3::splat(WORLD_LIMIT), BlockId::new(KINDS));
    let patch = |block| Patch::from_fn(UVec3::splat(2), |at| (at.x == 1).then_some(block)).unwrap();
    let chunk = |at| NodePos::new(Level::FULL, at);
    let slab = |x: i32| Edit::fill(ivec3(x, 0, 0), ivec3(x + 32 * 256 - 1, 0, 32 * 257 - 1), STONE);
    let foreign = other.edit(Edit::set(zero, GLASS).undoable()).unwrap().undo().unwrap();
    let cases = [
        (Edit::set(zero, unknown), "block 400 is not in"),
        (Edit::sphere(zero, 3, unknown), "block 400 is not in"),
        (Edit::paste(zero, patch(unknown)), "block 400 is not in"),
        (Edit::set(limit + IVec3::Y, STONE), "outside the world"),
        (Edit::set(-limit - IVec3::Z, STONE), "outside the world"),
        (Edit::fill(IVec3::MIN, IVec3::MAX, STONE), "outside the world"),
        (Edit::paste(limit, patch(STONE)), "outside the world"),
        (Edit::paste(IVec3::MAX, patch(STONE)), "outside the world"),
        (Edit::sphere(limit, 1, STONE), "outside the world"),
        (Edit::sphere(IVec3::MIN, u32::MAX, STONE), "outside the world"),
        (Edit::sphere(zero, f64::INFINITY, STONE), "outside the world"),
        (Edit::chunk_bytes(chunk(IVec3::MAX), [1]), "outside the world"),
        (Edit::sphere(zero, -0.5, STONE), "radius of -0.5"),
        (Edit::sphere(zero, f64::NEG_INFINITY, STONE), "radius of -inf"),
        (Edit::sphere(zero, f32::NAN, STONE), "radius of NaN"),
        (Edit::sphere(zero, WORLD_LIMIT, STONE), "the limit is 131072"),
        (Edit::map(-limit, limit, |_, block| block), "the limit is 131072"),
        (Edit::fill(zero, ivec3(0, 32 << 17, 0), STONE), "reaches 131073 chunks"),
        (slab(0).then(slab(1 << 20)), "the limit is 131072"),
        ((0..64).map(|_| slab(0)).collect(), "the limit is 4194304"),
        (Edit::chunk_bytes(NodePos::new(level(1), zero), [1]), "the level of a chunk is 1"),
        (Edit::chunk_bytes(chunk(zero), vec![0; Edit::MAX_CHUNK_BYTES + 1]), "a chunk's data"),
        (foreign, "another world"),
    ];
    let marker = ivec3(0, 100, 0);
    for (edit, cause) in cases {
        for edit in [edit.clone(), Edit::set(marker, STONE).then(edit)] {
            let error = editor.edit(edit).unwrap_err().to_string();
            assert!(error.contains(cause), "{error:?} lacks {cause:?}");
        }
    }
    assert_eq!((editor.probe().block(marker).unwrap(), editor.saved().get()), (AIR, 0));
    let clash = editor.add_block(Block::new("flower", [1; 3]));
    assert!(matches!(clash, Err(Error::DuplicateBlock { .. })));

    let corners = Edit::set(limit, GLASS).then(Edit::set(-limit, GLASS)).then(Edit::default());
    editor.edit(corners).unwrap();
    editor.edit(Edit::default()).unwrap().wait().unwrap();
    assert_eq!([limit, -limit].map(|at| editor.probe().block(at).unwrap()), [GLASS; 2]);
}

#[test]
fn patch_of_the_wrong_shape_is_refused() {
    let (size, palette) = (UVec3::new(2, 1, 1), [None, Some(STONE)]);
    for (patch, cause) in [
        (Patch::from_fn(UVec3::new(4, 0, 4), |_| None), "cells is 0"),
        (Patch::from_fn(UVec3::MAX, |_| None), "cells"),
        (Patch::from_indices(size, &palette, &[0, 1, 0]), "indices is 3"),
        (Patch::from_indices(size, &palette, &[0, 2]), "palette is 2"),
        (Patch::from_indices(size, &[], &[0, 0]), "palette is 0"),
    ] {
        let error = patch.unwrap_err().to_string();
        assert!(error.contains(cause), "{error:?} lacks {cause:?}");
    }
}

#[test]
fn edit_that_panics_fails_alone_and_changes_nothing() {
    let (pool, mut rng) = (pool(2), Rng::with_seed(1));
    let (by_chunk, by_climb) = (ivec3(3000, 0, 0), ivec3(-3000, 0, 0));
    let land = Hostile::with_hook(move |call| {
        let cursed =
            [NodePos::containing(Level::FULL, by_chunk), NodePos::containing(level(2), by_climb)];
        cursed.iter().for_each(|&node| assert!(call != Call::Fill(node), "cursed {node}"));
    });
    let (mut editor, mut model) = (open(land, None, &pool), Model::default());
    let (min, max) = (IVec3::splat(-40), IVec3::splat(40));
    let wipe = || Edit::fill(min, max, GLASS);
    let bad = [
        (
            Edit::map(min, max, move |at, _| if at == max { panic!("no {}", 1) } else { AIR }),
            "no 1",
        ),
        (Edit::map(min, max, |_, _| BlockId::new(KINDS)), "block 400"),
        (wipe().then(Edit::set(by_chunk, GLASS)), "cursed node 93,0,0 of level 0"),
        (wipe().then(Edit::sphere(by_climb, 9, GLASS)), "cursed node -24,0,0 of level 2"),
    ];
    let receipts = hold(&mut editor, |editor| {
        bad.map(|(edit, cause)| {
            let before = editor.edit(model.random_edit(&mut rng, IVec3::ZERO).0).unwrap();
            let failing = editor.edit(edit.undoable()).unwrap();
            let (edit, changed) = model.random_edit(&mut rng, IVec3::ZERO);
            let after = editor.edit(edit.undoable()).unwrap();
            // Undone within its batch, the last one would leave nothing to climb.
            let undo = failing.undo().filter(|_| !cause.ends_with("level 2")).unwrap_or_default();
            editor.edit(undo.then(after.undo().unwrap())).unwrap();
            model.write(changed);
            (failing, cause, [before, after])
        })
    });
    let mut errors = Vec::new();
    for (failing, cause, others) in receipts {
        errors.push(failing.wait().unwrap_err());
        assert!(errors.last().unwrap().to_string().contains(cause), "{errors:?}");
        assert_eq!(others.map(|receipt| receipt.wait()), [Ok(()), Ok(())]);
    }
    model.assert_same(&editor);
    assert_eq!(editor.flush().as_ref(), Err(&errors[0]));
    assert_eq!((editor.take_errors(), editor.flush()), (errors, Ok(())));
    assert!(matches!(editor.probe().block(by_chunk), Err(Error::Panicked { .. })));
}

#[test]
fn edits_go_on_when_the_pool_is_dropped_under_them() {
    let (pool, mut rng) = (pool(1), Rng::with_seed(2));
    let (mut editor, mut model) = (open(Hostile::with_delays(1), None, &pool), Model::default());
    let mut edit =
        |editor: &mut Editor| editor.edit(model.random_edit(&mut rng, IVec3::splat(20)).0).unwrap();
    let [.., first] = hold(&mut editor, |editor| [(); 20].map(|()| edit(editor)));
    drop(pool);
    hold(&mut editor, |editor| (0..20).for_each(|_| _ = edit(editor)));
    assert_eq!((editor.flush(), first.wait()), (Ok(()), Ok(())));
    model.assert_same(&editor);
}
