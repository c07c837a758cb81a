//! The lamps in a coarse voxel, which are mostly too small to be voxels themselves.

use super::{Level, Place};

/// By emission, how much light a lamp gives. Each step is 0.78 of the next, as it is drawn.
const POWERS: [u32; 16] = [0, 2, 3, 3, 4, 5, 7, 9, 11, 14, 18, 24, 30, 39, 50, 64];
const STEP: f32 = 0.78;
/// The ground, in square blocks, that would be as bright as a lamp if all its light fell there.
const LIT_AREA: f32 = 32.0;

/// The lamps in one voxel of a record above level 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Glow {
    pub place: Place,
    /// The highest red, green and blue among them, in four bits each from the lowest.
    pub peak: u16,
    /// The sum of their powers.
    pub power: u32,
}

impl Glow {
    /// The coarsest level that has any.
    pub const LAST_LEVEL: u8 = 8;

    /// One block.
    pub fn lamp(place: Place, emission: [u8; 3]) -> Self {
        Self { place, peak: pack(emission), power: power_of(emission) }
    }

    fn peak(self) -> [u8; 3] {
        [0, 4, 8].map(|shift| (self.peak >> shift) as u8 & 15)
    }

    pub fn add(&mut self, other: Self) {
        self.peak = pack([0, 1, 2].map(|n| self.peak()[n].max(other.peak()[n])));
        self.power = self.power.saturating_add(other.power);
    }

    /// The emission that makes the ground under a voxel of `level` as bright on average as the lamps do.
    pub fn emission_on(self, level: Level) -> [u8; 3] {
        let lamps = self.power as f32 / power_of(self.peak()).max(1) as f32;
        let ground = (level.voxel_size() as f32).powi(2);
        // Lamps that stand close together overlap, and never make it brighter than one of them is.
        let share = lamps * LIT_AREA / (lamps * LIT_AREA + ground);
        let dimming = share.log(STEP).round() as u8;
        self.peak().map(|channel| channel.saturating_sub(dimming))
    }
}

fn pack([red, green, blue]: [u8; 3]) -> u16 {
    u16::from(red) | u16::from(green) << 4 | u16::from(blue) << 8
}

fn power_of([red, green, blue]: [u8; 3]) -> u32 {
    POWERS[usize::from(red.max(green).max(blue))]
}
