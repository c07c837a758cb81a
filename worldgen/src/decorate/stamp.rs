//! One level of a structure in one turn, in the form that is fastest to paint.

use farvox::{
    Area, BlockId,
    glam::{IVec2, IVec3, Vec3Swizzles},
};

use super::last_column;

/// Voxels of one block above each other.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub column: IVec2,
    pub bottom: i32,
    pub end: i32,
    pub block: BlockId,
}

pub(super) struct Stamp {
    /// In the order of x, z and y.
    runs: Box<[Run]>,
    pub lamps: Box<[(IVec3, [u8; 3])]>,
    /// The box around the runs and the lamps, with both corners in it.
    pub min: IVec3,
    pub max: IVec3,
}

impl Stamp {
    /// `None` if it has nothing.
    pub fn new(mut voxels: Vec<(IVec3, BlockId)>, lamps: Box<[(IVec3, [u8; 3])]>) -> Option<Self> {
        let places = || voxels.iter().map(|it| it.0).chain(lamps.iter().map(|it| it.0));
        let (min, max) = (places().reduce(IVec3::min)?, places().reduce(IVec3::max)?);
        voxels.sort_unstable_by_key(|(at, _)| (at.x, at.z, at.y));
        let runs = voxels.chunk_by(|a, b| (a.0 + IVec3::Y, a.1) == *b).map(|run| {
            let (at, block) = run[0];
            Run { column: at.xz(), bottom: at.y, end: at.y + run.len() as i32, block }
        });
        Some(Self { runs: runs.collect(), lamps, min, max })
    }

    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// The runs in `area`, when the stamp's 0 is at `origin`.
    pub fn runs_in(&self, area: Area, origin: IVec2) -> impl Iterator<Item = &Run> {
        let (first, last) = (area.min() - origin, last_column(area) - origin);
        let from = self.runs.partition_point(|run| run.column.x < first.x);
        let rows = self.runs[from..].iter().take_while(move |run| run.column.x <= last.x);
        rows.filter(move |run| (first.y..=last.y).contains(&run.column.y))
    }
}
