//! The key of a slot map.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU64;

pub(super) const INDEX_BITS: u32 = 24;
pub(super) const LAST_GENERATION: u32 = (1 << 24) - 1;

/// Names one value of a [`SlotMap<T>`](crate::SlotMap), and no other, however often its slot is
/// reused. It is 8 bytes, and so is an `Option` of it.
///
/// A handle to one type opens no map of another:
///
/// ```compile_fail,E0308
/// # use farvox_jobs::SlotMap;
/// let handle = SlotMap::<u8>::new().insert(1).unwrap();
/// SlotMap::<String>::new().pin(handle);
/// ```
pub struct Handle<T> {
    /// From the top: the map's tag (16 bits), the generation (24, never 0) and the index (24).
    bits: NonZeroU64,
    value: PhantomData<fn() -> T>,
}

impl<T> Handle<T> {
    pub(super) fn new(tag: u16, generation: u32, index: u32) -> Self {
        let bits = u64::from(tag) << 48 | u64::from(generation) << INDEX_BITS | u64::from(index);
        Self { bits: NonZeroU64::new(bits).expect("generations start at 1"), value: PhantomData }
    }

    #[inline]
    pub(super) fn tag(self) -> u16 {
        (self.bits.get() >> 48) as u16
    }

    #[inline]
    pub(super) fn generation(self) -> u32 {
        (self.bits.get() >> INDEX_BITS) as u32 & LAST_GENERATION
    }

    #[inline]
    pub(super) fn index(self) -> u32 {
        self.bits.get() as u32 & ((1 << INDEX_BITS) - 1)
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.bits == other.bits
    }
}

impl<T> Eq for Handle<T> {}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bits.hash(state);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Handle({}v{})", self.index(), self.generation())
    }
}
