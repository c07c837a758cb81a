//! Spreads one channel of light, a brightness at a time from 15 down.
//!
//! The *front* of a brightness is the blocks that have exactly that. It is the lamps of that brightness, and the
//! unlit blocks that cost c to enter and lie beside the front that is c brighter. That is logic on whole rows, and
//! rows that no front is near are passed over.

use std::{ops::Range, sync::Arc};

use super::{BRIGHTEST, MARGIN, Row, SkyHeights, WIDE, chunk::Channel, medium::Medium, part};
use crate::model::{
    Simd,
    voxels::{
        SIZE,
        planes::{NONE, ones},
    },
};

static DARK: Row = [0; WIDE];
/// The columns that a step along z can enter. The outermost are too far away to matter.
const INNER: Range<usize> = 1..WIDE - 1;

pub(super) struct Flood {
    /// The blocks of all the fronts so far.
    lit: Vec<Row>,
    /// The rows of one front after another. Where every cost is 1, two take turns.
    fronts: Vec<Row>,
    /// By brightness, a bit for each row of its front that has a block. The others hold stale bits.
    occupied: [u64; BRIGHTEST + 1],
    /// By brightness, the places of the lamps.
    lamps: [Vec<[u8; 3]>; BRIGHTEST + 1],
}

impl Default for Flood {
    fn default() -> Self {
        let (lit, fronts) = (vec![DARK; WIDE], vec![DARK; BRIGHTEST * WIDE]);
        Self { lit, fronts, occupied: [0; _], lamps: Default::default() }
    }
}

/// The rows from which light of this brightness can reach the chunk.
fn reach(brightness: usize) -> u64 {
    let margin = brightness - 1;
    u64::MAX >> (WIDE - SIZE - 2 * margin) << (MARGIN - margin)
}

impl Flood {
    pub fn start_dark(&mut self) {
        self.lit.fill(DARK);
        self.occupied = [0; _];
    }

    /// Makes what is under the open sky the first front. `bottom` is the height of the chunk's lowest block.
    pub fn start_from_sky(&mut self, skies: [[&SkyHeights; 3]; 3], bottom: i32) {
        self.occupied = [0; _];
        for (cx, cz) in (0..9).map(|n| (n / 3, n % 3)) {
            let ([from_x, to_x, rows], [from_z, to_z, columns]) = (part(cx), part(cz));
            for x in 0..rows {
                let heights = &skies[cx][cz].0[from_x + x][from_z..];
                for (out, height) in self.lit[to_x + x][to_z..][..columns].iter_mut().zip(heights) {
                    let shaded = height.saturating_sub(bottom - MARGIN as i32).max(0);
                    *out = u64::MAX.unbounded_shl(shaded as u32);
                }
            }
        }
        self.fronts[..WIDE].copy_from_slice(&self.lit);
        let has_sky = |x: usize| u64::from(self.lit[x] != DARK) << x;
        self.occupied[BRIGHTEST] = (0..WIDE).map(has_sky).sum();
    }

    /// Spreads the first front and `lamps`, each a place and a brightness. Gives `None` if the chunk stays dark.
    pub fn run(
        &mut self,
        simd: Simd,
        medium: &Medium,
        lamps: impl IntoIterator<Item = ([u8; 3], u8)>,
    ) -> Option<Arc<Channel>> {
        self.lamps.iter_mut().for_each(Vec::clear);
        lamps.into_iter().for_each(|(at, brightness)| self.lamps[usize::from(brightness)].push(at));
        let kept = medium.by_cost().last().map_or(1, |(highest, _)| highest + 1);
        let first_row = |brightness: usize| (BRIGHTEST - brightness) % kept * WIDE;
        let mut channel = Arc::new([NONE; 4]);
        let (planes, mut is_lit) = (Arc::make_mut(&mut channel), false);
        simd.run(
            #[inline(always)]
            || {
                for brightness in (1..=BRIGHTEST).rev() {
                    self.spread(medium, brightness, first_row);
                    self.add_lamps(brightness, first_row(brightness));
                    is_lit |= self.record(brightness, first_row(brightness), planes);
                }
            },
        );
        is_lit.then_some(channel)
    }

