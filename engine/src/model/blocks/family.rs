//! All the states of one name.

use std::{fmt, sync::Arc};

use super::{
    Block, BlockKind, Preset, Turn,
    preset::{FLAG, SIDES},
};
use crate::model::{Error, within};

/// The states that share a name: one for each combination of the values of its properties. Each is a
/// [`Block`] with an id of its own. The first value of each property makes the *default* state.
///
/// ```
/// use farvox::{Block, Blocks, Family, Preset};
///
/// let mut blocks = Blocks::new();
/// let door = blocks.add_family(&Family::of(Preset::Door, Block::new("door", [150, 110, 60])))?;
/// let open = blocks.with_property(door, "open", "true")?;
/// assert_eq!(blocks.find("door[open=true]"), Some(open));
///
/// let lamp = Family::new(Block::new("lamp", [90; 3])).property("lit", ["false", "true"]);
/// blocks.add_family(&lamp.describe(|state| match state.property("lit") {
///     Some("true") => state.with_colour([255, 220, 120]),
///     _ => state,
/// }))?;
/// # Ok::<(), farvox::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Family {
    base: Block,
    properties: Vec<(String, Vec<String>)>,
    steps: Vec<Arc<dyn Fn(Block) -> Block + Send + Sync>>,
}

impl Family {
    /// A family whose only state so far is `base`.
    pub fn new(base: Block) -> Self {
        Self { base, properties: Vec::new(), steps: Vec::new() }
    }

    /// A ready-made family, with the name, the colours and the kind of `base`.
    pub fn of(preset: Preset, base: Block) -> Self {
        let add = |family: Self, (key, values): (_, &[&str])| family.property(key, values);
        let family = preset.properties().into_iter().fold(Self::new(base), add);
        family.describe(move |state| preset.apply(state))
    }

    /// A liquid with the property `level`. At 0 it fills its block, and each step up to 7 is two sixteenths
    /// [lower](Block::with_liquid_height).
    pub fn liquid(base: Block) -> Self {
        let levels = (0..8).map(|level| level.to_string());
        Self::new(base.with_kind(BlockKind::Liquid)).property("level", levels).describe(|state| {
            let level = state.property("level").and_then(|level| level.parse::<u8>().ok());
            state.with_liquid_height(16 - 2 * level.unwrap_or(0).min(7))
        })
    }

    /// Adds a property, or gives one that it has other values.
    pub fn property(
        mut self,
        key: impl Into<String>,
        values: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        let key = key.into();
        self.properties.retain(|(other, _)| *other != key);
        self.properties.push((key, values.into_iter().map(|it| it.as_ref().into()).collect()));
        self
    }

    /// Passes each state through `describe`, which gives it the look, shape and solidity that its
    /// [properties](Block::property) call for. Several of these run in the order of the calls.
    pub fn describe(mut self, describe: impl Fn(Block) -> Block + Send + Sync + 'static) -> Self {
        self.steps.push(Arc::new(describe));
        self
    }

    /// Adds the property `facing`. The block as described so far faces `north` (−Z), and its shape and
    /// colours are turned for `east`, `south` and `west`.
    pub fn facing(self) -> Self {
        self.property("facing", SIDES).describe(|state| {
            let turn = state.property("facing").and_then(Turn::toward).unwrap_or_default();
            state.turned_in_look(turn)
        })
    }

    /// Adds the property `waterlogged`, `false` or `true`, for whether it [stands in](Block::with_liquid) `liquid`.
    pub fn waterlogged(self, liquid: &Block) -> Self {
        let liquid = liquid.clone();
        self.property("waterlogged", FLAG).describe(move |state| {
            let is_wet = state.property("waterlogged") == Some("true");
            if is_wet { state.with_liquid(&liquid) } else { state }
        })
    }

    /// Every state, the default first.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if a property has no value, or there would be over 65,535 states.
    pub fn states(&self) -> Result<Vec<Block>, Error> {
        let counts = self.properties.iter().map(|(_, values)| values.len() as u64);
        let count = counts.fold(1, u64::saturating_mul);
        within("the number of a family's states", count, 1, u16::MAX.into())?;
        let state = |mut number: usize| {
            let mut state = self.base.clone();
            for (key, values) in self.properties.iter().rev() {
                state = state.with_property(key, &values[number % values.len()]);
                number /= values.len();
            }
            self.steps.iter().fold(state, |state, step| step(state))
        };
        Ok((0..count as usize).map(state).collect())
    }
}

impl From<Block> for Family {
    fn from(block: Block) -> Self {
        Self::new(block)
    }
}

impl fmt::Debug for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Family");
        fields.field("name", &self.base.name()).field("properties", &self.properties);
        fields.finish_non_exhaustive()
    }
}
