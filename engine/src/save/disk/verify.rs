//! Reads every entry of a world, past any cache.

use std::sync::Arc;

use super::{Disk, STALE};
use crate::{
    model::{Level, SaveError, SaveErrorKind},
    save::{
        Result,
        format::{Checksum, Head, IndexPos, Link, Page, Slots},
    },
};

impl Disk {
    /// All the damage there is.
    pub fn verify(&mut self) -> Result<Vec<SaveError>> {
        let mut found = self.check_structure()?;
        let mut note = |result: Result<()>| match result {
            Err(damage) if damage.kind() == SaveErrorKind::Damaged => {
                found.push(damage);
                Ok(())
            }
            other => other,
        };
        for (copy, key) in Head::KEYS.into_iter().enumerate() {
            let head = self.head_copy(key)?;
            let serial = self.head.serial;
            let sound =
                head.and_then(|head| Ok((head.serial == serial).then_some(()).ok_or(STALE)?));
            note(sound.map_err(|flaw| SaveError::damaged("a copy of its head", flaw)))?;
            note(self.catalogue_copy(copy).map(drop))?;
        }
        for name in Arc::clone(&self.catalogue).attachments.keys() {
            note(self.attachment(name).map(drop))?;
        }
        self.walk(&mut |disk, place, page, damage| {
            if let Some(damage) = damage {
                note(Err(damage))?;
            }
            if page.lost() != Slots::NONE {
                note(Err(SaveError::lost(place)))?;
            }
            if place.tier() == 1 {
                for (child, checksum) in children(place, page) {
                    note(disk.record(child, checksum).and_then(|it| it.result()).map(drop))?;
                }
            }
            Ok(())
        })?;
        Ok(found)
    }

    fn check_structure(&mut self) -> Result<Vec<SaveError>> {
        let flaws = match self.call(|storage| storage.check()) {
            Err(error) if super::is_damage(&error) => vec![error.to_string()],
            found => found.map_err(|error| SaveError::io("check the world", error))?,
        };
        self.structure_checked = true;
        Ok(flaws.iter().map(|flaw| SaveError::damaged("in its storage,", flaw)).collect())
    }

    /// The pages that are damaged, or that have lost slots. The storage looks for its own damage too.
    pub fn flawed_pages(&mut self) -> Result<Vec<IndexPos>> {
        if !self.structure_checked {
            self.check_structure()?;
        }
        let mut flawed = Vec::new();
        self.walk(&mut |_, place, page, damage| {
            flawed.extend((damage.is_some() || page.lost() != Slots::NONE).then_some(place));
            Ok(())
        })?;
        Ok(flawed)
    }

    /// Visits every page, with the damage that it had to be rebuilt from.
    fn walk(
        &mut self,
        visit: &mut impl FnMut(&mut Self, IndexPos, &Page, Option<SaveError>) -> Result<()>,
    ) -> Result<()> {
        let roots = Level::MAX.and_finer().zip(self.head.roots);
        let mut stack: Vec<_> = roots
            .filter_map(|(level, root)| Some((IndexPos::root(level), root?.checksum)))
            .collect();
        while let Some((place, checksum)) = stack.pop() {
            let (page, damage) = self.page(place, checksum)?;
            visit(self, place, &page, damage)?;
            if place.tier() > 1 {
                stack.extend(children(place, &page));
            }
        }
        Ok(())
    }
}

fn children(place: IndexPos, page: &Page) -> impl Iterator<Item = (IndexPos, Checksum)> {
    page.present().iter().filter_map(move |slot| match page.link(slot) {
        Link::Present(checksum) => Some((place.child(slot), checksum)),
        _ => None,
    })
}
