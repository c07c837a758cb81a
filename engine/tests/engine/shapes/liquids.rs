//! Liquids with levels, and waterlogged blocks.

use std::collections::HashMap;

use farvox::{Level, QuadGroup, glam::Vec3};

use super::*;
use crate::scenes::{AIR, STONE};

/// The corners of each face of the liquids, with those of cubes cut up into single voxels.
fn unit_faces(mesh: &Mesh) -> Vec<[Vec3; 4]> {
    let cubes = crate::naive::unmerge(mesh).into_iter().filter(|face| face.0 == 15);
    let cubes = cubes.map(|(_, face, voxel, ..)| {
        let face = Face::ALL[face];
        let first = (IVec3::from(voxel) + face.normal().max(IVec3::ZERO)).as_vec3();
        let [u, v] = face.plane_axes().map(|axis| Vec3::AXES[axis]);
        [first, first + u, first + v, first + u + v]
    });
    cubes.chain(mesh.shaped_group(QuadGroup::Liquid).iter().map(|quad| quad.corners())).collect()
}

#[test]
fn surface_of_any_body_of_liquid_has_no_gap() {
    let (blocks, mut mesher) = (table(), Mesher::new().with_shapes(true));
    for seed in 0..20 {
        let mut rng = Rng::with_seed(seed);
        let names =
            ["air", "stream", "stream", ["air", "block_2", "stream", "fence"][seed as usize % 4]];
        let size = IVec3::new(12, 1 + seed as i32 % 3, 12);
        let scene = Scene::new(|at| {
            let is_inside = at.clamp(IVec3::ZERO, size - 1) == at;
            if is_inside { random_state(&mut rng, &blocks, &names) } else { AIR }
        });
        let mesh = scene.mesh(&mut mesher, &blocks);
        assert!(mesh.shaped_group(QuadGroup::Liquid).len() > 50);
        // In a closed surface, the faces at each edge come in pairs.
        let mut edges = HashMap::<_, u32>::new();
        for corners in unit_faces(&mesh) {
            for ends in [[0, 1], [1, 3], [3, 2], [2, 0]] {
                let mut ends = ends.map(|end| (corners[end] * 256.0).as_ivec3().to_array());
                ends.sort_unstable();
                *edges.entry(ends).or_default() += 1;
            }
        }
        assert_eq!(edges.iter().find(|edge| edge.1 % 2 == 1), None, "seed {seed}");
    }
}

#[test]
fn stream_slopes_down_from_its_source_and_meets_its_neighbour_in_the_next_chunk() {
    let (blocks, mut mesher) = (table(), Mesher::new().with_shapes(true));
    let level = |n: i32| blocks.find(&format!("stream[level={n}]")).unwrap();
    let mut heights = Vec::new();
    for shift in [0, 32] {
        let scene = Scene::new(|at| match (at.x + shift - 28, at.y) {
            (n @ 0..8, 5) if at.z == 5 => level(n),
            (_, ..=5) => STONE,
            _ => AIR,
        });
        for quad in scene.mesh(&mut mesher, &blocks).shaped_quads() {
            let [near, _, far, _] = quad.corners();
            assert!(quad.face() == Face::PosY && quad.normal().x > 0.0, "{quad:?}");
            heights.push([near, far].map(|corner| (corner.y - 5.0) * 16.0));
        }
    }
    let corners = [16.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 2.0];
    assert_eq!(heights, corners.windows(2).collect::<Vec<_>>());
}

#[test]
fn waterlogged_blocks_and_other_tints_leave_a_pond_level_and_undivided() {
    let mut blocks = table();
    let water = blocks.get(WATER).unwrap().clone();
    let weed = Block::new("weed", [1, 99, 1]).with_kind(BlockKind::Plant).with_liquid(&water);
    let murky = water.clone().with_colour([50; 3]).with_tint([50; 3]);
    let [weed, murky] = [weed, murky].map(|block| blocks.add(block).unwrap());
    let fence = blocks.find("fence[waterlogged=true]").unwrap();
    let scene = Scene::new(|at| match at.to_array() {
        [_, ..0, _] => STONE,
        [3, 0..2, 3] => weed,
        [5, 0..2, 5] => fence,
        [20..33, 0..2, _] => murky,
        [_, 0..2, _] => WATER,
        _ => AIR,
    });
    let mut volume = Volume::padded(NodePos::new(Level::new(1).unwrap(), IVec3::ZERO));
    volume.load(&scene.0);
    let mut mesher = Mesher::new().with_shapes(true);
    let (near, far) = (scene.mesh(&mut mesher, &blocks), mesher.mesh(&volume, &blocks));
    for mesh in [&near, &far] {
        let quads = mesh.group(QuadGroup::Liquid);
        assert!(
            quads
                .iter()
                .all(|quad| quad.face() == Face::PosY && [WATER, murky].contains(&quad.block()))
        );
        assert_eq!(quads.iter().map(|quad| quad.size()[0] * quad.size()[1]).sum::<u32>(), 1024);
    }
    assert_eq!((near.group(QuadGroup::Plant).len(), near.shaped_quads().len()), (4, 10));
    assert_eq!((far.group(QuadGroup::Plant).len(), far.shaped_quads().len()), (0, 0));
}

#[test]
fn eye_is_submerged_only_under_the_surface_that_is_drawn() {
    use farvox::{Edit, World, glam::DVec3};

    use crate::{queries::Listed, rig};
    let pool = rig::pool(1);
    for shapes in [true, false] {
        let land = Listed(HashMap::from([(IVec3::NEG_Y, crate::queries::STONE)]).into());
        let builder = World::builder(land).radius(1).levels(0).shapes(shapes);
        let mut rig =
            rig::Rig::new(builder.family(Family::liquid(Block::new("brook", [9; 3]))), &pool);
        rig.settle(DVec3::ZERO);
        // A slope across a chunk's border, a lone puddle, and one under another.
        for (x, y, level) in [(-1, 0, 0), (0, 0, 6), (3, 0, 4), (6, 0, 7), (6, 1, 7)] {
            let brook = rig.world.blocks().parse(&format!("brook[level={level}]")).unwrap();
            rig.world.edit(Edit::set(IVec3::new(x, y, 0), brook)).unwrap();
        }
        for (x, top) in [(0.1, 0.925), (0.9, 0.325), (3.5, 0.5), (6.5, 1.125)] {
            for (y, is_wet) in [(top - 0.01, true), (top + 0.01, !shapes)] {
                rig.run(DVec3::new(x, y, 0.5), |rig| rig.world.is_idle());
                assert_eq!(rig.world.changes().submerged().is_some(), is_wet, "{x}, {y}, {shapes}");
            }
        }
    }
}
