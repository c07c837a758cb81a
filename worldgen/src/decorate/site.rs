//! A place that may get a structure, as a game's own rules see it.

use std::{cell::RefCell, fmt, sync::Arc};

use farvox::{
    BlockId, Ground, Level, Turn,
    glam::{IVec2, IVec3, ivec3},
};

use super::{Dice, Structure, land::Land, points, scan::Scan, structure::TURNS};

/// A place on dry ground that a [`Scatter`](crate::Scatter) considers.
///
/// Heights are in blocks, and as exact as the level that decides: see [`Scatter`](crate::Scatter).
pub struct Site<'a> {
    pub(super) land: &'a Land,
    pub(super) level: Level,
    pub(super) at: IVec2,
    pub(super) ground: Ground,
    pub(super) slope: f32,
    pub(super) dice: Dice,
    pub(super) last_scan: RefCell<Option<Arc<Scan>>>,
}

impl Site<'_> {
    /// The first block above the ground.
    pub fn position(&self) -> IVec3 {
        ivec3(self.at.x, self.ground.top() << self.level.index(), self.at.y)
    }

    /// The top block of the ground.
    pub fn block(&self) -> BlockId {
        self.ground.block()
    }

    /// The rise for each block along x or z, whichever is steeper.
    pub fn slope(&self) -> f32 {
        self.slope
    }

    /// A number below `count`, which is always the same for this site and `key`.
    pub fn random(&self, key: i32, count: u32) -> u32 {
        self.dice.with(key).below(count)
    }

    /// The ground `offset` blocks away along x and z, with its top in blocks. It looks at voxels, so call it
    /// only for sites that have passed cheaper tests.
    pub fn ground(&self, offset: IVec2) -> Option<Ground> {
        let ground = self.look((self.at + offset) >> self.level.index(), Scan::ground)?;
        let top = ground.top() << self.level.index();
        Some(Ground::new(top, ground.block()).with_dry(ground.is_dry()))
    }

    /// Whether the base has nothing above its ground, such as trees or water, within `radius` blocks of
    /// `offset` along x and z. It looks at voxels too.
    pub fn is_clear(&self, offset: IVec2, radius: u16) -> bool {
        let corner = |by: i32| (self.at + offset + by * i32::from(radius)) >> self.level.index();
        points(corner(-1), corner(1)).all(|column| !self.look(column, Scan::is_covered))
    }

    fn look<T>(&self, column: IVec2, read: impl FnOnce(&Scan, IVec2) -> T) -> T {
        let last = &mut *self.last_scan.borrow_mut();
        last.take_if(|scan| !scan.holds(column));
        read(last.get_or_insert_with(|| self.land.scan(self.level, column)), column)
    }
}

impl fmt::Debug for Site<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Site").field("position", &self.position()).finish_non_exhaustive()
    }
}

/// One structure of a [group](crate::Scatter::groups).
#[derive(Clone, Debug)]
pub struct Part {
    pub(super) structure: Structure,
    pub(super) offset: IVec2,
    /// An index into [`TURNS`].
    pub(super) turn: usize,
}

impl Part {
    /// `structure`, with its anchor `offset` blocks from the site along x and z.
    pub fn new(structure: &Structure, offset: IVec2) -> Self {
        Self { structure: structure.clone(), offset, turn: 0 }
    }

    /// Turns it around its anchor.
    ///
    /// # Panics
    /// `turn` mirrors. Make a structure of the [mirrored patch](farvox::Patch::turned) instead.
    #[must_use]
    pub fn turned(self, turn: Turn) -> Self {
        let turn = TURNS.iter().position(|&it| it == TURNS[self.turn].then(turn));
        Self { turn: turn.expect("a part can be turned, but not mirrored"), ..self }
    }
}
