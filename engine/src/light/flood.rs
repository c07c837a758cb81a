//! Spreads one channel of light, a brightness at a time from 15 down.
//!
//! The *front* of a brightness is the voxels that have exactly that. It is the lamps of that brightness, and the
//! unlit voxels that cost c to enter and lie beside the front that is c brighter. That is logic on *strips* of eight
//! columns. Only a strip that has an unlit voxel and is near a front is visited.

use bytemuck::zeroed_box;

use super::{
    BRIGHTEST, FIRST, Field, MARGIN, Overhead, WIDE,
    medium::{Lamp, Medium},
    node::Channel,
    part,
};
use crate::model::{
    simd::one_turn_at_a_time,
    voxels::{PADDED, planes::ones},
};

const STRIP: usize = 8;
const STRIPS: usize = WIDE / STRIP;

type Strip = [u64; STRIP];
/// Some strips: bit x of word n is the one that starts at z = 8n.
type StripSet = [u64; STRIPS];

struct Front {
    voxels: Box<Field>,
    /// All the other strips are empty.
    occupied: StripSet,
}

#[derive(Default)]
pub(super) struct Flood {
    /// They take turns. Where every cost is 1, there are two.
    fronts: Vec<Front>,
    /// By brightness, the places of the lamps.
    lamps: [Vec<[u8; 3]>; BRIGHTEST + 1],
    state: State,
}

struct State {
    /// The voxels that light can enter and that no front has had, and the strips that may have any.
    unlit: Box<Field>,
    pending: StripSet,
    result: Box<Channel>,
}

impl Default for State {
    fn default() -> Self {
        Self { unlit: zeroed_box(), pending: [0; _], result: zeroed_box() }
    }
}

/// The coordinates, on any axis, from which light of this brightness can reach the padded node.
#[inline(always)]
fn reach(brightness: usize) -> u64 {
    let margin = brightness - 1;
    u64::MAX >> (WIDE - PADDED - 2 * margin) << (FIRST - margin)
}

#[inline(always)]
fn load(field: &Field, index: usize) -> Strip {
    *field.0[index..].first_chunk().expect("a strip lies in its field")
}

#[inline(always)]
fn store(field: &mut Field, index: usize, strip: Strip) {
    field.0[index..][..STRIP].copy_from_slice(&strip);
}

#[inline(always)]
fn any(strip: &Strip) -> u64 {
    u64::from(strip.iter().fold(0, |any, word| any | word) != 0)
}

impl Front {
    #[inline(always)]
    fn clear(&mut self) {
        for (n, rows) in std::mem::take(&mut self.occupied).into_iter().enumerate() {
            ones(rows).for_each(|x| store(&mut self.voxels, x as usize * WIDE + n * STRIP, [0; _]));
        }
    }
}

impl Flood {
    fn make_fronts(&mut self, medium: &Medium) {
        let count = medium.by_cost().last().map_or(1, |(highest, _)| highest + 1);
        self.fronts.resize_with(count, || Front { voxels: zeroed_box(), occupied: [0; _] });
        self.lamps.iter_mut().for_each(Vec::clear);
    }

    /// The light of the lamps in one colour, unless none is near enough.
    #[inline(always)]
    pub fn lamplight(&mut self, medium: &Medium, colour: usize) -> Option<&Channel> {
        self.make_fronts(medium);
        for &Lamp { at, emission } in &medium.lamps {
            let away = |n: u8| n.abs_diff(n.clamp(FIRST as u8, (FIRST + PADDED - 1) as u8));
            if away(at[0]) + away(at[1]) + away(at[2]) < emission[colour] {
                self.lamps[usize::from(emission[colour])].push(at);
            }
        }
        let brightest = self.lamps.iter().rposition(|lamps| !lamps.is_empty())?;
        self.fronts.iter_mut().for_each(Front::clear);
        let State { unlit, pending, result } = &mut self.state;
        bytemuck::write_zeroes(&mut **result);
        unlit.0 = medium.open().0;
        *pending = [!0; _];
        Some(self.run(medium, brightest))
    }

