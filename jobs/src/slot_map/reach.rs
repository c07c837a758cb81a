//! How a queued job keeps hold of a map.

use std::ptr::NonNull;
use std::sync::Arc;

use crossbeam_utils::CachePadded;

use super::{Handle, Pinned, SlotMap, TETHERS, Table};

pub trait Reach: Send + 'static {
    type Value: 'static;

    fn pin(&self, handle: Handle<Self::Value>) -> Option<Pinned<'_, Self::Value>>;
}

/// Keeps a map alive. A map has several, so that its jobs do not all count on one cache line.
/// A job that is already stale needs none.
#[expect(missing_debug_implementations, reason = "users can neither name nor hold one")]
pub struct Tether<T>(Option<TableRef<T>>);

pub(super) type TableRef<T> = Arc<CachePadded<Arc<Table<T>>>>;

impl<T> Tether<T> {
    pub(crate) const STALE: Self = Self(None);
}

/// A map that something else keeps alive.
#[expect(missing_debug_implementations, reason = "users can neither name nor hold one")]
pub struct Kept<T>(NonNull<Table<T>>);

// SAFETY: it is a shared reference to a table, which is `Sync` for such a `T`.
unsafe impl<T: Send + Sync> Send for Kept<T> {}

impl<T: Send + Sync + 'static> Reach for Tether<T> {
    type Value = T;

    #[inline]
    fn pin(&self, handle: Handle<T>) -> Option<Pinned<'_, T>> {
        self.0.as_ref()?.pin(handle)
    }
}

impl<T: Send + Sync + 'static> Reach for Kept<T> {
    type Value = T;

    #[inline]
    fn pin(&self, handle: Handle<T>) -> Option<Pinned<'_, T>> {
        // SAFETY: the caller of `kept_by` keeps the table alive.
        unsafe { self.0.as_ref() }.pin(handle)
    }
}

impl<T> SlotMap<T> {
    #[inline]
    pub(crate) fn tether(&self, near: Option<Handle<T>>) -> Tether<T> {
        Tether(Some(self.tethers[near.map_or(0, Handle::index) as usize / 64 % TETHERS].clone()))
    }

    /// Adds the map to `keeper`, unless it is among the last few there.
    ///
    /// # Safety
    /// `keeper` is not emptied while the result can still be pinned through.
    #[inline]
    pub(crate) unsafe fn kept_by(&self, keeper: &mut Vec<Arc<dyn Send + Sync>>) -> Kept<T>
    where
        T: Send + Sync + 'static,
    {
        let table: &Arc<Table<T>> = &self.tethers[0];
        if !keeper.iter().rev().take(8).any(|kept| std::ptr::addr_eq(&**kept, &**table)) {
            keeper.push(table.clone());
        }
        Kept(NonNull::from(&**table))
    }
}
