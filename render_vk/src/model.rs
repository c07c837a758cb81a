//! Things that move: models, and the places where they are drawn.

use std::{fmt, sync::Arc};

use bytemuck::{Pod, Zeroable};
use farvox::{Block, BlockId, Blocks, Face, Level, Mesher, NODE_SIZE, NodePos, QuadGroup, Volume};
use glam::{DVec3, IVec3, Mat3, Quat, UVec3, Vec3};

use crate::error::{Error, Result};

/// As in `instances.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Triangle {
    corners: [Vec3; 3],
    colour: [u8; 4],
}

/// Triangles in plain sRGB colours, measured in blocks. They are shaded flat and seen from both sides. A clone shares them.
///
/// ```
/// use farvox::glam::{DVec3, Quat, vec3};
/// use farvox_render_vk::{Gpu, Instance, Model, Renderer, Settings};
///
/// let mut renderer = Renderer::new(&Gpu::builder().build()?, &farvox::Blocks::new(), &Settings::default())?;
/// let body = (vec3(-0.3, 0.0, -0.5), vec3(0.3, 0.6, 0.5), [230, 160, 160]);
/// let head = (vec3(-0.2, 0.3, -0.8), vec3(0.2, 0.7, -0.5), [240, 180, 180]);
/// let pig = renderer.add_model(&Model::from_boxes([body, head])?)?;
///
/// // In each frame:
/// let turned = Instance::new(pig, DVec3::new(4.5, 0.0, -9.5)).with_rotation(Quat::from_rotation_y(1.0));
/// renderer.set_instances(&[turned])?;
/// # Ok::<(), farvox_render_vk::Error>(())
/// ```
#[derive(Clone)]
pub struct Model {
    triangles: Arc<[Triangle]>,
    extent: [Vec3; 2],
}

impl Model {
    /// The most triangles that a model has.
    pub const MOST_TRIANGLES: usize = 400_000;
    /// The most voxels along each side of one that is made of them.
    pub const MOST_VOXELS: u32 = 256;

    /// A model of triangles, each with its colour.
    ///
    /// # Errors
    /// [`Error::BadModel`] if there is none or more than [`MOST_TRIANGLES`](Self::MOST_TRIANGLES), or a corner is not finite.
    pub fn from_triangles(
        triangles: impl IntoIterator<Item = ([Vec3; 3], [u8; 3])>,
    ) -> Result<Self> {
        let triangle =
            |(corners, [r, g, b]): (_, [u8; 3])| Triangle { corners, colour: [r, g, b, 0] };
        let triangles: Arc<[_]> =
            triangles.into_iter().take(Self::MOST_TRIANGLES + 1).map(triangle).collect();
        let corners = || triangles.iter().flat_map(|triangle| triangle.corners);
        require(
            (1..=Self::MOST_TRIANGLES).contains(&triangles.len()),
            "have from 1 to 400,000 triangles",
        )?;
        require(corners().all(Vec3::is_finite), "have finite corners")?;
        let extent = [corners().fold(Vec3::MAX, Vec3::min), corners().fold(Vec3::MIN, Vec3::max)];
        Ok(Self { triangles, extent })
    }

    /// A model of boxes, each with two opposite corners and its colour.
    ///
    /// # Errors
    /// As for [`from_triangles`](Self::from_triangles). A box is 12 of those.
    pub fn from_boxes(boxes: impl IntoIterator<Item = (Vec3, Vec3, [u8; 3])>) -> Result<Self> {
        Self::from_triangles(boxes.into_iter().flat_map(|(from, to, colour)| {
            Face::ALL.into_iter().flat_map(move |face| {
                let [u, v] = face.plane_axes().map(|axis| Vec3::AXES[axis]);
                let first = face.normal().max(IVec3::ZERO).as_vec3();
                halves(
                    [first, first + u, first + v, first + u + v].map(|at| from + at * (to - from)),
                    colour,
                )
            })
        }))
    }

