//! Arithmetic that vectorises and gives the same bits on every platform.
//!
//! Only operations that IEEE 754 defines exactly are used: no fused multiply-add, and nothing from
//! the platform's maths library. No argument is ever NaN.

/// Adding this to a float below 2²² rounds it to an integer, which lands in the low bits.
const ROUNDER: f32 = 12_582_912.0;

#[inline(always)]
pub(crate) fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(crate) fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub(crate) fn clamp(x: f32, low: f32, high: f32) -> f32 {
    min(max(x, low), high)
}

#[inline(always)]
pub(crate) fn lerp(a: f32, b: f32, t: f32) -> f32 {
    a + (b - a) * t
}

/// 0 at `from` and before it, 1 at `to` and past it, and straight between. `to` may be the lower.
#[inline(always)]
pub(crate) fn ramp(x: f32, from: f32, to: f32) -> f32 {
    clamp((x - from) * (1.0 / (to - from)), 0.0, 1.0)
}

/// A [`ramp`] with rounded ends.
#[inline(always)]
pub(crate) fn ease(x: f32, from: f32, to: f32) -> f32 {
    let t = ramp(x, from, to);
    t * t * (3.0 - 2.0 * t)
}

/// The nearest integer.
#[inline(always)]
pub(crate) fn round(x: f32) -> i32 {
    (x + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32
}

/// `a` if `condition` holds, or else `b`, as a blend and never as a branch.
#[inline(always)]
pub(crate) fn pick<T>(condition: bool, a: T, b: T) -> T {
    std::hint::select_unpredictable(condition, a, b)
}

/// Whether `test` holds for any of `values`. It looks at all of them, which vectorises.
#[inline(always)]
pub(crate) fn any<T: Copy>(values: &[T], test: impl Fn(T) -> bool) -> bool {
    values.iter().fold(false, |any, &value| any | test(value))
}

/// Spreads each bit of `key` over all the bits of the result.
#[inline(always)]
pub(crate) fn hash(key: u32) -> u32 {
    let key = (key ^ key >> 16).wrapping_mul(0x21f0_aaad);
    let key = (key ^ key >> 15).wrapping_mul(0x735a_2d97);
    key ^ key >> 15
}

/// The seed of the stream numbered `stream` within `seed`.
pub(crate) fn reseed(seed: u64, stream: u64) -> u64 {
    let stir = |x: u64| (x ^ x >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let x = stir(stir(stir(seed).wrapping_add(stream + 1)));
    x ^ x >> 32
}
