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

use anyhow::{Context, Result};
use criterion::{Criterion, Throughput};
use farvox::{
    Block, Blocks, Editor, Level, Mesher, NodePos, Preset, Volume, glam::IVec3, jobs::Pool,
};
use farvox_worldgen::{MinecraftWorld, Void};

/// The stairs, fences, doors and so on that make a chunk a built-up one.
const FEWEST_SHAPES: usize = 100;
/// Chunks are searched this many to each side of the middle of the world, and as many up from 0.
const REACH: i32 = 8;

/// The folder of samples is where `.ci/run` looks for it.
fn folder() -> PathBuf {
    let beside = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/samples");
    PathBuf::from(env::var_os("FARVOX_SAMPLES").unwrap_or(beside.into())).join("minecraft/village")
}

fn built_up_chunks() -> Result<(Blocks, Vec<Volume>)> {
    let pool = Pool::builder().build()?;
    let mut editor = Editor::open(Void, None, &pool)?;
    let source = MinecraftWorld::open(folder())?.with_states(true);
    let report = source.import(&mut editor, &pool, |_| ControlFlow::Continue(()))?;
    let middle = report.focus().context("the village has no finished chunk")?.with_y(0) >> 5_i32;
    let (blocks, mut probe, mut chunks) = (editor.blocks().clone(), editor.probe(), Vec::new());
    let is_built =
        |id| blocks.get(id).and_then(Block::preset).is_some_and(|it| it != Preset::Layer);
    for (x, z) in (-REACH..=REACH).flat_map(|x| (-REACH..=REACH).map(move |z| (x, z))) {
        for y in 1..REACH / 2 {
            let node = NodePos::new(Level::FULL, middle + IVec3::new(x, y, z));
            let (mut volume, mut shapes) = (Volume::padded(node), 0);
            volume.fill_with(|at| {
                let id = probe.block(at).expect("the world is in memory");
                shapes += usize::from(NodePos::containing(Level::FULL, at) == node && is_built(id));
                id
            });
            chunks.extend((shapes >= FEWEST_SHAPES).then_some(volume));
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
