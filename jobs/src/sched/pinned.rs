//! The queues of jobs that only one thread may run.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};

use super::{Id, Record, Scheduler, Seat};
use crate::sync::{SeqCst, fence, lock, thread};

/// Names a queue within its pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct QueueKey(pub u32);

impl QueueKey {
    /// It shares a word with a job's flags.
    pub const MASK: u32 = (1 << 24) - 1;
}

#[derive(Default)]
pub(crate) struct ThreadQueues {
    open: HashMap<QueueKey, (thread::ThreadId, VecDeque<Id>)>,
    last_key: u32,
}

impl ThreadQueues {
    /// Opens a queue for the calling thread.
    pub fn open(&mut self) -> QueueKey {
        loop {
            self.last_key = (self.last_key + 1) & QueueKey::MASK;
            let key = QueueKey(self.last_key);
            if let Entry::Vacant(entry) = self.open.entry(key) {
                entry.insert((thread::current().id(), VecDeque::new()));
                return key;
            }
        }
    }

    /// Gives the entries that are left.
    pub fn close(&mut self, key: QueueKey) -> VecDeque<Id> {
        self.open.remove(&key).map(|(_, jobs)| jobs).unwrap_or_default()
    }

    pub fn len(&self, key: QueueKey) -> usize {
        self.open.get(&key).map_or(0, |(_, jobs)| jobs.len())
    }

    pub fn pop(&mut self, key: QueueKey) -> Option<Id> {
        self.open.get_mut(&key)?.1.pop_front()
    }
}

impl Scheduler {
    /// Whether the pinned job in `record` is for the calling thread.
    #[cold]
    pub(super) fn is_pinned_here(&self, record: &Record) -> bool {
        let queues = lock(&self.pinned);
        let queue = queues.open.get(&record.origin().queue());
        queue.is_some_and(|(thread, _)| *thread == thread::current().id())
    }
}

impl Seat<'_> {
    /// Queues a ready job for its thread, or cancels it if no thread will ask for it.
    #[cold]
    pub(super) fn enqueue_pinned(&self, id: Id, record: &Record) {
        let mut queues = lock(&self.scheduler.pinned);
        let is_queued = queues.open.get_mut(&record.origin().queue()).is_some_and(|(_, jobs)| {
            // A job that was cancelled, or run by a wait, leaves its entry behind.
            if jobs.len() == jobs.capacity() {
                jobs.retain(|&id| self.scheduler.is_ready(id));
                jobs.reserve(jobs.len());
            }
            jobs.push_back(id);
            true
        });
        drop(queues);
        // Pairs with the fence in `close`: either the closing pool finds the job, or this does.
        fence(SeqCst);
        if !is_queued || self.scheduler.signal.is_closed() {
            self.cancel(id);
        }
    }
}
