//! Reads a world out of a storage, checking every entry against the one that refers to it.

#[cfg(feature = "sqlite")]
mod copy;
mod rebuild;
mod stored;
mod update;
mod verify;

use std::fmt::Display;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

pub(crate) use stored::StoredRecord;
pub(super) use update::{PendingWrite, check_attachment};

use super::{
    Result, Storage,
    format::{
        self, Attachment, Catalogue, Checksum, DecodeError, Extent, Head, IndexPos, Page, Root,
    },
    storage::Backend,
};
use crate::model::{BlockId, Blocks, Error, Identity, Level, SaveError, SaveErrorKind};

const MISSING: DecodeError = "is missing";
const STALE: DecodeError = "is not the version that was last saved";

/// An entry's checksum and body, or what is wrong with it.
type Entry = Result<(Checksum, Vec<u8>), String>;

/// The ids of blocks in the file and in the program, matched by name.
#[derive(Debug, Default)]
struct BlockIdMap {
    table: Arc<Blocks>,
    /// It is shorter than the table if the file lacks some of its blocks.
    to_file: Vec<BlockId>,
    to_table: Vec<BlockId>,
}

impl BlockIdMap {
    /// `table` has every block of `file`.
    fn new(file: &Blocks, table: Arc<Blocks>) -> Self {
        let map = |from: &Blocks, to: &Blocks| {
            from.iter().map_while(|(_, block)| to.id_of(block)).collect()
        };
        Self { to_file: map(&table, file), to_table: map(file, &table), table }
    }
}

/// A storage, and the head and catalogue that were last read from it or written to it.
pub(super) struct Disk {
    storage: Box<dyn Backend>,
    /// Its serial is 0 until the first write.
    head: Head,
    catalogue: Arc<Catalogue>,
    ids: Arc<BlockIdMap>,
    structure_checked: bool,
    /// A write that failed, and may have reached the disk anyway.
    unconfirmed: Option<PendingWrite>,
    /// Writes leave out the head, without which the world does not open.
    withholds_head: bool,
}

impl Disk {
    /// A world that `storage` does not hold yet.
    pub fn new(storage: Box<dyn Backend>) -> Self {
        let head = Head::new(Identity::new(""));
        Self {
            storage,
            head,
            catalogue: Arc::default(),
            ids: Arc::default(),
            structure_checked: false,
            unconfirmed: None,
            withholds_head: false,
        }
    }

    /// Reads the head and the catalogue. An empty storage is a new world if `may_be_new`.
    pub fn open(storage: Box<dyn Backend>, may_be_new: bool) -> Result<Self> {
        let mut disk = Self::new(storage);
        let [first, second] = Head::KEYS.map(|key| disk.head_copy(key));
        disk.head = match (first?, second?) {
            (Err(a), Err(b))
                if may_be_new
                    && [&a, &b] == [MISSING; 2]
                    && disk.has_prefix(&[])? == Some(false) =>
            {
                return Ok(disk);
            }
            (Ok(first), Ok(second)) => std::cmp::max_by_key(first, second, |head| head.serial),
            (Ok(head), Err(_)) | (Err(_), Ok(head)) => head,
            (Err(problem), Err(_)) => return Err(SaveError::damaged("its head", problem)),
        };
        disk.catalogue = Arc::new(match disk.catalogue_copy(0) {
            Err(error) if error.kind() == SaveErrorKind::Damaged => disk.catalogue_copy(1)?,
            first => first?,
        });
        // If a root page and the head disagree, the head may be stale, so its extent is not
        // trusted.
        for level in Level::MAX.and_finer() {
            let Ok((found, _)) = disk.entry(&IndexPos::root(level).key())? else { continue };
            let root = &mut disk.head.roots[usize::from(level.index())];
            let checksum = root.map_or(Checksum::UNKNOWN, |root| root.checksum);
            if found != checksum {
                *root = Some(Root { checksum, extent: Extent::ALL });
            }
        }
        Ok(disk)
    }

    fn head_copy(&mut self, key: &[u8]) -> Result<Result<Head, String>> {
        let body = self.entry(key)?.map(|(_, body)| body);
        if let Ok(Ok(version)) = body.as_deref().map(Head::version) {
            format::check_version(version, "the world")?;
        }
        Ok(body.and_then(|body| Ok(Head::decode(&body)?)))
    }

    fn catalogue_copy(&mut self, copy: usize) -> Result<Catalogue> {
        let (key, checksum) = (Catalogue::KEYS[copy], self.head.catalogues[copy]);
        self.read(key, checksum, "its table of blocks", Catalogue::decode)
    }

    pub fn head(&self) -> &Head {
        &self.head
    }

    /// `None` while the world is new.
    pub fn identity(&self) -> Option<&Identity> {
        (self.head.serial > 0).then_some(&self.head.identity)
    }

