//! Terrain from any noise of the `noise` crate, with levels of detail out to the horizon.
//!
//! `HeightField::new(|x, z| ...)` does the same for a closure, and `with_layers` sets the blocks.

use farvox::jobs::Pool;
use farvox::{World, glam::DVec3};
use farvox_worldgen::HeightField;
use noise::{Fbm, Perlin};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let land = HeightField::from_noise(Fbm::<Perlin>::new(7), 900.0, 200.0);
    let pool = Pool::builder().build()?;
    let mut world = World::builder(land).radius(3).levels(6).build(&pool)?;
    let mut quads = 0;
    // A game calls `update` once a frame, and hands the changes to its renderer.
    while let Some(changes) = world.settle(DVec3::new(0.0, 40.0, 0.0))? {
        quads += changes.uploads().iter().map(|upload| upload.mesh.quads().len()).sum::<usize>();
    }
    println!("{quads} quads reach {} blocks", world.view_distance());

    // The world has the noise's own height, and draws every level.
    let height = 200.0 * noise::NoiseFn::get(&Fbm::<Perlin>::new(7), [50.0 / 900.0, -70.0 / 900.0]);
    assert_eq!(world.editor().probe().ground(50, -70)?, Some(height.round() as i32));
    assert!((0..=6).all(|level| world.cut().any(|node| node.level().index() == level)));
    Ok(())
}

#[test]
fn world_has_the_height_of_the_noise_and_every_level() {
    main().unwrap();
}
