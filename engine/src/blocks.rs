//! The table of blocks that a world is made of.

use bytemuck::{Pod, Zeroable};

use crate::{Error, Face};

/// A block's place in its [`Blocks`] table.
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
}

impl BlockKind {
    /// The kind that a voxel of `level` is drawn as.
    pub(crate) fn on(self, level: crate::Level) -> Self {
        if self == Self::Cutout && level != crate::Level::FULL { Self::Opaque } else { self }
    }
}

/// The description of one block.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    name: String,
    kind: BlockKind,
    colours: [[u8; 3]; 6],
}

impl Block {
    /// An opaque block with one sRGB colour on every face.
    pub fn new(name: impl Into<String>, colour: [u8; 3]) -> Self {
        Self { name: name.into(), kind: BlockKind::Opaque, colours: [colour; 6] }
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
#[derive(Clone, Debug, PartialEq)]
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
    /// The name is taken, or the table is full.
    pub fn add(&mut self, block: Block) -> Result<BlockId, Error> {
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
