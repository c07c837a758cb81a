//! Which of the engine's ready-made shapes a name has, and which states go with one that is met.

use farvox::{Block, Error, Family, Preset};

use super::{among, ends_with_any, path_of};

pub(super) const SIDES: [&str; 4] = ["north", "east", "south", "west"];

/// The last words of names.
const ENDINGS: [(Preset, &str); 12] = [
    (Preset::Slab, "slab"),
    (Preset::Stairs, "stairs stair"),
    (Preset::Fence, "fence"),
    (Preset::Wall, "wall"),
    (Preset::Pane, "pane bars"),
    (Preset::Door, "door"),
    (Preset::Trapdoor, "trapdoor"),
    (Preset::Gate, "fence_gate"),
    (Preset::Ladder, "ladder"),
    (Preset::Carpet, "carpet"),
    (Preset::Torch, "torch"),
    (Preset::Lantern, "lantern"),
];

/// The values that the game gives by default, of properties that blocks with no preset have.
const DEFAULTS: [(&str, &str); 3] = [("axis", "y"), ("snowy", "false"), ("waterlogged", "false")];

pub(in crate::minecraft) fn preset(name: &str) -> Option<Preset> {
    let path = &path_of(name);
    match ENDINGS.iter().find(|(_, endings)| ends_with_any(path, endings)) {
        _ if path == "snow" || ends_with_any(path, "layer layers") => Some(Preset::Layer),
        _ if ends_with_any(path, "sea_lantern jack_o_lantern vertical_slab") => None,
        found => found.map(|&(preset, _)| preset),
    }
}

/// The state as the game would update it: until 1.15, a wall's joins were `false` or `true`.
pub(in crate::minecraft) fn updated(state: Block) -> Block {
    if preset(state.name()) != Some(Preset::Wall) {
        return state;
    }
    SIDES.into_iter().fold(state, |state, side| match state.property(side) {
        Some("true") => state.with_property(side, "low"),
        Some("false") => state.with_property(side, "none"),
        _ => state,
    })
}

/// The states to add before `met`, the default first. Only their properties count.
pub(in crate::minecraft) fn relatives(met: &Block) -> Result<Vec<Block>, Error> {
    let (base, path) = (Block::new(met.name(), [0; 3]), &path_of(met.name()));
    let family = match preset(met.name()) {
        Some(Preset::Torch) if ends_with_any(path, "wall_torch") => {
            Family::new(base).property("facing", SIDES)
        }
        Some(Preset::Torch) => Family::new(base),
        Some(preset) => Family::of(preset, base),
        None if among(met.name(), "minecraft:water minecraft:lava") => {
            Family::new(base).property("level", (0..16).map(|level| level.to_string()))
        }
        _ => {
            let known = DEFAULTS.iter().filter(|(key, _)| met.property(key).is_some());
            let known = known.filter(|(key, _)| *key != "axis" || !path.ends_with("portal"));
            return Ok(vec![known.fold(met.clone(), |it, &(k, v)| it.with_property(k, v))]);
        }
    };
    let default = family.states()?.swap_remove(0);
    let lacks_some = default.properties().any(|(key, _)| met.property(key).is_none());
    if lacks_some && !met.name().starts_with("minecraft:") {
        // A mod's block that only has the name of a family.
        return Ok(Vec::new());
    }
    let extras = met.properties().filter(|(key, _)| default.property(key).is_none());
    let family = extras.fold(family, |family, (key, value)| match key {
        "waterlogged" | "powered" => family.property(key, ["false", "true"]),
        "lit" | "bottom" => family.property(key, ["true", "false"]),
        _ => family.property(key, [value]),
    });
    family.states()
}
