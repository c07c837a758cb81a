//! The files of `models`: boxes, the textures of their sides, and a parent for what is left out.

use std::rc::Rc;

use farvox::Face;
use glam::{Affine3A, Vec2, Vec3};
use serde_json::Value;

use super::{
    names,
    pack::Pack,
    quads::{Quad, about},
};

/// Of parents, and of texture variables that name each other. Either may form a cycle.
const LONGEST_CHAIN: usize = 32;
const MOST_BOXES: usize = 256;

/// For each face: its name in a box, and the variables that the game's own parents show on it.
const SIDES: [(Face, &str, &str); 6] = [
    (Face::NegX, "west", "west side all"),
    (Face::PosX, "east", "east side all"),
    (Face::NegY, "down", "down bottom end top all"),
    (Face::PosY, "up", "up top end all"),
    (Face::NegZ, "north", "north front side all"),
    (Face::PosZ, "south", "south back side all"),
];
/// The variables of those parents that have one texture.
const ALL_ROUND: &str = "texture wall cross crop wool pattern pane plant";

/// A model and then its ancestors, as far as the pack has them.
struct Lineage(Vec<Rc<Value>>);

/// The quads of the model with this id. There are none if the pack lacks it.
pub fn quads(pack: &mut Pack, id: &str) -> Vec<Quad> {
    let (mut lineage, mut next) = (Lineage(Vec::new()), Some(id.to_owned()));
    while let Some(model) = next.as_ref().and_then(|id| pack.json("models", id)) {
        if lineage.0.len() == LONGEST_CHAIN {
            return Vec::new();
        }
        next = model["parent"].as_str().map(String::from);
        lineage.0.push(model);
    }
    match (lineage.0.iter().find_map(|model| model["elements"].as_array()), next) {
        (Some(boxes), _) => {
            boxes.iter().take(MOST_BOXES).flat_map(|it| lineage.sides(it)).collect()
        }
        (None, Some(parent)) => lineage.as_cube(&parent),
        (None, None) => Vec::new(),
    }
}

fn numbers<const N: usize>(list: &Value) -> Option<[f32; N]> {
    let numbers = list.as_array()?.iter().map(|it| it.as_f64().filter(|it| it.abs() <= 4096.0));
    numbers.map(|it| Some(it? as f32)).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// How a box is tilted: by an `angle` about one `axis`, or by an angle about each.
fn tilt(rotation: &Value) -> Affine3A {
    let mut turn = Affine3A::IDENTITY;
    for (name, axis) in ["x", "y", "z"].into_iter().zip(Vec3::AXES) {
        let angle = &rotation[if rotation["axis"] == name { "angle" } else { name }];
        let radians = (angle.as_f64().unwrap_or(0.0) % 360.0).to_radians() as f32;
        turn = Affine3A::from_axis_angle(axis, radians) * turn;
    }
    about(numbers(&rotation["origin"]).unwrap_or([8.0; 3]).into(), turn)
}

impl Lineage {
    /// The id of the texture that a variable stands for.
    fn texture(&self, variable: &str) -> Option<&str> {
        let mut variable = variable.trim_start_matches('#');
        for _ in 0..LONGEST_CHAIN {
            let value = self.0.iter().find_map(|model| model["textures"].get(variable))?;
            let value = value.get("sprite").unwrap_or(value).as_str()?;
            match value.strip_prefix('#') {
                Some(next) => variable = next,
                None => return Some(value),
            }
        }
        None
    }

    fn sides(&self, element: &Value) -> Vec<Quad> {
        let tilt = tilt(&element["rotation"]);
        let side = |&(face, name, _): &(Face, &str, &str)| {
            let side = &element["faces"][name];
            let texture = self.texture(side["texture"].as_str()?)?;
            let corners = [numbers(&element["from"])?, numbers(&element["to"])?].map(Vec3::from);
            let mut quad = Quad::new(texture, corners, face);
            if let Some([u0, v0, u1, v1]) = numbers(&side["uv"]) {
                quad.part = [Vec2::new(u0, v0), Vec2::new(u1, v1)];
            }
            (0..side["rotation"].as_u64().unwrap_or(0) / 90 % 4).for_each(|_| quad.turn_texture());
            quad.is_dyed = side["tintindex"].as_i64().is_some_and(|index| index >= 0);
            Some(quad.moved(tilt))
        };
        SIDES.iter().filter_map(side).collect()
    }

    /// Most packs leave the `parent` that has the boxes to the game. The names of the variables
    /// still tell which texture goes where.
    fn as_cube(&self, parent: &str) -> Vec<Quad> {
        // A door's `top` and `bottom` are its halves, and the game's grass has two layers.
        if parent.contains("/door_") || parent.ends_with("/grass_block") {
            return Vec::new();
        }
        let side = |&(face, _, variables): &(Face, &str, &str)| {
            let mut variables = variables.split(' ').chain(ALL_ROUND.split(' '));
            let texture = variables.find_map(|variable| self.texture(variable))?;
            let mut quad = Quad::of_cube(texture, face);
            quad.is_dyed = parent.contains("tinted") || names::is_dyed(texture);
            Some(quad)
        };
        SIDES.iter().filter_map(side).collect()
    }
}
