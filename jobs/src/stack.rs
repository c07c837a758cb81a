//! More stack for a thread that runs a job while it waits.
//!
//! A thread whose own stack is low switches to a segment from the system, and keeps one such segment
//! for the next time. Running out of memory is no panic here: the caller may be a scope whose jobs
//! still borrow.

use std::cell::Cell;

/// The free stack that a helped job is promised.
pub(crate) const ROOM: usize = 512 << 10;

const SEGMENT: usize = 8 << 20;

thread_local! {
    /// The lowest and the highest address of the segment that the thread last switched to.
    static BOUNDS: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

/// Whether the stack has so many `bytes` left.
#[inline]
pub(crate) fn has_room(bytes: usize) -> bool {
    // Loom's threads have small stacks of their own.
    cfg!(test) || {
        // Not the address of a local, which the address sanitizer moves to the heap.
        let (here, (lowest, highest)) = (psm::stack_pointer().addr(), BOUNDS.get());
        match (lowest..highest).contains(&here) {
            true => here - lowest >= bytes,
            false => stacker::remaining_stack().is_some_and(|left| left >= bytes),
        }
    }
}

/// Calls `work` with so many `bytes` of stack. If there is no memory for that, it gives `work` back.
#[inline]
pub(crate) fn with_room<R, F: FnOnce() -> R>(bytes: usize, work: F) -> Result<R, F> {
    if has_room(bytes) { Ok(work()) } else { on_segment(bytes, work) }
}

/// Calls `work` with [`ROOM`], or failing that with the stack that there is.
#[inline]
pub(crate) fn with_room_if_possible<R>(work: impl FnOnce() -> R) -> R {
    with_room(ROOM, work).unwrap_or_else(|work| work())
}

/// As [`with_room`], however much is left.
#[cfg(any(target_arch = "x86_64", all(unix, target_arch = "aarch64")))]
#[inline(never)]
pub(crate) fn on_segment<R, F: FnOnce() -> R>(bytes: usize, work: F) -> Result<R, F> {
    use corosensei::stack::{DefaultStack, Stack};

    thread_local!(static SPARE: Cell<Option<DefaultStack>> = const { Cell::new(None) });

    /// Puts the outer bounds back, also when `work` unwinds.
    struct Outer((usize, usize));

    impl Drop for Outer {
        fn drop(&mut self) {
            BOUNDS.set(self.0);
        }
    }

    let is_usual = bytes <= SEGMENT / 2;
    let spare = is_usual.then(|| SPARE.try_with(Cell::take).ok().flatten()).flatten();
    let size = if is_usual { SEGMENT } else { bytes + SEGMENT };
    let Ok(mut segment) = spare.map_or_else(|| DefaultStack::new(size), Ok) else {
        return Err(work);
    };
    let top = segment.base().get();
    let _outer = Outer(BOUNDS.replace((top - size, top)));
    let result = corosensei::on_stack(&mut segment, work);
    if is_usual {
        _ = SPARE.try_with(|spare| spare.set(Some(segment)));
    }
    Ok(result)
}

/// Elsewhere each switch maps a new segment, and a lack of memory panics.
#[cfg(not(any(target_arch = "x86_64", all(unix, target_arch = "aarch64"))))]
pub(crate) fn on_segment<R, F: FnOnce() -> R>(bytes: usize, work: F) -> Result<R, F> {
    Ok(stacker::grow(bytes + SEGMENT, work))
}
