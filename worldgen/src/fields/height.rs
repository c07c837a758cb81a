//! Land from a function of x and z.

use std::fmt;
use std::sync::Arc;

use farvox::glam::{DVec2, IVec2, IVec3};
use farvox::{Area, BlockId, Blocks, Bounds, Generator, Identity, Survey, Volume, WORLD_LIMIT};
use noise::NoiseFn;

use super::{Layers, Spot};
use crate::area::widened;
use crate::ground::{Ground, paint_layer};
use crate::sampling::{ground_top, sampled_block};

/// Land with the height that a function gives, on every level.
///
/// The function is called once for each voxel column, on the pool's workers, with the x and z of a
/// block. It must give the same height each time. The ground's top face lies at that height,
/// rounded; NaN counts as 0.
///
/// ```
/// use farvox::Probe;
/// use farvox_worldgen::HeightField;
///
/// let ramp = HeightField::new(|x, _z| 10.0 + x / 2.0);
/// assert_eq!(Probe::new(ramp).top(40, 0).unwrap(), Some(29));
/// ```
#[derive(Clone)]
pub struct HeightField {
    height: Arc<dyn Fn(f64, f64) -> f64 + Send + Sync>,
    layers: Arc<Layers>,
    identity: Identity,
}

impl HeightField {
    /// The land of `height(x, z)`, in blocks, with the default [`Layers`].
    pub fn new(height: impl Fn(f64, f64) -> f64 + Send + Sync + 'static) -> Self {
        let identity = Identity::new("height-field");
        Self { height: Arc::new(height), layers: Arc::default(), identity }
    }

    /// The land of any noise of the `noise` crate. One unit of its input is `width` blocks, and one
    /// unit of its output is `height` blocks. The crate is that of version 0.9; for another, call it
    /// from [`new`](Self::new).
    ///
    /// ```
    /// use noise::{Fbm, Perlin};
    ///
    /// let hills = farvox_worldgen::HeightField::from_noise(Fbm::<Perlin>::new(7), 900.0, 200.0);
    /// ```
    ///
    /// # Panics
    /// `width` is not above 0.
    pub fn from_noise(
        noise: impl NoiseFn<f64, 2> + Send + Sync + 'static,
        width: f64,
        height: f64,
    ) -> Self {
        assert!(width > 0.0, "the width of a noise is {width}; give one above 0");
        Self::new(move |x, z| height * noise.get([x / width, z / width]))
    }

    /// Sets the blocks that the land is made of.
    #[must_use]
    pub fn with_layers(self, layers: Layers) -> Self {
        Self { layers: Arc::new(layers), ..self }
    }

    /// Names the land, for saved worlds, which open only with the identity that they were made
    /// with. The default is the name `height-field`, which tells no two functions apart.
    #[must_use]
    pub fn with_identity(self, identity: Identity) -> Self {
        Self { identity, ..self }
    }
}

impl Generator for HeightField {
    fn blocks(&self) -> Blocks {
        self.layers.blocks.clone()
    }

    fn survey(&self, area: Area) -> Box<dyn Survey> {
        let (level, wide, limit) = (area.level(), widened(area, 1), f64::from(WORLD_LIMIT));
        let stride = wide.size();
        let [xs, zs] = wide.min().to_array().map(|first| {
            Vec::from_iter((first..).take(stride).map(|voxel| sampled_block(level, voxel)))
        });
        let mut heights = Vec::with_capacity(stride * stride);
        for &x in &xs {
            heights.extend(zs.iter().map(|&z| (self.height)(x.into(), z.into())));
        }
        for height in &mut heights {
            *height = if height.is_nan() { 0.0 } else { height.clamp(-limit, limit) };
        }
        let blocks = Vec::from_iter(heights.iter().map(|&height| rounded(height)));
        let tops = Vec::from_iter(blocks.iter().map(|&y| ground_top(level, y)));

        let per_rise = 1.0 / f64::from(2 * level.voxel_size());
        let surface = |[x, z]: [usize; 2], i: usize| {
            let across = |step: usize| heights[i + step] - heights[i - step];
            let slope = DVec2::new(across(stride), across(1)).length() * per_rise;
            (self.layers.surface)(Spot { position: IVec3::new(xs[x], blocks[i] - 1, zs[z]), slope })
        };
        let ground = Ground::new(area, wide, self.layers.rock, &tops, surface);
        Box::new(HeightSurvey { ground, layers: Arc::clone(&self.layers) })
    }

    fn identity(&self) -> Identity {
        self.identity.clone()
    }
}

/// As `f64::round`, which is a call into the C library on a plain x86-64.
fn rounded(height: f64) -> i32 {
    (height + 0.5_f64.next_down().copysign(height)) as i32
}

impl fmt::Debug for HeightField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HeightField").field("layers", &self.layers).finish_non_exhaustive()
    }
}

struct HeightSurvey {
    ground: Ground,
    layers: Arc<Layers>,
}

impl Survey for HeightSurvey {
    fn bounds(&self, column: Area) -> Bounds {
        self.ground.bounds(column, if self.layers.sea == BlockId::AIR { i32::MIN } else { 0 })
    }

    fn fill(&self, volume: &mut Volume) {
        paint_layer(volume, i32::MIN..0, self.layers.sea);
        self.ground.paint(volume, |surface| self.layers.soil_under(surface));
    }

    fn ground(&self, column: IVec2) -> Option<farvox::Ground> {
        self.ground.at(column, self.layers.sea != BlockId::AIR)
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.ground.bytes()
    }
}

#[test]
fn heights_round_as_the_standard_library_does() {
    let wholes = (0..=30).flat_map(|bits| [(1 << bits) - 1, 1 << bits]).map(f64::from);
    let borders = wholes.flat_map(|it| [it, it + 0.5]).flat_map(|it| [it, -it]);
    for height in borders.flat_map(|it| [it.next_down(), it, it.next_up()]) {
        assert_eq!(rounded(height), height.round() as i32, "{height}");
    }
}
