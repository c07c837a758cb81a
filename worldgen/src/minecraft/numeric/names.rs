//! Today's names for numeric ids.

use std::{borrow::Cow, collections::BTreeMap, sync::LazyLock};

use super::Code;

/// The name of each id, from 0. With alternatives, the data picks one: first it is masked by the
/// number before `=`, and then any value past the end picks the first. `?` is an id that is not
/// in use.
const IDS: &str = "
    air stone|granite|polished_granite|diorite|polished_diorite|andesite|polished_andesite
    grass_block dirt|coarse_dirt|podzol cobblestone W_planks 7=W_sapling bedrock water water
    lava lava sand|red_sand gravel gold_ore iron_ore coal_ore 3=W_log 3=W_leaves sponge|wet_sponge
    glass lapis_ore lapis_block dispenser sandstone|chiseled_sandstone|cut_sandstone note_block
    red_bed powered_rail detector_rail sticky_piston
    cobweb dead_bush|short_grass|fern dead_bush piston piston_head D_wool moving_piston dandelion
    poppy|blue_orchid|allium|azure_bluet|red_tulip|orange_tulip|white_tulip|pink_tulip|oxeye_daisy
    brown_mushroom
    red_mushroom gold_block iron_block 7=S_slab 7=S_slab bricks tnt bookshelf mossy_cobblestone
    obsidian
    torch fire spawner oak_stairs chest redstone_wire diamond_ore diamond_block crafting_table wheat
    farmland furnace furnace oak_sign oak_door ladder rail cobblestone_stairs oak_wall_sign lever
    stone_pressure_plate iron_door oak_pressure_plate redstone_ore redstone_ore redstone_torch
    redstone_torch stone_button snow ice
    snow_block cactus clay sugar_cane jukebox oak_fence carved_pumpkin netherrack soul_sand glowstone
    nether_portal jack_o_lantern cake repeater repeater D_stained_glass oak_trapdoor infested_I
    stone_bricks|mossy_stone_bricks|cracked_stone_bricks|chiseled_stone_bricks brown_mushroom_block
    red_mushroom_block iron_bars glass_pane melon pumpkin_stem melon_stem vine oak_fence_gate
    brick_stairs stone_brick_stairs
    mycelium lily_pad nether_bricks nether_brick_fence nether_brick_stairs nether_wart
    enchanting_table brewing_stand cauldron end_portal
    end_portal_frame end_stone dragon_egg redstone_lamp redstone_lamp 7=W_slab 7=W_slab cocoa
    sandstone_stairs emerald_ore
    ender_chest tripwire_hook tripwire emerald_block spruce_stairs birch_stairs jungle_stairs
    command_block beacon cobblestone_wall|mossy_cobblestone_wall
    flower_pot carrots potatoes oak_button skeleton_skull anvil trapped_chest
    light_weighted_pressure_plate heavy_weighted_pressure_plate comparator
    comparator daylight_detector redstone_block nether_quartz_ore hopper
    quartz_block|chiseled_quartz_block|quartz_pillar|quartz_pillar|quartz_pillar quartz_stairs
    activator_rail dropper D_terracotta
    D_stained_glass_pane 1=acacia_leaves|dark_oak_leaves 1=acacia_log|dark_oak_log acacia_stairs
    dark_oak_stairs slime_block barrier iron_trapdoor prismarine|prismarine_bricks|dark_prismarine
    sea_lantern
    hay_block D_carpet terracotta coal_block packed_ice
    sunflower|lilac|tall_grass|large_fern|rose_bush|peony white_banner white_wall_banner
    daylight_detector red_sandstone|chiseled_red_sandstone|cut_red_sandstone
    red_sandstone_stairs red_sandstone_slab red_sandstone_slab spruce_fence_gate birch_fence_gate
    jungle_fence_gate dark_oak_fence_gate acacia_fence_gate spruce_fence birch_fence
    jungle_fence dark_oak_fence acacia_fence spruce_door birch_door jungle_door acacia_door
    dark_oak_door end_rod chorus_plant
    chorus_flower purpur_block purpur_pillar purpur_stairs purpur_slab purpur_slab end_stone_bricks
    beetroots dirt_path end_gateway
    repeating_command_block chain_command_block frosted_ice magma_block nether_wart_block
    red_nether_bricks bone_block structure_void observer white_shulker_box
    orange_shulker_box magenta_shulker_box light_blue_shulker_box yellow_shulker_box
    lime_shulker_box pink_shulker_box gray_shulker_box light_gray_shulker_box cyan_shulker_box
    purple_shulker_box
    blue_shulker_box brown_shulker_box green_shulker_box red_shulker_box black_shulker_box
    white_glazed_terracotta orange_glazed_terracotta magenta_glazed_terracotta
    light_blue_glazed_terracotta yellow_glazed_terracotta
    lime_glazed_terracotta pink_glazed_terracotta gray_glazed_terracotta
    light_gray_glazed_terracotta cyan_glazed_terracotta purple_glazed_terracotta
    blue_glazed_terracotta brown_glazed_terracotta green_glazed_terracotta red_glazed_terracotta
    black_glazed_terracotta D_concrete D_concrete_powder ? ? structure_block";

