//! A square of samples, packed so that any one is read without unpacking the others.
//! `docs/world-format.md` has the layout.

use std::ops::{Deref, Range};

use super::data::{HEIGHTS, are_heights};
use super::raster::Raster;
use crate::math::{pick, round};

/// The samples along a side of a page. Those at the eastern and southern edges have fewer.
pub(super) const SIDE: usize = 256;
/// The samples along a side of a cell.
const CELL: usize = 8;
/// The bytes that describe a cell.
const CELL_HEADER: usize = 3;
/// Zeros after the last cell, so that any sample is read as part of a whole `u32`.
const PADDING: usize = 4;
/// Stands for a void among whole metres. A saved page has none.
const VOID: i32 = i16::MIN as i32;

// The first byte of a page.
const WHOLE: u8 = 2;
const FLOATS: u8 = 4;

/// Columns and rows.
pub(super) type Window = [Range<usize>; 2];

#[derive(PartialEq)]
pub(super) struct Page {
    bytes: Vec<u8>,
    columns: usize,
    /// Empty if the samples are floats.
    cells: Vec<Cell>,
}

/// Whole metres, each as its rise above the lowest.
#[derive(Clone, Copy, PartialEq)]
struct Cell {
    lowest: i16,
    bits: u8,
    /// Where its samples begin in the page's bytes.
    start: u32,
}

impl Page {
    pub fn pack(raster: &Raster) -> Self {
        let [columns, rows] = raster.size();
        if !raster.is_whole() {
            let mut bytes = Vec::with_capacity(1 + size_of_val(&*raster.values));
            bytes.push(FLOATS);
            bytes.extend(raster.values.iter().flat_map(|height| height.to_le_bytes()));
            return Self { bytes, columns, cells: Vec::new() };
        }
        let whole = |&height: &f32| pick(height.is_nan(), VOID, round(height));
        let metres: Vec<i32> = raster.values.iter().map(whole).collect();
        let [across, down] = [columns, rows].map(|len| len.div_ceil(CELL));
        let mut bytes = vec![WHOLE; 1 + CELL_HEADER * across * down];
        let mut cells = Vec::with_capacity(across * down);
        for n in 0..across * down {
            let (left, top) = (n % across * CELL, n / across * CELL);
            // A cell that reaches past the edge repeats the last column and row.
            let lines: [[i32; CELL]; CELL] = std::array::from_fn(|z| {
                let line = &metres[(top + z).min(rows - 1) * columns..][left..columns];
                let short = || std::array::from_fn(|x| line[x.min(line.len() - 1)]);
                line.first_chunk().copied().unwrap_or_else(short)
            });
            let widen = |(low, high): (i32, i32), &h: &i32| (low.min(h), high.max(h));
            let (lowest, highest) = lines.as_flattened().iter().fold((i32::MAX, i32::MIN), widen);
            let bits = i32::BITS - (highest - lowest).leading_zeros();
            let cell = Cell { lowest: lowest as i16, bits: bits as u8, start: bytes.len() as u32 };
            let [low, high] = cell.lowest.to_le_bytes();
            bytes[1 + CELL_HEADER * n..][..CELL_HEADER].copy_from_slice(&[low, high, cell.bits]);
            for line in lines {
                let append = |all: u128, &h: &i32| all << bits | (h - lowest) as u128;
                let end = bytes.len() + bits as usize;
                bytes.extend_from_slice(&line.iter().rev().fold(0, append).to_le_bytes());
                bytes.truncate(end);
            }
            cells.push(cell);
        }
        bytes.extend([0; PADDING]);
        // A copy of just the right size leaves no holes in the heap, as shrinking would.
        Self { bytes: bytes.as_slice().into(), columns, cells }
    }

