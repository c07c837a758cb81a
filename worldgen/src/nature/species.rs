//! The kinds of plant, and their shapes in voxels.

use crate::blocks::*;
use crate::math::hash;

/// A plant reaches this many blocks from its trunk.
pub(crate) const REACH: i32 = 5;
const WIDTH: usize = 2 * REACH as usize + 1;
/// Levels on which plants have shapes. Above them they are a canopy.
pub(crate) const SHAPED_LEVELS: usize = 3;
/// For each of them, how many voxels a plant reaches beyond that of its trunk. Each is the most
/// that lets a survey fit its tiles without waste.
pub(crate) const MARGINS: [i32; SHAPED_LEVELS] = [REACH, 2, 1];
/// Shapes of each species.
pub(crate) const VARIANTS: usize = 8;

/// The trees come first, in the order of their leaves' blocks. The first six are three pairs that
/// grow together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Species {
    Oak,
    Birch,
    Spruce,
    Larch,
    Maple,
    Aspen,
    Acacia,
    Cherry,
    Cactus,
    Boulder,
}

impl Species {
    pub const ALL: [Self; 10] = {
        use Species::*;
        [Oak, Birch, Spruce, Larch, Maple, Aspen, Acacia, Cherry, Cactus, Boulder]
    };

    pub const fn crown(self) -> u8 {
        match self {
            Self::Cactus => CACTUS,
            Self::Boulder => STONE,
            tree => leaves(tree as u8),
        }
    }

    pub const fn trunk(self) -> u8 {
        match self {
            Self::Oak | Self::Maple | Self::Acacia => OAK_LOG,
            Self::Birch | Self::Aspen => BIRCH_LOG,
            Self::Spruce | Self::Larch | Self::Cherry => SPRUCE_LOG,
            Self::Cactus | Self::Boulder => self.crown(),
        }
    }
}

// Surveys hold a species as its number, which vector code can work on.

#[inline(always)]
pub(crate) const fn is_tree(species: u8) -> bool {
    species < Species::Cactus as u8
}

#[inline(always)]
pub(crate) const fn leaves(tree: u8) -> u8 {
    OAK_LEAVES.wrapping_add(tree)
}

/// The species that is scattered through the woods of `species`; itself, if there is none.
#[inline(always)]
pub(crate) const fn companion(species: u8) -> u8 {
    species ^ (species < Species::Acacia as u8) as u8
}

/// One plant, as columns of bits from the ground up.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    /// For each level and each block of the footprint, the crown's voxels above that block.
    pub crown: [[[u32; WIDTH]; WIDTH]; SHAPED_LEVELS],
    /// In blocks.
    pub trunk: i32,
    /// In blocks.
    pub height: i32,
}

impl Shape {
    pub fn new(species: Species, variant: usize) -> Self {
        let mut shape = Self { crown: [[[0; WIDTH]; WIDTH]; SHAPED_LEVELS], trunk: 0, height: 0 };
        let dice = hash(species as u32 * 64 + variant as u32 + 1);
        let size = variant as i32;
        // One of the eight ways to lean.
        let lean = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];
        let [x, z] = lean[dice as usize % 8];
        match species {
            Species::Oak | Species::Acacia if size == 0 => {
                shape.slab([0, 0], 2, 0, 2);
                shape.slab([x, z], 1, 0, 3);
            }
            Species::Oak | Species::Maple | Species::Cherry => {
                let (radius, base) = (4 + i32::from(size >= 3), 3 + size * 6 / 7);
                let waist = 3 + i32::from(size >= 6);
                shape.slab([0, 0], radius - 2, base, 1);
                shape.slab([0, 0], radius, base + 1, waist);
                shape.slab([x, z], radius - 1, base + 1 + waist, 2);
                shape.slab([x, z], radius - 3, base + 3 + waist, 1);
                shape.trunk = base;
            }
            Species::Birch | Species::Aspen => {
                let (radius, base) = (3 + i32::from(size >= 2), 4 + size * 2 / 3);
                let waist = 3 + size % 3;
                shape.slab([0, 0], radius - 1, base, waist + 4);
                shape.slab([0, 0], radius, base + 1, waist);
                shape.slab([x, z], 1, base + waist + 4, 2);
                shape.trunk = base;
            }
            Species::Spruce | Species::Larch => {
                let (radius, tier) = (3 + (size + 2) / 4, 3 + i32::from(size % 3 == 1));
                let mut y = 2 + size / 3;
                shape.trunk = y;
                for radius in (0..=radius).rev() {
                    let thickness = if radius > 3 || radius == 0 { 2 } else { tier };
                    shape.slab([0, 0], radius, y, thickness);
                    y += thickness;
                }
            }
            Species::Boulder => {
                shape.slab([0, 0], 1 + size / 4, 0, 1 + size / 3);
                shape.slab([x, z], size / 3, 0, 2 + size / 3);
            }
            Species::Acacia => {
                let base = 5 + size / 2;
                shape.slab([0, 0], 4 + size % 2, base, 2);
                shape.slab([x, z], 2 + size % 2, base + 2, 1);
                shape.trunk = base;
            }
            Species::Cactus => {
                let height = 4 + size / 2;
                shape.slab([0, 0], 0, 0, height);
                let [x, z] = [size % 2, 1 - size % 2];
                for (side, y) in [(1, height / 2 - 1), (-1, height / 2)] {
                    shape.slab([side * x, side * z], 0, y, 1);
                    shape.slab([2 * side * x, 2 * side * z], 0, y, height / 2 - 1 + size % 2);
                }
            }
        }
        shape.coarsen();
        shape
    }

    /// Adds a disc to the crown. Thick discs keep the sides upright, where they merge into few quads.
    fn slab(&mut self, centre: [i32; 2], radius: i32, bottom: i32, thickness: i32) {
        for (x, row) in (-REACH..).zip(&mut self.crown[0]) {
            for (z, column) in (-REACH..).zip(row) {
                let (x, z) = ((x - centre[0]).abs(), (z - centre[1]).abs());
                if x.max(z) <= radius && x.min(z) <= radius * 3 / 5 || x.max(z) < radius.min(4) {
                    *column |= ((1 << thickness) - 1) << bottom;
                }
            }
        }
        self.height = self.height.max(bottom + thickness);
    }

    /// Rounds each column's top and bottom to the voxels of the coarser levels.
    fn coarsen(&mut self) {
        for level in 1..SHAPED_LEVELS {
            self.crown[level] = self.crown[0].map(|row| {
                row.map(|column| {
                    let round = |blocks: u32| (blocks + (1 << level) / 2) >> level;
                    let top = round(32 - column.leading_zeros());
                    let bottom = (column.trailing_zeros() >> level).min(top.max(1) - 1);
                    // The last level has no trunks, so its crowns stand on the ground.
                    let bottom = if level + 1 == SHAPED_LEVELS { 0 } else { bottom };
                    if column == 0 { 0 } else { (1 << top) - (1 << bottom) }
                })
            });
            // A voxel's centre lies past its middle, so a crown would reach furthest toward −X and −Z.
            let reach = ((MARGINS[level] + 1) << level) - 1 - (1 << level) / 2;
            let trimmed = (REACH - reach).max(0) as usize;
            self.crown[level][..trimmed].fill([0; WIDTH]);
            self.crown[level].iter_mut().for_each(|row| row[..trimmed].fill(0));
        }
    }
}