    /// Makes the front of `brightness` from the brighter ones.
    #[inline(always)]
    fn spread(&mut self, medium: &Medium, brightness: usize, first_row: impl Fn(usize) -> usize) {
        let closed = medium.closed();
        for (cost, entered) in medium.by_cost().filter(|(cost, _)| brightness + cost <= BRIGHTEST) {
            let (occupied, from) = (self.occupied[brightness + cost], first_row(brightness + cost));
            let rows = (occupied << 1 | occupied | occupied >> 1) & reach(brightness);
            for x in ones(rows).map(|x| x as usize) {
                let row =
                    |x: usize| if occupied >> x & 1 == 1 { &self.fronts[from + x] } else { &DARK };
                let mut new = match &closed {
                    Some(closed) => beside_open_sides([row(x - 1), row(x), row(x + 1)], closed, x),
                    None => beside([row(x - 1), row(x), row(x + 1)]),
                };
                let (lit, entered, mut any) = (&mut self.lit[x], &entered[x], 0);
                for z in 0..WIDE {
                    new[z] &= entered[z] & !lit[z];
                    lit[z] |= new[z];
                    any |= new[z];
                }
                if any != 0 {
                    let front = self.front_row(brightness, first_row(brightness), x);
                    (0..WIDE).for_each(|z| front[z] |= new[z]);
                }
            }
        }
    }

    /// A row of a front, to add blocks to.
    #[inline(always)]
    fn front_row(&mut self, brightness: usize, first_row: usize, x: usize) -> &mut Row {
        if self.occupied[brightness] >> x & 1 == 0 {
            self.occupied[brightness] |= 1 << x;
            self.fronts[first_row + x] = DARK;
        }
        &mut self.fronts[first_row + x]
    }

    #[inline(always)]
    fn add_lamps(&mut self, brightness: usize, first_row: usize) {
        for n in 0..self.lamps[brightness].len() {
            let [x, y, z] = self.lamps[brightness][n];
            let (x, z) = (usize::from(x), usize::from(z));
            let unlit = 1 << y & !self.lit[x][z];
            self.lit[x][z] |= unlit;
            self.front_row(brightness, first_row, x)[z] |= unlit;
        }
    }

    /// Writes `brightness` to the chunk's blocks that are in its front, and says whether there are any.
    #[inline(always)]
    fn record(&self, brightness: usize, first_row: usize, planes: &mut Channel) -> bool {
        let mut any = 0;
        for x in ones(self.occupied[brightness] & reach(1)).map(|x| x as usize) {
            let front = &self.fronts[first_row + x][MARGIN..][..SIZE];
            for bit in ones(brightness as u64) {
                for (out, word) in planes[bit as usize][x - MARGIN].iter_mut().zip(front) {
                    *out |= (word >> MARGIN) as u32;
                    any |= *out;
                }
            }
        }
        any != 0
    }
}

/// The blocks of a row that are beside a front, given that row of the front and the two next to it.
#[inline(always)]
fn beside([before, own, after]: [&Row; 3]) -> Row {
    let mut row = DARK;
    for z in INNER {
        row[z] = before[z] | after[z] | own[z] << 1 | own[z] >> 1 | own[z - 1] | own[z + 1];
    }
    row
}

/// The same for row `x`, through sides that neither of the two blocks has `closed`.
#[inline(always)]
fn beside_open_sides([before, own, after]: [&Row; 3], closed: &[&[Row; WIDE]; 6], x: usize) -> Row {
    let [west, east, down, up, north, south] = *closed;
    let mut row = DARK;
    for z in INNER {
        row[z] = before[z] & !(east[x - 1][z] | west[x][z])
            | after[z] & !(west[x + 1][z] | east[x][z])
            | (own[z] & !up[x][z]) << 1 & !down[x][z]
            | (own[z] & !down[x][z]) >> 1 & !up[x][z]
            | own[z - 1] & !(south[x][z - 1] | north[x][z])
            | own[z + 1] & !(north[x][z + 1] | south[x][z]);
    }
    row
}
