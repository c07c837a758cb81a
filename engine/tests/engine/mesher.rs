//! The mesher against a naive one, and volumes against plain arrays.

use std::sync::LazyLock;

use farvox::{
    Area, Block, BlockId, BlockKind, Blocks, Bounds, Face, Generator, Level, Mesher, NodePos,
    QuadGroup, Simd, Survey, Volume, World,
    glam::{DVec3, IVec3, UVec3, Vec2, Vec3},
};
use fastrand::Rng;

use crate::{
    naive,
    rig::{Rig, level, pool},
    scenes::{self, AIR, GLASS, GRASS, LEAVES, STONE, WATER},
};

static BLOCKS: LazyLock<Blocks> = LazyLock::new(|| scenes::blocks(6_000));

/// Overlapping boxes and specks of the first `kinds` blocks, with y running fastest, then z.
fn clutter(rng: &mut Rng, size: usize, kinds: u16) -> Vec<BlockId> {
    let mut voxels = vec![AIR; size.pow(3)];
    for _ in 0..rng.usize(1..40) {
        let block = BlockId::new(rng.u16(..kinds));
        let [xs, ys, zs] = [(); 3].map(|()| {
            let start = rng.usize(..size + 8).saturating_sub(8);
            start..(start + rng.usize(1..size + 8)).min(size)
        });
        for (x, z) in xs.flat_map(|x| zs.clone().map(move |z| (x, z))) {
            voxels[(x * size + z) * size..][ys.clone()].fill(block);
        }
    }
    for _ in 0..[0, 30, 3_000, 60_000][rng.usize(..4)] {
        voxels[rng.usize(..size.pow(3))] = BlockId::new(rng.u16(..kinds));
    }
    voxels
}

fn check(voxels: &[BlockId], level: Level, meshers: &mut [(Simd, Mesher)], what: &str) -> usize {
    let blocks = &*BLOCKS;
    let at = |voxel: IVec3| voxels[(voxel + 1).dot(IVec3::new(34 * 34, 1, 34)) as usize];
    let expected = naive::faces(level, blocks, at);
    let meshes = meshers.iter_mut().map(|(simd, mesher)| {
        let mut volume = Volume::padded(NodePos::new(level, IVec3::ZERO)).with_simd(*simd);
        volume.load(voxels);
        mesher.mesh(&volume, blocks)
    });
    let meshes: Vec<_> = meshes.collect();
    assert!(meshes.iter().all(|mesh| *mesh == meshes[0]), "{what}: instruction sets disagree");
    naive::assert_same(&naive::unmerge(&meshes[0]), &expected, what);
    let [low, high] = meshes[0].extent().map(|corner| corner.as_vec3());
    let exposed = QuadGroup::all().filter(|group| !matches!(group, QuadGroup::Cap(_)));
    let mut corners =
        exposed.flat_map(|group| meshes[0].group(group)).flat_map(|quad| quad.corners());
    assert!(corners.all(|corner| corner.clamp(low, high) == corner), "{what}: outside the extent");
    meshes[0].quads().len()
}

fn meshers() -> Vec<(Simd, Mesher)> {
    Simd::available().map(|simd| (simd, Mesher::new().with_simd(simd))).collect()
}

fn scene(block_at: impl Fn(IVec3) -> BlockId) -> Vec<BlockId> {
    (0..34 * 34 * 34).map(|i| block_at(IVec3::new(i / 34 / 34, i % 34, i / 34 % 34) - 1)).collect()
}

#[test]
fn quads_cover_exactly_the_faces_that_a_naive_mesher_finds() {
    let mut meshers = meshers();
    for seed in 0..120 {
        let mut rng = Rng::with_seed(seed);
        let kinds = [2, 3, 6, 7, 13, 25, 40, 100, 256, 600, 6_000][seed as usize % 11];
        let level = Level::new(rng.u8(..2)).unwrap();
        check(&clutter(&mut rng, 34, kinds), level, &mut meshers, &format!("seed {seed}"));
    }
}

#[test]
fn dividers_part_every_pair_of_materials_but_liquids_of_one_colour() {
    let mut meshers = meshers();
    // Every sixth block is a liquid, and they take two colours in turn.
    let liquids = [3, 15, 27, 9, 21].map(BlockId::new);
    let one_colour = scene(|voxel| liquids[voxel.element_sum().rem_euclid(3) as usize]);
    assert_eq!(check(&one_colour, Level::FULL, &mut meshers, "one colour"), 0);
    for seed in 0..12 {
        let mut rng = Rng::with_seed(seed);
        let panes = (0..rng.u16(..10)).map(|n| BlockId::new(5 + 6 * n));
        let mut kinds: Vec<_> = panes.chain(liquids).chain([AIR, STONE, BlockId::new(6)]).collect();
        rng.shuffle(&mut kinds);
        let mut voxels = clutter(&mut rng, 34, kinds.len() as u16);
        voxels.iter_mut().for_each(|voxel| *voxel = kinds[usize::from(voxel.index())]);
        check(&voxels, level(seed as u8 % 2), &mut meshers, &format!("seed {seed}"));
    }
}

