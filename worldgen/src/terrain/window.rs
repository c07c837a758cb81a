//! The part of a survey that lies under one volume, laid out as a [`Mask`](farvox::Mask) is.

use crate::area::WIDTH;

pub(super) const COLUMNS: usize = WIDTH * WIDTH;

/// The fields mean what those of [`TerrainSurvey`](super::survey::TerrainSurvey) do.
pub(super) struct Window {
    pub top: [i16; COLUMNS],
    pub block: [u8; COLUMNS],
    pub skin: [u8; COLUMNS],
    pub crag: [u8; COLUMNS],
    pub cave_middle: [i16; COLUMNS],
    pub cave_girth: [i8; COLUMNS],
}
