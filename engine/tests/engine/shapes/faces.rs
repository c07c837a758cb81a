//! The faces of shapes, against a mesher that looks at one sixteenth at a time.

use std::collections::{HashMap, HashSet};

use farvox::{Level, QuadGroup, ShapedQuad, Simd, glam::Vec3};

use super::*;
use crate::{
    naive::{self, UnitFace},
    scenes::{AIR, STONE},
};

fn sixteenths(it: &ShapeBox) -> impl Iterator<Item = IVec3> + use<> {
    let [min, max] = [it.min(), it.max()].map(|corner| IVec3::from(corner.map(i32::from)));
    let row = move |(x, y)| (min.z..max.z).map(move |z| IVec3::new(x, y, z));
    (min.x..max.x).flat_map(move |x| (min.y..max.y).map(move |y| (x, y))).flat_map(row)
}

fn fills(block: &Block, cell: IVec3) -> bool {
    let holds = |it: &ShapeBox| {
        (0..3).all(|n| (i32::from(it.min()[n])..i32::from(it.max()[n])).contains(&cell[n]))
    };
    block.shape().is_some_and(|shape| shape.boxes().iter().any(holds))
}

/// Whether `block` is an opaque shape that covers all of that side.
fn closes(block: &Block, side: Face) -> bool {
    let [u, v] = side.plane_axes().map(|axis| IVec3::AXES[axis]);
    let cell = |n: i32| side.normal().max(IVec3::ZERO) * 15 + u * (n % 16) + v * (n / 16);
    block.shape().is_some_and(|shape| shape.kind() == BlockKind::Opaque)
        && (0..256).all(|n| fills(block, cell(n)))
}

/// Clusters of blocks, most of them on the border of the chunk.
fn clusters(rng: &mut Rng, blocks: &Blocks, count: usize) -> Scene {
    let mut names = Vec::from_iter(blocks.iter().map(|(_, block)| block.name()));
    names.dedup();
    let mut placed = HashMap::new();
    for _ in 0..count {
        let corner = IVec3::from([(); 3].map(|()| [-1, 30, rng.i32(0..30)][rng.usize(..3)]));
        let mut few = rng.choose_multiple(names.iter().copied(), 3);
        few.extend(["air", "block_0", ["slab", "stairs"][rng.usize(..2)]]);
        for n in 0..27 {
            let at = corner + IVec3::new(n / 9, n / 3 % 3, n % 3);
            placed.insert(at, random_state(rng, blocks, &few));
        }
    }
    Scene::new(|at| placed.get(&at).copied().unwrap_or(AIR))
}

/// The faces of the cubes: those of the same scene with no shapes, less those that shapes close.
fn cube_faces(scene: &Scene, blocks: &Blocks) -> Vec<UnitFace> {
    let block = |at| blocks.get(scene.get(at)).unwrap();
    let cube = |at| match block(at).shape() {
        Some(_) => blocks.liquid_in(scene.get(at)).unwrap_or(AIR),
        None => scene.get(at),
    };
    let mut faces = naive::faces(Level::FULL, blocks, |at| match cube(at) {
        id if blocks.get(id).unwrap().name() == "stream" => WATER,
        id => id,
    });
    faces.retain_mut(|(group, face, voxel, id, occlusion, _)| {
        let (face, at) = (Face::ALL[*face], IVec3::from(*voxel));
        let (front, kind) = (at + face.normal(), blocks.get(*id).unwrap().kind());
        *id = cube(at);
        let is_hidden = kind != BlockKind::Plant && closes(block(front), face.opposite());
        if is_hidden && matches!(kind, BlockKind::Opaque | BlockKind::Cutout) {
            (*group, *occlusion) = (6 + face.index(), [0; 4]);
            return !(0..32).contains(&front[face.axis()]);
        }
        !is_hidden && block(at).liquid_height() == 16 && !closes(block(at), face)
    });
    faces.sort_unstable();
    faces
}

/// The sixteenths whose faces `quad` covers, within its voxel.
fn cells_of(quad: ShapedQuad) -> impl Iterator<Item = IVec3> {
    let [low, .., high] =
        quad.corners().map(|it| ((it - quad.voxel().as_vec3()) * 16.0).as_ivec3());
    let normal = quad.face().normal();
    let ends = [low - normal.max(IVec3::ZERO), high - normal.min(IVec3::ZERO)];
    let [min, max] = ends.map(|corner| corner.to_array().map(|v| u8::try_from(v).unwrap()));
    sixteenths(&ShapeBox::new(min, max))
}

