//! Sets of heights within one column of nodes.

use std::ops::{BitAnd, BitOr, BitXor, Range, Sub};

use smallvec::SmallVec;

/// A set of heights, counted in nodes. It is held as runs, so a run of sky or rock costs the same
/// however tall it is.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Heights(
    /// The start and the end of each run, strictly rising.
    SmallVec<[i32; 6]>,
);

impl Heights {
    /// Beyond every node of the world, and far enough from overflow to be doubled.
    pub const LIMIT: i32 = 1 << 28;

    #[inline]
    pub fn one(y: i32) -> Self {
        (y..y + 1).into()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn contains(&self, y: i32) -> bool {
        self.0.iter().take_while(|&&edge| edge <= y).count() % 2 == 1
    }

    /// Whether every height of `run`, which is not empty, is in the set.
    #[inline]
    pub fn covers(&self, run: Range<i32>) -> bool {
        self.runs().any(|own| own.start <= run.start && run.end <= own.end)
    }

    /// Whether any height of `run` is in the set.
    #[inline]
    pub fn meets(&self, run: Range<i32>) -> bool {
        self.runs().any(|own| own.start < run.end && run.start < own.end)
    }

    #[inline]
    pub fn runs(&self) -> impl Iterator<Item = Range<i32>> {
        self.0.as_chunks().0.iter().map(|&[start, end]| start..end)
    }

    pub fn iter(&self) -> impl Iterator<Item = i32> {
        self.runs().flatten()
    }

    pub fn insert(&mut self, y: i32) {
        *self = &*self | &Self::one(y);
    }

    pub fn remove(&mut self, y: i32) {
        if self.contains(y) {
            *self = &*self - &Self::one(y);
        }
    }

    /// The heights, one level up, of the nodes that have both halves in the set.
    #[inline]
    pub fn halved(&self) -> Self {
        self.map_runs(|run| (run.start + 1) >> 1..run.end >> 1)
    }

    /// The heights, one level down, of both halves of each node.
    #[inline]
    pub fn doubled(&self) -> Self {
        self.map_runs(|run| run.start * 2..run.end * 2)
    }

    /// The set with each run longer by `by` at both ends, or shorter if that is negative.
    #[inline]
    pub fn grown(&self, by: i32) -> Self {
        self.map_runs(|run| run.start - by..run.end + by)
    }

    /// `change` keeps the runs in order, though they may come to overlap or be empty.
    #[inline]
    fn map_runs(&self, change: impl Fn(Range<i32>) -> Range<i32>) -> Self {
        let mut mapped = Self::default();
        for run in self.runs().map(change).filter(|run| !run.is_empty()) {
            match mapped.0.last_mut() {
                Some(end) if *end >= run.start => *end = run.end,
                _ => {
                    mapped.0.push(run.start);
                    mapped.0.push(run.end);
                }
            }
        }
        mapped
    }

    /// The heights for which `keep` holds, given whether each is in this set and in `other`.
    #[inline]
    fn combine(&self, other: &Self, keep: impl Fn(bool, bool) -> bool) -> Self {
        let (a, b, mut out) = (&self.0[..], &other.0[..], Self::default());
        if a.is_empty() {
            return if keep(false, true) { other.clone() } else { out };
        } else if b.is_empty() {
            return if keep(true, false) { self.clone() } else { out };
        }
        let (mut i, mut j, mut inside) = (0, 0, false);
        while i < a.len() || j < b.len() {
            let [next_a, next_b] = [a.get(i), b.get(j)].map(|it| it.copied().unwrap_or(i32::MAX));
            let edge = next_a.min(next_b);
            i += usize::from(next_a == edge);
            j += usize::from(next_b == edge);
            if keep(i % 2 == 1, j % 2 == 1) != inside {
                inside = !inside;
                out.0.push(edge);
            }
        }
        out
    }
}

impl Clone for Heights {
    #[inline]
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl From<Range<i32>> for Heights {
    #[inline]
    fn from(run: Range<i32>) -> Self {
        let edges = [run.start, run.end, 0, 0, 0, 0];
        Self(SmallVec::from_buf_and_len(edges, if run.is_empty() { 0 } else { 2 }))
    }
}

impl FromIterator<i32> for Heights {
    fn from_iter<I: IntoIterator<Item = i32>>(heights: I) -> Self {
        heights.into_iter().fold(Self::default(), |set, y| &set | &Self::one(y))
    }
}

macro_rules! operator {
    ($Trait:ident, $method:ident, $keep:expr) => {
        impl $Trait for &Heights {
            type Output = Heights;

            fn $method(self, other: Self) -> Heights {
                self.combine(other, $keep)
            }
        }
    };
}

operator!(BitAnd, bitand, |a, b| a & b);
operator!(BitOr, bitor, |a, b| a | b);
operator!(BitXor, bitxor, |a, b| a ^ b);
operator!(Sub, sub, |a, b| a & !b);

#[test]
fn every_operation_agrees_with_a_set_of_bits() {
    let mut rng = fastrand::Rng::with_seed(1);
    let set = |holds: &dyn Fn(i32) -> bool| Heights::from_iter((-40..40).filter(|&y| holds(y)));
    for _ in 0..500 {
        let [a, b] = [(); 2].map(|()| rng.u32(..) & [0, !0, !0, rng.u32(..)][rng.usize(..4)]);
        let has = |bits: u32, y: i32| (-16..16).contains(&y) && bits >> (y + 16) & 1 == 1;
        let (x, y) = (set(&|y| has(a, y)), set(&|y| has(b, y)));
        assert!(x.iter().eq((-40..40).filter(|&y| has(a, y))));
        assert!((-40..40).all(|y| x.contains(y) == has(a, y)));
        assert_eq!(&x & &y, set(&|y| has(a & b, y)));
        assert_eq!(&x | &y, set(&|y| has(a | b, y)));
        assert_eq!(&x ^ &y, set(&|y| has(a ^ b, y)));
        assert_eq!(&x - &y, set(&|y| has(a & !b, y)));
        assert_eq!(x.halved(), set(&|y| has(a, 2 * y) && has(a, 2 * y + 1)));
        assert_eq!(x.doubled(), set(&|y| has(a, y >> 1)));
        assert_eq!(x.grown(1), set(&|y| (y - 1..y + 2).any(|y| has(a, y))));
        assert_eq!(x.grown(-1), set(&|y| (y - 1..y + 2).all(|y| has(a, y))));
        let start = rng.i32(-18..18);
        let run = start..start + rng.i32(1..4);
        assert_eq!(x.covers(run.clone()), run.clone().all(|y| has(a, y)));
        assert_eq!(x.meets(run.clone()), run.clone().any(|y| has(a, y)));
    }
}
