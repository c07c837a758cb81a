//! Intact worlds, on storages that are slow or fail.

use super::*;
use crate::model::{BlockKind, Face};

#[test]
fn every_way_to_read_agrees_with_a_map_before_and_after_saving_and_reopening() {
    let (storage, mut rng, mut model) = (MockStorage::default(), Rng::with_seed(1), Model::new());
    let mut answers = [0; 2];
    for _ in 0..4 {
        let archive = storage.open();
        for version in (1..=12).map(EditId) {
            for _ in 0..40 {
                let (node, size) = (node(&mut rng), [2, 4, 30, 1 << 28][rng.usize(..4)]);
                let min = node.coords() - rng.i32(0..size);
                let end = min + IVec3::from_array([(); 3].map(|()| rng.i32(0..=size)));
                let inside = |it: &&NodePos| {
                    it.level() == node.level()
                        && (it.coords().cmpge(min) & it.coords().cmplt(end)).all()
                };
                let expected: HashSet<_> =
                    model.keys().filter(inside).map(|it| it.coords()).collect();
                let count = expected.len();
                assert_eq!(peek_nodes(&archive, node.level(), min, end), Ok(expected));
                assert!(peek_record(&archive, node).unwrap().as_ref() == model.get(&node));
                assert_eq!(archive.nodes_in(node.level(), min, end).unwrap().len(), count);
                answers[usize::from(count > 0)] += 1;
            }
            archive.commit(version, change(&mut rng, &mut model, 25));
            assert_eq!(archive.view().version(), version);
            if rng.u8(..3) == 0 {
                archive.wait_saved(version).unwrap();
            }
        }
        assert_holds(&archive, &model);
    }
    assert!(answers[0] > 300 && answers[1] > 300, "{answers:?}");

    let archive = storage.open();
    assert_eq!(archive.verify(), Ok(Vec::new()));
    save(&archive, model.keys().map(|&node| (node, None)).collect());
    assert!(archive.view().is_blank(Level::FULL));
    assert_eq!(storage.entries().into_keys().collect::<Vec<_>>(), [b"c0", b"c1", b"h0", b"h1"]);
}

#[test]
fn opening_reads_as_little_of_a_large_world_as_of_a_small_one_and_writes_nothing() {
    let costs = [1, 2000].map(|count| {
        let storage = MockStorage::default();
        save(&storage.open(), change(&mut Rng::with_seed(2), &mut Model::new(), count));
        let storage = MockStorage::with(storage.entries());
        let archive = storage.open();
        let far = archive.read(chunk(1 << 26, 0, 0));
        assert!(far.unwrap().is_none());
        archive.wait_saved(EditId::NONE).unwrap();
        drop(archive);
        let inner = lock(&storage.inner);
        (inner.gets, inner.writes)
    });
    assert_eq!(costs, [(20, 0); 2]);
}

#[test]
fn a_stalled_disk_holds_up_no_view_and_no_commit_and_the_commits_then_share_a_write() {
    let (storage, mut rng) = (MockStorage::default(), Rng::with_seed(3));
    let (old, new) = (record(&mut rng), record(&mut rng));
    save(&storage.open(), vec![(chunk(0, 9, 0), Some(old.clone()))]);
    let archive = storage.open();
    let (stall, writes) = (lock(&storage.gate), lock(&storage.inner).writes);
    for n in 1..=10_000 {
        let node = chunk(n % 100, 0, n / 100);
        archive.commit(EditId(n as u64), vec![(node, Some(new.clone()))]);
        let mut view = archive.view();
        assert!(matches!(view.record(node), Peek::Ready(Some(_))));
        assert!(matches!(view.record(chunk(0, 9, 0)), Peek::Loading));
    }
    assert_eq!((archive.saved(), archive.take_errors()), (EditId::NONE, Vec::new()));
    assert!(archive.unsaved_bytes() > 10_000 * new.voxels.bytes());
    drop(stall);
    until(|| (archive.saved() == EditId(10_000)).then_some(()));
    assert!(lock(&storage.inner).writes - writes <= 2);
    assert_eq!(archive.unsaved_bytes(), 0);
    assert!(peek_record(&archive, chunk(0, 9, 0)).unwrap() == Some(old));
}

