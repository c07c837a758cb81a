//! Imports MagicaVoxel's `.vox` files.

mod boxes;
mod file;
mod graph;

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    path::{Path, PathBuf},
};

use dot_vox::{DotVoxData, Voxel};
use farvox::{
    Block, BlockId, BlockKind, Blocks, Edit, Editor, NODE_SIZE, Patch, Shape, WORLD_LIMIT,
    glam::{I64Vec3, IVec3, U8Vec3, UVec3},
};
use graph::Placement;

use crate::{ImportError, ImportErrorKind, import_error::Refusal};

const MOST_VOXELS: u64 = 1 << 28;
/// Each appearance of a model costs a patch for each chunk that it reaches.
const MOST_PATCHES: u64 = 1 << 20;
const WIDEST: i64 = 1 << 20;

fn malformed(why: &str) -> Refusal {
    Refusal::new(ImportErrorKind::Damaged, why)
}

fn too_large(why: &str) -> Refusal {
    Refusal::new(ImportErrorKind::TooLarge, why)
}

/// What is visible in the first frame of a MagicaVoxel file, turned so that its Z is up.
///
/// The file's +X stays +X and its +Y becomes −Z, so nothing is mirrored. A colour becomes the block
/// `vox:RRGGBB`, in lower case, or `vox:RRGGBB_glass` if its material is glass.
///
/// ```no_run
/// use farvox::{Editor, Save, glam::ivec3};
/// use farvox_worldgen::{Flat, VoxScene};
///
/// let pool = farvox::jobs::Pool::builder().build()?;
/// let scene = VoxScene::open("castle.vox")?;
/// let mut editor = Editor::open(Flat, Some(Save::open_or_create("castle.farvox")?), &pool)?;
/// scene.import(&mut editor, ivec3(0, 0, 0))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct VoxScene {
    path: PathBuf,
    data: DotVoxData,
    placements: Vec<Placement>,
    /// The lowest corner of the box around the voxels.
    min: I64Vec3,
    size: UVec3,
    voxels: u64,
}

fn position(voxel: &Voxel) -> I64Vec3 {
    U8Vec3::new(voxel.x, voxel.y, voxel.z).as_i64vec3()
}

/// The lowest and the highest corner of the box around `points`.
fn span(points: impl IntoIterator<Item = I64Vec3>) -> [I64Vec3; 2] {
    let grow = |[min, max]: [I64Vec3; 2], point| [min.min(point), max.max(point)];
    points.into_iter().fold([I64Vec3::MAX, I64Vec3::MIN], grow)
}

