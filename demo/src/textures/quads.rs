//! The faces of a model's boxes, and what is seen of them from each side of the block.
//!
//! A block is drawn as its own shape, whose faces show the block's six textures cut by position. So
//! each texture is a picture of the model, taken square on from that side.

use farvox::Face;
use glam::{Affine2, Affine3A, Vec2, Vec3};

use super::layers::Layer;

/// The most quads that make one face's texture. The smallest are left out.
const MOST_LAYERS: usize = 32;
const MIDDLE: Vec3 = Vec3::splat(8.0);

/// A textured rectangle, in sixteenths of a block.
#[derive(Clone)]
pub struct Quad {
    texture: String,
    pub is_dyed: bool,
    /// The corners of the part of the texture that lie at `corner` and opposite it.
    pub part: [Vec2; 2],
    /// Whether the texture stays put while the model turns.
    pub is_locked: bool,
    corner: Vec3,
    /// From `corner`, along the texture's width and down its height.
    edges: [Vec3; 2],
    normal: Vec3,
}

fn normal(face: Face) -> Vec3 {
    Vec3::AXES[face.axis()] * if face.is_positive() { 1.0 } else { -1.0 }
}

/// The ways in which a texture's width and height run on `face`, both in the game and in the engine.
fn directions(face: Face) -> [Vec3; 2] {
    match face {
        Face::NegX => [Vec3::Z, Vec3::NEG_Y],
        Face::PosX => [Vec3::NEG_Z, Vec3::NEG_Y],
        Face::NegY => [Vec3::X, Vec3::NEG_Z],
        Face::PosY => [Vec3::X, Vec3::Z],
        Face::NegZ => [Vec3::NEG_X, Vec3::NEG_Y],
        Face::PosZ => [Vec3::X, Vec3::NEG_Y],
    }
}

/// Where `point` appears on `face`.
pub fn place_on(face: Face, point: Vec3) -> Vec2 {
    Vec2::from(directions(face).map(|direction| direction.dot(point - MIDDLE))) + 8.0
}

/// The turn about the block's middle that a state gives as `x` and `y`, in degrees.
pub fn state_turn(x: f32, y: f32) -> Affine3A {
    let turn = Affine3A::from_rotation_y(-y.to_radians());
    about(MIDDLE, turn * Affine3A::from_rotation_x(-x.to_radians()))
}

pub fn about(origin: Vec3, turn: Affine3A) -> Affine3A {
    Affine3A::from_translation(origin) * turn * Affine3A::from_translation(-origin)
}

impl Quad {
    /// One side of the box between two corners. It shows the part of `texture` that lies there.
    pub fn new(texture: &str, [from, to]: [Vec3; 2], face: Face) -> Self {
        let (size, normal) = ((to - from).abs(), normal(face));
        let edges = directions(face).map(|direction| direction * size);
        let corner = (from + to + normal * size - edges[0] - edges[1]) / 2.0;
        let part = [corner, corner + edges[0] + edges[1]].map(|it| place_on(face, it));
        let texture = texture.into();
        Self { texture, is_dyed: false, part, is_locked: false, corner, edges, normal }
    }

    pub fn of_cube(texture: &str, face: Face) -> Self {
        Self::new(texture, [Vec3::ZERO, Vec3::splat(16.0)], face)
    }

    /// Turns the texture a quarter clockwise.
    pub fn turn_texture(&mut self) {
        let [across, down] = self.edges;
        (self.corner, self.edges) = (self.corner + across, [down, -across]);
    }

    pub fn moved(self, by: Affine3A) -> Self {
        Self {
            corner: by.transform_point3(self.corner),
            edges: self.edges.map(|edge| by.transform_vector3(edge)),
            normal: by.transform_vector3(self.normal),
            ..self
        }
    }

    fn area(&self) -> f32 {
        // Rounded, so that turning does not decide between equals.
        (self.edges[0].cross(self.edges[1]).length() * 16.0).round()
    }

    fn depth(&self, face: Face) -> f32 {
        (normal(face).dot(self.corner + (self.edges[0] + self.edges[1]) / 2.0) * 256.0).round()
    }

    fn layer(&self, face: Face) -> Layer {
        let [start, across, down] = [Vec3::ZERO, self.edges[0], self.edges[1]]
            .map(|edge| place_on(face, self.corner + edge));
        let (map, part) = if self.is_locked {
            (Affine2::IDENTITY, [start, across + down - start])
        } else {
            let to_face = Affine2::from_cols(across - start, down - start, start);
            let size = self.part[1] - self.part[0];
            let to_texture = Affine2::from_scale_angle_translation(size, 0.0, self.part[0]);
            (to_texture * to_face.inverse(), self.part)
        };
        Layer::new(&self.texture, self.is_dyed, map, part)
    }
}

/// The whole texture of the largest quad, for a plant's sheets.
pub fn largest(quads: &[Quad]) -> Option<Layer> {
    let quad = quads.iter().min_by(|a, b| b.area().total_cmp(&a.area()))?;
    Some(Layer::whole(&quad.texture, quad.is_dyed))
}

/// The quads that point toward `face`, from the back to the front. If it `fills`, the largest also
/// covers what they leave bare.
pub fn seen_from(quads: &[Quad], face: Face, fills: bool) -> Vec<Layer> {
    let is_seen = |quad: &&Quad| quad.normal.dot(normal(face)) > 0.5 && quad.area() > 0.0;
    let mut seen = Vec::from_iter(quads.iter().filter(is_seen));
    seen.sort_by(|a, b| b.area().total_cmp(&a.area()));
    seen.truncate(MOST_LAYERS);
    let Some(largest) = seen.first().map(|quad| quad.layer(face)) else { return Vec::new() };
    seen.sort_by(|a, b| a.depth(face).total_cmp(&b.depth(face)));
    let mut layers = Vec::from_iter(seen.iter().map(|quad| quad.layer(face)));
    if fills {
        // All the states of stairs and fences then share their material's texture.
        let whole = largest.clone().extended();
        if layers.iter().all(|layer| layer.clone().extended() == whole) {
            return vec![whole];
        }
        layers.insert(0, largest.repeated());
    }
    layers
}
