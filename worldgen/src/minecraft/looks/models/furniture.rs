//! What stands in houses and workshops.

use farvox::{Block, Face};

use super::{BARK, Boxes, IRON, STEEL, STONE, WOOD, all_round, of, parts};
use crate::minecraft::looks::{self, number, path_of};

fn colour_of(path: &str) -> [u8; 3] {
    looks::block(&format!("minecraft:{path}")).colour(Face::PosY)
}

pub(super) fn bed(block: &Block) -> Boxes {
    let is_head = block.property("part") == Some("head");
    let z = if is_head { 0 } else { 13 };
    let frame = of(WOOD, [[0, 0, z, 3, 3, z + 3], [13, 0, z, 16, 3, z + 3], [0, 3, 0, 16, 5, 16]]);
    let pillow = if is_head { of([0xec, 0xec, 0xe8], [[0, 5, 0, 16, 9, 7]]) } else { Vec::new() };
    [frame, parts([[0, 5, 0, 16, 9, 16]]), pillow].concat()
}

pub(super) fn chest(block: &Block) -> Boxes {
    let ([west, east], latch) = match block.property("type") {
        Some("left") => ([1, 16], [15, 16]),
        Some("right") => ([0, 15], [0, 1]),
        _ => ([1, 15], [7, 9]),
    };
    let seam = of([0x38, 0x2c, 0x1c], [[west, 9, 1, east, 10, 15]]);
    [parts([[west, 0, 1, east, 14, 15]]), seam, of(STEEL, [[latch[0], 7, 0, latch[1], 11, 1]])]
        .concat()
}

pub(super) fn cauldron(block: &Block) -> Boxes {
    let path = path_of(block.name());
    let content = path.strip_suffix("_cauldron").unwrap_or("water");
    let level = if content == "lava" { 3 } else { number(block, "level").unwrap_or(0).min(3) };
    let wall = parts([[0, 3, 0, 16, 16, 2], [0, 0, 0, 4, 3, 2], [12, 0, 0, 16, 3, 2]]);
    let mut boxes = [all_round(wall), parts([[2, 3, 2, 14, 4, 14]])].concat();
    if level > 0 {
        boxes.extend(of(colour_of(content), [[2, 4, 2, 14, 6 + 3 * level, 14]]));
    }
    boxes
}

pub(super) fn composter(block: &Block) -> Boxes {
    let mut boxes =
        [all_round(parts([[0, 0, 0, 16, 16, 2]])), parts([[2, 0, 2, 14, 2, 14]])].concat();
    if let level @ 1.. = number(block, "level").unwrap_or(0).min(7) {
        boxes.extend(of([0x4c, 0x40, 0x20], [[2, 2, 2, 14, 1 + 2 * level, 14]]));
    }
    boxes
}

/// The block has the colour of its flame.
pub(super) fn campfire(block: &Block) -> Boxes {
    let logs =
        [[1, 0, 0, 5, 4, 16], [11, 0, 0, 15, 4, 16], [0, 3, 1, 16, 7, 5], [0, 3, 11, 16, 7, 15]];
    let flame = match block.property("lit") {
        Some("false") => Vec::new(),
        _ => of(
            block.colour(Face::PosY),
            [[5, 1, 5, 11, 7, 11], [6, 7, 6, 10, 10, 10], [7, 10, 7, 9, 12, 9]],
        ),
    };
    [of([0x34, 0x30, 0x2c], [[5, 0, 0, 11, 1, 16]]), of(BARK, logs), flame].concat()
}

pub(super) fn bell(block: &Block) -> Boxes {
    let mount = match block.property("attachment") {
        Some("ceiling") => of(IRON, [[7, 13, 7, 9, 16, 9]]),
        Some("single_wall") => of(BARK, [[7, 13, 0, 9, 15, 13]]),
        Some("double_wall") => of(BARK, [[7, 13, 0, 9, 15, 16]]),
        _ => {
            let posts = of(STONE, [[0, 0, 6, 2, 16, 10], [14, 0, 6, 16, 16, 10]]);
            [posts, of(BARK, [[2, 13, 7, 14, 15, 9]])].concat()
        }
    };
    [parts([[5, 6, 5, 11, 13, 11], [4, 4, 4, 12, 6, 12]]), mount].concat()
}

pub(super) fn anvil(_: &Block) -> Boxes {
    parts([[2, 0, 2, 14, 4, 14], [6, 4, 4, 10, 10, 12], [3, 10, 0, 13, 16, 16]])
}

pub(super) fn hopper(_: &Block) -> Boxes {
    let funnel = parts([[0, 10, 0, 16, 11, 16], [4, 4, 4, 12, 10, 12], [6, 0, 6, 10, 4, 10]]);
    [all_round(parts([[0, 11, 0, 16, 16, 2]])), funnel].concat()
}

pub(super) fn lectern(_: &Block) -> Boxes {
    let desk = parts([[0, 10, 1, 16, 13, 6], [0, 12, 6, 16, 14, 10], [0, 13, 10, 16, 16, 14]]);
    [parts([[0, 0, 0, 16, 2, 16], [4, 2, 4, 12, 13, 12]]), desk].concat()
}

pub(super) fn grindstone(block: &Block) -> Boxes {
    let (wheel, [y0, z0, y1, z1]) = match block.property("face") {
        Some("wall") => ([4, 2, 0, 12, 14, 12], [6, 3, 10, 16]),
        Some("ceiling") => ([4, 0, 2, 12, 12, 14], [3, 6, 16, 10]),
        _ => ([4, 4, 2, 12, 16, 14], [0, 6, 13, 10]),
    };
    [parts([wheel]), of(BARK, [2, 12].map(|x| [x, y0, z0, x + 2, y1, z1]))].concat()
}

pub(super) fn brewing_stand(_: &Block) -> Boxes {
    let feet = of(STONE, [[9, 0, 5, 15, 2, 11], [1, 0, 1, 7, 2, 7], [1, 0, 9, 7, 2, 15]]);
    let arms = of(STEEL, [[3, 11, 7, 13, 12, 9]]);
    [feet, arms, of([0xd8, 0xa8, 0x34], [[7, 0, 7, 9, 14, 9]])].concat()
}

pub(super) fn flower_pot(block: &Block) -> Boxes {
    let pot = [
        of(colour_of("flower_pot"), [[5, 0, 5, 11, 6, 11]]),
        of([0x40, 0x2c, 0x1c], [[6, 5, 6, 10, 6, 10]]),
    ];
    let plant = match path_of(block.name()).strip_prefix("potted_") {
        Some("cactus") => of(colour_of("cactus"), [[6, 6, 6, 10, 16, 10]]),
        Some(plant) => {
            let crown = of(colour_of(plant), [[6, 10, 6, 10, 13, 10]]);
            [of(colour_of("sapling"), [[7, 6, 7, 9, 10, 9]]), crown].concat()
        }
        None => Vec::new(),
    };
    [pot.concat(), plant].concat()
}
