//! The SQLite file: refusals, damage and snapshots.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use tempfile::TempDir;

use super::*;

/// A world file with `count` random changes, in a folder of its own.
pub fn world(count: usize) -> (TempDir, PathBuf, Model) {
    let (folder, mut model) = (tempfile::tempdir().unwrap(), Model::new());
    let path =
        folder.path().join(if cfg!(windows) { "my wörld" } else { "my wörld?mode=memory" });
    save(&open(Save::create(&path)).unwrap(), change(&mut Rng::with_seed(1), &mut model, count));
    (folder, path, model)
}

/// The name and the bytes of every file in `folder`.
pub fn contents(folder: &TempDir) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    // Windows refuses to read a writer's lock, which is empty.
    let read = |path: &Path| match path.metadata().unwrap().len() {
        0 => Vec::new(),
        _ => fs::read(path).unwrap(),
    };
    paths.map(|path| (path.clone(), read(&path))).collect()
}

pub fn sql(path: &Path, statements: &str) {
    Connection::open(path).unwrap().execute_batch(statements).unwrap();
}

#[test]
fn a_world_is_one_file_that_appears_whole_and_that_opening_leaves_alone() {
    let (folder, path, model) = world(40);
    let before = contents(&folder);
    assert_eq!(before.len(), 1);
    for save in [Save::open, Save::open_read_only, Save::open_or_create] {
        let save = save(&path).unwrap();
        assert_eq!(save.identity(), Some(&identity()));
        let archive = open(Ok(save)).unwrap();
        assert_holds(&archive, &model);
        assert_eq!((archive.verify(), archive.wait_saved(EditId::NONE)), (Ok(Vec::new()), Ok(())));
    }
    let other = folder.path().join("other");
    let mut unused = Save::open_or_create(&other).unwrap();
    unused.set_attachment("start", [1]).unwrap();
    assert!(unused.identity().is_none() && !other.exists());
    drop(unused);
    assert_eq!(kind(Save::create(&path)), SaveErrorKind::AlreadyExists);
    for missing in [other.clone(), other.join("below"), "file::memory:".into(), ":memory:".into()] {
        assert_eq!(kind(Save::open(&missing)), SaveErrorKind::NotFound);
        assert_eq!(kind(Save::open_read_only(&missing)), SaveErrorKind::NotFound);
    }
    assert_eq!(kind(Save::open_or_create(folder.path())), SaveErrorKind::NotAWorld);
    assert!(contents(&folder) == before);
}

#[test]
fn what_is_not_this_world_is_refused_and_left_untouched() {
    use SaveErrorKind::*;
    let (folder, path, _) = world(10);
    let intact = fs::read(&path).unwrap();
    let refuses = |expected| {
        let before = contents(&folder);
        for save in [Save::open, Save::open_read_only, Save::open_or_create] {
            assert_eq!(kind(save(&path)), expected);
            assert!(contents(&folder) == before);
        }
    };
    for other in
        [Identity::new("other").with_seed(7), identity().with_version(2), identity().with_seed(8)]
    {
        let refusal = Archive::open(Save::open(&path).ok(), other, &mut blocks());
        assert!(refusal.as_ref().err().unwrap().to_string().contains(&identity().to_string()));
        assert_eq!(kind(refusal), OtherGenerator);
        assert!(contents(&folder) == [(path.clone(), intact.clone())].into());
    }
    sql(&path, &format!("PRAGMA user_version = {}", crate::save::format::VERSION + 1));
    refuses(NewerFormat);
    for (bytes, expected) in
        [(&[][..], NotAWorld), (b"a shopping list", NotAWorld), (&intact[..40], Damaged)]
    {
        fs::write(&path, bytes).unwrap();
        refuses(expected);
    }
    for mode in ["DELETE", "WAL"] {
        fs::remove_file(&path).unwrap();
        sql(&path, &format!("PRAGMA journal_mode = {mode}; CREATE TABLE entries (key, value)"));
        refuses(NotAWorld);
    }
    fs::write(&path, &intact).unwrap();
    sql(&path, "DELETE FROM entries");
    refuses(Damaged);
}

