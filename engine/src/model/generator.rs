//! Where voxels come from.

use glam::{IVec2, IVec3, Vec3Swizzles};

use crate::model::{BlockId, Blocks, Identity, Level, NODE_SIZE, NodePos, Volume, WORLD_LIMIT};

/// A source of voxels, at every level.
///
/// A generator works in two steps. [`survey`](Self::survey) finds the two-dimensional data of an
/// [`Area`]; it is the region stage at level 0 and the LOD heightmap stage above. The [`Survey`]
/// then bounds each column of nodes, and fills those that the bounds leave open.
///
/// A voxel must depend only on its level and its position, never on the area or the volume that it
/// is asked for in: a node's padding has to agree with its neighbour's voxels.
///
/// ```
/// use farvox::{Area, Block, BlockId, Blocks, Bounds, Generator, Survey, Volume};
///
/// const STONE: BlockId = BlockId::new(1);
/// struct Plain;
///
/// impl Generator for Plain {
///     fn blocks(&self) -> Blocks {
///         let mut blocks = Blocks::new();
///         blocks.add(Block::new("stone", [128; 3])).unwrap();
///         blocks
///     }
///     fn survey(&self, _: Area) -> Box<dyn Survey> {
///         Box::new(Plain)
///     }
/// }
///
/// impl Survey for Plain {
///     fn bounds(&self, _: Area) -> Bounds {
///         Bounds::UNKNOWN.solid_below(0, STONE).air_from(0)
///     }
///     fn fill(&self, volume: &mut Volume) {
///         volume.fill_with(|voxel| if voxel.y < 0 { STONE } else { BlockId::AIR });
///     }
/// }
/// ```
pub trait Generator: Send + Sync + 'static {
    /// The table that the generator's block ids refer to.
    fn blocks(&self) -> Blocks;

    /// Surveys `area`, which is at most 128 voxels wide.
    fn survey(&self, area: Area) -> Box<dyn Survey>;

    /// Names this terrain, so that a saved world is never opened on another. The default is the
    /// name `unnamed`, which tells no two generators apart: give your own if you save worlds.
    fn identity(&self) -> Identity {
        Identity::new("unnamed")
    }
}

impl<G: Generator + ?Sized> Generator for std::sync::Arc<G> {
    fn blocks(&self) -> Blocks {
        (**self).blocks()
    }

    fn survey(&self, area: Area) -> Box<dyn Survey> {
        (**self).survey(area)
    }

    fn identity(&self) -> Identity {
        (**self).identity()
    }
}

/// What a [`Generator`] knows of one [`Area`].
pub trait Survey: Send + Sync + 'static {
    /// Bounds that hold for every voxel column of `column`, which lies in the surveyed area.
    fn bounds(&self, column: Area) -> Bounds;

    /// Writes the voxels of `volume`, which starts as air and whose area lies in the surveyed one.
    /// They must agree with the [`bounds`](Self::bounds).
    fn fill(&self, volume: &mut Volume);

    /// The ground of one `column` of the surveyed area, in voxels of its level, if it is known without a
    /// [`fill`](Self::fill). Answer for all columns or for none. Decorators use it, and search the voxels otherwise.
    fn ground(&self, column: IVec2) -> Option<Ground> {
        _ = column;
        None
    }

    /// Lamps that are too small to be voxels of `node`, which is above level 0 and stands on the surveyed area: each
    /// one's voxel and its emission. Give those up to 8 voxels outside the node too, since they shine into it.
    fn lamps(&self, node: NodePos) -> Vec<(IVec3, [u8; 3])> {
        _ = node;
        Vec::new()
    }

    /// The memory that this survey holds, for the world's statistics.
    fn bytes(&self) -> usize {
        size_of_val(self)
    }
}

/// The top of the land in one column, under any water and plants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ground {
    top: i32,
    block: BlockId,
    is_dry: bool,
    is_firm: bool,
}

impl Ground {
    /// Dry, firm ground whose highest voxel is `block` and lies just under the height `top`.
    pub const fn new(top: i32, block: BlockId) -> Self {
        Self { top, block, is_dry: true, is_firm: true }
    }

    /// Sets whether no liquid covers it.
    #[must_use]
    pub const fn with_dry(self, is_dry: bool) -> Self {
        Self { is_dry, ..self }
    }

    /// Sets whether the voxels really end there. They may not at a crag, or at the mouth of a cave.
    #[must_use]
    pub const fn with_firm(self, is_firm: bool) -> Self {
        Self { is_firm, ..self }
    }