#[test]
fn a_failed_write_is_reported_keeps_the_edits_and_succeeds_when_tried_again() {
    for failure in [Failure::Full, Failure::WritesAndFails, Failure::Panics] {
        let (storage, mut rng, mut model) =
            (MockStorage::default(), Rng::with_seed(4), Model::new());
        let archive = storage.open();
        save(&archive, change(&mut rng, &mut model, 50));
        lock(&storage.inner).failure = Some(failure);
        for version in [2, 3].map(EditId) {
            archive.commit(version, change(&mut rng, &mut model, 50));
            assert_eq!(kind(archive.wait_saved(version)), SaveErrorKind::Io);
        }
        assert_eq!((archive.saved(), archive.take_errors().len()), (EditId(1), 1));
        assert_holds(&archive, &model);
        lock(&storage.inner).failure = None;
        archive.wait_saved(EditId(3)).unwrap();
        assert_holds(&MockStorage::with(storage.entries()).open(), &model);
    }
}

#[test]
fn a_read_that_fails_is_an_error_and_is_not_taken_for_damage() {
    let (storage, saved) = (MockStorage::default(), record(&mut Rng::with_seed(5)));
    save(&storage.open(), vec![(chunk(0, 0, 0), Some(saved.clone()))]);
    let archive = storage.open();
    lock(&storage.inner).failure = Some(Failure::Unreadable);
    assert_eq!(kind(archive.read(chunk(0, 0, 0))), SaveErrorKind::Io);
    assert_eq!(kind(peek(&archive, |view| view.record(chunk(0, 0, 0)))), SaveErrorKind::Io);
    lock(&storage.inner).failure = None;
    assert!(archive.read(chunk(0, 0, 0)).unwrap() == Some(saved));
}

#[test]
fn records_past_the_cache_are_dropped_from_memory_and_read_again() {
    let (storage, voxels) = (MockStorage::default(), Arc::new(Voxels::filled(BlockId::AIR)));
    let large = Arc::new(Record::chunk(voxels, vec![1; Record::MAX_DATA].into()));
    let archive = storage.open();
    save(&archive, (0..6).map(|x| (chunk(x, 0, 0), Some(large.clone()))).collect());
    let read = |x| archive.read(chunk(x, 0, 0)).unwrap().unwrap();
    let seen: Vec<_> = (0..6).map(|x| Arc::downgrade(&read(x))).collect();
    let copies = seen.iter().filter_map(|record| record.upgrade());
    assert!((2..=3).contains(&copies.filter(|copy| !Arc::ptr_eq(copy, &large)).count()));
    assert!((0..6).all(|x| read(x) == large));
}

#[test]
fn blocks_are_stored_whole_and_matched_by_name_whatever_their_ids() {
    let storage = MockStorage::default();
    let kinds = {
        use BlockKind::*;
        [Empty, Opaque, Cutout, Translucent, Liquid, Plant]
    };
    let mut first = Blocks::new();
    let archive =
        Archive::open(Save::with_storage(storage.clone()).ok(), identity(), &mut first).unwrap();
    for (n, kind) in (0..).zip(kinds) {
        let block = Block::new(format!("mod:{kind:?}"), [1, 2, n]).with_kind(kind);
        let block = block.with_face_colour(Face::ALL[usize::from(n)], [9; 3]);
        let block = block.with_solid(n % 2 == 0).with_vegetation(n % 3 == 0);
        first.add(if n == 4 { block.with_sea_level(-63) } else { block }).unwrap();
    }
    archive.set_blocks(Arc::new(first.clone()));
    let filled = |id| Some(Arc::new(Record::chunk(Arc::new(Voxels::filled(id)), [].into())));
    save(
        &archive,
        first.iter().map(|(id, _)| (chunk(id.index().into(), 0, 0), filled(id))).collect(),
    );
    drop(archive);

    let mut second = blocks();
    let repainted = Block::new("mod:Plant", [7; 3]);
    second.add(repainted.clone()).unwrap();
    for mut table in [second, Blocks::new()] {
        let save = Save::with_storage(storage.clone()).ok();
        let archive = Archive::open(save, identity(), &mut table).unwrap();
        for (id, block) in first.iter() {
            let found = archive.read(chunk(id.index().into(), 0, 0)).unwrap().unwrap();
            let expected = if block.name() == repainted.name() { &repainted } else { block };
            assert_eq!(table.get(found.voxels.uniform().unwrap()), Some(expected));
        }
        archive.wait_saved(EditId::NONE).unwrap();
    }
}

