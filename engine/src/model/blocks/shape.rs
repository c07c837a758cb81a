//! The shape of a block that is not a cube.

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

use glam::{DVec3, IVec3};

use super::{
    BlockKind, Turn,
    surface::{SideMask, Surface},
};
use crate::model::{Error, Face, FaceSet, within};

/// What one side of a box shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Look {
    /// The colour or texture of this face of the block.
    Face(Face),
    Colour([u8; 3]),
}

/// One box of a [`Shape`], in sixteenths of a block from the block's lowest corner.
///
/// Each side shows the colour or texture of the block's face that points the same way, cut to size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShapeBox {
    min: [u8; 3],
    max: [u8; 3],
    pub(crate) looks: [Look; 6],
}

impl ShapeBox {
    /// The whole block.
    pub const CUBE: Self = Self::new([0; 3], [16; 3]);

    /// The box between two corners, as x, y and z. [`Shape::new`] checks them.
    pub const fn new(min: [u8; 3], max: [u8; 3]) -> Self {
        use {Face::*, Look::Face as Of};
        Self { min, max, looks: [Of(NegX), Of(PosX), Of(NegY), Of(PosY), Of(NegZ), Of(PosZ)] }
    }

    /// Makes the `side` of this box show the colour or texture of another `face` of the block.
    #[must_use]
    pub const fn with_texture(mut self, side: Face, face: Face) -> Self {
        self.looks[side.index()] = Look::Face(face);
        self
    }

    /// Gives all its sides one plain sRGB colour, whatever the block's are.
    #[must_use]
    pub const fn with_colour(self, colour: [u8; 3]) -> Self {
        Self { looks: [Look::Colour(colour); 6], ..self }
    }

    /// The lowest corner.
    pub const fn min(&self) -> [u8; 3] {
        self.min
    }

    /// The highest corner.
    pub const fn max(&self) -> [u8; 3] {
        self.max
    }

    /// The lowest and the highest corner, in blocks.
    pub fn corners(&self) -> [DVec3; 2] {
        [self.min, self.max].map(|corner| DVec3::from(corner.map(f64::from)) / 16.0)
    }

    /// Whether a side shows anything but the block's face that points its way.
    pub(crate) fn has_own_looks(&self) -> bool {
        self.looks != Self::CUBE.looks
    }

    pub(super) fn turned(self, turn: Turn) -> Self {
        let [a, b] = [self.min, self.max]
            .map(|corner| turn.vector(IVec3::from(corner.map(i32::from)) - 8) + 8);
        let [min, max] = [a.min(b), a.max(b)].map(|corner| corner.to_array().map(|v| v as u8));
        let looks = Face::ALL.map(|side| match self.looks[turn.inverse().face(side).index()] {
            Look::Face(face) => Look::Face(turn.face(face)),
            colour => colour,
        });
        Self { min, max, looks }
    }

    /// The same box as high below the block's top as it was above its bottom.
    pub(super) fn upside_down(mut self) -> Self {
        (self.min[1], self.max[1]) = (16 - self.max[1], 16 - self.min[1]);
        self
    }
}

/// The boxes that a block is drawn as, or that stop what moves. Clones share them.
///
/// Boxes may overlap; the later one is then seen. Only the outside of them all is drawn.
///
/// ```
/// use farvox::{Block, Shape, ShapeBox};
///
/// let top = ShapeBox::new([0, 13, 0], [16, 16, 16]);
/// let leg = ShapeBox::new([6, 0, 6], [10, 13, 10]).with_colour([60, 40, 20]);
/// let table = Block::new("table", [150, 110, 60]).with_shape(Shape::new([top, leg])?);
/// assert_eq!(table.collision().len(), 2);
/// # Ok::<(), farvox::Error>(())
/// ```
#[derive(Clone)]
pub struct Shape {
    kind: BlockKind,
    shared: Arc<Shared>,
}

struct Shared {
    boxes: Box<[ShapeBox]>,
    /// Most states of most families are never drawn.
    surface: OnceLock<Surface>,
}

