//! Writes a file whole or not at all.

use std::{
    fs::{self, File, Metadata},
    io::{self, BufWriter, ErrorKind, Write},
    path::{self, Component, Path, PathBuf, Prefix},
};

/// More symbolic links in a row than systems follow.
const MAX_LINKS: usize = 64;

/// Writes a file beside `path` and then renames it, so that a failure leaves `path` as it was.
///
/// What cannot be replaced is written in place: a device, a pipe, a name for an open stream, and a
/// file that its folder holds on to, that has hard links, or whose owner cannot be kept.
pub fn write(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let fill = |file: &File| {
        let mut file = BufWriter::new(file);
        contents(&mut file).and_then(|()| file.flush())
    };
    let Some((folder, target)) = replaceable(path)? else { return fill(&File::create(path)?) };
    // Renaming would pass over the file's own permissions.
    let old = match File::options().write(true).open(&target) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        old => Some(old?.metadata()?),
    };
    let is_held = |error: &io::Error| {
        use ErrorKind::{PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
        old.is_some()
            && matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem | ResourceBusy)
    };
    let create = |path: &Path| File::create_new(path);
    let new = match tempfile::Builder::new().prefix(".farvox-").make_in(folder, create) {
        Err(error) if is_held(&error) => return fill(&File::create(path)?),
        new => new?,
    };
    let can_stand_in = old.as_ref().is_none_or(|old| adopt_owner(new.as_file(), old));
    if let Some(old) = &old {
        // Some file systems have no permissions to set.
        _ = new.as_file().set_permissions(old.permissions());
    }
    fill(new.as_file())?;
    if old.is_some() {
        // Some disks say that they are full only now.
        new.as_file().sync_data()?;
    }
    let copy = |new: &Path| io::copy(&mut File::open(new)?, &mut File::create(path)?).map(drop);
    if !can_stand_in {
        return copy(new.path());
    }
    match new.into_temp_path().persist(&target) {
        Err(failed) if is_held(&failed.error) => copy(&failed.path),
        renamed => Ok(renamed?),
    }
}

/// Gives `new` the owner and the group of `old`. Returns whether it can then take its place, which
/// it cannot if `old` has other names too.
#[cfg(unix)]
fn adopt_owner(new: &File, old: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    old.nlink() == 1 && fchown(new, Some(old.uid()), Some(old.gid())).is_ok()
}

#[cfg(not(unix))]
fn adopt_owner(_: &File, _: &Metadata) -> bool {
    true
}

/// Where `path` leads through any symbolic links, as a folder and a file in it, if that is a plain
/// file or is not there.
fn replaceable(path: &Path) -> io::Result<Option<(PathBuf, PathBuf)>> {
    let mut path = path::absolute(path)?;
    let is_windows_device = matches!(
        path.components().next(),
        Some(Component::Prefix(prefix)) if matches!(prefix.kind(), Prefix::DeviceNS(_))
    );
    if is_windows_device || path.metadata().is_ok_and(|found| !found.is_file()) {
        return Ok(None);
    }
    for _ in 0..MAX_LINKS {
        let Some(folder) = path.parent().map(Path::to_owned) else { break };
        // `/dev/stdout` leads through one of these, and may end at a plain file.
        if folder.canonicalize().is_ok_and(|it| it.starts_with("/proc") || it == *"/dev/fd") {
            break;
        }
        match fs::read_link(&path) {
            Ok(next) => path = folder.join(next),
            Err(_) => return Ok(Some((folder, path))),
        }
    }
    Ok(None)
}

/// Tells a file from others, whatever its name: its device and its number there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileNumber([u64; 2]);

impl FileNumber {
    /// `None` on Windows, which lets no file take the place of an open one.
    pub fn of(_file: &Metadata) -> Option<Self> {
        #[cfg(unix)]
        let number = {
            use std::os::unix::fs::MetadataExt;
            Some([_file.dev(), _file.ino()])
        };
        #[cfg(not(unix))]
        let number = None;
        number.map(Self)
    }
}

/// Whether `path` is a name for standard output, as `/dev/stdout` is.
#[cfg(unix)]
pub fn is_standard_output(path: &Path) -> bool {
    use std::os::fd::AsFd;
    let output = io::stdout().as_fd().try_clone_to_owned().and_then(|it| File::from(it).metadata());
    let [output, named] = [output, path.metadata()].map(|it| FileNumber::of(&it.ok()?));
    output.is_some() && output == named
}

#[cfg(not(unix))]
pub fn is_standard_output(_: &Path) -> bool {
    false
}
