//! Masts and bridges.

use std::collections::HashSet;

use farvox::glam::{DVec2, IVec3, Vec3Swizzles, ivec3};
use farvox::{Edit, Face};
use farvox_worldgen::Flat;

use super::{AIR, Far, anywhere, cells, ids, on_each_level};

/// The voxels that can be reached from `start` without passing through air, within a box.
fn joined(far: &mut Far, start: IVec3, [min, max]: [IVec3; 2], steps: &[IVec3]) -> HashSet<IVec3> {
    assert_ne!(far.get(start), AIR, "nothing is at {start}");
    let (mut seen, mut front) = (HashSet::from([start]), vec![start]);
    while let Some(voxel) = front.pop() {
        for next in steps.iter().map(|&step| voxel + step) {
            if next == next.clamp(min, max) && far.get(next) != AIR && seen.insert(next) {
                front.push(next);
            }
        }
    }
    seen
}

#[test]
fn a_mast_half_a_voxel_wide_stands_on_the_ground_unbroken() {
    let [bricks, log, dirt] = ids(["bricks", "oak_log", "dirt"]);
    on_each_level(96, |rng, index, pool| {
        let size = 1 << index;
        let other = [1, size / 2, rng.i32(1..=size)][rng.usize(..3)];
        let (across, height) =
            ([(size / 2, other), (other, size / 2)][rng.usize(..2)], rng.i32(4 * size..6 * size));
        let foot = anywhere(rng, size).with_y(rng.i32(0..3 * size));
        let (head, block) =
            (foot + ivec3(across.0, height, across.1) - 1, [bricks, log][rng.usize(..2)]);
        let mut far = Far::on(Flat, index, pool);
        let ground =
            Edit::fill((foot - 3 * size).with_y(-1), (foot + 3 * size).with_y(foot.y - 1), dirt);
        far.editor.edit(ground.then(Edit::fill(foot, head, block))).unwrap();

        let bounds = [(foot >> index).with_y(-1), (head >> index) + ivec3(0, 1, 0)];
        let mast = joined(&mut far, bounds[0], bounds, &Face::ALL.map(Face::normal));
        let top = mast.iter().max_by_key(|voxel| voxel.y).unwrap();
        assert!(
            ((top.y + 1) * size - (head.y + 1)).abs() < size,
            "it ends at {top}, and not {head}"
        );
        assert_eq!(far.get(*top), block);
    });
}

#[test]
fn a_bridge_half_a_voxel_wide_joins_its_two_banks_in_any_direction() {
    let [stone, planks] = ids(["stone", "planks"]);
    on_each_level(96, |rng, index, pool| {
        let size = 1 << index;
        // A slanting deck of one or two blocks is too ragged to have a width.
        let is_straight = index < 3 || rng.bool();
        let turn = if is_straight { 0.0 } else { rng.f64() * 0.78 };
        let (bank, gap) = (rng.i32(size..2 * size), rng.i32(4 * size..5 * size));
        let length = gap + 2 * bank;
        let extent = ivec3(length, 3 * size, 2 * size + (f64::from(length) * turn.tan()) as i32);
        // The deck lies flat, or stands on its edge.
        let [wide, thick] = [[size / 2, 1], [1, size / 2]][usize::from(is_straight && rng.bool())];
        let deck = extent.y - rng.i32(0..size / 2 + 1) - thick;
        let is_swapped = rng.bool();
        let swap = |at: IVec3| if is_swapped { at.zyx() } else { at };
        let corner = anywhere(rng, length);
        let mut far = Far::of(index, pool, corner, swap(extent), |at| {
            let at = swap(at);
            let aside = DVec2::from_angle(-turn)
                .rotate(at.xz().as_dvec2() - DVec2::new(0.0, f64::from(size)))
                .y;
            let is_deck =
                (0.0..f64::from(wide)).contains(&aside) && (deck..deck + thick).contains(&at.y);
            match (bank..bank + gap).contains(&at.x) {
                false => stone,
                true if is_deck => planks,
                true => AIR,
            }
        });

        let ends = [bank / 2, length - 1 - bank / 2]
            .map(|x| (corner + swap(ivec3(x, size, size))) >> index);
        let steps = match is_straight {
            true => Face::ALL.map(Face::normal).to_vec(),
            false => cells(IVec3::NEG_ONE, IVec3::splat(2)).collect(),
        };
        let bounds = [corner >> index, (corner + swap(extent)) >> index];
        let reached = joined(&mut far, ends[0], bounds, &steps);
        let deck = (corner.y + deck) >> index;
        let furthest =
            *reached.iter().max_by_key(|&&at| (swap(at).x, -(at.y - deck).abs())).unwrap();
        assert!(reached.contains(&ends[1]), "it is broken:\n{}", far.slices(furthest));
    });
}

#[test]
fn a_pole_far_thinner_than_a_voxel_is_left_out() {
    let [bricks] = ids(["bricks"]);
    on_each_level(12, |rng, index, pool| {
        let (index, foot) = (index + 2, anywhere(rng, 8).with_y(0));
        let head = foot.with_y(8 << index);
        let mut far = Far::on(Flat, index, pool);
        far.editor.edit(Edit::fill(foot, head, bricks)).unwrap();
        assert!(cells(foot >> index, (head >> index) + 1).all(|voxel| far.get(voxel) == AIR));
    });
}

#[test]
fn a_mast_goes_through_foliage_unbroken() {
    let [bricks, leaves] = ids(["bricks", "oak_leaves"]);
    on_each_level(48, |rng, index, pool| {
        let (size, mut far) = (1 << index, Far::on(Flat, index, pool));
        let (foot, salt) = (anywhere(rng, size).with_y(0), rng.u64(..));
        let head = foot + ivec3(size / 2 - 1, 7 * size, 0);
        let leafy = move |at: IVec3, _| {
            let seed = salt ^ at.as_i64vec3().dot([1, 1 << 20, 1 << 40].into()) as u64;
            if fastrand::Rng::with_seed(seed).u8(..10) < 3 { leaves } else { AIR }
        };
        let crown =
            Edit::map((foot - size).with_y(3 * size), (foot + size).with_y(4 * size), leafy);
        far.editor.edit(crown.then(Edit::fill(foot, head, bricks))).unwrap();
        let bounds = [(foot >> index).with_y(-1), head >> index];
        let mast = joined(&mut far, bounds[0], bounds, &Face::ALL.map(Face::normal));
        assert!(
            mast.iter().any(|voxel| voxel.y >= 6),
            "it is broken:\n{}",
            far.slices(bounds[0].with_y(3))
        );
    });
}
