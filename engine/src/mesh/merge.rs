//! Finds the faces that point one way and merges them into quads, a column of 32 at a time.
//!
//! Faces join into *runs* along one axis of their plane: y for vertical faces, x for the others.
//! A run then *stacks* with its neighbour along the other axis if the two start and end together.
//! All of it is bit logic on whole fields.

use super::{
    cells::Cells,
    field::{Field, IN_NODE, INNER, VoxelSet, X, Z, middle},
    shade::Shade,
};
use crate::model::{Face, voxels::SIZE};

/// What one pass of the [`Merger`] reads.
#[derive(Clone, Copy)]
pub(super) struct MergeInput<'a> {
    pub cells: &'a Cells,
    /// The voxels whose faces are wanted.
    pub voxels: &'a VoxelSet,
    /// The voxels that hide a face behind them.
    pub hiders: &'a VoxelSet,
    /// What shades the faces, if they have corner occlusion.
    pub shade: Option<Shade<'a>>,
}

/// The quads of one direction, as bit fields. Two of them change their meaning as merging goes on.
#[derive(Default)]
pub(super) struct Merger {
    /// Every face at first; in the end, the last face of each quad's first run.
    pub ends: Field,
    /// Faces that join the next one along the run axis.
    pub runs: Field,
    /// Faces that could join the next one along the stack axis; in the end, the last faces of the
    /// runs that stack with the next run.
    pub stacks: Field,
}

impl Merger {
    /// Finds the quads of `face`, and returns one bit for each height that has any.
    #[inline(always)]
    pub fn merge(&mut self, face: Face, input: MergeInput<'_>) -> u32 {
        let heights = find_faces(face, input, self.ends.inner_mut());
        if heights != 0 {
            let (runs, pairs) = (self.runs.inner_mut(), self.stacks.inner_mut());
            match input.shade {
                Some(_) => find_joins::<true>(face, input, &self.ends, runs, pairs),
                None => find_joins::<false>(face, input, &self.ends, runs, pairs),
            }
            if face.axis() == 1 {
                self.stack_horizontal_runs()
            } else {
                self.stack_vertical_runs(face)
            }
            let (runs, stacked) = (self.runs.inner(0), self.stacks.inner(-stack_step(face)));
            for (i, end) in self.ends.inner_mut().iter_mut().enumerate() {
                *end &= !(runs[i] | stacked[i]);
            }
        }
        heights
    }

    #[inline(always)]
    fn stack_horizontal_runs(&mut self) {
        // Whether every face of the run so far can join the face beside it.
        let mut fits = [0; SIZE];
        for x in 0..SIZE as isize {
            let (runs, beside) = (self.runs.row::<SIZE>(x, 0), self.runs.row::<SIZE>(x, 1));
            let (before, before_beside) =
                (self.runs.row::<SIZE>(x - 1, 0), self.runs.row::<SIZE>(x - 1, 1));
            let stacks = self.stacks.row_mut::<SIZE>(x, 0);
            for z in 0..SIZE {
                let unlike = (runs[z] ^ beside[z]) | (before[z] ^ before_beside[z]);
                fits[z] = (fits[z] | !before[z]) & stacks[z] & !unlike;
                stacks[z] = fits[z] & !runs[z];
            }
        }
    }

    #[inline(always)]
    fn stack_vertical_runs(&mut self, face: Face) {
        let (runs, beside) = (self.runs.inner(0), self.runs.inner(stack_step(face)));
        for (i, stack) in self.stacks.inner_mut().iter_mut().enumerate() {
            let unlike = runs[i] ^ beside[i];
            let fits = *stack & !(unlike | unlike << 1);
            // Adding 1 at a run's first face carries to its last only if all between can join.
            *stack = (fits & runs[i]).wrapping_add(fits & !(runs[i] << 1)) & fits & !runs[i];
        }
    }
}

#[inline(always)]
fn find_faces(
    face: Face,
    MergeInput { voxels, hiders, .. }: MergeInput<'_>,
    faces: &mut [u32; INNER],
) -> u32 {
    let (own_below, own_above) = (voxels.below.inner(0), voxels.above.inner(0));
    let (below, above) = (hiders.below.inner(front(face)), hiders.above.inner(front(face)));
    let mut heights = 0;
    for i in 0..INNER {
        let open = match face {
            Face::NegY => middle(own_below[i], own_above[i]) & !below[i],
            Face::PosY => middle(own_below[i], own_above[i]) & !above[i],
            _ => middle(own_below[i] & !below[i], own_above[i] & !above[i]),
        };
        faces[i] = open & IN_NODE[i];
        heights |= faces[i];
    }
    heights
}

/// Two neighbouring faces join unless their block changes, or the shade in front of them varies.
#[inline(always)]
fn find_joins<const SHADED: bool>(
    face: Face,
    MergeInput { cells, shade, .. }: MergeInput<'_>,
    faces: &Field,
    runs: &mut [u32; INNER],
    pairs: &mut [u32; INNER],
) {
    let (step, is_horizontal, ahead) = (stack_step(face), face.axis() == 1, front(face));
    let (here, next_x, beside) = (faces.inner(0), faces.inner(X), faces.inner(step));
    let run_changes = cells.changes[if is_horizontal { 0 } else { 1 }].inner(0);
    let stack_changes = cells.changes[if step == X { 0 } else { 2 }].inner(0);
    // For the run axis and the stack axis: where the occluders vary along it, in each of the three
    // rows in front of the face.
    let (along_run, along_stack) = match (shade.map(|shade| shade.fields), face) {
        (None, _) => ([here; 3], [here; 3]),
        (Some(shade), Face::PosY) => {
            (rows(&shade.varies_x.above, 0, Z), rows(&shade.varies_z.above, 0, X))
        }
        (Some(shade), Face::NegY) => {
            (rows(&shade.varies_x.below, 0, Z), rows(&shade.varies_z.below, 0, X))
        }
        (Some(shade), _) => {
            let VoxelSet { below, above } =
                if step == X { &shade.varies_x } else { &shade.varies_z };
            (rows(&shade.varies_y, ahead, step), [below.inner(ahead), here, above.inner(ahead)])
        }
    };
    for i in 0..INNER {
        let (mut run_breaks, mut stack_breaks) = (run_changes[i], stack_changes[i]);
        if SHADED {
            let (first, last) = (along_stack[0][i], along_stack[2][i]);
            run_breaks |= along_run[0][i] | along_run[1][i] | along_run[2][i];
            stack_breaks |=
                first | last | if is_horizontal { along_stack[1][i] } else { middle(first, last) };
        }
        runs[i] = here[i] & if is_horizontal { next_x[i] } else { here[i] >> 1 } & !run_breaks;
        pairs[i] = here[i] & beside[i] & !stack_breaks;
    }
}

#[inline(always)]
fn rows(field: &Field, offset: isize, step: isize) -> [&[u32; INNER]; 3] {
    [field.inner(offset - step), field.inner(offset), field.inner(offset + step)]
}

/// The offset of the column in front of `face`.
#[inline(always)]
pub(super) fn front(face: Face) -> isize {
    face.normal().x as isize * X + face.normal().z as isize * Z
}

#[inline(always)]
pub(super) fn stack_step(face: Face) -> isize {
    if face.axis() == 2 { X } else { Z }
}
