//! The description of one block.

use bytemuck::{Pod, Zeroable};

use super::{Preset, Shape, ShapeBox, SideMask, StateKey, Turn};
use crate::model::{Face, FaceSet, Level};

/// A block's index in its [`Blocks`](super::Blocks) table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct BlockId(u16);

impl BlockId {
    /// Empty space, the first block of every table.
    pub const AIR: Self = Self(0);

    /// The id of the block at `index`.
    pub const fn new(index: u16) -> Self {
        Self(index)
    }

    /// The block's index in its table.
    pub const fn index(self) -> u16 {
        self.0
    }
}

/// How a block hides its neighbours and how it is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlockKind {
    /// Not drawn.
    Empty,
    /// Hides whatever is behind it.
    Opaque,
    /// Has holes, as leaves do. It is opaque above level 0.
    Cutout,
    /// Can be seen through, as glass can.
    Translucent,
    /// Water and the like.
    Liquid,
    /// Two upright sheets with holes, crossed on the voxel's diagonals: grass, flowers, crops. It
    /// hides and shades nothing. Above level 0 it is air, but edited ground that it covers takes its id
    /// and is drawn opaque.
    Plant,
}

impl BlockKind {
    /// The kind that a voxel of `level` is drawn as.
    pub(crate) fn on(self, level: Level) -> Self {
        match self {
            Self::Cutout if level != Level::FULL => Self::Opaque,
            Self::Plant if level != Level::FULL => Self::Empty,
            kind => kind,
        }
    }
}

/// The description of one block, or of one state of a [`Family`](super::Family). Textures are a renderer's matter, and are given to it.
///
/// ```
/// use farvox::{Block, BlockKind};
///
/// let poppy = Block::new("poppy", [200, 40, 30]).with_kind(BlockKind::Plant);
/// assert!(poppy.is_vegetation() && !poppy.is_solid());
/// ```
#[derive(Clone, Debug, Eq)]
pub struct Block {
    name: String,
    kind: BlockKind,
    colours: [[u8; 3]; 6],
    /// These two follow the kind until they are set.
    solid: Option<bool>,
    vegetation: Option<bool>,
    sea_level: Option<i32>,
    /// In the order of their keys.
    properties: Vec<(String, String)>,
    tint: Option<[u8; 3]>,
    pub(crate) shape: Option<Shape>,
    pub(crate) collision: Option<Shape>,
    pub(crate) preset: Option<Preset>,
    /// The liquid that it stands in.
    pub(crate) liquid: Option<StateKey>,
    liquid_height: u8,
    emission: [u8; 3],
    /// It follows the kind and the shape until it is set.
    opacity: Option<u8>,
}

impl Block {
    /// An opaque block with one sRGB colour on every face. [`Blocks::add`](super::Blocks::add) checks the name.
    pub fn new(name: impl Into<String>, colour: [u8; 3]) -> Self {
        Self {
            name: name.into(),
            kind: BlockKind::Opaque,
            colours: [colour; 6],
            solid: None,
            vegetation: None,
            sea_level: None,
            properties: Vec::new(),
            tint: None,
            shape: None,
            collision: None,
            preset: None,
            liquid: None,
            liquid_height: 16,
            emission: [0; 3],
            opacity: None,
        }
    }

    /// Sets the kind.
    #[must_use]
    pub fn with_kind(mut self, kind: BlockKind) -> Self {
        self.kind = kind;
        self
    }

    /// Gives every face this sRGB colour.
    #[must_use]
    pub fn with_colour(self, colour: [u8; 3]) -> Self {
        Self { colours: [colour; 6], ..self }
    }

    /// Gives one face an sRGB colour of its own.
    #[must_use]
    pub fn with_face_colour(mut self, face: Face, colour: [u8; 3]) -> Self {
        self.colours[face.index()] = colour;
        self
    }

    /// Sets whether it [is solid](Self::is_solid), whatever its kind.
    #[must_use]
    pub fn with_solid(mut self, solid: bool) -> Self {
        self.solid = Some(solid);
        self
    }

    /// Sets whether it [is vegetation](Self::is_vegetation), whatever its kind.
    #[must_use]
    pub fn with_vegetation(mut self, vegetation: bool) -> Self {
        self.vegetation = Some(vegetation);
        self
    }

    /// For a liquid: sets the height of the surface of its seas, one above their top block.
    ///
    /// A coarse voxel is full or empty, so a surface would step up or down from level to level.
    /// One that lies less than a voxel from `y` is meshed at `y`. A sea at 0 needs none of this.
    #[must_use]
    pub fn with_sea_level(mut self, y: i32) -> Self {
        self.sea_level = Some(y);
        self
    }

    /// Sets a property, which makes this one state among those of its name.
    #[must_use]
    pub fn with_property(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        let (key, value) = (key.into(), value.into());
        match self.properties.binary_search_by(|(other, _)| other.cmp(&key)) {
            Ok(index) => self.properties[index].1 = value,
            Err(index) => self.properties.insert(index, (key, value)),
        }
        self
    }

