//! The edges of a shape, for its outline.

use farvox::ShapeBox;
use glam::{DVec3, IVec3};

/// A shape of more boxes is outlined by one box around them all.
const MOST_BOXES: usize = 32;

/// The edges of all the boxes taken together, as far as `is_seen` holds of their points. Where two boxes
/// make one flat surface there is none. Points are in blocks from the block's lowest corner.
pub fn of(boxes: &[ShapeBox], is_seen: impl Fn(DVec3) -> bool) -> Vec<[DVec3; 2]> {
    let corners = |it: &ShapeBox| [it.min(), it.max()].map(|at| IVec3::from(at.map(i32::from)));
    let mut boxes = Vec::from_iter(boxes.iter().map(corners));
    if boxes.len() > MOST_BOXES {
        let around = boxes.into_iter().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        boxes = Vec::from_iter(around);
    }
    let is_filled =
        |at: IVec3| boxes.iter().any(|&[min, max]| at.cmpge(min).all() && at.cmplt(max).all());
    let planes = |axis: usize| {
        let boxes = &boxes;
        (0..=16).filter(move |&n| boxes.iter().flatten().any(|corner| corner[axis] == n))
    };
    let mut edges: Vec<[DVec3; 2]> = Vec::new();
    for axis in 0..3 {
        let [along, u, v] = [0, 1, 2].map(|n| IVec3::AXES[(axis + n) % 3]);
        let lines =
            planes((axis + 1) % 3).flat_map(|a| planes((axis + 2) % 3).map(move |b| u * a + v * b));
        for at in lines.flat_map(|start| (0..16).map(move |n| start + along * n)) {
            let [a, b, c, d] = [at, at - u, at - v, at - u - v].map(is_filled);
            let is_flat = a == b && c == d || a == c && b == d;
            let [from, to] = [at, at + along].map(|end| end.as_dvec3() / 16.0);
            if is_flat || !is_seen(from.midpoint(to)) {
                continue;
            }
            match edges.last_mut().filter(|last| last[1] == from && last[0][axis] < from[axis]) {
                Some(last) => last[1] = to,
                None => edges.push([from, to]),
            }
        }
    }
    edges
}

#[cfg(test)]
mod tests {
    use farvox::{Block, Preset};

    use super::*;

    #[test]
    fn slab_has_the_edges_of_a_box_and_stairs_those_of_one_prism() {
        for (preset, count, length) in [(Preset::Slab, 12, 10.0), (Preset::Stairs, 18, 14.0)] {
            let block = preset.apply(Block::new("a", [0; 3]));
            let edges = of(block.shape().unwrap().boxes(), |_| true);
            let total: f64 = edges.iter().map(|[from, to]| from.distance(*to)).sum();
            assert_eq!((edges.len(), total), (count, length));
        }
    }
}
