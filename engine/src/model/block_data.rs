//! The bytes that a game keeps with single blocks of a chunk.

use std::{collections::BTreeMap, ops::RangeInclusive, sync::Arc};

use super::{Error, Place, within};

/// Clones share their entries. No entry is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct BlockData(Option<Arc<Entries>>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Entries {
    by_place: BTreeMap<Place, Arc<[u8]>>,
    /// The sum of their lengths.
    length: usize,
}

impl BlockData {
    /// The most bytes for all the blocks of one chunk.
    pub const MAX_LENGTH: usize = 8 << 20;
    /// The memory that an entry takes besides its bytes.
    pub const ENTRY_BYTES: usize = 48;

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn get(&self, place: Place) -> &[u8] {
        self.0.as_ref().and_then(|all| all.by_place.get(&place)).map_or(&[], |bytes| bytes)
    }

    /// In the order of their places.
    pub fn iter(&self) -> impl Iterator<Item = (Place, &[u8])> {
        self.0.iter().flat_map(|all| &all.by_place).map(|(&place, bytes)| (place, &**bytes))
    }

    pub fn places_in(&self, range: RangeInclusive<Place>) -> impl Iterator<Item = Place> {
        self.0.iter().flat_map(move |all| all.by_place.range(range.clone())).map(|entry| *entry.0)
    }

    /// Says whether that was a change. Empty `bytes` remove the entry.
    pub fn set(&mut self, place: Place, bytes: &[u8]) -> Result<bool, Error> {
        let old = self.get(place);
        if old == bytes {
            return Ok(false);
        }
        let length = self.0.as_ref().map_or(0, |all| all.length) - old.len() + bytes.len();
        let setting = "the length of the data of all a chunk's blocks";
        within(setting, length as u64, 0, Self::MAX_LENGTH as u64)?;
        if length == 0 {
            self.0 = None;
            return Ok(true);
        }
        let all = Arc::make_mut(self.0.get_or_insert_default());
        all.length = length;
        match bytes {
            [] => all.by_place.remove(&place),
            _ => all.by_place.insert(place, bytes.into()),
        };
        Ok(true)
    }

    pub fn bytes(&self) -> usize {
        self.0.as_ref().map_or(0, |all| all.length + all.by_place.len() * Self::ENTRY_BYTES)
    }
}
