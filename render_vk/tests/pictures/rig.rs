//! A renderer and a world for one test, and small worlds to draw.

use std::{
    thread,
    time::{Duration, Instant},
};

use farvox::{
    Area, Block, BlockId, BlockKind, Blocks, Bounds, Generator, Survey, Volume, World, WorldBuilder,
};
use farvox_jobs::Pool;
use farvox_render_vk::{
    FrameStats, Gpu, GpuBuilder, Mode, Picture, Quality, Renderer, Settings, ValidationLog, View,
};
use glam::{DVec3, IVec3};

pub const SIZE: [u32; 2] = [192, 128];
pub const MAGENTA: [u8; 3] = [255, 0, 255];

/// Fails the test if the validation layer has said anything by the time the device has closed.
struct Silence(ValidationLog);

impl Drop for Silence {
    fn drop(&mut self) {
        assert!(thread::panicking() || self.0.messages().is_empty(), "{:#?}", self.0.messages());
    }
}

pub struct Rig {
    pub renderer: Renderer,
    pub world: World,
    pub pool: Pool,
    pub gpu: Gpu,
    _silence: Silence,
}

impl Rig {
    pub fn new(world: WorldBuilder) -> Self {
        Self::with(world, 2, Gpu::builder(), &Settings::default())
    }

    pub fn with(world: WorldBuilder, workers: usize, gpu: GpuBuilder, settings: &Settings) -> Self {
        let (log, pool) =
            (ValidationLog::default(), Pool::builder().workers(workers).build().unwrap());
        let world = world.update_budget(Duration::from_millis(5)).build(&pool).unwrap();
        let gpu = gpu.validate(&log).build().unwrap();
        let renderer = Renderer::new(&gpu, world.blocks(), settings).unwrap();
        Self { renderer, world, pool, gpu, _silence: Silence(log) }
    }

    /// Draws another world with the same renderer.
    pub fn replace(&mut self, world: WorldBuilder) {
        self.world = world.update_budget(Duration::from_millis(5)).build(&self.pool).unwrap();
        self.renderer.clear();
    }

    /// Updates once, and returns where to draw from.
    pub fn update(&mut self, viewer: DVec3) -> DVec3 {
        let changes = self.world.update(viewer);
        self.renderer.apply(changes).unwrap();
        changes.eye()
    }

    /// Streams until there is nothing left to do, and returns a view from there.
    pub fn settle(&mut self, viewer: DVec3, mode: Mode) -> View {
        let start = Instant::now();
        loop {
            let mut view = View::new(self.update(viewer));
            if self.world.is_idle() {
                view.follow(self.world.changes());
                view.mode = mode;
                return view;
            }
            assert!(start.elapsed().as_secs() < 300, "the world does not settle");
            thread::sleep(Duration::from_millis(1));
        }
    }

    /// The pixels that the device rounds corners to. Quads grow by three of these steps.
    pub fn grid_step(&self) -> f64 {
        let (instance, physical, _) = self.gpu.raw();
        // SAFETY: the device is one of this instance's.
        let limits = unsafe { instance.get_physical_device_properties(physical) }.limits;
        0.5_f64.powi(limits.sub_pixel_precision_bits.min(8) as i32)
    }

    pub fn frame(&mut self, view: &View) -> (Picture, FrameStats) {
        self.renderer.draw(view, SIZE).unwrap();
        (self.renderer.capture().unwrap(), self.renderer.take_stats().last().unwrap())
    }

    /// Settles, and returns a shaded view of low quality with nothing fading at the end of the range.
    pub fn plain_view(&mut self, viewer: DVec3) -> View {
        let mut view = self.settle(viewer, Mode::Shaded);
        (view.distance, view.quality) = (1e6, Quality::Low);
        view
    }

    pub fn picture(&mut self, view: &View) -> Picture {
        self.frame(view).0
    }
}

pub fn turned(mut view: View, yaw: f64, pitch: f64) -> View {
    (view.yaw, view.pitch) = (yaw, pitch);
    view
}