    /// `None` unless `bytes` are a page of this size, with every height in range.
    pub fn from_bytes(bytes: Vec<u8>, [columns, rows]: [usize; 2]) -> Option<Self> {
        let mut cells = Vec::new();
        let is_sound = match bytes.split_first()? {
            (&FLOATS, body) => {
                let heights = body.as_chunks().0.iter().map(|&four| f32::from_le_bytes(four));
                body.len() == 4 * columns * rows && are_heights(heights)
            }
            (&WHOLE, body) => {
                let headers = CELL_HEADER * columns.div_ceil(CELL) * rows.div_ceil(CELL);
                let mut start = 1 + headers as u32;
                for &[low, high, bits] in body.get(..headers)?.as_chunks::<CELL_HEADER>().0 {
                    cells.push(Cell { lowest: i16::from_le_bytes([low, high]), bits, start });
                    start += CELL as u32 * u32::from(bits);
                }
                // No rise of 16 bits can pass the highest height.
                let fits = |cell: &Cell| cell.bits <= 16 && HEIGHTS.contains(&cell.lowest.into());
                bytes.len() == start as usize + PADDING && cells.iter().all(fits)
            }
            _ => false,
        };
        is_sound.then_some(Self { bytes, columns, cells })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The memory that it takes.
    pub fn memory(&self) -> usize {
        size_of::<Self>() + self.bytes.capacity() + size_of_val(&*self.cells)
    }

    /// Reads `columns` of `row`. Both are counted from the edge of all the samples.
    fn read(&self, columns: &[usize], row: usize, heights: &mut [f32]) {
        let word = |at: usize| self.bytes[at..at + 4].try_into().expect("these are four bytes");
        let (z, places) = (row % SIDE, columns.iter().map(|column| column % SIDE).zip(heights));
        if self.cells.is_empty() {
            let start = 1 + 4 * z * self.columns;
            return places.for_each(|(x, to)| *to = f32::from_le_bytes(word(start + 4 * x)));
        }
        let cells = &self.cells[z / CELL * self.columns.div_ceil(CELL)..];
        for (x, to) in places {
            let Cell { lowest, bits, start } = cells[x / CELL];
            let bit = (z % CELL * CELL + x % CELL) * usize::from(bits);
            let rise = u32::from_le_bytes(word(start as usize + bit / 8)) >> (bit % 8);
            let metres = i32::from(lowest) + (rise & ((1 << bits) - 1)) as i32;
            *to = if metres == VOID { f32::NAN } else { metres as f32 };
        }
    }
}

/// How samples of this many columns and rows are cut into pages, which are numbered row after row.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Paging(pub [usize; 2]);

impl Paging {
    pub fn count(self) -> usize {
        self.0[0].div_ceil(SIDE).saturating_mul(self.0[1].div_ceil(SIDE))
    }

    /// The samples of the page numbered `page`.
    pub fn window(self, page: usize) -> Window {
        let across = self.0[0].div_ceil(SIDE);
        let corner = [page % across * SIDE, page / across * SIDE];
        [0, 1].map(|axis| corner[axis]..self.0[axis].min(corner[axis] + SIDE))
    }

    /// The samples where `columns` cross `rows`. If both rise, `page` is asked once for each page.
    pub fn gather<P: Deref<Target = Page>, E>(
        self,
        [columns, rows]: &[Vec<usize>; 2],
        mut page: impl FnMut(usize) -> Result<P, E>,
    ) -> Result<Raster, E> {
        let mut values = vec![0.0; columns.len() * rows.len()];
        let together = |a: &usize, b: &usize| a / SIDE == b / SIDE;
        let mut top = 0;
        for rows in rows.chunk_by(together) {
            let mut left = 0;
            for run in columns.chunk_by(together) {
                let page = page(rows[0] / SIDE * self.0[0].div_ceil(SIDE) + run[0] / SIDE)?;
                for (z, &row) in (top..).zip(rows) {
                    page.read(run, row, &mut values[z * columns.len() + left..]);
                }
                left += run.len();
            }
            top += rows.len();
        }
        Ok(Raster { columns: columns.len(), values })
    }
}
