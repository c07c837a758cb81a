//! The loaded blocks, and how much of its cell each one takes up.

use std::borrow::Cow;

use glam::{DVec3, IVec3};

use crate::{
    model::{Block, BlockId, BlockKind, Blocks, ShapeBox},
    world::{NotLoaded, Reader, World},
};

/// The boxes of a block, or `None` for a whole cube.
pub(super) type Parts<'a> = Option<Cow<'a, [ShapeBox]>>;

pub(super) struct Terrain<'a> {
    pub reader: Reader<'a>,
    pub blocks: &'a Blocks,
}

impl<'a> Terrain<'a> {
    pub fn of(world: &'a World) -> Self {
        Self { reader: world.reader(), blocks: world.blocks() }
    }

    pub fn block(&mut self, position: IVec3) -> Result<Option<&'a Block>, NotLoaded> {
        Ok(self.blocks.get(self.reader.block(position)?))
    }

    /// What a ray meets of the block `id` at `position`.
    pub fn drawn(&mut self, position: IVec3, id: BlockId) -> Parts<'a> {
        let block = self.blocks.get(id)?;
        if let Some(shape) = block.shape() {
            return Some(shape.boxes().into());
        }
        let is_liquid = block.kind() == BlockKind::Liquid;
        let top = if is_liquid { self.liquid_top(position, block) } else { 16 };
        (top < 16).then(|| vec![ShapeBox::new([0; 3], [16, top, 16])].into())
    }

    /// What a box meets of it. One that is not solid has no collision, and is met as it is drawn.
    pub fn colliding(&mut self, position: IVec3, id: BlockId) -> Parts<'a> {
        let block = self.blocks.get(id)?;
        if !block.is_solid() {
            return self.drawn(position, id);
        }
        (block.collision.is_some() || block.shape.is_some()).then(|| block.collision().into())
    }

    /// Whether `point` is under the surface of a liquid, which may be one that a block stands in.
    pub fn is_liquid(&mut self, point: DVec3) -> Result<bool, NotLoaded> {
        let position = point.floor().as_ivec3();
        let liquid = self.blocks.liquid_in(self.reader.block(position)?);
        let top = liquid.and_then(|id| self.blocks.get(id)).map(|it| self.liquid_top(position, it));
        Ok(top.is_some_and(|top| point.y < f64::from(position.y) + f64::from(top) / 16.0))
    }

    /// In sixteenths. A chunk above that is not loaded counts as dry.
    fn liquid_top(&mut self, position: IVec3, liquid: &Block) -> u8 {
        let is_wet = |id| self.blocks.liquid_in(id).is_some();
        match liquid.liquid_height() {
            low @ ..16 if !self.reader.block(position + IVec3::Y).is_ok_and(is_wet) => low,
            _ => 16,
        }
    }
}

/// The lowest and the highest corner of `part` of the block at `position`. They are exact.
pub(super) fn corners(position: IVec3, part: &ShapeBox) -> [DVec3; 2] {
    part.corners().map(|corner| corner + position.as_dvec3())
}
