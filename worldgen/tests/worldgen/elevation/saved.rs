//! The land in a saved world.

use farvox::glam::IVec3;
use farvox::{BlockId, Edit, Editor, Generator, Save};
use farvox_jobs::Pool;
use farvox_worldgen::{Elevation, ImportErrorKind};
use fastrand::Rng;

use super::{island, land};

/// An attachment of 2 × 1 samples, laid out as `docs/world-format.md` says.
fn attachment(width: u32, samples: &[u8]) -> Vec<u8> {
    let (size, spacing) = ([2, 1, width].map(u32::to_le_bytes), [10.0, 3.5].map(f64::to_le_bytes));
    [size.as_flattened(), spacing.as_flattened(), &1500_f32.to_le_bytes(), samples].concat()
}

#[test]
fn land_comes_back_from_its_world_with_its_edits_and_refuses_other_land() {
    let (folder, pool) =
        (tempfile::tempdir().unwrap(), Pool::builder().workers(1).build().unwrap());
    let (path, island) = (folder.path().join("world"), island());
    let mut save = Save::create(&path).unwrap();
    island.store(&mut save).unwrap();
    let mut editor = Editor::open(island.clone(), Some(save), &pool).unwrap();
    let pit = IVec3::new(3000, island.ground(3000, 4000), 4000);
    editor.edit(Edit::sphere(pit, 20, BlockId::AIR)).unwrap();
    editor.flush().unwrap();
    drop(editor);

    let mut save = Save::open(&path).unwrap();
    let refused = land(2, 1.0, |_, _| 5.0).store(&mut save).unwrap_err();
    assert_eq!(refused.kind(), ImportErrorKind::World);
    let loaded = Elevation::load(&save).unwrap();
    assert_eq!(loaded.identity(), island.identity());
    assert_eq!(loaded.ground(1234, 5678), island.ground(1234, 5678));
    let mut editor = Editor::open(loaded, Some(save), &pool).unwrap();
    assert_eq!(editor.probe().ground(pit.x, pit.z).unwrap(), Some(pit.y - 20));
    assert_eq!(editor.check().unwrap(), []);
}

#[test]
fn attachment_is_read_as_specified_and_a_mutated_one_never_panics() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), Rng::with_seed(1));
    let mut save = Save::create(folder.path().join("world")).unwrap();
    assert_eq!(Elevation::load(&save).unwrap_err().kind(), ImportErrorKind::Damaged);
    let mut load = |bytes: &[u8]| {
        save.set_attachment("farvox:elevation", bytes).unwrap();
        Elevation::load(&save)
    };
    for bytes in [
        attachment(2, [-20_i16, 40].map(i16::to_le_bytes).as_flattened()),
        attachment(4, [-20.2, 40.2].map(f32::to_le_bytes).as_flattened()),
    ] {
        let land = load(&bytes).unwrap();
        assert_eq!([0, 5, 10].map(|x| land.ground(x, 0)), [-20, 10, 40]);
        assert_eq!(land.identity().seed(), u64::from(crc32fast::hash(&bytes)));
        assert!((0..bytes.len()).all(|len| load(&bytes[..len]).is_err()));
        for _ in 0..300 {
            let mut mutated = bytes.clone();
            mutated[rng.usize(..bytes.len())] = [0, 127, 255, rng.u8(..)][rng.usize(..4)];
            match load(&mutated) {
                Ok(land) => assert!((-20_000..=100_000).contains(&land.ground(4, 1))),
                Err(error) => assert_eq!(error.kind(), ImportErrorKind::Damaged),
            }
        }
    }
}

#[test]
fn world_of_the_first_release_has_the_land_that_its_samples_make_today() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old");
    std::fs::write(&path, include_bytes!("../worlds/format-1-elevation.farvox")).unwrap();
    let save = Save::open_read_only(&path).unwrap();
    let (old, saved) = (Elevation::load(&save).unwrap(), save.identity().unwrap());
    let new = land(24, 30.0, |x, z| {
        (300 - 20 * (x - 12).abs().max((z - 12).abs()) + (24 * z + x) * 7 % 11) as f32
    });
    assert_eq!((saved.version(), &old.identity(), &new.identity()), (1, saved, saved));
    super::tiles::assert_same_voxels(&old, &new, &mut Rng::with_seed(1));
}
