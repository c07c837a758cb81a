//! The order in which columns get their jobs.

use glam::IVec2;

/// How much nearer a column straight ahead counts, and how much further one straight behind.
const FAVOUR: f32 = 0.25;

/// Offsets from the anchor's column, most urgent first, for each of nine headings.
///
/// An offset is counted in nodes, so one list serves every level: it ranks by distance ÷ node size.
pub(crate) struct Order([Vec<IVec2>; 9]);

impl Order {
    pub fn new(radius: i32) -> Self {
        Self(std::array::from_fn(|index| {
            let heading = (IVec2::new(index as i32 / 3, index as i32 % 3) - 1).as_vec2();
            let side = -radius..=radius;
            let square = side.clone().flat_map(|x| side.clone().map(move |z| IVec2::new(x, z)));
            let mut offsets: Vec<_> = square.collect();
            offsets.sort_by_cached_key(|offset| {
                let ahead = offset.as_vec2().dot(heading.normalize_or_zero());
                ((offset.as_vec2().length() - FAVOUR * ahead) * 64.0) as i32
            });
            offsets
        }))
    }

    /// Each coordinate of `heading` is −1, 0 or 1.
    pub fn offsets(&self, heading: IVec2) -> &[IVec2] {
        &self.0[(heading.x * 3 + heading.y + 4) as usize]
    }
}
