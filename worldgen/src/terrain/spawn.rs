//! Looks for a place with a view.

use farvox::glam::{DVec3, IVec2, Vec2};
use farvox::{Area, Level, Simd};

use super::Rules;
use super::columns::Columns;
use crate::blocks::{OAK_LEAVES, SNOW};

/// The map that is searched has voxels of this level.
const MAP_LEVEL: Level = Level::new(7).unwrap();
const VOXEL: f32 = MAP_LEVEL.voxel_size() as f32;
/// The map's width in voxels: some 47 km.
const MAP_SIZE: usize = 368;
/// How far a view is judged, in voxels.
const SIGHT: i32 = 72;
/// How far a flight along +X is judged, in voxels.
const FLIGHT: i32 = 110;
/// The directions that are tried.
const BEARINGS: usize = 24;
/// A view that scores this well ends the search.
const GOOD: f32 = 0.8;
/// The most maps that are searched.
const MAPS: i32 = 3;
/// The x and z of the way to the sun in the morning. Mountains that way show their shaded sides.
const MORNING_SUN: Vec2 = Vec2::new(0.7, 0.7);
/// The eye's height above the ground, in blocks.
const EYE: f32 = 56.0;

/// A place to start from, and a way to look.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spawn {
    position: DVec3,
    yaw: f32,
    pitch: f32,
}

impl Spawn {
    pub(crate) fn new(position: DVec3, yaw: f32, pitch: f32) -> Self {
        Self { position, yaw, pitch }
    }

    /// The eye, in blocks. It is in the open air; on generated land, above any tree.
    pub fn position(self) -> DVec3 {
        self.position
    }

    /// In degrees: 0 faces −Z and 90 faces +X.
    pub fn yaw(self) -> f64 {
        self.yaw.into()
    }

    /// In degrees above the horizon.
    pub fn pitch(self) -> f64 {
        self.pitch.into()
    }
}

/// What one ray across the map meets.
#[derive(Clone, Copy, Default)]
struct Sight {
    /// The tangent of the angle up to the skyline, and how much of that is snow.
    skyline: f32,
    snow: f32,
    /// The same tangent for the highest ground within a kilometre.
    obstacle: f32,
    /// The shares of the foreground that are water and woods.
    water: f32,
    woods: f32,
}

struct Map(Columns);

impl Map {
    fn index(at: IVec2) -> usize {
        at.x as usize * MAP_SIZE + at.y as usize
    }

    fn top(&self, at: IVec2) -> i16 {
        self.0.top[Self::index(at)]
    }

    fn look(&self, from: IVec2, direction: Vec2) -> Sight {
        const NEAR: i32 = 9;
        let mut sight = Sight::default();
        for distance in (1..=NEAR).chain((NEAR + 2..SIGHT).step_by(2)) {
            let at = (from.as_vec2() + 0.5 + direction * distance as f32).as_ivec2();
            let (top, block) = (self.top(at), self.0.block[Self::index(at)]);
            let rise = (f32::from(top) - EYE / VOXEL) / distance as f32;
            if rise > sight.skyline {
                sight.snow += if block == SNOW { rise - sight.skyline } else { 0.0 };
                sight.skyline = rise;
            }
            if distance <= NEAR {
                let wooded = block >= OAK_LEAVES;
                sight.water += f32::from(top < 0) / NEAR as f32;
                sight.woods += f32::from(wooded) / NEAR as f32;
                sight.obstacle = sight.skyline;
            }
        }
        sight
    }

    /// The score and the bearing of the best view from `from`.
    fn best_view(&self, from: IVec2, directions: &[Vec2; BEARINGS]) -> (f32, usize) {
        let dry = (0..FLIGHT).filter(|&x| self.top(from + IVec2::X * x) >= 0).count();
        let flight = (dry as f32 / FLIGHT as f32 / 0.85).min(1.0);
        if flight < 0.6 {
            return (0.0, 0);
        }
        let sights = directions.map(|direction| self.look(from, direction));
        let score = |bearing: usize| {
            let fan = [-2, -1, 0, 1, 2].map(|turn| {
                sights[(bearing as isize + turn).rem_euclid(BEARINGS as isize) as usize]
            });
            let mean = |of: fn(&Sight) -> f32| fan.iter().map(of).sum::<f32>() / fan.len() as f32;
            let grandeur = 0.4 + 0.6 * (mean(|s| s.skyline) / 0.27).min(1.0);
            let peaks = grandeur * mean(|s| (s.snow / 0.06).min(1.0));
            let water = 1.0 - (mean(|s| s.water) - 0.4).abs() / 0.4;
            let woods = (mean(|s| s.woods) / 0.25).min(1.0);
            // Neither a hill in front nor a peak past the top of the picture.
            let towering = fan.iter().any(|s| s.skyline > 0.45);
            let open = if towering { 0.4 } else { 1.0 - 2.0 * mean(|s| s.obstacle).min(0.4) };
            let light = 1.0 - 0.45 * (directions[bearing].dot(MORNING_SUN) + 0.2).max(0.0);
            let foreground = 0.35 + 0.45 * water.max(0.0) + 0.35 * woods;
            (0.1 + peaks) * foreground * open * light * flight * flight
        };
        (0..BEARINGS).map(|bearing| (score(bearing), bearing)).fold((0.0, 0), better)
    }
}

fn better<T>(a: (f32, T), b: (f32, T)) -> (f32, T) {
    if b.0 > a.0 { b } else { a }
}

pub(super) fn find(rules: &Rules, simd: Simd) -> Spawn {
    // The cosine and the sine of 15°, so that no platform's trigonometry decides the place.
    let turn = Vec2::new(0.965_925_8, 0.258_819_04);
    let mut directions = [Vec2::NEG_Y; BEARINGS];
    for bearing in 1..BEARINGS {
        directions[bearing] = turn.rotate(directions[bearing - 1]);
    }

    let size = MAP_SIZE as i32;
    let mut best = (0.0, (IVec2::ZERO, 0));
    for n in 0..MAPS {
        let corner = IVec2::new(0, n * size) - size / 2;
        let map = Map(Columns::new(rules, simd, Area::new(MAP_LEVEL, corner, MAP_SIZE)));
        for x in (SIGHT..size - FLIGHT).step_by(2) {
            for z in (SIGHT..size - SIGHT).step_by(2) {
                let at = IVec2::new(x, z);
                let wet = |step: &IVec2| map.top(at + step * 2) < 0;
                if map.top(at) == 0 && [IVec2::X, IVec2::Y, -IVec2::X, -IVec2::Y].iter().any(wet) {
                    let (score, bearing) = map.best_view(at, &directions);
                    best = better(best, (score, (corner + at, bearing)));
                }
            }
        }
        if best.0 >= GOOD {
            break;
        }
    }

    let (voxel, bearing) = best.1;
    let block = voxel * MAP_LEVEL.voxel_size() + MAP_LEVEL.voxel_size() / 2;
    let around = Columns::new(rules, simd, Area::new(Level::FULL, block - 16, 32));
    let ground = around.top.iter().fold(0, |highest, &top| top.max(highest));
    let (block, height) = (block.as_dvec2() + 0.5, f32::from(ground) + EYE);
    Spawn::new(DVec3::new(block.x, height.into(), block.y), (bearing * 360 / BEARINGS) as f32, -3.0)
}
