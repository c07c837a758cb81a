//! Covers the cells of one block with boxes of one colour each.

use std::ops::Range;

use farvox::ShapeBox;

pub(super) const SIDE: usize = 16;

/// The colours by y, then z, then x.
pub(super) type Cells = [[[Option<[u8; 3]>; SIDE]; SIDE]; SIDE];

/// Grows each box as far as it goes along x, then z, then y. No two overlap.
pub(super) fn merge(mut cells: Cells) -> Vec<ShapeBox> {
    let mut boxes = Vec::new();
    for index in 0..SIDE.pow(3) {
        let (x, y, z) = (index % SIDE, index / SIDE / SIDE, index / SIDE % SIDE);
        let Some(colour) = cells[y][z][x] else { continue };
        let is_alike = |cell: &Option<_>| *cell == Some(colour);
        let xs = run(&cells[y][z], x, is_alike);
        let is_row = |row: &[_; SIDE]| row[xs.clone()].iter().all(is_alike);
        let zs = run(&cells[y], z, is_row);
        let ys = run(&cells, y, |layer| layer[zs.clone()].iter().all(is_row));
        for layer in &mut cells[ys.clone()] {
            layer[zs.clone()].iter_mut().for_each(|row| row[xs.clone()].fill(None));
        }
        let [min, max] = [[x, y, z], [xs.end, ys.end, zs.end]].map(|at| at.map(|it| it as u8));
        boxes.push(ShapeBox::new(min, max).with_colour(colour));
    }
    boxes
}

/// The items from `first` on for as long as they fit.
fn run<T>(items: &[T], first: usize, fits: impl Fn(&T) -> bool) -> Range<usize> {
    first..first + items[first..].iter().take_while(|item| fits(item)).count()
}