impl Shape {
    /// The most boxes in a shape, which is enough for any model of 16³.
    pub const MAX_BOXES: usize = 4096;
    /// How high a [collision](super::Block::with_collision) box may reach, as a fence's does.
    pub const MAX_COLLISION_HEIGHT: u8 = 24;

    /// An opaque shape.
    ///
    /// # Errors
    /// - [`Error::BadBox`]: a box is flat or inside out, or reaches past 16. Only its top may go higher,
    ///   up to 24, and then the shape is only for collision.
    /// - [`Error::OutOfRange`]: there are over 4,096 boxes.
    pub fn new(boxes: impl IntoIterator<Item = ShapeBox>) -> Result<Self, Error> {
        let boxes = Vec::from_iter(boxes.into_iter().take(Self::MAX_BOXES + 1));
        within("the number of a shape's boxes", boxes.len() as u64, 0, Self::MAX_BOXES as u64)?;
        let shape = Self::of(boxes);
        shape.check(Self::MAX_COLLISION_HEIGHT).map(|()| shape)
    }

    pub(super) fn of(boxes: Vec<ShapeBox>) -> Self {
        let shared = Shared { boxes: boxes.into(), surface: OnceLock::new() };
        Self { kind: BlockKind::Opaque, shared: Arc::new(shared) }
    }

    pub(super) fn check(&self, height: u8) -> Result<(), Error> {
        let fits = |it: &&ShapeBox| {
            (0..3).all(|axis| it.min[axis] < it.max[axis] && it.max[axis] <= [16, height, 16][axis])
        };
        let bad = self.boxes().iter().find(|it| !fits(it));
        bad.map_or(Ok(()), |&ShapeBox { min, max, .. }| Err(Error::BadBox { min, max }))
    }

    /// Sets how its faces are drawn: as [`Cutout`](BlockKind::Cutout), as
    /// [`Translucent`](BlockKind::Translucent), or for any other kind as opaque.
    #[must_use]
    pub fn with_kind(self, kind: BlockKind) -> Self {
        let is_see_through = matches!(kind, BlockKind::Cutout | BlockKind::Translucent);
        Self { kind: if is_see_through { kind } else { BlockKind::Opaque }, ..self }
    }

    /// How its faces are drawn.
    pub fn kind(&self) -> BlockKind {
        self.kind
    }

    /// The boxes.
    pub fn boxes(&self) -> &[ShapeBox] {
        &self.shared.boxes
    }

    /// The shape turned about the middle of its block.
    #[must_use]
    pub fn turned(&self, turn: Turn) -> Self {
        Self::of(self.boxes().iter().map(|it| it.turned(turn)).collect()).with_kind(self.kind)
    }

    #[inline]
    pub(crate) fn surface(&self) -> &Surface {
        self.shared.surface.get_or_init(|| Surface::of(self.boxes()))
    }

    /// The sides of its block that it covers all over, and opaquely.
    pub(crate) fn closed_sides(&self) -> FaceSet {
        let is_whole = |face: &Face| self.surface().sides[face.index()] == SideMask::WHOLE;
        Face::ALL
            .into_iter()
            .filter(|face| self.kind == BlockKind::Opaque && is_whole(face))
            .collect()
    }

    /// One box around them all.
    pub(crate) fn bounds(&self) -> Self {
        let around = |a: ShapeBox, b: ShapeBox| ShapeBox {
            min: [0, 1, 2].map(|axis| a.min[axis].min(b.min[axis])),
            max: [0, 1, 2].map(|axis| a.max[axis].max(b.max[axis])),
            ..a
        };
        Self::of(Vec::from_iter(self.boxes().iter().copied().reduce(around))).with_kind(self.kind)
    }
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
            && (Arc::ptr_eq(&self.shared, &other.shared) || self.boxes() == other.boxes())
    }
}

impl Eq for Shape {}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let boxes = Vec::from_iter(self.boxes().iter().map(|it| (it.min, it.max)));
        f.debug_struct("Shape").field("kind", &self.kind).field("boxes", &boxes).finish()
    }
}
