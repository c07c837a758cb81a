//! Prints what the terrain costs on each level, as a Markdown table.
//!
//! It asks for what the engine would, at places spread evenly over 250 km of land and sea.

use std::time::{Duration, Instant};

use farvox::glam::{IVec2, IVec3};
use farvox::{Area, Generator, Level, NodePos, Volume};
use farvox_worldgen::Terrain;

const PLACES: i32 = 24;
const SPACING: i32 = 10_500;
const ROUNDS: usize = 7;

#[derive(Default)]
struct Costs {
    survey: Duration,
    fill: Duration,
    columns: u32,
    nodes: u32,
    bytes: usize,
}

fn measure(terrain: &Terrain, level: Level) -> Costs {
    let full = level == Level::FULL;
    let mut costs = Costs::default();
    let origin = NodePos::default();
    let mut volume = if full { Volume::new(origin) } else { Volume::padded(origin) };
    for place in 0..PLACES * PLACES {
        let block = (IVec3::new(place / PLACES, 0, place % PLACES) - PLACES / 2) * SPACING;
        let first = NodePos::containing(level, block);
        let (under, side) = (Area::under(first), if full { 4 } else { 1 });
        let area = if full { Area::new(level, under.min(), 128) } else { under.padded() };

        let start = Instant::now();
        let survey = terrain.survey(area);
        costs.survey += start.elapsed();
        costs.bytes += survey.bytes();

        for column in (0..side * side).map(|n| IVec2::new(n / side, n % side)) {
            let coords = first.coords() + IVec3::new(column.x, 0, column.y);
            volume.reset(NodePos::new(level, coords));
            let open = survey.bounds(volume.area()).open();
            let start = Instant::now();
            for y in open.start >> 5..(open.end + 31) >> 5 {
                volume.reset(NodePos::new(level, coords.with_y(y)));
                survey.fill(&mut volume);
                costs.nodes += 1;
            }
            costs.fill += start.elapsed();
            costs.columns += 1;
        }
    }
    costs
}

fn main() {
    let terrain = Terrain::new(1);
    println!(
        "| Level | Survey, µs a column | Open nodes a column | Fill, µs a node | Bytes a column |"
    );
    println!("|---|---|---|---|---|");
    for level in [0, 1, 2, 3, 4, 6, 8, 12, 16].into_iter().filter_map(Level::new) {
        let rounds = (0..ROUNDS).map(|_| measure(&terrain, level));
        let Some(best) = rounds.min_by_key(|costs| costs.survey + costs.fill) else { continue };
        println!(
            "| {} | {} | {:.1} | {} | {} |",
            level.index(),
            (best.survey / best.columns).as_micros(),
            f64::from(best.nodes) / f64::from(best.columns),
            (best.fill / best.nodes).as_micros(),
            best.bytes / best.columns as usize,
        );
    }
}
