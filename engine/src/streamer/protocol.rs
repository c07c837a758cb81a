//! How the streamer is woken, and how its results reach the frame thread.
//!
//! In the crate's unit tests the primitives are loom's, so the models in `models.rs` check the code
//! that ships.

#[cfg(not(test))]
use std as base;
use std::sync::{
    PoisonError, TryLockError,
    atomic::Ordering::{AcqRel, Acquire, Release},
};

use base::sync::{
    Mutex, MutexGuard,
    atomic::{AtomicI32, AtomicU8},
};
#[cfg(test)]
use loom as base;

/// Makes sure that a job follows every wake-up, and that two never run at once.
///
/// A waker writes its input and then sets `WANTED`; a run clears `WANTED` and then reads its input.
/// Both are read-modify-writes of one word, so one comes first. If the waker's does, the run sees the
/// input. If the run's does, `WANTED` is still set when the run ends, and it is scheduled again.
#[derive(Default)]
pub(super) struct RunState(AtomicU8);

const SCHEDULED: u8 = 1;
const WANTED: u8 = 2;

impl RunState {
    /// Returns whether the caller has to schedule a run.
    pub fn wake(&self) -> bool {
        self.0.fetch_or(SCHEDULED | WANTED, AcqRel) & SCHEDULED == 0
    }

    pub fn begin(&self) {
        self.0.fetch_and(!WANTED, AcqRel);
    }

    /// Returns whether the caller has to schedule another run.
    pub fn end(&self) -> bool {
        self.0.compare_exchange(SCHEDULED, 0, Release, Acquire).is_err()
    }

    /// The pool has not taken the run. The next wake-up tries again.
    pub fn abandon(&self) {
        self.0.swap(0, AcqRel);
    }
}

/// Lets finished jobs gather, so that one run of the streamer takes the results of several.
///
/// It holds the number of finished jobs at which the streamer wants to run, less the number that
/// have finished. Whichever side takes that to zero or below has to bring the run about.
#[derive(Default)]
pub(super) struct Countdown(AtomicI32);

impl Countdown {
    /// Counts a job whose result has been sent. Returns whether to wake the streamer.
    pub fn count(&self) -> bool {
        self.0.fetch_sub(1, AcqRel) == 1
    }

    /// Moves the mark by `more` jobs, which may be negative. Returns whether it has been reached.
    pub fn extend(&self, more: i32) -> bool {
        self.0.fetch_add(more, AcqRel) + more <= 0
    }
}

/// How often the frame thread tries the lock of an [`Exchange`]: for some ten microseconds.
const TRIES: usize = if cfg!(test) { 1 } else { 256 };

/// Passes two buffers back and forth. The consumer reads one while the producer adds to the other,
/// and the consumer swaps them in constant time. It never waits for the producer.
pub(super) struct Exchange<T>(Mutex<Mailbox<T>>);

enum Mailbox<T> {
    /// The producer has the buffer.
    Empty,
    Posted(T),
    /// The consumer has finished with it.
    Returned(T),
}

impl<T> Default for Exchange<T> {
    fn default() -> Self {
        Self(Mutex::new(Mailbox::Empty))
    }
}

impl<T> Exchange<T> {
    fn lock(&self) -> MutexGuard<'_, Mailbox<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Swaps `own` for the posted buffer, unless there is none or the producer is adding to it.
    pub fn take(&self, own: &mut T) -> bool {
        let mailbox = (0..TRIES).find_map(|_| match self.0.try_lock() {
            Ok(mailbox) => Some(mailbox),
            Err(TryLockError::Poisoned(mailbox)) => Some(mailbox.into_inner()),
            Err(TryLockError::WouldBlock) => {
                std::hint::spin_loop();
                None
            }
        });
        let Some(mut mailbox) = mailbox else { return false };
        let was = std::mem::replace(&mut *mailbox, Mailbox::Empty);
        let taken = matches!(was, Mailbox::Posted(_));
        *mailbox = match was {
            Mailbox::Posted(posted) => Mailbox::Returned(std::mem::replace(own, posted)),
            other => other,
        };
        taken
    }

    /// Posts a buffer, which the producer has had from [`amend`](Self::amend) or from the start.
    pub fn post(&self, buffer: T) {
        *self.lock() = Mailbox::Posted(buffer);
    }

    /// Adds to the posted buffer. If the consumer has taken that, it gives the returned one instead.
    pub fn amend(&self, add: impl FnOnce(&mut T)) -> Option<T> {
        let mut mailbox = self.lock();
        if let Mailbox::Posted(posted) = &mut *mailbox {
            add(posted);
            return None;
        }
        match std::mem::replace(&mut *mailbox, Mailbox::Empty) {
            Mailbox::Returned(returned) => Some(returned),
            Mailbox::Empty | Mailbox::Posted(_) => None,
        }
    }
}
