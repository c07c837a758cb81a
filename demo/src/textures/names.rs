//! A block's textures from its name and its properties, for a pack that has no model for it.

use std::collections::HashMap;

use farvox::{Block, BlockKind, Face, Preset};
use glam::{Affine2, Vec2, Vec3};

use super::{
    layers::Layer,
    old_names::{self, look_up},
    pack::Pack,
    quads::{self, Quad, place_on, state_turn},
};

/// The game's blocks for those of the demo that have other names.
const DEMO: &str = "planks=oak_planks snow=snow_block tall_grass=short_grass red_flower=poppy
    yellow_flower=dandelion";

/// Blocks and materials whose textures have another name.
const BORROWED: &str = "snow_block=snow magma_block=magma dried_kelp_block=dried_kelp
    water=water_still bubble_column=water_still flowing_water=water_still lava=lava_still
    flowing_lava=lava_still smooth_sandstone=sandstone_top smooth_quartz=quartz_block_bottom
    smooth_red_sandstone=red_sandstone_top petrified_oak=oak_planks light_weighted=gold_block
    heavy_weighted=iron_block sticky_piston=piston piston_head=piston bamboo=bamboo_stalk
    bamboo_sapling=bamboo_stage0 water_cauldron=cauldron lava_cauldron=cauldron
    powder_snow_cauldron=cauldron redstone_wire=redstone_dust_dot campfire=campfire_log
    soul_campfire=campfire_log grass_path=dirt_path iron_chain=chain";

/// Blocks that have another's texture below, or wherever they have none of their own.
const BOTTOMS: &str = "grass_block=dirt podzol=dirt mycelium=dirt dirt_path=dirt farmland=dirt
    crimson_nylium=netherrack warped_nylium=netherrack crafting_table=oak_planks
    cartography_table=dark_oak_planks fletching_table=birch_planks";
const SIDES: &str = "farmland=dirt carved_pumpkin=pumpkin_side jack_o_lantern=pumpkin_side
    dispenser=furnace_side dropper=furnace_side";
const TOPS: &str = "bookshelf=oak_planks carved_pumpkin=pumpkin_top jack_o_lantern=pumpkin_top
    dispenser=furnace_top dropper=furnace_top cut_sandstone=sandstone_top
    chiseled_sandstone=sandstone_top cut_red_sandstone=red_sandstone_top
    chiseled_red_sandstone=red_sandstone_top";

/// The endings of blocks that are cut from a material.
const CUTS: &str = "_stairs _slab _wall _fence_gate _gate _fence _button _pressure_plate
    _hanging_sign _sign _pane _carpet _bed";
/// Words in the names of textures that the game colours.
const DYED: &str =
    "grass tallgrass fern leaves vine waterlily lily water stem cane reeds bush dust";

/// The namespace and the name that `block` has in the game.
pub fn in_game(block: &Block) -> (&str, &str) {
    let name = block.name();
    // An import without states makes these a liquid.
    if block.kind() == BlockKind::Liquid && (name.contains("kelp") || name.contains("seagrass")) {
        return ("minecraft", "water");
    }
    let is_turf = name.rsplit('_').next() == Some("grass") && block.kind() == BlockKind::Opaque;
    let own = if is_turf { "grass_block" } else { look_up(DEMO, name).unwrap_or(name) };
    name.split_once(':').unwrap_or(("minecraft", own))
}

/// Whether the texture with this id takes the block's colour if it is grey.
pub fn is_dyed(texture: &str) -> bool {
    let has = |word| texture.split(['_', '/', ':']).any(|own| own == word);
    DYED.split(' ').any(has) && !["snow", "snowed", "mushroom", "path"].into_iter().any(has)
}

/// Looks for one block's textures.
struct Search<'a> {
    pack: &'a mut Pack,
    namespace: &'a str,
    /// With only the properties of [`KEYS`].
    state: Block,
    preset: Option<Preset>,
    is_plant: bool,
}

/// The properties that the rules look at.
const KEYS: [&str; 10] =
    ["age", "axis", "facing", "half", "hanging", "hinge", "lit", "moisture", "powered", "snowy"];

/// What has been found so far. Most states of a name differ in nothing that the rules look at.
#[derive(Default)]
pub struct Names(HashMap<(String, Option<Preset>, bool), [Vec<Layer>; 6]>);

