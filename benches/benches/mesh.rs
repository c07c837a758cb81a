//! Padded voxels in, quads out. Every contender starts from a plain array of the same chunks, with
//! every block opaque, and is checked to cover the same number of faces. Ours also works out corner
//! occlusion and caps, which the peers do not.

use std::{hint::black_box, time::Duration};

use criterion::{Criterion, Throughput};
use farvox::{
    Area, Block, BlockId, Blocks, Generator, Level, Mesh, Mesher, NodePos, Probe, QuadGroup, Simd,
    Volume, glam::IVec3,
};
use farvox_benches::{BlockMesh, Byte, PADDED, dense};
use farvox_worldgen::{Noise, Terrain};

/// Enough distinct chunks that no branch predictor learns them.
const CHUNKS: i32 = 128;

type Chunk = Vec<BlockId>;

/// The chunks at the top of the terrain, on a grid 200 blocks apart around the spawns of two seeds.
fn surface() -> Vec<Chunk> {
    let around_spawn = |seed| {
        let terrain = Terrain::new(seed);
        let (spawn, mut probe) =
            (terrain.spawn().position().as_ivec3(), Probe::new(terrain.clone()));
        (0..CHUNKS / 2).map(move |n| {
            let at = spawn + IVec3::new(n / 8 - 4, 0, n % 8 - 4) * 200;
            let top = probe.top(at.x, at.z).unwrap().expect("terrain has ground everywhere");
            let mut volume = Volume::padded(NodePos::containing(Level::FULL, at.with_y(top)));
            terrain.survey(Area::under(volume.node()).padded()).fill(&mut volume);
            dense(&volume)
        })
    };
    [1, 2].into_iter().flat_map(around_spawn).collect()
}

fn chunks(count: i32, block_at: impl Fn(IVec3) -> u16) -> Vec<Chunk> {
    let chunk = |n| {
        let mut volume = Volume::padded(NodePos::new(Level::FULL, IVec3::new(n, 0, 0)));
        volume.fill_with(|at| BlockId::new(block_at(at)));
        dense(&volume)
    };
    (0..count).map(chunk).collect()
}

/// Two kinds of rock, about a third of which is hollow.
fn caves() -> Vec<Chunk> {
    let (hollows, veins) = (Noise::new(1, 16, &[1.0, 0.5]), Noise::new(2, 32, &[1.0]));
    chunks(CHUNKS, |at| {
        if hollows.sample_3d(at) > 0.1 { 0 } else { 1 + u16::from(veins.sample_3d(at) > 0.1) }
    })
}

fn checkerboard() -> Vec<Chunk> {
    chunks(4, |at| ((at.element_sum() + (at.x >> 6)) & 1) as u16)
}

struct Ours {
    blocks: Blocks,
    volume: Volume,
    mesher: Mesher,
}

impl Ours {
    fn new() -> Self {
        let mut blocks = Blocks::new();
        for (_, block) in farvox_worldgen::blocks().iter().skip(1) {
            blocks.add(Block::new(block.name(), [0; 3])).expect("the names are distinct");
        }
        Self { blocks, volume: Volume::padded(NodePos::default()), mesher: Mesher::new() }
    }

    fn mesh(&mut self, chunk: &Chunk) -> Mesh {
        self.volume.load(chunk);
        self.mesher.mesh(&self.volume, &self.blocks)
    }
}

struct Binary {
    simd: Simd,
    mesher: binary_greedy_meshing::Mesher<32>,
    opaque: Vec<u64>,
    transparent: Vec<u64>,
}

impl Binary {
    fn new() -> Self {
        let [opaque, transparent] = [(); 2].map(|()| vec![0; PADDED * PADDED]);
        Self {
            simd: Simd::detect(),
            mesher: binary_greedy_meshing::Mesher::new(),
            opaque,
            transparent,
        }
    }

    /// The crate's own mask loop is several times slower than this one.
    fn mesh(&mut self, chunk: &Chunk) -> &[Vec<binary_greedy_meshing::Quad>; 6] {
        let ids: &[u16] = bytemuck::cast_slice(chunk);
        self.simd.run(
            #[inline(always)]
            || {
                for (mask, column) in self.opaque.iter_mut().zip(ids.as_chunks::<PADDED>().0) {
                    *mask = solid_bits(column);
                }
                self.mesher.clear();
                self.mesher.fast_mesh(ids, &self.opaque, &self.transparent);
            },
        );
        &self.mesher.quads
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn solid_bits(column: &[u16; PADDED]) -> u64 {
    use std::arch::x86_64::{
        __m128i, _mm_cmpeq_epi8, _mm_movemask_epi8, _mm_packs_epi16, _mm_setzero_si128,
    };
    let sixteen = |from: usize| {
        let [low, high]: [__m128i; 2] =
            bytemuck::pod_read_unaligned(bytemuck::cast_slice(&column[from..from + 16]));
        // SAFETY: every x86-64 processor has SSE2.
        let air = unsafe {
            _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_packs_epi16(low, high), _mm_setzero_si128()))
        };
        u64::from(!air as u16) << from
    };
    sixteen(0) | sixteen(16) | u64::from(column[32] != 0) << 32 | u64::from(column[33] != 0) << 33
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn solid_bits(column: &[u16; PADDED]) -> u64 {
    column.iter().enumerate().fold(0, |bits, (y, &id)| bits | u64::from(id != 0) << y)
}

fn case(criterion: &mut Criterion, name: &str, chunks: &[Chunk]) {
    let bytes =
        |chunk: &Chunk| chunk.iter().map(|&block| Byte::new(block, false)).collect::<Vec<_>>();
    let byte_chunks: Vec<_> = chunks.iter().map(bytes).collect();
    let (mut ours, mut binary, mut block_mesh) = (Ours::new(), Binary::new(), BlockMesh::default());

    for (chunk, bytes) in chunks.iter().zip(&byte_chunks) {
        let mesh = ours.mesh(chunk);
        let exposed = QuadGroup::all().filter(|group| !matches!(group, QuadGroup::Cap(_)));
        let faces: u32 = exposed
            .flat_map(|group| mesh.group(group))
            .map(|quad| quad.size()[0] * quad.size()[1])
            .sum();
        let areas =
            binary.mesh(chunk).iter().flatten().map(|quad| (quad.width() * quad.height()) as u32);
        assert_eq!(areas.sum::<u32>(), faces);
        let areas =
            block_mesh.mesh(bytes).groups.iter().flatten().map(|quad| quad.width * quad.height);
        assert_eq!(areas.sum::<u32>(), faces);
    }

    let mut group = criterion.benchmark_group(format!("mesh/{name}"));
    group.throughput(Throughput::Elements(chunks.len() as u64)).sample_size(30);
    group.bench_function("farvox", |bench| {
        bench.iter(|| chunks.iter().for_each(|chunk| _ = black_box(ours.mesh(chunk))));
    });
    group.bench_function("binary_greedy_meshing", |bench| {
        bench.iter(|| chunks.iter().for_each(|chunk| _ = black_box(binary.mesh(chunk))));
    });
    group.bench_function("block_mesh", |bench| {
        bench.iter(|| byte_chunks.iter().for_each(|chunk| _ = black_box(block_mesh.mesh(chunk))));
    });
}

fn mesh(criterion: &mut Criterion) {
    case(criterion, "surface", &surface());
    case(criterion, "caves", &caves());
    case(criterion, "checkerboard", &checkerboard());
}

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .nresamples(2000)
        .configure_from_args();
    mesh(&mut criterion);
    criterion.final_summary();
}
