//! Kernels on bit planes of palette indices.

use super::SIZE;
use crate::model::{BlockId, simd::one_turn_at_a_time};

/// One bit for each voxel of a slice along x: bit `y` of `row[z]`.
pub(crate) type Row = [u32; SIZE];
/// One bit for each voxel of a node: bit `y` of `plane[x][z]`.
pub(crate) type Plane = [Row; SIZE];

pub(crate) const NONE: Plane = [[0; SIZE]; SIZE];
pub(crate) const ALL: Plane = [[!0; SIZE]; SIZE];

/// Up to this many palette entries, a pass for each entry beats a look-up for each voxel.
pub(super) const FEW: usize = 64;

/// The index that `bits` spell, the first being the lowest.
#[inline(always)]
pub(crate) fn index_of(bits: impl DoubleEndedIterator<Item = bool>) -> usize {
    bits.rev().fold(0, |index, bit| index << 1 | usize::from(bit))
}

/// The positions of the bits that are set in `word`, from the lowest.
#[inline(always)]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let position = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(position)
    })
}

/// The x, y and z of each voxel of `plane`, with y running fastest, then z.
pub(crate) fn places(plane: Plane) -> impl Iterator<Item = [usize; 3]> {
    (0..SIZE * SIZE).flat_map(move |n| {
        let (x, z) = (n / SIZE, n % SIZE);
        ones(plane[x][z].into()).map(move |y| [x, y as usize, z])
    })
}

/// The planes that it takes to index `entries`.
pub(crate) fn depth(entries: usize) -> usize {
    entries.next_power_of_two().ilog2() as usize
}

/// Bit `n` of `index`, in every bit of a word.
#[inline(always)]
pub(super) fn spread(index: usize, n: usize) -> u32 {
    (index as u32 >> n & 1).wrapping_neg()
}

/// The voxels of row `x` whose index is `index`.
#[inline(always)]
pub(super) fn matching(planes: &[Plane], x: usize, index: usize) -> Row {
    let mut like = [!0; SIZE];
    for (n, plane) in planes.iter().enumerate() {
        one_turn_at_a_time();
        for z in 0..SIZE {
            like[z] &= plane[x][z] ^ !spread(index, n);
        }
    }
    like
}

/// The indices at height `y` of row `x`.
#[inline(always)]
pub(super) fn indices(planes: &[Plane], x: usize, y: usize) -> Row {
    let mut indices = [0; SIZE];
    for (n, plane) in planes.iter().enumerate() {
        one_turn_at_a_time();
        for z in 0..SIZE {
            indices[z] |= (plane[x][z] >> y & 1) << n;
        }
    }
    indices
}

/// The voxels at height `y`: bit `x` of word `z`.
#[inline(always)]
pub(crate) fn slice_y(plane: &Plane, y: usize) -> Row {
    let mut slice = [0; SIZE];
    for row in plane.iter().rev() {
        one_turn_at_a_time();
        for z in 0..SIZE {
            slice[z] = slice[z] << 1 | row[z] >> y & 1;
        }
    }
    slice
}

/// The columns at `z`: bit `y` of word `x`.
#[inline(always)]
pub(crate) fn slice_z(plane: &Plane, z: usize) -> Row {
    let mut slice = [0; SIZE];
    for x in 0..SIZE {
        one_turn_at_a_time();
        slice[x] = plane[x][z];
    }
    slice
}

/// Looks up each index of row `x` in `table`, and writes bit `n` of the result to `out[n]`.
///
/// It needs no preparation. For many rows and many entries, a [`Table`](super::Table) is quicker.
#[inline(always)]
pub(crate) fn look_up(planes: &[Plane], x: usize, table: &[u32], out: &mut [Row]) {
    out.fill([0; SIZE]);
    if table.len() <= FEW {
        for (index, &value) in table.iter().enumerate().filter(|entry| *entry.1 != 0) {
            let (voxels, mut bits) = (matching(planes, x, index), value);
            while bits != 0 {
                let out = &mut out[bits.trailing_zeros() as usize];
                for z in 0..SIZE {
                    out[z] |= voxels[z];
                }
                bits &= bits - 1;
            }
        }
    } else {
        for y in 0..SIZE {
            let mut values = indices(planes, x, y);
            for value in &mut values {
                *value = table[*value as usize];
            }
            for (n, out) in out.iter_mut().enumerate() {
                one_turn_at_a_time();
                for z in 0..SIZE {
                    out[z] |= (values[z] >> n & 1) << y;
                }
            }
        }
    }
}

/// The OR of a row's words.
#[inline(always)]
pub(crate) fn union(row: &Row) -> u32 {
    row.iter().fold(0, |union, word| union | word)
}

/// Blocks, each once, in the order that they were added.
#[derive(Default)]
pub(crate) struct Palette {
    blocks: Vec<BlockId>,
    /// By block id, one more than its index. Only a long palette has it.
    places: Vec<u32>,
}

impl Palette {
    pub fn new(blocks: &[BlockId]) -> Self {
        blocks.to_vec().into()
    }

    pub fn blocks(&self) -> &[BlockId] {
        &self.blocks
    }

    /// The index of `block`, which is added if it is new.
    #[inline]
    pub fn index(&mut self, block: BlockId) -> usize {
        if self.blocks.len() > 4 * FEW {
            return self.index_among_many(block);
        }
        self.blocks.iter().position(|&known| known == block).unwrap_or_else(|| {
            self.blocks.push(block);
            self.blocks.len() - 1
        })
    }

    /// The [`index`](Self::index) of each of `blocks`.
    pub fn indices(&mut self, blocks: &[BlockId]) -> Vec<u32> {
        // By the low byte of a block's id, where it probably is. That spares most of the searches.
        let mut guesses = [0; 256];
        for (index, known) in (0..=u8::MAX).zip(&self.blocks) {
            guesses[usize::from(known.index() as u8)] = index;
        }
        let index = |&block: &BlockId| {
            let guess = usize::from(guesses[usize::from(block.index() as u8)]);
            (if self.blocks.get(guess) == Some(&block) { guess } else { self.index(block) }) as u32
        };
        blocks.iter().map(index).collect()
    }

    fn index_among_many(&mut self, block: BlockId) -> usize {
        if self.places.is_empty() {
            self.places = vec![0; 1 << u16::BITS];
            for (place, known) in (1..).zip(&self.blocks) {
                self.places[usize::from(known.index())] = place;
            }
        }
        let place = &mut self.places[usize::from(block.index())];
        if *place == 0 {
            self.blocks.push(block);
            *place = self.blocks.len() as u32;
        }
        *place as usize - 1
    }
}

impl From<Vec<BlockId>> for Palette {
    fn from(blocks: Vec<BlockId>) -> Self {
        Self { blocks, places: Vec::new() }
    }
}

impl From<Palette> for Vec<BlockId> {
    fn from(palette: Palette) -> Self {
        palette.blocks
    }
}
