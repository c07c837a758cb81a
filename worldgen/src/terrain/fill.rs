//! Turns the columns under a volume into one mask for each block.

use farvox::{Level, Mask, Volume};

use super::tile::centre;
use super::window::{COLUMNS, WIDTH, Window};
use crate::blocks::*;
use crate::math::{hash, pick};

/// A side that is bare for more voxels than this is a wall: it shows rock under the top voxel.
const WALL: u8 = 4;

/// The voxels between a column's top block and the stone. They are never seen above level 0.
pub(super) fn soil_depth(level: Level) -> i16 {
    if level == Level::FULL { 3 } else { 0 }
}

/// What lies under `block`.
fn soil(block: u8) -> u8 {
    match block {
        GRASS | LUSH_GRASS | MEADOW_GRASS | DRY_GRASS | STEPPE_GRASS | ALPINE_GRASS => DIRT,
        SAND | RED_SAND | SILT | SANDSTONE => block,
        _ => STONE,
    }
}

/// Counts heights from the bottom of a volume, as the bits of its columns do.
#[derive(Clone, Copy)]
struct Ruler {
    bottom: i32,
    size: i32,
}

impl Ruler {
    #[inline(always)]
    fn new(volume: &Volume) -> Self {
        // All the ground is far within this range, so nothing past it need be told apart.
        Self { bottom: volume.min().y.clamp(-1 << 20, 1 << 20), size: volume.size() as i32 }
    }

    /// The bits below `y`.
    #[inline(always)]
    fn below(self, y: i16) -> u64 {
        !(u64::MAX << i32::from(y).wrapping_sub(self.bottom).max(0).min(self.size))
    }
}

/// The voxels below the top of each column.
#[inline(always)]
pub(super) fn under_tops(window: &Window, volume: &Volume) -> Mask {
    let (mut solid, ruler) = ([[0; WIDTH]; WIDTH], Ruler::new(volume));
    for (solid, &top) in solid.as_flattened_mut().iter_mut().zip(&window.top) {
        *solid = ruler.below(top);
    }
    solid
}

/// Paints the voxels of `solid`, and the water. `mask` is scratch.
#[inline(always)]
pub(super) fn paint_ground(window: &Window, solid: &Mask, volume: &mut Volume, mask: &mut Mask) {
    let (solid, ruler) = (solid.as_flattened(), Ruler::new(volume));
    let depth = soil_depth(volume.level());
    let mut brush = Brush { volume, mask };

    let sea = ruler.below(0);
    if sea != 0 {
        brush.paint(WATER, |i| sea & !solid[i]);
    }
    brush.paint(STONE, |i| solid[i]);

    let mut skin = [0; COLUMNS];
    let mut present = 0_u64;
    for i in 0..COLUMNS {
        let bottom = window.top[i].wrapping_sub(window.skin[i].into());
        skin[i] = solid[i] & !ruler.below(bottom);
        let reached = solid[i] & !ruler.below(bottom.wrapping_sub(depth)) != 0;
        present |= u64::from(reached) << (window.block[i] & 63);
    }

    for block in (0..64).filter(|block| present >> block & 1 == 1) {
        let own = |i: usize, bits: u64| pick(window.block[i] == block, bits, 0);
        if depth > 0 && soil(block) != STONE {
            brush.paint(soil(block), |i| {
                let bottom = window.top[i].wrapping_sub(window.skin[i].into()).wrapping_sub(depth);
                own(i, solid[i] & !skin[i] & !ruler.below(bottom))
            });
        }
        if matches!(block, SANDSTONE | RED_SAND) {
            for (block, bed) in strata(brush.volume) {
                brush.paint(block, |i| own(i, skin[i] & bed));
            }
        }
        match block {
            STONE | SANDSTONE => {}
            SLATE => brush.paint(block, |i| own(i, skin[i])),
            _ => brush.paint(block, |i| {
                let wall = (window.skin[i] > WALL) & (window.crag[i] == 0);
                own(i, skin[i] & !pick(wall, ruler.below(window.top[i].wrapping_sub(1)), 0))
            }),
        }
    }
}

/// The level beds that desert cliffs are made of, and the bits of a column that each takes.
fn strata(volume: &Volume) -> [(u8, u64); 3] {
    let mut strata = [(SANDSTONE, 0), (PALE_SANDSTONE, 0), (DARK_SANDSTONE, 0)];
    for (bit, y) in volume.heights().enumerate() {
        let bed = hash(centre(volume.level(), y).div_euclid(3) as u32) % 5;
        strata[bed.saturating_sub(2) as usize].1 |= 1 << bit;
    }
    strata
}

struct Brush<'a> {
    volume: &'a mut Volume,
    mask: &'a mut Mask,
}

impl Brush<'_> {
    /// Paints the `bits` of each column. A block without any stays out of the palette.
    #[inline(always)]
    fn paint(&mut self, block: u8, bits: impl Fn(usize) -> u64) {
        let (mask, mut any) = (self.mask.as_flattened_mut(), 0);
        for i in 0..COLUMNS {
            mask[i] = bits(i);
            any |= mask[i];
        }
        if any != 0 {
            self.volume.paint(id(block), self.mask);
        }
    }
}
