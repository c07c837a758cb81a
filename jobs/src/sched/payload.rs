//! Where a record keeps its closure, and then its result.

use std::any::Any;
use std::mem::{self, MaybeUninit};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::Phase;
use crate::Context;

/// A job's work, which gives `None` if a slot that it needs is stale.
pub(crate) trait Body<R>: FnOnce(&Context<'_>) -> Option<R> + Send {}

impl<R, F: FnOnce(&Context<'_>) -> Option<R> + Send> Body<R> for F {}

type Inline = MaybeUninit<[u64; 5]>;

#[repr(align(64))]
struct Spare(#[expect(dead_code, reason = "only reached by pointer")] [u8; 512]);

/// Runs the closure that a payload holds, given a context; else drops whatever it holds.
type Consume = unsafe fn(&mut Payload, Option<&Context<'_>>) -> Phase;

/// Room for one value of any type: inline, in a block that the record keeps for its later jobs, or
/// failing both in a box.
#[repr(C)]
pub(crate) struct Payload {
    /// `None` when there is nothing to drop.
    consume: Option<Consume>,
    inline: Inline,
    spare: Option<Box<MaybeUninit<Spare>>>,
}

impl Default for Payload {
    fn default() -> Self {
        Self { consume: None, inline: Inline::uninit(), spare: None }
    }
}

const fn fits<T, Room>() -> bool {
    size_of::<T>() <= size_of::<Room>() && align_of::<T>() <= align_of::<Room>()
}

impl Payload {
    #[inline]
    fn place<T>(&mut self) -> *mut T {
        if fits::<T, Inline>() {
            self.inline.as_mut_ptr().cast()
        } else {
            self.spare.get_or_insert_with(Box::new_uninit).as_mut_ptr().cast()
        }
    }

    #[inline]
    fn write<T>(&mut self, value: T, consume: Option<Consume>) {
        // SAFETY: `place` has room for any type that fits the spare block, as a box does.
        unsafe {
            if fits::<T, Spare>() {
                self.place::<T>().write(value);
            } else {
                self.place::<Box<T>>().write(Box::new(value));
            }
        }
        self.consume = consume;
    }

    /// # Safety
    /// The payload holds a `T`.
    #[inline]
    pub unsafe fn take<T>(&mut self) -> T {
        self.consume = None;
        // SAFETY: `write` put it in the same place, and it will not be consumed again.
        unsafe {
            if fits::<T, Spare>() {
                self.place::<T>().read()
            } else {
                *self.place::<Box<T>>().read()
            }
        }
    }

    /// # Safety
    /// The payload holds a `T`.
    #[inline]
    pub unsafe fn peek<T>(&self) -> &T {
        let place = |is_inline: bool| match &self.spare {
            Some(spare) if !is_inline => spare.as_ptr().cast::<u8>(),
            _ => self.inline.as_ptr().cast(),
        };
        // SAFETY: `write` put it in the same place.
        unsafe {
            if fits::<T, Spare>() {
                &*place(fits::<T, Inline>()).cast()
            } else {
                &*place(true).cast::<Box<T>>()
            }
        }
    }

    /// Whether a payload that holds an `R` has to be cleared.
    pub const fn must_drop<R>() -> bool {
        mem::needs_drop::<R>() || !fits::<R, Spare>()
    }

    #[inline]
    pub fn put_result<R>(&mut self, result: R) {
        self.write(
            result,
            Self::must_drop::<R>().then_some(|payload, _| {
                // SAFETY: this function is stored only beside an `R`.
                drop(unsafe { payload.take::<R>() });
                Phase::Cancelled
            }),
        );
    }

    /// # Safety
    /// What `body` borrows outlives the job.
    #[inline]
    pub unsafe fn put_body<R, F: Body<R>>(&mut self, body: F) {
        self.write(
            body,
            Some(|payload, context| {
                // SAFETY: this function is stored only beside an `F`.
                let body = unsafe { payload.take::<F>() };
                let Some(context) = context else { return Phase::Cancelled };
                let Some(result) = body(context) else { return Phase::Rejected };
                payload.put_result(result);
                Phase::Ran
            }),
        );
    }

    /// Runs the closure and leaves its result, or the message of its panic.
    #[inline]
    pub fn run(&mut self, context: &Context<'_>) -> Phase {
        let Some(consume) = self.consume else { return Phase::Cancelled };
        // SAFETY: `consume` was stored with the value that the payload holds.
        catch_unwind(AssertUnwindSafe(|| unsafe { consume(self, Some(context)) })).unwrap_or_else(
            |panic| {
                self.put_result(message_of(&*panic));
                drop_quietly(panic);
                Phase::Panicked
            },
        )
    }

    #[inline]
    pub fn needs_clearing(&self) -> bool {
        self.consume.is_some()
    }

    /// Drops what the payload holds, containing a panic.
    #[inline]
    pub fn clear(&mut self) {
        if let Some(consume) = self.consume
            // SAFETY: `consume` was stored with the value that the payload holds.
            && let Err(panic) = catch_unwind(AssertUnwindSafe(|| unsafe { consume(self, None) }))
        {
            drop_quietly(panic);
        }
    }
}

/// The text of a panic.
#[cold]
pub(crate) fn message_of(panic: &(dyn Any + Send)) -> Arc<str> {
    let text = panic.downcast_ref::<&str>().copied();
    let text = text.or_else(|| panic.downcast_ref::<String>().map(String::as_str));
    text.unwrap_or("a panic that carried no text").into()
}

/// Drops a user's value, containing a panic.
#[inline]
pub(crate) fn drop_contained<T>(value: T) {
    _ = catch_unwind(AssertUnwindSafe(|| drop(value))).map_err(drop_quietly);
}

/// Drops a panic's payload. If that panics too, the second payload is leaked, as it might do the same.
#[cold]
pub(crate) fn drop_quietly(panic: Box<dyn Any + Send>) {
    if let Err(second) = catch_unwind(AssertUnwindSafe(|| drop(panic))) {
        mem::forget(second);
    }
}
