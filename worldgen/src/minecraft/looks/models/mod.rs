//! Plain shapes for the things that have no preset. Each is drawn facing north, and turned from there.

mod fittings;
mod furniture;

use farvox::{Block, BlockKind, Shape, ShapeBox, Turn};

use super::{ends_with_any, families::SIDES};

type Boxes = Vec<ShapeBox>;
type Draw = fn(&Block) -> Boxes;

pub(super) const IRON: [u8; 3] = [0x3c, 0x40, 0x4c];
const STEEL: [u8; 3] = [0xa8, 0xa8, 0xac];
const STONE: [u8; 3] = [0x7c, 0x7a, 0x74];
const WOOD: [u8; 3] = [0xa4, 0x84, 0x4e];
const BARK: [u8; 3] = [0x5e, 0x45, 0x2c];

/// The last words of names, and their shapes. The first match counts. These stop a body.
const SOLID: [(&str, Draw); 22] = [
    ("dirt_path grass_path farmland", |_| parts([[0, 0, 0, 16, 15, 16]])),
    ("bed", furniture::bed),
    ("chest", furniture::chest),
    ("cauldron", furniture::cauldron),
    ("composter", furniture::composter),
    ("campfire", furniture::campfire),
    ("bell", furniture::bell),
    ("anvil", furniture::anvil),
    ("hopper", furniture::hopper),
    ("lectern", furniture::lectern),
    ("grindstone", furniture::grindstone),
    ("brewing_stand", furniture::brewing_stand),
    ("flower_pot", furniture::flower_pot),
    ("stonecutter", |_| {
        [parts([[0, 0, 0, 16, 9, 16]]), of(STEEL, [[3, 9, 7, 13, 14, 8]])].concat()
    }),
    ("enchanting_table end_portal_frame", |_| parts([[0, 0, 0, 16, 12, 16]])),
    ("daylight_detector", |_| parts([[0, 0, 0, 16, 6, 16]])),
    ("repeater comparator", |_| parts([[0, 0, 0, 16, 2, 16]])),
    ("cake", |_| parts([[1, 0, 1, 15, 8, 15]])),
    ("cactus", |_| parts([[1, 0, 1, 15, 16, 15]])),
    ("lily_pad", |_| parts([[1, 0, 4, 15, 1, 12], [3, 0, 2, 13, 1, 14], [5, 0, 1, 11, 1, 15]])),
    ("chain", fittings::chain),
    ("end_rod lightning_rod", fittings::rod),
];

/// As [`SOLID`], for those that keep the solidity of their form.
const OTHERS: [(&str, Draw); 15] = [
    ("wall_skull wall_head", |_| parts([[4, 4, 8, 12, 12, 16]])),
    ("piston_head", |_| Vec::new()),
    ("skull head", |_| parts([[4, 0, 4, 12, 8, 12]])),
    ("pressure_plate", |_| parts([[1, 0, 1, 15, 1, 15]])),
    ("button", fittings::button),
    ("lever", fittings::lever),
    ("wall_sign", |_| parts([[0, 4, 14, 16, 12, 16]])),
    ("hanging_sign", fittings::hanging_sign),
    ("sign", |_| [of(BARK, [[7, 0, 7, 9, 8, 9]]), parts([[0, 8, 7, 16, 16, 9]])].concat()),
    ("wall_banner", |_| {
        [parts([[1, 0, 14, 15, 16, 15]]), of(WOOD, [[1, 14, 15, 15, 16, 16]])].concat()
    }),
    ("banner", |_| [of(WOOD, [[7, 0, 8, 9, 16, 10]]), parts([[2, 2, 7, 14, 16, 8]])].concat()),
    ("rail", fittings::rail),
    ("vine glow_lichen sculk_vein", fittings::vine),
    ("candle", |_| parts([[7, 0, 7, 9, 6, 9]])),
    ("scaffolding", fittings::scaffolding),
];

fn parts<const N: usize>(corners: [[u8; 6]; N]) -> Boxes {
    corners.map(|[x0, y0, z0, x1, y1, z1]| ShapeBox::new([x0, y0, z0], [x1, y1, z1])).into()
}

/// Parts in a colour that is not the block's.
fn of<const N: usize>(colour: [u8; 3], corners: [[u8; 6]; N]) -> Boxes {
    parts(corners).into_iter().map(|it| it.with_colour(colour)).collect()
}

fn toward(side: &str) -> Option<Turn> {
    SIDES.into_iter().zip(Turn::all()).find(|it| it.0 == side).map(|it| it.1)
}

fn shape(boxes: Boxes) -> Shape {
    Shape::new(boxes).expect("the models' boxes lie within a block")
}

fn turned(boxes: Boxes, turn: Turn) -> Boxes {
    shape(boxes).turned(turn).boxes().into()
}

/// `boxes` on all four sides.
fn all_round(boxes: Boxes) -> Boxes {
    Turn::all().take(4).flat_map(|turn| turned(boxes.clone(), turn)).collect()
}

/// `boxes` toward each side that the block has a join on.
fn joined(block: &Block, boxes: Boxes) -> Boxes {
    let sides = SIDES.into_iter().zip(Turn::all());
    let sides = sides.filter(|it| matches!(block.property(it.0), Some("true" | "low" | "tall")));
    sides.flat_map(|(_, turn)| turned(boxes.clone(), turn)).collect()
}

/// The block with the shape of `path`, if there is one. Its kind stays, as its stand-in.
pub(super) fn apply(path: &str, block: Block) -> Block {
    let path = if path.starts_with("potted_") { "flower_pot" } else { path };
    let find =
        |table: &[(&str, Draw)]| table.iter().find(|it| ends_with_any(path, it.0)).map(|it| it.1);
    let (solid, other) = (find(&SOLID), find(&OTHERS));
    let boxes = solid.or(other).map(|draw| draw(&block)).unwrap_or_default();
    if boxes.is_empty() {
        return block;
    }
    // Sixteen steps from the south, of which the nearest quarter will do.
    let rotation = block.property("rotation").and_then(|steps| steps.parse::<u8>().ok());
    let rotation = rotation.map(|steps| SIDES[(usize::from(steps) + 10) / 4 % 4]);
    let turn = block.property("facing").or(rotation).and_then(toward).unwrap_or_default();
    let (is_solid, is_vegetation) = (solid.is_some() || block.is_solid(), block.is_vegetation());
    // A resource pack's leaves have holes, and light passes through scaffolding.
    let has_holes = is_vegetation && !is_solid || path.ends_with("scaffolding");
    let kind = if has_holes { BlockKind::Cutout } else { BlockKind::Opaque };
    let block = block.with_solid(is_solid).with_vegetation(is_vegetation);
    block.with_shape(shape(boxes).turned(turn).with_kind(kind))
}

/// A pane as upright bars and two rails.
pub(super) fn bars(block: Block) -> Block {
    let arm = parts([[7, 0, 2, 9, 16, 4], [7, 2, 0, 9, 3, 7], [7, 13, 0, 9, 14, 7]]);
    let boxes = [joined(&block, arm), parts([[7, 0, 7, 9, 16, 9]])].concat();
    block.with_shape(shape(boxes).with_kind(BlockKind::Cutout))
}
