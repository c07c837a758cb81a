//! The table of blocks that the generators share.

use farvox::{Block, BlockId, BlockKind, Blocks};

macro_rules! table {
    ($($constant:ident $name:literal $kind:ident $colour:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($constant),* }

        $(#[allow(dead_code)] pub(crate) const $constant: u8 = Index::$constant as u8 + 1;)*

        const TABLE: &[(&str, BlockKind, u32)] = &[$(($name, BlockKind::$kind, $colour)),*];
    };
}

// Frozen: the ids of a game's own blocks follow these, and its names must not meet new ones.
table! {
    STONE "stone" Opaque 0x78746c,
    GRASS "grass" Opaque 0x5a8238,
    DIRT "dirt" Opaque 0x765638,
    SAND "sand" Opaque 0xd0bc88,
    SNOW "snow" Opaque 0xf0f4f8,
    WATER "water" Liquid 0x24628f,
    GLASS "glass" Translucent 0xc4e0e8,
    SLATE "slate" Opaque 0x62605e,
    GRAVEL "gravel" Opaque 0x868072,
    SILT "silt" Opaque 0x8c8c74,
    LUSH_GRASS "lush_grass" Opaque 0x4e7834,
    MEADOW_GRASS "meadow_grass" Opaque 0x6a8a3e,
    DRY_GRASS "dry_grass" Opaque 0x869046,
    STEPPE_GRASS "steppe_grass" Opaque 0xa69c5a,
    ALPINE_GRASS "alpine_grass" Opaque 0x6c7844,
    RED_SAND "red_sand" Opaque 0xd29e64,
    SANDSTONE "sandstone" Opaque 0xb8683e,
    PALE_SANDSTONE "pale_sandstone" Opaque 0xd6a878,
    DARK_SANDSTONE "dark_sandstone" Opaque 0x965036,
    OAK_LOG "oak_log" Opaque 0x5e452c,
    BIRCH_LOG "birch_log" Opaque 0xd8d4c6,
    SPRUCE_LOG "spruce_log" Opaque 0x483424,
    CACTUS "cactus" Opaque 0x52803e,
    OAK_LEAVES "oak_leaves" Cutout 0x3a6428,
    BIRCH_LEAVES "birch_leaves" Cutout 0x4e742c,
    SPRUCE_LEAVES "spruce_leaves" Cutout 0x294c2e,
    LARCH_LEAVES "larch_leaves" Cutout 0x3c5e32,
    MAPLE_LEAVES "maple_leaves" Cutout 0x9c5428,
    ASPEN_LEAVES "aspen_leaves" Cutout 0xa88630,
    ACACIA_LEAVES "acacia_leaves" Cutout 0x5a6c2c,
    CHERRY_LEAVES "cherry_leaves" Cutout 0xcc94a6,
    PLANKS "planks" Opaque 0xb08a54,
    BRICKS "bricks" Opaque 0x9c5442,
    STONE_BRICKS "stone_bricks" Opaque 0x8a8882,
    TALL_GRASS "tall_grass" Plant 0x68923c,
    RED_FLOWER "red_flower" Plant 0xd23228,
    YELLOW_FLOWER "yellow_flower" Plant 0xf0c828,
}

/// The blocks of [`Terrain`](crate::Terrain), [`Flat`](crate::Flat) and [`Void`](crate::Void).
/// No later release adds to them.
///
/// ```
/// assert!(farvox_worldgen::blocks().find("grass").is_some());
/// ```
pub fn blocks() -> Blocks {
    let mut blocks = Blocks::new();
    for &(name, kind, colour) in TABLE {
        let [_, rgb @ ..] = colour.to_be_bytes();
        let grows = matches!(kind, BlockKind::Cutout | BlockKind::Plant)
            || name.ends_with("_log")
            || name == "cactus";
        let block = Block::new(name, rgb).with_kind(kind).with_vegetation(grows);
        blocks.add(block).expect("the table's names are distinct");
    }
    blocks
}

/// The id of one of this module's constants, which are bytes to keep surveys small.
pub(crate) const fn id(block: u8) -> BlockId {
    BlockId::new(block as u16)
}

/// The blocks that lie on dirt, and those that go as deep as soil does.
pub(crate) const TURF: u64 =
    set([GRASS, LUSH_GRASS, MEADOW_GRASS, DRY_GRASS, STEPPE_GRASS, ALPINE_GRASS]);
pub(crate) const LOOSE: u64 = set([SAND, SILT]);

/// A set of this module's constants.
pub(crate) const fn set<const N: usize>(blocks: [u8; N]) -> u64 {
    let (mut set, mut n) = (0, 0);
    while n < N {
        (set, n) = (set | 1 << blocks[n], n + 1);
    }
    set
}

#[inline(always)]
pub(crate) fn within(set: u64, block: u8) -> bool {
    set >> (block & 63) & 1 == 1
}
