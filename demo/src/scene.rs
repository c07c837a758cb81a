//! A world, with its pool and its generator, as the options describe it.

use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use cpu_time::ThreadTime;
use farvox::{Fault, Focus, Generator, Probe, Stage, Stats, World, WorldBuilder, clamp_to_world};
use farvox_jobs::Pool;
use farvox_net::{Status, quic::Connection};
use farvox_render_vk::{Renderer, View};
use glam::DVec3;

use crate::{
    blocks,
    cli::{GeneratorName, Look, Options, Switch},
    graphics, memory, progress,
    source::Source,
    start::Start,
};

/// How far the eye is kept from the faces of blocks.
const EYE_RADIUS: f64 = 0.05;
/// The nodes that each level keeps around `--focus`.
const FOCUS_RADIUS: u32 = 2;
/// With no player to ask, a server that has been gone for this long ends the run.
const PATIENCE: Duration = Duration::from_secs(10);

/// Whether the streamer keeps to the world's own time budget, or may take long because no frame waits.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    RealTime,
    Eager,
}

/// When the world reached each of its milestones, from its creation.
#[derive(Clone, Copy, Default)]
pub struct Milestones {
    pub first_horizon: Option<Duration>,
    /// With the time that the workers had been busy by then.
    pub settled: Option<(Duration, Duration)>,
    pub over_mesh_budget: bool,
}

/// What was measured in one frame.
#[derive(Clone, Copy, Default)]
pub struct Sample {
    /// Seconds since the start of the flight.
    pub at: f64,
    pub update_cpu: Duration,
    pub update_wall: Duration,
    pub render_cpu: Option<Duration>,
    /// The distance to the nearest coarse node with faces, or to space that nothing covers.
    pub full_detail: f64,
    pub anchor_lag: u32,
    pub jobs_pending: usize,
    pub stages_pending: [usize; Stage::WITH_LIGHT.len()],
}

pub struct Scene {
    pub world: World,
    pub pool: Pool,
    pub milestones: Milestones,
    /// With `Some`, what goes wrong with the world's file gathers here and ends nothing.
    pub troubles: Option<Vec<Fault>>,
    generator: Arc<dyn Generator>,
    probe: Probe,
    _focus: Option<Focus>,
    start: Option<Start>,
    /// How long the world took to build, and when it was first updated.
    built_in: Duration,
    began: Option<Instant>,
    /// After the world, which needs it until it has closed.
    pub joined: Option<Joined>,
}

/// A scene's server.
pub struct Joined {
    pub connection: Connection,
    /// What its textures are loaded by, when the server adds blocks.
    options: Options,
    seen_at: Instant,
}

/// The time that workers have spent on a world: in its stages and in its streamer.
pub fn busy(stats: &Stats) -> Duration {
    stats.streamer_busy
        + Stage::WITH_LIGHT.iter().map(|&stage| stats.stage(stage).busy).sum::<Duration>()
}

fn builder(options: &Options, generator: &Arc<dyn Generator>) -> Result<WorldBuilder> {
    let (radius, levels) = (options.radius(), options.levels());
    let builder = World::builder(generator.clone())
        .radius(radius)
        .levels(levels)
        .slices(options.slices)
        .shapes(true)
        .light(options.light == Switch::On)
        .fade(Duration::from_secs_f64(options.fade.unwrap_or(0.3)))
        .mesh_budget(graphics::settings(options).mesh_budget());
    let what = format!("a world of radius {radius} with {levels} levels");
    memory::require(builder.estimated_bytes()?, memory::total(), &what, "--radius or --levels")?;
    Ok(builder)
}

