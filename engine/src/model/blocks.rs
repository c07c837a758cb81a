//! The table of blocks that a world is made of.

use bytemuck::{Pod, Zeroable};

use crate::model::{Error, Face, Level};

/// The most bytes in a block's name.
const LONGEST_NAME: usize = 255;

/// A block's index in its [`Blocks`] table.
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

/// The description of one block. Textures are a renderer's matter, and are given to it.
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
}

impl Block {
    /// An opaque block with one sRGB colour on every face. [`Blocks::add`] checks the name.
    pub fn new(name: impl Into<String>, colour: [u8; 3]) -> Self {
        let (name, kind) = (name.into(), BlockKind::Opaque);
        Self { name, kind, colours: [colour; 6], solid: None, vegetation: None, sea_level: None }
    }

    /// Sets the kind.
    #[must_use]
    pub fn with_kind(mut self, kind: BlockKind) -> Self {
        self.kind = kind;
        self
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

    /// The name, which is unique in its table.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The kind.
    pub fn kind(&self) -> BlockKind {
        self.kind
    }

    /// The sRGB colour of `face`.
    pub fn colour(&self, face: Face) -> [u8; 3] {
        self.colours[face.index()]
    }

    /// Whether it stops what moves. By default opaque, cut-out and translucent blocks do.
    pub fn is_solid(&self) -> bool {
        use BlockKind::{Cutout, Opaque, Translucent};
        self.solid.unwrap_or(matches!(self.kind, Opaque | Cutout | Translucent))
    }

    /// Whether it is part of a plant, as logs and leaves are, and so is not ground. By default only
    /// a [`BlockKind::Plant`] is.
    pub fn is_vegetation(&self) -> bool {
        self.vegetation.unwrap_or(self.kind == BlockKind::Plant)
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
        self.name == other.name && traits(self) == traits(other)
    }
}

/// A table of up to 65,535 blocks besides `air`.
///
/// ```
/// use farvox::{Block, BlockKind, Blocks};
///
/// let mut blocks = Blocks::new();
/// let water = blocks.add(Block::new("water", [40, 90, 160]).with_kind(BlockKind::Liquid))?;
/// assert_eq!(blocks.find("water"), Some(water));
/// # Ok::<(), farvox::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blocks {
    blocks: Vec<Block>,
    by_name: std::collections::HashMap<String, BlockId>,
}

impl Blocks {
    /// A table that holds only `air`.
    pub fn new() -> Self {
        let air = Block::new("air", [0; 3]).with_kind(BlockKind::Empty);
        Self { by_name: [(air.name.clone(), BlockId::AIR)].into(), blocks: vec![air] }
    }

    /// Appends `block`. Ids are given out in order, from 1.
    ///
    /// # Errors
    /// - [`Error::BadBlockName`]: the name is empty, is longer than 255 bytes, or holds white space
    ///   or a control character. Any other text will do, such as `mod:name` or `草`.
    /// - [`Error::DuplicateBlock`]: the name is taken.
    /// - [`Error::TooManyBlocks`]: the table is full.
    pub fn add(&mut self, block: Block) -> Result<BlockId, Error> {
        if !(1..=LONGEST_NAME).contains(&block.name.len())
            || block.name.contains(|c: char| c.is_whitespace() || c.is_control())
        {
            let name = block.name.chars().take(LONGEST_NAME + 1).collect();
            return Err(Error::BadBlockName { name });
        }
        if self.by_name.contains_key(&block.name) {
            return Err(Error::DuplicateBlock { name: block.name });
        }
        let id = BlockId(u16::try_from(self.blocks.len()).map_err(|_| Error::TooManyBlocks)?);
        self.by_name.insert(block.name.clone(), id);
        self.blocks.push(block);
        Ok(id)
    }

    /// The block with this id.
    pub fn get(&self, id: BlockId) -> Option<&Block> {
        self.blocks.get(usize::from(id.0))
    }

    /// The id of the block with this name.
    pub fn find(&self, name: &str) -> Option<BlockId> {
        self.by_name.get(name).copied()
    }

    /// Every block, in the order of the ids, `air` first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (BlockId, &Block)> {
        self.blocks.iter().enumerate().map(|(index, block)| (BlockId(index as u16), block))
    }

    /// Replaces the description of `id` with `block`, which has the same name.
    pub(crate) fn redescribe(&mut self, id: BlockId, block: Block) {
        self.blocks[usize::from(id.0)] = block;
    }

    /// Panics at an unknown id. Jobs call it, so that no such id reaches the frame thread.
    pub(crate) fn check(&self, ids: impl IntoIterator<Item = BlockId>) {
        ids.into_iter().for_each(|id| _ = self.kind(id));
    }

    /// The kind of a block that a generator wrote; an unknown one is that generator's fault.
    pub(crate) fn kind(&self, id: BlockId) -> BlockKind {
        match self.get(id) {
            Some(block) => block.kind,
            None => panic!("block {} is not in the generator's table of blocks", id.0),
        }
    }
}

impl Default for Blocks {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_that_are_one_word_of_a_line_are_taken() {
        let mut blocks = Blocks::new();
        let mut add = |name: &str| blocks.add(Block::new(name, [0; 3]));
        for name in ["", "a b", "a\n", "\ta", "a\u{a0}b", "a\0", "\u{1b}[0m", &"é".repeat(128)] {
            assert!(matches!(add(name), Err(Error::BadBlockName { .. })), "{name:?}");
        }
        for name in ["minecraft:oak_log", "草", "a'b\"c;--", &"a".repeat(255)] {
            add(name).unwrap();
            assert!(matches!(add(name), Err(Error::DuplicateBlock { .. })), "{name:?}");
        }
        assert_eq!(blocks.iter().len(), 5);
    }

    #[test]
    fn table_takes_65535_blocks_and_no_more() {
        let mut blocks = Blocks::new();
        for n in 1..=u16::MAX {
            assert_eq!(blocks.add(Block::new(n.to_string(), [0; 3])), Ok(BlockId::new(n)));
        }
        assert_eq!(blocks.add(Block::new("more", [0; 3])), Err(Error::TooManyBlocks));
        assert_eq!(blocks.find("more"), None);
    }

    #[test]
    fn order_of_the_settings_does_not_matter() {
        let block = || Block::new("reed", [0; 3]);
        let reed = block().with_solid(true).with_kind(BlockKind::Plant);
        assert!(reed.is_solid());
        assert_eq!(
            reed,
            block().with_kind(BlockKind::Plant).with_vegetation(true).with_solid(true)
        );
        assert_ne!(reed, block().with_kind(BlockKind::Plant));
    }
}
