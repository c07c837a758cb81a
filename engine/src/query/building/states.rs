//! Reads the properties of a state, and finds the state with other values in a table that may lack it.

use glam::DVec3;

use crate::model::{Block, BlockId, Blocks, Face, Preset, Turn};

/// Keys and the values that they should have, the most important first.
pub(super) type Wanted<'a> = [(&'a str, &'a str)];

/// Clockwise from above.
pub(super) const SIDES: [Face; 4] = [Face::NegZ, Face::PosX, Face::PosZ, Face::NegX];

pub(super) fn flag(value: bool) -> &'static str {
    if value { "true" } else { "false" }
}

/// A face as a direction of the compass.
pub(super) trait Side {
    fn word(self) -> &'static str;
    /// The side to the left of one who looks toward this one.
    fn left(self) -> Face;
}

impl Side for Face {
    fn word(self) -> &'static str {
        ["west", "east", "down", "up", "north", "south"][self.index()]
    }

    fn left(self) -> Face {
        Turn::LEFT.face(self)
    }
}

/// The one of `faces` that `look` points most toward.
pub(super) fn toward(look: DVec3, faces: &[Face]) -> Face {
    let along = |face: Face| face.normal().as_dvec3().dot(look);
    faces.iter().fold(Face::NegZ, |best, &face| if along(face) > along(best) { face } else { best })
}

#[derive(Clone, Copy)]
pub(super) struct State<'a> {
    pub id: BlockId,
    pub block: &'a Block,
    pub table: &'a Blocks,
}

impl<'a> State<'a> {
    pub fn new(table: &'a Blocks, id: BlockId) -> Option<Self> {
        Some(Self { id, block: table.get(id)?, table })
    }

    pub fn preset(self) -> Option<Preset> {
        self.block.preset()
    }

    /// It is empty if there is no such property.
    pub fn value(self, key: &str) -> &'a str {
        self.block.property(key).unwrap_or_default()
    }

    /// North, unless it faces another of the four sides.
    pub fn facing(self) -> Face {
        SIDES.into_iter().find(|side| side.word() == self.value("facing")).unwrap_or(Face::NegZ)
    }

    /// Whether the two are of one family.
    pub fn is_like(self, other: Self) -> bool {
        self.block.name() == other.block.name()
    }

    pub fn family(self) -> impl Iterator<Item = Self> {
        self.table.states(self.block.name()).map(move |(id, block)| Self { id, block, ..self })
    }

    /// The state that has most of what is `wanted`, and among those the one most like this.
    pub fn nearest(self, wanted: &Wanted<'_>) -> Self {
        self.best(wanted, false)
    }

    /// The same among the states that differ in nothing else.
    pub fn adjusted(self, wanted: &Wanted<'_>) -> Self {
        self.best(wanted, true)
    }

    /// The nearest state, if it has every wanted value whose key the family has.
    pub fn with(self, wanted: &Wanted<'_>) -> Option<Self> {
        Some(self.nearest(wanted)).filter(|found| found.misses(wanted) == 0)
    }

    /// A bit for each wanted value that it has another for; the first is the highest.
    fn misses(self, wanted: &Wanted<'_>) -> u32 {
        let differs = |(key, value)| self.block.property(key).is_some_and(|own| own != value);
        wanted.iter().fold(0, |bits, &pair| bits << 1 | u32::from(differs(pair)))
    }

    fn best(self, wanted: &Wanted<'_>, keeps_the_rest: bool) -> Self {
        if self.misses(wanted) == 0 {
            return self;
        }
        let other_changes = |state: &Self| {
            let is_free = |key| wanted.iter().any(|pair| pair.0 == key);
            let own = self.block.properties();
            own.filter(|&(key, value)| !is_free(key) && state.value(key) != value).count()
        };
        let rank = |state: &Self| {
            let is_tinted_otherwise = state.block.tint() != self.block.tint();
            (state.misses(wanted), other_changes(state), is_tinted_otherwise, state.id != self.id)
        };
        // A state that lacks one of the keys would seem to miss nothing.
        let has_keys = |it: &Self| it.block.properties().len() >= self.block.properties().len();
        let states = self.family().filter(has_keys);
        let states = states.filter(|state| !keeps_the_rest || other_changes(state) == 0);
        states.min_by_key(rank).unwrap_or(self)
    }
}
