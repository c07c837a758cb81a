use farvox::{BlockKind, Face};
use serde_json::{Value, json};

use super::{Sample, block};

fn cube(face: impl Fn(&str) -> Value) -> Value {
    let sides = ["west", "east", "down", "up", "north", "south"];
    let faces = Value::from_iter(sides.map(|side| (side, face(side))));
    json!({"from": [0, 0, 0], "to": [16, 16, 16], "faces": faces})
}

fn files() -> Vec<(&'static str, Value)> {
    let variable =
        |side: &str| json!({"texture": if side == "north" { "#front" } else { "#rest" }});
    let all = |texture: &str| json!({"parent": "block/cube_all", "textures": {"all": texture}});
    let knob = json!({"from": [2, 10, 0], "to": [6, 12, 16], "faces": {
        "south": {"texture": "#a", "uv": [8, 8, 10, 12], "rotation": 90},
    }});
    let oven = json!({"variants": {
        "facing=down": {"model": "block/oven", "x": 90},
        "facing=east": [{"model": "block/c"}, {"model": "block/oven", "y": 90, "weight": 2}],
        "facing=north": {"model": "minecraft:block/oven"},
        "facing=south": {"model": "block/oven", "y": 180, "uvlock": true},
        "facing=west": {"model": "block/of_the_game"},
    }});
    let pipe = json!({"multipart": [
        {"apply": {"model": "block/c"}},
        {"when": {"OR": [{"size": "1|2"}, {"AND": [{"big": true}, {"size": "!4"}]}]},
         "apply": {"model": "block/knob"}},
    ]});
    vec![
        ("models/block/box", json!({"textures": {"rest": "#side"}, "elements": [cube(variable)]})),
        (
            "models/block/oven",
            json!({"parent": "minecraft:block/box", "textures": {
                "front": "block/a", "side": {"sprite": "minecraft:block/b"},
            }}),
        ),
        ("models/block/c", all("block/c")),
        ("models/block/knob", json!({"textures": {"a": "block/a"}, "elements": [knob]})),
        ("blockstates/oven", oven),
        ("blockstates/pipe", pipe),
    ]
}

fn sample() -> Sample {
    let sample = Sample::of("a b c oven");
    files().iter().for_each(|(name, json)| save(&sample, name, json));
    sample
}

fn save(sample: &Sample, name: &str, json: &Value) {
    sample.write(&format!("minecraft/{name}.json"), format!("\u{feff}{json}"));
}

#[test]
fn variant_turns_its_model_and_the_name_stands_in_for_a_model_that_the_pack_lacks() {
    let sample = sample();
    for (state, expected) in [
        ("[facing=north]", "b b b b a b"),
        ("[facing=east,waterlogged=true]", "b a b b b b"),
        ("[facing=down]", "b b a b b b"),
        ("", "b b b b a b"),
        ("[facing=west]", "oven"),
        ("[facing=up]", "oven"),
    ] {
        assert_eq!(sample.textures(&block(&format!("minecraft:oven{state}"))), expected, "{state}");
    }
    let top_left = |facing: &str, face| {
        sample.source(&block(&format!("minecraft:oven[facing={facing}]")), face, [0, 0])
    };
    assert_eq!(top_left("east", Face::PosX), "a 0,0");
    // A turn to the right brings the south-western corner to the north-west.
    assert_eq!(top_left("east", Face::PosY), "b 0,15");
    assert_eq!(top_left("south", Face::PosY), "b 0,0");
}

#[test]
fn parts_whose_conditions_hold_are_laid_over_each_other() {
    let sample = sample();
    let source = |list: &str, at| sample.source(&block(&format!("pipe[{list}]")), Face::PosZ, at);
    for list in ["size=2", "size=3,big=true"] {
        // The knob's texture is turned clockwise, so its top left is at the top right.
        assert_eq!([[5, 4], [2, 5]].map(|at| source(list, at)), ["a 8,8", "a 9,11"], "{list}");
        assert_eq!(source(list, [6, 4]), "c 6,4");
    }
    for list in ["size=3", "size=4,big=true"] {
        assert_eq!(source(list, [5, 4]), "c 5,4", "{list}");
    }
    assert_eq!(sample.textures(&block("pipe")), "-", "with no state, it goes by its name");
}

#[test]
fn plant_shows_the_whole_texture_of_its_model() {
    let (sample, plant) = (sample(), block("knob").with_kind(BlockKind::Plant));
    assert_eq!(sample.source(&plant, Face::PosX, [1, 2]), "a 1,2");
}

#[test]
fn cycles_and_paths_out_of_the_pack_give_nothing() {
    let sample = sample();
    sample.write("outside.png", super::png(1, 1, |_, _| [0, 0, 100, 255]));
    for model in [
        json!({"parent": "block/x"}),
        json!({"parent": "block/box", "textures": {"side": "#front", "front": "#rest"}}),
        json!({"parent": "block/cube_all", "textures": {"all": "../../outside"}}),
    ] {
        save(&sample, "models/block/x", &model);
        assert_eq!(sample.textures(&block("minecraft:x")), "-", "{model}");
    }
}

/// Replaces one value somewhere in `json`.
fn spoil(json: &mut Value, rng: &mut fastrand::Rng) {
    let mut inner = match json {
        Value::Array(list) => Vec::from_iter(list),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if !inner.is_empty() && rng.u8(..10) > 0 {
        return spoil(inner.swap_remove(rng.usize(..inner.len())), rng);
    }
    let odd =
        json!([null, -1, 0, 8, 45, 4096, 1e300, 1e-30, "", "#", "#a", "block/oven", ":", [], {}]);
    *json = odd[rng.usize(..15)].clone();
}

#[test]
fn spoilt_models_never_keep_a_block_from_having_a_texture() {
    let (sample, mut rng) = (sample(), fastrand::Rng::with_seed(17));
    sample.write("minecraft/textures/block/pipe.png", super::png(1, 1, |_, _| [9; 4]));
    for _ in 0..300 {
        for (name, mut json) in files() {
            spoil(&mut json, &mut rng);
            save(&sample, name, &json);
        }
        for state in ["oven[facing=east]", "pipe[size=1]"] {
            assert!(sample.pictures(&block(state)).iter().all(Option::is_some));
        }
    }
}