    /// The light of the sky, unless none is near.
    #[inline(always)]
    pub fn skylight(&mut self, medium: &Medium, overhead: &Overhead) -> Option<&Channel> {
        let ([clear, floors], open) = (medium.clear()?, medium.open());
        self.make_fronts(medium);
        self.fronts[1..].iter_mut().for_each(Front::clear);
        let (front, state) = (&mut self.fronts[0], &mut self.state);
        let (mut occupied, mut pending) = ([0; STRIPS], [0; STRIPS]);
        for (column, [north, middle, south]) in overhead.iter().enumerate() {
            let [from, to, rows] = part(column);
            for (own, x) in (from..from + rows).zip(to..WIDE) {
                let covered = u64::from(north.0[own]) >> MARGIN
                    | u64::from(middle.0[own]) << MARGIN
                    | u64::from(south.0[own]) << (WIDE - MARGIN);
                for n in 0..STRIPS {
                    one_turn_at_a_time();
                    let index = x * WIDE + n * STRIP;
                    let (clear, floors, open) =
                        (load(clear, index), load(floors, index), load(open, index));
                    let (mut sky, mut unlit) = ([0; STRIP], [0; STRIP]);
                    for z in 0..STRIP {
                        let shaded = !clear[z] | floors[z] >> 1 | covered >> (n * STRIP + z) << 63;
                        sky[z] = !(u64::MAX >> (shaded | 1).leading_zeros());
                        unlit[z] = open[z] & !sky[z] & reach(BRIGHTEST - 1);
                    }
                    store(&mut front.voxels, index, sky);
                    store(&mut state.unlit, index, unlit);
                    occupied[n] |= any(&sky) << x;
                    pending[n] |= any(&unlit) << x;
                }
            }
        }
        (front.occupied, state.pending) = (occupied, pending);
        if occupied == [0; STRIPS] {
            return None;
        }
        state.result.start_from(&front.voxels);
        Some(self.run(medium, BRIGHTEST - 1))
    }

    /// Makes the fronts from that of `brightest` down.
    #[inline(always)]
    fn run(&mut self, medium: &Medium, brightest: usize) -> &Channel {
        let (count, closed) = (self.fronts.len(), medium.closed());
        // If the compiler knows that the strips a step along z overlap, it builds them with many shuffles.
        let step = std::hint::black_box(1) & 1;
        for brightness in (1..=brightest).rev() {
            let turn = (BRIGHTEST - brightness) % count;
            self.fronts[turn].clear();
            for (cost, entered) in medium.by_cost().filter(|it| brightness + it.0 <= BRIGHTEST) {
                let turns = [(turn + count - cost) % count, turn];
                let [from, to] = self.fronts.get_disjoint_mut(turns).expect("no cost is 0");
                match &closed {
                    Some(closed) => self.state.spread(
                        from,
                        to,
                        entered,
                        brightness,
                        #[inline(always)]
                        |front, index| beside_open_sides(front, index, step, closed),
                    ),
                    None => self.state.spread(
                        from,
                        to,
                        entered,
                        brightness,
                        #[inline(always)]
                        |front, index| beside(front, index, step),
                    ),
                }
            }
            for &at in &self.lamps[brightness] {
                self.state.add_lamp(&mut self.fronts[turn], medium, at, brightness);
            }
        }
        &self.state.result
    }
}

