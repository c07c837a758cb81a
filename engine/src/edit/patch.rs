//! A box of blocks to paste.

use std::{collections::HashMap, fmt, ops::Range, sync::Arc};

use glam::{IVec3, UVec3};

use crate::model::{
    BlockId, Blocks, Error, Level, NodePos, Simd, Span, Turn,
    voxels::{
        Canvas, Plane, SIZE, Voxels, VoxelsRef,
        planes::{NONE, Palette, depth, index_of, look_up},
    },
    within,
};

/// The most cells in a patch: 1,024³.
const MAX_CELLS: u64 = 1 << 30;

/// A box of blocks for [`Edit::paste`](crate::Edit::paste). A cell that is `None` leaves the world
/// as it is. Clones share their cells.
///
/// Cells are packed when the patch is made, so that pasting it costs little on any thread.
///
/// ```
/// use farvox::{BlockId, Patch, glam::UVec3};
///
/// let stone = BlockId::new(1);
/// let stairs = Patch::from_fn(UVec3::new(8, 8, 3), |at| (at.y <= at.x).then_some(stone))?;
/// assert_eq!(stairs.get(UVec3::new(0, 1, 0)), None);
/// # Ok::<(), farvox::Error>(())
/// ```
#[derive(Clone)]
pub struct Patch(Arc<Cells>);

struct Cells {
    size: UVec3,
    palette: Vec<Option<BlockId>>,
    /// Bit planes of indices. A word is 32 cells of a column; z runs fastest, then x, then y.
    planes: Vec<Vec<u32>>,
}

impl Patch {
    /// A patch of `size` cells, each what `cell` gives for its position.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if it would have no cell, over 2³⁰ of them, or over 65,536 different ones.
    pub fn from_fn(
        size: UVec3,
        mut cell: impl FnMut(UVec3) -> Option<BlockId>,
    ) -> Result<Self, Error> {
        let mut cells = Cells::new(size)?;
        let (mut known, mut last, mut slab) = (HashMap::new(), None, Vec::new());
        for bottom in (0..size.y).step_by(SIZE) {
            slab.clear();
            for y in bottom..size.y.min(bottom + SIZE as u32) {
                for z in 0..size.z {
                    for x in 0..size.x {
                        let block = cell(UVec3::new(x, y, z));
                        let index = match last {
                            Some((same, index)) if same == block => index,
                            _ => *known.entry(block).or_insert_with(|| {
                                cells.palette.push(block);
                                (cells.palette.len() - 1) as u16
                            }),
                        };
                        last = Some((block, index));
                        slab.push(index);
                    }
                }
            }
            within("the length of a patch's palette", cells.palette.len() as u64, 1, 1 << 16)?;
            cells.pack(bottom as usize / SIZE, &slab);
        }
        Ok(Self(Arc::new(cells)))
    }

    /// A patch of `size` cells, given as `indices` into `palette` with x running fastest, then z,
    /// then y. The palette may have entries that repeat or are not used.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if it would have no cell or over 2³⁰, if there is not one index for
    /// each cell, or if one is past the end of the palette.
    pub fn from_indices(
        size: UVec3,
        palette: &[Option<BlockId>],
        indices: &[u16],
    ) -> Result<Self, Error> {
        let mut cells = Cells::new(size)?;
        let count = size.as_u64vec3().element_product();
        within("the number of a patch's indices", indices.len() as u64, count, count)?;
        let used = 1 + usize::from(indices.iter().fold(0, |most, &index| index.max(most)));
        within("the length of a patch's palette", palette.len() as u64, used as u64, u64::MAX)?;
        cells.palette = palette[..used].to_vec();
        for (n, slab) in indices.chunks(cells.columns() * SIZE).enumerate() {
            cells.pack(n, slab);
        }
        Ok(Self(Arc::new(cells)))
    }