pub fn pixels(picture: &Picture) -> &[[u8; 3]] {
    picture.rgb().as_chunks().0
}

pub fn differing(a: &Picture, b: &Picture) -> usize {
    let colours = pixels(a).iter().zip(pixels(b)).map(|(a, b)| a != b);
    let depths = a.distances().iter().zip(b.distances()).map(|(a, b)| a != b);
    colours.zip(depths).filter(|&(colour, depth)| colour || depth).count()
}

/// The ray through a point of the picture, one block long along the camera's axis.
pub fn ray(view: &View, [x, y]: [f64; 2]) -> DVec3 {
    let [width, height] = SIZE.map(f64::from);
    let focal = height / 2.0 / (view.fov / 2.0).to_radians().tan();
    let ahead = DVec3::new((x - width / 2.0) / focal, (height / 2.0 - y) / focal, -1.0);
    ahead.rotate_x(view.pitch.to_radians()).rotate_y(-view.yaw.to_radians())
}

/// At a distance of one block.
pub fn pixel_width(view: &View) -> f64 {
    ray(view, [1.0, 0.0]).distance(ray(view, [0.0, 0.0]))
}

/// The centre of each pixel, in the picture's order.
pub fn centres() -> impl Iterator<Item = [f64; 2]> {
    (0..SIZE[1]).flat_map(|y| (0..SIZE[0]).map(move |x| [x, y].map(|at| f64::from(at) + 0.5)))
}

/// The sea level of the liquids.
pub const SEA: i32 = 63;

pub const AIR: BlockId = BlockId::AIR;
pub const STONE: BlockId = BlockId::new(1);
pub const RED: BlockId = BlockId::new(2);
pub const WATER: BlockId = BlockId::new(3);
pub const GLASS: BlockId = BlockId::new(4);
pub const LEAVES: BlockId = BlockId::new(5);
pub const BLADES: BlockId = BlockId::new(6);
pub const LAVA: BlockId = BlockId::new(7);
pub const RED_GLASS: BlockId = BlockId::new(8);

/// A world given by a function of the block at each voxel's lowest corner.
#[derive(Clone, Copy)]
pub struct Model<F>(pub F);

impl<F: Fn(IVec3) -> BlockId + Copy + Send + Sync + 'static> Generator for Model<F> {
    fn blocks(&self) -> Blocks {
        let mut blocks = Blocks::new();
        for (name, colour, kind) in [
            ("stone", [150, 150, 150], BlockKind::Opaque),
            ("red", [200, 30, 30], BlockKind::Opaque),
            ("water", [30, 90, 160], BlockKind::Liquid),
            ("glass", [200, 230, 240], BlockKind::Translucent),
            ("leaves", [40, 140, 40], BlockKind::Cutout),
            ("blades", [40, 200, 40], BlockKind::Plant),
            ("lava", [240, 60, 10], BlockKind::Liquid),
            ("red_glass", [240, 20, 20], BlockKind::Translucent),
        ] {
            blocks.add(Block::new(name, colour).with_kind(kind).with_sea_level(SEA)).unwrap();
        }
        blocks
    }

    fn survey(&self, _: Area) -> Box<dyn Survey> {
        Box::new(*self)
    }
}

impl<F: Fn(IVec3) -> BlockId + Copy + Send + Sync + 'static> Survey for Model<F> {
    fn bounds(&self, _: Area) -> Bounds {
        Bounds::UNKNOWN
    }

    fn fill(&self, volume: &mut Volume) {
        let level = volume.level().index();
        volume.fill_with(|voxel| self.0(voxel << level));
    }
}

pub fn small(model: impl Fn(IVec3) -> BlockId + Copy + Send + Sync + 'static) -> WorldBuilder {
    World::builder(Model(model)).radius(2).levels(0)
}

/// The colour in the middle of the picture.
pub fn middle(picture: &Picture) -> [u8; 3] {
    pixels(picture)[(SIZE[0] * (SIZE[1] + 1) / 2) as usize]
}
