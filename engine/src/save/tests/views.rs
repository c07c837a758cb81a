//! Reads through a view: who decodes a record, and when the listener is called.

use std::sync::mpsc::{self, Receiver};

use super::*;
use crate::save::format::IndexPos;

const PATIENCE: Duration = Duration::from_secs(60);

/// A saved row of `count` chunks along x, all with the same record.
fn row(count: i32) -> (MockStorage, Arc<Record>) {
    let (storage, saved) = (MockStorage::default(), record(&mut Rng::with_seed(1)));
    save(&storage.open(), (0..count).map(|x| (chunk(x, 0, 0), Some(saved.clone()))).collect());
    (storage, saved)
}

fn stored(archive: &Archive, node: NodePos) -> StoredRecord {
    peek(archive, |view| view.record(node)).unwrap().unwrap()
}

/// At each call of the listener, the number of reads so far.
fn listen(archive: &Archive, storage: &MockStorage) -> Receiver<usize> {
    let ((sender, calls), storage) = (mpsc::channel(), storage.clone());
    archive.on_change(move || _ = sender.send(lock(&storage.inner).gets));
    calls
}

#[test]
fn a_fetched_record_is_decoded_once_by_the_thread_that_asks() {
    assert!(size_of::<StoredRecord>() <= 16);
    let (storage, saved) = row(1);
    let archive = storage.open();
    let first = stored(&archive, chunk(0, 0, 0));
    assert!(first.decoded().is_none());
    let clone = first.clone();
    let decoded = std::thread::spawn(move || clone.decode()).join().unwrap().unwrap();
    assert!(decoded == saved);
    let cached = stored(&archive, chunk(0, 0, 0)).decoded();
    for shared in [first.decoded(), cached, archive.read(chunk(0, 0, 0)).unwrap()] {
        assert!(Arc::ptr_eq(&shared.unwrap(), &decoded));
    }
    archive.commit(EditId(1), vec![(chunk(1, 0, 0), Some(saved.clone()))]);
    assert!(Arc::ptr_eq(&stored(&archive, chunk(1, 0, 0)).decoded().unwrap(), &saved));
}

#[test]
fn a_fetched_record_is_charged_to_the_cache_for_its_decoded_size() {
    let (storage, mut rng, mut model) = (MockStorage::default(), Rng::with_seed(2), Model::new());
    let mut changes = change(&mut rng, &mut model, 50);
    let zeros =
        Arc::new(Record { data: vec![0; Record::MAX_DATA].into(), ..(*record(&mut rng)).clone() });
    changes.push((chunk(0, 9, 0), Some(zeros.clone())));
    model.insert(chunk(0, 9, 0), zeros);
    save(&storage.open(), changes);
    let archive = storage.open();
    for (&node, record) in &model {
        let charged = stored(&archive, node).bytes();
        let (least, most) = match node.level().index() {
            0 => (record.bytes() - size_of_val(&*record.fractions), record.bytes() + 256),
            _ => (record.bytes(), 3 * record.bytes() + 256),
        };
        assert!((least..most).contains(&charged), "{charged}");
    }
}

#[test]
fn damage_is_found_by_decoding_and_a_blocking_read_then_tries_the_storage_again() {
    let ((storage, saved), node) = (row(1), chunk(0, 0, 0));
    let flip =
        || lock(&storage.inner).entries.0.get_mut(&IndexPos::of(node).key()).unwrap()[20] ^= 1;
    flip();
    let archive = storage.open();
    let damaged = stored(&archive, node);
    let error = damaged.decode().unwrap_err();
    assert!(matches!(&error, Error::Save(error) if error.node() == Some(node)));
    assert!(error.is_damage() && damaged.decoded().is_none());
    assert!(matches!(archive.view().record(node), Peek::Damaged(same) if same == error));
    assert_eq!(archive.read(node), Err(error));
    flip();
    assert!(archive.read(node).unwrap() == Some(saved.clone()));
    assert!(peek_record(&archive, node).unwrap() == Some(saved));
}

#[test]
fn the_listener_is_called_after_every_16_reads_and_after_the_last() {
    let storage = row(40).0;
    let archive = storage.open();
    assert_eq!(archive.nodes(Level::FULL).unwrap().len(), 40);
    let (calls, before) = (listen(&archive, &storage), lock(&storage.inner).gets);
    let mut view = archive.view();
    assert!((0..40).all(|x| matches!(view.record(chunk(x, 0, 0)), Peek::Loading)));
    drop(view);
    assert_eq!([(); 3].map(|()| calls.recv_timeout(PATIENCE).unwrap() - before), [16, 32, 40]);
    assert!((0..40).all(|x| matches!(archive.view().record(chunk(x, 0, 0)), Peek::Ready(Some(_)))));
    drop(archive);
    assert!(calls.recv().is_err());
}

#[test]
fn the_listener_is_called_after_a_read_that_fails() {
    let storage = row(1).0;
    let archive = storage.open();
    let calls = listen(&archive, &storage);
    lock(&storage.inner).failure = Some(Failure::Unreadable);
    let nodes = || archive.view().nodes(Level::FULL, IVec3::ZERO, IVec3::ONE, &mut Vec::new());
    assert!(matches!(nodes(), Peek::Loading));
    calls.recv_timeout(PATIENCE).unwrap();
    assert!(matches!(nodes(), Peek::Damaged(error) if !error.is_damage()));
}

#[test]
fn the_listener_may_take_a_view_and_drop_the_last_archive() {
    let (archive, (sender, calls)) = (row(1).0.open(), mpsc::channel());
    let owner = Arc::new(Mutex::new(Some(archive.clone())));
    let shared = Arc::clone(&owner);
    archive.on_change(move || {
        let archive = lock(&shared).take().unwrap();
        let is_ready = matches!(archive.view().record(chunk(0, 0, 0)), Peek::Ready(_));
        drop(archive);
        sender.send(is_ready).unwrap();
    });
    let held = lock(&owner);
    assert!(matches!(archive.view().record(chunk(0, 0, 0)), Peek::Loading));
    drop((archive, held));
    assert_eq!(calls.recv_timeout(PATIENCE), Ok(true));
}