impl State {
    /// Adds to the front `to` the unlit voxels among `entered` that are beside the front `from`.
    #[inline(always)]
    fn spread(
        &mut self,
        from: &Front,
        to: &mut Front,
        entered: &Field,
        brightness: usize,
        beside: impl Fn(&Field, usize) -> Strip,
    ) {
        let reach = reach(brightness);
        for n in (0..STRIPS).filter(|n| (reach >> (n * STRIP)) as u8 != 0) {
            let (own, occupied) = (from.occupied[n], |n| *from.occupied.get(n).unwrap_or(&0));
            let near = own << 1 | own | own >> 1 | occupied(n.wrapping_sub(1)) | occupied(n + 1);
            let mut reached = 0;
            for x in ones(near & self.pending[n] & reach).map(|x| (x as usize).clamp(2, WIDE - 3)) {
                let index = x * WIDE + n * STRIP;
                let (mut new, entered) = (beside(&from.voxels, index), load(entered, index));
                let (mut unlit, mut front) = (load(&self.unlit, index), load(&to.voxels, index));
                for z in 0..STRIP {
                    unlit[z] &= reach;
                    new[z] &= entered[z] & unlit[z];
                    unlit[z] ^= new[z];
                    front[z] |= new[z];
                }
                store(&mut self.unlit, index, unlit);
                store(&mut to.voxels, index, front);
                reached |= any(&new) << x;
            }
            to.occupied[n] |= reached;
            for x in ones(reached) {
                let unlit = load(&self.unlit, x as usize * WIDE + n * STRIP);
                self.pending[n] ^= (any(&unlit) ^ 1) << x;
            }
            for x in ones(reached & self::reach(1)).map(|x| x as usize) {
                let index = x * WIDE + n * STRIP;
                self.result.add(x, n * STRIP, &load(&to.voxels, index), brightness);
            }
        }
    }

    #[inline(always)]
    fn add_lamp(&mut self, front: &mut Front, medium: &Medium, at: [u8; 3], brightness: usize) {
        let [x, y, z] = at.map(usize::from);
        let (index, mut strip) = (x * WIDE + z, [0; STRIP]);
        // On a coarse level two lamps can be in one place, and the first has made it brighter.
        let is_dark = match medium.lets_in(at) {
            true => self.unlit.0[index] >> y & 1 == 1,
            false => !self.result.is_lit(at),
        };
        if is_dark {
            self.unlit.0[index] &= !(1 << y);
            front.voxels.0[index] |= 1 << y;
            front.occupied[z / STRIP] |= 1 << x;
            if reach(1) >> x & 1 == 1 {
                strip[z % STRIP] = 1 << y;
                self.result.add(x, z / STRIP * STRIP, &strip, brightness);
            }
        }
    }
}

/// The voxels of a strip that are beside a front. A step along z that leaves the window enters the next row, too
/// far from the node to matter.
#[inline(always)]
fn beside(front: &Field, index: usize, step: usize) -> Strip {
    let (west, east) = (load(front, index - WIDE), load(front, index + WIDE));
    let (north, own, south) =
        (load(front, index - step), load(front, index), load(front, index + step));
    let mut strip = [0; STRIP];
    for z in 0..STRIP {
        strip[z] = west[z] | east[z] | north[z] | south[z] | own[z] << 1 | own[z] >> 1;
    }
    strip
}

/// The same, through sides that neither of the two voxels has `closed`.
#[inline(always)]
fn beside_open_sides(front: &Field, index: usize, step: usize, closed: &[&Field; 6]) -> Strip {
    let [west, east, down, up, north, south] = *closed;
    let (own, up, down) = (load(front, index), load(up, index), load(down, index));
    let mut strip = [0; STRIP];
    for z in 0..STRIP {
        strip[z] = (own[z] & !up[z]) << 1 & !down[z] | (own[z] & !down[z]) >> 1 & !up[z];
    }
    for (from, leaves_by, enters_by) in [
        (index - WIDE, east, west),
        (index + WIDE, west, east),
        (index - step, south, north),
        (index + step, north, south),
    ] {
        let (front, left, entered) =
            (load(front, from), load(leaves_by, from), load(enters_by, index));
        for z in 0..STRIP {
            strip[z] |= front[z] & !(left[z] | entered[z]);
        }
    }
    strip
}
