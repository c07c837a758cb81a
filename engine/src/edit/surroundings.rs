//! All that the light of one chunk follows from.

use std::{array::from_fn, fmt, sync::Arc};

use super::Probe;
use crate::{
    light::{Lighter, NodeLight, Overhead},
    model::{Blocks, Error, NodePos, Simd, voxels::Voxels},
};

pub(super) struct Surroundings {
    /// With y running fastest, then z.
    pub chunks: Vec<Arc<Voxels>>,
    pub overhead: Overhead,
    pub blocks: Arc<Blocks>,
}

impl Surroundings {
    pub fn light(&self, lighter: &mut Lighter) -> NodeLight {
        let around = from_fn(|x| from_fn(|z| from_fn(|y| self.chunks[x * 9 + z * 3 + y].view())));
        lighter.light(&around, &self.overhead, &self.blocks)
    }
}

/// The light stage's kernel with its inputs for some chunks. It is for the project's own tests and benchmarks.
#[doc(hidden)]
pub struct LightKernel {
    lighter: Lighter,
    chunks: Vec<Surroundings>,
}

impl LightKernel {
    /// Reads what `probe` has around each of `chunks`.
    pub fn new(probe: &mut Probe, chunks: &[NodePos], simd: Simd) -> Result<Self, Error> {
        let chunks = chunks.iter().map(|&chunk| probe.surroundings(chunk));
        let mut lighter = Lighter::default();
        lighter.simd = simd;
        Ok(Self { lighter, chunks: chunks.collect::<Result<_, _>>()? })
    }

    /// Lights each of the chunks.
    pub fn run(&mut self) -> impl Iterator<Item = NodeLight> {
        self.chunks.iter().map(|chunk| chunk.light(&mut self.lighter))
    }
}

impl fmt::Debug for LightKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LightKernel").finish_non_exhaustive()
    }
}
