//! The colour, kind, shape and light of a block, from the words of its name and its properties.
//!
//! The same rules serve mods and later versions: `mod:fir_leaves` is foliage, `mod:fir_fence` is not
//! a cube. A name with no known word gets a colour from its hash.

mod colours;
mod families;
mod forms;
mod light;
mod models;
mod states;
mod tints;

use farvox::{Block, Face};

use colours::Rgb;
pub(super) use families::{preset, relatives, updated};
pub(super) use light::lit;
pub(super) use states::{base, is_waterlogged, shaped};
pub(super) use tints::{Tinted, tinted};

pub(super) fn is_air(name: &str) -> bool {
    matches!(name, "minecraft:air" | "minecraft:cave_air" | "minecraft:void_air")
}

pub(super) fn block(name: &str) -> Block {
    let (namespace, path) = name.split_once(':').unwrap_or(("minecraft", name));
    let path = &words(path);
    let form = forms::of(path);
    let known = colours::of(path, form).map(|[side, top, bottom]| {
        // A mod's many stones and woods should not all look like the game's one.
        let share = if namespace == "minecraft" || form == forms::Form::Water { 0 } else { 15 };
        [side, top, bottom].map(|colour| colour.mixed(Rgb::hashed(name), share))
    });
    let [side, top, bottom] = known.unwrap_or([Rgb::hashed(name); 3]);
    let block = Block::new(name, side.0)
        .with_face_colour(Face::PosY, top.0)
        .with_face_colour(Face::NegY, bottom.0);
    form.apply(block)
}

/// The [`words`] of a name, without its namespace.
fn path_of(name: &str) -> String {
    words(name.split_once(':').map_or(name, |(_, path)| path))
}

/// An old mod's `tile.mapleLeaves2` as the game would write it: `tile_maple_leaves`.
fn words(path: &str) -> String {
    let (mut words, mut after_lower) = (String::new(), false);
    for letter in path.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_').chars() {
        if after_lower && letter.is_ascii_uppercase() {
            words.push('_');
        }
        words.push(if letter == '.' { '_' } else { letter.to_ascii_lowercase() });
        after_lower = letter.is_ascii_lowercase();
    }
    words
}

/// The value of a property that is a number.
fn number(block: &Block, key: &str) -> Option<u8> {
    block.property(key)?.parse().ok()
}

/// Whether `word` is one of those that white space divides `list` into.
fn among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|entry| entry == word)
}

/// Whether the last words of `path` are an entry of `list`.
fn ends_with_any(path: &str, list: &str) -> bool {
    let ends = |ending| path.strip_suffix(ending).is_some_and(|s| s.is_empty() || s.ends_with('_'));
    list.split_whitespace().any(ends)
}
