//! Lights chunks, and relights them after an edit, on one thread.
//!
//! Ours is the `light` stage's kernel: it lights each chunk by itself from the bit planes around it, and packs the result
//! for a renderer. The peers are given bytes, light a whole box at once and leave the result in place. Before anything is
//! timed, the queue's light has to equal ours.

mod grid;
mod peer;
mod queue;

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput};
use farvox::{
    Block, BlockId, BlockKind, Edit, Editor, Generator, Level, LightKernel, NodePos, Simd,
    glam::{IVec3, ivec3},
    jobs::Pool,
};
use farvox_worldgen::{Flat, Terrain};
use grid::{Grid, blocks_of, chunks_from};
use queue::Queue;

/// The box of `surface` and `caves`, in chunks.
const BOX: IVec3 = ivec3(4, 2, 4);
const TORCH: [u8; 3] = [14, 12, 9];

struct Scene {
    editor: Editor,
    torch: BlockId,
    _pool: Pool,
}

impl Scene {
    fn new(land: impl Generator) -> Self {
        let pool = Pool::builder().workers(1).build().expect("the pool starts");
        let mut editor = Editor::open(land, None, &pool).expect("there is no file");
        let torch = Block::new("torch", [255; 3]).with_kind(BlockKind::Plant).with_emission(TORCH);
        Self { torch: editor.add_block(torch).expect("it is new"), editor, _pool: pool }
    }

    fn edit(&mut self, edit: Edit) {
        self.editor.edit(edit).expect("it is within the limits");
    }

    fn kernel(&self, chunks: &[NodePos]) -> LightKernel {
        LightKernel::new(&mut self.editor.probe(), chunks, Simd::detect()).expect("it is in memory")
    }

    fn grid(&self, first: NodePos, chunks: IVec3) -> Grid {
        Grid::new(&mut self.editor.probe(), self.editor.blocks(), first, chunks)
    }
}

fn chunk(x: i32, y: i32, z: i32) -> NodePos {
    NodePos::new(Level::FULL, ivec3(x, y, z))
}

fn assert_same(kernel: &mut LightKernel, chunks: &[NodePos], grid: &Grid) {
    let mut partly_lit = 0;
    for (light, &chunk) in kernel.run().zip(chunks) {
        for at in blocks_of(chunk).filter(|&at| grid.is_deep_inside(at)) {
            let (ours, index) = (light.get(at - chunk.min_block()), grid.index(at));
            let [sky, colour @ ..] = grid.light.each_ref().map(|channel| channel[index]);
            assert_eq!((ours.sky(), ours.colour()), (sky, colour), "at {at}");
            partly_lit += usize::from((1..15).contains(&sky) || colour != [0; 3]);
        }
    }
    assert!(partly_lit > 500, "only {partly_lit} blocks are partly lit");
}

fn run(kernel: &mut LightKernel) {
    kernel.run().for_each(|light| _ = black_box(light));
}

/// Lights the boxes that start at each of `firsts`. The time is for one chunk.
fn whole(criterion: &mut Criterion, name: &str, scene: &Scene, firsts: &[NodePos]) {
    let chunks = Vec::from_iter(firsts.iter().flat_map(|&first| chunks_from(first, BOX)));
    let (mut kernel, mut queue) = (scene.kernel(&chunks), Queue::default());
    let mut grids = Vec::from_iter(firsts.iter().map(|&first| scene.grid(first, BOX)));
    for (grid, own) in grids.iter_mut().zip(chunks.chunks(BOX.element_product() as usize)) {
        queue.light_all(grid);
        assert_same(&mut scene.kernel(own), own, grid);
    }
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(chunks.len() as u64)).sample_size(20);
    group.bench_function("farvox", |bench| bench.iter(|| run(&mut kernel)));
    group.bench_function("queue", |bench| {
        bench.iter(|| grids.iter_mut().for_each(|it| queue.light_all(it)))
    });
    group.bench_function("voxel_light", |bench| {
        bench.iter(|| grids.iter_mut().for_each(peer::light_all))
    });
}

/// A wood, a shore and a sea near the default spawn, each with all its surface in the box.
fn surface(criterion: &mut Criterion) {
    let scene = Scene::new(Terrain::new(1));
    let mut probe = scene.editor.probe();
    let firsts = [(78, 1741), (80, 1746), (82, 1750)].map(|(x, z)| {
        let columns = (0..128 * 128).map(|n| [32 * x + n / 128, 32 * z + n % 128]);
        let top = columns.filter_map(|[x, z]| probe.top(x, z).expect("it is in memory")).max();
        chunk(x, (top.expect("there is land").max(0) >> 5) - 1, z)
    });
    whole(criterion, "light/surface", &scene, &firsts);
}

