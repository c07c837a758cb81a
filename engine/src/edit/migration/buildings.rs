//! Keeps the new land's buildings whole on a slope.

use glam::IVec2;
use rustc_hash::FxHashSet;

use crate::model::NODE_SIZE;

/// A building whose ground would rise by amounts that differ more than this is left out.
const MOST_TILT: i32 = 4;

/// A cell with something on its ground that is no plant, and over one block high.
#[derive(Clone, Copy)]
pub(super) enum Built {
    /// The slope moves it by `rise`. With less than `least_rise` it would be dry under the sea's level.
    Moves { rise: i32, least_rise: i32 },
    /// The old surface has the same roof there.
    Stays,
    /// Nothing can stand there.
    Goes,
}

/// For each cell of the buildings that reach into the column at 0, 0: how far its building rises, unless that is left
/// out. `built` answers for that column and the eight around it. What is wider than a column follows the slope.
pub(super) fn rises(built: impl Fn(IVec2) -> Option<Built>) -> Vec<(IVec2, Option<i32>)> {
    let (mut seen, mut rises) = (FxHashSet::default(), Vec::new());
    let is_own = |at: IVec2| at.min_element() >= 0 && at.max_element() < NODE_SIZE;
    for start in (0..NODE_SIZE.pow(2)).map(|n| IVec2::new(n / NODE_SIZE, n % NODE_SIZE)) {
        let Some(first) = built(start).filter(|_| seen.insert(start)) else { continue };
        let (mut cells, mut next, mut low, mut high) = (vec![(start, first)], 0, start, start);
        while let Some(&(from, _)) = cells.get(next) {
            for at in (0..9).map(|n| from + IVec2::new(n / 3 - 1, n % 3 - 1)) {
                if let Some(cell) = built(at).filter(|_| seen.insert(at)) {
                    cells.push((at, cell));
                    (low, high) = (low.min(at), high.max(at));
                }
            }
            next += 1;
        }
        if (high - low).max_element() < NODE_SIZE {
            let rise = common_rise(&cells);
            rises.extend(cells.iter().filter(|it| is_own(it.0)).map(|it| (it.0, rise)));
        }
    }
    rises
}

fn common_rise(cells: &[(IVec2, Built)]) -> Option<i32> {
    if cells.iter().any(|it| matches!(it.1, Built::Stays)) {
        return Some(0);
    }
    let (mut least, mut most, mut floor) = (i32::MAX, i32::MIN, i32::MIN);
    for &(_, cell) in cells {
        let Built::Moves { rise, least_rise } = cell else { return None };
        (least, most, floor) = (least.min(rise), most.max(rise), floor.max(least_rise));
    }
    Some(least.midpoint(most)).filter(|&rise| most - least <= MOST_TILT && rise >= floor)
}
