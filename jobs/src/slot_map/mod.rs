//! The generational slot map.

mod handle;
mod reach;
mod slot;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use crossbeam_utils::CachePadded;

pub use handle::Handle;
use handle::{INDEX_BITS, LAST_GENERATION};
pub(crate) use reach::{Kept, Reach, Tether};
pub use slot::Pinned;
use slot::Slot;

use crate::MapFull;
use crate::sched::drop_quietly;
use crate::store::Pages;
use crate::sync::{Acquire, AtomicU32, Mutex, Relaxed, Release, lock};

const TETHERS: usize = 16;

/// Values that jobs can name, and that can be removed while those jobs are queued or running.
///
/// Clones share the values. All are dropped with the last clone, or with the last job that names one.
///
/// ```
/// let map = farvox_jobs::SlotMap::new();
/// let handle = map.insert("kept")?;
/// let pin = map.pin(handle).unwrap();
///
/// assert!(map.remove(handle));
/// assert!(map.pin(handle).is_none());
/// assert_eq!((map.collect(), *pin), (0, "kept"));
///
/// drop(pin);
/// assert_eq!(map.collect(), 1);
/// # Ok::<(), farvox_jobs::MapFull>(())
/// ```
pub struct SlotMap<T> {
    tethers: Arc<[reach::TableRef<T>; TETHERS]>,
}

pub(crate) struct Table<T> {
    tag: u16,
    slots: Pages<Slot<T>>,
    lists: CachePadded<Lists>,
}

/// Lists run through the slots. A link is an index plus one, or 0 for none.
#[derive(Default)]
struct Lists {
    /// The delete queue. Slots join one at a time and leave all at once, so it needs no lock.
    removed: AtomicU32,
    /// Likewise the slots that were collected.
    collected: AtomicU32,
    /// Free slots. Only `insert` takes the lock.
    free: Mutex<u32>,
    live: AtomicU32,
    garbage: AtomicU32,
}

impl<T> Table<T> {
    #[inline]
    fn slot(&self, handle: Handle<T>) -> Option<&Slot<T>> {
        self.slots.get(handle.index()).filter(|_| handle.tag() == self.tag)
    }

    #[inline]
    fn pin(&self, handle: Handle<T>) -> Option<Pinned<'_, T>> {
        self.slot(handle)?.pin(handle.generation())
    }

    fn push(&self, list: &AtomicU32, index: u32) {
        _ = list.fetch_update(Release, Relaxed, |first| {
            self.slots[index].next.store(first, Relaxed);
            Some(index + 1)
        });
    }

    fn take_free(&self) -> Option<u32> {
        let mut free = lock(&self.lists.free);
        if *free == 0 {
            *free = self.lists.collected.swap(0, Acquire);
        }
        let Some(index) = free.checked_sub(1) else { return self.slots.extend(1).next() };
        *free = self.slots[index].next.load(Relaxed);
        Some(index)
    }
}

impl<T> SlotMap<T> {
    /// The most values that a map can hold, counting those that await [`collect`](Self::collect).
    pub const MAX_CAPACITY: usize = 1 << INDEX_BITS;

    /// An empty map that can hold [`MAX_CAPACITY`](Self::MAX_CAPACITY) values.
    pub fn new() -> Self {
        Self::bounded(Self::MAX_CAPACITY)
    }

    /// An empty map that can hold `capacity` values, or the maximum if that is less.
    pub fn bounded(capacity: usize) -> Self {
        let slots = Pages::new(capacity.min(Self::MAX_CAPACITY) as u32);
        let tag = crate::identity::fresh() as u16;
        let table = Arc::new(Table { tag, slots, lists: CachePadded::default() });
        let tether = |_| Arc::new(CachePadded::new(table.clone()));
        Self { tethers: Arc::new(std::array::from_fn(tether)) }
    }

    #[inline]
    fn table(&self) -> &Table<T> {
        &self.tethers[0]
    }

    /// Stores `value`, at an address that will not change.
    ///
    /// # Errors
    /// [`MapFull`] if every slot is live or awaits [`collect`](Self::collect). The value is dropped.
    pub fn insert(&self, value: T) -> Result<Handle<T>, MapFull> {
        let table = self.table();
        let index =
            table.take_free().ok_or(MapFull { capacity: table.slots.capacity() as usize })?;
        let slot = &table.slots[index];
        let generation = slot.generation() + 1;
        table.lists.live.fetch_add(1, Relaxed);
        // SAFETY: the slot was free, and generations only rise.
        unsafe { slot.fill(generation, value) };
        Ok(Handle::new(table.tag, generation, index))
    }

    /// Borrows a value in one atomic step. Gives `None` if `handle` is stale or from another map.
    #[inline]
    pub fn pin(&self, handle: Handle<T>) -> Option<Pinned<'_, T>> {
        self.table().pin(handle)
    }

    /// Whether `handle` names a value of this map that has not been removed.
    #[inline]
    pub fn contains(&self, handle: Handle<T>) -> bool {
        self.table().slot(handle).is_some_and(|slot| slot.is_live(handle.generation()))
    }

    /// Makes `handle` stale at once, and leaves its value for [`collect`](Self::collect) to drop.
    /// Gives `false` if it was stale already.
    pub fn remove(&self, handle: Handle<T>) -> bool {
        let table = self.table();
        let removed = table.slot(handle).is_some_and(|slot| slot.kill(handle.generation()));
        if removed {
            table.lists.live.fetch_sub(1, Relaxed);
            table.lists.garbage.fetch_add(1, Relaxed);
            table.push(&table.lists.removed, handle.index());
        }
        removed
    }

    /// Drops the removed values that have no pins, on this thread, and says how many.
    ///
    /// # Panics
    /// If a value's `drop` panics, the rest are collected before the panic carries on.
    pub fn collect(&self) -> usize {
        let table = self.table();
        let (mut dropped, mut first_panic) = (0, None);
        let mut link = table.lists.removed.swap(0, Acquire);
        while let Some(index) = link.checked_sub(1) {
            let slot = &table.slots[index];
            link = slot.next.load(Relaxed);
            // SAFETY: the swap above took the slot from the delete queue.
            let Some(value) = (unsafe { slot.reap() }) else {
                table.push(&table.lists.removed, index);
                continue;
            };
            // A slot whose generation would wrap is retired.
            if slot.generation() < LAST_GENERATION {
                table.push(&table.lists.collected, index);
            }
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| drop(value))) {
                match first_panic {
                    None => first_panic = Some(panic),
                    Some(_) => drop_quietly(panic),
                }
            }
            table.lists.garbage.fetch_sub(1, Release);
            dropped += 1;
        }
        first_panic.map_or(dropped, |panic| resume_unwind(panic))
    }

    /// How many values have not been removed.
    pub fn len(&self) -> usize {
        self.table().lists.live.load(Relaxed) as usize
    }

    /// Whether [`len`](Self::len) is 0.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many removed values await [`collect`](Self::collect).
    pub fn garbage_len(&self) -> usize {
        self.table().lists.garbage.load(Acquire) as usize
    }
}

impl<T> Clone for SlotMap<T> {
    fn clone(&self) -> Self {
        Self { tethers: self.tethers.clone() }
    }
}

impl<T> Default for SlotMap<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for SlotMap<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SlotMap")
            .field("len", &self.len())
            .field("garbage", &self.garbage_len())
            .finish()
    }
}
