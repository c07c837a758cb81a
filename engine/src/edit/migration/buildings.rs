//! Keeps the new land's buildings whole on a slope.

use glam::IVec2;
use rustc_hash::FxHashSet;

use crate::model::NODE_SIZE;

/// A building whose ground would rise by amounts that differ more than this is left out.
const MOST_TILT: i32 = 4;

/// A cell with something on its ground that is no plant.
#[derive(Clone, Copy)]
pub(super) struct Built {
    /// How far the slope moves it; `None` if nothing can stand there.
    pub rise: Option<i32>,
    /// The least rise that leaves it as dry as it is.
    pub least_rise: i32,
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
    let rises: Vec<_> = cells.iter().map(|it| it.1.rise).collect::<Option<_>>()?;
    let (least, most) = (*rises.iter().min()?, *rises.iter().max()?);
    let rise = least.midpoint(most);
    (most - least <= MOST_TILT && cells.iter().all(|it| it.1.least_rise <= rise)).then_some(rise)
}
