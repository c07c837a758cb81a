//! The states and tints that an import has met, with their ids, so that each is worked out once.

use std::{collections::HashMap, sync::Arc};

use farvox::{Block, BlockId, Error};

use super::{
    biomes::{BiomeNames, Tints},
    column::{Entry, Origin},
    flaw::Flaw,
    looks::{self, Tinted},
    numeric::{self, Code},
    states::State,
    table::{self, Table},
};

/// The most tinted blocks that a table gets. After that, a block takes the nearest tint that it has.
const MOST_TINTED: usize = 8192;
/// The most entries that are remembered, and the most bytes in one.
const MOST_ENTRIES: usize = 1 << 16;
const LONGEST_ENTRY: usize = 512;

/// What an entry of a palette stands for.
pub(super) struct Known {
    pub id: BlockId,
    pub block: Block,
    /// Water, for a block that is only waterlogged.
    pub tinted: Option<Tinted>,
    /// Whether it is numeric, and has properties that depend on its neighbours.
    pub has_joins: bool,
}

#[derive(Default)]
pub(super) struct Catalogue {
    pub biomes: BiomeNames,
    stored: HashMap<Box<[u8]>, Arc<Known>>,
    numeric: HashMap<Code, Arc<Known>>,
    variants: HashMap<(BlockId, [u8; 3]), BlockId>,
    /// How many blocks of the table have a tint, once they have been counted.
    tinted: Option<usize>,
}

impl Catalogue {
    /// The inner error is the entry's fault.
    pub fn entry(
        &mut self,
        table: &mut impl Table,
        entry: &Entry,
    ) -> Result<Result<Arc<Known>, Flaw>, Error> {
        let met = match entry.origin {
            Origin::Stored(raw) => self.stored.get(raw.bytes()),
            Origin::Numeric(code) => self.numeric.get(&code),
        };
        if let Some(known) = met {
            return Ok(Ok(known.clone()));
        }
        let state = match State::of(entry) {
            Ok(state) => state,
            Err(flaw) => return Ok(Err(flaw)),
        };
        let id = state.add_to(table, true)?;
        let block = table.known(id).clone();
        let is_numeric = matches!(entry.origin, Origin::Numeric(_));
        let has_joins = is_numeric && numeric::depends_on_neighbours(&block);
        let known = Arc::new(Known { id, tinted: tinted(table, id), block, has_joins });
        match entry.origin {
            _ if self.stored.len() + self.numeric.len() >= MOST_ENTRIES => {}
            Origin::Stored(raw) if raw.bytes().len() > LONGEST_ENTRY => {}
            Origin::Stored(raw) => _ = self.stored.insert(raw.bytes().into(), known.clone()),
            Origin::Numeric(code) => _ = self.numeric.insert(code, known.clone()),
        }
        Ok(Ok(known))
    }

    /// The variant of the block `id` where its biome has `tint` for what is `tinted` in it.
    pub fn variant(
        &mut self,
        table: &mut impl Table,
        (id, tinted): (BlockId, Tinted),
        tint: [u8; 3],
    ) -> Result<BlockId, Error> {
        if let Some(&variant) = self.variants.get(&(id, tint)) {
            return Ok(variant);
        }
        let block = table.known(id).clone();
        let liquid = table.blocks().liquid_in(id).filter(|&it| it != id && tinted == Tinted::Water);
        let variant = match liquid {
            Some(liquid) => {
                let liquid = self.variant(table, (liquid, tinted), tint)?;
                self.standing_in(table, block, liquid)?
            }
            None => {
                let wanted = looks::tinted(&block, tint, Tints::usual().0[tinted as usize]);
                self.add(table, &wanted)?.or_else(|| nearest(table, &wanted, tint))
            }
        };
        let variant = variant.unwrap_or(id);
        if self.variants.len() < 16 * MOST_ENTRIES {
            self.variants.insert((id, tint), variant);
        }
        Ok(variant)
    }

    /// A variant of a waterlogged block whose water is tinted. Its own tint has only to tell it from the
    /// others, and is so near white that it changes no texture.
    fn standing_in(
        &mut self,
        table: &mut impl Table,
        block: Block,
        liquid: BlockId,
    ) -> Result<Option<BlockId>, Error> {
        let water = table.known(liquid).clone();
        let Some([r, g, b]) = water.tint().map(|tint| tint.map(|it| usize::from(it / 8))) else {
            return Ok(None);
        };
        let (block, first) = (block.with_liquid(&water), r * 67 + g * 11 + b);
        let white = |n: usize| [0, 3, 6].map(|shift| 255 - (n >> shift & 7) as u8);
        let blocks = table.blocks();
        let fits =
            |it: &Block| blocks.id_of(it).is_none_or(|id| blocks.liquid_in(id) == Some(liquid));
        let wanted = (first..first + 512).map(|n| block.clone().with_tint(white(n))).find(fits);
        wanted.map_or(Ok(None), |wanted| self.add(table, &wanted))
    }

    /// `None` if the table lacks `variant`, and has no room to spare for it.
    fn add(&mut self, table: &mut impl Table, variant: &Block) -> Result<Option<BlockId>, Error> {
        let all = || table.blocks().iter().filter(|(_, it)| it.tint().is_some()).count();
        let count = self.tinted.get_or_insert_with(all);
        match table.blocks().id_of(variant) {
            None if *count < MOST_TINTED && !table.is_crowded() => {
                *count += 1;
                table.add(variant.clone()).map(Some)
            }
            id => Ok(id),
        }
    }
}

/// A block that the user has restyled keeps its colours.
fn tinted(table: &impl Table, id: BlockId) -> Option<Tinted> {
    let of = |id| {
        let block = table.blocks().get(id)?;
        Tinted::of(block).filter(|_| table::has_usual_colours(block))
    };
    of(id).or_else(|| of(table.blocks().liquid_in(id)?))
}

fn nearest(table: &impl Table, wanted: &Block, tint: [u8; 3]) -> Option<BlockId> {
    let states = table.blocks().states(wanted.name());
    let variants = states.filter(|(_, it)| it.properties().eq(wanted.properties()));
    let distance =
        |other: [u8; 3]| (0..3).map(|n| u32::from(other[n].abs_diff(tint[n]))).sum::<u32>();
    variants.filter_map(|(id, it)| Some((distance(it.tint()?), it.tint(), id))).min().map(|it| it.2)
}