impl Scene {
    pub fn new(options: &Options, source: Source, pace: Pace) -> Result<Self> {
        let start = if options.pos.is_none() { source.start()? } else { None };
        let Source { generator, save, connection } = source;
        let joined = connection.map(|connection| Joined {
            connection,
            options: options.clone(),
            seen_at: Instant::now(),
        });
        let pool = options.pool()?;
        let mut builder = builder(options, &generator)?;
        if pace == Pace::Eager {
            builder = builder.update_budget(Duration::from_millis(8));
        }
        let created = Instant::now();
        let mut world = save.into_iter().fold(builder, WorldBuilder::save).build(&pool)?;
        // Otherwise they matter only to a player: a file has those that its blocks use.
        if options.textures.is_some() {
            blocks::add_to(&mut world);
        }
        let (built_in, mut probe) = (created.elapsed(), world.editor().probe());
        let focus = options.focus.map(|focus| focus.point(&mut probe)).transpose()?;
        Ok(Self {
            _focus: focus.map(|focus| world.add_focus(focus, FOCUS_RADIUS)).transpose()?,
            built_in,
            probe,
            world,
            pool,
            milestones: Milestones::default(),
            troubles: None,
            generator,
            start,
            began: None,
            joined,
        })
    }

    /// Call it before the renderer is made.
    pub fn add_building_blocks(&mut self) {
        blocks::add_to(&mut self.world);
    }

    /// Takes on another radius, levels or slices. On an error nothing changes.
    pub fn rebuild(&mut self, options: &Options) -> Result<()> {
        builder(options, &self.generator).map(drop)?;
        self.world.set_radius(options.radius())?;
        self.world.set_levels(options.levels())?;
        self.world.set_slices(options.slices)?;
        (self.began, self.milestones) = Default::default();
        Ok(())
    }

    /// The height of the top of the highest block that is not air, over or under `point`.
    pub fn ground(&mut self, point: DVec3) -> Option<f64> {
        let block = clamp_to_world(point).floor().as_ivec3();
        // Streaming meets the same damage, and reports it.
        self.probe.top(block.x, block.z).ok()?.map(|y| f64::from(y) + 1.0)
    }

    /// The view that the options start with.
    pub fn view(&mut self, options: &Options) -> Result<View> {
        let Start { pos, look } = match options.pos {
            Some(pos) => Start { pos: pos.point(&mut self.probe)?, look: Look::AHEAD },
            None => self.start.unwrap_or_else(|| Start::spawn(&self.generator.identity())),
        };
        let (mut view, look) = (View::new(pos), options.look.unwrap_or(look));
        (view.yaw, view.pitch, view.fov, view.hour) =
            (look.yaw, look.pitch, options.fov, options.time.unwrap_or(10.0));
        (view.mode, view.culling, view.quality) =
            (options.view, options.cull, options.quality.unwrap_or_default());
        view.wind = GeneratorName::of(&self.generator.identity()) == Some(GeneratorName::Villages);
        Ok(view)
    }

    /// Updates the world, hands its changes to the renderer, and says what that took.
    pub fn update(&mut self, viewer: DVec3, mut renderer: Option<&mut Renderer>) -> Result<Sample> {
        let (wall, cpu) = (Instant::now(), ThreadTime::now());
        let began = *self.began.get_or_insert(wall);
        let blocks = self.world.blocks().iter().len();
        self.world.update(viewer);
        let (update_cpu, update_wall) = (cpu.elapsed(), wall.elapsed());
        self.follow_server(blocks, renderer.as_deref_mut())?;
        let changes = self.world.changes();
        let cpu = ThreadTime::now();
        let render_cpu =
            renderer.map(|renderer| renderer.apply(changes).map(|()| cpu.elapsed())).transpose()?;

        for fault in self.world.take_faults() {
            match (&fault, &mut self.troubles) {
                (Fault::Panicked { .. } | Fault::Stalled { .. }, _) => {
                    log!("warning: {fault}")
                }
                (_, Some(troubles)) => troubles.push(fault),
                _ => bail!("the world could not be streamed: {fault}"),
            }
        }
        let (stats, age) = (self.world.stats(), self.built_in + began.elapsed());
        if self.world.has_horizon() {
            self.milestones.first_horizon.get_or_insert(age);
        }
        if self.world.is_idle() {
            self.milestones.settled.get_or_insert((age, busy(&stats)));
        }
        if stats.over_mesh_budget && !std::mem::replace(&mut self.milestones.over_mesh_budget, true)
        {
            log!(
                "warning: the meshes have reached --mesh-memory, so the view is coarser; raise it, or lower --radius"
            );
        }
        Ok(Sample {
            update_cpu,
            update_wall,
            render_cpu,
            anchor_lag: stats.anchor_lag_chunks,
            jobs_pending: stats.jobs_pending,
            stages_pending: std::array::from_fn(|n| stats.stage(Stage::WITH_LIGHT[n]).pending),
            ..Sample::default()
        })
    }