impl VoxScene {
    /// Reads and checks the whole file.
    ///
    /// # Errors
    /// The [kind](ImportErrorKind) is
    /// - `Io` if it cannot be read, and `WrongFormat` if it is not a `.vox` file;
    /// - `Damaged` if it is truncated or malformed, or its scene graph has a cycle;
    /// - `TooLarge` if it is over 1 GiB, has over 8 MiB besides voxels or a model over 256 wide, or
    ///   unfolds to over 2²⁸ voxels, 2²⁰ nodes, 2²⁰ chunks or 2²⁰ blocks along an axis;
    /// - `Empty` if no voxel is visible.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ImportError> {
        Self::read(path.as_ref()).map_err(|refusal| refusal.of(path.as_ref()))
    }

    fn read(path: &Path) -> Result<Self, Refusal> {
        let file = file::parse(file::read(path)?)?;
        let (placements, data) = (graph::placements(&file)?, file.data);
        if placements.is_empty() {
            return Err(Refusal::new(ImportErrorKind::Empty, "it has no visible voxels"));
        }
        let spans = Vec::from_iter(data.models.iter().map(|m| span(m.voxels.iter().map(position))));
        let [min, max] = span(placements.iter().flat_map(|placement| {
            spans[placement.model].map(|corner| placement.transform.voxel(corner))
        }));
        let (mut voxels, mut patches) = (0, 0);
        for &Placement { model, .. } in &placements {
            let (count, [low, high]) = (data.models[model].voxels.len() as u64, spans[model]);
            voxels += count;
            patches += count.min(((high - low + 31) / 32 + 1).element_product() as u64);
        }
        if voxels > MOST_VOXELS || patches > MOST_PATCHES {
            return Err(too_large("its scene unfolds to over 2^28 voxels or 2^20 chunks"));
        }
        if (max - min).max_element() >= WIDEST {
            return Err(too_large("its scene is over 2^20 blocks wide"));
        }
        let size = (max - min + 1).as_uvec3();
        Ok(Self { path: path.into(), data, placements, min, size, voxels })
    }

    /// The size in blocks of the box around the visible voxels, with Y up.
    pub fn size(&self) -> UVec3 {
        self.size
    }

    /// How many voxels are visible, counting those that overlap each time.
    pub fn voxel_count(&self) -> u64 {
        self.voxels
    }

    /// How many of the file's models do not appear: they are hidden, empty, or of later frames.
    pub fn models_left_out(&self) -> usize {
        let shown: BTreeSet<_> = self.placements.iter().map(|placement| placement.model).collect();
        self.data.models.len() - shown.len()
    }

    /// Each visible voxel with its sRGB colour, upright, counted from the lowest corner of the [box](Self::size) around
    /// them. Where models overlap, a place comes more than once, and the last counts.
    ///
    /// `Model::from_voxels` in `farvox-render-vk` makes a thing that moves of these.
    pub fn voxels(&self) -> impl Iterator<Item = (UVec3, [u8; 3])> {
        self.placements.iter().flat_map(move |Placement { model, transform }| {
            self.data.models[*model].voxels.iter().map(move |voxel| {
                let [r, g, b, _] = self.data.palette[usize::from(voxel.i)].into();
                ((transform.voxel(position(voxel)) - self.min).as_uvec3(), [r, g, b])
            })
        })
    }

    /// The scene as the shape of one block, upright, with a voxel for each sixteenth and in the
    /// voxels' own colours. All of them are opaque, glass too.
    ///
    /// It is never scaled. The models' frames, which are their sizes in MagicaVoxel, stand on the
    /// block's floor and are centred along x and z, rounding down. So a model of 16³ keeps every
    /// voxel's place. If the frames are larger than a block, the box around the voxels counts instead.
    ///
    /// ```no_run
    /// use farvox::{Block, Family};
    /// use farvox_worldgen::VoxScene;
    ///
    /// let shape = VoxScene::open("chair.vox")?.shape()?;
    /// let chair = Family::new(Block::new("chair", [150, 110, 60]).with_shape(shape)).facing();
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Of the kind `TooLarge`, if its [size](Self::size) is over 16 along an axis.
    pub fn shape(&self) -> Result<Shape, ImportError> {
        const SIDE: i64 = boxes::SIDE as i64;
        let voxels = [self.min, self.min + self.size.as_i64vec3() - 1];
        let frames = self.placements.iter().flat_map(|Placement { model, transform }| {
            let size = self.data.models[*model].size;
            let last = I64Vec3::from([size.x, size.y, size.z].map(i64::from)) - 1;
            [I64Vec3::ZERO, last].map(|corner| transform.voxel(corner))
        });
        let mut boxes = [span(frames.chain(voxels)), voxels].into_iter();
        let Some([min, max]) = boxes.find(|[min, max]| (max - min).max_element() < SIDE) else {
            let UVec3 { x, y, z } = self.size;
            let why = format!("it is {x}x{y}x{z}, and a block's shape is at most 16x16x16");
            return Err(too_large(&why).of(&self.path));
        };
        let origin = min - ((SIDE - 1 - (max - min)) / 2).with_y(0);
        let mut cells = boxes::Cells::default();
        for (at, colour) in self.voxels() {
            let at = (at.as_i64vec3() + self.min - origin).as_usizevec3();
            cells[at.y][at.z][at.x] = Some(colour);
        }
        Shape::new(boxes::merge(cells)).map_err(|error| Refusal::from(error).of(&self.path))
    }

    /// The scene as one patch, such as for a [`Structure`](crate::Structure). It leaves the world alone where the scene
    /// is empty. `blocks` gets the colours that it lacks.
    ///
    /// # Errors
    /// The [kind](ImportErrorKind) is `TooLarge` if its box holds over 2²⁷ blocks, and `World` if the table has no room
    /// for its colours. The table is then as it was.
    pub fn patch_for(&self, blocks: &mut Blocks) -> Result<Patch, ImportError> {
        let size = self.size.as_usizevec3();
        if self.size.as_u64vec3().element_product() > 1 << 27 {
            return Err(too_large("its box holds over 2^27 blocks").of(&self.path));
        }
        let mut indices = vec![0; size.element_product()];
        for Placement { model, transform } in &self.placements {
            for voxel in &self.data.models[*model].voxels {
                let at = (transform.voxel(position(voxel)) - self.min).as_usizevec3();
                indices[(at.y * size.z + at.z) * size.x + at.x] = u16::from(voxel.i) + 1;
            }
        }
        let mut table = blocks.clone();
        let patch = (self.palette(&mut table))
            .and_then(|palette| Patch::from_indices(self.size, &palette, &indices))
            .map_err(|error| Refusal::from(error).of(&self.path))?;
        *blocks = table;
        Ok(patch)
    }

    /// Whether the scene lies within [`WORLD_LIMIT`] when its lowest corner is at `corner`.
    pub fn fits(&self, corner: IVec3) -> bool {
        let far = corner.saturating_add_unsigned(self.size - 1);
        corner.min_element() >= -WORLD_LIMIT && far.max_element() <= WORLD_LIMIT
    }

    /// Writes the voxels with the lowest corner of their box at `corner`, and returns once they are
    /// durable on every level. Where the scene is empty the world is left alone.
    ///
    /// # Errors
    /// The [kind](ImportErrorKind) is `TooLarge` if the scene does not [fit](Self::fits), and
    /// `World` if the table of blocks has no room for its colours; then nothing has changed. It is
    /// also `World` if saving fails.
    pub fn import(&self, editor: &mut Editor, corner: IVec3) -> Result<(), ImportError> {
        self.write(editor, corner).map_err(|refusal| refusal.of(&self.path))
    }

    fn write(&self, editor: &mut Editor, corner: IVec3) -> Result<(), Refusal> {
        if !self.fits(corner) {
            return Err(too_large("it would reach past the edge of the world, at 2^30"));
        }
        let mut table = editor.blocks().clone();
        let palette = self.palette(&mut table)?;
        let known = editor.blocks().iter().len();
        for (_, block) in table.iter().skip(known) {
            editor.add_block(block.clone())?;
        }
        for Placement { model, transform } in &self.placements {
            let mut chunks = BTreeMap::<_, Vec<(U8Vec3, u8)>>::new();
            for voxel in &self.data.models[*model].voxels {
                let entry = voxel.i + 1;
                let at = corner + (transform.voxel(position(voxel)) - self.min).as_ivec3();
                let (chunk, local) = (at & -NODE_SIZE, at & (NODE_SIZE - 1));
                chunks.entry(chunk.to_array()).or_default().push((local.as_u8vec3(), entry));
            }
            let mut edit = Edit::default();
            for (chunk, voxels) in chunks {
                let [low, high] = span(voxels.iter().map(|(local, _)| local.as_i64vec3()));
                let size = high - low + 1;
                let mut indices = vec![0; size.element_product() as usize];
                for (local, entry) in voxels {
                    let I64Vec3 { x, y, z } = local.as_i64vec3() - low;
                    indices[((y * size.z + z) * size.x + x) as usize] = entry.into();
                }
                let patch = Patch::from_indices(size.as_uvec3(), &palette, &indices)?;
                edit.extend([Edit::paste(IVec3::from(chunk) + low.as_ivec3(), patch)]);
            }
            editor.throttle()?;
            editor.edit(edit)?;
        }
        Ok(editor.flush()?)
    }

    /// The block of each colour that is used, which it adds to `table` if that lacks it.
    fn palette(&self, table: &mut Blocks) -> Result<[Option<BlockId>; 256], farvox::Error> {
        // Entry 0 leaves the world alone.
        let (mut palette, mut seen) = ([None; 256], BTreeSet::new());
        for placement in self.placements.iter().filter(|placement| seen.insert(placement.model)) {
            for entry in self.data.models[placement.model].voxels.iter().map(|voxel| voxel.i + 1) {
                if let unknown @ None = &mut palette[usize::from(entry)] {
                    let block = self.block(entry);
                    *unknown = Some(table.find(block.name()).map_or_else(|| table.add(block), Ok)?);
                }
            }
        }
        Ok(palette)
    }

    /// The block for a colour as the file numbers them, from 1. The palette starts at that one.
    fn block(&self, colour: u8) -> Block {
        let [r, g, b, _] = self.data.palette[usize::from(colour - 1)].into();
        let material = self.data.materials.iter().find(|material| material.id == colour.into());
        let (ending, kind) = match material.and_then(|material| material.material_type()) {
            Some("_glass") => ("_glass", BlockKind::Translucent),
            _ => ("", BlockKind::Opaque),
        };
        Block::new(format!("vox:{r:02x}{g:02x}{b:02x}{ending}"), [r, g, b]).with_kind(kind)
    }
}

impl fmt::Debug for VoxScene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut scene = f.debug_struct("VoxScene");
        scene.field("path", &self.path).field("size", &self.size).finish_non_exhaustive()
    }
}
