//! Colours, chosen to sit well beside those of the generated terrain.
//!
//! In each table a row is some words and then their colours. A name takes the row that matches the
//! longest run of its words, so `polished_granite_stairs` is granite and `red_sand` is not sand.

use super::{ends_with_any, forms::Form};

/// One colour, or those of the sides, the top and the bottom.
const MATERIALS: &str = "
    stone 7c7a74, cobblestone 727068, mossy_cobblestone mossy_stone 667258, smooth_stone 9a9994,
    stone_brick stone_bricks 76756f, granite 96705c, diorite b8b6b0, andesite 868682, tuff 6a6b62,
    deepslate 4c4c50, bedrock 444446, calcite dcdcd6, dripstone 8a6e5a, basalt 4e4e54,
    sulfur d2c24e, potent_sulfur e4d244, cinnabar 9c4038,
    blackstone 302c32, obsidian 1c1628, crying_obsidian 34185c, gravel 868072, clay 9ca2ac,
    grass_block 5e7438 5a8238 765638, podzol 6a4e30 5c4220 765638, mycelium 705a4c 70626c 765638,
    dirt_path grass_path 7e603c 98804a 765638, farmland 6e5034 543820 765638, dirt 765638,
    coarse_dirt 6c4e36, rooted_dirt 86634a, mud 403c3e, packed_mud mud_brick mud_bricks 8c6c50,
    moss 587a30, pale_moss pale_hanging_moss 78826f, sand d6c48e, red_sand bc6a2c,
    sandstone d2c090, red_sandstone b4642a, terracotta 985e44, brick bricks 985846,
    snow f0f4f8, ice a4c4f0, packed_ice 94b4ec, blue_ice 78a6f0, lava f07818, magma 943e1a,
    netherrack 6a2e2c, nether_brick nether_bricks 38201f, red_nether_brick red_nether_bricks 4c1214,
    soul_sand 544032, soul_soil 4c3a2e, glowstone e0b45e, shroomlight f09848, nether_wart 781414,
    warped_wart 187a78, crimson_nylium 70282a 882224 6a2e2c, warped_nylium 4c4c48 2c7466 6a2e2c,
    ancient_debris 604038, nether_portal 7030c8, respawn_anchor 382458, end_stone dadca2,
    purpur a67ca6, chorus 684468, end_portal end_gateway dragon_egg 10101c,
    end_portal_frame 96a478 5a7a64 dadca2, prismarine 62a296, dark_prismarine 345c4c,
    sea_lantern b8d4cc, sponge c4bc4c, sculk 123038, amethyst 8c66c4, resin d86820,
    coal 262628, iron d6d2cc, raw_iron a88a6c, gold f0cc44, raw_gold d8a834, diamond 6ce0d8,
    emerald 34c060, lapis 264c98, redstone b01c10, quartz e8e2da, netherite 443e40, copper c06e50,
    raw_copper 9c6c50, exposed 9e7e66, weathered 6c9870, oxidized 54a286, bone e0dcc8,
    glass c4e0e8, tinted_glass 3c3444, slime 74c060, honey honeycomb eca830, iron_bars 8a8c8c,
    hay straw b89428, dried_ghast 8c8480, shelf_mushroom b08850,
    dried_kelp 34402a, melon 6e9428, pumpkin jack_o_lantern c87a1c, cactus 52803e,
    brown_mushroom 987054, red_mushroom c43430, mushroom_stem d0c8bc, froglight f0e4bc,
    bee_nest beehive c49c50, tnt c44030, cake e8d8c8, target e0b4a8, cobweb tripwire e4e8ea,
    bookshelf 7c5e3c a4844e a4844e, chest barrel 94692e, ender_chest 2a3c3e, ladder 94743e,
    crafting_table cartography_table fletching_table lectern loom composter 8a6840,
    note_block jukebox smithing_table 5c3e2c, scaffolding c4a860, daylight_detector 847458,
    furnace smoker dispenser dropper observer stonecutter grindstone lodestone crafter 6c6c6c,
    piston 7e7462, anvil cauldron hopper chain heavy_core 46464a, spawner vault 34424e,
    enchanting_table 3c2434 943038 1c1628, beacon conduit 78d8d0, brewing_stand 7c6a54,
    command_block b48a6c, structure jigsaw 5a4c5c, redstone_lamp 8c5a34, flower_pot potted 84503a,
    decorated_pot 905440, skull head a8a69c, egg frogspawn d8d4b0, shulker 8c648c, bell e8c040,
    rail 8a7c64, lever hook 746854, repeater comparator a09490, rod candle e4d8b8,
    lightning_rod c06e50, torch lantern f4b848, fire campfire f08c24,
    soul_torch soul_wall_torch soul_lantern soul_fire soul_campfire 58d0d8,
    copper_torch copper_wall_torch 78d070, test_block test_instance 8c8c94,
    light_weighted f0cc44, heavy_weighted d6d2cc, barrier light e04040, creaking_heart 544844,
    tube_coral 3458d0, brain_coral d05c9c, bubble_coral a428a4, fire_coral b02c34,
    horn_coral d4c440, pickle 647030, kelp 4a7c2c,
    grass fern bush shrub 5e8a3a, red_shrub 9c3424,
    dry_grass b8a060, dead_bush leaf_litter 886236, sapling propagule 4e7c30,
    vine vines lily_pad 3e6c2a, dripleaf 6c9434, lichen 74887a, sugar_cane 8cb85c, wheat c4a444,
    carrots potatoes beetroots crop pumpkin_stem melon_stem 58922e, cocoa 985c28,
    sweet_berry_bush 445c34, azalea 5c7c30, flowering_azalea 76784c, hanging_roots a0745a,
    mangrove_roots 4e3e28, weeping_vines 8c1c14, twisting_vines nether_sprouts 18947e,
    dandelion sunflower wildflowers f0d034, poppy rose red_tulip c82c28, wither_rose 2c2820,
    orchid 38a8e8, allium b470e4, bluet daisy white_tulip lily_of_the_valley e8ecdc,
    orange_tulip torchflower e8842c, pink_tulip peony petals spore_blossom cactus_flower e4a4cc,
    cornflower 5070dc, lilac bc8cc8, pitcher 7890c0, eyeblossom 948890, flower flowers d888a8";

