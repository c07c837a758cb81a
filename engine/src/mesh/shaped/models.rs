//! The shaped blocks that a mesher has met, each with its quads ready to copy.
//!
//! They are kept from chunk to chunk. The next may be of another table, so each is checked at its first use there.

use std::ops::Range;

use super::ShapedQuad;
use crate::model::{BlockId, BlockKind, Blocks, Face, FaceSet, Shape, SideMask};

/// Past this many models and quads, all are forgotten.
const MOST_KEPT: usize = 1 << 14;

/// Where the quads that point one way are: those on that side of the voxel, those just within it, and the rest.
#[derive(Clone, Default)]
pub(super) struct QuadRanges {
    pub outer: Range<u32>,
    pub shallow: Range<u32>,
    pub inner: Range<u32>,
}

/// One shaped block, or one liquid that does not fill its voxel.
pub(super) struct Model {
    pub block: BlockId,
    /// How its faces are drawn.
    pub kind: BlockKind,
    /// The default state of its name. Shapes that can be seen through hide only those of their own.
    pub family: BlockId,
    /// For a liquid: in sixteenths.
    pub height: u8,
    pub is_wet: bool,
    /// By face.
    pub quads: [QuadRanges; 6],
    pub sides: [SideMask; 6],
    /// The sides that it covers all over, and opaquely.
    pub closed: FaceSet,
    /// What the quads were made from.
    shape: Option<Shape>,
}

#[derive(Default)]
pub(super) struct Models {
    /// By block id: the last chunk that had the block, and the number of its model.
    numbers: Vec<Option<(u32, u16)>>,
    /// Counts the chunks.
    chunk: u32,
    /// Whether the quads are no longer those of the shapes.
    is_simplified: bool,
    models: Vec<Model>,
    pub quads: Vec<ShapedQuad>,
    /// For each quad, the part of its side that it covers.
    pub masks: Vec<SideMask>,
}

impl Models {
    pub fn start_chunk(&mut self) {
        let is_large = self.models.len() + self.quads.len() > MOST_KEPT;
        if is_large || self.is_simplified || self.chunk == u32::MAX {
            *self = Self::default();
        }
        self.chunk += 1;
    }

    #[inline(always)]
    pub fn get(&self, number: u16) -> &Model {
        &self.models[usize::from(number)]
    }

    #[inline(always)]
    pub fn number(&mut self, id: BlockId, blocks: &Blocks) -> u16 {
        match self.numbers.get(usize::from(id.index())) {
            Some(&Some((chunk, number))) if chunk == self.chunk => number,
            _ => self.refresh(id, blocks),
        }
    }

    #[inline(never)]
    fn refresh(&mut self, id: BlockId, blocks: &Blocks) -> u16 {
        let (block, index) = (blocks.generated(id), usize::from(id.index()));
        self.numbers.resize(self.numbers.len().max(index + 1), None);
        let number = self.numbers[index].map_or(self.models.len(), |known| known.1.into());
        if self.models.get(number).is_none_or(|model| model.shape.as_ref() != block.shape()) {
            let model = self.make(id, block.shape());
            match self.models.get_mut(number) {
                Some(old) => *old = model,
                None => self.models.push(model),
            }
        }
        let model = &mut self.models[number];
        (model.height, model.is_wet) = (block.liquid_height(), block.liquid.is_some());
        if model.kind != BlockKind::Opaque {
            model.family = blocks.named(block.name()).unwrap_or(id);
        }
        self.numbers[index] = Some((self.chunk, number as u16));
        number as u16
    }

    /// All of a model that follows from its shape.
    fn make(&mut self, id: BlockId, shape: Option<&Shape>) -> Model {
        let kind = shape.map_or(BlockKind::Liquid, Shape::kind);
        let sides = shape.map(|shape| shape.surface().sides).unwrap_or_default();
        Model {
            block: id,
            kind,
            family: id,
            height: 16,
            is_wet: false,
            quads: self.add_quads(id, shape),
            sides,
            closed: shape.map(Shape::closed_sides).unwrap_or_default(),
            shape: shape.cloned(),
        }
    }

    fn add_quads(&mut self, id: BlockId, shape: Option<&Shape>) -> [QuadRanges; 6] {
        let Some(surface) = shape.map(Shape::surface) else { return Default::default() };
        Face::ALL.map(|face| {
            let [outer, shallow, inner] =
                [&surface.outer, &surface.shallow, &surface.inner].map(|lists| {
                    let (first, list) = (self.quads.len() as u32, &lists[face.index()]);
                    self.quads.extend(list.iter().map(|it| ShapedQuad::new(id, face, it)));
                    self.masks.extend(list.iter().map(|it| it.mask));
                    first..self.quads.len() as u32
                });
            QuadRanges { outer, shallow, inner }
        })
    }

    /// Gives each model the quads of the box around it. What it hides of others stays the same.
    pub fn simplify(&mut self) {
        self.is_simplified = true;
        for number in 0..self.models.len() {
            let Model { block: id, ref shape, .. } = self.models[number];
            let bounds = shape.as_ref().map(Shape::bounds);
            self.models[number].quads = self.add_quads(id, bounds.as_ref());
        }
    }
}
