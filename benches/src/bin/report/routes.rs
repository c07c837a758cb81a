//! The routes that flights take: straight along +X, and over land all the way.

use std::ffi::OsString;

use anyhow::{Context, Result, ensure};
use farvox::{Probe, glam::DVec3};
use farvox_worldgen::Terrain;

use crate::tiled;

/// The length of a route, in blocks.
pub const LENGTH: f64 = 16_000.0;
/// The camera's height above the highest block.
pub const HEIGHT: i32 = 20;

/// For each seed, the first that a search of lines 2,000 blocks apart found to be land.
pub const LAND: [LandRoute; 3] = [
    LandRoute { seed: 1, x: -15_500, z: 2_000 },
    LandRoute { seed: 2, x: -31_000, z: 0 },
    LandRoute { seed: 3, x: -40_000, z: 0 },
];

/// Blocks between the points at which a route is checked.
const SPACING: usize = 16;
/// Water may be this wide, and all of it together may be this share of a route.
const WIDEST_RIVER: usize = 128;
const MOST_WATER: f64 = 0.01;

#[derive(Clone, Copy)]
pub struct LandRoute {
    seed: u64,
    x: i32,
    z: i32,
}

impl LandRoute {
    pub fn name(self) -> String {
        format!("Seed {}", self.seed)
    }

    pub fn terrain(self) -> Terrain {
        Terrain::new(self.seed)
    }

    /// The options of `farvox fly`.
    ///
    /// # Errors
    /// The route is not land.
    pub fn options(self) -> Result<Vec<OsString>> {
        self.check()?;
        let pos = format!("{},~{HEIGHT},{}", self.x, self.z);
        Ok(["--seed", &self.seed.to_string(), "--pos", &pos].map(OsString::from).into())
    }

    /// The camera at each of `distances` from the start.
    pub fn points(self, distances: impl IntoIterator<Item = f64>) -> Result<Vec<DVec3>> {
        let mut probe = Probe::new(self.terrain());
        let point = |distance| {
            let x = f64::from(self.x) + distance;
            let top = probe.top(x as i32, self.z)?.context("the terrain has a gap")?;
            Ok(DVec3::new(x, f64::from(top + 1 + HEIGHT), self.z.into()))
        };
        distances.into_iter().map(point).collect()
    }

    fn check(self) -> Result<()> {
        let mut probe = Probe::new(self.terrain());
        let is_wet = |along| Ok(probe.ground(self.x + along, self.z)?.is_none_or(|y| y < 0));
        let wet = (0..=LENGTH as i32).step_by(SPACING).map(is_wet).collect::<Result<Vec<_>>>()?;
        let widest = wet.split(|&wet| !wet).map(<[_]>::len).max().unwrap_or(0) * SPACING;
        let share = wet.iter().filter(|&&wet| wet).count() as f64 / wet.len() as f64;
        ensure!(
            widest <= WIDEST_RIVER && share <= MOST_WATER,
            "the route of seed {} is not land: {:.1}% is water, up to {widest} blocks wide",
            self.seed,
            share * 100.0
        );
        Ok(())
    }
}

/// Prints the options of `farvox fly` for each route.
pub fn print() -> Result<()> {
    let land = LAND.into_iter().map(LandRoute::options).collect::<Result<Vec<_>>>()?;
    for options in land.into_iter().chain(tiled::options(&std::env::current_exe()?)?) {
        println!("{}", options.join(" ".as_ref()).display());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn routes_are_land_and_a_line_out_to_sea_is_refused() {
        LAND.into_iter().try_for_each(LandRoute::check).unwrap();
        assert!(LandRoute { x: -30_000, ..LAND[0] }.check().is_err());
    }
}
