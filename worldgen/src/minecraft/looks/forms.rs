//! The nearest thing to a block's shape that the engine has.

use farvox::{Block, BlockKind};

use super::{among, ends_with_any};

const SEA_LEVEL: i32 = 63;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// Slabs, stairs and walls too: as cubes they keep roofs and floors closed.
    Cube,
    /// A cube that is part of a tree or another large plant.
    Trunk,
    /// A cube that can be walked through.
    Passable,
    Foliage,
    Glass,
    /// Also what grows in water and may reach its surface, where a plant would leave a dry hole.
    Water,
    Lava,
    Plant,
    /// Small and no obstacle: a torch, a rail, a carpet.
    Fitting,
    /// Thin, but in the way.
    Fence,
    Invisible,
}

/// Whole names, which outrank endings.
const NAMES: [(Form, &str); 7] = [
    (Form::Cube, "sea_lantern jack_o_lantern muddy_mangrove_roots"),
    (Form::Trunk, "mushroom_stem crimson_stem warped_stem chorus_plant chorus_flower bee_nest"),
    (Form::Foliage, "mangrove_roots azalea flowering_azalea"),
    (Form::Passable, "snow powder_snow end_portal end_gateway"),
    (Form::Water, "water flowing_water bubble_column kelp seagrass tall_seagrass"),
    (Form::Lava, "lava flowing_lava"),
    (Form::Invisible, "barrier light structure_void moving_piston tripwire"),
];

/// The last words of names; the first match counts.
const ENDINGS: [(Form, &str); 7] = [
    (Form::Trunk, "log cactus mushroom_block wart_block shroomlight creaking_heart"),
    (Form::Passable, "door"),
    (Form::Foliage, "leaves"),
    (Form::Glass, "glass pane bars ice slime_block honey_block nether_portal grate spawner"),
    (Form::Fence, "fence chain"),
    (
        Form::Plant,
        "grass fern bush sapling propagule flower flowers dandelion poppy orchid allium bluet tulip
         daisy cornflower lily_of_the_valley rose sunflower lilac peony torchflower eyeblossom
         wildflowers blossom petals leaf_litter lily_pad mushroom fungus roots sprouts wart vine
         vines plant lichen hanging_moss moss_carpet dripleaf stem crop wheat carrots potatoes
         beetroots cocoa sugar_cane bamboo coral fan pickle shrub",
    ),
    (
        Form::Fitting,
        "torch lantern candle rod rail carpet pressure_plate button lever wire hook repeater
         comparator sign banner ladder scaffolding fence_gate fire campfire cobweb flower_pot skull
         head bud cluster pointed_dripstone vein clump frogspawn turtle_egg brewing_stand bell
         conduit spike golem_statue",
    ),
];

pub(super) fn of(path: &str) -> Form {
    let named = NAMES.iter().find(|(_, names)| among(path, names));
    match named.or_else(|| ENDINGS.iter().find(|(_, endings)| ends_with_any(path, endings))) {
        _ if path.starts_with("potted_") => Form::Fitting,
        _ if path.starts_with("stripped_") || among(path, "piston_head packed_ice blue_ice") => {
            Form::Cube
        }
        Some(&(form, _)) => form,
        None => Form::Cube,
    }
}

impl Form {
    pub fn apply(self, block: Block) -> Block {
        match self {
            Self::Cube => block,
            Self::Trunk => block.with_vegetation(true),
            Self::Passable => block.with_solid(false),
            Self::Foliage => block.with_kind(BlockKind::Cutout).with_vegetation(true),
            Self::Glass => block.with_kind(BlockKind::Translucent),
            Self::Water => block.with_kind(BlockKind::Liquid).with_sea_level(SEA_LEVEL),
            Self::Lava => block.with_kind(BlockKind::Liquid),
            Self::Plant => block.with_kind(BlockKind::Plant),
            Self::Fitting => block.with_kind(BlockKind::Plant).with_vegetation(false),
            Self::Fence => Self::Fitting.apply(block).with_solid(true),
            Self::Invisible => block.with_kind(BlockKind::Empty),
        }
    }
}
