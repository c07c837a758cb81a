//! A saved world, before anything is built on it.

use std::collections::BTreeMap;
use std::fmt;
#[cfg(feature = "sqlite")]
use std::path::Path;
use std::sync::Arc;
use std::sync::Mutex;

#[cfg(feature = "sqlite")]
use super::sqlite;
use super::{
    Result, Storage,
    disk::{Disk, check_attachment},
    mirror::{self, Mirror},
    storage::MemoryStorage,
    wire,
};
use crate::model::{Blocks, Error, Identity, SaveError, SaveErrorKind, lock};

/// A saved world whose head has been read and verified. Give it to a world or to an editor.
///
/// Opening changes nothing, and takes as long for a large world as for a small one. A world has one
/// writer at a time, and any number of readers. In the repository, `docs/world-format.md`
/// specifies the file.
///
/// Every error here is an [`Error::Save`]; the lists below name its [`SaveErrorKind`](crate::SaveErrorKind). Any call can
/// also fail with `Io`.
///
/// ```
/// # #[cfg(feature = "sqlite")] {
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("home.farvox");
/// let save = farvox::Save::open_or_create(&path)?;
/// let seed = save.identity().map_or(7, |identity| identity.seed());
/// # assert_eq!(seed, 7);
/// # }
/// # Ok::<(), farvox::Error>(())
/// ```
pub struct Save {
    pub(super) disk: Arc<Mutex<Disk>>,
    identity: Option<Identity>,
    pub(super) read_only: bool,
    pub(super) replaced: ReplacementNotice,
    /// The attachments of a new world, which are written with its head.
    pub(super) attachments: BTreeMap<String, Vec<u8>>,
    /// The server's world, if this is a client's save.
    pub(super) mirror: Option<Arc<Mirror>>,
}

#[cfg(feature = "sqlite")]
impl Save {
    /// Opens the world file at `path` as its one writer. A writer that was killed is cleaned up
    /// after.
    ///
    /// # Errors
    /// `NotFound`, `Locked`, `NotAWorld`, `NewerFormat`, or `Damaged` if the head is. The file is
    /// left as it was.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::on_file(path.as_ref(), sqlite::Mode::Open)
    }

    /// Opens the world file at `path` as it is now; a writer may go on changing it meanwhile. This
    /// needs no right to write.
    ///
    /// # Errors
    /// `NotFound`, `NotAWorld`, `NewerFormat`, or `Damaged` if the head is.
    pub fn open_read_only(path: impl AsRef<Path>) -> Result<Self, Error> {
        let disk = Disk::open(Box::new(sqlite::Reader::open(path.as_ref())?), false)?;
        Ok(Self { read_only: true, ..Self::new(disk) })
    }

    /// Starts a new world at `path`. The file appears, whole, when a world or an editor is built on
    /// this save; if none is, nothing is left behind.
    ///
    /// # Errors
    /// `AlreadyExists`, `Locked`, or `NotFound` if the folder is missing.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::on_file(path.as_ref(), sqlite::Mode::Create)
    }

    /// [Opens](Self::open) the file if there is one, even an empty one, or else
    /// [creates](Self::create) it.
    ///
    /// # Errors
    /// Those of the one that it does.
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::on_file(path.as_ref(), sqlite::Mode::Either)
    }

    fn on_file(path: &Path, mode: sqlite::Mode) -> Result<Self, Error> {
        let file = Box::new(sqlite::Writer::open(path, mode)?);
        let replaced = file.replaced();
        let disk = if file.is_new() { Disk::new(file) } else { Disk::open(file, false)? };
        Ok(Self { replaced, ..Self::new(disk) })
    }
}

impl Save {
    /// Keeps the world in `storage`. One with no keys is a new world.
    ///
    /// # Errors
    /// `NewerFormat`, or `Damaged` if there are keys but no intact head.
    pub fn with_storage(storage: impl Storage) -> Result<Self, Error> {
        Ok(Self::new(Disk::open(Box::new(Box::new(storage)), true)?))
    }

    fn new(disk: Disk) -> Self {
        let identity = disk.identity().cloned();
        Self {
            disk: Arc::new(Mutex::new(disk)),
            identity,
            read_only: false,
            replaced: ReplacementNotice::default(),
            attachments: BTreeMap::new(),
            mirror: None,
        }
    }

    /// The generator that the world was made with; `None` while it is new.
    pub fn identity(&self) -> Option<&Identity> {
        self.identity.as_ref()
    }

    /// The bytes that were [attached](Self::set_attachment) under `name`.
    ///
    /// # Errors
    /// `Damaged`, or `Outdated`.
    pub fn attachment(&self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        match self.attachments.get(name) {
            Some(bytes) => Ok(Some(bytes.clone())),
            None => self.attachment_reader().get(name),
        }
    }

