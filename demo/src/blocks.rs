//! The demo's own building blocks, which the tables of the library's generators lack.
//!
//! They are added once a world is open, so a block of the same name in its file wins. They reach the
//! file only with an edit or a flush.

use farvox::{Block, BlockId, BlockKind, Blocks, Face, Family, Preset, World};

const OAK: [u8; 3] = [0xb0, 0x8a, 0x54];
const SPRUCE: [u8; 3] = [0x6e, 0x4e, 0x30];
const STONE: [u8; 3] = [0x78, 0x74, 0x6c];
const STONE_BRICK: [u8; 3] = [0x8a, 0x88, 0x82];
const BRICK: [u8; 3] = [0x9c, 0x54, 0x42];

/// Each with its colour and its emission.
const CUBES: [(&str, [u8; 3], [u8; 3]); 5] = [
    ("red_lamp", [0xf0, 0x40, 0x38], [15, 0, 0]),
    ("green_lamp", [0x48, 0xe0, 0x58], [0, 15, 0]),
    ("blue_lamp", [0x48, 0x68, 0xf8], [0, 0, 15]),
    ("spruce_planks", SPRUCE, [0; 3]),
    ("white_clay", [0xe6, 0xde, 0xcc], [0; 3]),
];

const DRY: [(&str, Preset, [u8; 3]); 9] = [
    ("stone_slab", Preset::Slab, STONE),
    ("oak_gate", Preset::Gate, OAK),
    ("oak_door", Preset::Door, [0x96, 0x6c, 0x3c]),
    ("spruce_door", Preset::Door, SPRUCE),
    ("oak_trapdoor", Preset::Trapdoor, [0x96, 0x6c, 0x3c]),
    ("ladder", Preset::Ladder, OAK),
    ("red_carpet", Preset::Carpet, [0xa4, 0x30, 0x2c]),
    ("snow_layer", Preset::Layer, [0xf0, 0xf4, 0xf8]),
    ("stone_brick_wall", Preset::Wall, STONE_BRICK),
];

/// These have the property `waterlogged` too.
const WET: [(&str, Preset, [u8; 3]); 9] = [
    ("oak_slab", Preset::Slab, OAK),
    ("spruce_slab", Preset::Slab, SPRUCE),
    ("brick_slab", Preset::Slab, BRICK),
    ("stone_brick_slab", Preset::Slab, STONE_BRICK),
    ("oak_stairs", Preset::Stairs, OAK),
    ("spruce_stairs", Preset::Stairs, SPRUCE),
    ("brick_stairs", Preset::Stairs, BRICK),
    ("stone_brick_stairs", Preset::Stairs, STONE_BRICK),
    ("oak_fence", Preset::Fence, OAK),
];

/// The families, each with its name, that `table` lacks.
pub fn missing(table: &Blocks) -> Vec<(&'static str, Family)> {
    let Some(water) = table.find("water").and_then(|id| table.get(id)) else { return Vec::new() };
    let mut families = all(water);
    families.retain(|(name, _)| table.find(name).is_none());
    families
}

/// A table that an import has filled goes without those that do not fit.
pub fn add_to(world: &mut World) {
    for (_, family) in missing(world.blocks()) {
        _ = world.add_family(&family);
    }
}

/// The block that a player builds with. An import with states leaves the cubes of an earlier one without
/// them in the table, under the same names, and those cannot be turned or opened.
pub fn to_hold(table: &Blocks, name: &str) -> Option<BlockId> {
    let state = table.states(name).take(2).find(|(_, block)| block.properties().len() > 0);
    state.map(|(id, _)| id).or_else(|| table.find(name))
}

fn all(water: &Block) -> Vec<(&'static str, Family)> {
    let shaped = |name, preset, colour| Family::of(preset, Block::new(name, colour));
    let torch = |name| {
        let stick = Block::new(name, SPRUCE).with_emission([14, 12, 9]);
        stick.with_face_colour(Face::PosY, [0xff, 0xc8, 0x50])
    };
    let lantern = Block::new("lantern", [0xff, 0xd0, 0x70]).with_emission([15, 13, 10]);
    let lantern = lantern.with_face_colour(Face::PosY, [0x3c, 0x3c, 0x44]);
    let pane = Block::new("glass_pane", [0xc4, 0xe0, 0xe8]).with_kind(BlockKind::Translucent);
    let flowing = Family::liquid(Block::new("flowing_water", water.colour(Face::PosY)));
    let sides = ["north", "east", "south", "west"];
    let others = [
        ("torch", Preset::Torch.apply(torch("torch")).into()),
        ("wall_torch", Family::of(Preset::Torch, torch("wall_torch")).property("facing", sides)),
        ("lantern", Family::of(Preset::Lantern, lantern)),
        ("glass_pane", Family::of(Preset::Pane, pane)),
        ("flowing_water", flowing.property("level", (1..8).map(|level| level.to_string()))),
    ];
    let cubes =
        CUBES.map(|(name, rgb, light)| (name, Block::new(name, rgb).with_emission(light).into()));
    let dry = DRY.map(|(name, preset, colour)| (name, shaped(name, preset, colour)));
    let wet = WET.map(|(name, preset, rgb)| (name, shaped(name, preset, rgb).waterlogged(water)));
    cubes.into_iter().chain(others).chain(dry).chain(wet).collect()
}
