//! Land that is one height and one top block for each voxel column, and how it fills a volume.

use farvox::{Area, BlockId, Bounds, Level, Volume, glam::IVec2};

use crate::area::{WIDTH, columns, corner_within, index_in};

/// Blocks of soil under the top block. They are never seen above level 0, and are left out there.
pub(crate) const SOIL_DEPTH: i32 = 3;
/// The most voxels of a bare side that the top block covers. Below them a wall shows its rock.
const DEEPEST_SKIN: i32 = 6;

/// Each list has an entry for every column, with z running fastest.
pub(crate) struct Ground {
    area: Area,
    rock: BlockId,
    /// The first voxel above the ground.
    tops: Box<[i32]>,
    surfaces: Box<[BlockId]>,
    /// How many voxels deep the surface goes.
    skins: Box<[u8]>,
}

/// Writes `block` to the voxels of `volume` that lie at `heights`.
pub(crate) fn paint_layer(volume: &mut Volume, heights: std::ops::Range<i32>, block: BlockId) {
    let bits = volume.column_bits(heights);
    if bits != 0 {
        volume.paint(block, &[[bits; WIDTH]; WIDTH]);
    }
}

impl Ground {
    /// The ground of `area`. `tops` lists the columns of `wide`, which has a margin around `area`,
    /// and `surface` is given a column's x and z in `wide`, and its index in that list.
    pub fn new(
        area: Area,
        wide: Area,
        rock: BlockId,
        tops: &[i32],
        mut surface: impl FnMut([usize; 2], usize) -> BlockId,
    ) -> Self {
        let (len, stride) = (area.size().pow(2), wide.size());
        let (mut own_tops, mut surfaces) = (Vec::with_capacity(len), Vec::with_capacity(len));
        let mut skins = Vec::with_capacity(len);
        let ([first_x, first_z], size) = (corner_within(area, wide), area.size());
        let deepest = if area.level() == Level::FULL { 1 } else { DEEPEST_SKIN };
        for x in first_x..first_x + size {
            let start = x * stride + first_z;
            let [own, a, b, c, d] = [start, start - 1, start + 1, start - stride, start + stride]
                .map(|start| &tops[start..start + size]);
            skins.extend((0..size).map(|z| {
                let lowest = a[z].min(b[z]).min(c[z]).min(d[z]);
                // One more, as a column also shows its side where it meets a level that rounds lower.
                (own[z].saturating_sub(lowest).clamp(0, deepest - 1) + 1) as u8
            }));
            own_tops.extend_from_slice(own);
            surfaces.extend((0..size).map(|z| surface([x, first_z + z], start + z)));
        }
        Self { area, rock, tops: own_tops.into(), surfaces: surfaces.into(), skins: skins.into() }
    }

    fn soil_depth(&self) -> i32 {
        if self.area.level() == Level::FULL { SOIL_DEPTH } else { 0 }
    }

    /// The top of `column`, which is flooded below y = 0 if the land `has_sea`.
    pub fn at(&self, column: IVec2, has_sea: bool) -> Option<farvox::Ground> {
        let i = index_in(self.area, column)?;
        let top = self.tops[i];
        Some(farvox::Ground::new(top, self.surfaces[i]).with_dry(top >= 0 || !has_sea))
    }

    /// The bounds of `column`, in which other things reach up to the voxel `others_end`.
    pub fn bounds(&self, column: Area, others_end: i32) -> Bounds {
        let (low, high) = columns(column, self.area).fold((i32::MAX, others_end), |(a, b), at| {
            (a.min(self.tops[at.2] - i32::from(self.skins[at.2])), b.max(self.tops[at.2]))
        });
        Bounds::UNKNOWN.solid_below(low - self.soil_depth(), self.rock).air_from(high)
    }

    /// Paints the ground over what `volume` holds. `soil` says what lies under each top block.
    pub fn paint(&self, volume: &mut Volume, soil: impl Fn(BlockId) -> BlockId) {
        let mut solid = [[0; WIDTH]; WIDTH];
        columns(volume.area(), self.area)
            .for_each(|(x, z, i)| solid[x][z] = volume.column_bits(i32::MIN..self.tops[i]));
        volume.paint(self.rock, &solid);

        columns(volume.area(), self.area).for_each(|(x, z, i)| {
            let (top, surface) = (self.tops[i], self.surfaces[i]);
            let bottom = top - i32::from(self.skins[i]);
            for (heights, block) in
                [(bottom..top, surface), (bottom - self.soil_depth()..bottom, soil(surface))]
            {
                let bits = volume.column_bits(heights);
                if bits != 0 && block != self.rock {
                    volume.paint_column(x, z, bits, block);
                }
            }
        });
    }

    /// The memory of the lists.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.tops) + size_of_val(&*self.surfaces) + self.skins.len()
    }
}