    /// `blocks` is the length of the table before the last update.
    fn follow_server(&mut self, blocks: usize, renderer: Option<&mut Renderer>) -> Result<()> {
        let (Some(joined), table) = (&mut self.joined, self.world.blocks()) else { return Ok(()) };
        if let Some(renderer) = renderer.filter(|_| table.iter().len() > blocks) {
            renderer.set_blocks(table, &graphics::textured(&joined.options, table)?)?;
        }
        if joined.connection.client().status() != Status::Connecting {
            joined.seen_at = Instant::now();
        } else if self.troubles.is_none() && joined.seen_at.elapsed() > PATIENCE {
            bail!("the server has been gone for {} s", PATIENCE.as_secs());
        }
        Ok(())
    }

    /// Updates the world until it is `done`, leaving the cores to the workers in between. Nothing is
    /// drawn meanwhile, so nothing fades.
    pub fn stream_until(
        &mut self,
        done: fn(&World) -> bool,
        viewer: DVec3,
        mut renderer: Option<&mut Renderer>,
    ) -> Result<()> {
        let bar = progress::bar("streaming", 1);
        self.world.set_fade_step(Some(Duration::MAX));
        loop {
            let pending = self.update(viewer, renderer.as_deref_mut())?.jobs_pending as u64;
            if done(&self.world) {
                self.world.set_fade_step(None);
                return Ok(renderer.map_or(Ok(()), Renderer::flush)?);
            }
            let stats = self.world.stats();
            let ran: u64 = Stage::WITH_LIGHT.iter().map(|&stage| stats.stage(stage).ran).sum();
            if !bar.is_hidden() {
                bar.update(|state| state.set_len(ran + pending + 1));
                bar.set_position(ran);
            }
            thread::sleep(Duration::from_millis(1));
        }
    }

    /// `view` as it should be drawn after the last update.
    pub fn framed(&self, mut view: View) -> View {
        view.follow(self.world.changes());
        let cell = view.eye.floor();
        let block = self.world.block(cell.as_ivec3()).ok();
        // Whole-number positions lie on block faces, and from a face one sees through it.
        let mut corners = (0..8).map(|i| {
            DVec3::new(f64::from(i & 1), f64::from(i >> 1 & 1), f64::from(i >> 2)) * 2.0 - 1.0
        });
        let touches = corners.any(|way| {
            self.world.block((view.eye + way * EYE_RADIUS).floor().as_ivec3()).ok() != block
        });
        if touches {
            view.eye = view.eye.clamp(cell + EYE_RADIUS, cell + 1.0 - EYE_RADIUS);
        }
        view
    }

    /// One frame of `shot` or `fly`: an update, and a picture if there is a renderer.
    pub fn frame(
        &mut self,
        view: View,
        size: [u32; 2],
        mut renderer: Option<&mut Renderer>,
    ) -> Result<Sample> {
        let mut sample = self.update(view.eye, renderer.as_deref_mut())?;
        let coarse = self.world.full_detail_distance().unwrap_or(f64::INFINITY);
        sample.full_detail = coarse.min(self.world.covered_distance());
        if let Some(renderer) = renderer {
            let view = self.framed(view);
            renderer.wait()?;
            let cpu = ThreadTime::now();
            renderer.draw(&view, size)?;
            sample.render_cpu = sample.render_cpu.map(|applying| applying + cpu.elapsed());
        }
        farvox_jobs::profile::frame_mark();
        Ok(sample)
    }
}
