//! Finds the faces that point one way and merges them into quads, a column of 32 at a time.
//!
//! Faces join into *runs* along one axis of their plane: y for upright faces, x for level ones.
//! A run then *stacks* with its neighbour along the other axis if the two start and end together.
//! All of that is bit logic on whole fields. Only writing the quads is done one by one.

use super::{
    cells::Cells,
    field::{Column, Field, IN_NODE, INNER, Set, X, Z, level},
    shade::Shade,
};
use crate::{Face, Quad, voxels::SIZE};

/// The voxels whose faces are wanted, and what hides and shades them.
#[derive(Clone, Copy)]
pub(super) struct Layer<'a> {
    pub cells: &'a Cells,
    pub voxels: &'a Set,
    pub hiders: &'a Set,
    pub shade: Option<&'a Shade>,
}

/// Room for every column of a node, and a power of two.
const QUEUE: usize = 2048;

pub(super) struct Merger {
    faces: Field,
    /// Faces that join the next one along the run axis.
    runs: Field,
    /// Faces that could join the next one along the stack axis.
    pairs: Field,
    /// The last faces of runs that stack with the next run.
    stacks: Field,
    queue: [(u32, u32); QUEUE],
}

impl Default for Merger {
    fn default() -> Self {
        let [faces, runs, pairs, stacks] = Default::default();
        Self { faces, runs, pairs, stacks, queue: [(0, 0); QUEUE] }
    }
}

impl Merger {
    /// Appends the quads of `Face::ALL[FACE]`, and returns one bit for each height that has any.
    #[inline(always)]
    pub fn merge<const FACE: usize>(&mut self, layer: Layer<'_>, quads: &mut Vec<Quad>) -> u32 {
        let face = Face::ALL[FACE];
        self.find_faces(face, layer);
        let heights = self.faces.union();
        if heights != 0 {
            self.find_joins(face, layer);
            self.find_stacks(face);
            let queued = self.queue_quads(face);
            self.write_quads(face, layer, queued, quads);
        }
        heights
    }

    #[inline(always)]
    fn find_faces(&mut self, face: Face, Layer { voxels, hiders, .. }: Layer<'_>) {
        let (own_below, own_above) = (voxels.below.inner(0), voxels.above.inner(0));
        let (below, above) = (hiders.below.inner(front(face)), hiders.above.inner(front(face)));
        self.faces.set_inner(|i| {
            let hidden = match face {
                Face::NegY => below[i],
                Face::PosY => above[i],
                _ => level(below[i], above[i]),
            };
            level(own_below[i], own_above[i]) & !hidden & IN_NODE[i]
        });
    }

    #[inline(always)]
    fn find_joins(&mut self, face: Face, Layer { cells, shade, .. }: Layer<'_>) {
        let step = stack_step(face);
        let (here, beside) = (self.faces.inner(0), self.faces.inner(step));
        let [changes_x, changes_y, changes_z] = &cells.changes;
        let changes = if step == X { changes_x } else { changes_z }.inner(0);
        let pair = |i: usize| here[i] & beside[i] & !changes[i];
        let (next_x, changes_x, changes_y) =
            (self.faces.inner(X), changes_x.inner(0), changes_y.inner(0));
        let run = |i: usize| match face.axis() {
            1 => here[i] & next_x[i] & !changes_x[i],
            _ => here[i] & here[i] >> 1 & !changes_y[i],
        };
        let Some(shade) = shade else {
            self.runs.set_inner(run);
            self.pairs.set_inner(pair);
            return;
        };
        if face.axis() == 1 {
            let (along_x, along_z) = match face {
                Face::PosY => (&shade.varies_x.above, &shade.varies_z.above),
                _ => (&shade.varies_x.below, &shade.varies_z.below),
            };
            self.runs.set_inner(|i| run(i) & !widened(along_x, 0, Z, i));
            self.pairs.set_inner(|i| pair(i) & !widened(along_z, 0, X, i));
        } else {
            let across = if step == X { &shade.varies_x } else { &shade.varies_z };
            let (below, above) = (across.below.inner(front(face)), across.above.inner(front(face)));
            self.runs.set_inner(|i| run(i) & !widened(&shade.varies_y, front(face), step, i));
            self.pairs.set_inner(|i| pair(i) & !(below[i] | above[i] | level(below[i], above[i])));
        }
    }

