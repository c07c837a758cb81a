//! Any shape, from a function of x, y and z.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use farvox::glam::{DVec2, DVec3, IVec3};
use farvox::{
    Area, BlockId, BlockKind, Blocks, Bounds, Generator, Identity, Level, Survey, Volume,
};

use super::{Layers, Spot};
use crate::ground::SOIL_DEPTH;
use crate::math::reseed;
use crate::sampling::{first_voxel_from, sampled_block};

/// The block at a position, and how many more above it are known to be the same.
type Sample = dyn Fn(IVec3) -> (BlockId, i32) + Send + Sync;

/// Any shape, on every level: floating islands, caves, arches.
///
/// A coarse voxel is filled if the one block that it samples is, so shapes keep their volume on
/// average. Where it lies bare, it shows the block on the outside of the shape: the grass, and not
/// the rock under it. For shapes in the open air, say that they are [`floating`](Self::floating).
///
/// The function runs on the pool's workers, and must give the same answer each time. It is asked
/// only within `heights`, so keep those narrow. Above them is air, and below them the
/// [floor](Self::with_floor).
///
/// ```
/// use farvox::glam::IVec3;
/// use farvox::{BlockId, Probe};
/// use farvox_worldgen::{VoxelField, blocks};
///
/// let stone = blocks().find("stone").unwrap();
/// let cubes = VoxelField::new(blocks(), 0..64, move |at: IVec3| {
///     if (at & 127).max_element() < 64 { stone } else { BlockId::AIR }
/// });
/// assert_eq!(Probe::new(cubes).top(130, 0).unwrap(), Some(63));
/// ```
#[derive(Clone)]
pub struct VoxelField {
    sample: Arc<Sample>,
    blocks: Arc<Blocks>,
    heights: Range<i32>,
    /// `None` if the shapes are floating.
    floor: Option<BlockId>,
    identity: Identity,
}

impl VoxelField {
    /// The shape that has `block(position)` at each position. The ids refer to `blocks`.
    pub fn new(
        blocks: Blocks,
        heights: Range<i32>,
        block: impl Fn(IVec3) -> BlockId + Send + Sync + 'static,
    ) -> Self {
        Self::sampling(blocks, heights, Arc::new(move |at| (block(at), 0)))
    }

    /// The shape that is solid where `density(position)` is above 0, made of `layers`.
    ///
    /// `steepest` is the most that the density changes from one block to the next one up: 1 for a
    /// signed distance. Blocks that it shows to be far from the surface are not sampled, which
    /// saves most of the work. Too low a value leaves cracks; [`f64::INFINITY`] is always right.
    ///
    /// ```
    /// use farvox_worldgen::{Layers, VoxelField};
    ///
    /// let moon = |at: farvox::glam::DVec3| 500.0 - at.distance([0.0, 900.0, 0.0].into());
    /// let moon = VoxelField::from_density(Layers::default(), 400..1400, 1.0, moon);
    /// ```
    ///
    /// # Panics
    /// `steepest` is not above 0.
    pub fn from_density(
        layers: Layers,
        heights: Range<i32>,
        steepest: f64,
        density: impl Fn(DVec3) -> f64 + Send + Sync + 'static,
    ) -> Self {
        assert!(steepest > 0.0, "the steepest change of a density is {steepest}; give one above 0");
        let (blocks, end) = (layers.blocks.clone(), heights.end);
        let sample = move |at: IVec3| {
            let (point, headroom) = (at.as_dvec3(), end.saturating_sub(at.y) - 1);
            let own = density(point);
            // The blocks above this one that are sure to be on its side of the surface.
            let sure = (((own.abs() / steepest).ceil() - 1.0) as i32).clamp(0, headroom);
            if own.is_nan() || own <= 0.0 {
                return if at.y < 0 { (layers.sea, sure.min(!at.y)) } else { (BlockId::AIR, sure) };
            }
            let solid = |up: i32| up <= headroom && density(point + DVec3::Y * f64::from(up)) > 0.0;
            let Some(open) = (sure + 1..=SOIL_DEPTH + 1).find(|&up| !solid(up)) else {
                return (layers.rock, (sure - SOIL_DEPTH - 1).max(0));
            };
            let position = at + IVec3::Y * (open - 1);
            let at = |step| density(position.as_dvec3() + step);
            let [here, x, z] = [DVec3::ZERO, DVec3::X, DVec3::Z].map(at);
            // What the end of the heights cuts off is level.
            let y = if open > headroom { f64::NEG_INFINITY } else { at(DVec3::Y) };
            let slope = DVec2::new(x - here, z - here).length() / (here - y).max(f64::MIN_POSITIVE);
            let surface = (layers.surface)(Spot { position, slope });
            (if open == 1 { surface } else { layers.soil_under(surface) }, 0)
        };
        Self::sampling(blocks, heights, Arc::new(sample))
    }

    fn sampling(blocks: Blocks, heights: Range<i32>, sample: Arc<Sample>) -> Self {
        let heights = heights.start..heights.end.max(heights.start);
        let identity = Identity::new("voxel-field");
        Self { sample, blocks: Arc::new(blocks), heights, floor: Some(BlockId::AIR), identity }
    }

    /// Sets what lies below the heights, all the way down. The default is air.
    #[must_use]
    pub fn with_floor(self, floor: BlockId) -> Self {
        Self { floor: Some(floor), ..self }
    }