#[test]
fn a_checkerboard_has_a_quad_for_every_face() {
    let voxels = scene(|voxel| if voxel.element_sum() & 1 == 0 { STONE } else { AIR });
    assert_eq!(check(&voxels, Level::FULL, &mut meshers(), "checkerboard"), 6 * 32 * 32 * 16);
}

#[test]
fn flat_surfaces_merge_into_one_quad_each() {
    let mut meshers = meshers();
    for block in [STONE, WATER, LEAVES, GLASS] {
        for (low, high) in [(0, 31), (3, 20), (7, 7)] {
            let inside = |voxel: IVec3| voxel.min_element() >= low && voxel.max_element() <= high;
            let voxels = scene(|voxel| if inside(voxel) { block } else { AIR });
            assert_eq!(check(&voxels, Level::FULL, &mut meshers, "cube"), 6);
        }
    }
    assert_eq!(check(&scene(|_| GRASS), Level::FULL, &mut meshers, "buried"), 6);
    assert_eq!(check(&scene(|_| WATER), Level::FULL, &mut meshers, "deep sea"), 0);
}

#[test]
fn corners_span_the_quad_and_face_outward() {
    let mut volume = Volume::padded(NodePos::default());
    let (low, high) = (IVec3::new(1, 2, 3), IVec3::new(5, 8, 12));
    volume.fill_with(|at| if at.clamp(low, high - 1) == at { STONE } else { AIR });
    let mesh = Mesher::new().mesh(&volume, &scenes::blocks(2));
    for face in Face::ALL {
        let [first, u, v, last] =
            mesh.group(QuadGroup::Opaque(face))[0].corners().map(|c| c.as_ivec3());
        let on_axis = UVec3::AXES[face.axis()].cmpeq(UVec3::ONE);
        let plane = if face.is_positive() { high } else { low };
        assert_eq!([first, last], [low, high].map(|corner| IVec3::select(on_axis, plane, corner)));
        assert_eq!((u - first).cross(v - first).signum(), face.normal().abs());
    }
}

#[test]
fn every_quad_has_its_triangles_and_its_texture_the_right_way_round() {
    let mut volume = Volume::padded(NodePos::default());
    volume.fill_with(|at| {
        BlockId::new(if at.y == 5 && at.z == 7 { at.x.clamp(0, 12) as u16 } else { 0 })
    });
    let mesh = Mesher::new().mesh(&volume, &BLOCKS);
    for quad in mesh.quads() {
        let (corners, coords, normal) = (quad.corners(), quad.texture_coords(), quad.normal());
        for [a, b, c] in quad.triangles() {
            let wound = (corners[b] - corners[a]).cross(corners[c] - corners[a]).normalize();
            assert!(wound.abs_diff_eq(normal, 1e-6), "{quad:?}");
        }
        let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z * normal.y };
        for n in 1..4 {
            let way = corners[n] - corners[0];
            let right = way.dot(up.cross(normal)) * normal.abs().max_element();
            let expected = Vec2::new(right, -way.dot(up));
            assert!((coords[n] - coords[0]).abs_diff_eq(expected, 1e-5), "{quad:?}");
        }
    }
    let plant = mesh.group(QuadGroup::Plant).iter().filter(|quad| quad.voxel().x == 6);
    let diagonals = plant.map(|quad| [0, 3].map(|n| quad.corners()[n].as_ivec3().to_array()));
    assert_eq!(Vec::from_iter(diagonals), [[[6, 5, 7], [7, 6, 8]], [[6, 5, 8], [7, 6, 7]]]);
}

#[test]
fn the_most_sheets_and_dividers_that_a_node_can_have_are_meshed() {
    let mut meshers = meshers();
    let plants = scene(|_| BlockId::new(6));
    assert_eq!(check(&plants, Level::FULL, &mut meshers, "plants"), 2 * 32 * 32 * 32);
    assert_eq!(check(&plants, level(1), &mut meshers, "far plants"), 0);
    let panes = scene(|voxel| BlockId::new([5, 11][voxel.element_sum() as usize & 1]));
    assert_eq!(check(&panes, Level::FULL, &mut meshers, "panes"), 6 * 32 * 32 * 32);
}

/// A cube of this many kinds of block at random, across the corner of eight chunks.
#[derive(Clone, Copy)]
struct Jumble(u16);

impl Jumble {
    fn block(self, at: IVec3) -> BlockId {
        let mut rng = Rng::with_seed(at.dot(IVec3::new(1, 100, 10_000)) as u64);
        BlockId::new(if at.abs().max_element() < 16 { rng.u16(..self.0) } else { 0 })
    }
}

impl Generator for Jumble {
    fn blocks(&self) -> Blocks {
        BLOCKS.clone()
    }

    fn survey(&self, _: Area) -> Box<dyn Survey> {
        Box::new(*self)
    }
}