    /// Keeps `bytes` with the world, compressed and checksummed, in place of any that had this
    /// `name`. They are durable on return, unless the world is new: then they are written with it.
    ///
    /// Names that begin with `farvox:` are kept for Farvox itself.
    ///
    /// # Errors
    /// - `ReadOnly`.
    /// - `TooLarge`: a name over 255 bytes, an attachment over 2 GiB, or more than 32,768 names.
    /// - `Io`, `Damaged`: the write is then tried again before the save is next read, written or built on.
    pub fn set_attachment(&mut self, name: &str, bytes: impl Into<Vec<u8>>) -> Result<(), Error> {
        self.own_and_writable()?;
        let (bytes, waiting) = (bytes.into(), &mut self.attachments);
        if self.identity.is_some() {
            return Ok(lock(&self.disk).write_attachment(name, &bytes)?);
        }
        check_attachment(name, &bytes, waiting.len() - usize::from(waiting.contains_key(name)))?;
        waiting.insert(name.into(), bytes);
        Ok(())
    }

    /// Removes the attachment `name`, if there is one. That is durable on return.
    ///
    /// # Errors
    /// `ReadOnly`; or `Io` or `Damaged`, as for [`set_attachment`](Self::set_attachment).
    pub fn remove_attachment(&mut self, name: &str) -> Result<(), Error> {
        self.own_and_writable()?;
        self.attachments.remove(name);
        if self.identity.is_some() {
            lock(&self.disk).remove_attachment(name)?;
        }
        Ok(())
    }

    /// Keeps this new world from being opened until its archive [reveals](super::Archive::reveal) it.
    pub(crate) fn hide(&self) -> Result<(), Error> {
        if self.identity.is_some() {
            let message = "there is a world there already; choose another name for the new one";
            return Err(SaveError::new(SaveErrorKind::AlreadyExists, message).into());
        }
        Ok(lock(&self.disk).hide()?)
    }

    /// Another handle on a world that is not new.
    pub(super) fn share(&self, read_only: bool) -> Self {
        Self {
            disk: Arc::clone(&self.disk),
            identity: self.identity.clone(),
            read_only,
            replaced: self.replaced.clone(),
            attachments: BTreeMap::new(),
            mirror: self.mirror.clone(),
        }
    }

    /// Refuses all changes but edits if the world is a server's.
    fn own_and_writable(&self) -> Result<()> {
        own(self.mirror.as_deref())?;
        writable(self.read_only)
    }
}

impl Mirror {
    /// The save to give to a world or an editor. `table` is the server's.
    ///
    /// # Errors
    /// The table or the generator's name is malformed.
    pub fn save(self: &Arc<Self>, table: &[u8]) -> Result<Save, Error> {
        let mut blocks = Blocks::new();
        for block in
            wire::decode_blocks(table).map_err(|it| mirror::malformed("the table of blocks", it))?
        {
            blocks.append(block)?;
        }
        let mut disk = Disk::new(Box::new(Box::new(MemoryStorage::default())));
        disk.bind(self.identity.clone(), &mut blocks)?;
        let mut update = disk.begin();
        update.set_blocks(&Arc::new(blocks));
        disk.write(&update.finish()?)?;
        Ok(Save { read_only: self.is_read_only, mirror: Some(self.clone()), ..Save::new(disk) })
    }
}

impl fmt::Debug for Save {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Save");
        fields.field("identity", &self.identity).field("read_only", &self.read_only);
        fields.finish_non_exhaustive()
    }
}

/// Carries the report that a write has replaced a damaged file, from the writer to the archive.
#[derive(Clone, Default)]
pub(super) struct ReplacementNotice(Arc<Mutex<Option<SaveError>>>);

impl ReplacementNotice {
    #[cfg(feature = "sqlite")]
    pub fn post(&self, notice: SaveError) {
        *lock(&self.0) = Some(notice);
    }

    pub fn take(&self) -> Option<Error> {
        lock(&self.0).take().map(Error::from)
    }
}

pub(super) fn writable(read_only: bool) -> Result<(), SaveError> {
    let message = "the world was opened read-only; open it for writing to change it";
    if read_only { Err(SaveError::new(SaveErrorKind::ReadOnly, message)) } else { Ok(()) }
}

/// Refuses if the world is a server's.
pub(super) fn own(mirror: Option<&Mirror>) -> Result<()> {
    let message =
        "the world is a server's, and a client can only read and edit it; do that on the server";
    mirror.map_or(Ok(()), |_| Err(SaveError::new(SaveErrorKind::ReadOnly, message)))
}