/// Bark, planks and leaves.
const WOODS: &str = "
    oak 5e452c a4844e 3a6428, spruce 483424 72542f 294c2e, birch d8d4c6 c4b27c 4e742c,
    jungle 58461e a07452 34741e, acacia 686056 a85c34 5a6c2c, dark_oak 3c2e1c 462e16 2e5620,
    mangrove 544230 763832 44702a, cherry 3a222c e0b2ac dca4bc, pale_oak 5a504c e2d8d4 78806e,
    bamboo 74902c c2ae52 5c8c24, crimson 5e1e24 683048 781414, warped 3a3c50 2e6a66 187a78,
    poplar 54483c a89a88 64802c";

/// Leaves whose name has a colour.
const AUTUMN: &str = "red a43420, orange cc6c1c, yellow d8a428, pink dca4bc, white e0dcd4";

/// What is taken for oak when no wood is named.
const WOODEN: &str = "log wood leaves planks fence fence_gate door trapdoor sign";

const DYES: &str = "
    white e6e8e8, orange e87418, magenta b844b0, light_blue 40a8d4, yellow f0c22c, lime 6cb424,
    pink e48ca8, gray 42484c, light_gray 8c8c86, cyan 1c8690, purple 762ca8, blue 383c9c,
    brown 70482a, green 546c20, red a02a24, black 1c1c20";

const DYED: &str = "wool carpet concrete concrete_powder terracotta stained_glass \
    stained_glass_pane shulker_box bed banner candle candle_cake";