/// Winding tunnels and some halls deep in rock, with a torch about every ten blocks of the way.
fn caves(criterion: &mut Criterion) {
    let (mut scene, mut rng, first) =
        (Scene::new(Flat), fastrand::Rng::with_seed(1), chunk(0, -4, 0));
    let (size, mut torches) = ((BOX * 32).as_vec3(), Vec::new());
    let mut random = || farvox::glam::vec3(rng.f32(), rng.f32(), rng.f32());
    for tunnel in 0..40 {
        let (mut at, mut way) = (random() * size, random() - 0.5);
        for step in 0..40 {
            way = (way + (random() - 0.5) * 0.6).with_y(way.y * 0.7).normalize();
            at = (at + way * 2.0).clamp(size * 0.0 + 9.0, size - 10.0);
            let centre = first.min_block() + at.as_ivec3();
            scene.edit(Edit::sphere(
                centre,
                if step == 0 && tunnel % 4 == 0 { 8 } else { 3 },
                BlockId::AIR,
            ));
            torches.extend((step % 5 == 0).then_some(centre));
        }
    }
    torches.into_iter().for_each(|at| scene.edit(Edit::set(at, scene.torch)));
    whole(criterion, "light/caves", &scene, &[first]);
}

/// The chunks around an edit on flat ground that a world relights: those within 15 blocks, and those below them.
fn relit(min: IVec3, max: IVec3) -> Vec<NodePos> {
    let [low, high] =
        [(min - 15).with_y(-1), max + 15].map(|at| NodePos::containing(Level::FULL, at));
    chunks_from(low, high.coords() - low.coords() + 1).collect()
}

/// A torch is placed and removed.
fn torch(criterion: &mut Criterion) {
    let (mut scene, at, mut queue) = (Scene::new(Flat), ivec3(9, 0, 21), Queue::default());
    let (chunks, mut grid) = (relit(at, at), scene.grid(chunk(-1, -1, -1), ivec3(3, 3, 3)));
    let (mut without, index) = (scene.kernel(&chunks), grid.index(at) as u32);
    scene.edit(Edit::set(at, scene.torch));
    let mut with = scene.kernel(&chunks);
    queue.light_all(&mut grid);
    queue.place_lamp(&mut grid, index, TORCH);
    assert_same(&mut with, &chunks, &grid);
    queue.remove_lamp(&mut grid, index);
    assert!(grid.light[1..].iter().flatten().all(|&light| light == 0));

    let mut group = criterion.benchmark_group("light/torch");
    group.bench_function("farvox", |bench| bench.iter(|| [&mut with, &mut without].map(run)));
    group.bench_function("queue", |bench| {
        bench.iter(|| {
            (queue.place_lamp(&mut grid, index, TORCH), queue.remove_lamp(&mut grid, index))
        });
    });
    group.bench_function("voxel_light", |bench| {
        bench.iter(|| (peer::place_lamp(&mut grid, at, TORCH), peer::remove_lamp(&mut grid, at)));
    });
}

/// A roof of 24 × 24 blocks is put 12 over the ground.
fn roof(criterion: &mut Criterion) {
    let (mut scene, mut queue) = (Scene::new(Flat), Queue::default());
    let (min, max) = (ivec3(10, 12, 10), ivec3(33, 12, 33));
    let (chunks, mut open) = (relit(min, max), scene.grid(chunk(-1, -1, -1), ivec3(4, 3, 4)));
    let stone = scene.editor.blocks().find("stone").expect("the land has it");
    scene.edit(Edit::fill(min, max, stone));
    let mut kernel = scene.kernel(&chunks);
    let roof =
        Vec::from_iter((0..24 * 24).map(|n| open.index(min + ivec3(n / 24, 0, n % 24)) as u32));
    queue.light_all(&mut open);
    let mut closed = open.clone();
    queue.close_roof(&mut closed, &roof);
    assert_same(&mut kernel, &chunks, &closed);

    let mut group = criterion.benchmark_group("light/roof");
    group.bench_function("farvox", |bench| bench.iter(|| run(&mut kernel)));
    group.bench_function("queue", |bench| {
        bench.iter_batched_ref(
            || open.clone(),
            |grid| queue.close_roof(grid, &roof),
            BatchSize::PerIteration,
        );
    });
    group.bench_function("voxel_light", |bench| {
        bench.iter(|| peer::light_sky(&mut closed, min - 1, max + 1))
    });
}

fn main() {
    farvox_benches::keep_the_heap();
    let mut criterion = Criterion::default().configure_from_args();
    [surface, caves, torch, roof].into_iter().for_each(|case| case(&mut criterion));
    criterion.final_summary();
}
