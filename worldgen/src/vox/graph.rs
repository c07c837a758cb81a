//! Walks the scene graph, to find where each visible model stands.

use std::collections::HashSet;

use dot_vox::{Dict, Frame, SceneNode};
use farvox::glam::I64Vec3;

use super::{file::File, malformed, too_large};
use crate::import_error::Refusal;

/// A graph that shares its nodes can describe exponentially many paths.
const MOST_VISITS: u32 = 1 << 20;
const DEEPEST: u32 = 256;

/// A rotation by right angles, perhaps with a reflection, and then a translation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Transform {
    rows: [I64Vec3; 3],
    translation: I64Vec3,
}

impl Transform {
    const IDENTITY: Self = Self { rows: I64Vec3::AXES, translation: I64Vec3::ZERO };
    /// From Z up to Y up. Swapping the two axes would mirror the model; this turns it.
    const UPRIGHT: Self = Self { rows: [I64Vec3::X, I64Vec3::Z, I64Vec3::NEG_Y], ..Self::IDENTITY };

    /// `Frame::orientation` is of no use here, as it panics at a bad value.
    fn of(frame: &Frame) -> Option<Self> {
        let mut transform = Self::IDENTITY;
        if let Some(text) = frame.attributes.get("_r") {
            let byte: usize = text.trim().parse().ok()?;
            let (first, second) = (byte & 3, byte >> 2 & 3);
            if byte >= 128 || first == second || first.max(second) == 3 {
                return None;
            }
            for (row, column) in [first, second, 3 - first - second].into_iter().enumerate() {
                let sign = if byte >> (4 + row) & 1 == 0 { 1 } else { -1 };
                transform.rows[row] = I64Vec3::AXES[column] * sign;
            }
        }
        if frame.attributes.contains_key("_t") {
            let by = frame.position()?;
            transform.translation = [by.x, by.y, by.z].map(i64::from).into();
        }
        Some(transform)
    }

    fn turn(&self, vector: I64Vec3) -> I64Vec3 {
        self.rows.map(|row| row.dot(vector)).into()
    }

    /// `inner` first, and then this.
    fn after(&self, inner: &Self) -> Self {
        let [a, b, c] = inner.rows;
        Self {
            rows: self.rows.map(|row| a * row.x + b * row.y + c * row.z),
            translation: self.translation + self.turn(inner.translation),
        }
    }

    /// Where a voxel goes. It is the centre that moves, as a turn changes which corner is lowest.
    pub fn voxel(&self, voxel: I64Vec3) -> I64Vec3 {
        self.translation + (self.turn(2 * voxel + 1) >> 1)
    }
}

/// One appearance of a model.
#[derive(Debug)]
pub(super) struct Placement {
    pub model: usize,
    /// From the model's voxels to blocks.
    pub transform: Transform,
}

struct Walk<'a> {
    file: &'a File,
    hidden_layers: HashSet<u32>,
    visits: u32,
    found: Vec<Placement>,
}

/// The placements of the first frame. Where they overlap, the later one shows.
pub(super) fn placements(file: &File) -> Result<Vec<Placement>, Refusal> {
    let layers = file.layers.iter().zip(&file.data.layers);
    let hidden_layers = layers.filter(|(_, layer)| layer.hidden()).map(|(&id, _)| id).collect();
    let mut walk = Walk { file, hidden_layers, visits: 0, found: Vec::new() };
    if !file.nodes.is_empty() {
        walk.visit(0, &Transform::UPRIGHT, 0)?;
    } else if !file.data.models.is_empty() {
        // Before there was a scene graph, further models were frames of an animation.
        walk.place(0, &Transform::UPRIGHT)?;
    }
    Ok(walk.found)
}

fn is_hidden(attributes: &Dict) -> bool {
    attributes.get("_hidden").is_some_and(|value| value == "1")
}

impl Walk<'_> {
    fn visit(&mut self, id: u32, outer: &Transform, depth: u32) -> Result<(), Refusal> {
        if depth == DEEPEST {
            return Err(malformed("its scene graph has a cycle, or is over 256 deep"));
        }
        let index = self.file.nodes.get(&id);
        let node = &self.file.data.scenes[*index.ok_or_else(|| malformed("a node is missing"))?];
        self.visits += match node {
            SceneNode::Transform { frames, .. } => 1 + frames.len() as u32 / 16,
            SceneNode::Shape { models, .. } => 1 + models.len() as u32 / 16,
            SceneNode::Group { .. } => 1,
        };
        if self.visits > MOST_VISITS {
            return Err(too_large("its scene graph unfolds to over a million nodes"));
        }
        match node {
            SceneNode::Transform { attributes, .. }
            | SceneNode::Group { attributes, .. }
            | SceneNode::Shape { attributes, .. }
                if is_hidden(attributes) =>
            {
                Ok(())
            }
            SceneNode::Transform { layer_id, .. } if self.hidden_layers.contains(layer_id) => {
                Ok(())
            }
            SceneNode::Transform { frames, child, .. } => {
                let first = frames.iter().min_by_key(|frame| frame.frame_index());
                let own = first.map_or(Some(Transform::IDENTITY), Transform::of);
                let own = own.ok_or_else(|| malformed("a rotation or a translation is invalid"))?;
                self.visit(*child, &outer.after(&own), depth + 1)
            }
            SceneNode::Group { children, .. } => {
                children.iter().try_for_each(|&child| self.visit(child, outer, depth + 1))
            }
            SceneNode::Shape { models, .. } => {
                let first = models.iter().min_by_key(|model| model.frame_index());
                first.map_or(Ok(()), |first| self.place(first.model_id as usize, outer))
            }
        }
    }

    fn place(&mut self, model: usize, outer: &Transform) -> Result<(), Refusal> {
        let found =
            self.file.data.models.get(model).ok_or_else(|| malformed("a model is missing"))?;
        // A model turns about the corner of a voxel: its centre, rounded down.
        let pivot = I64Vec3::from([found.size.x, found.size.y, found.size.z].map(i64::from)) / 2;
        let transform = outer.after(&Transform { translation: -pivot, ..Transform::IDENTITY });
        if !found.voxels.is_empty() {
            self.found.push(Placement { model, transform });
        }
        Ok(())
    }
}
