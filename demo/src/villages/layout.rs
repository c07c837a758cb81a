//! Where a village puts its roads, houses and fields.

use farvox::{Blocks, Error, Turn};
use farvox_worldgen::{Part, Scatter, Site, Structure};
use glam::{IVec2, IVec3, Vec3Swizzles};

use super::{
    blocks::{DRY, GREEN, all},
    buildings::{self, House},
};

const SPACING: u16 = 640;
const REACH: u16 = 64;
/// Blocks along a road from one plot to the next.
const PLOT: i32 = 13;
const FEWEST_HOUSES: usize = 7;

const HOUSES: [House; 5] = [
    House { half_width: 3, depth: 5, storeys: 1, wall: "white_clay", roof: "brick" },
    House { half_width: 4, depth: 7, storeys: 1, wall: "planks", roof: "spruce" },
    House { half_width: 4, depth: 7, storeys: 2, wall: "white_clay", roof: "brick" },
    House { half_width: 4, depth: 5, storeys: 1, wall: "blue_clay", roof: "spruce" },
    House { half_width: 3, depth: 5, storeys: 2, wall: "bricks", roof: "stone_brick" },
];

struct Kit {
    houses: Vec<Structure>,
    fields: [Structure; 2],
    road: Structure,
    square: Structure,
    well: Structure,
    lamp_post: Structure,
}

pub fn villages(table: &Blocks) -> Result<Scatter, Error> {
    let kit = Kit {
        houses: HOUSES.iter().map(|house| house.build(table)).collect::<Result<_, _>>()?,
        fields: [buildings::field(table, "wheat")?, buildings::field(table, "cabbage_bush")?],
        road: buildings::road(table)?,
        square: buildings::square(table)?,
        well: buildings::well(table)?,
        lamp_post: buildings::lamp_post(table)?,
    };
    let villages = Scatter::groups(SPACING, REACH, move |site| kit.lay_out(site));
    Ok(villages.on(all(table, &[GREEN, DRY].concat())?).max_slope(0.1))
}

/// The turn that makes a part's front face `way`.
fn facing(way: IVec2) -> Turn {
    let turns = [Turn::RIGHT, Turn::HALF, Turn::LEFT];
    turns.into_iter().find(|turn| turn.vector(IVec3::Z).xz() == way).unwrap_or(Turn::NONE)
}

impl Kit {
    /// Four roads lead from a well, each with plots on both sides for as long as the land allows.
    fn lay_out(&self, site: &Site<'_>) -> Vec<Part> {
        let is_free = |at: IVec2, radius| {
            let is_level = |top: i32| top.abs_diff(site.position().y) <= 8 && top > 0;
            site.ground(at).is_some_and(|it| is_level(it.top())) && site.is_clear(at, radius)
        };
        if !is_free(IVec2::ZERO, 8) {
            return Vec::new();
        }
        let mut ground = vec![Part::new(&self.square, IVec2::ZERO)];
        let (mut houses, mut posts) = (Vec::new(), vec![Part::new(&self.well, IVec2::ZERO)]);
        for (way, road) in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].into_iter().zip(0..) {
            let plots = 2 + site.random(road, 3) as i32;
            let plots = (1..=plots).take_while(|&n| is_free(way * PLOT * n, 1)).last().unwrap_or(0);
            let stretches =
                (1..=(PLOT * plots + 5) / 9).map(|n| Part::new(&self.road, way * 9 * n));
            ground.extend(stretches.map(|part| part.turned(facing(way))));
            for (n, side) in (1..=plots).flat_map(|n| [(n, 1), (n, -1)]) {
                let (across, key) = (way.perp() * side, 100 * road + 10 * n + side + 1000);
                let (kerb, front) = (way * PLOT * n, facing(-across));
                // The corner between two roads belongs to one of them.
                if (n, side) == (1, -1) || !is_free(kerb + across * 8, 5) {
                    continue;
                }
                if n > 1 && site.random(key, 5) < n as u32 - 1 {
                    let field = &self.fields[usize::from(site.random(-key, 3) == 0)];
                    ground.push(Part::new(field, kerb + across * 9).turned(front));
                } else {
                    let house = &self.houses[site.random(-key, HOUSES.len() as u32) as usize];
                    houses.push(Part::new(house, kerb + across * 3).turned(front));
                }
                if (n + side.max(0)) % 2 == 0 {
                    posts.push(Part::new(&self.lamp_post, kerb - way * 6 + across * 2));
                }
            }
        }
        if houses.len() < FEWEST_HOUSES { Vec::new() } else { [ground, houses, posts].concat() }
    }
}
