//! Chooses vector instructions at run time.
#![allow(unsafe_code)]

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Set {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

/// An instruction set that this processor has. Results never depend on which one is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simd(Set);

impl Simd {
    /// What every processor of the build's target has.
    pub const PORTABLE: Self = Self(Set::Portable);

    /// The widest instruction set that this processor has.
    pub fn detect() -> Self {
        Self::available().last().unwrap_or(Self::PORTABLE)
    }

    /// Every instruction set that this processor has, narrowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let wider = {
            use std::arch::is_x86_feature_detected as has;
            let avx2 = has!("avx2")
                && has!("fma")
                && has!("bmi1")
                && has!("bmi2")
                && has!("lzcnt")
                && has!("popcnt");
            let avx512 = avx2
                && has!("avx512f")
                && has!("avx512cd")
                && has!("avx512bw")
                && has!("avx512dq")
                && has!("avx512vl");
            [avx2.then_some(Set::Avx2), avx512.then_some(Set::Avx512)]
        };
        #[cfg(not(target_arch = "x86_64"))]
        let wider = [None];
        std::iter::once(Set::Portable).chain(wider.into_iter().flatten()).map(Self)
    }

    /// `portable`, `avx2` or `avx512`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Set::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => "avx512",
        }
    }

    /// How many 32-bit numbers fill a vector.
    pub fn lanes(self) -> usize {
        match self.0 {
            Set::Portable => 4,
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => 8,
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => 16,
        }
    }

    /// Runs `kernel` compiled for this instruction set.
    ///
    /// Only code that is inlined into the call is compiled that way, so mark the closure and the
    /// functions that it calls `#[inline(always)]`.
    ///
    /// ```
    /// let mut samples = [1.5_f32; 64];
    /// farvox::Simd::detect().run(
    ///     #[inline(always)]
    ///     || samples.iter_mut().for_each(|sample| *sample *= 2.0),
    /// );
    /// assert_eq!(samples, [3.0; 64]);
    /// ```
    #[inline(always)]
    pub fn run<R>(self, kernel: impl FnOnce() -> R) -> R {
        match self.0 {
            Set::Portable => portable(kernel),
            // SAFETY: only `available` makes this value, once it has detected these features.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => unsafe { avx2(kernel) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => unsafe { avx512(kernel) },
        }
    }

    /// Whether AVX2 instructions may be run.
    #[cfg(target_arch = "x86_64")]
    pub(crate) fn has_avx2(self) -> bool {
        self.0 != Set::Portable
    }

    #[cfg(target_arch = "x86_64")]
    pub(crate) fn has_avx512(self) -> bool {
        self.0 == Set::Avx512
    }
}

impl Default for Simd {
    fn default() -> Self {
        Self::detect()
    }
}

/// Keeps the compiler from vectorising across the iterations of the loop that this is in. Where
/// each iteration is a few whole vectors, it would otherwise do that with AVX-512's gathers, which
/// is far slower.
#[inline(always)]
pub(crate) fn one_turn_at_a_time() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it is no instruction at all.
    unsafe {
        std::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
}

#[inline(never)]
fn portable<R>(kernel: impl FnOnce() -> R) -> R {
    kernel()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
fn avx2<R>(kernel: impl FnOnce() -> R) -> R {
    kernel()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(
    enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512cd,avx512bw,avx512dq,avx512vl"
)]
fn avx512<R>(kernel: impl FnOnce() -> R) -> R {
    kernel()
}
