//! What is fixed to walls, floors and ceilings.

use farvox::{Block, Face, Turn};

use super::{BARK, Boxes, IRON, STEEL, STONE, all_round, joined, of, parts, toward, turned};

/// A box `wide` across and `long` along its surface, that stands `high` out from the middle of it.
fn fixed(block: &Block, [wide, long, high]: [u8; 3]) -> [u8; 6] {
    let [x0, x1, v0, v1] = [8 - wide / 2, 8 + wide / 2, 8 - long / 2, 8 + long / 2];
    match block.property("face") {
        Some("floor") => [x0, 0, v0, x1, high, v1],
        Some("ceiling") => [x0, 16 - high, v0, x1, 16, v1],
        _ => [x0, v0, 16 - high, x1, v1, 16],
    }
}

pub(super) fn button(block: &Block) -> Boxes {
    parts([fixed(block, [6, 4, 2])])
}

pub(super) fn lever(block: &Block) -> Boxes {
    [of(BARK, [fixed(block, [2, 2, 10])]), of(STONE, [fixed(block, [6, 8, 3])])].concat()
}

pub(super) fn hanging_sign(block: &Block) -> Boxes {
    let board = parts([[1, 0, 7, 15, 10, 9]]);
    let is_on_wall = block.name().ends_with("wall_hanging_sign");
    let beam = if is_on_wall { parts([[0, 14, 6, 16, 16, 10]]) } else { Vec::new() };
    [of(IRON, [[3, 10, 7, 4, 16, 9], [12, 10, 7, 13, 16, 9]]), board, beam].concat()
}

/// Links that lie flat and on edge in turn.
pub(super) fn chain(block: &Block) -> Boxes {
    let link = |(start, [a, b]): (u8, [u8; 2])| match block.property("axis") {
        Some("x") => parts([[start, a, b, start + 4, 16 - a, 16 - b]]),
        Some("z") => parts([[a, b, start, 16 - a, 16 - b, start + 4]]),
        _ => parts([[a, start, b, 16 - a, start + 4, 16 - b]]),
    };
    [(0, [6, 7]), (4, [7, 6]), (8, [6, 7]), (12, [7, 6])].into_iter().flat_map(link).collect()
}

pub(super) fn rod(block: &Block) -> Boxes {
    match block.property("facing").and_then(toward) {
        Some(_) => parts([[7, 7, 0, 9, 9, 16]]),
        None => parts([[7, 0, 7, 9, 16, 9]]),
    }
}

pub(super) fn rail(block: &Block) -> Boxes {
    // Four lengths from the north, each with a sleeper, that rise toward it by `rise` each.
    let straight = |rise: u8| {
        let length = |n: u8| {
            let (y, z) = ((3 - n) * rise, 4 * n);
            let rails = [2, 12].map(|x| [x, y, z, x + 2, y + rise.max(2), z + 4]);
            [of(BARK, [[1, y, z + 1, 15, y + 1, z + 3]]), of(STEEL, rails)].concat()
        };
        (0..4).flat_map(length).collect()
    };
    let curve = || {
        let outer = [[2, 0, 6, 4, 2, 16], [4, 0, 4, 6, 2, 6], [6, 0, 2, 16, 2, 4]];
        let sleepers =
            of(BARK, [[1, 0, 13, 15, 1, 15], [13, 0, 1, 15, 1, 15], [6, 0, 6, 11, 1, 11]]);
        [sleepers, of(STEEL, outer), of(STEEL, [[12, 0, 12, 14, 2, 16], [12, 0, 12, 16, 2, 14]])]
            .concat()
    };
    match block.property("shape").unwrap_or_default() {
        "east_west" => turned(straight(0), Turn::RIGHT),
        "south_east" => curve(),
        "south_west" => turned(curve(), Turn::RIGHT),
        "north_west" => turned(curve(), Turn::HALF),
        "north_east" => turned(curve(), Turn::LEFT),
        shape => match shape.strip_prefix("ascending_").and_then(toward) {
            Some(turn) => turned(straight(4), turn),
            None => straight(0),
        },
    }
}

/// Strands on each side that it clings to. With none, it stays a plant.
pub(super) fn vine(block: &Block) -> Boxes {
    const STRANDS: [[u8; 4]; 5] =
        [[1, 3, 3, 16], [3, 0, 5, 7], [7, 0, 9, 16], [9, 9, 11, 13], [12, 0, 14, 11]];
    let mut boxes = joined(block, parts(STRANDS.map(|[x0, y0, x1, y1]| [x0, y0, 0, x1, y1, 1])));
    for (key, y) in [("down", 0), ("up", 15)] {
        if block.property(key) == Some("true") {
            boxes.extend(parts(STRANDS.map(|[x0, z0, x1, z1]| [x0, y, z0, x1, y + 1, z1])));
        }
    }
    boxes
}

pub(super) fn scaffolding(block: &Block) -> Boxes {
    let legs = of(block.colour(Face::PosX), [[0, 0, 0, 2, 14, 2]]);
    [all_round(legs), parts([[0, 14, 0, 16, 16, 16]])].concat()
}
