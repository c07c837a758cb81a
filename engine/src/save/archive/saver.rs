//! The I/O thread: fetches what views ask for, and writes commits in batches.

use std::collections::hash_map::Entry;
use std::sync::atomic::Ordering;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::{Shared, unsaved::Unsaved};
use crate::{
    model::{Blocks, lock},
    save::{
        Result,
        disk::Update,
        format::{IndexPos, Link, Page},
    },
};

/// Commits gather for this long after a write, unless they are [pressing](super::State::is_pressing).
const GATHER: Duration = Duration::from_millis(100);
/// A failed write is tried again after this long, unless someone waits.
const RETRY: Duration = Duration::from_secs(2);
/// Reads between two calls of the listener, and between two chances to write.
const READ_RUN: usize = 16;
/// Written records that are cached between two chances to take a view.
const CACHE_RUN: usize = 64;
const ERRORS: usize = 16;

/// A write that is ready, and the pages that it changes.
struct Prepared {
    update: Update,
    pages: Vec<(IndexPos, Link, Page)>,
}

pub struct Saver {
    shared: Arc<Shared>,
    next_write: Instant,
    /// A write that failed. It may have landed all the same, so only the very same is tried again.
    failed: Option<Prepared>,
}

impl Saver {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self { shared, next_write: Instant::now(), failed: None }
    }

    pub fn run(mut self) {
        let shared = Arc::clone(&self.shared);
        loop {
            if self.serve_reads() {
                shared.notify();
            }
            let state = lock(&shared.state);
            let unsaved = state.progress.saved != state.progress.committed;
            let closing = state.progress.closing;
            let delay = self.next_write.saturating_duration_since(Instant::now());
            if unsaved && (state.is_pressing() || delay.is_zero()) {
                drop(state);
                if !self.save() && closing {
                    return;
                }
            } else if closing {
                return;
            } else if state.wanted.is_empty() {
                let delay = if unsaved { delay } else { Duration::MAX };
                drop(
                    shared.work.wait_timeout(state, delay).unwrap_or_else(PoisonError::into_inner),
                );
            }
        }
    }

    /// Fetches a run of the entries that views have asked for. Returns whether there were any.
    fn serve_reads(&self) -> bool {
        let shared = &*self.shared;
        let run: Vec<_> = {
            let wanted = &mut lock(&shared.state).wanted;
            std::iter::from_fn(|| wanted.pop_front()).take(READ_RUN).collect()
        };
        if run.is_empty() {
            return false;
        }
        lock(&shared.disk).read_run(|disk| {
            for place in run {
                let read = shared.fetch_from(disk, |state| match place.node() {
                    Some(node) => state.record(node).map(drop),
                    None => state.page(place, |_| ()),
                });
                if let Err(error) = read {
                    lock(&shared.state).note_failure(place, error);
                }
            }
        });
        true
    }

    /// Writes the layer that failed before, or else the one that waits. Returns whether it did.
    fn save(&mut self) -> bool {
        let (layer, blocks) = {
            let state = &mut *lock(&self.shared.state);
            let progress = &mut state.progress;
            if progress.taken == progress.saved {
                progress.committed.tables = progress.tables;
                progress.taken = progress.committed;
                state.writing = Arc::new(std::mem::take(&mut state.waiting));
            }
            progress.urgent = false;
            progress.attempts += 1;
            (Arc::clone(&state.writing), Arc::clone(&progress.blocks))
        };
        let prepared = self.failed.take().map_or_else(|| self.prepare(&layer, &blocks), Ok);
        let result = prepared.and_then(|prepared| self.write(prepared, &layer));

        let progress = &mut lock(&self.shared.state).progress;
        let before = progress.failure.take().map(|(_, error)| error);
        if let Err(error) = &result {
            let mut errors = lock(&self.shared.errors);
            if before.as_ref() != Some(error) && errors.len() < ERRORS {
                errors.push(error.clone().into());
            }
            progress.failure = Some((progress.attempts, error.clone()));
        }
        // Commits that gathered behind a failed write have waited long enough.
        let delay = if before.is_some() { Duration::ZERO } else { GATHER };
        self.next_write = Instant::now() + if result.is_ok() { delay } else { RETRY };
        self.shared.written.notify_all();
        result.is_ok()
    }

    /// Encodes the records, then every page above them, a tier at a time.
    fn prepare(&self, layer: &Unsaved, blocks: &Arc<Blocks>) -> Result<Prepared> {
        let mut update = lock(&self.shared.disk).begin();
        update.set_blocks(blocks);
        layer.attachments.iter().for_each(|(name, bytes)| update.set_attachment(name, bytes));
        if layer.mend.is_some() {
            update.renew();
        }
        let mut links = Vec::with_capacity(layer.records.len());
        for (&node, record) in &layer.records {
            links.push((
                IndexPos::of(node),
                update.set_record(IndexPos::of(node), record.as_deref())?,
            ));
        }
        let saved_page = |place| self.shared.fetch(|state| state.page(place, Page::clone));
        let mut pages = Vec::new();
        for tier in 1..=IndexPos::ROOT {
            let mut changed = FxHashMap::default();
            for &place in layer.mend.iter().flatten().filter(|place| place.tier() == tier) {
                let mut page = saved_page(place)?;
                if place.level().index() > 0 {
                    page.forget_lost();
                }
                changed.insert(place, page);
            }
            for (child, link) in links.drain(..) {
                let (place, slot) = child.parent().expect("a root is on the last tier");
                let page = match changed.entry(place) {
                    Entry::Occupied(page) => page.into_mut(),
                    Entry::Vacant(gap) => gap.insert(saved_page(place)?),
                };
                page.set(slot, link);
            }
            for (place, page) in changed {
                let link = update.set_page(place, &page);
                links.push((place, link));
                pages.push((place, link, page));
            }
        }
        for (place, link) in links {
            update.set_root(place, link, layer.extent(place.level()));
        }
        Ok(Prepared { update: update.finish()?, pages })
    }

    fn write(&mut self, prepared: Prepared, layer: &Unsaved) -> Result<()> {
        let shared = &*self.shared;
        let mut disk = lock(&shared.disk);
        if let Err(error) = disk.write(&prepared.update) {
            self.failed = Some(prepared);
            return Err(error);
        }
        // The layer still hides these records, so they need not all change at once.
        let mut records = layer.records.iter();
        while records.len() > 0 {
            let mut state = lock(&shared.state);
            for (&node, record) in records.by_ref().take(CACHE_RUN) {
                state.cache_written(IndexPos::of(node), record.as_ref());
            }
        }
        let mut state = lock(&shared.state);
        for (place, link, page) in prepared.pages {
            let bytes = page.bytes();
            match link {
                Link::Absent => state.pages.remove(place),
                _ => state.pages.insert(place, Arc::new(page), bytes),
            }
        }
        state.roots = disk.head().roots;
        state.writing = Arc::default();
        state.failures.clear();
        state.progress.saved = state.progress.taken;
        shared.count_unsaved(&state);
        shared.saved.store(state.progress.saved.edits.0, Ordering::Release);
        Ok(())
    }
}