impl Names {
    /// What each face shows; nothing if the pack has no texture for it.
    pub fn faces(&mut self, pack: &mut Pack, block: &Block) -> [Vec<Layer>; 6] {
        let ((namespace, name), preset) = (in_game(block), block.preset());
        let is_plant = block.kind() == BlockKind::Plant && block.shape().is_none();
        let properties = block.properties().filter(|(key, _)| KEYS.contains(key));
        let bare = Block::new(format!("{namespace}:{name}"), [0; 3]);
        let state = properties.fold(bare, |state, (key, value)| state.with_property(key, value));
        let found = self.0.entry((state.state(), preset, is_plant)).or_insert_with(|| {
            let mut search = Search { pack, namespace, state, preset, is_plant };
            stems(name).iter().find_map(|stem| search.faces(stem)).unwrap_or_default()
        });
        found.clone()
    }
}

/// What the names of the textures of a block may begin with, the likeliest first.
fn stems(name: &str) -> Vec<String> {
    let name = ["waxed_", "infested_"].iter().fold(name, |name, it| name.trim_start_matches(it));
    let name = &*name.replace("wall_", "");
    let cut = CUTS.split_whitespace().find_map(|cut| Some((name.strip_suffix(cut)?, cut)));
    let borrowed = look_up(BORROWED, cut.map_or(name, |(material, _)| material));
    let mut stems = Vec::from_iter(borrowed.map(String::from));
    match cut {
        Some(("planks" | "plank" | "wooden", _)) => stems.push("oak_planks".into()),
        Some((material, cut)) => {
            let first = if matches!(cut, "_carpet" | "_bed") { "_wool" } else { "_planks" };
            stems.extend([first, "", "s", "_block"].map(|ending| format!("{material}{ending}")));
        }
        None => stems.push(name.into()),
    }
    stems
}