    #[inline(always)]
    fn find_stacks(&mut self, face: Face) {
        if face.axis() == 1 {
            // Whether every face of the run so far fits the run beside it.
            let mut fits = [0; SIZE];
            for x in 0..SIZE as isize {
                let (runs, beside) = (self.runs.row::<SIZE>(x, 0), self.runs.row::<SIZE>(x, 1));
                let before = self.runs.row::<SIZE>(x - 1, 0);
                let before_beside = self.runs.row::<SIZE>(x - 1, 1);
                let (pairs, stacks) =
                    (self.pairs.row::<SIZE>(x, 0), self.stacks.row_mut::<SIZE>(x, 0));
                for z in 0..SIZE {
                    let unlike = (runs[z] ^ beside[z]) | (before[z] ^ before_beside[z]);
                    fits[z] = (fits[z] | !before[z]) & pairs[z] & !unlike;
                    stacks[z] = fits[z] & !runs[z];
                }
            }
        } else {
            let (runs, beside) = (self.runs.inner(0), self.runs.inner(stack_step(face)));
            let pairs = self.pairs.inner(0);
            self.stacks.set_inner(|i| {
                let unlike = runs[i] ^ beside[i];
                let fits = pairs[i] & !(unlike | unlike << 1);
                // A one added at a run's first face carries to its last only if all between fit.
                (fits & runs[i]).wrapping_add(fits & !(runs[i] << 1)) & fits & !runs[i]
            });
        }
    }

    /// Queues each column in which the first run of a quad ends, with the heights at which one does.
    #[inline(always)]
    fn queue_quads(&mut self, face: Face) -> usize {
        let (faces, runs) = (self.faces.inner(0), self.runs.inner(0));
        let stacked = self.stacks.inner(-stack_step(face));
        let mut queued = 0;
        for first in (0..INNER).step_by(32) {
            let mut ends = [0; 32];
            let mut busy = 0_u32;
            for (n, end) in ends.iter_mut().enumerate() {
                *end = faces[first + n] & !(runs[first + n] | stacked[first + n]);
                busy |= u32::from(*end != 0) << n;
            }
            while busy != 0 {
                let n = busy.trailing_zeros();
                self.queue[queued % QUEUE] = (first as u32 + n, ends[n as usize]);
                queued += 1;
                busy &= busy - 1;
            }
        }
        queued
    }

    /// A column with more quads goes to the back of the queue, which spares a loop that mispredicts.
    #[inline(always)]
    fn write_quads(
        &mut self,
        face: Face,
        layer: Layer<'_>,
        mut queued: usize,
        quads: &mut Vec<Quad>,
    ) {
        let mut next = 0;
        while next < queued {
            let (index, ends) = self.queue[next % QUEUE];
            let (column, y, rest) =
                (Column::new(index), ends.trailing_zeros() % 32, ends & ends.wrapping_sub(1));
            self.queue[queued % QUEUE] = (index, rest);
            queued += usize::from(rest != 0);
            next += 1;

            let [x, z] = column.position();
            let stack = 1 + streak(&self.stacks, column, 0, stack_step(face), y);
            let (voxel, size) = if face.axis() == 1 {
                let back = streak(&self.runs, column, -X, -X, y);
                ([x - back, y, z], [stack, back + 1])
            } else {
                let back = (u64::from(self.runs[column]) << 32 << (32 - y)).leading_ones();
                let size = if face.axis() == 0 { [back + 1, stack] } else { [stack, back + 1] };
                ([x, y - back, z], size)
            };
            let corners = layer.shade.map_or(0, |shade| shade.corners(face, column, y));
            quads.push(Quad::new(voxel, size, face, layer.cells.block(column, y), corners));
        }
    }
}

/// The offset of the column in front of `face`.
#[inline(always)]
fn front(face: Face) -> isize {
    face.normal().x as isize * X + face.normal().z as isize * Z
}

#[inline(always)]
fn stack_step(face: Face) -> isize {
    if face.axis() == 2 { X } else { Z }
}

/// The word at `offset` from inner column `i`, with those a `step` to either side of it.
#[inline(always)]
fn widened(field: &Field, offset: isize, step: isize, i: usize) -> u32 {
    field.inner(offset - step)[i] | field.inner(offset)[i] | field.inner(offset + step)[i]
}

/// How many words in a row have bit `y`, going by `step` from `first` away from `column`.
#[inline(always)]
fn streak(field: &Field, mut column: Column, first: isize, step: isize, y: u32) -> u32 {
    // Most streaks are short, so two words are read before any branch.
    let mut length = 0;
    loop {
        let one = field.near(column, first) >> y & 1;
        let two = field.near(column, first + step) >> y & one;
        length += one + two;
        if two == 0 {
            return length;
        }
        column = column.offset(2 * step);
    }
}