    /// The blocks from `min` to `max`, both in the world, copied a word at a time from each chunk.
    pub(super) fn from_chunks(
        min: IVec3,
        max: IVec3,
        mut read: impl FnMut(NodePos) -> Result<Arc<Voxels>, Error>,
    ) -> Result<Self, Error> {
        let mut cells = Cells::new((max.as_i64vec3() - min.as_i64vec3() + 1).as_uvec3())?;
        let (mut palette, mut rows) = (Palette::default(), Vec::new());
        let slabs = cells.size.y.div_ceil(32) as usize;
        let words = cells.columns() * slabs;
        for chunk in (Span { min: min >> 5, max: (max >> 5) + 1 }).nodes(Level::FULL) {
            let (voxels, origin) = (read(chunk)?, chunk.min_block());
            let indices = palette.indices(voxels.view().palette);
            cells.planes.resize_with(depth(palette.blocks().len()), || vec![0; words]);
            rows.resize(cells.planes.len(), [0; SIZE]);
            let (low, high) = (min.max(origin), max.min(origin + 31));
            let [skipped, height] = [low.y - origin.y, high.y - low.y + 1];
            let (slab, shift) = ((low.y - min.y) as usize / SIZE, (low.y - min.y) % 32);
            for x in low.x..=high.x {
                look_up(voxels.view().planes, (x - origin.x) as usize, &indices, &mut rows);
                for z in low.z..=high.z {
                    let word = |slab| cells.word((x - min.x) as usize, slab, (z - min.z) as usize);
                    let (lower, upper) = (word(slab), word(slab + 1));
                    for (plane, row) in cells.planes.iter_mut().zip(&rows) {
                        let column = u64::from(row[(z - origin.z) as usize] >> skipped);
                        let bits = (column & ((1 << height) - 1)) << shift;
                        plane[lower] |= bits as u32;
                        if slab + 1 < slabs {
                            plane[upper] |= (bits >> 32) as u32;
                        }
                    }
                }
            }
        }
        cells.palette = palette.blocks().iter().copied().map(Some).collect();
        Ok(cells.without_unused_entries())
    }

    /// Cells along each axis.
    pub fn size(&self) -> UVec3 {
        self.0.size
    }

    /// The cell at `position`; `None` also outside the patch.
    pub fn get(&self, position: UVec3) -> Option<BlockId> {
        position.cmplt(self.size()).all().then(|| {
            let [x, y, z] = position.to_array().map(|v| v as usize);
            let word = self.0.word(x, y / SIZE, z);
            let bits = self.0.planes.iter().map(|plane| plane[word] >> (y % SIZE) & 1 == 1);
            self.0.palette[index_of(bits)]
        })?
    }

    /// The patch turned or mirrored, with each block [turned](Blocks::turned) too. Its lowest corner is
    /// again at 0.
    ///
    /// # Errors
    /// [`Error::UnknownBlock`] or [`Error::UnknownState`]: `blocks` lacks one of its blocks, or the state
    /// that one turns into.
    pub fn turned(&self, turn: Turn, blocks: &Blocks) -> Result<Self, Error> {
        let turned = |cell: &Option<BlockId>| cell.map(|id| blocks.turned(id, turn)).transpose();
        let palette = self.0.palette.iter().map(turned).collect::<Result<_, _>>()?;
        let (old, size) = (&*self.0, turn.vector(self.size().as_ivec3()).abs().as_uvec3());
        let mut new = Cells { size, palette, planes: old.planes.clone() };
        let origin = -turn.vector(self.size().as_ivec3() - 1).min(IVec3::ZERO);
        for (x, z) in (0..old.size.x).flat_map(|x| (0..old.size.z).map(move |z| (x, z))) {
            let to = (origin + turn.vector(UVec3::new(x, 0, z).as_ivec3())).as_usizevec3();
            for slab in 0..(size.y as usize).div_ceil(SIZE) {
                let (from, to) =
                    (old.word(x as usize, slab, z as usize), new.word(to.x, slab, to.z));
                new.planes.iter_mut().zip(&old.planes).for_each(|(new, old)| new[to] = old[from]);
            }
        }
        Ok(Self(Arc::new(new)))
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = BlockId> {
        self.0.palette.iter().flatten().copied()
    }

    /// Writes the voxels of `mask`, all in the patch and in the rows `xs` and columns `zs`. The
    /// canvas starts at the cell `corner`.
    pub(super) fn paste(
        &self,
        canvas: &mut Canvas,
        corner: IVec3,
        mask: &mut Plane,
        [xs, zs]: [Range<usize>; 2],
    ) -> bool {
        let cells = &*self.0;
        let Some(any_block) = self.blocks().next() else { return false };
        let mut planes = vec![NONE; cells.planes.len()];
        let (slab, shift) = (corner.y >> 5, corner.y as u32 % 32);
        let slabs = 0..cells.size.y.div_ceil(32) as i32;
        Simd::detect().run(
            #[inline(always)]
            || {
                for (slab, down, up) in [(slab, shift, 0), (slab + 1, 0, 32 - shift)] {
                    for x in xs.clone().filter(|_| slabs.contains(&slab) && up < 32) {
                        let [from_x, from_z] = [corner.x + x as i32, corner.z + zs.start as i32];
                        let first = cells.word(from_x as usize, slab as usize, from_z as usize);
                        for (to, from) in planes.iter_mut().zip(&cells.planes) {
                            for (to, from) in to[x][zs.clone()].iter_mut().zip(&from[first..]) {
                                *to |= from >> down << up;
                            }
                        }
                    }
                }
                if cells.palette.contains(&None) {
                    let table: Vec<u32> =
                        cells.palette.iter().map(|c| c.is_none().into()).collect();
                    for x in xs.clone() {
                        let mut left = [[0; SIZE]];
                        look_up(&planes, x, &table, &mut left);
                        mask[x].iter_mut().zip(left[0]).for_each(|(mask, left)| *mask &= !left);
                    }
                }
            },
        );
        let palette: Vec<_> = cells.palette.iter().map(|cell| cell.unwrap_or(any_block)).collect();
        canvas.copy(VoxelsRef { palette: &palette, planes: &planes }, mask, xs)
    }
}

impl Cells {
    fn new(size: UVec3) -> Result<Self, Error> {
        let count = size.to_array().into_iter().fold(1_u64, |n, v| n.saturating_mul(v.into()));
        within("the number of a patch's cells", count, 1, MAX_CELLS)?;
        Ok(Self { size, palette: Vec::new(), planes: Vec::new() })
    }

