//! Finds the voxels of part of a node that are in each of some sets of blocks.

use std::ops::Range;

use crate::model::{
    Simd,
    simd::one_turn_at_a_time,
    voxels::{
        Mapping, Plane, SIZE,
        planes::{ALL, NONE, ones},
    },
};

/// The columns along z that are read at a time.
pub(super) const HALF: usize = SIZE / 2;
/// Up to this many planes, a set's entries of the palette are tested for one by one.
const SHALLOW: usize = 4;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct AlignedPlane(Plane);

#[derive(Clone, Copy)]
enum Source {
    None,
    All,
    /// The plane of this set, which is its own or has the same entries.
    Made(usize),
}

#[derive(Default)]
pub(super) struct Selector {
    sources: Vec<Source>,
    planes: Vec<AlignedPlane>,
}

impl Selector {
    /// The voxels of set `n`, within the part that was selected last.
    #[inline(always)]
    pub fn plane(&self, n: usize) -> &Plane {
        static UNIFORM: [AlignedPlane; 2] = [AlignedPlane(NONE), AlignedPlane(ALL)];
        match self.sources[n] {
            Source::None => &UNIFORM[0].0,
            Source::All => &UNIFORM[1].0,
            Source::Made(set) => &self.planes[set].0,
        }
    }

    /// Bit n of a palette entry's value says whether it is in set n. `part` is its rows, and whole halves of them.
    #[inline(always)]
    pub fn select(
        &mut self,
        simd: Simd,
        node: &[Plane],
        values: &[u32],
        sets: usize,
        part: [Range<usize>; 2],
    ) {
        self.sources.clear();
        self.planes.resize(self.planes.len().max(sets), AlignedPlane(NONE));
        if node.len() > SHALLOW {
            let mut mapping = Mapping::new(values, sets);
            for x in part[0].clone() {
                let rows = mapping.row(simd, node, x);
                self.planes.iter_mut().zip(rows).for_each(|(plane, row)| plane.0[x] = row.0);
            }
            return self.sources.extend((0..sets).map(Source::Made));
        }
        let (all, mut last) = ((1 << values.len()) - 1, (0, Source::None));
        for set in 0..sets {
            let entries = values.iter().rev().fold(0, |bits, value| bits << 1 | value >> set & 1);
            let (out, part) = (&mut self.planes[set].0, part.clone());
            if entries != last.0 {
                let source = match node.len() {
                    _ if entries == 0 => Source::None,
                    _ if entries == all => Source::All,
                    depth => {
                        match depth {
                            1 => find::<1>(node, [entries, all], part, out),
                            2 => find::<2>(node, [entries, all], part, out),
                            3 => find::<3>(node, [entries, all], part, out),
                            _ => find::<SHALLOW>(node, [entries, all], part, out),
                        }
                        Source::Made(set)
                    }
                };
                last = (entries, source);
            }
            self.sources.push(last.1);
        }
    }
}

/// Writes to `out` the voxels whose index is one of `entries`, which are some of `all` the palette's.
#[inline(always)]
fn find<const DEPTH: usize>(
    node: &[Plane],
    [entries, all]: [u32; 2],
    [xs, zs]: [Range<usize>; 2],
    out: &mut Plane,
) {
    let node: &[Plane; DEPTH] = node.first_chunk().expect("that is its depth");
    let flip = if 2 * entries.count_ones() > all.count_ones() { !0 } else { 0 };
    let (mut tests, mut count) = ([[0_u32; DEPTH]; 1 << SHALLOW], 0);
    for index in ones(((entries ^ flip) & all).into()) {
        for n in 0..DEPTH {
            tests[count][n] = (index >> n & 1).wrapping_sub(1);
        }
        count += 1;
    }
    for half in zs.step_by(HALF).map(|z| z & HALF) {
        for x in xs.clone().map(|x| x % SIZE) {
            let mut bits = [[0; HALF]; DEPTH];
            for n in 0..DEPTH {
                bits[n].copy_from_slice(&node[n][x][half..][..HALF]);
            }
            let mut found = [flip; HALF];
            for test in &tests[..count] {
                one_turn_at_a_time();
                let mut like = [!0; HALF];
                for n in 0..DEPTH {
                    for z in 0..HALF {
                        like[z] &= bits[n][z] ^ test[n];
                    }
                }
                for z in 0..HALF {
                    found[z] ^= like[z];
                }
            }
            out[x][half..][..HALF].copy_from_slice(&found);
        }
    }
}