#[test]
fn a_second_writer_is_refused_by_any_name_and_the_first_goes_on() {
    let (folder, path, mut model) = world(10);
    let first = open(Save::open(&path)).unwrap();
    let link = folder.path().join("link");
    fs::hard_link(&path, &link).unwrap();
    let before = contents(&folder);
    for name in [&path, &link] {
        assert_eq!(kind(Save::open_or_create(name)), SaveErrorKind::Locked);
    }
    assert!(contents(&folder) == before);
    save(&first, change(&mut Rng::with_seed(2), &mut model, 10));
    drop(first);
    assert_holds(&open(Save::open(&path)).unwrap(), &model);
}

#[test]
fn readers_keep_their_snapshots_while_writers_come_and_go() {
    let ((folder, path, mut model), mut rng) = (world(60), Rng::with_seed(3));
    let mut readers = Vec::new();
    for _ in 0..2 {
        let writer = open(Save::open(&path)).unwrap();
        for _ in 0..3 {
            readers.push((open(Save::open_read_only(&path)).unwrap(), model.clone()));
            for _ in 0..2 {
                let mut changes = change(&mut rng, &mut model, 20);
                let removed: Vec<_> =
                    model.keys().copied().filter(|node| node.coords().x % 5 == 0).collect();
                changes
                    .extend(removed.into_iter().map(|node| (node, model.remove(&node).and(None))));
                save(&writer, changes);
            }
        }
    }
    for (reader, snapshot) in readers {
        assert_holds(&reader, &snapshot);
        assert_eq!(reader.verify(), Ok(Vec::new()));
        assert_eq!(kind(reader.writable()), SaveErrorKind::ReadOnly);
        assert_eq!(kind(reader.set_attachment("start", Vec::new())), SaveErrorKind::ReadOnly);
    }
    assert_eq!(contents(&folder).len(), 1);
    save(&open(Save::open(&path)).unwrap(), change(&mut rng, &mut model, 1));
    let kept = Connection::open(&path)
        .unwrap()
        .query_row("SELECT count(*) FROM kept", [], |row| row.get(0));
    assert_eq!(kept, Ok(0));
}

#[test]
fn runs_of_reads_keep_the_snapshot_and_leave_the_file_free_for_a_writer() {
    let ((_folder, path, snapshot), mut rng) = (world(200), Rng::with_seed(8));
    let (reader, writer) =
        (open(Save::open_read_only(&path)).unwrap(), open(Save::open(&path)).unwrap());
    let nodes: Vec<_> = snapshot.keys().copied().collect();
    for run in nodes.chunks(24) {
        let mut view = reader.view();
        run.iter().for_each(|&node| _ = view.record(node));
        drop(view);
        save(&writer, nodes.iter().map(|&node| (node, Some(record(&mut rng)))).collect());
        assert!(
            run.iter()
                .all(|node| peek_record(&reader, *node).unwrap().as_ref() == snapshot.get(node))
        );
    }
}

#[test]
fn a_reader_that_the_writer_cannot_know_of_is_told_that_it_is_out_of_date() {
    let (_folder, path, mut model) = world(10);
    let (reader, node) =
        (open(Save::open_read_only(&path)).unwrap(), *model.keys().next().unwrap());
    // Some systems keep the name of a removed file until it is closed.
    fs::rename(format!("{}-farvox-readers", path.display()), path.with_file_name("aside")).unwrap();
    save(&open(Save::open(&path)).unwrap(), change(&mut Rng::with_seed(4), &mut model, 10));
    assert_eq!(kind(reader.read(node)), SaveErrorKind::Outdated);
    assert_eq!(kind(peek_record(&reader, node)), SaveErrorKind::Outdated);
}

