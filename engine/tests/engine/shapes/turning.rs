//! Turned and mirrored states and patches.

use std::collections::BTreeSet;

use farvox::{Patch, Turn, glam::UVec3};

use super::*;

/// The middles of the sixteenths in `boxes`, in 32nds from the middle of the block.
fn points(boxes: &[ShapeBox], turn: Turn) -> BTreeSet<[i32; 3]> {
    let mut points = BTreeSet::new();
    for it in boxes {
        let [xs, ys, zs] = [0, 1, 2].map(|n| i32::from(it.min()[n])..i32::from(it.max()[n]));
        for (x, y) in xs.flat_map(|x| ys.clone().map(move |y| (x, y))) {
            points.extend(zs.clone().map(|z| turn.vector(IVec3::new(x, y, z) * 2 - 15).to_array()));
        }
    }
    points
}

#[test]
fn turns_compose_as_their_vectors_do() {
    let v = IVec3::new(1, 2, 3);
    let moved =
        [Turn::RIGHT, Turn::LEFT, Turn::MIRROR_X, Turn::MIRROR_Z].map(|it| it.vector(v).to_array());
    assert_eq!(moved, [[-3, 2, 1], [3, 2, -1], [-1, 2, 3], [1, 2, -3]]);
    for (a, b) in Turn::all().flat_map(|a| Turn::all().map(move |b| (a, b))) {
        assert_eq!(a.then(b).vector(v), b.vector(a.vector(v)));
        assert_eq!(a.then(a.inverse()), Turn::NONE);
        assert!(Face::ALL.iter().all(|face| a.face(*face).normal() == a.vector(face.normal())));
    }
}

#[test]
fn turned_state_of_a_preset_has_the_turned_shape() {
    let (blocks, mut rng) = (table(), Rng::with_seed(1));
    let names = PRESETS.map(|preset| format!("{preset:?}").to_lowercase());
    for _ in 0..400 {
        let id = random_state(&mut rng, &blocks, &names.each_ref().map(String::as_str));
        let turn = Turn::all().nth(rng.usize(..8)).unwrap();
        let [old, new] = [id, blocks.turned(id, turn).unwrap()].map(|id| blocks.get(id).unwrap());
        let boxes = |block: &Block| {
            [block.shape().map_or(&[][..], Shape::boxes), block.collision()].map(<[_]>::to_vec)
        };
        for (before, after) in boxes(old).iter().zip(&boxes(new)) {
            assert!(points(before, turn) == points(after, Turn::NONE), "{} {turn:?}", old.state());
        }
    }
}

#[test]
fn properties_and_colours_turn_by_the_stated_rules() {
    for (key, value, right, mirrored) in [
        ("axis", "x", "z", "x"),
        ("rotation", "1", "5", "15"),
        ("shape", "north_south", "east_west", "north_south"),
        ("shape", "south_west", "north_west", "south_east"),
        ("shape", "ascending_east", "ascending_south", "ascending_west"),
        ("type", "left", "left", "right"),
        ("age", "1", "1", "1"),
    ] {
        let block = Block::new("a", [0; 3]).with_property(key, value);
        let turned = [Turn::RIGHT, Turn::MIRROR_X].map(|turn| block.clone().turned(turn));
        assert_eq!(turned.each_ref().map(|it| it.property(key).unwrap()), [right, mirrored]);
    }
    let blocks = table();
    let east = blocks.get(blocks.find("random_0[facing=east]").unwrap()).unwrap();
    assert_eq!([Face::PosX, Face::NegZ].map(|face| east.colour(face)), [[7; 3], [9; 3]]);
}

#[test]
fn turned_patch_has_each_turned_block_in_its_turned_place() {
    let (blocks, mut rng, size) = (table(), Rng::with_seed(2), UVec3::new(5, 40, 3));
    let cell =
        |_| rng.bool().then(|| random_state(&mut rng, &blocks, &["door", "fence", "block_0"]));
    let patch = Patch::from_fn(size, cell).unwrap();
    for turn in Turn::all() {
        let turned = patch.turned(turn, &blocks).unwrap();
        for at in (0..600).map(|n| UVec3::new(n % 5, n / 15, n / 5 % 3)) {
            let from_middle = turn.vector(2 * at.as_ivec3() + 1 - size.as_ivec3());
            let to = ((from_middle + turned.size().as_ivec3()) / 2).as_uvec3();
            assert_eq!(turned.get(to), patch.get(at).map(|id| blocks.turned(id, turn).unwrap()));
        }
    }
    assert!(patch.turned(Turn::RIGHT, &Blocks::new()).is_err());
}
