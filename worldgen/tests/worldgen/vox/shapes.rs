//! A small model as a block's shape.

use std::collections::BTreeMap;

use farvox::{Shape, ShapeBox};
use farvox_worldgen::ImportErrorKind::TooLarge;

use super::{files::*, open};

fn shape_of(chunks: &[Vec<u8>]) -> Shape {
    open(&file(&[chunks, &[palette()]].concat())).unwrap().shape().unwrap()
}

/// The number of the colour in each sixteenth that a box covers.
fn cells(shape: &Shape) -> BTreeMap<[u8; 3], u8> {
    let mut cells = BTreeMap::new();
    for it in shape.boxes() {
        let (min, max) = (it.min(), it.max());
        let colour = (1..=255).find(|&n| *it == ShapeBox::new(min, max).with_colour([0, 0, n]));
        for n in 0..4096_u16 {
            let at = [n % 16, n / 16 % 16, n / 256].map(|it| it as u8);
            if (0..3).all(|axis| (min[axis]..max[axis]).contains(&at[axis])) {
                assert_eq!(cells.insert(at, colour.unwrap()), None, "boxes overlap at {at:?}");
            }
        }
    }
    cells
}

#[test]
fn boxes_cover_exactly_the_voxels_of_random_models_in_their_colours() {
    let mut rng = fastrand::Rng::with_seed(17);
    for round in 0..24 {
        let [width, depth, height] = [0; 3].map(|_| if round < 4 { 16 } else { rng.u8(1..=16) });
        let mut voxels = BTreeMap::new();
        for _ in 0..rng.usize(1..30) {
            let [xs, ys, zs] = [width, depth, height].map(|side| {
                let first = rng.u8(..side);
                first..=rng.u8(first..side)
            });
            let colour = rng.u8(1..4);
            for (x, y) in xs.flat_map(|x| ys.clone().map(move |y| (x, y))) {
                voxels.extend(zs.clone().map(|z| ([x, y, z], colour)));
            }
        }
        let list = Vec::from_iter(voxels.iter().map(|(&[x, y, z], &colour)| [x, y, z, colour]));
        let shape = shape_of(&[model([width, depth, height].map(i32::from), &list)]);
        let upright = |[x, y, z, colour]: [u8; 4]| {
            ([x + (16 - width) / 2, z, depth - 1 - y + (16 - depth) / 2], colour)
        };
        assert_eq!(cells(&shape), list.into_iter().map(upright).collect(), "round {round}");
    }
}

#[test]
fn solid_model_is_one_box_and_a_checkerboard_of_colours_still_fits() {
    let full = |colour: fn(u8) -> u8| {
        let all = (0..4096_u16).map(|n| [n % 16, n / 16 % 16, n / 256].map(|it| it as u8));
        let voxels = Vec::from_iter(all.map(|[x, y, z]| [x, y, z, colour(x + y + z)]));
        shape_of(&[model([16; 3], &voxels)])
    };
    assert_eq!(full(|_| 9).boxes(), [ShapeBox::CUBE.with_colour([0, 0, 9])]);
    assert_eq!(full(|sum| 1 + sum % 2).boxes().len(), 4096);
}

#[test]
fn few_voxels_in_a_large_frame_stand_in_the_middle_of_the_floor() {
    let shape = shape_of(&[model([40; 3], &[[30, 2, 20, 1], [31, 3, 20, 2]])]);
    assert_eq!(cells(&shape), [([7, 0, 8], 1), ([8, 0, 7], 2)].into());
}

#[test]
fn model_that_is_larger_than_a_block_is_refused_with_its_size() {
    let tall = file(&[model([1, 1, 17], &[[0, 0, 0, 1], [0, 0, 16, 1]])]);
    let error = open(&tall).unwrap().shape().unwrap_err();
    assert_eq!(error.kind(), TooLarge);
    assert!(
        error.to_string().contains("1x17x1, and a block's shape is at most 16x16x16"),
        "{error}"
    );
}