    /// Keeps a thin layer of shapes with air below it in sight on every level, in place of a floor.
    ///
    /// On a level with under four voxels across the heights, each column then samples at a height of
    /// its own. Otherwise all of them could miss the layer. It would make holes in ground or in a sea.
    #[must_use]
    pub fn floating(self) -> Self {
        Self { floor: None, ..self }
    }

    fn below(&self) -> BlockId {
        self.floor.unwrap_or(BlockId::AIR)
    }

    /// Names the land, for saved worlds, which open only with the identity that they were made
    /// with. The default is the name `voxel-field`, which tells no two functions apart.
    #[must_use]
    pub fn with_identity(self, identity: Identity) -> Self {
        Self { identity, ..self }
    }

    /// The block at `at`, and the highest y up to which it is known to go on.
    fn run(&self, at: IVec3) -> (BlockId, i32) {
        if at.y < self.heights.start {
            (self.below(), self.heights.start - 1)
        } else if at.y >= self.heights.end {
            (BlockId::AIR, i32::MAX)
        } else {
            let (block, more) = (self.sample)(at);
            (block, at.y + more)
        }
    }

    /// The bits of a sample's y that differ from column to column on `level`.
    fn scatter(&self, level: Level) -> i32 {
        let kept = (self.heights.end.abs_diff(self.heights.start) / 4).max(1).ilog2();
        if self.floor.is_none() { (level.voxel_size() - 1) >> kept << kept } else { 0 }
    }

    /// Whether `block` hides what is behind it on a coarse level.
    fn hides(&self, block: BlockId) -> bool {
        let kind = self.blocks.get(block).map(|block| block.kind());
        matches!(kind, Some(BlockKind::Opaque | BlockKind::Cutout))
    }

    /// The last block that hides, on the way from `block` at `inside` to a neighbour's sample.
    fn outermost(
        &self,
        level: Level,
        mut block: BlockId,
        mut inside: IVec3,
        way: IVec3,
    ) -> BlockId {
        for shift in (0..level.index()).rev() {
            let next = inside.saturating_add(way << shift);
            let found = self.run(next).0;
            if self.hides(found) {
                (block, inside) = (found, next);
            }
        }
        block
    }
}

impl Generator for VoxelField {
    fn blocks(&self) -> Blocks {
        Blocks::clone(&self.blocks)
    }

    fn survey(&self, _: Area) -> Box<dyn Survey> {
        Box::new(VoxelSurvey(self.clone()))
    }

    fn identity(&self) -> Identity {
        self.identity.clone()
    }
}

impl fmt::Debug for VoxelField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("VoxelField");
        fields.field("heights", &self.heights).field("floor", &self.floor).finish_non_exhaustive()
    }
}

struct VoxelSurvey(VoxelField);

impl Survey for VoxelSurvey {
    fn bounds(&self, column: Area) -> Bounds {
        let (heights, floor, level) = (&self.0.heights, self.0.below(), column.level());
        let [start, end] = match self.0.scatter(level) {
            0 => [heights.start, heights.end].map(|y| first_voxel_from(level, y)),
            _ => [heights.start >> level.index(), (heights.end >> level.index()) + 1],
        };
        // The top voxel of a floor may lie bare, and show what lies on it.
        let bare = i32::from(level > Level::FULL && self.0.hides(floor));
        Bounds::UNKNOWN.solid_below(start.saturating_sub(bare), floor).air_from(end)
    }

    fn fill(&self, volume: &mut Volume) {
        let (field, level, size) = (&self.0, volume.level(), volume.size());
        // A coarse voxel depends on whether its neighbours hide it.
        let margin = usize::from(level > Level::FULL);
        let (first, wide) = (volume.min() - margin as i32, size + 2 * margin);
        let scatter = field.scatter(level);
        let position = |x: usize, y: usize, z: usize| {
            let voxel = first + IVec3::new(x as i32, y as i32, z as i32);
            let at = voxel.map(|v| sampled_block(level, v));
            // The child that shares this sample has the same x and z, and so the same dice.
            let dice = reseed(u64::from(at.x as u32) << 32 | u64::from(at.z as u32), 0);
            at.with_y(at.y ^ dice as i32 & scatter)
        };

        let mut samples = Vec::with_capacity(wide.pow(3));
        for column in 0..wide * wide {
            let end = samples.len() + wide;
            while samples.len() < end {
                let at = position(column / wide, samples.len() + wide - end, column % wide);
                let (block, last) = field.run(at);
                let voxels = (last.abs_diff(at.y) >> level.index()).min(wide as u32) as usize + 1;
                samples.resize(end.min(samples.len() + voxels), block);
            }
        }
        if margin == 0 {
            return volume.load(&samples);
        }

        let ways = [IVec3::Y, IVec3::X, IVec3::NEG_X, IVec3::Z, IVec3::NEG_Z, IVec3::NEG_Y];
        let strides = IVec3::new((wide * wide) as i32, 1, wide as i32);
        let mut voxels = Vec::with_capacity(size.pow(3));
        for (x, z) in (0..size * size).map(|column| (column / size + 1, column % size + 1)) {
            voxels.extend((1..=size).map(|y| {
                let i = (x * wide + z) * wide + y;
                let bare = |way: &&IVec3| {
                    let beside = samples[i.wrapping_add_signed(way.dot(strides) as isize)];
                    beside != samples[i] && !field.hides(beside)
                };
                match field.hides(samples[i]).then(|| ways.iter().find(bare)).flatten() {
                    Some(&way) => field.outermost(level, samples[i], position(x, y, z), way),
                    None => samples[i],
                }
            }));
        }
        volume.load(&voxels);
    }
}
