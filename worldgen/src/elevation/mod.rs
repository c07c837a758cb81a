//! Real places, from elevation data and heightmaps. `docs/importing.md` describes it.

mod cover;
mod data;
mod error;
mod page;
mod paged;
mod raster;
mod read;
mod relief;
mod spawn;
mod survey;
mod trees;

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use farvox::glam::{DVec2, IVec2};
use farvox::{Area, Block, BlockId, BlockKind, Blocks, Face, Generator, Identity, Save, Survey};

use crate::blocks::{WATER, id};
use crate::import_error::Refusal;
use crate::nature::{plots::Plots, site::Patterns};
use crate::{ImportError, ImportErrorKind, Spawn};
use data::{Data, Heights};
use error::Error;
pub use read::{ElevationEncoding, ElevationReader, ElevationReport};
use relief::Relief;

/// Land with measured heights. An [`ElevationReader`] makes it, and clones share their samples.
/// It needs the feature `elevation`.
///
/// A metre is a block, and the sea is at y = 0. The sample at `column`, `row` lies in the block
/// that holds x = `column` × [`spacing`](Self::spacing)`.x`, z = `row` × `spacing.y`, and the ground
/// there has exactly its height, rounded; of several in one block, the last counts. Between samples
/// the ground is smooth, and never higher or lower than the four around it. Beyond the edge it sinks into an endless sea.
///
/// ```
/// use farvox_worldgen::ElevationReader;
///
/// let land = ElevationReader::new().with_spacing(10.0).read_samples(2, vec![5.0, 25.0, -8.0, 12.4])?;
/// assert_eq!([land.ground(10, 0), land.ground(5, 0), land.ground(10, 10)], [25, 15, 12]);
/// # Ok::<(), farvox_worldgen::ImportError>(())
/// ```
#[derive(Clone)]
pub struct Elevation(Arc<Land>);

/// All that the voxels depend on.
struct Land {
    relief: Relief,
    patterns: Patterns,
    plots: Plots,
    blocks: Blocks,
    /// A liquid that counts as ground: the sea, where the samples give its surface for its bed.
    solid_water: BlockId,
    checksum: u32,
}

impl Elevation {
    /// The name in its [`Identity`].
    pub const NAME: &str = "elevation";

    const VERSIONS: RangeInclusive<u32> = 1..=2;
    const ATTACHMENT: &str = "farvox:elevation";

    /// `checksum` is that of the stored form of `data`.
    fn new(data: Data, checksum: u32) -> Self {
        let mut blocks = crate::blocks();
        let colour = blocks.get(id(WATER)).expect("the table has water").colour(Face::PosY);
        let water = Block::new("solid_water", colour).with_kind(BlockKind::Liquid).with_solid(true);
        let solid_water = blocks.add(water).expect("the name is free");
        let (relief, patterns, plots) = (Relief::new(data), Patterns::new(0), Plots::new(0));
        Self(Arc::new(Land { relief, patterns, plots, blocks, solid_water, checksum }))
    }

    /// Reads the land that was [stored](Self::store) in `save`.
    ///
    /// Land that was joined from several tiles reads its samples from the file as they are needed.
    /// So the file stays open, and a writer's stays locked, until the last clone is dropped. If a
    /// read fails then, the world reports a fault of its generator.
    ///
    /// # Errors
    /// By [`ImportErrorKind`]: `World` if the world cannot be read, `WrongFormat` if it has another
    /// generator or a newer version of this one, `Damaged` if the samples are missing or malformed.
    pub fn load(save: &Save) -> Result<Self, ImportError> {
        let load = || {
            let ours = |saved: &&Identity| {
                saved.name() == Self::NAME && Self::VERSIONS.contains(&saved.version())
            };
            if let Some(other) = save.identity().filter(|saved| !ours(saved)) {
                let reason = format!(
                    "the world has the land of {other}, not of {:?} up to version {}",
                    Self::NAME,
                    Self::VERSIONS.end()
                );
                return Err(Refusal::new(ImportErrorKind::WrongFormat, reason));
            }
            let missing =
                || Refusal::new(ImportErrorKind::Damaged, "the world holds no elevation data");
            save.attachment(Self::ATTACHMENT)?.ok_or_else(missing)
        };
        let bytes = load().map_err(|refusal| refusal.of("".as_ref()))?;
        let data = Data::from_bytes(&bytes, save).map_err(|error| error.of(""))?;
        Ok(Self::new(data, crc32fast::hash(&bytes)))
    }

    /// Attaches the samples to `save`, which should then be opened with this generator. From then
    /// on the world needs no other file.
    ///
    /// # Errors
    /// [`ImportErrorKind::World`]: the world cannot be written, or was made with other land. It is
    /// left as it was.
    pub fn store(&self, save: &mut Save) -> Result<(), ImportError> {
        if let Some(other) = save.identity().filter(|&other| *other != self.identity()) {
            let reason = format!("the world already has the land of {other}; choose a new file");
            return Err(Refusal::new(ImportErrorKind::World, reason).of("".as_ref()));
        }
        let data = self.0.relief.data();
        let mut store = || {
            if let Heights::Paged(paged) = &data.heights {
                paged.store_pages(save)?;
            }
            Ok(save.set_attachment(Self::ATTACHMENT, data.to_bytes())?)
        };
        store().map_err(|error: Error| error.of(""))
    }

    /// The number of columns and of rows.
    pub fn size(&self) -> [usize; 2] {
        self.0.relief.data().heights.size()
    }

    /// The blocks from one sample to the next, along x and along z.
    pub fn spacing(&self) -> DVec2 {
        self.0.relief.data().spacing.into()
    }

    /// The lowest and the highest sample, in metres. For the land of one file, this reads them all.
    pub fn heights(&self) -> RangeInclusive<f32> {
        self.0.relief.data().heights.range()
    }

    /// The y just above the generated ground at `x`, `z`, under any tree or sea.
    ///
    /// # Panics
    /// The land was [loaded](Self::load), and its file can no longer be read there. A
    /// [`Probe`](farvox::Probe) gives an error instead.
    pub fn ground(&self, x: i32, z: i32) -> i32 {
        let area = Area::new(farvox::Level::FULL, IVec2::new(x, z), 1);
        cover::Cover::new(&self.0, area).unwrap_or_else(|error| panic!("{error}")).ground[0]
    }

    /// A place within the data that looks at its highest point.
    ///
    /// # Panics
    /// As [`ground`](Self::ground) does.
    pub fn spawn(&self) -> Spawn {
        spawn::find(self)
    }
}

impl Generator for Elevation {
    fn blocks(&self) -> Blocks {
        self.0.blocks.clone()
    }

    fn survey(&self, area: Area) -> Box<dyn Survey> {
        match survey::ElevationSurvey::new(Arc::clone(&self.0), area) {
            Ok(survey) => Box::new(survey),
            // Unwinding is how a generator fails. The world reports it, so no panic is printed.
            Err(error) => std::panic::resume_unwind(Box::new(error.to_string())),
        }
    }

    /// The seed is a checksum of the samples and their settings.
    fn identity(&self) -> Identity {
        let version = self.0.relief.data().version();
        Identity::new(Self::NAME).with_version(version).with_seed(self.0.checksum.into())
    }
}

impl fmt::Debug for Elevation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Elevation");
        fields.field("size", &self.size()).field("spacing", &self.spacing()).finish_non_exhaustive()
    }
}
