//! Which pools' jobs a thread is inside because it waits for them.

use std::cell::Cell;
use std::ptr;

use super::Scheduler;

/// A link of a list that lies on the thread's stack.
struct Frame {
    pool: u64,
    outer: *const Frame,
}

#[cfg(not(test))]
thread_local!(static INNERMOST: Cell<*const Frame> = const { Cell::new(ptr::null()) });
#[cfg(test)]
loom::thread_local!(static INNERMOST: Cell<*const Frame> = Cell::new(ptr::null()));

impl Drop for Frame {
    #[inline]
    fn drop(&mut self) {
        INNERMOST.with(|innermost| innermost.set(self.outer));
    }
}

impl Scheduler {
    /// Calls `run`, during which the thread counts as inside one of this pool's jobs.
    #[inline]
    pub fn as_helper(&self, run: impl FnOnce()) {
        let frame = Frame { pool: self.identity, outer: INNERMOST.with(Cell::get) };
        INNERMOST.with(|innermost| innermost.set(&frame));
        run();
    }

    /// Whether the thread is one of this pool's workers, or inside one of its jobs at any depth.
    pub fn is_on_this_thread(&self) -> bool {
        // SAFETY: a frame does not move, and leaves the list as it is dropped.
        let read = |frame: *const Frame| unsafe { frame.as_ref() };
        let mut frames =
            std::iter::successors(read(INNERMOST.with(Cell::get)), |frame| read(frame.outer));
        self.seat().worker.is_some() || frames.any(|frame| frame.pool == self.identity)
    }
}
