//! Builds the entries of one write, and makes them durable.

use std::sync::Arc;

use super::{BlockIdMap, Disk};
use crate::{
    model::{Block, Blocks, Record, SaveError, SaveErrorKind},
    save::{
        Result,
        format::{
            self, Attachment, Catalogue, Extent, Format, Head, IndexPos, Link, Page, Root, SlotSet,
        },
    },
};

/// The entries of one write, and the head and catalogue that the world has after it.
pub struct PendingWrite {
    batch: Vec<(Vec<u8>, Option<Vec<u8>>)>,
    head: Head,
    catalogue: Arc<Catalogue>,
    catalogue_changed: bool,
    format_changed: bool,
    ids: Arc<BlockIdMap>,
}

impl Disk {
    pub fn begin(&self) -> PendingWrite {
        PendingWrite {
            batch: Vec::new(),
            head: self.head.clone(),
            catalogue: Arc::clone(&self.catalogue),
            catalogue_changed: self.identity().is_none(),
            format_changed: false,
            ids: Arc::clone(&self.ids),
        }
    }

    /// Makes a finished update durable. If that fails, it may be tried again.
    pub fn write(&mut self, update: &PendingWrite) -> Result<()> {
        if !update.batch.is_empty() {
            let batch = &update.batch[if self.withholds_head { Head::KEYS.len() } else { 0 }..];
            self.call(|storage| storage.write(batch)).map_err(|error| {
                if super::is_damage(&error) {
                    SaveError::damaged("it", format_args!("cannot be written to ({error})"))
                } else {
                    SaveError::io("save the world", error)
                }
            })?;
        }
        self.head = update.head.clone();
        self.catalogue = Arc::clone(&update.catalogue);
        self.ids = Arc::clone(&update.ids);
        Ok(())
    }

    /// Writes an attachment at once. If that fails, it is tried again before anything else is done.
    pub fn write_attachment(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.retry()?;
        let known = &self.catalogue.attachments;
        check_attachment(name, bytes, known.len() - usize::from(known.contains_key(name)))?;
        let mut update = self.begin();
        update.set_attachment(name, bytes);
        self.unconfirmed = Some(update.finish()?);
        self.retry()
    }

    /// As [`write_attachment`](Self::write_attachment).
    pub fn remove_attachment(&mut self, name: &str) -> Result<()> {
        self.retry()?;
        let mut update = self.begin();
        update.remove_attachment(name);
        self.unconfirmed = Some(update.finish()?);
        self.retry()
    }

    /// Keeps a new world from being opened until it is [revealed](Self::reveal).
    pub fn hide(&mut self) -> Result<()> {
        let is_hidden =
            self.storage.hide().map_err(|error| SaveError::io("start the world", error))?;
        self.withholds_head = !is_hidden;
        Ok(())
    }

    /// Nothing else may write meanwhile.
    pub fn reveal(&mut self) -> Result<()> {
        if std::mem::take(&mut self.withholds_head) {
            let mut update = self.begin();
            update.rewrite_catalogue();
            self.write(&update.finish()?)?;
        }
        self.storage.reveal().map_err(|error| SaveError::io("name the new world", error))
    }

    pub fn compact(&mut self) -> Result<()> {
        self.storage.compact().map_err(|error| SaveError::io("compact the world", error))
    }

    pub(super) fn retry(&mut self) -> Result<()> {
        let Some(update) = self.unconfirmed.take() else { return Ok(()) };
        self.write(&update).inspect_err(|_| self.unconfirmed = Some(update))
    }
}

impl PendingWrite {
    /// Includes the head and the catalogue in the write, even if they have not changed.
    pub fn rewrite_catalogue(&mut self) {
        self.catalogue_changed = true;
    }

    pub fn set_format(&mut self, format: Format) {
        self.format_changed |= std::mem::replace(&mut self.head.format, format) != format;
    }

    /// Describes the file's blocks as `table` does, and appends those that are new. Format 1 has only
    /// plain blocks. No record can hold another before the upgrade, so they wait for that.
    pub fn set_blocks(&mut self, table: &Arc<Blocks>) {
        if Arc::ptr_eq(table, &self.ids.table) && !self.format_changed {
            return;
        }
        let fits = |block: &&Block| block.is_plain() || self.head.format != Format::One;
        let old = &self.catalogue.blocks;
        let known = old.iter().map(|(_, block)| {
            table.id_of(block).and_then(|id| table.get(id)).filter(fits).unwrap_or(block)
        });
        let mut file = Blocks::new();
        for block in known.chain(table.iter().map(|(_, block)| block).filter(fits)) {
            if file.id_of(block).is_none() {
                let appended = file.append(block.clone());
                appended.expect("the table has all the file's blocks, and they fit");
            }
        }
        self.ids = Arc::new(BlockIdMap::new(&file, Arc::clone(table)));
        if file != *old {
            Arc::make_mut(&mut self.catalogue).blocks = file;
            self.rewrite_catalogue();
        }
    }