/// How many records of a damaged file cannot be read, if it opens. None may be wrong, and reading
/// may not change the file.
pub fn count_unreadable(path: &Path, bytes: &[u8], model: &Model, write: bool) -> Option<usize> {
    use SaveErrorKind::*;
    fs::write(path, bytes).unwrap();
    let archive =
        match open(if write { Save::open_or_create(path) } else { Save::open_read_only(path) }) {
            Ok(archive) => archive,
            Err(refusal) => {
                let text = refusal.to_string();
                assert!(
                    [Damaged, NotAWorld, NewerFormat].contains(&kind::<()>(Err(refusal))),
                    "{text}"
                );
                assert!(fs::read(path).unwrap() == bytes);
                return None;
            }
        };
    let blank: Vec<_> = model.keys().map(|node| node.offset(IVec3::Y * 4)).take(4).collect();
    let count = unreadable(&archive, model, &blank);
    assert!(count == 0 || !archive.verify().unwrap().is_empty());
    assert!(fs::read(path).unwrap() == bytes);
    if write {
        // Repairing loses nothing that could be read, and leaves a file that takes new records.
        let mut model = model.clone();
        model.retain(|&node, _| node.level() == Level::FULL || archive.read(node).is_ok());
        let count = unreadable(&archive, &model, &[]);
        archive.repair_index().unwrap();
        save(&archive, change(&mut Rng::with_seed(7), &mut model, 3));
        let kept = format!("{}-farvox-damaged", path.canonicalize().unwrap().display());
        let notice = archive.take_errors();
        assert!(notice.len() <= 1);
        let is_kept = fs::read(&kept).is_ok_and(|old| old == bytes);
        assert_eq!(is_kept, notice.iter().any(|it| it.to_string().contains("is kept as")));
        notice.into_iter().for_each(|notice| assert_eq!(kind::<()>(Err(notice)), Replaced));
        drop(archive);
        assert!(unreadable(&open(Save::open(path)).unwrap(), &model, &blank) <= count);
        let check =
            Connection::open(path)
                .unwrap()
                .query_row("PRAGMA integrity_check", [], |row| row.get(0));
        assert_eq!(check, Ok("ok".to_string()));
    }
    Some(count)
}

#[test]
fn a_flipped_bit_gives_the_right_records_or_names_the_damage() {
    const FLIPS: usize = 160;
    let ((_folder, path, model), mut rng) = (world(16), Rng::with_seed(5));
    let (intact, mut outcomes) = (fs::read(&path).unwrap(), BTreeMap::new());
    let used: Vec<_> = (0..intact.len()).filter(|&at| intact[at] != 0 || at % 4096 < 100).collect();
    for n in 0..FLIPS {
        // A third are in the headers of the file and of its pages.
        let at =
            [rng.usize(..intact.len()) & !4095 | rng.usize(..40), used[rng.usize(..used.len())]];
        let mut bytes = intact.clone();
        bytes[at[usize::from(n % 3 > 0)]] ^= 1 << rng.u8(..8);
        *outcomes
            .entry(count_unreadable(&path, &bytes, &model, n % 4 == 0).map(|count| count.min(2)))
            .or_insert(0) += 1;
    }
    let contained = outcomes[&Some(0)] + outcomes[&Some(1)];
    assert!(outcomes[&Some(1)] > FLIPS / 10 && contained > FLIPS * 4 / 5, "{outcomes:?}");
}

#[test]
fn a_truncated_file_gives_what_is_left_and_is_kept_when_a_write_replaces_it() {
    let ((folder, path, model), mut rng) = (world(120), Rng::with_seed(6));
    let (intact, mut partly) = (fs::read(&path).unwrap(), 0);
    for n in 0..16 {
        let length = intact.len() * n / 16 + rng.usize(..intact.len() / 16);
        let (bytes, write) =
            (&intact[..if n % 2 == 0 { length } else { length & !4095 }], n % 3 == 0);
        let count = count_unreadable(&path, bytes, &model, write);
        partly += usize::from(count.is_some_and(|count| (1..model.len()).contains(&count)));
        if write && count.is_some() {
            let kept = format!("{}-farvox-damaged", path.display());
            assert!(fs::read(&kept).unwrap() == bytes);
            fs::remove_file(kept).unwrap();
        }
        assert_eq!(contents(&folder).len(), 1);
    }
    assert!(partly >= 8, "{partly}");
}