/// The lists that a capital letter stands for.
const LISTS: [(char, &str); 4] = [
    ('W', "oak spruce birch jungle acacia dark_oak"),
    (
        'D',
        "white orange magenta light_blue yellow lime pink gray light_gray cyan purple blue brown \
         green red black",
    ),
    ('S', "smooth_stone sandstone petrified_oak cobblestone brick stone_brick nether_brick quartz"),
    (
        'I',
        "stone cobblestone stone_bricks mossy_stone_bricks cracked_stone_bricks \
         chiseled_stone_bricks",
    ),
];

/// For each id below 256 that is in use, its name with each value of the data.
static NAMES: LazyLock<Vec<Option<[String; 16]>>> =
    LazyLock::new(|| IDS.split_whitespace().map(|id| (id != "?").then(|| expand(id))).collect());

fn expand(entry: &str) -> [String; 16] {
    let (mask, entry) = entry.split_once('=').unwrap_or(("15", entry));
    let mask: usize = mask.parse().expect("the table's masks are numbers");
    let choices: Vec<String> = match LISTS.iter().find(|&&(letter, _)| entry.contains(letter)) {
        Some(&(letter, list)) => list.split(' ').map(|word| entry.replace(letter, word)).collect(),
        None => entry.split('|').map(String::from).collect(),
    };
    std::array::from_fn(|data| {
        format!("minecraft:{}", choices.get(data & mask).unwrap_or(&choices[0]))
    })
}

/// The names that one world gives to the ids of its mods.
#[derive(Clone, Debug, Default)]
pub(in crate::minecraft) struct ModNames(BTreeMap<u32, String>);

impl ModNames {
    /// Old mods' names can have spaces, which a block's cannot.
    pub fn insert(&mut self, id: u32, name: &str) {
        let mut name = name.replace(|c: char| c.is_whitespace() || c.is_control(), "_");
        if !name.contains(':') {
            name.insert_str(0, "minecraft:");
        }
        // The table has today's names for the game's own blocks.
        let is_in_table = NAMES.get(id as usize).is_some_and(Option::is_some);
        if id != 0 && name.len() <= 250 && !(is_in_table && name.starts_with("minecraft:")) {
            self.0.insert(id, name);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &str)> {
        self.0.iter().map(|(&id, name)| (id, name.as_str()))
    }
}

/// An id that neither the world nor the table names stays a number.
pub(super) fn name(code: Code, mod_names: &ModNames) -> Cow<'_, str> {
    if let Some(name) = mod_names.0.get(&code.id()) {
        return name.into();
    }
    match (code.id(), code.data()) {
        (43, 8) => "minecraft:smooth_stone".into(),
        (43, 9) => "minecraft:smooth_sandstone".into(),
        (43, 15) => "minecraft:smooth_quartz".into(),
        (181, 8) => "minecraft:smooth_red_sandstone".into(),
        (50, 1..=4) => "minecraft:wall_torch".into(),
        (75 | 76, 1..=4) => "minecraft:redstone_wall_torch".into(),
        (99 | 100, 10 | 15) => "minecraft:mushroom_stem".into(),
        (id, data) => match NAMES.get(id as usize) {
            Some(Some(names)) => names[usize::from(data & 15)].as_str().into(),
            _ => format!("numeric:{id}_{data}").into(),
        },
    }
}
