//! The names that textures had in earlier versions of the game.

/// Since 1.13.
const RENAMED: &str = "short_grass=grass grass=short_grass chain=iron_chain
    dirt_path_top=grass_path_top dirt_path_side=grass_path_side";

/// In 1.12 and before.
const OLD: &str = "grass_block_top=grass_top grass_block_side=grass_side
    grass_block_side_overlay=grass_side_overlay grass_block_snow=grass_side_snowed
    short_grass=tallgrass grass=tallgrass dirt_path_top=grass_path_top
    dirt_path_side=grass_path_side podzol_top=dirt_podzol_top podzol_side=dirt_podzol_side
    farmland=farmland_dry farmland_moist=farmland_wet granite=stone_granite diorite=stone_diorite
    andesite=stone_andesite polished_granite=stone_granite_smooth
    polished_diorite=stone_diorite_smooth polished_andesite=stone_andesite_smooth
    smooth_stone=stone_slab_top mossy_cobblestone=cobblestone_mossy bricks=brick
    nether_bricks=nether_brick red_nether_bricks=red_nether_brick end_stone_bricks=end_bricks
    stone_bricks=stonebrick mossy_stone_bricks=stonebrick_mossy
    cracked_stone_bricks=stonebrick_cracked chiseled_stone_bricks=stonebrick_carved
    sandstone=sandstone_normal cut_sandstone=sandstone_smooth chiseled_sandstone=sandstone_carved
    red_sandstone=red_sandstone_normal cut_red_sandstone=red_sandstone_smooth
    chiseled_red_sandstone=red_sandstone_carved terracotta=hardened_clay packed_ice=ice_packed
    prismarine=prismarine_rough dark_prismarine=prismarine_dark nether_quartz_ore=quartz_ore
    quartz_pillar=quartz_block_lines quartz_pillar_top=quartz_block_lines_top
    chiseled_quartz_block=quartz_block_chiseled torch=torch_on redstone_torch=redstone_torch_on
    redstone_lamp=redstone_lamp_off furnace_front=furnace_front_off oak_trapdoor=trapdoor
    dispenser_front=dispenser_front_horizontal dropper_front=dropper_front_horizontal
    carved_pumpkin=pumpkin_face_off jack_o_lantern=pumpkin_face_on piston_top=piston_top_normal
    cobweb=web dead_bush=deadbush sugar_cane=reeds lily_pad=waterlily spawner=mob_spawner
    note_block=noteblock slime_block=slime wet_sponge=sponge_wet nether_portal=portal
    rail=rail_normal powered_rail=rail_golden detector_rail=rail_detector fire_0=fire_layer_0
    activator_rail=rail_activator brown_mushroom=mushroom_brown red_mushroom=mushroom_red
    brown_mushroom_block=mushroom_block_skin_brown red_mushroom_block=mushroom_block_skin_red
    mushroom_stem=mushroom_block_skin_stem dandelion=flower_dandelion poppy=flower_rose
    blue_orchid=flower_blue_orchid allium=flower_allium azure_bluet=flower_houstonia
    oxeye_daisy=flower_oxeye_daisy dark_oak_sapling=sapling_roofed_oak oak_door_top=door_wood_upper
    oak_door_bottom=door_wood_lower dark_oak_door_top=door_dark_oak_upper
    dark_oak_door_bottom=door_dark_oak_lower tall_grass_top=double_plant_grass_top
    tall_grass_bottom=double_plant_grass_bottom large_fern_top=double_plant_fern_top
    large_fern_bottom=double_plant_fern_bottom lilac_top=double_plant_syringa_top
    lilac_bottom=double_plant_syringa_bottom rose_bush_top=double_plant_rose_top
    rose_bush_bottom=double_plant_rose_bottom peony_top=double_plant_paeonia_top
    peony_bottom=double_plant_paeonia_bottom sunflower_top=double_plant_sunflower_top
    sunflower_bottom=double_plant_sunflower_bottom";

/// Endings, and where the wood or the colour before them stood in 1.12 and before.
const OLD_ORDERS: &str = "_planks=planks_* _log=log_* _log_top=log_*_top _leaves=leaves_*
    _sapling=sapling_* _door_top=door_*_upper _door_bottom=door_*_lower _wool=wool_colored_*
    _stained_glass=glass_* _glazed_terracotta=glazed_terracotta_* _concrete=concrete_*
    _terracotta=hardened_clay_stained_* _concrete_powder=concrete_powder_* _tulip=flower_tulip_*";

fn pairs(table: &str) -> impl Iterator<Item = (&str, &str)> {
    table.split_ascii_whitespace().filter_map(|pair| pair.split_once('='))
}

/// The value for `key` in a table of `key=value` words.
pub fn look_up<'a>(table: &'a str, key: &str) -> Option<&'a str> {
    pairs(table).find(|pair| pair.0 == key).map(|pair| pair.1)
}

/// The names that a pack may have for the texture that is `name` today, the likeliest first.
pub fn spellings(name: &str, is_old: bool) -> Vec<String> {
    if !is_old {
        return [name].into_iter().chain(look_up(RENAMED, name)).map(String::from).collect();
    }
    let reordered = pairs(OLD_ORDERS).find_map(|(ending, order)| {
        let kind = name.strip_suffix(ending)?;
        Some(
            order
                .replace('*', &kind.replace("dark_oak", "big_oak").replace("light_gray", "silver")),
        )
    });
    let old = look_up(OLD, name).map(String::from).or(reordered);
    old.into_iter().chain([name.replace("_stage", "_stage_")]).collect()
}