    /// A chunk's palette has blocks that lie outside the box. Left in, they would make a paste or a
    /// turn fail over a block that no cell holds.
    fn without_unused_entries(mut self) -> Patch {
        let (mut used, columns) = (vec![false; self.palette.len()], self.columns());
        for word in 0..columns * self.size.y.div_ceil(32) as usize {
            let height = (self.size.y as usize - word / columns * SIZE).min(SIZE);
            let mut left = u32::MAX >> (SIZE - height);
            while left != 0 {
                let is_set = |plane: &Vec<u32>| plane[word] >> left.trailing_zeros() & 1 == 1;
                used[index_of(self.planes.iter().map(is_set))] = true;
                let like =
                    |plane: &Vec<u32>| if is_set(plane) { plane[word] } else { !plane[word] };
                left &= !self.planes.iter().fold(!0, |all, plane| all & like(plane));
            }
        }
        let any = used.iter().position(|&used| used).and_then(|index| self.palette[index]);
        self.palette.iter_mut().zip(used).filter(|it| !it.1).for_each(|it| *it.0 = any);
        Patch(Arc::new(self))
    }

    fn columns(&self) -> usize {
        self.size.x as usize * self.size.z as usize
    }

    fn word(&self, x: usize, slab: usize, z: usize) -> usize {
        (slab * self.size.x as usize + x) * self.size.z as usize + z
    }

    /// Stores the indices of the 32 layers, or fewer at the top, that make slab number `slab`.
    fn pack(&mut self, slab: usize, indices: &[u16]) {
        let (columns, [width, height, length]) =
            (self.columns(), self.size.to_array().map(|v| v as usize));
        self.planes
            .resize_with(depth(self.palette.len()), || vec![0; columns * height.div_ceil(SIZE)]);
        let mut words = vec![0_u32; columns];
        Simd::detect().run(
            #[inline(always)]
            || {
                for (n, plane) in self.planes.iter_mut().enumerate() {
                    words.fill(0);
                    for (y, layer) in indices.chunks_exact(columns).enumerate() {
                        for (word, &index) in words.iter_mut().zip(layer) {
                            *word |= (u32::from(index) >> n & 1) << y;
                        }
                    }
                    let rows = plane[slab * columns..][..columns].chunks_exact_mut(length);
                    for (x, row) in rows.enumerate() {
                        row.iter_mut().enumerate().for_each(|(z, to)| *to = words[z * width + x]);
                    }
                }
            },
        );
    }
}

impl fmt::Debug for Patch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Patch").field("size", &self.size()).finish_non_exhaustive()
    }
}