    /// The name and the size have passed [`check_attachment`].
    pub fn set_attachment(&mut self, name: &str, bytes: &[u8]) {
        let mut parts = Vec::new();
        for (n, part) in bytes.chunks(Attachment::PART).enumerate() {
            let key = Attachment::key(name, n);
            let (checksum, value) = format::seal(&key, part, true);
            self.batch.push((key, Some(value)));
            parts.push(checksum);
        }
        let count = parts.len();
        let attachments = &mut Arc::make_mut(&mut self.catalogue).attachments;
        let old = attachments.insert(name.into(), Attachment(parts)).unwrap_or_default();
        self.batch.extend((count..old.0.len()).map(|n| (Attachment::key(name, n), None)));
        self.rewrite_catalogue();
    }

    pub fn remove_attachment(&mut self, name: &str) {
        if self.catalogue.attachments.contains_key(name) {
            self.set_attachment(name, &[]);
            Arc::make_mut(&mut self.catalogue).attachments.remove(name);
        }
    }

    /// Returns what the record's page must now say of it.
    pub fn set_record(&mut self, pos: IndexPos, record: Option<&Record>) -> Result<Link> {
        let Some(record) = record else { return Ok(self.remove(pos)) };
        let body = record.encode(&self.ids.to_file).filter(|body| body.len() <= format::MAX_BODY);
        let body =
            body.ok_or_else(|| too_large(format!("{pos} does not fit the world's format")))?;
        let key = pos.key();
        let (checksum, value) = format::seal(&key, &body, true);
        self.batch.push((key, Some(value)));
        Ok(Link::Present(checksum))
    }

    /// Returns what the page's parent must now say of it.
    pub fn set_page(&mut self, pos: IndexPos, page: &Page) -> Link {
        if page.present() | page.lost() == SlotSet::NONE {
            return self.remove(pos);
        }
        let (checksum, value) = page.seal(pos);
        self.batch.push((pos.key(), Some(value)));
        Link::Present(checksum)
    }

    fn remove(&mut self, pos: IndexPos) -> Link {
        self.batch.push((pos.key(), None));
        Link::Absent
    }

    /// Records the root page at `pos`, under which there are new records in `grown`.
    pub fn set_root(&mut self, pos: IndexPos, link: Link, grown: Extent) {
        let root = &mut self.head.roots[usize::from(pos.level().index())];
        let extent = root.map_or(grown, |root| root.extent.union(grown));
        *root = match link {
            Link::Present(checksum) => Some(Root { checksum, extent }),
            _ => None,
        };
    }

    /// Adds the catalogue and the head, unless nothing has changed.
    pub fn finish(mut self) -> Result<Self> {
        // The head goes first, so that it lies at the start of a new file.
        self.batch.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let mut first = Vec::new();
        if self.catalogue_changed {
            let body = self.catalogue.encode();
            if body.len() > format::MAX_BODY {
                return Err(too_large(
                    "the world's attachments take terabytes; make them smaller".into(),
                ));
            }
            for (key, checksum) in Catalogue::KEYS.into_iter().zip(&mut self.head.catalogues) {
                let value;
                (*checksum, value) = format::seal(key, &body, true);
                first.push((key.to_vec(), Some(value)));
            }
        }
        if self.catalogue_changed || self.format_changed || !self.batch.is_empty() {
            self.head.serial = self.head.serial.saturating_add(1);
            let body = self.head.encode();
            let heads =
                Head::KEYS.map(|key| (key.to_vec(), Some(format::seal(key, &body, false).1)));
            self.batch.splice(..0, heads.into_iter().chain(first));
        }
        Ok(self)
    }
}

/// `others` counts the world's attachments of other names.
pub fn check_attachment(name: &str, bytes: &[u8], others: usize) -> Result<()> {
    check_name("an attachment", name)?;
    if others >= Attachment::MAX_COUNT {
        return Err(too_large(format!(
            "the world has {others} attachments, which is the most; join {name:?} to one of them"
        )));
    }
    if bytes.len().div_ceil(Attachment::PART) > Attachment::MAX_PARTS {
        let size = bytes.len();
        return Err(too_large(format!(
            "the attachment {name:?} has {size} bytes; 2 GiB is the most"
        )));
    }
    Ok(())
}

pub(super) fn check_name(owner: &str, name: &str) -> Result<()> {
    match name.len() {
        ..256 => Ok(()),
        length => {
            Err(too_large(format!("the name of {owner} has {length} bytes; 255 is the most")))
        }
    }
}

fn too_large(message: String) -> SaveError {
    SaveError::new(SaveErrorKind::TooLarge, message)
}
