//! Finds the block that an edit names.

use anyhow::{Context, Result, anyhow};
use farvox::{BlockId, Blocks, Editor, Error, Family};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::blocks;

/// The demo's own families that the world has yet to get. Each is added when an edit first names it, so
/// a file holds only those that are used.
pub struct Names {
    spare: Vec<(&'static str, Family)>,
    /// The states that have been typed, since parsing one takes longer than setting a block.
    states: FxHashMap<String, BlockId>,
}

impl Names {
    const MOST_STATES: usize = 4096;

    pub fn new(table: &Blocks) -> Self {
        Self { spare: blocks::missing(table), states: Default::default() }
    }

    /// `text` is `NAME` or `NAME[key=value,...]`.
    pub fn find(&mut self, editor: &mut Editor, text: &str) -> Result<BlockId> {
        if !text.ends_with(']') {
            return self.parse(editor, text);
        }
        if let Some(&id) = self.states.get(text) {
            return Ok(id);
        }
        let id = self.parse(editor, text)?;
        if self.states.len() < Self::MOST_STATES {
            self.states.insert(text.into(), id);
        }
        Ok(id)
    }

    fn parse(&mut self, editor: &mut Editor, text: &str) -> Result<BlockId> {
        let name = match editor.blocks().parse(text) {
            Err(Error::UnknownName { name, .. }) => name,
            Err(Error::UnknownState { state, .. }) => {
                return Err(anyhow!("this world has no block in the state {state}"));
            }
            found => return Ok(found?),
        };
        let Some((_, family)) = self.spare.iter().find(|spare| spare.0 == name) else {
            return Err(self.unknown(editor.blocks(), &name));
        };
        editor.add_family(family).with_context(|| format!("cannot add {name} to this world"))?;
        Ok(editor.blocks().parse(text)?)
    }

    fn unknown(&self, table: &Blocks, name: &str) -> anyhow::Error {
        if name.contains('[') && !name.ends_with(']') {
            return anyhow!("{name:?} does not end with `]`; write `NAME[key=value,...]`");
        }
        let spelt = name.to_lowercase();
        let distance = |other: &&str| {
            let bare = other.rsplit(':').next().unwrap_or(other);
            [other, bare].map(|other| strsim::damerau_levenshtein(&spelt, other)).into_iter().min()
        };
        let mut seen = FxHashSet::default();
        let names = table.iter().map(|(_, block)| block.name());
        let names = names.chain(self.spare.iter().map(|spare| spare.0));
        let nearest = names.filter(|&name| seen.insert(name)).min_by_key(distance);
        anyhow!(
            "unknown block {name:?}; the nearest is `{}`, and `farvox query names` lists them",
            nearest.unwrap_or_default()
        )
    }
}
