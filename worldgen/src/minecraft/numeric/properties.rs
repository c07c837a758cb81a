//! The properties that a numeric block's data stands for, where they decide its shape or its light.

use farvox::Preset;

use super::Code;
use crate::minecraft::looks;

const AROUND: [&str; 4] = ["south", "west", "north", "east"];
const ACROSS: [&str; 4] = ["north", "south", "west", "east"];
const LEANING: [&str; 4] = ["east", "west", "south", "north"];
const RAILS: [&str; 10] = [
    "north_south",
    "east_west",
    "ascending_east",
    "ascending_west",
    "ascending_north",
    "ascending_south",
    "south_east",
    "south_west",
    "north_west",
    "north_east",
];
const NUMBERS: [&str; 16] =
    ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15"];

/// Those that depend on neighbours are left for [`joins`](super::joins()) to set. Mods' blocks of a family
/// use their data as the game's do.
pub(in crate::minecraft) fn properties(
    name: &str,
    code: Code,
) -> Vec<(&'static str, &'static str)> {
    let data = usize::from(code.data() & 15);
    let either = |bit: usize, values: [&'static str; 2]| values[usize::from(data & bit != 0)];
    let flag = |key, bit| (key, either(bit, ["false", "true"]));
    let half = |bit| either(bit, ["bottom", "top"]);
    let facing = |sides: [&'static str; 4], first: usize| ("facing", sides[(data + 4 - first) % 4]);
    let unjoined = |value| AROUND.map(|side| (side, value)).to_vec();
    let dry = |more: Vec<_>| [more, vec![("waterlogged", "false")]].concat();
    let own_id = if name.starts_with("minecraft:") { code.id() } else { 0 };
    match (looks::preset(name), own_id) {
        (Some(Preset::Slab), id) => {
            let is_double =
                matches!(id, 43 | 125 | 181 | 204) || name.to_ascii_lowercase().contains("double");
            dry(vec![("type", if is_double { "double" } else { half(8) })])
        }
        (Some(Preset::Stairs), _) => {
            dry(vec![facing(LEANING, 0), ("half", half(4)), ("shape", "straight")])
        }
        (Some(Preset::Fence | Preset::Pane), _) => dry(unjoined("false")),
        (Some(Preset::Wall), _) => dry([unjoined("none"), vec![("up", "true")]].concat()),
        (Some(Preset::Door), _) if data < 8 => {
            let rest = [("half", "lower"), ("hinge", "left"), ("powered", "false")];
            [&[facing(AROUND, 1), flag("open", 4)][..], &rest].concat()
        }
        (Some(Preset::Door), _) => {
            let rest = [("half", "upper"), ("facing", "north"), ("open", "false")];
            [&[("hinge", either(1, ["left", "right"])), flag("powered", 2)][..], &rest].concat()
        }
        (Some(Preset::Trapdoor), _) => {
            dry(vec![facing(ACROSS, 0), flag("open", 4), ("half", half(8)), ("powered", "false")])
        }
        (Some(Preset::Gate), _) => {
            vec![facing(AROUND, 0), flag("open", 4), flag("powered", 8), ("in_wall", "false")]
        }
        (Some(Preset::Ladder), _) | (_, 54 | 68 | 130 | 146) => dry(vec![facing(ACROSS, 2)]),
        (Some(Preset::Layer), _) => vec![("layers", NUMBERS[data % 8 + 1])],
        (_, id @ (50 | 75 | 76)) => {
            let lit = (id != 50).then_some(("lit", if id == 76 { "true" } else { "false" }));
            (1..=4).contains(&data).then(|| facing(LEANING, 1)).into_iter().chain(lit).collect()
        }
        (_, 61 | 73 | 123) => vec![("lit", "false")],
        (_, 62 | 74 | 124) => vec![("lit", "true")],
        (_, 8..=11) => vec![("level", NUMBERS[data])],
        (_, 17 | 162 | 170 | 202 | 216) => vec![("axis", ["y", "x", "z", "y"][data / 4])],
        (_, 26) => vec![facing(AROUND, 0), ("part", either(8, ["foot", "head"]))],
        (_, 27 | 28 | 157) => vec![("shape", RAILS[data % 8 % 6]), flag("powered", 8)],
        (_, 66) => vec![("shape", RAILS[data % 10])],
        (_, 63 | 176) => vec![("rotation", NUMBERS[data])],
        (_, 177) => vec![facing(ACROSS, 2)],
        (_, 145) => vec![facing(AROUND, 0)],
        (_, 198) if data >= 2 => vec![facing(ACROSS, 2)],
        (_, 198) => vec![("facing", either(1, ["down", "up"]))],
        (_, 106) => {
            AROUND.into_iter().zip([1, 2, 4, 8]).map(|(side, bit)| flag(side, bit)).collect()
        }
        (_, 69 | 77 | 143) => match data % 8 {
            1..=4 => vec![("face", "wall"), facing(LEANING, 1)],
            5 | 6 => vec![("face", "floor"), ("facing", "north")],
            _ => vec![("face", "ceiling"), ("facing", "north")],
        },
        _ => Vec::new(),
    }
}