impl Survey for Jumble {
    fn bounds(&self, _: Area) -> Bounds {
        Bounds::UNKNOWN.solid_below(-16, AIR).air_from(16)
    }

    fn fill(&self, volume: &mut Volume) {
        volume.fill_with(|at| self.block(at));
    }
}

#[test]
fn chunks_of_few_and_of_thousands_of_blocks_agree_with_their_neighbours() {
    let pool = pool(2);
    for land in [Jumble(13), Jumble(60), Jumble(6_000)] {
        let world = World::builder(land).radius(1).levels(0);
        let picture = Rig::new(world, &pool).settle(DVec3::ZERO).picture();
        assert_eq!(picture.len(), 8);
        for (node, (mesh, _)) in &picture {
            let expected =
                naive::faces(Level::FULL, &BLOCKS, |at| land.block(node.min_voxel() + at));
            naive::assert_same(&naive::unmerge(mesh), &expected, &node.to_string());
        }
    }
}

#[test]
fn a_coarse_sea_lies_at_its_sea_level_and_a_lake_far_from_that_stays() {
    for (sea, index) in
        [63, -5, 1_000_001].into_iter().flat_map(|sea| (1..=8).map(move |n| (sea, n)))
    {
        let mut blocks = Blocks::new();
        let water = Block::new("water", [0; 3]).with_kind(BlockKind::Liquid).with_sea_level(sea);
        let (water, size) = (blocks.add(water).unwrap(), 1 << index);
        // A generator may round the sea down or up.
        for (top, moves) in [(0, true), (1, true), (-1, false), (2, false)] {
            let top = top + (sea >> index);
            let node = NodePos::containing(level(index), IVec3::Y * (top - 1) * size);
            let mut volume = Volume::padded(node);
            volume.fill_with(|at| if at.y < top && at.x < 9 { water } else { AIR });
            let mesh = Mesher::new().mesh(&volume, &blocks);
            assert_eq!(mesh.quads().len(), 2, "a top and a side");
            for quad in mesh.quads() {
                let y = quad.corners()[3].y;
                let height = f64::from(node.min_block().y) + f64::from(y) * f64::from(size);
                assert_eq!(height, f64::from(if moves { sea } else { top * size }), "{quad:?}");
                assert!(y <= mesh.extent()[1].y as f32 && quad.occlusion() == [0; 4]);
            }
        }
    }
}

#[test]
fn a_volume_reads_back_what_was_written() {
    for (seed, simd) in (0..28).flat_map(|seed| Simd::available().map(move |simd| (seed, simd))) {
        let mut rng = Rng::with_seed(seed);
        let make = [Volume::new, Volume::padded][seed as usize % 2];
        let mut volume = make(NodePos::default()).with_simd(simd);
        let (size, kinds) = (volume.size(), [4, 16, 32, 100, 255, 700, 32_000][seed as usize % 7]);
        let mut model = clutter(&mut rng, size, kinds);
        volume.load(&model);
        for _ in 0..20 {
            let (x, z, bits) = (rng.usize(..size), rng.usize(..size), rng.u64(..));
            let block = BlockId::new(rng.u16(..2 * kinds));
            if rng.bool() {
                volume.paint_column(x, z, bits, block);
            } else {
                let mut mask = [[0; 34]; 34];
                mask[x][z] = bits;
                volume.paint(block, &mask);
            }
            (0..size)
                .filter(|y| bits >> y & 1 == 1)
                .for_each(|y| model[(x * size + z) * size + y] = block);
        }
        for (i, &block) in model.iter().enumerate() {
            assert_eq!(
                volume.get(i / size / size, i % size, i / size % size),
                block,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_volume_loads_as_many_kinds_as_fit_in_a_byte_and_one_more() {
    for kinds in [16, 17, 254, 255, 256, 257] {
        let block = |i: usize| BlockId::new((i / 97 % kinds * 251) as u16);
        for mut volume in [Volume::new, Volume::padded].map(|make| make(NodePos::default())) {
            let size = volume.size();
            volume.load(&Vec::from_iter((0..size.pow(3)).map(block)));
            let read = |i| volume.get(i / size / size, i % size, i / size % size);
            assert!((0..size.pow(3)).all(|i| read(i) == block(i)), "{kinds} kinds");
        }
    }
}

#[test]
fn one_block_with_any_id_is_loaded_as_itself() {
    for id in [15, 16, 31, 32, 127, 128, 255, 256, 257, 32_768, 65_535] {
        for at in [0, 20_000, 34 * 34 * 34 - 1] {
            let mut voxels = vec![STONE; 34 * 34 * 34];
            voxels[at] = BlockId::new(id);
            let mut volume = Volume::padded(NodePos::default());
            volume.load(&voxels);
            assert_eq!(
                [volume.get(at / 34 / 34, at % 34, at / 34 % 34), volume.get(1, 1, 1)],
                [voxels[at], STONE]
            );
        }
    }
}
