//! Sets of heights within one column of nodes.

use std::ops::{BitAnd, BitOr, BitXor, Range, Sub};

/// A set of heights, counted in nodes. Work on it goes by words or by runs, never by single heights.
///
/// Each set has one form, so equal sets compare equal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Heights(Form);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Form {
    /// Bit n is the height `lowest` + n. Both are 0 in the empty set; otherwise bit 0 is set.
    Short { lowest: i32, bits: u64 },
    /// For a set that spans over 64 heights, as with a large radius or a focus far above the viewer:
    /// the start and the end of each run, strictly rising.
    #[expect(clippy::box_collection, reason = "a thin pointer keeps every set at 16 bytes")]
    Tall(Box<Vec<i32>>),
}

impl Heights {
    #[inline]
    pub fn one(y: i32) -> Self {
        Self(Form::Short { lowest: y, bits: 1 })
    }

    #[inline]
    fn from_bits(base: i32, bits: u64) -> Self {
        match bits.trailing_zeros() {
            64 => Self::default(),
            zeros => Self(Form::Short { lowest: base + zeros as i32, bits: bits >> zeros }),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        matches!(self.0, Form::Short { bits: 0, .. })
    }

    #[inline]
    pub fn contains(&self, y: i32) -> bool {
        match &self.0 {
            &Form::Short { lowest, bits } => {
                bits.unbounded_shr(y.wrapping_sub(lowest) as u32) & 1 == 1
            }
            Form::Tall(edges) => edges.partition_point(|&edge| edge <= y) % 2 == 1,
        }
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
        let (mut next, mut bits, mut edges) = match &self.0 {
            &Form::Short { lowest, bits } => (lowest, bits, &[][..]),
            Form::Tall(edges) => (0, 0, edges.as_chunks::<2>().0),
        };
        std::iter::from_fn(move || {
            if bits == 0 {
                return edges.split_off_first().map(|&[start, end]| start..end);
            }
            let gap = bits.trailing_zeros();
            let length = (bits >> gap).trailing_ones();
            let start = next + gap as i32;
            (next, bits) = (start + length as i32, bits.unbounded_shr(gap + length));
            Some(start..next)
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = i32> {
        self.runs().flatten()
    }

    #[inline]
    pub fn insert(&mut self, y: i32) {
        *self = &*self | &Self::one(y);
    }

    #[inline]
    pub fn remove(&mut self, y: i32) {
        *self = &*self - &Self::one(y);
    }

    /// The heights, one level up, of the nodes that have both halves in the set.
    pub fn halved(&self) -> Self {
        self.map_runs(|run| (run.start + 1) >> 1..run.end >> 1)
    }

    /// The heights, one level down, of both halves of each node.
    pub fn doubled(&self) -> Self {
        self.map_runs(|run| run.start * 2..run.end * 2)
    }

    /// The set with each run longer by `by` at both ends, or shorter if that is negative.
    pub fn grown(&self, by: i32) -> Self {
        self.map_runs(|run| run.start - by..run.end + by)
    }

    #[inline]
    fn map_runs(&self, change: impl Fn(Range<i32>) -> Range<i32>) -> Self {
        self.runs().fold(Self::default(), |set, run| &set | &change(run).into())
    }

    /// Applies a bitwise operation, which gives 0 for two zeros.
    #[inline]
    fn combine(&self, other: &Self, operation: fn(u64, u64) -> u64) -> Self {
        if let (&Form::Short { lowest: a, bits: x }, &Form::Short { lowest: b, bits: y }) =
            (&self.0, &other.0)
        {
            // An empty set lies wherever the other does.
            let (a, b) = (if x == 0 { b } else { a }, if y == 0 { a } else { b });
            let base = a.min(b);
            let (a, b) = (a.abs_diff(base), b.abs_diff(base));
            if a <= x.leading_zeros() && b <= y.leading_zeros() {
                return Self::from_bits(base, operation(x.unbounded_shl(a), y.unbounded_shl(b)));
            }
        }
        self.combine_runs(other, operation)
    }

    #[inline(never)]
    fn combine_runs(&self, other: &Self, operation: fn(u64, u64) -> u64) -> Self {
        let runs = self.runs().chain(other.runs());
        let mut edges = Vec::from_iter(runs.flat_map(|run| [run.start, run.end]));
        edges.sort_unstable();
        let mut inside = false;
        edges.retain(|&y| {
            let holds = operation(self.contains(y).into(), other.contains(y).into()) & 1 == 1;
            std::mem::replace(&mut inside, holds) != holds
        });
        match edges[..] {
            [lowest, .., end] if end - lowest > 64 => Self(Form::Tall(edges.into())),
            _ => edges.chunks(2).fold(Self::default(), |set, run| &set | &(run[0]..run[1]).into()),
        }
    }
}

impl Default for Heights {
    #[inline]
    fn default() -> Self {
        Self(Form::Short { lowest: 0, bits: 0 })
    }
}

impl From<Range<i32>> for Heights {
    #[inline]
    fn from(run: Range<i32>) -> Self {
        match run.len() {
            0 => Self::default(),
            length @ ..=64 => {
                Self(Form::Short { lowest: run.start, bits: u64::MAX >> (64 - length) })
            }
            _ => Self(Form::Tall(vec![run.start, run.end].into())),
        }
    }
}

impl FromIterator<i32> for Heights {
    fn from_iter<I: IntoIterator<Item = i32>>(heights: I) -> Self {
        heights.into_iter().fold(Self::default(), |set, y| &set | &Self::one(y))
    }
}

macro_rules! operator {
    ($Trait:ident, $method:ident, $operation:expr) => {
        impl $Trait for &Heights {
            type Output = Heights;

            fn $method(self, other: Self) -> Heights {
                self.combine(other, $operation)
            }
        }
    };
}

operator!(BitAnd, bitand, |a, b| a & b);
operator!(BitOr, bitor, |a, b| a | b);
operator!(BitXor, bitxor, |a, b| a ^ b);
operator!(Sub, sub, |a, b| a & !b);

#[test]
fn every_operation_agrees_with_a_test_of_each_height() {
    let mut rng = fastrand::Rng::with_seed(1);
    let set = |holds: &dyn Fn(i32) -> bool| Heights::from_iter((-300..300).filter(|&y| holds(y)));
    for _ in 0..400 {
        // Some runs, which come to fewer than 64 heights, to just that, or to more.
        let [a, b] = [(); 2].map(|()| {
            let (reach, count) = ([8, 32, 70][rng.usize(..3)], rng.usize(..5));
            let mut run = |_| {
                let start = rng.i32(-reach..reach);
                start..(start + rng.i32(1..2 * reach + 1)).min(reach)
            };
            Vec::from_iter((0..count).map(&mut run))
        });
        let has = |runs: &[Range<i32>], y: i32| runs.iter().any(|run| run.contains(&y));
        let (in_a, in_b) = (|y| has(&a, y), |y| has(&b, y));
        let x = a.iter().fold(Heights::default(), |set, run| &set | &run.clone().into());
        let y = set(&in_b);
        assert!(x.iter().eq((-300..300).filter(|&y| in_a(y))) && x.is_empty() == a.is_empty());
        assert!((-300..300).all(|y| x.contains(y) == in_a(y)));
        assert_eq!(&x & &y, set(&|y| in_a(y) & in_b(y)));
        assert_eq!(&x | &y, set(&|y| in_a(y) | in_b(y)));
        assert_eq!(&x ^ &y, set(&|y| in_a(y) ^ in_b(y)));
        assert_eq!(&x - &y, set(&|y| in_a(y) & !in_b(y)));
        assert_eq!(x.halved(), set(&|y| in_a(2 * y) && in_a(2 * y + 1)));
        assert_eq!(x.doubled(), set(&|y| in_a(y >> 1)));
        assert_eq!(x.grown(1), set(&|y| (y - 1..y + 2).any(in_a)));
        assert_eq!(x.grown(-1), set(&|y| (y - 1..y + 2).all(in_a)));
        let start = rng.i32(-40..40);
        let run = start..start + rng.i32(1..9);
        assert_eq!(x.covers(run.clone()), run.clone().all(in_a));
        assert_eq!(x.meets(run.clone()), run.clone().any(in_a));
    }
}
