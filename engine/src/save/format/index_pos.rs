//! Positions in the index, which is one tree for each level with 8×8×8 slots to a page.

use std::fmt;
use std::hash::{Hash, Hasher};

use glam::{IVec3, UVec3};

use crate::model::{Level, NodePos};

/// Added to a node's coordinates. It puts the origin in the middle of a page on every tier, so a
/// small world has one page on each.
const BIAS: i32 = 0o444_444_444;

/// A box of nodes, with both corners inside it. It is empty if they are the wrong way round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub min: IVec3,
    pub max: IVec3,
}

impl Extent {
    /// Every node that the index can hold.
    pub const ALL: Self = Self {
        min: IVec3::splat(-BIAS),
        max: IVec3::splat((1 << (3 * IndexPos::ROOT)) - 1 - BIAS),
    };
    pub const EMPTY: Self = Self { min: IVec3::MAX, max: IVec3::MIN };

    pub fn of(coords: IVec3) -> Self {
        Self { min: coords, max: coords }
    }

    /// The nodes from `min` up to, and not with, `end`.
    pub fn until(min: IVec3, end: IVec3) -> Self {
        Self { min, max: end.saturating_sub(IVec3::ONE) }
    }

    pub fn is_empty(self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    pub fn contains(self, coords: IVec3) -> bool {
        !self.intersection(Self::of(coords)).is_empty()
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

impl Default for Extent {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// A record (tier 0) or a page (tiers 1 to 9). One of tier n is 8ⁿ nodes wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndexPos {
    coords: UVec3,
    level: Level,
    tier: u8,
}

impl IndexPos {
    pub const ROOT: u8 = 9;
    pub const SLOTS: u16 = 512;

    pub fn root(level: Level) -> Self {
        Self { coords: UVec3::ZERO, level, tier: Self::ROOT }
    }

    /// The position of a node within [`Extent::ALL`].
    pub fn of(node: NodePos) -> Self {
        debug_assert!(Extent::ALL.contains(node.coords()));
        Self { coords: (node.coords() + BIAS).as_uvec3(), level: node.level(), tier: 0 }
    }

    /// A few pages, as small as may be, that cover a part of [`Extent::ALL`] which is not empty.
    pub fn covering(level: Level, extent: Extent) -> impl Iterator<Item = Self> {
        let span = (extent.max - extent.min).max_element() as u32;
        let tier = ((span / 4).max(1).ilog(8) as u8 + 1).min(Self::ROOT);
        let [min, max] = [extent.min, extent.max].map(|at| (at + BIAS).as_uvec3() >> (3 * tier));
        let mut next = Some(min);
        std::iter::from_fn(move || {
            let coords = next?;
            next = match <[bool; 3]>::from(coords.cmplt(max)) {
                [_, true, _] => Some(coords + UVec3::Y),
                [_, _, true] => Some(UVec3::new(coords.x, min.y, coords.z + 1)),
                [true, _, _] => Some(UVec3::new(coords.x + 1, min.y, min.z)),
                _ => None,
            };
            Some(Self { coords, level, tier })
        })
    }

    pub fn level(self) -> Level {
        self.level
    }

    pub fn tier(self) -> u8 {
        self.tier
    }

    /// The node, if this is the position of a record.
    pub fn node(self) -> Option<NodePos> {
        (self.tier == 0).then(|| NodePos::new(self.level, self.extent().min))
    }

    pub fn extent(self) -> Extent {
        let min = (self.coords << (3 * self.tier)).as_ivec3() - BIAS;
        Extent { min, max: min + ((1 << (3 * self.tier)) - 1) }
    }

    /// The page that lists this position, and in which slot.
    pub fn parent(self) -> Option<(Self, u16)> {
        let UVec3 { x, y, z } = self.coords & 7;
        let parent = Self { coords: self.coords >> 3, tier: self.tier + 1, ..self };
        (self.tier < Self::ROOT).then_some((parent, (x << 6 | z << 3 | y) as u16))
    }

    pub fn child(self, slot: u16) -> Self {
        let slot = u32::from(slot);
        let coords = self.coords << 3 | UVec3::new(slot >> 6, slot & 7, slot >> 3 & 7);
        Self { coords, tier: self.tier - 1, ..self }
    }

    /// The storage key. It is the path from the root, so a page's key is a prefix of every key
    /// under it.
    pub fn key(self) -> Vec<u8> {
        let Some((parent, slot)) = self.parent() else { return vec![b'n', self.level.index()] };
        let mut key = parent.key();
        key.extend(slot.to_be_bytes());
        key
    }
}

impl Hash for IndexPos {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let rest = u32::from(self.level.index()) << 8 | u32::from(self.tier);
        state.write_u128(bytemuck::cast(self.coords.extend(rest)));
    }
}

impl fmt::Display for IndexPos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (level, Extent { min, max }) = (self.level.index(), self.extent());
        let [min, max] = [min, max].map(|at| format!("{},{},{}", at.x, at.y, at.z));
        match self.node() {
            Some(node) => write!(f, "the record of {node}"),
            None => write!(f, "the index page for nodes {min} to {max} of level {level}"),
        }
    }
}
