//! Finds states in a table: by their text, by a changed property, or turned.

use super::{Block, BlockId, Blocks, Turn};
use crate::model::Error;

pub(super) const MOST_PROPERTIES: usize = 32;

/// What tells a block from every other in its table: its name, its properties and its tint. That of a
/// plain block is its name. The parts are set apart by control characters, which none of them can hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StateKey(pub String);

impl StateKey {
    pub(super) fn of(block: &Block) -> Self {
        let mut key = block.name().to_owned();
        block.properties().for_each(|(name, value)| key.extend(["\0", name, "=", value]));
        if let Some([r, g, b]) = block.tint() {
            key += &format!("\x01{r:02x}{g:02x}{b:02x}");
        }
        Self(key)
    }
}

impl std::borrow::Borrow<str> for StateKey {
    fn borrow(&self) -> &str {
        &self.0
    }
}

/// The first characters of a text that may be of any length.
pub(super) fn shortened(text: &str) -> String {
    text.chars().take(256).collect()
}

/// The first few of `words`, each once.
fn listed<'a>(words: impl Iterator<Item = &'a str>) -> String {
    const MOST: usize = 64;
    let mut list = Vec::new();
    for word in words {
        if list.len() <= MOST && !list.contains(&word) {
            list.push(if list.len() == MOST { "…" } else { word });
        }
    }
    if list.is_empty() { "none".into() } else { list.join(", ") }
}

impl Blocks {
    /// The block that `text` names: `NAME`, or `NAME[key=value,...]` with any of its properties in any
    /// order. The others are as in the default state. A block whose own name has brackets comes first.
    ///
    /// # Errors
    /// [`Error::UnknownName`], [`Error::UnknownProperty`], [`Error::UnknownValue`], or
    /// [`Error::UnknownState`] if the table has no state with these values together.
    pub fn parse(&self, text: &str) -> Result<BlockId, Error> {
        if let Some(id) = self.named(text) {
            return Ok(id);
        }
        let parts = text.strip_suffix(']').and_then(|text| text.rsplit_once('['));
        let (name, list) = parts.unwrap_or((text, ""));
        let id = self.named(name).ok_or_else(|| Error::UnknownName { name: shortened(name) })?;
        let pairs = list
            .trim()
            .split_terminator(',')
            .map(|pair| pair.split_once('=').unwrap_or((pair, "")));
        let pairs = Vec::from_iter(pairs.map(|(key, value)| (key.trim(), value.trim())));
        self.changed(id, &pairs, false)
    }

    /// The state that differs from `id` only in that `key` is `value`.
    ///
    /// # Errors
    /// [`Error::UnknownBlock`], and those of [`parse`](Self::parse).
    pub fn with_property(&self, id: BlockId, key: &str, value: &str) -> Result<BlockId, Error> {
        self.changed(id, &[(key, value)], true)
    }

    /// The state of the same name that `id` becomes when it is [turned](Block::turned).
    ///
    /// # Errors
    /// [`Error::UnknownBlock`], or [`Error::UnknownState`] if the table lacks that state.
    pub fn turned(&self, id: BlockId, turn: Turn) -> Result<BlockId, Error> {
        let wanted = self.known(id)?.clone().turned_in_state(turn);
        self.nearest(&wanted, &Vec::from_iter(wanted.properties()))
    }

    fn known(&self, id: BlockId) -> Result<&Block, Error> {
        self.get(id).ok_or(Error::UnknownBlock { block: id })
    }

    /// Unless it `keeps_the_rest`, other properties may change too if the table has no better state.
    fn changed(
        &self,
        id: BlockId,
        changes: &[(&str, &str)],
        keeps_the_rest: bool,
    ) -> Result<BlockId, Error> {
        let base = self.known(id)?;
        let first_fault = || changes.iter().find_map(|&pair| self.fault(base.name(), pair));
        let change = |block: Block, &(key, value): &(&str, &str)| block.with_property(key, value);
        let is_short = changes.len() <= MOST_PROPERTIES;
        let repeats = |n: usize| changes[..n].iter().any(|earlier| earlier.0 == changes[n].0);
        // A value that a later one replaces must be valid too.
        if !is_short || (0..changes.len()).any(repeats) {
            first_fault().map_or(Ok(()), Err)?;
        }
        let wanted = changes.iter().fold(base.clone(), change);
        let required = wanted.properties().filter(|pair| keeps_the_rest || changes.contains(pair));
        let found = self.nearest(&wanted, &Vec::from_iter(required));
        found.map_err(|missing| first_fault().unwrap_or(missing))
    }

    /// The state most like `wanted` among those that have the `required` values.
    fn nearest(&self, wanted: &Block, required: &[(&str, &str)]) -> Result<BlockId, Error> {
        let has = |block: &Block, (key, value): (&str, &str)| block.property(key) == Some(value);
        let unlikeness = |(_, block): &(BlockId, &Block)| {
            let others = wanted.properties().filter(|&pair| !has(block, pair)).count();
            (others, block.tint() != wanted.tint(), block.tint().is_some())
        };
        let search = || {
            let states = self.states(wanted.name());
            let fitting = states.filter(|(_, it)| required.iter().all(|&pair| has(it, pair)));
            fitting.min_by_key(unlikeness).map(|(id, _)| id)
        };
        let missing = || Error::UnknownState { state: shortened(&wanted.state()) };
        self.id_of(wanted).or_else(search).ok_or_else(missing)
    }

    /// What is wrong with a property, if no state of `name` has it.
    fn fault(&self, name: &str, (key, value): (&str, &str)) -> Option<Error> {
        let all = || self.states(name).flat_map(|(_, block)| block.properties());
        let values = || all().filter(|pair| pair.0 == key).map(|pair| pair.1);
        let (block, property) = (name.into(), shortened(key));
        if values().next().is_none() {
            Some(Error::UnknownProperty { block, property, valid: listed(all().map(|it| it.0)) })
        } else if values().all(|known| known != value) {
            let (value, valid) = (shortened(value), listed(values()));
            Some(Error::UnknownValue { block, property, value, valid })
        } else {
            None
        }
    }
}
