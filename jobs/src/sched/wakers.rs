//! Who sleeps until a job is ready or ends, and waking just those.
//!
//! A listener sets the job's `AWAITED` flag while it holds the lock of the job's shard. Whoever then
//! changes the job's phase sees the flag and takes that lock, so it finds the listener.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::PoisonError;
use std::task::Waker;
use std::time::Duration;

use crossbeam_utils::CachePadded;
use smallvec::SmallVec;

use super::{GroupKey, Id, Lane, Scheduler, State, drop_quietly};
use crate::sync::{Condvar, Mutex, MutexGuard, lock};

const SHARDS: usize = if cfg!(test) { 1 } else { 64 };

/// What can be listened to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Job(Id),
    /// The next job that is added to the group.
    Group(GroupKey),
}

#[derive(Default)]
struct Listeners {
    lanes: SmallVec<[u32; 4]>,
    /// The task that last polled the job's handle.
    task: Option<Waker>,
}

type Shard = HashMap<Key, Listeners>;

pub(crate) struct Wakers(Box<[CachePadded<Mutex<Shard>>]>);

impl Wakers {
    pub fn new() -> Self {
        Self((0..SHARDS).map(|_| CachePadded::default()).collect())
    }

    fn shard(&self, key: Key) -> MutexGuard<'_, Shard> {
        let (Key::Job(Id(bits)) | Key::Group(GroupKey(bits))) = key;
        lock(&self.0[(bits.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as usize % self.0.len()])
    }

    pub fn listen_to_group(&self, key: GroupKey, lane: &Lane) {
        self.shard(Key::Group(key)).entry(Key::Group(key)).or_default().add(lane);
    }

    pub fn stop_listening_to_group(&self, key: GroupKey, lane: &Lane) {
        let (key, mut shard) = (Key::Group(key), self.shard(Key::Group(key)));
        let Some(listeners) = shard.get_mut(&key) else { return };
        listeners.lanes.retain(|index| *index != lane.index());
        if listeners.lanes.is_empty() {
            shard.remove(&key);
        }
    }
}

impl Listeners {
    fn add(&mut self, lane: &Lane) {
        if !self.lanes.contains(&lane.index()) {
            self.lanes.push(lane.index());
        }
    }
}

impl Scheduler {
    /// Has `lane` woken when the job `id` becomes ready, is cancelled or ends. Gives its state, unless
    /// it has ended or is still being built.
    pub(super) fn listen(&self, id: Id, lane: &Lane) -> Option<State> {
        self.add_listener(id, |listeners| listeners.add(lane))
    }

    /// Has `task` woken when the job `id` is cancelled or ends, in place of an earlier task.
    pub fn listen_as_task(&self, id: Id, task: &Waker) {
        // Cloning and dropping a waker run the executor's code, so neither is done under the lock.
        let mut task = Some(task.clone());
        self.add_listener(id, |listeners| std::mem::swap(&mut listeners.task, &mut task));
    }

    fn add_listener(&self, id: Id, add: impl FnOnce(&mut Listeners)) -> Option<State> {
        let mut shard = self.wakers.shard(Key::Job(id));
        let is_live = |state: State| !state.is_past(id) && state.band() != State::DRAFT;
        let flag = |state: State| is_live(state).then(|| state.with(State::AWAITED));
        let state = self.records[id.index()].update(flag).ok()?;
        add(shard.entry(Key::Job(id)).or_default());
        Some(state)
    }

    /// Wakes the threads that listen to `key`.
    #[cold]
    pub fn wake_threads(&self, key: Key) {
        let mut shard = self.wakers.shard(key);
        let Some(listeners) = shard.get_mut(&key) else { return };
        let lanes = std::mem::take(&mut listeners.lanes);
        if listeners.task.is_none() {
            shard.remove(&key);
        }
        drop(shard);
        lanes.iter().for_each(|&lane| self.lanes[lane].parker.unpark());
    }

    /// Wakes the threads that listen to the job `id`, and gives its task for [`wake_task`].
    #[cold]
    pub(super) fn take_listeners(&self, id: Id) -> Option<Waker> {
        let listeners = self.wakers.shard(Key::Job(id)).remove(&Key::Job(id))?;
        listeners.lanes.iter().for_each(|&lane| self.lanes[lane].parker.unpark());
        listeners.task
    }
}

/// Runs an executor's code, which may panic or even poll the task there and then.
#[cold]
pub(super) fn wake_task(task: Waker) {
    _ = catch_unwind(AssertUnwindSafe(|| task.wake())).map_err(drop_quietly);
}

/// Where one thread sleeps while it waits. A wake-up that comes early is kept for the next sleep.
#[derive(Default)]
pub(crate) struct Parker {
    state: Mutex<Sleep>,
    woken: Condvar,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Sleep {
    #[default]
    Awake,
    Asleep,
    Woken,
}

impl Parker {
    /// Sleeps until it is woken, until `timeout` is over, or for no reason.
    pub fn park(&self, timeout: Option<Duration>) {
        let mut state = lock(&self.state);
        if *state != Sleep::Woken {
            *state = Sleep::Asleep;
            state = match timeout {
                Some(timeout) => {
                    self.woken
                        .wait_timeout(state, timeout)
                        .unwrap_or_else(PoisonError::into_inner)
                        .0
                }
                None => self.woken.wait(state).unwrap_or_else(PoisonError::into_inner),
            };
        }
        *state = Sleep::Awake;
    }

    fn unpark(&self) {
        let before = std::mem::replace(&mut *lock(&self.state), Sleep::Woken);
        if before == Sleep::Asleep {
            self.woken.notify_one();
        }
    }
}
