//! Rebuilds a damaged index page from the entries under it.

use super::Disk;
use crate::save::{
    Result,
    format::{Checksum, IndexPos, Link, Page},
};

/// What was found under a page.
struct Recovered {
    /// The page, if nothing is missing.
    guess: Page,
    /// The page with every slot lost whose child was not found.
    partial: Page,
}

impl Disk {
    /// The page that has `checksum`, if its children give exactly that. Otherwise as much as is known.
    pub(super) fn rebuild(&mut self, pos: IndexPos, checksum: Checksum) -> Result<Page> {
        let Recovered { guess, partial } = self.search(pos)?;
        if guess.seal(pos).0 == checksum {
            return Ok(guess);
        }
        // An intact page from another write may have children from that write too, so none is
        // trusted.
        let stale = self.entry(&pos.key())?.is_ok();
        Ok(if stale { Page::all_lost() } else { partial })
    }

    fn search(&mut self, pos: IndexPos) -> Result<Recovered> {
        let mut found = Recovered { guess: Page::default(), partial: Page::all_lost() };
        for slot in 0..IndexPos::SLOTS {
            let (child, key) = (pos.child(slot), pos.child(slot).key());
            // Keys that cannot be read are not followed, or the search of a damaged range would
            // never end.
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
