//! The table of blocks that a world is made of.

use std::collections::HashMap;

use super::{
    Block, BlockId, BlockKind, Family, StateKey,
    states::{MOST_PROPERTIES, shortened},
};
use crate::model::{Error, within};

/// The most bytes in a block's name, and in a property's key or value.
const LONGEST_NAME: usize = 255;
/// What a full table of plain blocks with the longest names takes in a world file.
const MOST_BYTES: u64 = (1 << 16) * (LONGEST_NAME as u64 + PLAIN_BYTES);
const PLAIN_BYTES: u64 = 28;

/// A table of up to 65,535 blocks besides `air`. Each state of a [`Family`] counts as one.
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
    by_key: HashMap<StateKey, BlockId>,
    /// By name, the blocks that have properties or a tint.
    families: HashMap<String, Vec<BlockId>>,
    /// No less than the blocks take in a world file.
    bytes: u64,
    /// How many blocks have a shape or a collision of their own.
    shaped: usize,
}

fn is_word(text: &str) -> bool {
    (1..=LONGEST_NAME).contains(&text.len())
        && !text.contains(|c: char| c.is_whitespace() || c.is_control())
}

/// Checks what can be wrong with a block whatever else is in its table.
fn check(block: &Block) -> Result<(), Error> {
    if !is_word(block.name()) {
        return Err(Error::BadBlockName { name: shortened(block.name()) });
    }
    let count = block.properties().len() as u64;
    within("the number of a block's properties", count, 0, MOST_PROPERTIES as u64)?;
    let mut words = block.properties().flat_map(|(key, value)| [key, value]);
    if let Some(word) = words.find(|word| !is_word(word) || word.contains(['[', ']', ',', '='])) {
        return Err(Error::BadProperty { block: block.name().into(), word: shortened(word) });
    }
    block.shape().map_or(Ok(()), |shape| shape.check(16))
}

fn bytes_of(block: &Block) -> u64 {
    let text = block.properties().map(|(key, value)| 8 + key.len() + value.len()).sum::<usize>();
    let shapes = [&block.shape, &block.collision].into_iter().flatten();
    let boxes =
        shapes.flat_map(|shape| shape.boxes()).map(|it| if it.has_own_looks() { 31 } else { 7 });
    let liquid = block.liquid.as_ref().map_or(0, |key| key.0.len());
    let details = if block.is_plain() { 0 } else { 24 + text + liquid + boxes.sum::<usize>() };
    PLAIN_BYTES + (block.name().len() + details) as u64
}

fn count_shaped(block: &Block) -> usize {
    (block.shape.is_some() || block.collision.is_some()).into()
}

fn check_bytes(bytes: u64) -> Result<u64, Error> {
    within("the size in bytes of the blocks' names, states and shapes", bytes, 0, MOST_BYTES)
}

impl Blocks {
    /// A table that holds only `air`.
    pub fn new() -> Self {
        let air = Block::new("air", [0; 3]).with_kind(BlockKind::Empty);
        let by_key = [(StateKey::of(&air), BlockId::AIR)].into();
        Self { by_key, blocks: vec![air], families: HashMap::new(), bytes: 0, shaped: 0 }
    }

    /// Appends `block`. Ids are given out in order, from 1.
    ///
    /// # Errors
    /// - [`Error::BadBlockName`]: the name is empty, is longer than 255 bytes, or holds white space
    ///   or a control character. Any other text will do, such as `mod:name` or `草`.
    /// - [`Error::BadProperty`]: a key or a value is no such word, or holds one of `[],=`.
    /// - [`Error::BadBox`]: its shape is higher than a block.
    /// - [`Error::UnknownLiquid`]: the table lacks the liquid that it stands in.
    /// - [`Error::DuplicateBlock`]: a block has this name, these properties and this tint.
    /// - [`Error::TooManyBlocks`]: the table is full.
    /// - [`Error::OutOfRange`]: it has over 32 properties, or all blocks together would take over 17 MiB.
    pub fn add(&mut self, block: Block) -> Result<BlockId, Error> {
        self.check_liquid(&block)?;
        self.append(block)
    }

    /// Appends every state of `family`, and gives the id of the default one.
    ///
    /// # Errors
    /// Those of [`Family::states`] and of [`add`](Self::add). The table is then as it was.
    pub fn add_family(&mut self, family: &Family) -> Result<BlockId, Error> {
        let first = self.blocks.len();
        self.add_all(family.states()?).map(|()| BlockId::new(first as u16))
    }

    /// Appends all of `blocks`, or none.
    fn add_all(&mut self, blocks: Vec<Block>) -> Result<(), Error> {
        let before = self.blocks.len();
        let added = blocks.into_iter().try_for_each(|block| self.add(block).map(drop));
        for block in self.blocks.split_off(if added.is_ok() { self.blocks.len() } else { before }) {
            self.bytes -= bytes_of(&block);
            self.shaped -= count_shaped(&block);
            self.by_key.remove(&StateKey::of(&block));
            if let Some(states) = self.families.get_mut(block.name()).filter(|_| !block.is_alone())
            {
                states.pop();
                if states.is_empty() {
                    self.families.remove(block.name());
                }
            }
        }
        added
    }

