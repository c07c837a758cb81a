//! Adds the game's blocks to a world's table.
//!
//! What the table has already wins. A state that it has is used as it is. A block with the bare name
//! lends its look to the states of that name, unless an import without states made it.

use farvox::{Block, BlockId, BlockKind, Blocks, Editor, Error, Face};

use super::looks;

/// Once a table has this many blocks, it gets only those that are met.
const CROWDED: usize = 1 << 15;

/// An editor's table, or a copy to try an import on.
pub(super) trait Table: Send {
    fn blocks(&self) -> &Blocks;
    fn add(&mut self, block: Block) -> Result<BlockId, Error>;

    /// The block with an id that this table gave out.
    fn known(&self, id: BlockId) -> &Block {
        self.blocks().get(id).expect("a table keeps its blocks")
    }

    fn is_crowded(&self) -> bool {
        self.blocks().iter().len() >= CROWDED
    }
}

impl Table for Editor {
    fn blocks(&self) -> &Blocks {
        self.blocks()
    }

    fn add(&mut self, block: Block) -> Result<BlockId, Error> {
        self.add_block(block)
    }
}

impl Table for Blocks {
    fn blocks(&self) -> &Blocks {
        self
    }

    fn add(&mut self, block: Block) -> Result<BlockId, Error> {
        self.add(block)
    }
}

/// The id of `name` in an import without states.
pub(super) fn add_name(table: &mut impl Table, name: &str) -> Result<BlockId, Error> {
    match table.blocks().find(name) {
        _ if looks::is_air(name) => Ok(BlockId::AIR),
        Some(id) => Ok(id),
        None => table.add(looks::block(name)),
    }
}

/// The id of the state with the name and the properties of `key`, whose look does not count.
pub(super) fn add_state(table: &mut impl Table, key: &Block) -> Result<BlockId, Error> {
    let name = key.name();
    let key = looks::updated(with_properties(Block::new(name, [0; 3]), key));
    if let Some(id) = table.blocks().id_of(&key).filter(|_| key.properties().len() > 0) {
        return Ok(id);
    }
    let base = own_block(table.blocks(), name).cloned().unwrap_or_else(|| looks::base(name));
    let relatives = looks::relatives(&key)?;
    for relative in &relatives {
        if !table.is_crowded() {
            add_one(table, with_properties(base.clone(), relative))?;
        }
    }
    let defaults = relatives.iter().take(1).fold(base, with_properties);
    add_one(table, with_properties(defaults, &key))
}

/// The block with this bare name, if it is the user's and not an import's.
fn own_block<'a>(blocks: &'a Blocks, name: &str) -> Option<&'a Block> {
    let block = blocks.get(blocks.id_of(&Block::new(name, [0; 3]))?)?;
    let usual = looks::shaped(looks::base(name));
    let is_imported = *block == looks::block(name)
        || has_usual_colours(block)
            && (block.kind(), block.shape()) == (usual.kind(), usual.shape());
    (!is_imported).then_some(block)
}

/// Whether a state has the colours that an import gives it.
pub(super) fn has_usual_colours(block: &Block) -> bool {
    let usual = looks::shaped(with_properties(looks::base(block.name()), block));
    Face::ALL.into_iter().all(|face| block.colour(face) == usual.colour(face))
}

fn with_properties(block: Block, from: &Block) -> Block {
    from.properties().fold(block, |block, (key, value)| block.with_property(key, value))
}

/// `plain` has its colours and properties, but no shape yet.
fn add_one(table: &mut impl Table, plain: Block) -> Result<BlockId, Error> {
    let known = table.blocks().id_of(&plain);
    // A block with no properties takes the place of the cube that an import without states made of it.
    let is_outdated = |id| table.blocks().get(id) == Some(&looks::block(plain.name()));
    if let Some(id) = known.filter(|&id| plain.properties().len() > 0 || !is_outdated(id)) {
        return Ok(id);
    }
    let mut block = if plain.shape().is_some() { plain } else { looks::shaped(plain) };
    let is_wet = looks::is_waterlogged(&block);
    // The levels above the chunks that have the old block were derived from its kind.
    let afar =
        if is_wet && block.kind() == BlockKind::Plant { BlockKind::Liquid } else { block.kind() };
    if let Some(id) = known.filter(|&id| table.known(id).kind() != afar) {
        return Ok(id);
    }
    if is_wet {
        let water = Block::new("minecraft:water", [0; 3]).with_property("level", "0");
        let water = add_state(table, &water)?;
        if let Some(water) = table.blocks().get(water).filter(|it| it.kind() == BlockKind::Liquid) {
            block = block.with_liquid(water);
        }
    }
    match (table.add(looks::lit(block)), known) {
        // Only a block that comes from the save can be described anew.
        (Err(Error::DuplicateBlock { .. }), Some(id)) => Ok(id),
        (added, _) => added,
    }
}
