//! The land is cut into square plots. Each has one throw of the dice, the same on every level, and
//! at most one plant.

use super::species::{Shape, Species, VARIANTS, companion};
use crate::math::{hash, pick};

/// A plot is 2^this blocks wide.
pub(crate) const PLOT_SHIFT: u8 = 3;
/// The mean height of a wood's top above the ground, in blocks.
pub(crate) const CANOPY_HEIGHT: f32 = 11.0;
/// On higher levels a lone tree would be a speck far larger than itself.
pub(crate) const LAST_LEVEL_WITH_LONE_TREES: u8 = 4;
/// The density above which those levels show woods.
pub(crate) const CLOSED_CANOPY: u8 = 150;

#[derive(Debug)]
pub(crate) struct Plots {
    seed: u32,
    shapes: Vec<Shape>,
}

impl Plots {
    pub fn new(seed: u64) -> Self {
        let variants = |species| (0..VARIANTS).map(move |variant| Shape::new(species, variant));
        Self { seed: seed as u32, shapes: Species::ALL.into_iter().flat_map(variants).collect() }
    }

    /// The dice of the plot `x`, `z`. The lowest ten bits are free to place its plant.
    #[inline(always)]
    pub fn dice(&self, x: i32, z: i32) -> u32 {
        let row = hash(self.seed ^ x as u32);
        hash(row.wrapping_add((z as u32).wrapping_mul(0x9e37_79b1)))
    }

    pub fn shape(&self, species: u8, variant: u8) -> &Shape {
        &self.shapes[usize::from(species) * VARIANTS + usize::from(variant)]
    }
}

/// Whether a plot with these dice has a plant, if `density` plots in 255 do.
#[inline(always)]
pub(crate) fn grows(dice: u32, density: u8) -> bool {
    (dice >> 16) * 255 < u32::from(density) << 16
}

/// The species of the plant of a plot with these dice, in the woods of `species`.
#[inline(always)]
pub(crate) fn mix(dice: u32, species: u8) -> u8 {
    pick(dice >> 13 & 7 == 0, companion(species), species)
}

/// Which shape of its species the plant of a plot with these dice has.
#[inline(always)]
pub(crate) fn variant(dice: u32) -> u8 {
    (dice >> 10) as u8 % VARIANTS as u8
}