    /// As [`add`](Self::add), for a block of a saved table, in which its liquid may come later.
    pub(crate) fn append(&mut self, block: Block) -> Result<BlockId, Error> {
        check(&block)?;
        let key = StateKey::of(&block);
        if self.by_key.contains_key(&key) {
            return Err(Error::DuplicateBlock { name: block.state() });
        }
        let id = BlockId::new(self.blocks.len().try_into().map_err(|_| Error::TooManyBlocks)?);
        self.bytes = check_bytes(self.bytes + bytes_of(&block))?;
        self.shaped += count_shaped(&block);
        self.by_key.insert(key, id);
        if !block.is_alone() {
            self.families.entry(block.name().into()).or_default().push(id);
        }
        self.blocks.push(block);
        Ok(id)
    }

    fn check_liquid(&self, block: &Block) -> Result<(), Error> {
        match block.liquid.is_some() && self.liquid_around(block).is_none() {
            true => Err(Error::UnknownLiquid { block: shortened(&block.state()) }),
            false => Ok(()),
        }
    }

    fn liquid_around(&self, block: &Block) -> Option<BlockId> {
        let id = *self.by_key.get(block.liquid.as_ref()?)?;
        (self.get(id)?.kind() == BlockKind::Liquid).then_some(id)
    }

    /// The liquid in a block's space: itself if it is one, or the one that it [stands in](Block::with_liquid).
    pub fn liquid_in(&self, id: BlockId) -> Option<BlockId> {
        let block = self.get(id)?;
        if block.kind() == BlockKind::Liquid { Some(id) } else { self.liquid_around(block) }
    }

    /// Without any, a moving box need not look for one that reaches up from the block below.
    pub(crate) fn has_shapes(&self) -> bool {
        self.shaped > 0
    }

    /// The block with this id.
    pub fn get(&self, id: BlockId) -> Option<&Block> {
        self.blocks.get(usize::from(id.index()))
    }

    /// The id of the block with this name, or of the default state of the family with it. It also takes a
    /// state's text, as [`parse`](Self::parse) does.
    pub fn find(&self, name: &str) -> Option<BlockId> {
        self.named(name).or_else(|| name.ends_with(']').then(|| self.parse(name).ok())?)
    }

    pub(crate) fn named(&self, name: &str) -> Option<BlockId> {
        let alone = self.by_key.get(name).filter(|&&id| self.get(id).is_some_and(Block::is_alone));
        alone.or_else(|| self.families.get(name)?.first()).copied()
    }

    /// The id of the block that has the name, the properties and the tint of `block`.
    pub fn id_of(&self, block: &Block) -> Option<BlockId> {
        match block.is_alone() {
            true => self.by_key.get(block.name()).copied(),
            false => self.by_key.get(&StateKey::of(block)).copied(),
        }
    }

    /// Every block with this name: its states and their tints, the default first.
    pub fn states<'a>(
        &'a self,
        name: &str,
    ) -> impl Iterator<Item = (BlockId, &'a Block)> + use<'a> {
        let family = self.families.get(name).map_or(&[][..], |states| states);
        let alone = self.named(name).filter(|id| family.first() != Some(id));
        alone.into_iter().chain(family.iter().copied()).filter_map(|id| Some((id, self.get(id)?)))
    }

    /// Every block, in the order of the ids, `air` first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (BlockId, &Block)> {
        self.blocks.iter().enumerate().map(|(index, block)| (BlockId::new(index as u16), block))
    }

    /// Appends `new`, and replaces the descriptions of `changed`, which keep their keys. It does all or nothing.
    pub(crate) fn revise(
        &mut self,
        new: Vec<Block>,
        changed: Vec<(BlockId, Block)>,
    ) -> Result<(), Error> {
        let mut growth = 0;
        for (id, block) in &changed {
            check(block).and_then(|()| self.check_liquid(block))?;
            growth += bytes_of(block).saturating_sub(self.get(*id).map_or(0, bytes_of));
        }
        check_bytes(self.bytes + growth + new.iter().map(bytes_of).sum::<u64>())?;
        self.add_all(new)?;
        for (id, block) in changed {
            let place = &mut self.blocks[usize::from(id.index())];
            self.bytes = self.bytes - bytes_of(place) + bytes_of(&block);
            self.shaped = self.shaped - count_shaped(place) + count_shaped(&block);
            *place = block;
        }
        Ok(())
    }

    /// Panics at an unknown id. Jobs call it, so that no such id reaches the frame thread.
    pub(crate) fn check(&self, ids: impl IntoIterator<Item = BlockId>) {
        ids.into_iter().for_each(|id| _ = self.kind(id));
    }

    /// The stand-in of a block that a generator wrote.
    #[inline]
    pub(crate) fn kind(&self, id: BlockId) -> BlockKind {
        self.generated(id).stand_in()
    }

    /// A block that a generator wrote; an unknown one is that generator's fault.
    #[inline]
    pub(crate) fn generated(&self, id: BlockId) -> &Block {
        match self.get(id) {
            Some(block) => block,
            None => panic!("block {} is not in the generator's table of blocks", id.index()),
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
