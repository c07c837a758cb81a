//! A writer whose file is moved, or cannot be replaced.

use std::fs;
use std::path::Path;

use super::{
    file::{contents, world},
    *,
};
use crate::save::sqlite::{Mode, Writer};

fn cut_last_byte(path: &Path) {
    let file = fs::File::options().write(true).open(path).unwrap();
    file.set_len(file.metadata().unwrap().len() - 1).unwrap();
}

/// A new entry, and the head, which every write has.
fn batch(writer: &mut Writer) -> [(Vec<u8>, Option<Vec<u8>>); 2] {
    [(b"h0".into(), writer.get(b"h0").unwrap()), (b"key".into(), Some(b"value".into()))]
}

#[cfg(unix)]
#[test]
fn a_moved_world_is_called_so_and_takes_the_edits_once_it_is_back() {
    for (moves_folder, is_damaged) in [(false, false), (true, false), (false, true)] {
        let ((folder, path, mut model), away) = (world(5), tempfile::tempdir().unwrap());
        if is_damaged {
            fs::write(&path, [fs::read(&path).unwrap(), vec![0]].concat()).unwrap();
        }
        let archive = open(Save::open(&path)).unwrap();
        let (from, to) = (if moves_folder { folder.path() } else { &path }, away.path().join("it"));
        fs::rename(from, &to).unwrap();
        archive.commit(EditId(1), change(&mut Rng::with_seed(2), &mut model, 5));
        let refuses = |words: &str| {
            let error = archive.wait_saved(EditId(1)).unwrap_err();
            assert!(error.to_string().contains(words), "{error}");
            assert_eq!(kind::<()>(Err(error)), SaveErrorKind::Io);
        };
        refuses("moved or deleted");
        if !moves_folder {
            fs::write(&path, "a shopping list").unwrap();
            refuses("replaced by another file");
            assert_eq!(fs::read(&path).unwrap(), b"a shopping list");
        }
        fs::rename(to, from).unwrap();
        archive.wait_saved(EditId(1)).unwrap();
        drop(archive);
        assert_holds(&open(Save::open(&path)).unwrap(), &model);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_damaged_file_is_closed_before_it_is_replaced_as_windows_demands() {
    let (_folder, path, _) = world(5);
    cut_last_byte(&path);
    let mut writer = Writer::open(&path, Mode::Open).unwrap();
    writer.rename = |from, to| {
        let open = fs::read_dir("/proc/self/fd")?.flatten();
        let mut open = open.filter_map(|entry| fs::read_link(entry.path()).ok());
        if open.any(|file| file == from || file == to) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        fs::rename(from, to)
    };
    let batch = batch(&mut writer);
    writer.write(&batch).unwrap();
    assert_eq!(writer.get(b"key").unwrap().unwrap(), b"value");
    assert_eq!(writer.check().unwrap(), [""; 0]);
}

#[test]
fn a_damaged_file_that_cannot_be_replaced_is_still_read_and_is_replaced_later() {
    let (folder, path, _) = world(5);
    cut_last_byte(&path);
    let mut writer = Writer::open(&path, Mode::Open).unwrap();
    let (damaged, batch) = (fs::read(&path).unwrap(), batch(&mut writer));
    let (head, before) = (writer.get(b"h0").unwrap().unwrap(), contents(&folder));
    let refuse = |_: &Path, _: &Path| Err(io::ErrorKind::PermissionDenied.into());
    let rename = std::mem::replace(&mut writer.rename, refuse);
    for _ in 0..2 {
        let error = writer.write(&batch).unwrap_err();
        assert!(error.to_string().contains("close any other program"), "{error}");
        assert_eq!(writer.get(b"h0").unwrap().as_ref(), Some(&head));
        assert!(contents(&folder) == before && writer.replaced().take().is_none());
    }

    // As a writer that was killed just before the renaming leaves it.
    let kept = format!("{}-farvox-damaged", path.display());
    fs::hard_link(&path, &kept).unwrap();
    writer.rename = rename;
    writer.write(&batch).unwrap();
    assert!(writer.replaced().take().unwrap().to_string().contains("is kept as"));
    assert!(fs::read(kept).unwrap() == damaged);
    assert_eq!(writer.get(b"h0").unwrap(), Some(head));
    assert_eq!(writer.get(b"key").unwrap().unwrap(), b"value");
}
