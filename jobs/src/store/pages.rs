//! An array that is allocated a page at a time.

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr;

use crate::sync::{AcqRel, Acquire, AtomicPtr, AtomicU32, Relaxed};

const USUAL_PAGE: u32 = if cfg!(test) { 4 } else { 1024 };

/// Up to `capacity` default values at stable addresses.
pub(crate) struct Pages<T, const PAGE: u32 = USUAL_PAGE> {
    pages: Box<[AtomicPtr<T>]>,
    used: AtomicU32,
    capacity: u32,
    owns: PhantomData<T>,
}

impl<T, const PAGE: u32> Pages<T, PAGE> {
    pub fn new(capacity: u32) -> Self {
        let pages = (0..capacity.div_ceil(PAGE)).map(|_| AtomicPtr::new(ptr::null_mut())).collect();
        Self { pages, used: AtomicU32::new(0), capacity, owns: PhantomData }
    }

    pub fn capacity(&self) -> u32 {
        self.capacity
    }

    /// How many indices were handed out.
    #[inline]
    pub fn len(&self) -> u32 {
        self.used.load(Relaxed)
    }

    /// Hands out up to `count` indices that were never used; none once all are.
    pub fn extend(&self, count: u32) -> Range<u32>
    where
        T: Default,
    {
        self.extend_below(count, self.capacity)
    }

    /// As [`extend`](Self::extend), with no index at or above `limit`.
    pub fn extend_below(&self, count: u32, limit: u32) -> Range<u32>
    where
        T: Default,
    {
        let end = |start: u32| (start + count).min(self.capacity.min(limit)).max(start);
        let (Ok(start) | Err(start)) = self.used.fetch_update(Relaxed, Relaxed, |n| Some(end(n)));
        for page in &self.pages[(start / PAGE) as usize..end(start).div_ceil(PAGE) as usize] {
            if page.load(Acquire).is_null() {
                let new = Box::into_raw((0..PAGE).map(|_| T::default()).collect::<Box<[T]>>());
                if page.compare_exchange(ptr::null_mut(), new.cast(), AcqRel, Acquire).is_err() {
                    // SAFETY: another thread's page won, so this one was never shared.
                    drop(unsafe { Box::from_raw(new) });
                }
            }
        }
        start..end(start)
    }

    #[inline]
    pub fn get(&self, index: u32) -> Option<&T> {
        let page = self.pages.get((index / PAGE) as usize)?.load(Acquire);
        // SAFETY: a page that is set holds `PAGE` values and lives as long as `self`.
        (!page.is_null()).then(|| unsafe { &*page.add((index % PAGE) as usize) })
    }

    /// Every value that was handed out, with its index.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        (0..self.len()).filter_map(|index| Some((index, self.get(index)?)))
    }
}

impl<T, const PAGE: u32> std::ops::Index<u32> for Pages<T, PAGE> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        self.get(index).expect("the index came from `extend`")
    }
}

impl<T, const PAGE: u32> Drop for Pages<T, PAGE> {
    fn drop(&mut self) {
        let pages = &self.pages[..self.used.load(Relaxed).div_ceil(PAGE) as usize];
        for page in pages.iter().map(|page| page.load(Relaxed)).filter(|page| !page.is_null()) {
            // SAFETY: `extend` made it from a box of this length, and nothing borrows it now.
            drop(unsafe { Box::from_raw(ptr::slice_from_raw_parts_mut(page, PAGE as usize)) });
        }
    }
}