    /// Makes this a variant of its state that differs only in colour, as grass does from one climate to the
    /// next. It has an id of its own, but the same name and [state](Self::state).
    ///
    /// Give it its final colours as well: `tint` only tells the variants apart, and says what to multiply a
    /// grey texture by.
    #[must_use]
    pub fn with_tint(self, tint: [u8; 3]) -> Self {
        Self { tint: Some(tint), ..self }
    }

    /// Draws it as `shape`, and makes that what rays and bodies meet.
    ///
    /// Its kind is then its *stand-in*, which is drawn above level 0, and wherever
    /// [shapes are off](crate::WorldBuilder::shapes). Keep a bulky block opaque, so that a roof of it is a
    /// roof from afar, and make a slight one a [plant](BlockKind::Plant).
    #[must_use]
    pub fn with_shape(self, shape: Shape) -> Self {
        Self { shape: Some(shape), ..self }
    }

    /// Makes `shape` what stops a body, in place of what is drawn.
    #[must_use]
    pub fn with_collision(self, shape: Shape) -> Self {
        Self { collision: Some(shape), ..self }
    }

    /// For a liquid: fills only so many sixteenths of its block, clamped from 1 to 16. Its surface slopes to
    /// join those of the liquids around it. Under another liquid it is full.
    #[must_use]
    pub fn with_liquid_height(self, sixteenths: u8) -> Self {
        Self { liquid_height: sixteenths.clamp(1, 16), ..self }
    }

    /// Waterlogs a shaped block, a plant or a cut-out one: `liquid` fills the rest of its space. The table
    /// must have that liquid already. Above level 0, a waterlogged plant is the liquid.
    #[must_use]
    pub fn with_liquid(self, liquid: &Self) -> Self {
        Self { liquid: Some(StateKey::of(liquid)), ..self }
    }

    /// Makes it give [light](crate::Light): red, green and blue, each clamped to 15.
    #[must_use]
    pub fn with_emission(self, emission: [u8; 3]) -> Self {
        Self { emission: emission.map(|channel| channel.min(15)), ..self }
    }

    /// Sets its [opacity](Self::opacity), clamped to 15.
    #[must_use]
    pub fn with_opacity(self, opacity: u8) -> Self {
        Self { opacity: Some(opacity.min(15)), ..self }
    }

    /// The block turned about its middle: its shape, its collision, the colours of its faces, and its properties.
    ///
    /// | In a property | Changes |
    /// |---|---|
    /// | the key `north`, `east`, `south` or `west` | to the side that it turns to |
    /// | those words in a value, as in `north` or `south_east` | the same |
    /// | the words `left` and `right` in a value | to the other, in a mirror |
    /// | `axis`, if it is `x` or `z` | with the axis |
    /// | `rotation`, from 0 to 15 | by four for a quarter turn to the right |
    #[must_use]
    pub fn turned(self, turn: Turn) -> Self {
        self.turned_in_state(turn).turned_in_look(turn)
    }

    pub(super) fn turned_in_state(mut self, turn: Turn) -> Self {
        self.properties = self.properties().map(|(key, value)| turn.property(key, value)).collect();
        self.properties.sort();
        self
    }

    pub(super) fn turned_in_look(self, turn: Turn) -> Self {
        Self {
            colours: Face::ALL.map(|face| self.colour(turn.inverse().face(face))),
            shape: self.shape.as_ref().map(|shape| shape.turned(turn)),
            collision: self.collision.as_ref().map(|shape| shape.turned(turn)),
            ..self
        }
    }

    /// The name. Only the states and the tints of one family share a name in a table.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// `NAME[key=value,...]` with the keys in order, or the name alone if it has no properties.
    pub fn state(&self) -> String {
        let pairs = Vec::from_iter(self.properties().map(|(key, value)| format!("{key}={value}")));
        if pairs.is_empty() {
            self.name.clone()
        } else {
            format!("{}[{}]", self.name, pairs.join(","))
        }
    }

    /// The value of the property `key`.
    pub fn property(&self, key: &str) -> Option<&str> {
        self.properties().find(|pair| pair.0 == key).map(|pair| pair.1)
    }

    /// Each property's key and value, in the order of the keys.
    pub fn properties(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.properties.iter().map(|(key, value)| (&**key, &**value))
    }

    /// The [tint](Self::with_tint), if it is such a variant.
    pub fn tint(&self) -> Option<[u8; 3]> {
        self.tint
    }

    /// The [shape](Self::with_shape) that it is drawn as, if it has one.
    pub fn shape(&self) -> Option<&Shape> {
        self.shape.as_ref()
    }

    /// The ready-made kind of block that it is, if any.
    pub fn preset(&self) -> Option<Preset> {
        self.preset
    }