    /// The height of the first voxel above it.
    pub const fn top(self) -> i32 {
        self.top
    }

    /// Its highest voxel.
    pub const fn block(self) -> BlockId {
        self.block
    }

    /// Whether no liquid covers it.
    pub const fn is_dry(self) -> bool {
        self.is_dry
    }

    /// Whether things can be set on it.
    pub const fn is_firm(self) -> bool {
        self.is_firm
    }
}

/// A square of voxel columns at one level. Its two coordinates are x and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Area {
    level: Level,
    min: IVec2,
    size: usize,
}

impl Area {
    /// The square of `size` by `size` voxels of `level` that starts at the voxel `min`.
    pub const fn new(level: Level, min: IVec2, size: usize) -> Self {
        Self { level, min, size }
    }

    /// The ground that `node` stands on.
    pub fn under(node: NodePos) -> Self {
        Self::new(node.level(), node.min_voxel().xz(), NODE_SIZE as usize)
    }

    /// The area with one more voxel on each side.
    #[must_use]
    pub fn padded(self) -> Self {
        Self::new(self.level, self.min - 1, self.size + 2)
    }

    /// The level of the voxels.
    pub const fn level(self) -> Level {
        self.level
    }

    /// The lowest x and z, in voxels.
    pub const fn min(self) -> IVec2 {
        self.min
    }

    /// Voxels along each side.
    pub const fn size(self) -> usize {
        self.size
    }
}

/// The heights between which an area has anything to generate, in voxels of the area's level.
///
/// Nodes outside the bounds cost no job and no memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    solid_below: i32,
    air_from: i32,
    rock: BlockId,
}

impl Bounds {
    /// No promise: every node is filled.
    pub const UNKNOWN: Self =
        Self { solid_below: i32::MIN, air_from: i32::MAX, rock: BlockId::AIR };
    /// Air at every height.
    pub const EMPTY: Self = Self::UNKNOWN.air_from(i32::MIN);

    /// Promises that every voxel below `y` is `rock`.
    #[must_use]
    pub const fn solid_below(self, y: i32, rock: BlockId) -> Self {
        Self { solid_below: y, rock, ..self }
    }

    /// Promises that every voxel at `y` or above is air.
    #[must_use]
    pub const fn air_from(self, y: i32) -> Self {
        Self { air_from: y, ..self }
    }

    /// The heights about which nothing is promised.
    pub const fn open(self) -> std::ops::Range<i32> {
        self.solid_below..self.air_from
    }

    /// The one block that fills `heights`, if the bounds say so.
    pub fn uniform(self, heights: std::ops::Range<i32>) -> Option<BlockId> {
        if heights.start >= self.air_from {
            Some(BlockId::AIR)
        } else {
            (heights.end <= self.solid_below.min(self.air_from)).then_some(self.rock)
        }
    }

    /// The heights, in chunks, that a search from the sky goes through, and whether all below them is rock.
    pub(crate) fn searched_chunks(self) -> (std::ops::Range<i32>, bool) {
        /// Where a bound is missing: 8,192 blocks.
        const DEEPEST: i32 = 256;
        /// Where both are given, which is enough for any real sea or mountain.
        const DEEPEST_BOUNDED: i32 = 4096;
        let (floor, sky) = (-WORLD_LIMIT / NODE_SIZE, WORLD_LIMIT / NODE_SIZE);
        let chunk_of = |y: i32| y.div_euclid(NODE_SIZE).clamp(floor - 1, sky);
        let top = match self.air_from {
            i32::MAX => (DEEPEST / 2 - 1).max(chunk_of(self.solid_below)),
            end => chunk_of(end.saturating_sub(1)),
        };
        let rock = chunk_of(self.solid_below).min(top);
        let is_bounded = self.solid_below > i32::MIN && self.air_from < i32::MAX;
        let deepest = top + 1 - if is_bounded { DEEPEST_BOUNDED } else { DEEPEST };
        (rock.max(deepest).max(floor)..top + 1, rock >= deepest)
    }

    /// The block below the [open](Self::open) heights.
    pub const fn rock(self) -> BlockId {
        self.rock
    }

    /// Generates `volume` as the engine does: `survey` is asked only if these bounds leave its voxels open.
    pub fn generate(self, survey: &dyn Survey, volume: &mut Volume) {
        match self.uniform(volume.heights()) {
            Some(block) => volume.fill(block),
            None => survey.fill(volume),
        }
    }
}
