//! The blocks that a shape is made of.

use std::fmt;
use std::sync::Arc;

use farvox::glam::IVec3;
use farvox::{BlockId, Blocks};

use crate::blocks::{DIRT, GRASS, SAND, STONE, WATER, blocks, id};

/// What land is made of: one block of surface, three of soil, then rock, and perhaps a sea.
///
/// The default has the table of [`blocks`](crate::blocks()): `grass` on `dirt` on `stone`, with
/// bare cliffs, `sand` up to y = 1, and a sea of `water`.
///
/// ```
/// use farvox::{Block, Blocks};
/// use farvox_worldgen::{HeightField, Layers};
///
/// let mut blocks = Blocks::new();
/// let basalt = blocks.add(Block::new("basalt", [60, 56, 58]))?;
/// let moss = blocks.add(Block::new("moss", [90, 130, 60]))?;
/// let layers = Layers::new(blocks, basalt)
///     .with_surface(move |spot| if spot.slope() < 0.8 { moss } else { basalt });
/// let land = HeightField::new(|x, z| 40.0 * (x / 90.0).sin() * (z / 70.0).cos());
/// let land = land.with_layers(layers);
/// # Ok::<(), farvox::Error>(())
/// ```
#[derive(Clone)]
pub struct Layers {
    pub(super) blocks: Blocks,
    pub(super) rock: BlockId,
    soil: BlockId,
    pub(super) sea: BlockId,
    pub(super) surface: Arc<dyn Fn(Spot) -> BlockId + Send + Sync>,
}

/// A place on the surface, for which [`Layers::with_surface`] chooses a block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub(super) position: IVec3,
    pub(super) slope: f64,
}

impl Spot {
    /// The position of the top block, in blocks on every level.
    pub fn position(self) -> IVec3 {
        self.position
    }

    /// Rise over run: 0 is level and 1 is 45°. A [`HeightField`](crate::HeightField) measures it
    /// between neighbouring voxels, so rough land is gentler on coarse levels.
    pub fn slope(self) -> f64 {
        self.slope
    }
}

impl Layers {
    /// Nothing but `rock`, and no sea. All ids refer to `blocks`.
    pub fn new(blocks: Blocks, rock: BlockId) -> Self {
        Self { blocks, rock, soil: rock, sea: BlockId::AIR, surface: Arc::new(move |_| rock) }
    }

    /// Chooses the top block of each spot. It is what coarse levels show.
    #[must_use]
    pub fn with_surface(self, surface: impl Fn(Spot) -> BlockId + Send + Sync + 'static) -> Self {
        Self { surface: Arc::new(surface), ..self }
    }

    /// Lays `soil` under every top block that is not the rock.
    #[must_use]
    pub fn with_soil(self, soil: BlockId) -> Self {
        Self { soil, ..self }
    }

    /// Fills what is open below y = 0 with `sea`. [`BlockId::AIR`] leaves it dry, as floating
    /// shapes want. In a [`VoxelField`](crate::VoxelField) the sea lies only within its heights.
    #[must_use]
    pub fn with_sea(self, sea: BlockId) -> Self {
        Self { sea, ..self }
    }

    pub(super) fn soil_under(&self, surface: BlockId) -> BlockId {
        if surface == self.rock { self.rock } else { self.soil }
    }
}

impl Default for Layers {
    fn default() -> Self {
        let surface = |spot: Spot| match spot {
            _ if spot.slope > 1.0 => id(STONE),
            _ if spot.position.y <= 1 => id(SAND),
            _ => id(GRASS),
        };
        Self::new(blocks(), id(STONE)).with_soil(id(DIRT)).with_sea(id(WATER)).with_surface(surface)
    }
}

impl fmt::Debug for Layers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Layers");
        fields.field("rock", &self.rock).field("soil", &self.soil).field("sea", &self.sea);
        fields.finish_non_exhaustive()
    }
}
