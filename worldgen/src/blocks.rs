//! The table of blocks that all three generators share.

use farvox::{Block, BlockId, BlockKind, Blocks};

macro_rules! table {
    ($($constant:ident $name:literal $kind:ident $colour:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($constant),* }

        $(#[allow(dead_code)] pub(crate) const $constant: u8 = Index::$constant as u8 + 1;)*

        const TABLE: &[(&str, BlockKind, u32)] = &[$(($name, BlockKind::$kind, $colour)),*];
    };
}

// Saved worlds hold these ids, so new blocks go at the end.
table! {
    STONE "stone" Opaque 0x7f7d7a,
    GRASS "grass" Opaque 0x629638,
    DIRT "dirt" Opaque 0x765638,
    SAND "sand" Opaque 0xdcc88f,
    SNOW "snow" Opaque 0xf0f4f8,
    WATER "water" Liquid 0x24628f,
    GLASS "glass" Translucent 0xc4e0e8,
    SLATE "slate" Opaque 0x69696c,
    GRAVEL "gravel" Opaque 0x8f887c,
    SILT "silt" Opaque 0x8c8c74,
    LUSH_GRASS "lush_grass" Opaque 0x548a34,
    MEADOW_GRASS "meadow_grass" Opaque 0x76a03e,
    DRY_GRASS "dry_grass" Opaque 0x96a44a,
    STEPPE_GRASS "steppe_grass" Opaque 0xb6ac5e,
    ALPINE_GRASS "alpine_grass" Opaque 0x748648,
    RED_SAND "red_sand" Opaque 0xd29e64,
    SANDSTONE "sandstone" Opaque 0xb8683e,
    PALE_SANDSTONE "pale_sandstone" Opaque 0xd6a878,
    DARK_SANDSTONE "dark_sandstone" Opaque 0x965036,
    OAK_LOG "oak_log" Opaque 0x5e452c,
    BIRCH_LOG "birch_log" Opaque 0xd8d4c6,
    SPRUCE_LOG "spruce_log" Opaque 0x483424,
    CACTUS "cactus" Opaque 0x52803e,
    OAK_LEAVES "oak_leaves" Cutout 0x40782c,
    BIRCH_LEAVES "birch_leaves" Cutout 0x5a8a30,
    SPRUCE_LEAVES "spruce_leaves" Cutout 0x2e5c36,
    LARCH_LEAVES "larch_leaves" Cutout 0x447038,
    MAPLE_LEAVES "maple_leaves" Cutout 0xb4622a,
    ASPEN_LEAVES "aspen_leaves" Cutout 0xc09c34,
    ACACIA_LEAVES "acacia_leaves" Cutout 0x667e2e,
    CHERRY_LEAVES "cherry_leaves" Cutout 0xe4a6bc,
}

/// The blocks of [`Terrain`](crate::Terrain), [`Flat`](crate::Flat) and [`Void`](crate::Void).
///
/// ```
/// assert!(farvox_worldgen::blocks().find("grass").is_some());
/// ```
pub fn blocks() -> Blocks {
    let mut blocks = Blocks::new();
    for &(name, kind, colour) in TABLE {
        let [_, rgb @ ..] = colour.to_be_bytes();
        blocks.add(Block::new(name, rgb).with_kind(kind)).expect("the table's names are distinct");
    }
    blocks
}

/// The id of one of this module's constants, which are bytes to keep surveys small.
pub(crate) const fn id(block: u8) -> BlockId {
    BlockId::new(block as u16)
}
