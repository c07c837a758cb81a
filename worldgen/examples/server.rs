//! A headless server: players far apart on one saved world, with no meshes and no window.
//!
//! `cargo run --release -p farvox-worldgen --example server -- server.world`

use std::{error::Error, path::Path, thread::sleep, time::Duration};

use farvox::{
    BlockId, Edit, Event, Save, World,
    glam::{IVec3, ivec3},
    jobs::Pool,
};
use farvox_worldgen::Terrain;

/// The second and third are neighbours, and share most of their chunks.
const HOMES: [[i32; 2]; 4] = [[0, 0], [90_000, 500], [90_020, 510], [-3_000_000, 7_000_000]];

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("give the path of a world file")?;
    serve(path.as_ref()).map(drop)
}

/// Lets each player in, dig one block and leave. Returns the blocks that they dug.
fn serve(path: &Path) -> Result<Vec<IVec3>, Box<dyn Error>> {
    let pool = Pool::builder().build()?;
    let save = Save::open_or_create(path)?;
    let mut world = World::builder(Terrain::new(1)).save(save).events(true).build(&pool)?;

    // A probe reads anywhere, by waiting: right for finding where a player joins.
    let mut probe = world.editor().probe();
    let mut players = Vec::new();
    for [x, z] in HOMES {
        let feet = ivec3(x, probe.ground(x, z)?.ok_or("there is no ground")?, z);
        players.push((feet, world.add_viewer(feet.as_dvec3(), 3)?));
    }

    let (mut loaded, mut dug) = (0, Vec::new());
    while !(players.is_empty() && world.is_idle()) {
        world.tick();
        for event in world.take_events() {
            match event {
                Event::Loaded(_) => loaded += 1,
                Event::Unloaded(_) => loaded -= 1,
                // This is where a server sends `world.chunk(chunk)` to the players near it.
                Event::Changed(chunk) => println!("{chunk} has changed"),
                _ => {}
            }
        }
        if let Some(fault) = world.take_faults().pop() {
            return Err(fault.into());
        }
        // The world's own queries never wait: they say when a chunk is not loaded yet.
        if let Some(&(feet, ref viewer)) = players.last()
            && world.has_loaded(viewer)
            && let Ok(ground) = world.ground(feet)
        {
            let (below, bytes) = (feet.with_y(ground - 1), world.stats().voxel_bytes);
            println!("{} players keep {loaded} chunks in {bytes} bytes", players.len());
            world.edit(Edit::set(below, BlockId::AIR))?;
            dug.push(below);
            players.pop(); // Dropping a viewer lets its chunks go.
        }
        sleep(Duration::from_millis(5));
    }
    assert_eq!((loaded, world.stats().mesh_bytes), (0, 0));
    world.flush()?;
    Ok(dug)
}

#[test]
fn the_second_run_digs_below_the_first() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = [(); 2].map(|()| serve(&folder.path().join("world")).unwrap());
    assert_eq!(first.len(), HOMES.len());
    assert!(first.iter().zip(second).all(|(first, second)| second.y < first.y));
}
