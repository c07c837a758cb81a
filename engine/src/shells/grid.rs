//! A wrap-around array of vertical columns of shells.
//!
//! A column that leaves range on one side hands its storage to the one that enters on the other, so
//! moving the box touches only the shells that change.

use glam::{IVec2, IVec3, Vec3Swizzles};

use super::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Head {
    at: IVec2,
    bottom: i32,
    len: u16,
    /// Whether any shell of the column may still want a job.
    open: bool,
}

const VACANT: Head = Head { at: IVec2::MAX, bottom: 0, len: 0, open: false };

/// The storage of one column.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seat(u32);

/// The storage of one shell, until its column moves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Berth(usize);

pub(crate) struct Grid<S> {
    width: u32,
    /// 2^64 ÷ `width`, rounded up: a remainder then costs two multiplications.
    reciprocal: u64,
    height: usize,
    heads: Vec<Head>,
    shells: Vec<S>,
    /// Where the columns are, or are being moved to.
    span: Span,
    open: usize,
}

/// The shells of one column, bottom first.
pub(crate) struct Column<'a, S> {
    pub bottom: i32,
    pub shells: &'a [S],
}

impl<'a, S> Column<'a, S> {
    #[inline]
    pub fn get(&self, y: i32) -> Option<&'a S> {
        self.shells.get(y.wrapping_sub(self.bottom) as u32 as usize)
    }
}

impl<S: Copy + Default> Grid<S> {
    /// An empty grid with room for a span of `size`, which is as wide along z as along x.
    pub fn new(size: IVec3) -> Self {
        let (width, height) = (size.x as u32, size.y as usize);
        let columns = (width * width) as usize;
        Self {
            width,
            reciprocal: u64::MAX / u64::from(width) + 1,
            height,
            heads: vec![VACANT; columns],
            shells: vec![S::default(); columns * height],
            span: Span::default(),
            open: 0,
        }
    }

    #[inline]
    fn wrap(&self, coordinate: i32) -> u32 {
        let fraction = self.reciprocal.wrapping_mul(u64::from(coordinate as u32 ^ 1 << 31));
        ((u128::from(fraction) * u128::from(self.width)) >> 64) as u32
    }

    /// The storage of the column at `at`, if that column is there.
    #[inline]
    pub fn seat(&self, at: IVec2) -> Option<Seat> {
        let index = self.wrap(at.x) * self.width + self.wrap(at.y);
        (self.heads[index as usize].at == at).then_some(Seat(index))
    }