    /// The boxes that stop a body. There are none unless it [is solid](Self::is_solid).
    pub fn collision(&self) -> &[ShapeBox] {
        match self.collision.as_ref().or(self.shape()) {
            _ if !self.is_solid() => &[],
            Some(shape) => shape.boxes(),
            None => &[ShapeBox::CUBE],
        }
    }

    /// The [height](Self::with_liquid_height) of a liquid, in sixteenths.
    pub fn liquid_height(&self) -> u8 {
        self.liquid_height
    }

    /// The red, green and blue light that it gives, each from 0 to 15.
    pub fn emission(&self) -> [u8; 3] {
        self.emission
    }

    /// How much light loses on entering it, from 0 to 15; a step always costs at least 1. With any opacity it also
    /// shades what is below it from the sky.
    ///
    /// By default it is 15 for an opaque cube, 1 for a cut-out cube, a liquid and a waterlogged block, and 0 for
    /// the rest. Whatever its opacity, an opaque shape lets nothing through a side that it covers all over.
    pub fn opacity(&self) -> u8 {
        self.opacity.unwrap_or_else(|| self.usual_opacity())
    }

    fn usual_opacity(&self) -> u8 {
        match self.kind {
            BlockKind::Opaque if self.shape.is_none() => 15,
            BlockKind::Cutout | BlockKind::Liquid if self.shape.is_none() => 1,
            _ => self.liquid.is_some().into(),
        }
    }

    /// Whether it gives light, or has another opacity than the default.
    pub(crate) fn has_own_light(&self) -> bool {
        self.emission != [0; 3] || self.opacity.is_some_and(|it| it != self.usual_opacity())
    }

    /// The sides that its shape covers all over, and opaquely.
    pub(crate) fn closed_sides(&self) -> FaceSet {
        self.shape().map(Shape::closed_sides).unwrap_or_default()
    }

    /// What an opaque shape covers of one side.
    pub(crate) fn side_mask(&self, face: Face) -> SideMask {
        let shape = self.shape().filter(|shape| shape.kind() == BlockKind::Opaque);
        shape.map(|shape| shape.surface().sides[face.index()]).unwrap_or_default()
    }

    /// Whether it has none of states, tints, shapes, liquid levels and light.
    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        self.is_alone()
            && self.is_cube()
            && self.collision.is_none()
            && self.preset.is_none()
            && !self.has_own_light()
    }

    /// Whether its name is all that tells it from other blocks.
    #[inline]
    pub(super) fn is_alone(&self) -> bool {
        self.properties.is_empty() && self.tint.is_none()
    }

    /// Whether its kind says all there is to how it is meshed.
    #[inline]
    pub(crate) fn is_cube(&self) -> bool {
        self.shape.is_none() && self.liquid.is_none() && self.liquid_height == 16
    }

    /// What it counts as where shapes are not drawn.
    #[inline]
    pub(crate) fn stand_in(&self) -> BlockKind {
        match self.kind {
            BlockKind::Plant | BlockKind::Empty if self.liquid.is_some() => BlockKind::Liquid,
            kind => kind,
        }
    }

    /// The kind.
    pub fn kind(&self) -> BlockKind {
        self.kind
    }

    /// The sRGB colour of `face`.
    pub fn colour(&self, face: Face) -> [u8; 3] {
        self.colours[face.index()]
    }

    /// Whether it stops what moves. By default opaque, cut-out and translucent blocks do, and any with a shape.
    pub fn is_solid(&self) -> bool {
        use BlockKind::{Cutout, Opaque, Translucent};
        let has_shape = self.shape.is_some() || self.collision.is_some();
        self.solid.unwrap_or(has_shape || matches!(self.kind, Opaque | Cutout | Translucent))
    }

    /// Whether it is part of a plant, as logs and leaves are, and so is not ground. By default only
    /// a [`BlockKind::Plant`] with no shape is.
    pub fn is_vegetation(&self) -> bool {
        self.vegetation.unwrap_or(self.kind == BlockKind::Plant && self.shape.is_none())
    }

    pub(crate) fn is_ground(&self) -> bool {
        self.is_solid() && !self.is_vegetation()
    }

    /// The [sea level](Self::with_sea_level), if one was set.
    pub fn sea_level(&self) -> Option<i32> {
        self.sea_level
    }
}

impl PartialEq for Block {
    fn eq(&self, other: &Self) -> bool {
        let traits = |b: &Self| (b.kind, b.colours, b.is_solid(), b.is_vegetation(), b.sea_level);
        let more = |b: &Self| (b.tint, b.preset, b.liquid_height, b.emission, b.opacity());
        (&self.name, &self.properties, &self.liquid)
            == (&other.name, &other.properties, &other.liquid)
            && (&self.shape, &self.collision) == (&other.shape, &other.collision)
            && (traits(self), more(self)) == (traits(other), more(other))
    }
}