    /// A model of voxels that are each `voxel_size` blocks wide, such as those of a `.vox` file. Each has its place in
    /// a grid and its colour. The model's origin is the middle of the underside of the box around them.
    ///
    /// Faces are merged, and those that are hidden are left out.
    ///
    /// # Errors
    /// As for [`from_triangles`](Self::from_triangles); also if the voxels span over [`MOST_VOXELS`](Self::MOST_VOXELS)
    /// along an axis, or have over 65,535 colours.
    pub fn from_voxels(
        voxels: impl IntoIterator<Item = (UVec3, [u8; 3])>,
        voxel_size: f32,
    ) -> Result<Self> {
        let (mut blocks, mut ids) = (Blocks::new(), std::collections::HashMap::new());
        let (mut low, mut high, mut listed) = (UVec3::MAX, UVec3::ZERO, Vec::new());
        for (at, colour) in voxels {
            (low, high) = (low.min(at), high.max(at));
            require((high - low).max_element() < Self::MOST_VOXELS, "be at most 256 voxels wide")?;
            let add = || blocks.add(Block::new(format!("c{}", listed.len()), colour)).ok();
            let id = *ids.entry(colour).or_insert_with(add);
            listed.push((at, id.ok_or(Error::BadModel { rule: "have at most 65,535 colours" })?));
        }
        let size = (high.saturating_sub(low) + 1).as_ivec3();
        let index = |at: IVec3| ((at.x * size.z + at.z) * size.y + at.y) as usize;
        let mut grid = vec![BlockId::AIR; size.element_product() as usize];
        listed.into_iter().for_each(|(at, id)| grid[index((at - low).as_ivec3())] = id);

        let (mut mesher, mut triangles, nodes) =
            (Mesher::new(), Vec::new(), (size - 1) / NODE_SIZE + 1);
        let origin = size.with_y(0).as_vec3() / 2.0;
        for n in 0..nodes.element_product() {
            let coords = IVec3::new(n / nodes.y / nodes.z, n % nodes.y, n / nodes.y % nodes.z);
            let mut volume = Volume::padded(NodePos::new(Level::FULL, coords));
            volume.fill_with(|at| match at.cmpge(IVec3::ZERO).all() && at.cmplt(size).all() {
                true => grid[index(at)],
                false => BlockId::AIR,
            });
            let (mesh, corner) =
                (mesher.mesh(&volume, &blocks), (coords * NODE_SIZE).as_vec3() - origin);
            for quad in Face::ALL.into_iter().flat_map(|face| mesh.group(QuadGroup::Opaque(face))) {
                let colour =
                    blocks.get(quad.block()).map_or([0; 3], |block| block.colour(quad.face()));
                triangles
                    .extend(halves(quad.corners().map(|at| (corner + at) * voxel_size), colour));
            }
        }
        Self::from_triangles(triangles)
    }

    /// How many triangles it has.
    pub fn triangle_count(&self) -> usize {
        self.triangles.len()
    }

    /// The lowest and the highest corner of the box around it.
    pub fn extent(&self) -> [Vec3; 2] {
        self.extent
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.triangles)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("triangles", &self.triangles.len())
            .field("extent", &self.extent)
            .finish()
    }
}

fn require(holds: bool, rule: &'static str) -> Result<()> {
    holds.then_some(()).ok_or(Error::BadModel { rule })
}

fn halves([a, b, c, d]: [Vec3; 4], colour: [u8; 3]) -> [([Vec3; 3], [u8; 3]); 2] {
    [([a, b, c], colour), ([c, b, d], colour)]
}

/// Names a [`Model`] that a renderer holds. It means nothing to another renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModelId {
    pub(crate) index: u32,
    pub(crate) generation: u32,
}

/// One place where a [`Model`] is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    pub(crate) model: ModelId,
    pub(crate) position: DVec3,
    pub(crate) transform: Mat3,
    pub(crate) tint: [u8; 3],
}

impl Instance {
    /// The most that a frame draws.
    pub const MOST: usize = 1 << 20;

    /// `model` as it was made, with its origin at `position`.
    pub const fn new(model: ModelId, position: DVec3) -> Self {
        Self { model, position, transform: Mat3::IDENTITY, tint: [255; 3] }
    }

    /// Turns it about its origin, after any turning or scaling so far.
    #[must_use]
    #[inline]
    pub fn with_rotation(self, rotation: Quat) -> Self {
        self.with_transform(Mat3::from_quat(rotation))
    }

    /// Stretches it along each axis, in the same way.
    #[must_use]
    #[inline]
    pub fn with_scale(self, scale: Vec3) -> Self {
        self.with_transform(Mat3::from_diagonal(scale))
    }

    /// Applies any linear map to it, in the same way.
    #[must_use]
    #[inline]
    pub fn with_transform(self, transform: Mat3) -> Self {
        Self { transform: transform * self.transform, ..self }
    }

    /// Multiplies its sRGB colours by `tint` ÷ 255.
    #[must_use]
    pub const fn with_tint(self, tint: [u8; 3]) -> Self {
        Self { tint, ..self }
    }
}
