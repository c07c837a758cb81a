//! What the blocks of the window do to light.

use super::{BRIGHTEST, MARGIN, Row, WIDE, part};
use crate::model::{
    Block, Blocks, Simd,
    voxels::{Mapping, Neighbourhood, VoxelsRef, block_in, planes::ones},
};

/// The sets that a block can be in. The first six are the sides that it closes, by face.
const EMITS: usize = 6;
/// Then comes one for each cost of entering it, from 1 to 14.
const COSTS: usize = EMITS;
const SETS: usize = COSTS + BRIGHTEST;

/// A block that gives light.
pub(super) struct Lamp {
    /// Its x, y and z in the window.
    pub at: [u8; 3],
    pub emission: [u8; 3],
}

#[derive(Default)]
pub(super) struct Medium {
    /// A bit for each set that has a block. Only those have rows.
    present: u32,
    /// The rows of one set after another.
    rows: Vec<Row>,
    pub lamps: Vec<Lamp>,
    /// Scratch: the sets of each entry of each palette.
    values: Vec<u32>,
}

fn sets_of(block: &Block) -> u32 {
    let cost = usize::from(block.opacity().max(1));
    let entered = if cost < BRIGHTEST { 1 << (COSTS + cost) } else { 0 };
    u32::from(block.closed_sides().bits())
        | u32::from(block.emission() != [0; 3]) << EMITS
        | entered
}

impl Medium {
    #[inline(always)]
    fn set(&self, set: usize) -> Option<&[Row; WIDE]> {
        let before = (self.present & ((1 << set) - 1)).count_ones() as usize;
        (self.present >> set & 1 == 1).then(|| &self.rows.as_chunks().0[before])
    }

    /// Each cost from 1 to 14 that a block has, with the blocks that have it.
    #[inline(always)]
    pub fn by_cost(&self) -> impl Iterator<Item = (usize, &[Row; WIDE])> {
        let costs = ones((self.present >> COSTS & !1).into()).map(|cost| cost as usize);
        costs.filter_map(|cost| Some((cost, self.set(COSTS + cost)?)))
    }

    /// By face, the shapes that close that side, if there are any such shapes.
    #[inline(always)]
    pub fn closed(&self) -> Option<[&[Row; WIDE]; 6]> {
        static NONE: [Row; WIDE] = [[0; WIDE]; WIDE];
        (self.present & 0b11_1111 != 0)
            .then(|| [0, 1, 2, 3, 4, 5].map(|n| self.set(n).unwrap_or(&NONE)))
    }

    pub fn read(&mut self, simd: Simd, chunks: &Neighbourhood<'_>, blocks: &Blocks) {
        let all = chunks.as_flattened().as_flattened();
        let mut values = std::mem::take(&mut self.values);
        values.clear();
        values
            .extend(all.iter().flat_map(|it| it.palette).map(|&id| sets_of(blocks.generated(id))));
        self.present = values.iter().fold(0, |all, sets| all | sets);
        debug_assert!(self.present < 1 << SETS);
        for value in &mut values {
            let packed =
                ones(self.present.into()).zip(0..).map(|(set, n)| (*value >> set & 1) << n);
            *value = packed.sum();
        }
        self.rows.clear();
        self.rows.resize(self.present.count_ones() as usize * WIDE, [0; WIDE]);
        let mut rest = &values[..];
        for (n, &chunk) in all.iter().enumerate() {
            let own = rest.split_off(..chunk.palette.len()).expect("each entry has a value");
            if own.iter().any(|&sets| sets != 0) {
                simd.run(
                    #[inline(always)]
                    || self.read_chunk(simd, chunk, own, [n / 9, n % 3, n / 3 % 3]),
                );
            }
        }
        self.values = values;
        self.find_lamps(chunks, blocks);
    }

    /// `place` says which of the three chunks along each axis this is.
    #[inline(always)]
    fn read_chunk(&mut self, simd: Simd, chunk: VoxelsRef<'_>, values: &[u32], place: [usize; 3]) {
        let ([from_x, to_x, rows], [from_y, to_y, _], [from_z, to_z, columns]) =
            (part(place[0]), part(place[1]), part(place[2]));
        let mut mapping = Mapping::new(values, self.present.count_ones() as usize);
        for x in 0..rows {
            for (set, words) in mapping.row(simd, chunk.planes, from_x + x).iter().enumerate() {
                let out = &mut self.rows[set * WIDE + to_x + x][to_z..][..columns];
                for (out, &word) in out.iter_mut().zip(&words.0[from_z..]) {
                    *out |= u64::from(word >> from_y) << to_y;
                }
            }
        }
    }

    fn find_lamps(&mut self, chunks: &Neighbourhood<'_>, blocks: &Blocks) {
        let mut lamps = std::mem::take(&mut self.lamps);
        lamps.clear();
        for (x, row) in self.set(EMITS).into_iter().flatten().enumerate() {
            for (z, y) in (0..WIDE).flat_map(|z| ones(row[z]).map(move |y| (z, y as usize))) {
                let id = block_in(chunks, MARGIN, [x, y, z]);
                lamps.push(Lamp {
                    at: [x as u8, y as u8, z as u8],
                    emission: blocks.generated(id).emission(),
                });
            }
        }
        self.lamps = lamps;
    }
}
