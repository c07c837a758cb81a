//! The built-up chunks of a Minecraft village, with their shapes and as cubes.
//!
//! No peer meshes shapes, so all contenders are ours. Each starts from bit planes, as a world's jobs do:
//! turning an array into those would add the same time to all, and flatter the ratio.
//!
//! | Contender | Meshes |
//! |---|---|
//! | `farvox` | the shapes |
//! | `farvox_as_cubes` | the same states, as their stand-ins |

use std::{env, hint::black_box, ops::ControlFlow, path::PathBuf};

use anyhow::Result;
use criterion::{Criterion, Throughput};
use farvox::{
    Block, Blocks, Editor, Level, Mesher, NodePos, Preset, Volume, glam::IVec3, jobs::Pool,
};
use farvox_worldgen::{MinecraftWorld, Void};

/// The stairs, fences, doors and so on that make a chunk a built-up one.
const FEWEST_SHAPES: usize = 100;
/// The sample is one region file. These are its chunks along each axis.
const CHUNKS: IVec3 = IVec3::new(16, 8, 16);

/// The folder of samples is where `.ci/run` looks for it.
fn folder() -> PathBuf {
    let beside = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/samples");
    PathBuf::from(env::var_os("FARVOX_SAMPLES").unwrap_or(beside.into())).join("minecraft/village")
}

fn built_up_chunks() -> Result<(Blocks, Vec<Volume>)> {
    let pool = Pool::builder().build()?;
    let mut editor = Editor::open(Void, None, &pool)?;
    let source = MinecraftWorld::open(folder())?.with_states(true);
    source.import(&mut editor, &pool, |_| ControlFlow::Continue(()))?;
    let (blocks, mut probe, mut chunks) = (editor.blocks().clone(), editor.probe(), Vec::new());
    let is_built =
        |id| blocks.get(id).and_then(Block::preset).is_some_and(|it| it != Preset::Layer);
    for (x, z) in (0..CHUNKS.x).flat_map(|x| (0..CHUNKS.z).map(move |z| (x, z))) {
        for y in 0..CHUNKS.y {
            let node = NodePos::new(Level::FULL, IVec3::new(x, y, z));
            let blocks_in = |n: i32| node.min_block() + IVec3::new(n >> 10, n & 31, n >> 5 & 31);
            let mut block = |at| probe.block(at).expect("the world is in memory");
            if (0..1 << 15).filter(|&n| is_built(block(blocks_in(n)))).count() >= FEWEST_SHAPES {
                let mut volume = Volume::padded(node);
                volume.fill_with(block);
                chunks.push(volume);
            }
        }
    }
    Ok((blocks, chunks))
}

pub fn shapes(criterion: &mut Criterion) {
    if !folder().exists() {
        eprintln!("mesh/shapes is left out: FARVOX_SAMPLES names no folder with minecraft/village");
        return;
    }
    let (blocks, chunks) = built_up_chunks().expect("the village can be imported");
    let mut group = criterion.benchmark_group("mesh/shapes");
    group.throughput(Throughput::Elements(chunks.len() as u64)).sample_size(30);
    for (name, has_shapes) in [("farvox", true), ("farvox_as_cubes", false)] {
        let mut mesher = Mesher::new().with_shapes(has_shapes);
        let meshes = chunks.iter().map(|chunk| mesher.mesh(chunk, &blocks));
        let counts = meshes.map(|mesh| [mesh.quads().len(), mesh.shaped_quads().len()]);
        let [cubes, shaped] = counts.fold([0; 2], |sum, it| [sum[0] + it[0], sum[1] + it[1]]);
        assert!(cubes > 0 && (shaped > 0) == has_shapes);
        eprintln!("{name}: {} chunks, {cubes} quads, {shaped} shaped quads", chunks.len());
        group.bench_function(name, |bench| {
            bench.iter(|| {
                chunks.iter().for_each(|chunk| _ = black_box(mesher.mesh(chunk, &blocks)))
            });
        });
    }
}
