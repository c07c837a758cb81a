//! The columns of an area.

use farvox::{Area, NODE_SIZE, glam::IVec2};

/// Columns along a side of a [`Mask`](farvox::Mask).
pub(crate) const WIDTH: usize = NODE_SIZE as usize + 2;

/// `area` with `margin` more voxels on each side.
pub(crate) fn widened(area: Area, margin: usize) -> Area {
    Area::new(area.level(), area.min() - margin as i32, area.size() + 2 * margin)
}

/// The x and z of each column of `part`, and its index in a list of the columns of `whole`.
///
/// # Panics
/// `part` is not within `whole`.
pub(crate) fn columns(part: Area, whole: Area) -> impl Iterator<Item = (usize, usize, usize)> {
    let corner = corner_within(part, whole);
    (0..part.size()).flat_map(move |x| {
        (0..part.size()).map(move |z| (x, z, (corner[0] + x) * whole.size() + corner[1] + z))
    })
}

/// The corner of `part`, counted from that of `whole`.
///
/// # Panics
/// `part` is not within `whole`.
pub(crate) fn corner_within(part: Area, whole: Area) -> [usize; 2] {
    let corner = part.min().wrapping_sub(whole.min());
    assert!(
        part.level() == whole.level()
            && corner.min_element() >= 0
            && corner.max_element() as usize + part.size() <= whole.size(),
        "{part:?} is not within the surveyed {whole:?}",
    );
    corner.as_usizevec2().to_array()
}

/// The index of `column` in a list of the columns of `area`, if it is one of them.
#[inline(always)]
pub(crate) fn index_in(area: Area, column: IVec2) -> Option<usize> {
    let [x, z] = column.wrapping_sub(area.min()).to_array().map(|v| v as u32 as usize);
    (x < area.size() && z < area.size()).then(|| x * area.size() + z)
}
