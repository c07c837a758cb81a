//! Copies a world to another storage.

use super::{Disk, decode_entry, verify::children};
use crate::{
    model::SaveError,
    save::{
        Result, Storage,
        format::{self, Attachment, Catalogue, Checksum, Head, SlotSet},
    },
};

impl Disk {
    /// Writes every entry to `to`, which is empty. It fails at the first that is damaged.
    pub fn copy_to(&mut self, to: &mut dyn Storage) -> Result<()> {
        let mut copy = Batches { to, batch: Vec::new(), bytes: 0 };
        for key in Head::KEYS {
            copy.push(key.to_vec(), format::seal(key, &self.head.encode(), false).1)?;
        }
        for (key, checksum) in Catalogue::KEYS.into_iter().zip(self.head.catalogues) {
            copy.push(key.to_vec(), self.verified(key, checksum, "its table of blocks")?)?;
        }
        for (name, Attachment(parts)) in &self.catalogue.clone().attachments {
            for (n, &checksum) in parts.iter().enumerate() {
                let (key, part) = (Attachment::key(name, n), format!("the attachment {name:?}"));
                let value = self.verified(&key, checksum, part)?;
                copy.push(key, value)?;
            }
        }
        self.walk(&mut |disk, pos, page, _| {
            if page.lost() != SlotSet::NONE {
                return Err(SaveError::lost(pos));
            }
            copy.push(pos.key(), page.seal(pos).1)?;
            for (child, checksum) in children(pos, page).filter(|_| pos.tier() == 1) {
                let value = disk.verified(&child.key(), checksum, child);
                copy.push(child.key(), value.map_err(|error| error.at(child.node()))?)?;
            }
            Ok(())
        })?;
        copy.write()
    }

    fn verified(
        &mut self,
        key: &[u8],
        checksum: Checksum,
        part: impl std::fmt::Display,
    ) -> Result<Vec<u8>> {
        let verify =
            |value: Vec<u8>| Ok(decode_entry(key, &value, checksum, |_| Ok(())).map(|()| value)?);
        self.value(key)?.and_then(verify).map_err(|problem| SaveError::damaged(part, problem))
    }
}

/// Gathers entries into writes of a bounded size.
struct Batches<'a> {
    to: &'a mut dyn Storage,
    batch: Vec<(Vec<u8>, Option<Vec<u8>>)>,
    bytes: usize,
}

impl Batches<'_> {
    const BYTES: usize = 16 << 20;

    fn push(&mut self, key: Vec<u8>, value: Vec<u8>) -> Result<()> {
        self.bytes += key.len() + value.len();
        self.batch.push((key, Some(value)));
        if self.bytes > Self::BYTES { self.write() } else { Ok(()) }
    }

    fn write(&mut self) -> Result<()> {
        self.bytes = 0;
        let written = self.to.write(&std::mem::take(&mut self.batch));
        written.map_err(|error| SaveError::io("write the backup", error))
    }
}
