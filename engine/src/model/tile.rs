//! The unit in which a server lists its records for a client.

use glam::{IVec2, IVec3, Vec3Swizzles};

use super::{Level, NODE_SIZE, NodePos, WORLD_LIMIT};

/// 8 × 8 columns of the nodes of one level, at every height.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tile {
    level: Level,
    at: IVec2,
}

impl Tile {
    pub(crate) const SIDE: i32 = 8;
    pub(crate) const COLUMNS: usize = 64;

    /// The tile at `at`, which counts tiles. `None` if no viewer can have it in range.
    pub fn new(level: Level, at: IVec2) -> Option<Self> {
        let reach = Self::reach(level) / Self::SIDE;
        (at == at.clamp(IVec2::splat(-reach), IVec2::splat(reach))).then_some(Self { level, at })
    }

    /// The tile that holds `node`.
    pub fn of(node: NodePos) -> Self {
        Self { level: node.level(), at: node.coords().xz().div_euclid(IVec2::splat(Self::SIDE)) }
    }

    /// The node at `coords`. `None` if no viewer can have it in range.
    pub fn node(level: Level, coords: IVec3) -> Option<NodePos> {
        let reach = IVec3::splat(Self::reach(level));
        (coords == coords.clamp(-reach, reach)).then(|| NodePos::new(level, coords))
    }

    /// The world, and the widest range around a viewer at its edge, in nodes.
    pub(crate) fn reach(level: Level) -> i32 {
        ((WORLD_LIMIT / NODE_SIZE) >> level.index()) + 128
    }

    /// The level of its nodes.
    pub fn level(self) -> Level {
        self.level
    }

    /// Its x and z, in tiles.
    pub fn at(self) -> IVec2 {
        self.at
    }

    /// The x and z of its first column, in nodes.
    pub(crate) fn min(self) -> IVec2 {
        self.at * Self::SIDE
    }

    /// The tiles that hold the columns from `min` to `max`, both included.
    pub(crate) fn covering(level: Level, min: IVec2, max: IVec2) -> impl Iterator<Item = Self> {
        let [min, max] = [min, max].map(|at| at.div_euclid(IVec2::splat(Self::SIDE)));
        let row = move |x| (min.y..=max.y).map(move |z| Self { level, at: IVec2::new(x, z) });
        (min.x..=max.x).flat_map(row)
    }

    /// The number of a column in its tile, with z running fastest.
    pub(crate) fn index_of(column: IVec2) -> u8 {
        let local = column & (Self::SIDE - 1);
        (local.x * Self::SIDE + local.y) as u8
    }

    /// The node at the height `y` of the column with this number.
    pub(crate) fn node_at(self, index: u8, y: i32) -> NodePos {
        let at =
            self.min() + IVec2::new(i32::from(index) / Self::SIDE, i32::from(index) % Self::SIDE);
        NodePos::new(self.level, IVec3::new(at.x, y, at.y))
    }
}
