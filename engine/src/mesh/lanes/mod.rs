//! Many words at a time, for the part of the mesher that the compiler cannot vectorise alone.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
macro_rules! intrinsics {
    ($($name:ident |$a:ident, $b:ident| $vector:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            let ($a, $b) = (self.0, other.0);
            // SAFETY: a vector exists only if the processor has its instructions.
            Self(unsafe { $vector })
        }
    )*};
}

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod portable;

pub(super) use portable::Portable;
#[cfg(target_arch = "x86_64")]
pub(super) use {avx2::Avx2, avx512::Avx512};

/// The most lanes that a vector has. A narrower one uses the start of an array of this length.
pub(super) const WIDEST: usize = 16;

/// A vector of words. A value exists only if the processor has its instructions, so constructors
/// such as `load` take an existing vector as `self`.
pub(super) trait Lanes: Copy {
    const COUNT: usize;

    fn load(self, words: &[u32; WIDEST]) -> Self;
    fn store(self, words: &mut [u32; WIDEST]);
    fn and(self, other: Self) -> Self;
    /// The bits of `self` that `other` lacks.
    fn without(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn shl<const BITS: i32>(self) -> Self;
    /// All ones, which is −1, where the two are equal.
    fn equals(self, other: Self) -> Self;
    fn is_zero(self) -> bool;
    /// The number of bits up to the highest one. It is exact below 2³¹.
    fn bit_length(self) -> Self;

    #[inline(always)]
    fn splat(self, word: u32) -> Self {
        self.load(&[word; WIDEST])
    }

    /// The entries of `table` at these indices, if it fits in registers. Its length is a power of
    /// two, and at least 16.
    #[inline(always)]
    fn look_up(self, _table: &[u32]) -> Option<Self> {
        None
    }

    /// Writes a pair of words for each lane in which `self` is not zero, and says how many.
    #[inline(always)]
    fn compress(self, first: Self, second: Self, out: &mut [[u32; 2]; WIDEST]) -> usize {
        let (keep, first, second) = (words(self), words(first), words(second));
        (0..Self::COUNT).fold(0, |count, lane| {
            out[count % WIDEST] = [first[lane], second[lane]];
            count + usize::from(keep[lane] != 0)
        })
    }
}

#[inline(always)]
fn words(vector: impl Lanes) -> [u32; WIDEST] {
    let mut words = [0; WIDEST];
    vector.store(&mut words);
    words
}
