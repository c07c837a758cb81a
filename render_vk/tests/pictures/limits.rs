//! Budgets, device limits and bad arguments.

use farvox::{Area, BlockId, Blocks, Bounds, Generator, Survey, Volume, World};
use farvox_render_vk::{Culling, Error, Gpu, Mode, Renderer, Settings, Texture, View};
use farvox_worldgen::{Terrain, Void};
use glam::{DVec3, IVec3};

use crate::rig::*;

/// One block in the middle of each node.
struct Dust;

impl Generator for Dust {
    fn blocks(&self) -> Blocks {
        Model(|_| AIR).blocks()
    }

    fn survey(&self, _: Area) -> Box<dyn Survey> {
        Box::new(Dust)
    }
}

impl Survey for Dust {
    fn bounds(&self, _: Area) -> Bounds {
        Bounds::UNKNOWN
    }

    fn fill(&self, volume: &mut Volume) {
        volume.fill_with(|voxel| BlockId::new(u16::from(voxel & 31 == IVec3::splat(16))));
    }
}

#[test]
fn more_draws_than_the_weakest_device_takes_at_once_are_split() {
    let world = World::builder(Dust).radius(12).levels(0);
    let mut rig = Rig::with(world, 2, Gpu::builder().min_limits(true), &Settings::default());
    let mut view = turned(rig.settle(DVec3::ZERO, Mode::Holes), 20.0, 10.0);
    let culled = rig.picture(&view);
    view.culling = Culling::None;
    let (all, stats) = rig.frame(&view);
    assert!(stats.quads_drawn > 65_535 && stats.draw_calls == 2, "{stats:?}");
    assert_eq!(differing(&culled, &all), 0);
}

#[test]
fn small_arena_lasts_a_flight_at_coarser_levels_and_without_holes() {
    let (terrain, settings) = (Terrain::new(1), Settings::default().mesh_memory(4 << 20));
    let spawn = terrain.spawn().position();
    let world = World::builder(terrain).radius(5).levels(7).mesh_budget(settings.mesh_budget());
    let mut rig = Rig::with(world, 2, Gpu::builder(), &settings);
    let mut was_over = false;
    for stop in [0.0, 300.0, 600.0, 100_000.0] {
        let view = rig.settle(spawn + DVec3::new(stop, stop.min(900.0), 0.0), Mode::Holes);
        was_over |= rig.world.stats().over_mesh_budget;
        assert!(!pixels(&rig.picture(&turned(view, 0.0, -90.0))).contains(&MAGENTA));
    }
    assert!(was_over && rig.renderer.arena_bytes() <= 4 << 20);
}

#[test]
fn meshes_beyond_the_arena_are_an_error_that_stays() {
    let checkers = |p: IVec3| [AIR, STONE][(p.x + p.y + p.z) as usize & 1];
    let settings = Settings::default().mesh_memory(2 << 20);
    let mut rig = Rig::with(
        World::builder(Model(checkers)).radius(1).levels(0),
        2,
        Gpu::builder(),
        &settings,
    );
    let error = loop {
        assert!(!rig.world.is_idle(), "it all fitted");
        if let Err(error) =
            rig.renderer.apply(rig.world.update(DVec3::ZERO)).and_then(|()| rig.renderer.flush())
        {
            break error;
        }
    };
    assert!(error.to_string().starts_with("the mesh arena is full (2 MiB)"), "{error}");
    assert!(matches!(
        rig.renderer.draw(&View::new(DVec3::ZERO), SIZE),
        Err(Error::ArenaFull { .. })
    ));
}

#[test]
fn bad_arguments_are_refused_and_do_no_harm() {
    let mut rig = Rig::new(World::builder(Void).radius(1).levels(0));
    let view = rig.settle(DVec3::ZERO, Mode::Holes);
    assert!(matches!(rig.renderer.capture(), Err(Error::NothingDrawn)));
    for size in [[0, 5], [5, u32::MAX]] {
        assert!(matches!(rig.renderer.draw(&view, size), Err(Error::Limit { .. })));
    }
    for bad in [View::new(DVec3::NAN), View::new(DVec3::X * 1e10), turned(view, f64::INFINITY, 0.0)]
    {
        assert!(matches!(rig.renderer.draw(&bad, SIZE), Err(Error::BadView { .. })));
    }
    for (side, bytes) in [(0, 0), (3, 36), (2, 15), (512, 1 << 20)] {
        assert!(Texture::new(side, &vec![0; bytes]).is_err());
    }
    assert!(matches!(rig.renderer.present(&view, SIZE), Err(Error::NoWindow)));
    let gpu = Gpu::builder().build().unwrap();
    let refusal = |settings| Renderer::new(&gpu, &Blocks::new(), &settings).unwrap_err();
    let dot = Texture::new(1, &[0; 4]).unwrap();
    assert!(matches!(
        refusal(Settings::default().texture(RED, dot)),
        Error::UnknownBlock { block: RED, .. }
    ));
    for frames in [0, 9] {
        assert!(matches!(
            refusal(Settings::default().frames_in_flight(frames)),
            Error::Limit { .. }
        ));
    }
    let (instance, physical, device) = gpu.raw();
    // SAFETY: a family that the device lacks is refused before the queue is used.
    let adopted = unsafe { Gpu::adopt(instance, physical, device, 99, Default::default()) };
    assert!(adopted.unwrap_err().to_string().contains("lacks a queue"));
    rig.renderer.draw(&view, [1, 1]).unwrap();
    assert_eq!(rig.renderer.capture().unwrap().rgb(), MAGENTA);
}
