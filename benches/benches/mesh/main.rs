//! Padded voxels in, quads out. Every contender starts from a plain array of the same chunks, and
//! the faces that it covers are checked against a plain count. Ours also works out corner occlusion
//! and caps, which the peers do not.
//!
//! Every block is opaque, except in `many_kinds`. There the contenders differ on the faces between
//! two blocks that can be seen through, because neither peer tells liquids from glass:
//!
//! | Contender | Has a face between two such blocks |
//! |---|---|
//! | `farvox` | if they differ, except a liquid's against glass or a liquid of its own colour |
//! | `binary_greedy_meshing` | if they differ |
//! | `block_mesh` | never |

mod village;

use std::{hint::black_box, time::Duration};

use criterion::{Criterion, Throughput};
use farvox::{
    Area, Block, BlockId, BlockKind, Blocks, Face, Generator, Level, Mesh, Mesher, NodePos, Probe,
    QuadGroup, Simd, Volume, glam::IVec3,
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

/// The ids of `many_kinds`. Those that can be seen through come last, so that a peer can find them
/// with one comparison.
mod ids {
    use std::ops::Range;

    pub const ROCKS: Range<u16> = 1..17;
    pub const ORES: Range<u16> = 17..41;
    pub const GLASSES: Range<u16> = 41..45;
    /// Still water, then two kinds of flowing water of its colour.
    pub const WATERS: Range<u16> = 45..48;
    pub const LAVA: u16 = 48;
}

fn many_blocks() -> Blocks {
    let mut blocks = Blocks::new();
    for id in 1..=ids::LAVA {
        let (kind, shade) = match id {
            _ if ids::GLASSES.contains(&id) => (BlockKind::Translucent, id),
            _ if ids::WATERS.contains(&id) => (BlockKind::Liquid, ids::WATERS.start),
            ids::LAVA => (BlockKind::Liquid, id),
            _ => (BlockKind::Opaque, id),
        };
        let block = Block::new(format!("block_{id}"), [shade as u8; 3]).with_kind(kind);
        blocks.add(block).expect("the names are distinct");
    }
    blocks
}

/// Caves in strata of rock with specks of ore, part flooded with water and lava, and with lumps of
/// glass. Each chunk has at least three dozen kinds of block.
fn many_kinds() -> Vec<Chunk> {
    let (hollows, folds) = (Noise::new(1, 16, &[1.0, 0.5]), Noise::new(2, 32, &[1.0]));
    // Each cube of 2^`shift` blocks has a roll of its own.
    let roll = |at: IVec3, shift: i32| {
        let seed = (at >> shift).as_i64vec3().dot([1 << 32, 1 << 16, 1].into());
        fastrand::Rng::with_seed(seed as u64 ^ (shift as u64) << 60)
    };
    let chunks = chunks(CHUNKS, |at| {
        let (mut speck, mut lump) = (roll(at, 1), roll(at, 2));
        if hollows.sample_3d(at) <= 0.1 {
            let stratum = (at.y + (8.0 * folds.sample_3d(at)) as i32).div_euclid(4) + (at.x >> 4);
            let rock = ids::ROCKS.start + stratum.rem_euclid(ids::ROCKS.len() as i32) as u16;
            return if speck.u8(..32) == 0 { speck.u16(ids::ORES) } else { rock };
        }
        match at.y {
            _ if lump.u8(..16) == 0 => lump.u16(ids::GLASSES),
            ..3 => ids::LAVA,
            3..13 => ids::WATERS.start,
            13..15 => lump.u16(ids::WATERS),
            _ => 0,
        }
    });
    let kinds = |chunk: &Chunk| chunk.iter().fold(0_u64, |seen, id| seen | 1 << id.index());
    assert!(chunks.iter().all(|chunk| kinds(chunk).count_ones() >= 36));
    chunks
}

/// The terrain's blocks, all made opaque.
fn opaque_blocks() -> Blocks {
    let mut blocks = Blocks::new();
    for (_, block) in farvox_worldgen::blocks().iter().skip(1) {
        blocks.add(Block::new(block.name(), [0; 3])).expect("the names are distinct");
    }
    blocks
}

fn is_see_through(block: &Block) -> bool {
    matches!(block.kind(), BlockKind::Translucent | BlockKind::Liquid)
}

/// Counts the faces of `chunk` one at a time. `has_face` decides between a block that can be seen
/// through and a different one in front of it.
fn count_faces(chunk: &Chunk, blocks: &Blocks, has_face: impl Fn(&Block, &Block) -> bool) -> u32 {
    let id = |at: IVec3| chunk[(at + 1).dot(IVec3::new(34 * 34, 1, 34)) as usize];
    let block = |id| blocks.get(id).expect("the chunk's blocks are in the table");
    let is_shown = |own: BlockId, ahead: BlockId| {
        own != BlockId::AIR
            && own != ahead
            && (ahead == BlockId::AIR
                || is_see_through(block(ahead))
                    && (!is_see_through(block(own)) || has_face(block(own), block(ahead))))
    };
    let voxels = (0..32 * 32 * 32).map(|i| IVec3::new(i / 1024, i % 32, i / 32 % 32));
    let faces =
        voxels.flat_map(|at| Face::ALL.map(|face| is_shown(id(at), id(at + face.normal()))));
    faces.map(u32::from).sum()
}

struct Ours {
    blocks: Blocks,
    volume: Volume,
    mesher: Mesher,
}

impl Ours {
    fn new(blocks: Blocks) -> Self {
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
    /// The highest opaque id, if there are blocks after it that can be seen through.
    last_opaque: Option<u16>,
}

impl Binary {
    fn new(blocks: &Blocks) -> Self {
        let first_see_through = blocks.iter().find(|(_, block)| is_see_through(block));
        let [opaque, transparent] = [(); 2].map(|()| vec![0; PADDED * PADDED]);
        Self {
            simd: Simd::detect(),
            mesher: binary_greedy_meshing::Mesher::new(),
            opaque,
            transparent,
            last_opaque: first_see_through.map(|(id, _)| id.index() - 1),
        }
    }

    /// The crate's own mask loop is several times slower than this one.
    fn mesh(&mut self, chunk: &Chunk) -> &[Vec<binary_greedy_meshing::Quad>; 6] {
        let ids: &[u16] = bytemuck::cast_slice(chunk);
        self.simd.run(
            #[inline(always)]
            || {
                let columns = ids.as_chunks::<PADDED>().0;
                for (mask, column) in self.opaque.iter_mut().zip(columns) {
                    *mask = bits_above(column, 0);
                }
                if let Some(last_opaque) = self.last_opaque {
                    let masks = self.opaque.iter_mut().zip(&mut self.transparent);
                    for ((opaque, transparent), column) in masks.zip(columns) {
                        *transparent = bits_above(column, last_opaque);
                        *opaque &= !*transparent;
                    }
                }
                self.mesher.clear();
                self.mesher.fast_mesh(ids, &self.opaque, &self.transparent);
            },
        );
        &self.mesher.quads
    }
}

/// The voxels of a column whose id is above `floor`. All ids are under 128.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn bits_above(column: &[u16; PADDED], floor: u16) -> u64 {
    use std::arch::x86_64::{
        __m128i, _mm_cmpgt_epi8, _mm_movemask_epi8, _mm_packs_epi16, _mm_set1_epi8,
    };
    let sixteen = |from: usize| {
        let [low, high]: [__m128i; 2] =
            bytemuck::pod_read_unaligned(bytemuck::cast_slice(&column[from..from + 16]));
        // SAFETY: every x86-64 processor has SSE2.
        let above = unsafe {
            _mm_movemask_epi8(_mm_cmpgt_epi8(
                _mm_packs_epi16(low, high),
                _mm_set1_epi8(floor as i8),
            ))
        };
        u64::from(above as u16) << from
    };
    let one = |y: usize| u64::from(column[y] > floor) << y;
    sixteen(0) | sixteen(16) | one(32) | one(33)
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn bits_above(column: &[u16; PADDED], floor: u16) -> u64 {
    column.iter().enumerate().fold(0, |bits, (y, &id)| bits | u64::from(id > floor) << y)
}

fn case(criterion: &mut Criterion, name: &str, blocks: &Blocks, chunks: &[Chunk]) {
    let byte = |&id: &BlockId| Byte::new(id, blocks.get(id).is_some_and(is_see_through));
    let byte_chunks: Vec<Vec<_>> =
        chunks.iter().map(|chunk| chunk.iter().map(byte).collect()).collect();
    let (mut ours, mut binary) = (Ours::new(blocks.clone()), Binary::new(blocks));
    let mut block_mesh = BlockMesh::default();

    let our_rule = |own: &Block, ahead: &Block| {
        own.kind() == BlockKind::Translucent
            || ahead.kind() == BlockKind::Liquid
                && own.colour(Face::PosY) != ahead.colour(Face::PosY)
    };
    for (chunk, bytes) in chunks.iter().zip(&byte_chunks) {
        let mesh = ours.mesh(chunk);
        let exposed = QuadGroup::all().filter(|group| !matches!(group, QuadGroup::Cap(_)));
        let areas =
            exposed.flat_map(|group| mesh.group(group)).map(|quad| quad.size()[0] * quad.size()[1]);
        assert_eq!(areas.sum::<u32>(), count_faces(chunk, blocks, our_rule));
        let areas =
            binary.mesh(chunk).iter().flatten().map(|quad| (quad.width() * quad.height()) as u32);
        assert_eq!(areas.sum::<u32>(), count_faces(chunk, blocks, |_, _| true));
        let areas =
            block_mesh.mesh(bytes).groups.iter().flatten().map(|quad| quad.width * quad.height);
        assert_eq!(areas.sum::<u32>(), count_faces(chunk, blocks, |_, _| false));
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
    let opaque = opaque_blocks();
    case(criterion, "surface", &opaque, &surface());
    case(criterion, "caves", &opaque, &caves());
    case(criterion, "checkerboard", &opaque, &checkerboard());
    case(criterion, "many_kinds", &many_blocks(), &many_kinds());
    village::shapes(criterion);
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