#[test]
fn attachments_of_any_size_come_back_and_a_shorter_one_leaves_no_parts_behind() {
    let (storage, mut long) = (MockStorage::default(), vec![0; (2 << 20) + 1]);
    Rng::with_seed(6).fill(&mut long);
    let mut new = Save::with_storage(storage.clone()).unwrap();
    new.set_attachment("höhe", long.clone()).unwrap();
    assert_eq!(kind(new.set_attachment(&"x".repeat(256), [])), SaveErrorKind::TooLarge);
    assert!(
        new.attachment("höhe").unwrap().as_ref() == Some(&long) && storage.entries().is_empty()
    );

    let archive = open(Ok(new)).unwrap();
    archive.set_attachment("empty", Vec::new()).unwrap();
    assert_eq!(archive.attachment("empty"), Ok(Some(Vec::new())));
    drop(archive);

    let mut save = Save::with_storage(storage.clone()).unwrap();
    assert!(save.attachment("höhe").unwrap() == Some(long));
    assert_eq!(
        (save.attachment("empty"), save.attachment("other")),
        (Ok(Some(Vec::new())), Ok(None))
    );
    save.set_attachment("höhe", *b"low").unwrap();
    assert_eq!(storage.open().attachment("höhe"), Ok(Some(b"low".into())));
    assert_eq!(storage.entries().len(), 5);
}

#[test]
fn an_attachment_whose_write_reached_the_disk_and_failed_leaves_the_world_intact() {
    let (storage, mut rng, mut model) = (MockStorage::default(), Rng::with_seed(8), Model::new());
    drop(storage.open());
    let mut opened = Save::with_storage(storage.clone()).unwrap();
    lock(&storage.inner).failure = Some(Failure::WritesAndFails);
    assert_eq!(kind(opened.set_attachment("note", [7])), SaveErrorKind::Io);
    lock(&storage.inner).failure = None;
    save(&open(Ok(opened)).unwrap(), change(&mut rng, &mut model, 9));
    assert_holds(&storage.open(), &model);
    assert_eq!(storage.open().attachment("note"), Ok(Some(vec![7])));
}

#[test]
fn a_storage_that_cannot_scan_its_keys_is_not_taken_for_a_new_world() {
    let (storage, mut rng, mut model) = (MockStorage::default(), Rng::with_seed(9), Model::new());
    lock(&storage.inner).failure = Some(Failure::CannotScan);
    save(&storage.open(), change(&mut rng, &mut model, 9));
    assert_holds(&storage.open(), &model);
    lock(&storage.inner).entries.0.extend([b"h0", b"h1"].map(|key| (key.to_vec(), vec![0; 40])));
    assert_eq!(kind(Save::with_storage(storage)), SaveErrorKind::Damaged);
}

#[test]
fn one_attachment_too_many_is_refused_at_once_and_saving_goes_on() {
    let (storage, name) = (MockStorage::default(), |n: usize| format!("{n:255}"));
    let mut new = Save::with_storage(storage.clone()).unwrap();
    (0..1 << 15).for_each(|n| new.set_attachment(&name(n), []).unwrap());
    assert_eq!(kind(new.set_attachment("more", [])), SaveErrorKind::TooLarge);
    let archive = open(Ok(new)).unwrap();
    assert_eq!(kind(archive.set_attachment("more", Vec::new())), SaveErrorKind::TooLarge);
    archive.set_attachment(&name(5), vec![1]).unwrap();
    drop(archive);
    let mut again = Save::with_storage(Box::new(storage) as Box<dyn Storage>).unwrap();
    assert_eq!(kind(again.set_attachment("more", [])), SaveErrorKind::TooLarge);
    assert_eq!(again.attachment(&name(5)), Ok(Some(vec![1])));
}
