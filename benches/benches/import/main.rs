//! A whole import beside only decoding the same files, both on every core.
//!
//! `farvox` starts with no world file and ends with a closed, durable one that has all its levels.
//! `fastanvil` finds the palette entry of every block of every finished chunk, and keeps nothing.
//!
//! The source is four generated regions, or the folder of region files, of 1.13 or later, that
//! `FARVOX_MINECRAFT` names.

mod regions;

use std::{
    env, fs,
    hint::black_box,
    ops::ControlFlow,
    path::{Path, PathBuf},
    time::Duration,
};

use criterion::{BatchSize, Criterion, SamplingMode, Throughput};
use farvox::{Editor, Save};
use farvox_jobs::Pool;
use farvox_worldgen::{MinecraftWorld, Void};
use fastanvil::{Block, CurrentJavaChunk, JavaChunk, Region, pre18};
use rayon::prelude::*;
use tempfile::TempDir;

fn import(source: &Path, target: &Path, pool: &Pool) -> u64 {
    let source = MinecraftWorld::open(source).unwrap();
    let save = Save::create(target.join("world.farvox")).unwrap();
    let mut editor = Editor::open(Void, Some(save), pool).unwrap();
    source.import(&mut editor, pool, |_| ControlFlow::Continue(())).unwrap().imported()
}

fn visit(palette: &[Block], indices: Option<impl Iterator<Item = usize>>) {
    let Some(first) = palette.first() else { return };
    let mut blocks = [first; 4096];
    if let Some(indices) = indices {
        blocks.iter_mut().zip(indices).for_each(|(block, index)| *block = &palette[index]);
    }
    black_box(&blocks);
}

/// Whether the chunk is finished. It uses the bulk iterators, and is told the layout: both
/// `Chunk::block` and `JavaChunk::from_bytes` are slower.
fn decode_chunk(bytes: &[u8], is_current: bool) -> bool {
    if is_current {
        let chunk: CurrentJavaChunk = fastnbt::from_bytes(bytes).unwrap();
        let tower = chunk.sections.as_ref().filter(|_| chunk.status.ends_with("full"));
        for states in tower.iter().flat_map(|tower| tower.sections()).map(|s| &s.block_states) {
            visit(states.palette(), states.try_iter_indices());
        }
        tower.is_some()
    } else {
        let level = fastnbt::from_bytes::<pre18::JavaChunk>(bytes).unwrap().level;
        let tower = level.sections.as_ref().filter(|_| level.status.ends_with("full"));
        for section in tower.iter().flat_map(|tower| tower.sections()) {
            let states = section.block_states.as_ref();
            visit(&section.palette, states.map(|s| s.iter_indices(section.palette.len())));
        }
        tower.is_some()
    }
}

fn decode(source: &Path) -> u64 {
    let files = Vec::from_iter(fs::read_dir(source).unwrap().map(|entry| entry.unwrap().path()));
    let region = |path: &PathBuf| {
        let bytes = fs::read(path).unwrap();
        let mut region = Region::from_stream(std::io::Cursor::new(&bytes[..])).unwrap();
        let first = region.iter().next().unwrap().unwrap().data;
        let is_current = matches!(JavaChunk::from_bytes(&first), Ok(JavaChunk::Post18(_)));
        let chunks = (0..1024).into_par_iter().map_with(region, |region, n| {
            let chunk = region.read_chunk(n % 32, n / 32).unwrap();
            u64::from(chunk.is_some_and(|bytes| decode_chunk(&bytes, is_current)))
        });
        chunks.sum::<u64>()
    };
    files.par_iter().map(region).sum()
}

fn minecraft(criterion: &mut Criterion) {
    let scratch = || TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let generated = scratch();
    let source = env::var_os("FARVOX_MINECRAFT").map_or_else(
        || {
            regions::write(generated.path());
            generated.path().into()
        },
        PathBuf::from,
    );
    // A worker for each core but one, which the waiting thread takes; rayon has one for each.
    let pool = Pool::builder().build().unwrap();
    let chunks = decode(&source);
    assert_eq!(import(&source, scratch().path(), &pool), chunks);

    let mut group = criterion.benchmark_group("import/minecraft");
    group.throughput(Throughput::Elements(chunks)).sampling_mode(SamplingMode::Flat);
    group.sample_size(10).warm_up_time(Duration::from_millis(500));
    group.bench_function("farvox", |bencher| {
        let run = |target: &mut TempDir| import(&source, target.path(), &pool);
        bencher.iter_batched_ref(scratch, run, BatchSize::PerIteration);
    });
    group.bench_function("fastanvil", |bencher| bencher.iter(|| decode(&source)));
    group.finish();
}

fn main() {
    farvox_benches::keep_the_heap();
    let mut criterion = Criterion::default().configure_from_args();
    minecraft(&mut criterion);
    criterion.final_summary();
}
