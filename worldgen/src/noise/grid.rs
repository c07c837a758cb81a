//! Regular grids of sample positions.

/// Evenly spaced integer positions: along x and z if `N` is 2, and along x, y and z if it is 3.
///
/// Samples are stored with z running fastest, then x, then y.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid<const N: usize> {
    pub(crate) first: [i32; N],
    pub(crate) step: [i32; N],
    pub(crate) size: [usize; N],
}

impl<const N: usize> Grid<N> {
    /// `size` positions along each axis, one apart, from `first` on.
    pub fn new(first: impl Into<[i32; N]>, size: [usize; N]) -> Self {
        Self { first: first.into(), step: [1; N], size }
    }

    /// Sets the distance between positions along each axis.
    #[must_use]
    pub fn with_step(self, step: impl Into<[i32; N]>) -> Self {
        Self { step: step.into(), ..self }
    }

    /// The number of positions.
    #[inline]
    pub fn samples(self) -> usize {
        self.size.iter().product()
    }

    #[inline(always)]
    pub(crate) fn coordinate(self, axis: usize, index: usize) -> i32 {
        self.first[axis].wrapping_add(self.step[axis].wrapping_mul(index as i32))
    }
}

impl Grid<3> {
    /// The x and z of the grid.
    #[inline(always)]
    pub(super) fn layer(self) -> Grid<2> {
        let Self { first, step, size } = self;
        Grid { first: [first[0], first[2]], step: [step[0], step[2]], size: [size[0], size[2]] }
    }
}
