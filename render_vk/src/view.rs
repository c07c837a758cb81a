//! What one frame shows, and how.

use farvox::{BlockId, Changes, WORLD_LIMIT};
use glam::{DMat4, DVec3, DVec4, Mat4};

use crate::error::{Error, Result};

/// What the picture shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// The lit world.
    #[default]
    Shaded,
    /// A colour for each level.
    Levels,
    /// Plain, opaque blocks, and `#FF00FF` exactly where there are none.
    Holes,
}

/// Which nodes are left undrawn. It changes no pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Culling {
    /// None.
    None,
    /// Those out of view, and the faces that are turned away.
    Frustum,
    /// Those, and the ones behind nearer terrain.
    #[default]
    Occlusion,
}

/// How much work goes into the look.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Quality {
    /// No shadows, and water mirrors only the sky.
    Low,
    /// Shadows, and water mirrors the land.
    #[default]
    Medium,
    /// The same, with four samples for each pixel.
    High,
}

/// A camera, and how to draw what it sees.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// Where the camera is: [`Changes::eye`](farvox::Changes::eye).
    pub eye: DVec3,
    /// Degrees from −Z toward +X.
    pub yaw: f64,
    /// Degrees above the horizon.
    pub pitch: f64,
    /// The vertical field of view, from 1 to 170 degrees.
    pub fov: f64,
    /// The world's view distance in blocks, at which the terrain has faded into the sky.
    pub distance: f64,
    /// The time of day. The sun rises at 6 in +X and sets at 18.
    pub hour: f64,
    /// A clock for the waves, the clouds, and the eye's adapting to the dark.
    pub seconds: f64,
    /// The liquid that the eye is in.
    pub submerged: Option<BlockId>,
    /// What to show.
    pub mode: Mode,
    /// How well to show it.
    pub quality: Quality,
    /// What to leave undrawn.
    pub culling: Culling,
    /// Go on culling for the camera of the last frame that did not have this set.
    pub frozen_culling: bool,
    /// Outline each quad.
    pub wireframe: bool,
    /// Leave liquids and glass out of the depth, so that they do not hide what is drawn later.
    pub solid_depth: bool,
    /// Let plants that have no shape sway, by the clock of [`seconds`](Self::seconds).
    pub wind: bool,
}

impl View {
    /// The distance of the near plane. The depth at a distance `d` along the camera's axis is
    /// `NEAR / d`, so nearer is greater and there is no far plane.
    pub const NEAR: f32 = 0.01;

    /// A level view from `eye` toward −Z, at ten in the morning.
    pub fn new(eye: DVec3) -> Self {
        Self {
            eye,
            yaw: 0.0,
            pitch: 0.0,
            fov: 70.0,
            distance: 65_536.0,
            hour: 10.0,
            seconds: 0.0,
            submerged: None,
            mode: Mode::default(),
            quality: Quality::default(),
            culling: Culling::default(),
            frozen_culling: false,
            wind: false,
            wireframe: false,
            solid_depth: false,
        }
    }

    /// Takes the [`eye`](Self::eye), the [`distance`](Self::distance) and
    /// [`submerged`](Self::submerged) from an update.
    pub fn follow(&mut self, changes: &Changes) {
        (self.eye, self.submerged) = (changes.eye(), changes.submerged());
        self.distance = changes.view_distance().into();
    }

    /// The unit vectors to the camera's right, its top and its front.
    pub fn axes(&self) -> [DVec3; 3] {
        let (yaw, pitch) = (self.yaw.to_radians(), self.pitch.to_radians());
        let right = DVec3::new(yaw.cos(), 0.0, yaw.sin());
        let forward = DVec3::Y.cross(right) * pitch.cos() + DVec3::Y * pitch.sin();
        [right, right.cross(forward), forward]
    }

    /// The matrix from a position *less the [`eye`](Self::eye)* to Vulkan's clip space, for a picture
    /// of `size`. What is drawn with it has the terrain's [depth](Self::NEAR). Subtract the eye in
    /// `f64`, which keeps things steady far from the origin.
    ///
    /// ```
    /// use farvox::glam::DVec3;
    /// use farvox_render_vk::View;
    ///
    /// let view = View::new(DVec3::new(1e9, 0.0, 0.0));
    /// let ahead = DVec3::new(1e9, 0.0, -2.0) - view.eye;
    /// let point = view.projection([640, 360]).project_point3(ahead.as_vec3());
    /// assert_eq!(point.to_array(), [0.0, 0.0, View::NEAR / 2.0]);
    /// ```
    pub fn projection(&self, size: [u32; 2]) -> Mat4 {
        let ([right, up, forward], [x, y]) = (self.axes(), self.half_extent(size[0], size[1]));
        let [x, y, w] = [right / x, -up / y, forward].map(|row| row.extend(0.0));
        DMat4::from_cols(x, y, DVec4::W * f64::from(Self::NEAR), w).transpose().as_mat4()
    }

    /// Half the width and the height of what a picture shows one block ahead.
    pub(crate) fn half_extent(&self, width: u32, height: u32) -> [f64; 2] {
        let half_height = (self.fov / 2.0).to_radians().tan();
        [half_height * f64::from(width) / f64::from(height), half_height]
    }

    pub(crate) fn check(&self) -> Result<()> {
        let require = |ok: bool, rule| ok.then_some(()).ok_or(Error::BadView { rule });
        let reach = DVec3::splat(1.5 * f64::from(WORLD_LIMIT));
        require(self.eye.abs().cmple(reach).all(), "eye must be inside the world")?;
        require((1.0..=170.0).contains(&self.fov), "field of view must be from 1 to 170 degrees")?;
        require((1.0..=1e12).contains(&self.distance), "distance must be from 1 to 10^12 blocks")?;
        let finite = [self.yaw, self.pitch, self.hour, self.seconds].iter().all(|x| x.is_finite());
        require(finite, "yaw, pitch, hour and seconds must be finite")
    }
}
