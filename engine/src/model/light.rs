//! The light at one place.

/// The light in one block's space: that of the sky, and that of blocks in red, green and blue. Each is from 0 to 15.
///
/// The sky's does not depend on the hour: 15 is the open sky, by day or by night.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Light {
    sky: u8,
    colour: [u8; 3],
}

impl Light {
    /// Under the open sky, with no lamp near.
    pub(crate) const OPEN: Self = Self::new(15, [0; 3]);

    pub(crate) const fn new(sky: u8, colour: [u8; 3]) -> Self {
        Self { sky, colour }
    }

    /// The light of the sky.
    pub const fn sky(self) -> u8 {
        self.sky
    }

    /// The red, green and blue light of blocks.
    pub const fn colour(self) -> [u8; 3] {
        self.colour
    }
}
