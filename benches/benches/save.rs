//! The world file, for a world of 16 edited chunks and one of 16,384, in the temporary folder.
//!
//! `open_*` opens it and reads one saved block. `flush_*` changes one block and makes it durable.
//! Neither should depend on the size of the world.

use std::path::Path;

use criterion::{BatchSize, Criterion};
use farvox::glam::{IVec3, ivec3};
use farvox::{BlockId, Edit, Editor, NODE_SIZE, Probe, Save};
use farvox_jobs::Pool;
use farvox_worldgen::Terrain;

/// Digs a pit in each of `side` × `side` chunks on the ground. Gives the centre of the last.
fn dig(editor: &mut Editor, terrain: &Terrain, side: i32) -> IVec3 {
    let (mut land, mut centre) = (Probe::new(terrain.clone()), IVec3::ZERO);
    for n in 0..side * side {
        let (x, z) = (n / side * NODE_SIZE + 16, n % side * NODE_SIZE + 16);
        let y = land.ground(x, z).unwrap().unwrap() - 1;
        centre = ivec3(x, y, z);
        let floor = y.div_euclid(NODE_SIZE) * NODE_SIZE;
        let corner = ivec3(x - 5, floor.max(y - 5), z - 5);
        editor.edit(Edit::fill(corner, centre + ivec3(5, 0, 5), BlockId::AIR)).unwrap();
        editor.throttle().unwrap();
    }
    editor.flush().unwrap();
    centre
}

fn measure(criterion: &mut Criterion, pool: &Pool, path: &Path, name: &str, side: i32) {
    let terrain = Terrain::new(1);
    let open = || Editor::open(terrain.clone(), Some(Save::open_or_create(path).unwrap()), pool);
    // Built on first use, so that a filter that leaves these cases out costs nothing.
    let spot = std::cell::LazyCell::new(|| {
        let spot = dig(&mut open().unwrap(), &terrain, side);
        let bytes = path.metadata().unwrap().len();
        let each = bytes / (side * side) as u64;
        println!("\nsave/{name}: {bytes} bytes, {each} for each chunk with its LOD and index");
        spot
    });
    criterion.benchmark_group(format!("save/open_{name}")).bench_function("farvox", |bencher| {
        let spot = *spot;
        let read = |()| {
            let editor = open().unwrap();
            assert_eq!(editor.probe().block(spot), Ok(BlockId::AIR));
            editor
        };
        bencher.iter_batched(|| (), read, BatchSize::PerIteration);
    });
    criterion.benchmark_group(format!("save/flush_{name}")).bench_function("farvox", |bencher| {
        let spot = *spot;
        let mut editor = open().unwrap();
        let blocks = [editor.blocks().find("stone").unwrap(), BlockId::AIR];
        let mut blocks = blocks.into_iter().cycle();
        bencher.iter(|| {
            editor.edit(Edit::set(spot + IVec3::X, blocks.next().unwrap())).unwrap();
            editor.flush().unwrap();
        });
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let (pool, folder) = (Pool::builder().build().unwrap(), tempfile::tempdir().unwrap());
    for (name, side) in [("small", 4), ("large", 128)] {
        measure(&mut criterion, &pool, &folder.path().join(name), name, side);
    }
    criterion.final_summary();
}
