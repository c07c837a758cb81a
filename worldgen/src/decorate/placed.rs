//! A structure at its place on one level.

use farvox::{
    Area, BlockId, BlockKind, Blocks, Level, Volume,
    glam::{IVec2, IVec3, Vec3Swizzles, ivec3},
};

use super::{
    Part, Structure,
    land::{Land, Surveyed},
    last_column,
    stamp::Stamp,
    survey::Heights,
};

/// How many voxels far a lamp can shine on a coarse level.
pub(super) const GLOW: i32 = 8;
/// The most blocks that a foundation goes down.
const DEEPEST_FOUNDATION: i32 = 24;

pub(super) struct Placed {
    structure: Structure,
    level: Level,
    turn: usize,
    /// The voxel of the stamp's 0.
    origin: IVec3,
}

impl Placed {
    /// Sets `part` of the site at the block column `site` on the ground of the level of `area`. `None` if nothing of
    /// it shows in `area`, or if that ground is flooded or missing.
    pub fn new(part: &Part, site: IVec2, area: Area, near: &Surveyed, land: &Land) -> Option<Self> {
        let (level, at, shapes) = (area.level(), site + part.offset, &part.structure.0);
        let stamp = shapes.stamp(level, part.turn).filter(|_| Self::shows(part, site, area))?;
        let origin = shapes.origin(level, part.turn, at);
        let column = at >> level.index();
        let top = if shapes.is_draped && stamp.lamps.is_empty() {
            0
        } else if near.holds(column, 0) {
            near.ground(column).filter(|ground| ground.is_dry())?.top()
        } else {
            land.survey_around(level, column, 0).ground(column).filter(|it| it.is_dry())?.top()
        };
        let (structure, origin) = (part.structure.clone(), ivec3(origin.x, top, origin.y));
        Some(Self { structure, level, turn: part.turn, origin })
    }

    /// Whether it would be in `area`, or shine into it.
    pub fn shows(part: &Part, site: IVec2, area: Area) -> bool {
        let (level, shapes) = (area.level(), &part.structure.0);
        shapes.stamp(level, part.turn).is_some_and(|stamp| {
            let origin = shapes.origin(level, part.turn, site + part.offset);
            overlaps(stamp, origin, area, if stamp.lamps.is_empty() { 0 } else { GLOW })
        })
    }

    fn stamp(&self) -> &Stamp {
        self.structure.0.stamp(self.level, self.turn).expect("it was placed with its stamp")
    }

    /// Widens `heights` for `column`. `base` is what they are without any structure.
    pub fn widen(&self, column: Area, base: Heights, heights: &mut Heights) {
        let stamp = self.stamp();
        if overlaps(stamp, self.origin.xz(), column, 0) {
            heights.include(match self.structure.0.is_draped {
                true => base.moved(stamp.min.y, stamp.max.y + 1),
                false => Heights::at(self.origin.y).moved(stamp.min.y, stamp.max.y + 1),
            });
        }
    }

    pub fn lamps(&self) -> impl Iterator<Item = (IVec3, [u8; 3])> {
        self.stamp().lamps.iter().map(|&(at, emission)| (self.origin + at, emission))
    }

    pub fn paint(&self, volume: &mut Volume, near: &Surveyed, blocks: &Blocks) {
        let (stamp, shapes, area) = (self.stamp(), &*self.structure.0, volume.area());
        if !overlaps(stamp, self.origin.xz(), area, 0) {
            return;
        }
        for run in stamp.runs_in(area, self.origin.xz()) {
            let column = self.origin.xz() + run.column;
            let [x, z] = (column - area.min()).as_usizevec2().to_array();
            let y = match shapes.is_draped {
                true => match near.ground(column) {
                    Some(ground) if ground.is_dry() && ground.is_firm() => ground.top(),
                    _ => continue,
                },
                false => self.origin.y,
            };
            let mut bits = volume.column_bits(y + run.bottom..y + run.end);
            if shapes.is_draped && run.block == BlockId::AIR {
                let kind = |y| blocks.get(volume.get(x, y, z)).map(|block| block.kind());
                let end = volume.size().min(64 - bits.leading_zeros() as usize);
                let heights = bits.trailing_zeros() as usize..end;
                bits = heights
                    .fold(0, |all, y| all | u64::from(kind(y) == Some(BlockKind::Plant)) << y);
            }
            if bits != 0 {
                volume.paint_column(x, z, bits, run.block);
            }
            if let Some(foundation) = shapes.foundation
                && run.bottom == stamp.min.y
                && run.block != BlockId::AIR
                && let Some(ground) = near.ground(column)
            {
                let deepest = y + run.bottom - (DEEPEST_FOUNDATION >> self.level.index());
                let bits = volume.column_bits(ground.top().max(deepest)..y + run.bottom);
                if bits != 0 {
                    volume.paint_column(x, z, bits, foundation);
                }
            }
        }
    }
}

fn overlaps(stamp: &Stamp, origin: IVec2, area: Area, margin: i32) -> bool {
    (origin + stamp.min.xz() - margin).cmple(last_column(area)).all()
        && (origin + stamp.max.xz() + margin).cmpge(area.min()).all()
}
