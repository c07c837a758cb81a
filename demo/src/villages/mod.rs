//! `--generator villages`: the terrain with decorators, through the library's public interface alone.
//!
//! Saved worlds hold only what differs from it, so no voxel of it may change.

mod blocks;
mod buildings;
mod layout;
mod nature;

use std::collections::HashSet;

use farvox::{Error, Generator, Identity, Probe};
use farvox_worldgen::{Decorated, Terrain};
use glam::{DVec3, IVec2, Vec3Swizzles, dvec3, ivec3};

/// Which of the scatters the villages are.
const VILLAGES: usize = 2;

pub fn generator(seed: u64) -> Decorated {
    let build = || -> Result<_, Error> {
        let table = blocks::table()?;
        let land = Decorated::new(Terrain::new(seed), Identity::new("villages").with_seed(seed));
        Ok(nature::add(land.with_blocks(table.clone()), &table)?.scatter(layout::villages(&table)?))
    };
    build().expect("the table has the blocks of every part")
}

/// Above the road into a village near the terrain's own start, which keeps that start's view of the mountains.
/// It gives the position and the yaw.
pub fn start(seed: u64) -> (DVec3, f64) {
    let (land, usual) = (generator(seed), Terrain::new(seed).spawn());
    let quarters = (usual.yaw() / 90.0).round();
    let ahead = (0..(quarters as i32).rem_euclid(4)).fold(IVec2::NEG_Y, |way, _| way.perp());
    let (around, mut probe) = (usual.position().xz().as_ivec2(), Probe::new(land.clone()));
    let road = land.blocks().find("dirt_path");
    let look_from = |village: IVec2| {
        let mut top = |back: i32, aside: i32| {
            let at = village - ahead * back + ahead.perp() * aside;
            let top = ivec3(at.x, probe.top(at.x, at.y).ok()??, at.y);
            Some((top, probe.block(top).ok()))
        };
        // No tree may hang over the road, and no house may stand beside the camera.
        let (pos, _) = top(33, 0)?;
        for back in (8..=33).step_by(5) {
            let is_road =
                [0, 1].into_iter().any(|aside| top(back, aside).is_some_and(|it| it.1 == road));
            let mut sides = [-6, 6].into_iter().map(|aside| top(back, aside));
            if !is_road || back > 20 && sides.any(|it| it.is_none_or(|it| it.0.y > pos.y + 3)) {
                return None;
            }
        }
        Some((pos.as_dvec3() + dvec3(0.5, 5.0, 0.5), 90.0 * quarters))
    };
    let mut tried = HashSet::new();
    let searches =
        [1500, 4500, 13_500].into_iter().flat_map(|it| land.sites_near(VILLAGES, around, it));
    let mut villages = searches.filter(|&site| tried.insert(site));
    villages.find_map(look_from).unwrap_or((usual.position(), usual.yaw()))
}

#[cfg(test)]
mod tests {
    use farvox_worldgen::check_generator;

    use super::*;

    /// Saved worlds rely on it. Blocks count by their states, since their ids may change.
    #[test]
    fn the_land_stays_as_it_is() {
        let land = generator(1);
        let (table, mut probe) = (land.blocks(), Probe::new(land));
        let mut sum = flate2::Crc::new();
        for n in 0..40 * 40 * 120 {
            let at = ivec3(2400 + n / 4800 * 3, n % 120 - 70, 52_020 + n / 120 % 40 * 3);
            for level in [0, 2].into_iter().filter_map(farvox::Level::new) {
                let block = table.get(probe.voxel_at_block(level, at).unwrap());
                sum.update(block.unwrap().state().as_bytes());
            }
        }
        assert_eq!(sum.sum(), 2_743_263_148);
    }

    #[test]
    fn the_start_is_by_a_village_that_keeps_the_generators_rules() {
        for seed in [1, 2] {
            let (land, eye) = (generator(seed), start(seed).0.as_ivec3());
            let village = land.sites_near(VILLAGES, eye.xz(), 64)[0];
            check_generator(&land, eye.with_x(village.x).with_z(village.y)).unwrap();
        }
    }
}
