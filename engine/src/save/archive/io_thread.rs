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
        disk::PendingWrite,
        format::{IndexPos, Link, Page},
    },
};

/// Commits gather for this long after a write, unless they [must be written
/// now](super::ArchiveState::must_write_now).
const BATCH_DELAY: Duration = Duration::from_millis(100);
/// A failed write is tried again after this long, unless someone waits.
const RETRY_DELAY: Duration = Duration::from_secs(2);
/// Reads between two calls of the listener, and between two chances to write.
const READ_RUN: usize = 16;
/// Written records that are cached between two chances to take a view.
const CACHE_RUN: usize = 64;
const MAX_ERRORS: usize = 16;

/// A write that is ready, and the pages that it changes.
struct PreparedWrite {
    update: PendingWrite,
    pages: Vec<(IndexPos, Link, Page)>,
}

pub struct IoThread {
    shared: Arc<Shared>,
    next_write: Instant,
    /// A write that failed. It may have reached the disk anyway, so the retry must be identical.
    failed: Option<PreparedWrite>,
}

impl IoThread {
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
            if unsaved && (state.must_write_now() || delay.is_zero()) {
                drop(state);
                if !self.save() && closing {
                    return;
                }
            } else if closing {
                return;
            } else if state.read_queue.is_empty() {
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
            let read_queue = &mut lock(&shared.state).read_queue;
            std::iter::from_fn(|| read_queue.pop_front()).take(READ_RUN).collect()
        };
        if run.is_empty() {
            return false;
        }
        lock(&shared.disk).read_run(|disk| {
            for pos in run {
                let read = shared.fetch_from(disk, |state| match pos.node() {
                    Some(node) => state.record(node).map(drop),
                    None => state.page(pos, |_| ()),
                });
                if let Err(error) = read {
                    lock(&shared.state).note_failure(pos, error);
                }
            }
        });
        true
    }

    /// Writes the changes whose write failed, or else the waiting ones. Returns whether it
    /// succeeded.
    fn save(&mut self) -> bool {
        let (changes, blocks) = {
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
        let prepared = self.failed.take().map_or_else(|| self.prepare(&changes, &blocks), Ok);
        let result = prepared.and_then(|prepared| self.write(prepared, &changes));

        let progress = &mut lock(&self.shared.state).progress;
        let before = progress.failure.take().map(|(_, error)| error);
        if let Err(error) = &result {
            let mut errors = lock(&self.shared.errors);
            if before.as_ref() != Some(error) && errors.len() < MAX_ERRORS {
                errors.push(error.clone().into());
            }
            progress.failure = Some((progress.attempts, error.clone()));
        }
        // Commits that gathered behind a failed write have waited long enough.
        let delay = if before.is_some() { Duration::ZERO } else { BATCH_DELAY };
        self.next_write = Instant::now() + if result.is_ok() { delay } else { RETRY_DELAY };
        self.shared.written.notify_all();
        result.is_ok()
    }

    /// Encodes the records, then every page above them, a tier at a time.
    fn prepare(&self, changes: &Unsaved, blocks: &Arc<Blocks>) -> Result<PreparedWrite> {
        let mut update = lock(&self.shared.disk).begin();
        for (name, bytes) in &changes.attachments {
            match bytes {
                Some(bytes) => update.set_attachment(name, bytes),
                None => update.remove_attachment(name),
            }
        }
        changes.format.into_iter().for_each(|format| update.set_format(format));
        update.set_blocks(blocks);
        if changes.repair_index.is_some() {
            update.rewrite_catalogue();
        }
        let mut links = Vec::with_capacity(changes.records.len());
        for (&node, record) in &changes.records {
            links.push((
                IndexPos::of(node),
                update.set_record(IndexPos::of(node), record.as_deref())?,
            ));
        }
        let saved_page = |pos| self.shared.fetch(|state| state.page(pos, Page::clone));
        let mut pages = Vec::new();
        for tier in 1..=IndexPos::ROOT {
            let mut changed = FxHashMap::default();
            for &pos in changes.repair_index.iter().flatten().filter(|pos| pos.tier() == tier) {
                let mut page = saved_page(pos)?;
                if pos.level().index() > 0 {
                    page.forget_lost();
                }
                changed.insert(pos, page);
            }
            for (child, link) in links.drain(..) {
                let (pos, slot) = child.parent().expect("a root is on the last tier");
                let page = match changed.entry(pos) {
                    Entry::Occupied(page) => page.into_mut(),
                    Entry::Vacant(gap) => gap.insert(saved_page(pos)?),
                };
                page.set(slot, link);
            }
            for (pos, page) in changed {
                let link = update.set_page(pos, &page);
                links.push((pos, link));
                pages.push((pos, link, page));
            }
        }
        for (pos, link) in links {
            update.set_root(pos, link, changes.extent(pos.level()));
        }
        Ok(PreparedWrite { update: update.finish()?, pages })
    }

    fn write(&mut self, prepared: PreparedWrite, changes: &Unsaved) -> Result<()> {
        let shared = &*self.shared;
        let mut disk = lock(&shared.disk);
        if let Err(error) = disk.write(&prepared.update) {
            self.failed = Some(prepared);
            return Err(error);
        }
        // Look-ups still find these records in `writing`, so the cache need not change all at once.
        let mut records = changes.records.iter();
        while records.len() > 0 {
            let mut state = lock(&shared.state);
            for (&node, record) in records.by_ref().take(CACHE_RUN) {
                state.cache_written(IndexPos::of(node), record.as_ref());
            }
        }
        let mut state = lock(&shared.state);
        for (pos, link, page) in prepared.pages {
            let bytes = page.bytes();
            match link {
                Link::Absent => state.pages.remove(pos),
                _ => state.pages.insert(pos, Arc::new(page), bytes),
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