fn check_shapes(scene: &Scene, blocks: &Blocks, mesh: &Mesh) {
    let block = |at| blocks.get(scene.get(at)).unwrap();
    let is_cube =
        |at, kinds: &[_]| block(at).shape().is_none() && kinds.contains(&block(at).kind());
    let is_hidden = |at: IVec3, cell: IVec3, face: Face| {
        let (own, front) = (block(at), at + face.normal());
        let hides = block(front)
            .shape()
            .is_some_and(|it| it.kind() == BlockKind::Opaque || block(front).name() == own.name());
        let beyond = cell + face.normal();
        beyond & 15 != beyond
            && (is_cube(front, &[BlockKind::Opaque]) || hides && fills(block(front), beyond & 15))
    };
    let mut covered = HashSet::new();
    for group in QuadGroup::all().filter(|&group| group != QuadGroup::Liquid) {
        for &quad in mesh.shaped_group(group) {
            let (at, face) = (quad.voxel().as_ivec3(), quad.face());
            let kind = block(at).shape().unwrap().kind();
            let expected = match kind {
                _ if cells_of(quad).all(|cell| is_hidden(at, cell, face)) => QuadGroup::Cap(face),
                BlockKind::Cutout => QuadGroup::Cutout,
                BlockKind::Translucent => QuadGroup::Translucent,
                _ => QuadGroup::Opaque(face),
            };
            assert_eq!((group, quad.block()), (expected, scene.get(at)), "{quad:?}");
            let is_cap = group == QuadGroup::Cap(face);
            assert!(!is_cap || !(0..32).contains(&(at + face.normal())[face.axis()]), "{quad:?}");
            for cell in cells_of(quad) {
                assert!(fills(block(at), cell) && !fills(block(at), cell + face.normal()));
                assert!(covered.insert((at, cell, face)), "{quad:?} overlaps another");
            }
            if !is_cap && kind != BlockKind::Translucent {
                check_occlusion(quad, |at| is_cube(at, &[BlockKind::Opaque, BlockKind::Cutout]));
                let [low, high] = mesh.extent().map(|corner| corner.as_vec3());
                assert!(quad.corners().iter().all(|&corner| corner.clamp(low, high) == corner));
            }
        }
    }
    for (at, shape) in voxels().filter_map(|at| Some((at, block(at).shape()?))) {
        for (cell, face) in shape
            .boxes()
            .iter()
            .flat_map(sixteenths)
            .flat_map(|cell| Face::ALL.map(|face| (cell, face)))
        {
            if !fills(block(at), cell + face.normal()) && !covered.contains(&(at, cell, face)) {
                let on_border = !(0..32).contains(&(at + face.normal())[face.axis()]);
                let needs_cap = on_border && shape.kind() != BlockKind::Translucent;
                assert!(is_hidden(at, cell, face) && !needs_cap, "a hole in {at}: {cell} {face:?}");
            }
        }
    }
}

/// Each corner has the mean of the corners of the voxel's face, by its nearness to each.
fn check_occlusion(quad: ShapedQuad, shades: impl Fn(IVec3) -> bool) {
    let (at, face) = (quad.voxel().as_ivec3(), quad.face());
    let depth = (quad.corners()[0] - at.as_vec3())[face.axis()];
    let from_side = if face.is_positive() { 1.0 - depth } else { depth };
    let layer = if from_side < 0.25 { at + face.normal() } else { at };
    for (corner, occlusion) in quad.corners().into_iter().zip(quad.occlusion()) {
        let [u, v] = face.plane_axes().map(|axis| IVec3::AXES[axis]);
        let share =
            |way: IVec3| (corner - at.as_vec3() - Vec3::splat(0.5)).dot(way.as_vec3()) + 0.5;
        let parts = [(-u, -v), (u, -v), (-u, v), (u, v)].map(|(u, v)| {
            let [one, other, between] = [u, v, u + v].map(|way| u8::from(shades(layer + way)));
            f32::from(if one + other == 2 { 3 } else { one + other + between })
                * share(u)
                * share(v)
        });
        assert!((occlusion - parts.iter().sum::<f32>()).abs() < 1e-4, "{quad:?}");
    }
}

#[test]
fn shapes_and_the_cubes_beside_them_have_the_faces_that_can_be_seen_and_no_others() {
    let blocks = table();
    let mut meshers =
        Vec::from_iter(Simd::available().map(|it| Mesher::new().with_simd(it).with_shapes(true)));
    for seed in 0..16 {
        let scene = clusters(&mut Rng::with_seed(seed), &blocks, [1, 3, 25][seed as usize % 3]);
        let meshes = Vec::from_iter(meshers.iter_mut().map(|mesher| scene.mesh(mesher, &blocks)));
        assert!(meshes.iter().all(|mesh| *mesh == meshes[0]), "seed {seed}");
        let what = format!("seed {seed}");
        naive::assert_same(&naive::unmerge(&meshes[0]), &cube_faces(&scene, &blocks), &what);
        check_shapes(&scene, &blocks, &meshes[0]);
    }
}

