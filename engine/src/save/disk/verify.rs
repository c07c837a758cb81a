//! Reads every entry of a world, bypassing the caches.

use std::sync::Arc;

use super::{Disk, STALE};
use crate::{
    model::{Level, SaveError, SaveErrorKind},
    save::{
        Result,
        format::{Checksum, Head, IndexPos, Link, Page, SlotSet},
    },
};

impl Disk {
    /// Lists all damage.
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
            let intact =
                head.and_then(|head| Ok((head.serial == serial).then_some(()).ok_or(STALE)?));
            note(intact.map_err(|problem| SaveError::damaged("a copy of its head", problem)))?;
            note(self.catalogue_copy(copy).map(drop))?;
        }
        for name in Arc::clone(&self.catalogue).attachments.keys() {
            note(self.attachment(name).map(drop))?;
        }
        self.walk(&mut |disk, pos, page, damage| {
            if let Some(damage) = damage {
                note(Err(damage))?;
            }
            if page.lost() != SlotSet::NONE {
                note(Err(SaveError::lost(pos)))?;
            }
            if pos.tier() == 1 {
                for (child, checksum) in children(pos, page) {
                    note(disk.record(child, checksum).and_then(|it| it.result()).map(drop))?;
                }
            }
            Ok(())
        })?;
        Ok(found)
    }

    fn check_structure(&mut self) -> Result<Vec<SaveError>> {
        let problems = match self.call(|storage| storage.check()) {
            Err(error) if super::is_damage(&error) => vec![error.to_string()],
            found => found.map_err(|error| SaveError::io("check the world", error))?,
        };
        self.structure_checked = true;
        Ok(problems.iter().map(|problem| SaveError::damaged("in its storage,", problem)).collect())
    }

    /// The pages that are damaged, or that have lost slots. The storage looks for its own damage too.
    pub fn damaged_pages(&mut self) -> Result<Vec<IndexPos>> {
        if !self.structure_checked {
            self.check_structure()?;
        }
        let mut damaged = Vec::new();
        self.walk(&mut |_, pos, page, damage| {
            damaged.extend((damage.is_some() || page.lost() != SlotSet::NONE).then_some(pos));
            Ok(())
        })?;
        Ok(damaged)
    }

    /// Visits every page, with the damage that it had to be rebuilt from.
    pub(super) fn walk(
        &mut self,
        visit: &mut impl FnMut(&mut Self, IndexPos, &Page, Option<SaveError>) -> Result<()>,
    ) -> Result<()> {
        let roots = Level::MAX.and_finer().zip(self.head.roots);
        let mut stack: Vec<_> = roots
            .filter_map(|(level, root)| Some((IndexPos::root(level), root?.checksum)))
            .collect();
        while let Some((pos, checksum)) = stack.pop() {
            let (page, damage) = self.page(pos, checksum)?;
            visit(self, pos, &page, damage)?;
            if pos.tier() > 1 {
                stack.extend(children(pos, &page));
            }
        }
        Ok(())
    }
}

pub(super) fn children(pos: IndexPos, page: &Page) -> impl Iterator<Item = (IndexPos, Checksum)> {
    page.present().iter().filter_map(move |slot| match page.link(slot) {
        Link::Present(checksum) => Some((pos.child(slot), checksum)),
        _ => None,
    })
}