    #[inline]
    pub fn column(&self, seat: Seat) -> Column<'_, S> {
        let Head { bottom, len, .. } = self.heads[seat.0 as usize];
        Column { bottom, shells: &self.shells[seat.0 as usize * self.height..][..len.into()] }
    }

    /// The column at `at`; an empty one if it is not there.
    #[inline]
    pub fn column_at(&self, at: IVec2) -> Column<'_, S> {
        self.seat(at).map_or(Column { bottom: 0, shells: &[] }, |seat| self.column(seat))
    }

    #[inline]
    fn berth(&self, at: IVec3) -> Option<Berth> {
        let seat = self.seat(at.xz())?.0 as usize;
        let row = at.y.wrapping_sub(self.heads[seat].bottom) as u32 as usize;
        (row < self.heads[seat].len.into()).then(|| Berth(seat * self.height + row))
    }

    #[inline]
    pub fn get(&self, at: IVec3) -> Option<&S> {
        self.berth(at).map(|berth| &self[berth])
    }

    #[inline]
    pub fn get_mut(&mut self, at: IVec3) -> Option<&mut S> {
        self.berth(at).map(|berth| &mut self[berth])
    }

    /// Where the shells of the 2×2×2 cells from `min` on are stored, if all are there. Bits 0, 1 and
    /// 2 of a place in the array are its offsets along x, y and z.
    #[inline]
    pub fn family(&self, min: IVec3) -> Option<[Berth; 8]> {
        let mut family = [Berth(0); 8];
        for (n, offset) in [(5, [1, 0, 1]), (4, [0, 0, 1]), (1, [1, 0, 0]), (0, [0, 0, 0])] {
            // Ranges hold whole families, so the cell above one is there if that one is.
            let Berth(lower) = self.berth(min + IVec3::from(offset))?;
            (family[n], family[n + 2]) = (Berth(lower), Berth(lower + 1));
        }
        Some(family)
    }

    /// The cells that a column holds now.
    pub fn cells(&self, seat: Seat) -> Span {
        let Head { at, bottom, len, .. } = self.heads[seat.0 as usize];
        let min = IVec3::new(at.x, bottom, at.y);
        if len == 0 {
            Span::default()
        } else {
            Span { min, max: min + IVec3::new(1, len.into(), 1) }
        }
    }

    pub fn seats(&self) -> impl Iterator<Item = Seat> + use<S> {
        (0..self.heads.len() as u32).map(Seat)
    }

    /// Every shell and its position.
    pub fn iter(&self) -> impl Iterator<Item = (IVec3, &S)> {
        self.seats().flat_map(|seat| self.cells(seat).cells().zip(self.column(seat).shells))
    }

    /// The column at `at`, if it is there and may have shells that want a job.
    #[inline]
    pub fn open_seat(&self, at: IVec2) -> Option<Seat> {
        if self.open == 0 {
            return None;
        }
        self.seat(at).filter(|seat| self.heads[seat.0 as usize].open)
    }

    pub fn set_open(&mut self, seat: Seat, open: bool) {
        let was = std::mem::replace(&mut self.heads[seat.0 as usize].open, open);
        self.open = self.open + usize::from(open) - usize::from(was);
    }

    pub fn has_open(&self) -> bool {
        self.open > 0
    }

    /// Aims the grid at `span`, and lists the columns that have to be [moved](Self::move_column).
    /// `moves` is the list from the last call, which need not have been finished.
    pub fn aim(&mut self, span: Span, moves: &mut Vec<Seat>) {
        let unchanged = std::mem::replace(&mut self.span, span) == span;
        let misplaced =
            |&seat: &Seat| Head { open: false, ..self.heads[seat.0 as usize] } != self.target(seat);
        if unchanged {
            moves.retain(misplaced);
        } else {
            moves.clear();
            moves.extend(self.seats().filter(misplaced));
        }
    }

    #[inline]
    fn target(&self, seat: Seat) -> Head {
        let unwrap = |place: u32, min: i32| {
            let ahead = place as i32 - self.wrap(min) as i32;
            min + if ahead < 0 { ahead + self.width as i32 } else { ahead }
        };
        let Span { min, max } = self.span;
        let at = IVec2::new(unwrap(seat.0 / self.width, min.x), unwrap(seat.0 % self.width, min.z));
        if at.cmplt(max.xz()).all() {
            Head { at, bottom: min.y, len: (max.y - min.y) as u16, open: false }
        } else {
            VACANT
        }
    }

    /// The shells that moving this column will remove.
    #[inline]
    pub fn leaving(&self, seat: Seat) -> impl Iterator<Item = IVec3> + use<S> {
        let Head { at, bottom, len, .. } = self.heads[seat.0 as usize];
        self.span.beyond(at, bottom..bottom + i32::from(len))
    }

    /// Moves one column to where the grid is aimed. The shells that enter are empty.
    pub fn move_column(&mut self, seat: Seat) {
        let (old, new) = (self.heads[seat.0 as usize], self.target(seat));
        let shells = &mut self.shells[seat.0 as usize * self.height..][..self.height];
        let bottom = old.bottom.max(new.bottom);
        let top = (old.bottom + i32::from(old.len)).min(new.bottom + i32::from(new.len));
        if old.at == new.at && bottom < top {
            let (from, to) = ((bottom - old.bottom) as usize, (bottom - new.bottom) as usize);
            let kept = (top - bottom) as usize;
            shells.copy_within(from..from + kept, to);
            shells[..to].fill(S::default());
            shells[to + kept..].fill(S::default());
        } else {
            shells.fill(S::default());
        }
        self.heads[seat.0 as usize] = Head { open: old.open, ..new };
        self.set_open(seat, new.len > 0);
    }
}

impl<S> std::ops::Index<Berth> for Grid<S> {
    type Output = S;

    #[inline]
    fn index(&self, berth: Berth) -> &S {
        &self.shells[berth.0]
    }
}

impl<S> std::ops::IndexMut<Berth> for Grid<S> {
    #[inline]
    fn index_mut(&mut self, berth: Berth) -> &mut S {
        &mut self.shells[berth.0]
    }
}
