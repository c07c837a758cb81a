//! What the downsamples of one editor share, on any thread.

use std::sync::{Arc, Mutex};

use super::{comparison::Comparison, octant::Scratch};
use crate::model::lock;

/// Whether a child that is all one block has changed; and the classes of it, of the generated child and of the
/// generated parent.
pub(super) type Uniform = (bool, [u32; 3]);

/// How many comparisons of uniform nodes are kept.
const KEPT: usize = 32;

#[derive(Default)]
pub(crate) struct Workspace {
    spare: Mutex<Vec<Box<Scratch>>>,
    uniform: Mutex<Vec<(Uniform, Arc<Comparison>)>>,
}

impl Workspace {
    pub(super) fn take_scratch(&self) -> Box<Scratch> {
        let spare = lock(&self.spare).pop();
        spare.unwrap_or_else(bytemuck::zeroed_box)
    }

    pub(super) fn give_back(&self, scratch: Box<Scratch>) {
        lock(&self.spare).push(scratch);
    }

    /// The comparison of any nodes that are uniform in this `way`.
    pub(super) fn uniform(
        &self,
        way: Uniform,
        make: impl FnOnce() -> Arc<Comparison>,
    ) -> Arc<Comparison> {
        let mut known = lock(&self.uniform);
        if let Some((_, comparison)) = known.iter().find(|it| it.0 == way) {
            return comparison.clone();
        }
        if known.len() == KEPT {
            known.remove(0);
        }
        let comparison = make();
        known.push((way, comparison.clone()));
        comparison
    }
}