impl Search<'_> {
    fn is(&self, key: &str, value: &str) -> bool {
        self.state.property(key) == Some(value)
    }

    /// The id of the texture with this name, or with one that it had before.
    fn texture(&mut self, name: &str) -> Option<String> {
        let is_old = self.pack.is_old(self.namespace);
        let (namespace, folder) = (self.namespace, if is_old { "blocks" } else { "block" });
        let names = old_names::spellings(name, is_old).into_iter();
        let mut ids = names.map(|name| format!("{namespace}:{folder}/{name}"));
        ids.find(|id| self.pack.picture(id).is_some())
    }

    /// The first that there is of `stem` with each of `endings`, among which `.` is none.
    fn first(&mut self, stem: &str, endings: &str) -> Option<String> {
        let mut endings = endings.split(' ').map(|ending| ending.trim_matches('.'));
        endings.find_map(|ending| self.texture(&format!("{stem}{ending}")))
    }

    fn listed(&mut self, table: &str, stem: &str) -> Option<String> {
        self.texture(look_up(table, stem)?)
    }

    fn faces(&mut self, stem: &str) -> Option<[Vec<Layer>; 6]> {
        let all_round = |id: String| Face::ALL.map(|_| vec![Layer::whole(&id, is_dyed(&id))]);
        let bark = [("_wood", "_log"), ("_hyphae", "_stem")].into_iter();
        if let Some(log) =
            bark.filter_map(|(a, b)| Some(stem.strip_suffix(a)?.to_owned() + b)).next()
        {
            return self.texture(&log).map(all_round);
        }
        match self.preset {
            Some(Preset::Torch | Preset::Lantern) => self.single(stem).map(|id| self.lamp(&id)),
            Some(Preset::Door) => self.single(stem).map(|id| self.door(&id)),
            _ if self.is_plant || stem.ends_with("_door") => self.single(stem).map(all_round),
            _ => self.cube(stem).or_else(|| self.single(stem).map(all_round)),
        }
    }

    /// The one texture of a plant, a door's half or a torch.
    fn single(&mut self, stem: &str) -> Option<String> {
        let age = self.state.property("age").and_then(|age| age.parse::<usize>().ok());
        let stage = match (stem, age.unwrap_or(7).min(7)) {
            ("carrots" | "potatoes", age) => [0, 0, 1, 1, 2, 2, 2, 3][age],
            ("nether_wart", age) => age.div_ceil(2),
            (_, age) => age,
        };
        let endings = match () {
            () if self.is("half", "upper") => "_top .",
            () if self.is("half", "lower") => "_bottom .",
            () if self.is("lit", "false") => "_off .",
            () if self.is("powered", "true") => "_on .",
            () => ". _bottom _side _top _0",
        };
        let found = self.first(stem, endings);
        found.or_else(|| (0..=stage).rev().find_map(|n| self.texture(&format!("{stem}_stage{n}"))))
    }

    fn cube(&mut self, stem: &str) -> Option<[Vec<Layer>; 6]> {
        let (is_lit, is_snowy) = (self.is("lit", "true"), self.is("snowy", "true"));
        let plain = if is_lit { self.first(stem, "_on _lit .") } else { self.texture(stem) };
        let side = is_snowy.then(|| self.texture("grass_block_snow")).flatten();
        let side = side.or_else(|| self.first(stem, "_side _side0 _side1"));
        let side = side.or_else(|| self.listed(SIDES, stem)).or(plain.clone());
        let top = self.first(stem, if self.is("moisture", "7") { "_moist" } else { "_top _end" });
        let top = top.or_else(|| self.listed(TOPS, stem)).or(plain.clone());
        let front = self.first(stem, if is_lit { "_front_on _front" } else { "_front" });
        let front = front.or(plain.filter(|_| look_up(SIDES, stem) == Some("pumpkin_side")));
        // What is borrowed from another block does not count as this one's.
        top.as_ref().or(side.as_ref()).or(front.as_ref())?;
        let bottom = self.first(stem, "_bottom").or_else(|| self.listed(BOTTOMS, stem));
        let has_soil = look_up(BOTTOMS, stem) == Some("dirt");
        let top = top.or(side.clone().filter(|_| !has_soil));
        let bottom = bottom.or(top.clone().filter(|_| !has_soil));

        let facing = self.state.property("facing").filter(|_| self.preset.is_none());
        // What has no front, such as a barrel or a piston, points its top that way.
        let points = matches!(stem, "barrel" | "piston");
        let (x, y) = match (self.state.property("axis"), facing) {
            (Some("x"), _) => (90.0, 90.0),
            (Some("z"), _) => (90.0, 0.0),
            (_, Some("down")) if points => (180.0, 0.0),
            (_, Some("up")) if points => (0.0, 0.0),
            (_, Some("down")) if front.is_some() => (90.0, 0.0),
            (_, Some("up")) if front.is_some() => (270.0, 0.0),
            (_, Some(side)) if points => (90.0, degrees(side)),
            (_, Some(side)) if front.is_some() || stem.ends_with("glazed_terracotta") => {
                (0.0, degrees(side))
            }
            _ => (0.0, 0.0),
        };
        let overlay = (!is_snowy).then(|| self.first(stem, "_side_overlay")).flatten();
        let mut all = Vec::new();
        for face in Face::ALL {
            let (under, over) = match face {
                Face::PosY => (&top, &None),
                Face::NegY => (&bottom, &None),
                Face::NegZ if front.is_some() => (&front, &None),
                _ => (&side, if side.is_some() { &overlay } else { &None }),
            };
            for id in under.iter().chain(over) {
                let mut quad = Quad::of_cube(id, face);
                quad.is_dyed = is_dyed(id) && !id.ends_with("_side");
                all.push(quad.moved(state_turn(x, y)));
            }
        }
        Some(Face::ALL.map(|face| quads::seen_from(&all, face, true)))
    }

    /// A door's texture has the hinges on its left, so it is mirrored where they are on the right.
    fn door(&self, id: &str) -> [Vec<Layer>; 6] {
        let hinge = Vec3::new(if self.is("hinge", "right") { 16.0 } else { 0.0 }, 8.0, 16.0);
        let turn = state_turn(0.0, degrees(self.state.property("facing").unwrap_or_default()));
        Face::ALL.map(|face| {
            let mut quad = Quad::of_cube(id, face);
            if face.axis() != 1 && place_on(face, turn.transform_point3(hinge)).x > 8.0 {
                quad.part = [Vec2::new(16.0, 0.0), Vec2::new(0.0, 16.0)];
            }
            quads::seen_from(&[quad], face, true)
        })
    }

    /// The texture of a torch or a lantern has its parts side by side. The block's top is for the
    /// flame or the cap, and its other faces for the stick or the glass.
    fn lamp(&self, id: &str) -> [Vec<Layer>; 6] {
        let hangs = f32::from(self.is("hanging", "true"));
        Face::ALL.map(|face| {
            let ([u0, v0, u1, v1], shift) = match (self.preset, face) {
                (Some(Preset::Torch), Face::PosY) => ([7.0, 6.0, 9.0, 8.0], [0.0, 0.0]),
                (Some(Preset::Torch), _) => ([7.0, 8.0, 9.0, 16.0], [0.0, 0.0]),
                (_, Face::PosY | Face::NegY) => ([0.0, 9.0, 6.0, 15.0], [-5.0, 4.0]),
                _ => ([0.0, 2.0, 6.0, 9.0], [-5.0, hangs - 7.0]),
            };
            let (map, part) = (Affine2::from_translation(shift.into()), [[u0, v0], [u1, v1]]);
            vec![Layer::new(id, false, map, part.map(Vec2::from)).repeated()]
        })
    }
}

/// Clockwise from north.
fn degrees(side: &str) -> f32 {
    ["north", "east", "south", "west"].iter().position(|it| *it == side).unwrap_or(0) as f32 * 90.0
}
