//! Rebuilds a damaged index page from the entries under it.

use super::Disk;
use crate::save::{
    Result,
    format::{Checksum, IndexPos, Link, Page},
};

/// What was found under a page.
struct Findings {
    /// The page, if nothing is missing.
    guess: Page,
    /// The page with every slot lost whose child was not found.
    partial: Page,
}

impl Disk {
    /// The page that has `checksum`, if its children give exactly that. Otherwise as much as is known.
    pub(super) fn rebuild(&mut self, place: IndexPos, checksum: Checksum) -> Result<Page> {
        let Findings { guess, partial } = self.search(place)?;
        if guess.seal(place).0 == checksum {
            return Ok(guess);
        }
        // A page that is sound but of another time may have come back with its children.
        let stale = self.entry(&place.key())?.is_ok();
        Ok(if stale { Page::all_lost() } else { partial })
    }

    fn search(&mut self, place: IndexPos) -> Result<Findings> {
        let mut found = Findings { guess: Page::default(), partial: Page::all_lost() };
        for slot in 0..IndexPos::SLOTS {
            let (child, key) = (place.child(slot), place.child(slot).key());
            // Keys that cannot be read are not followed, or a bad stretch would be searched for ever.
            if self.has_prefix(&key)? != Some(true) {
                continue;
            }
            if let Ok((checksum, _)) = self.entry(&key)? {
                found.guess.set(slot, Link::Present(checksum));
                found.partial.set(slot, Link::Present(checksum));
            } else if child.tier() == 0 {
                found.partial.set(slot, Link::Present(Checksum::UNKNOWN));
            } else {
                let below = self.search(child)?;
                if below.partial != Page::all_lost() {
                    found.guess.set(slot, Link::Present(below.guess.seal(child).0));
                    found.partial.set(slot, Link::Present(Checksum::UNKNOWN));
                }
            }
        }
        Ok(found)
    }
}
