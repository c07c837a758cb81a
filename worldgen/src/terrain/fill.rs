//! Turns the columns under a volume into one mask for each block.

use farvox::{Level, Mask, Volume};

use super::tile::centre;
use super::window::{COLUMNS, Window};
use crate::area::WIDTH;
use crate::blocks::*;
use crate::ground::SOIL_DEPTH;
use crate::math::{hash, pick};

/// A side that is bare for more voxels than this is a wall: it shows rock under the top voxel.
const WALL: u8 = 4;

/// The voxels between a column's top block and the stone. They are never seen above level 0.
pub(super) fn soil_depth(level: Level) -> i16 {
    if level == Level::FULL { SOIL_DEPTH as i16 } else { 0 }
}

/// The blocks that lie on [`strata`].
const BEDDED: u64 = set([SANDSTONE, RED_SAND]);
/// The blocks that cover walls too.
const CLINGING: u64 = set([STONE, SLATE, SANDSTONE, SNOW]);

/// A block that tops fewer columns than this is faster to paint by the column than by the mask.
const FEW: u16 = 64;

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

    let bottom = |i: usize| window.top[i].wrapping_sub(window.skin[i].into());
    let with_soil = |i: usize| solid[i] & !ruler.below(bottom(i).wrapping_sub(depth));
    let mut present = 0_u64;
    let mut cover = [0; COLUMNS];
    for i in 0..COLUMNS {
        let block = window.block[i];
        let wall = (window.skin[i] > WALL) & (window.crag[i] == 0) & !within(CLINGING, block);
        let lowest = bottom(i).wrapping_sub(pick(within(LOOSE, block), depth, 0));
        let lowest = pick(wall, window.top[i].wrapping_sub(1), lowest);
        cover[i] = pick(within(set([STONE, SANDSTONE]), block), 0, solid[i] & !ruler.below(lowest));
        present |= 1 << (block & 63);
    }

    if depth > 0 && present & TURF != 0 {
        let turf = |i: usize| within(TURF, window.block[i]) & (window.skin[i] <= WALL);
        brush.paint(DIRT, |i| pick(turf(i), with_soil(i), 0));
    }
    if present & BEDDED != 0 {
        for (block, bed) in strata(brush.volume).into_iter().filter(|&(_, bed)| bed != 0) {
            brush.paint(block, |i| pick(within(BEDDED, window.block[i]), with_soil(i) & bed, 0));
        }
    }
    brush.paint_columns(&window.block, &cover, present);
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

    /// Paints the `bits` of each column with that column's block, which is one of `present`.
    #[inline(always)]
    fn paint_columns(&mut self, blocks: &[u8; COLUMNS], bits: &[u64; COLUMNS], present: u64) {
        let mut painted = [0; COLUMNS];
        for i in 0..COLUMNS {
            painted[i] = pick(bits[i] == 0, 0, blocks[i]);
        }
        let mut rare = 0_u64;
        for block in (0..64).filter(|&block| within(present, block)) {
            match painted.iter().fold(0_u16, |count, &b| count.wrapping_add((b == block).into())) {
                0 => {}
                1..FEW => rare |= 1 << block,
                _ => self.paint(block, |i| pick(painted[i] == block, bits[i], 0)),
            }
        }
        if rare != 0 {
            let size = self.volume.size();
            for (x, row) in painted.chunks_exact(WIDTH).enumerate().take(size) {
                let mut columns =
                    (0..WIDTH).fold(0, |set, z| set | u64::from(within(rare, row[z])) << z);
                columns &= (1 << size) - 1;
                while columns != 0 {
                    let z = columns.trailing_zeros() as usize;
                    self.volume.paint_column(x, z, bits[x * WIDTH + z], id(row[z]));
                    columns &= columns - 1;
                }
            }
        }
    }
}
