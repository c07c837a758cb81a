//! What an update tells a renderer.

use glam::DVec3;

use crate::{
    light::{NodeLight, SkyHeights},
    mesh::Mesh,
    model::{BlockId, FaceSet, Light, NodePos},
};

/// Names a mesh from its upload until it is freed.
///
/// Ids are small and are reused, in later updates only, so a `Vec` can hold what they name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MeshId(pub(crate) u32);

impl MeshId {
    /// A number below the most meshes that the world has held at once.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A new mesh, hidden until it is shown.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Upload {
    /// Its name.
    pub id: MeshId,
    /// Where it is drawn.
    pub node: NodePos,
    /// Its quads. There is at least one, which may be [shaped](Mesh::shaped_quads) if shapes are on.
    pub mesh: Mesh,
}

/// A mesh to draw from now on, or one whose caps or fade have changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Show {
    /// The mesh.
    pub id: MeshId,
    /// The sides whose [caps](crate::QuadGroup::Cap) are drawn along with the other groups.
    pub caps: FaceSet,
    /// Whether only some of its pixels are drawn. It is `None` unless the world
    /// [fades](crate::WorldBuilder::fade).
    pub fade: Option<Fade>,
}

/// The part that a mesh has in a [fade](crate::WorldBuilder::fade).
///
/// Give each pixel of the screen a fixed threshold from 0 up to 1, such as that of an ordered dither.
/// A pixel whose threshold is below [`Changes::fade_progress`] shows the meshes that fade in, and any
/// other those that fade out. Meshes with no fade are drawn at every pixel. Either way the pixel sees
/// one whole cut with closed seams.
///
/// A surface lies close to the one that it replaces, so let a pixel take shadows only from the meshes
/// that it shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fade {
    /// It is drawn at more and more pixels.
    In,
    /// It is drawn at all the others, and is hidden when the fade ends.
    Out,
}

/// A change to the light that a renderer holds. Light is named by its place, and outlasts the meshes there.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LightChange {
    /// The light of a node, in place of any that it has. A chunk that has none is under the open sky with no lamp
    /// near, or else is buried. A coarser node that has none has no glow.
    Node(NodePos, NodeLight),
    /// The sky over a column of nodes above level 0, which is named by its node at height 0. Each that has a mesh
    /// has one.
    Sky(NodePos, SkyHeights),
    /// A node has no light any more.
    FreeNode(NodePos),
    /// A column has no sky heights any more.
    FreeSky(NodePos),
}

/// The difference between what was drawn before an update and what is drawn after it.
///
/// This is the whole interface to a renderer. Apply the changes of every update, all of one
/// update's before the next frame, in this order: uploads, hides, shows, frees.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    pub(crate) uploads: Vec<Upload>,
    pub(crate) hides: Vec<MeshId>,
    pub(crate) shows: Vec<Show>,
    pub(crate) frees: Vec<MeshId>,
    pub(crate) lights: Vec<LightChange>,
    pub(crate) eye_light: Option<Light>,
    pub(crate) eye: DVec3,
    pub(crate) submerged: Option<BlockId>,
    pub(crate) view_distance: u32,
    pub(crate) fade_progress: Option<f32>,
}

impl Changes {
    /// New meshes.
    pub fn uploads(&self) -> &[Upload] {
        &self.uploads
    }

    /// Meshes that were drawn and now are not.
    pub fn hides(&self) -> &[MeshId] {
        &self.hides
    }

    /// Meshes that now are drawn, or are drawn with other caps or another fade.
    pub fn shows(&self) -> &[Show] {
        &self.shows
    }

    /// Hidden meshes that will not be shown again.
    pub fn frees(&self) -> &[MeshId] {
        &self.frees
    }

    /// Changes of light, to apply in order. There are none unless [light](crate::WorldBuilder::light) is on.
    pub fn lights(&self) -> &[LightChange] {
        &self.lights
    }

    /// The light that the [eye](Self::eye) should adapt to, or `None` if light is off.
    ///
    /// It is that of the open sky until the eye's chunk is lit. In a liquid, the sky is at least that at the surface
    /// above or up to 10 blocks aside, less 1 for every 8 blocks, so that a sea floor is dim and not black.
    pub fn eye_light(&self) -> Option<Light> {
        self.eye_light
    }

    /// While a [`Fade`] is under way, the share of the pixels that show the meshes which fade in, from
    /// 0 up to 1. All meshes fade in step, so this is the only thing that changes in mid-fade.
    pub fn fade_progress(&self) -> Option<f32> {
        self.fade_progress
    }

    /// Where to draw from.
    ///
    /// It is the viewer's position, held inside the world's edge. While the viewer is inside a
    /// solid voxel of a coarse level, it is the open air above that voxel, since from inside one
    /// would see the sky through the ground.
    pub fn eye(&self) -> DVec3 {
        self.eye
    }

    /// The liquid that the [eye](Self::eye) is in, if its chunk is loaded.
    pub fn submerged(&self) -> Option<BlockId> {
        self.submerged
    }

    /// The [view distance](crate::World::view_distance) in blocks, by which the land should have
    /// faded into the sky.
    pub fn view_distance(&self) -> u32 {
        self.view_distance
    }
}
