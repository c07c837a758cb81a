//! Lines of a file that are joined into one edit.

use farvox::{Edit, NODE_SIZE};
use glam::IVec3;
use rustc_hash::FxHashSet;

use super::order::Placed;

/// A group is full at this many chunks, which bounds the memory of its edit; or at this many when
/// each line counts its own, which bounds its time and the memory of its lines.
const MAX_CHUNKS: usize = 1 << 14;
const MAX_VISITS: u64 = 1 << 19;

/// An edit and the number of its line.
pub type Numbered = (u64, Placed);

#[derive(Default)]
pub struct Group {
    lines: Vec<Numbered>,
    chunks: FxHashSet<IVec3>,
    visits: u64,
}

impl Group {
    pub fn push(&mut self, number: u64, placed: Placed) {
        let [first, last] = placed.bounds().map(|corner| corner >> NODE_SIZE.ilog2());
        let sides = (last - first + 1).as_u64vec3().to_array();
        let count = sides.into_iter().fold(1, u64::saturating_mul);
        self.lines.push((number, placed));
        if count >= MAX_CHUNKS as u64 {
            self.visits = MAX_VISITS;
            return;
        }
        self.visits += count;
        for x in first.x..=last.x {
            for z in first.z..=last.z {
                self.chunks.extend((first.y..=last.y).map(|y| IVec3::new(x, y, z)));
            }
        }
    }

    pub fn is_full(&self) -> bool {
        self.chunks.len() >= MAX_CHUNKS || self.visits >= MAX_VISITS
    }

    pub fn lines(&self) -> &[Numbered] {
        &self.lines
    }

    pub fn clear(&mut self) {
        self.lines.clear();
        self.visits = 0;
        // Clearing a large table would cost as much for each small group that follows.
        self.chunks = FxHashSet::default();
    }
}

pub fn join(lines: &[Numbered]) -> Edit {
    lines.iter().map(|(_, placed)| placed.to_edit()).collect()
}
