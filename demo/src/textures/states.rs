//! The files of `blockstates`, which say which models a state is made of and how each is turned.

use farvox::Block;
use serde_json::Value;

use super::{
    model,
    pack::Pack,
    quads::{Quad, state_turn},
};

const MOST_PARTS: usize = 64;
/// What a property is taken to be if the block lacks it, as those of a world without states do.
const USUAL: [&str; 10] =
    ["y", "false", "north", "bottom", "lower", "straight", "none", "left", "floor", "0"];

/// The quads of the models of `block`. There are none if the pack does not describe it.
pub fn quads(pack: &mut Pack, namespace: &str, name: &str, block: &Block) -> Vec<Quad> {
    let Some(file) = pack.json("blockstates", &format!("{namespace}:{name}")) else {
        // A pack may replace a model and leave the game's own file to name it.
        let has_one_model = block.properties().len() == 0;
        let id = format!("{namespace}:block/{name}");
        return if has_one_model { model::quads(pack, &id) } else { Vec::new() };
    };
    let variants = file["variants"].as_object().into_iter().flatten();
    let fitting = variants.filter_map(|(key, variant)| Some((misfit(key, block)?, variant)));
    let variant = fitting.min_by_key(|(misfit, _)| *misfit).map(|(_, variant)| variant);
    let parts = file["multipart"].as_array().into_iter().flatten();
    // Without states a pane is a whole cube, which its post alone would leave bare.
    if block.properties().len() == 0 && parts.clone().any(|part| part["when"].is_object()) {
        return Vec::new();
    }
    let parts = parts.filter(|part| holds(&part["when"], block)).map(|part| &part["apply"]);

    let mut all = Vec::new();
    for choice in variant.into_iter().chain(parts).take(MOST_PARTS).map(likeliest) {
        let angle = |axis| choice[axis].as_f64().unwrap_or(0.0) as f32;
        let turn = state_turn(angle("x"), angle("y"));
        let is_locked = choice["uvlock"] == true && (angle("x"), angle("y")) != (0.0, 0.0);
        for mut quad in choice["model"].as_str().map_or(Vec::new(), |id| model::quads(pack, id)) {
            quad.is_locked = is_locked;
            all.push(quad.moved(turn));
        }
    }
    all
}

/// Of the models that the game picks among at random, the first with the greatest weight.
fn likeliest(choices: &Value) -> &Value {
    let list = choices.as_array().into_iter().flatten().rev();
    list.max_by_key(|choice| choice["weight"].as_u64().unwrap_or(1)).unwrap_or(choices)
}

/// For a key such as `facing=east,half=top` that `block` does not contradict: how many of its values
/// are unusual ones of properties that `block` lacks.
fn misfit(key: &str, block: &Block) -> Option<usize> {
    let pairs = key.split(',').filter_map(|pair| pair.split_once('='));
    let unusual = pairs.map(|(key, value)| match block.property(key) {
        Some(own) => (own == value).then_some(0),
        None => Some(usize::from(!USUAL.contains(&value))),
    });
    unusual.sum()
}

/// Whether `block` meets the condition of a part. The parser has limited how deep these nest.
fn holds(condition: &Value, block: &Block) -> bool {
    condition.as_object().into_iter().flatten().all(|(key, wanted)| match (&**key, wanted) {
        ("OR", Value::Array(list)) => list.iter().any(|it| holds(it, block)),
        ("AND", Value::Array(list)) => list.iter().all(|it| holds(it, block)),
        _ => {
            let text = wanted.as_str().map_or_else(|| wanted.to_string(), String::from);
            let is_own =
                |value| block.property(key).map_or(USUAL.contains(&value), |it| it == value);
            text.trim_start_matches('!').split('|').any(is_own) != text.starts_with('!')
        }
    })
}