#[test]
fn without_asking_a_mesh_has_only_cubes_and_sheets_and_no_hole() {
    let blocks = table();
    let scene = clusters(&mut Rng::with_seed(1), &blocks, 60);
    let stand_in = |at| match (scene.get(at), blocks.liquid_in(scene.get(at))) {
        (id, Some(_)) if blocks.get(id).unwrap().kind() == BlockKind::Plant => WATER,
        (id, _) => id,
    };
    let mesh = scene.mesh(&mut Mesher::new(), &blocks);
    assert_eq!(mesh.shaped_quads(), []);
    let without_streams =
        |faces: Vec<UnitFace>| Vec::from_iter(faces.into_iter().filter(|face| !face.5));
    let expected = without_streams(naive::faces(Level::FULL, &blocks, stand_in));
    naive::assert_same(&without_streams(naive::unmerge(&mesh)), &expected, "stand-ins");
}

#[test]
fn each_side_of_a_box_shows_its_own_texture_or_colour_and_a_later_box_wins() {
    let (mut blocks, red) = (Blocks::new(), [200, 1, 2]);
    let boxes = [
        ShapeBox::new([0; 3], [16, 8, 16]).with_texture(Face::PosY, Face::NegZ),
        ShapeBox::new([0; 3], [4, 8, 16]).with_colour(red),
    ];
    let id = blocks.add(Block::new("step", [0; 3]).with_shape(Shape::new(boxes).unwrap())).unwrap();
    let scene = Scene::new(|at| if at == IVec3::ONE { id } else { AIR });
    let mesh = scene.mesh(&mut Mesher::new().with_shapes(true), &blocks);
    let looks = |face| {
        let quads = mesh.shaped_group(QuadGroup::Opaque(face)).iter();
        Vec::from_iter(quads.map(|quad| (quad.corners()[3].x, quad.texture(), quad.colour())))
    };
    assert_eq!(looks(Face::PosY), [(1.25, None, Some(red)), (2.0, Some(Face::NegZ), None)]);
    assert_eq!(looks(Face::NegY), [(1.25, None, Some(red)), (2.0, Some(Face::NegY), None)]);
    for quad in mesh.shaped_quads() {
        let [a, b, c] = quad.triangles()[1].map(|corner| quad.corners()[corner]);
        assert_eq!(
            [(b - a).cross(c - a).normalize(), quad.normal()],
            [quad.face().normal().as_vec3(); 2]
        );
    }
}

#[test]
fn chunk_with_too_many_faces_draws_each_shape_as_the_box_around_it() {
    let mut blocks = scenes::blocks(2);
    let specks = (1..15).map(|n| ShapeBox::new([n; 3], [n + 1; 3]));
    let id =
        blocks.add(Block::new("specks", [0; 3]).with_shape(Shape::new(specks).unwrap())).unwrap();
    let mut mesher = Mesher::new().with_shapes(true);
    assert_eq!(Scene::new(|_| id).mesh(&mut mesher, &blocks).shaped_quads().len(), 6 << 15);
    let floor = Scene::new(|at| if at.y == 0 { id } else { STONE });
    assert_eq!(floor.mesh(&mut mesher, &blocks).shaped_quads().len(), (14 * 6) << 10);
}

#[test]
fn one_mesher_serves_tables_that_give_an_id_different_shapes() {
    let (mut rng, mut kept) = (Rng::with_seed(1), Mesher::new().with_shapes(true));
    let scene = Scene::new(|at| if at.y == 1 && at.x < 3 { STONE } else { AIR });
    for kind in [BlockKind::Opaque, BlockKind::Translucent, BlockKind::Liquid].repeat(4) {
        let (mut blocks, block) = (Blocks::new(), Block::new("a", [0; 3]).with_kind(kind));
        let block = match kind {
            BlockKind::Liquid => block.with_liquid_height(rng.u8(1..16)),
            _ => block.with_shape(random_shape(&mut rng).with_kind(kind)),
        };
        blocks.add(block).unwrap();
        let fresh = scene.mesh(&mut Mesher::new().with_shapes(true), &blocks);
        assert!(scene.mesh(&mut kept, &blocks) == fresh && !fresh.shaped_quads().is_empty());
    }
}
