//! A record as it comes from the storage, decoded by whichever thread needs it first.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use super::{BlockIdMap, decode_entry};
use crate::{
    model::{Error, Fraction, Level, Place, Record, SaveError, lock},
    save::{
        Result,
        format::{self, Checksum, IndexPos},
    },
};

/// A node's record, which may still have to be decoded. Clones share the work and its result.
#[derive(Clone)]
pub(crate) struct StoredRecord(Form);

#[derive(Clone)]
enum Form {
    Decoded(Arc<Record>),
    Fetched(Arc<Fetched>),
}

struct Fetched {
    pos: IndexPos,
    /// What the index says that the entry has.
    checksum: Checksum,
    ids: Arc<BlockIdMap>,
    /// The entry's bytes. Decoding frees them.
    value: Mutex<Vec<u8>>,
    /// The most memory that it takes, before decoding or after.
    bytes: usize,
    result: OnceLock<Result<Arc<Record>>>,
}

impl StoredRecord {
    /// `value` is the entry at `pos`, unchecked.
    pub(super) fn fetched(
        pos: IndexPos,
        checksum: Checksum,
        ids: Arc<BlockIdMap>,
        value: Vec<u8>,
    ) -> Self {
        let body = format::max_body_length(&value);
        // Only a coarse node has fractions, and each takes at least two bytes of the body.
        let fractions = if pos.level() == Level::FULL { 0 } else { Place::COUNT.min(body / 2) };
        let decoded = Record::OVERHEAD + body + fractions * (size_of::<(Place, Fraction)>() - 2);
        let bytes = size_of::<Fetched>() + value.capacity().max(decoded);
        let (value, result) = (Mutex::new(value), OnceLock::new());
        Self(Form::Fetched(Arc::new(Fetched { pos, checksum, ids, value, bytes, result })))
    }

    /// The record, if it needs no decoding. Never blocks.
    pub fn decoded(&self) -> Option<Arc<Record>> {
        match &self.0 {
            Form::Decoded(record) => Some(Arc::clone(record)),
            Form::Fetched(fetched) => fetched.result.get()?.as_ref().ok().cloned(),
        }
    }

    /// Checks, unpacks and decodes the record on this thread, or waits for the thread that is doing
    /// so. It does no I/O, so every error is damage.
    pub fn decode(&self) -> Result<Arc<Record>, Error> {
        Ok(self.result()?)
    }

    pub(super) fn result(&self) -> Result<Arc<Record>> {
        match &self.0 {
            Form::Decoded(record) => Ok(Arc::clone(record)),
            Form::Fetched(fetched) => fetched.result.get_or_init(|| fetched.decode()).clone(),
        }
    }

    /// The error, if decoding has been tried and has failed.
    pub(in crate::save) fn damage(&self) -> Option<&SaveError> {
        match &self.0 {
            Form::Decoded(_) => None,
            Form::Fetched(fetched) => fetched.result.get()?.as_ref().err(),
        }
    }

    /// The most memory that it takes, before decoding or after.
    pub(in crate::save) fn bytes(&self) -> usize {
        match &self.0 {
            Form::Decoded(record) => record.bytes(),
            Form::Fetched(fetched) => fetched.bytes,
        }
    }
}

impl Fetched {
    fn decode(&self) -> Result<Arc<Record>> {
        let value = std::mem::take(&mut *lock(&self.value));
        let decode = |body: &[u8]| Record::decode(body, &self.ids.to_table).map(Arc::new);
        decode_entry(&self.pos.key(), &value, self.checksum, decode)
            .map_err(|problem| SaveError::damaged(self.pos, problem).at(self.pos.node()))
    }
}

impl From<Arc<Record>> for StoredRecord {
    fn from(record: Arc<Record>) -> Self {
        Self(Form::Decoded(record))
    }
}

impl fmt::Debug for StoredRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decoded = self.decoded().is_some();
        f.debug_struct("StoredRecord").field("decoded", &decoded).finish_non_exhaustive()
    }
}