    /// Binds the world to a generator, and appends to its `table` the blocks that only the file has.
    /// Returns whether the file already describes every block as the table does.
    pub fn bind(&mut self, identity: Identity, table: &mut Blocks) -> Result<bool, Error> {
        update::check_name("a generator", identity.name())?;
        if let Some(own) = self.identity().filter(|&own| *own != identity) {
            let message = format!(
                "the world was made with the generator {own}, not {identity}; \
                 open it with that one, migrate it, or start a new world"
            );
            return Err(SaveError::new(SaveErrorKind::OtherGenerator, message).into());
        }
        self.retry()?;
        self.head.identity = identity;
        let file = &self.catalogue.blocks;
        for (_, block) in file.iter() {
            if table.id_of(block).is_none() {
                table.append(block.clone())?;
            }
        }
        self.ids = Arc::new(BlockIdMap::new(file, Arc::new(table.clone())));
        let described = |block| file.get(file.id_of(block)?);
        Ok(table.iter().all(|(_, block)| described(block) == Some(block)))
    }

    /// Runs `reads`, which may then share one lock on the file. They must not write, or wait long.
    pub fn read_run(&mut self, reads: impl FnOnce(&mut Self)) {
        self.storage.begin_reads();
        reads(self);
        self.storage.end_reads();
    }

    /// Fetches a record's bytes, and leaves checking and decoding them to whoever uses it.
    pub fn record(&mut self, pos: IndexPos, checksum: Checksum) -> Result<StoredRecord> {
        let value = self.value(&pos.key());
        let value =
            value.and_then(|value| value.map_err(|problem| SaveError::damaged(pos, problem)));
        let value = value.map_err(|error| error.at(pos.node()))?;
        Ok(StoredRecord::fetched(pos, checksum, Arc::clone(&self.ids), value))
    }

    /// The page at `pos`, rebuilt if it is damaged, and what the damage was.
    pub fn page(&mut self, pos: IndexPos, checksum: Checksum) -> Result<(Page, Option<SaveError>)> {
        match self.read(&pos.key(), checksum, pos, Page::decode) {
            Ok(page) => Ok((page, None)),
            Err(damage) if damage.kind() == SaveErrorKind::Damaged => {
                Ok((self.rebuild(pos, checksum)?, Some(damage)))
            }
            Err(error) => Err(error),
        }
    }

    pub fn attachment_names(&self) -> impl Iterator<Item = &String> {
        self.catalogue.attachments.keys()
    }

    pub fn attachment(&mut self, name: &str) -> Result<Option<Vec<u8>>> {
        self.retry()?;
        let catalogue = Arc::clone(&self.catalogue);
        let Some(Attachment(parts)) = catalogue.attachments.get(name) else { return Ok(None) };
        let mut bytes = Vec::new();
        for (n, &checksum) in parts.iter().enumerate() {
            let part = format_args!("part {n} of the attachment {name:?}");
            self.read(&Attachment::key(name, n), checksum, part, |body| {
                let fits = body.len() <= Attachment::PART;
                fits.then(|| bytes.extend_from_slice(body)).ok_or(format::MALFORMED)
            })?;
        }
        Ok(Some(bytes))
    }

    /// Decodes the entry that has `checksum`, or names `part` as damaged.
    fn read<T>(
        &mut self,
        key: &[u8],
        checksum: Checksum,
        part: impl Display,
        decode: impl FnOnce(&[u8]) -> Result<T, DecodeError>,
    ) -> Result<T> {
        let decoded =
            self.value(key)?.and_then(|value| Ok(decode_entry(key, &value, checksum, decode)?));
        decoded.map_err(|problem| SaveError::damaged(part, problem))
    }

    fn entry(&mut self, key: &[u8]) -> Result<Entry> {
        Ok(self.value(key)?.and_then(|value| Ok(format::unseal(key, &value)?)))
    }

    /// The bytes under `key`, unchecked, or the damage that keeps them from being read.
    fn value(&mut self, key: &[u8]) -> Result<Result<Vec<u8>, String>> {
        Ok(match self.call(|storage| storage.get(key)) {
            Ok(Some(value)) => Ok(value),
            Ok(None) => Err(MISSING.into()),
            Err(error) if is_damage(&error) => Err(format!("cannot be read ({error})")),
            Err(error) => return Err(SaveError::io("read the world", error)),
        })
    }

    /// `None` where the keys are damaged.
    fn has_prefix(&mut self, prefix: &[u8]) -> Result<Option<bool>> {
        match self.call(|storage| storage.has_prefix(prefix)) {
            Err(error) if is_damage(&error) => Ok(None),
            found => found.map(Some).map_err(|error| SaveError::io("read the world", error)),
        }
    }

    /// A storage that panics must not kill the I/O thread.
    fn call<T>(&mut self, call: impl FnOnce(&mut dyn Storage) -> io::Result<T>) -> io::Result<T> {
        catch_unwind(AssertUnwindSafe(|| call(&mut *self.storage)))
            .unwrap_or_else(|_| Err(io::Error::other("the storage panicked")))
    }
}

/// Decodes the body of an entry, which must have `checksum`.
fn decode_entry<T>(
    key: &[u8],
    value: &[u8],
    checksum: Checksum,
    decode: impl FnOnce(&[u8]) -> Result<T, DecodeError>,
) -> Result<T, DecodeError> {
    let (found, body) = format::unseal(key, value)?;
    if found == checksum { decode(&body) } else { Err(STALE) }
}

fn is_damage(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::InvalidData
}
