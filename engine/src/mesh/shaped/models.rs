//! The shaped blocks of one chunk, each with its quads ready to copy.

use std::ops::Range;

use super::ShapedQuad;
use crate::model::{Block, BlockId, BlockKind, Blocks, Face, FaceSet, Shape, SideMask};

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
}

#[derive(Default)]
pub(super) struct Models {
    /// By block id, one more than the number of its model; 0 if it has none.
    numbers: Vec<u16>,
    models: Vec<Model>,
    pub quads: Vec<ShapedQuad>,
    /// For each quad, the part of its side that it covers.
    pub masks: Vec<SideMask>,
}

impl Models {
    pub fn clear(&mut self) {
        self.models.drain(..).for_each(|model| self.numbers[usize::from(model.block.index())] = 0);
        self.quads.clear();
        self.masks.clear();
    }

    #[inline(always)]
    pub fn get(&self, number: u16) -> &Model {
        &self.models[usize::from(number)]
    }

    #[inline(always)]
    pub fn number(&mut self, id: BlockId, blocks: &Blocks) -> u16 {
        match self.numbers.get(usize::from(id.index())) {
            Some(&known @ 1..) => known - 1,
            _ => self.add(id, blocks),
        }
    }

    #[cold]
    fn add(&mut self, id: BlockId, blocks: &Blocks) -> u16 {
        let block = blocks.generated(id);
        let kind = block.shape().map_or(BlockKind::Liquid, Shape::kind);
        let is_opaque = kind == BlockKind::Opaque;
        let sides = block.shape().map(|shape| shape.surface().sides).unwrap_or_default();
        let is_closed = |face: &Face| is_opaque && sides[face.index()] == SideMask::WHOLE;
        let quads = self.add_quads(id, block.shape());
        self.models.push(Model {
            block: id,
            kind,
            family: if is_opaque { id } else { blocks.named(block.name()).unwrap_or(id) },
            height: block.liquid_height(),
            is_wet: block.liquid.is_some(),
            quads,
            sides,
            closed: Face::ALL.into_iter().filter(is_closed).collect(),
        });
        self.numbers.resize(blocks.iter().len().max(self.numbers.len()), 0);
        self.numbers[usize::from(id.index())] = self.models.len() as u16;
        self.models.len() as u16 - 1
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
    pub fn simplify(&mut self, blocks: &Blocks) {
        for number in 0..self.models.len() {
            let id = self.models[number].block;
            let bounds = blocks.get(id).and_then(Block::shape).map(Shape::bounds);
            self.models[number].quads = self.add_quads(id, bounds.as_ref());
        }
    }
}
