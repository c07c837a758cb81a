//! The SQLite file with another process on it: killed, limited or shut out.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use super::{
    file::{contents, world},
    *,
};

const WORLD: &str = "FARVOX_TEST_WORLD";

/// Runs the calling test again in a process of its own, after `setup` in its shell.
fn child(setup: &str, path: &Path) -> Command {
    let mut command = Command::new("sh");
    command.arg("-c").arg(format!("{setup}\nexec \"$@\"")).arg("sh");
    command.arg(std::env::current_exe().unwrap()).args(["--exact", "--nocapture"]);
    command.arg(std::thread::current().name().unwrap()).env(WORLD, path);
    command
}

#[track_caller]
fn passes(mut child: Command) {
    let output = child.output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains(" 1 passed"), "{output:?}");
}

#[test]
fn a_writer_in_another_process_is_refused_even_after_the_file_was_copied() {
    if let Some(path) = std::env::var_os(WORLD) {
        return assert_eq!(kind(Save::open(path)), SaveErrorKind::Locked);
    }
    let (folder, path, _) = world(5);
    let _first = Save::open(&path).unwrap();
    let before = contents(&folder);
    passes(child("", &path));
    assert!(contents(&folder) == before);
}

#[test]
fn a_file_that_cannot_grow_keeps_what_it_had_and_takes_the_edits_once_it_can() {
    let (_folder, path, old) = world(20);
    let (mut rng, mut model) = (Rng::with_seed(2), old.clone());
    let changes = change(&mut rng, &mut model, 600);
    let Some(path) = std::env::var_os(WORLD) else {
        let limit = fs::metadata(&path).unwrap().len() / 512 + 64;
        passes(child(&format!("trap '' XFSZ; ulimit -S -f {limit}"), &path));
        return assert_holds(&open(Save::open(&path)).unwrap(), &model);
    };
    let archive = open(Save::open(&path)).unwrap();
    archive.commit(EditId(1), changes);
    for _ in 0..2 {
        assert_eq!(kind(archive.wait_saved(EditId(1))), SaveErrorKind::Io);
    }
    assert_holds(&archive, &model);
    assert_holds(&open(Save::open_read_only(&path)).unwrap(), &old);
    let limit = rustix::process::getrlimit(rustix::process::Resource::Fsize);
    let lifted = rustix::process::Rlimit { current: limit.maximum, ..limit };
    rustix::process::setrlimit(rustix::process::Resource::Fsize, lifted).unwrap();
    archive.wait_saved(EditId(1)).unwrap();
}

#[test]
fn a_read_that_cannot_undo_a_refused_write_blames_the_write() {
    let Some(path) = std::env::var_os(WORLD) else {
        let (_folder, path, model) = world(200);
        // Room for the journal, but not to write the end of the file, nor so to roll that back.
        let limit = fs::metadata(&path).unwrap().len() / 512 / 2;
        passes(child(&format!("trap '' XFSZ; ulimit -S -f {limit}"), &path));
        return assert_holds(&open(Save::open(&path)).unwrap(), &model);
    };
    let mut save = Save::open(&path).unwrap();
    let mut disk = lock(&save.disk);
    let mut update = disk.begin();
    update.set_attachment("note", &[1; 99]);
    assert!(disk.write(&update.finish().unwrap()).is_err());
    let error = disk.verify().unwrap_err();
    assert!(error.to_string().starts_with("could not undo a write"), "{error}");
    drop(disk);
    assert_eq!(kind(save.set_attachment("note", [1])), SaveErrorKind::Io);
}

/// Commit number `n` of a writer that never stops. Its first record says `n`.
fn step(n: u64, model: &mut Model) -> Changes {
    let mut changes = change(&mut Rng::with_seed(n), model, 8);
    let voxels = Arc::new(Voxels::filled(BlockId::AIR));
    let counter = Arc::new(Record::chunk(voxels, n.to_le_bytes().into()));
    model.insert(chunk(0, 99, 0), counter.clone());
    changes.push((chunk(0, 99, 0), Some(counter)));
    changes
}

/// Checks that the world is exactly as some commit left it, and says which.
fn whole_steps(archive: &Archive) -> u64 {
    let counter = archive.read(chunk(0, 99, 0)).unwrap();
    let count = counter.map_or(0, |it| u64::from_le_bytes(it.data[..].try_into().unwrap()));
    let mut model = Model::new();
    (1..=count).for_each(|n| drop(step(n, &mut model)));
    assert_holds(archive, &model);
    count
}

#[test]
fn a_busy_writer_can_be_read_and_killed_without_losing_what_it_reported_saved() {
    if let Some(path) = std::env::var_os(WORLD) {
        let archive = open(Save::open(path)).unwrap();
        for n in whole_steps(&archive) + 1.. {
            save(&archive, step(n, &mut Model::new()));
            println!("\nsaved {n}");
        }
    }
    let ((folder, path, _), mut rng) = (world(0), Rng::with_seed(3));
    for round in 0..10 {
        let mut writer = child("", &path).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(writer.stdout.take().unwrap()).lines().map(Result::unwrap);
        let mut reports = lines.filter_map(|line| line.strip_prefix("saved ")?.parse::<u64>().ok());
        let first = reports.next().unwrap();
        let reader = (round < 2).then(|| open(Save::open_read_only(&path)).unwrap());
        let seen = reader.as_ref().map_or(first, whole_steps);
        std::thread::sleep(Duration::from_micros(rng.u64(..10_000)));
        writer.kill().unwrap();
        writer.wait().unwrap();
        let reported = reports.last().unwrap_or(first);
        assert!(reader.is_none_or(|reader| reader.verify() == Ok(Vec::new())) && seen >= first);
        let archive = open([Save::open_read_only, Save::open][round % 2](&path)).unwrap();
        assert!(whole_steps(&archive) >= reported);
    }
    save(&open(Save::open(&path)).unwrap(), step(0, &mut Model::new()));
    assert_eq!(contents(&folder).len(), 1);
}

#[test]
fn a_half_written_file_is_read_as_it_was_even_where_nothing_can_be_written() {
    let (_folder, path, model) = world(40);
    let writer = rusqlite::Connection::open(&path).unwrap();
    writer.execute_batch("BEGIN; UPDATE entries SET value = zeroblob(100)").unwrap();
    writer.cache_flush().unwrap();
    for mode in [0o755, 0o555] {
        let folder = tempfile::tempdir().unwrap();
        let copy = folder.path().join("copy");
        for suffix in ["", "-journal"] {
            let [from, to] = [&path, &copy].map(|path| format!("{}{suffix}", path.display()));
            fs::copy(from, to).unwrap();
        }
        let before = contents(&folder);
        // Permissions do not stop the superuser, but folders in place of the locks do.
        let locks =
            ["writer", "readers"].map(|name| folder.path().join(format!("copy-farvox-{name}")));
        let locks = if mode == 0o555 { &locks[..] } else { &[] };
        locks.iter().for_each(|lock| fs::create_dir(lock).unwrap());
        fs::set_permissions(&folder, fs::Permissions::from_mode(mode)).unwrap();
        assert_holds(&open(Save::open_read_only(&copy)).unwrap(), &model);
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
        locks.iter().for_each(|lock| fs::remove_dir(lock).unwrap());
        assert_eq!(contents(&folder) == before, mode == 0o555);
    }
}