const WATER: Rgb = Rgb([0x24, 0x62, 0x8f]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Rgb(pub [u8; 3]);

impl Rgb {
    /// A colour that is neither garish nor near black, and is the same in every release.
    pub fn hashed(name: &str) -> Self {
        let [light, tints @ ..] = twox_hash::XxHash32::oneshot(0, name.as_bytes()).to_le_bytes();
        Self(tints.map(|tint| 48 + light / 4 + tint / 2))
    }

    pub fn mixed(self, other: Self, percent: u16) -> Self {
        let mix =
            |own: u8, other: u8| u16::from(own) * (100 - percent) + u16::from(other) * percent;
        Self(std::array::from_fn(|n| (mix(self.0[n], other.0[n]) / 100) as u8))
    }
}

/// The three colours of the row that fits `path` best; among equals, of the earliest word.
fn look_up(table: &str, path: &str) -> Option<[Rgb; 3]> {
    let colour = |word: &str| {
        let [_, rgb @ ..] = u32::from_str_radix(word, 16).ok()?.to_be_bytes();
        (word.len() == 6).then_some(Rgb(rgb))
    };
    let words = format!("_{path}_");
    let keys = table.split(',').flat_map(|row| row.split_whitespace().map(move |key| (key, row)));
    let matches = keys.filter(|(key, _)| path.contains(key)).filter_map(|(key, row)| {
        let at = words.find(&format!("_{key}_"))?;
        Some((key.matches('_').count(), std::cmp::Reverse(at), row))
    });
    let colours: Vec<_> = matches.max()?.2.split_whitespace().filter_map(colour).collect();
    Some(std::array::from_fn(|n| colours[n % colours.len()]))
}

/// The colours of the sides, the top and the bottom.
pub(super) fn of(path: &str, form: Form) -> Option<[Rgb; 3]> {
    let material = |path: &str| look_up(MATERIALS, path);
    let plain = |path: &str| material(path).map(|[side, ..]| side);
    if form == Form::Water {
        return Some([WATER; 3]);
    }
    if let Some(leaves) = look_up(AUTUMN, path).filter(|_| ends_with_any(path, "leaves")) {
        return Some(leaves);
    }
    let uncut = ["_slab", "_stairs", "_wall"].iter().find_map(|shape| path.strip_suffix(shape));
    let is_dyed = ends_with_any(uncut.unwrap_or(path), DYED);
    if let Some([dye, ..]) = look_up(DYES, path).filter(|_| is_dyed) {
        let colour = match path.ends_with("terracotta") && !path.contains("glazed") {
            true => {
                dye.mixed(plain("terracotta")?, if path.starts_with("white") { 35 } else { 50 })
            }
            false => dye,
        };
        return Some([colour; 3]);
    }
    if let Some(mineral) = path.strip_suffix("_ore") {
        let hosts = [("deepslate_", "deepslate"), ("nether_", "netherrack"), ("", "stone")];
        let (mineral, host) =
            hosts.iter().find_map(|(prefix, host)| Some((mineral.strip_prefix(prefix)?, host)))?;
        let tint = plain(&format!("raw_{mineral}")).unwrap_or(Rgb::hashed(mineral));
        return Some([plain(host)?.mixed(tint, 35); 3]);
    }
    if path.starts_with("dead_") && path.contains("coral") {
        return material("andesite");
    }
    let oak = || look_up(WOODS, "oak").filter(|_| ends_with_any(path, WOODEN));
    match (look_up(WOODS, path), material(path)) {
        (Some(_), Some(other)) if ends_with_any(path, "sapling propagule roots nylium block") => {
            Some(other)
        }
        (None, Some(other)) => Some(other),
        (wood, _) => wood.or_else(oak).map(|wood| wooden(path, wood)),
    }
}

fn wooden(path: &str, [bark, planks, leaves]: [Rgb; 3]) -> [Rgb; 3] {
    match path {
        _ if path.starts_with("stripped_") => [planks; 3],
        _ if ends_with_any(path, "log stem") => [bark, planks, planks],
        _ if ends_with_any(path, "wood hyphae bamboo bamboo_block") => [bark; 3],
        _ if ends_with_any(path, "leaves roots fungus") => [leaves; 3],
        _ => [planks; 3],
    }
}
