//! The light that a state gives, and how much it takes from the light that enters it.

use farvox::{Block, BlockKind};

use super::{among, ends_with_any, number, path_of};

/// Red, green and blue at level 15. Each channel fades by one with each step, so even a pale colour
/// deepens toward the edge of its light.
type Hue = [u8; 3];

const WHITE: Hue = [15, 15, 15];
const FLAME: Hue = [15, 13, 10];
const GOLD: Hue = [15, 14, 11];
const EMBER: Hue = [15, 11, 7];
const RED: Hue = [15, 5, 4];
const GREEN: Hue = [11, 15, 11];
const SEA: Hue = [12, 15, 15];
const SOUL: Hue = [9, 14, 15];
const VIOLET: Hue = [12, 8, 15];
const PEARL: Hue = [15, 13, 15];

/// The last words of names, with their level and hue when they are lit. The first match counts.
const SOURCES: [(&str, u8, Hue); 33] = [
    ("soul_torch soul_wall_torch soul_lantern soul_fire soul_campfire", 10, SOUL),
    ("redstone_torch redstone_wall_torch", 7, RED),
    ("copper_torch copper_wall_torch", 14, GREEN),
    ("copper_lantern verdant_froglight", 15, GREEN),
    ("sea_lantern conduit beacon", 15, SEA),
    ("pearlescent_froglight end_portal end_gateway", 15, PEARL),
    ("torch", 14, FLAME),
    ("lantern fire campfire shroomlight candle", 15, FLAME),
    ("glowstone froglight lamp", 15, GOLD),
    ("lava lava_cauldron", 15, EMBER),
    ("exposed_copper_bulb", 12, GOLD),
    ("weathered_copper_bulb", 8, GOLD),
    ("oxidized_copper_bulb", 4, GOLD),
    ("copper_bulb", 15, GOLD),
    ("end_rod", 14, WHITE),
    ("cave_vines cave_vines_plant", 14, GOLD),
    ("furnace smoker", 13, EMBER),
    ("respawn_anchor", 15, VIOLET),
    ("nether_portal", 11, VIOLET),
    ("crying_obsidian", 10, VIOLET),
    ("redstone_ore", 9, RED),
    ("sea_pickle", 15, GREEN),
    ("enchanting_table ender_chest glow_lichen", 7, SEA),
    ("sculk_catalyst", 6, SOUL),
    ("vault", 12, FLAME),
    ("trial_spawner", 8, FLAME),
    ("amethyst_cluster", 5, VIOLET),
    ("large_amethyst_bud", 4, VIOLET),
    ("medium_amethyst_bud", 2, VIOLET),
    ("magma_block", 3, EMBER),
    ("candle_cake", 3, FLAME),
    ("firefly_bush", 2, GOLD),
    (
        "small_amethyst_bud brown_mushroom brewing_stand end_portal_frame dragon_egg sculk_sensor",
        1,
        WHITE,
    ),
];

/// These are dark unless their state says that they are lit. The others shine unless it says that they are not.
const USUALLY_OFF: &str =
    "redstone_lamp copper_bulb furnace smoker redstone_ore candle candle_cake";

/// The last words of names whose opacity is not that of what they are drawn as.
const OPACITIES: [(&str, u8); 3] = [
    ("tinted_glass", 15),
    (
        "ice slime_block honey_block spawner vault beacon shulker_box chorus_plant chorus_flower
         powder_snow cobweb end_gateway sculk_shrieker sculk_vein resin_clump",
        1,
    ),
    (
        "azalea piston_head end_portal dragon_egg sniffer_egg sculk_sensor decorated_pot heavy_core
         dried_ghast shelf",
        0,
    ),
];

/// Gives a block that has its shape and its liquid an emission and an opacity. An emission that it has stays.
pub(in crate::minecraft) fn lit(block: Block) -> Block {
    let path = &path_of(block.name());
    let block = match emission(path, &block) {
        Some(emission) if block.emission() == [0; 3] => block.with_emission(emission),
        _ => block,
    };
    match opacity(path, &block) {
        opacity if opacity == block.opacity() => block,
        opacity => block.with_opacity(opacity),
    }
}

fn emission(path: &str, block: &Block) -> Option<[u8; 3]> {
    let (level, hue) = if block.name() == "minecraft:light" {
        (number(block, "level").unwrap_or(15).min(15), WHITE)
    } else {
        let &(_, full, hue) = SOURCES.iter().find(|it| ends_with_any(path, it.0))?;
        let hue = if block.property("ominous") == Some("true") { SOUL } else { hue };
        (level(path, block, full), hue)
    };
    Some(hue.map(|channel| (channel * level + 7) / 15))
}

/// The level of a source that gives `full` at most.
fn level(path: &str, block: &Block, full: u8) -> u8 {
    let is = |key| block.property(key) == Some("true");
    let count = |key, default| number(block, key).unwrap_or(default).min(4);
    let is_off = match block.property("lit") {
        Some(lit) => lit == "false",
        None => ends_with_any(path, USUALLY_OFF),
    };
    let is_named_dark = path.split('_').any(|word| among(word, "potted unlit burnt"));
    match path {
        _ if is_off || is_named_dark => 0,
        _ if ends_with_any(path, "candle") => 3 * count("candles", 1),
        "sea_pickle" if block.property("waterlogged") == Some("false") => 0,
        "sea_pickle" => 3 + 3 * count("pickles", 1),
        "respawn_anchor" => full * count("charges", 0) / 4,
        "cave_vines" | "cave_vines_plant" if !is("berries") => 0,
        "glow_lichen" if !"north east south west up down".split(' ').any(is) => 0,
        _ if ends_with_any(path, "vault") => match block.property("vault_state") {
            None => 0,
            Some("inactive") => full / 2,
            Some(_) => full,
        },
        "trial_spawner" => match block.property("trial_spawner_state") {
            None | Some("inactive" | "cooldown") => 0,
            Some("waiting_for_players") => full / 2,
            Some(_) => full,
        },
        _ => full,
    }
}

fn opacity(path: &str, block: &Block) -> u8 {
    let named = OPACITIES.iter().find(|it| ends_with_any(path, it.0));
    // A mod's `shelf` or `vault` may well be a whole cube.
    let may_differ = block.name().starts_with("minecraft:") || block.kind() != BlockKind::Opaque;
    let dry = match named {
        _ if among(path, "packed_ice blue_ice") => block.opacity(),
        _ if block.property("extended") == Some("true") && ends_with_any(path, "piston") => 0,
        Some(&(_, opacity)) if may_differ => opacity,
        _ => block.opacity(),
    };
    // The water counts even where there is no room to draw it.
    dry.max(u8::from(block.property("waterlogged") == Some("true")))
}
