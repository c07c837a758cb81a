//! Finds the ground by looking at voxels, which works for any generator.

use farvox::{
    Area, Block, BlockId, BlockKind, Blocks, Generator, Ground, Mask, NODE_SIZE, NodePos, Volume,
    glam::IVec2,
};

use crate::area::{WIDTH, columns, index_in};

/// Where a generator gives no upper bound, the search starts at this height, in blocks.
const SKY: i32 = 4096;
/// The most nodes that are searched, from the top.
const DEEPEST: i32 = 256;

/// The columns under one node.
pub(super) struct Scan {
    area: Area,
    grounds: Box<[Option<Ground>]>,
    /// Whether anything is above the ground.
    is_covered: Box<[bool]>,
}

/// The voxels of `volume` whose blocks pass `test`.
pub(super) fn voxels_where(
    volume: &Volume,
    blocks: &Blocks,
    test: impl Fn(&Block) -> bool,
) -> Mask {
    let mut all = [[0; WIDTH]; WIDTH];
    for &id in volume.palette().iter().filter(|&&id| blocks.get(id).is_some_and(&test)) {
        let voxels = volume.voxels_of(id);
        all.as_flattened_mut().iter_mut().zip(voxels.as_flattened()).for_each(|(a, b)| *a |= b);
    }
    all
}

fn is_ground(block: &Block) -> bool {
    block.kind() == BlockKind::Opaque && !block.is_vegetation()
}

impl Scan {
    /// The height of `node` does not matter.
    pub fn new(base: &dyn Generator, blocks: &Blocks, node: NodePos) -> Self {
        let (area, level) = (Area::under(node), node.level());
        let (survey, count) = (base.survey(area), area.size().pow(2));
        let (mut grounds, mut is_covered) = (vec![None; count], vec![false; count]);
        let mut is_wet = vec![false; count];
        let bounds = survey.bounds(area);
        let end = match bounds.open().end {
            i32::MIN => {
                return Self { area, grounds: grounds.into(), is_covered: is_covered.into() };
            }
            i32::MAX => (SKY >> level.index()).max(bounds.open().start),
            end => end,
        };
        let (top, mut volume) = ((end - 1).div_euclid(NODE_SIZE), Volume::new(node));
        for y in (top - DEEPEST..=top).rev() {
            volume.reset(NodePos::new(level, node.coords().with_y(y)));
            bounds.generate(&*survey, &mut volume);
            if volume.palette() == [BlockId::AIR] {
                continue;
            }
            let solid = voxels_where(&volume, blocks, is_ground);
            let liquid = voxels_where(&volume, blocks, |it| it.kind() == BlockKind::Liquid);
            let filled = voxels_where(&volume, blocks, |it| it.kind() != BlockKind::Empty);
            for (x, z, i) in columns(area, area) {
                if grounds[i].is_none() {
                    let height = 32 - (solid[x][z] as u32).leading_zeros();
                    let is_above = |mask: &Mask| u64::from(mask[x][z] as u32) >> height != 0;
                    is_covered[i] |= is_above(&filled);
                    is_wet[i] |= is_above(&liquid);
                    grounds[i] = (height > 0).then(|| {
                        let block = volume.get(x, height as usize - 1, z);
                        Ground::new(volume.min().y + height as i32, block).with_dry(!is_wet[i])
                    });
                }
            }
            if grounds.iter().all(Option::is_some) {
                break;
            }
        }
        Self { area, grounds: grounds.into(), is_covered: is_covered.into() }
    }

    pub fn holds(&self, column: IVec2) -> bool {
        index_in(self.area, column).is_some()
    }

    pub fn ground(&self, column: IVec2) -> Option<Ground> {
        self.grounds[index_in(self.area, column)?]
    }

    pub fn is_covered(&self, column: IVec2) -> bool {
        index_in(self.area, column).is_some_and(|i| self.is_covered[i])
    }
}
