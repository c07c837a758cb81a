//! Generated nodes of any level, on any thread, with the latest kept.

use std::sync::{Arc, Mutex};

use glam::IVec3;
use hashlink::LinkedHashMap;
use rustc_hash::FxBuildHasher;

use super::lock;
use crate::{Area, Blocks, Bounds, Generator, NODE_SIZE, NodePos, Survey, Volume, voxels::Voxels};

/// What an entry of a cache takes besides its value's own bytes.
const OVERHEAD: usize = 160;

/// Its methods panic if the generator does, or if it gives a block that its table lacks.
pub(crate) struct Land {
    generator: Arc<dyn Generator>,
    blocks: Arc<Blocks>,
    columns: Cache<(Box<dyn Survey>, Bounds)>,
    nodes: Cache<Voxels>,
}

impl Land {
    /// The land of `generator`, which keeps about `bytes` of it.
    pub fn new(generator: Arc<dyn Generator>, blocks: Arc<Blocks>, bytes: usize) -> Self {
        Self { generator, blocks, columns: Cache::new(bytes / 4), nodes: Cache::new(bytes / 4 * 3) }
    }

    /// The same land, with caches of its own.
    pub fn apart(&self, bytes: usize) -> Self {
        Self::new(self.generator.clone(), self.blocks.clone(), bytes)
    }

    /// The bounds of the column that holds `node`.
    pub fn bounds(&self, node: NodePos) -> Bounds {
        self.column(node).1
    }

    pub fn node(&self, node: NodePos) -> Arc<Voxels> {
        let (column, bottom) = (self.column(node), node.min_voxel().y);
        if let Some(block) = column.1.uniform(bottom..bottom + NODE_SIZE) {
            return Arc::new(Voxels::filled(block));
        }
        self.nodes.get(node, || {
            let mut volume = Volume::new(node);
            column.0.fill(&mut volume);
            let voxels = Voxels::pack(&volume);
            self.blocks.check(voxels.view().palette.iter().copied());
            (voxels.bytes(), voxels)
        })
    }

    fn column(&self, node: NodePos) -> Arc<(Box<dyn Survey>, Bounds)> {
        self.columns.get(NodePos::new(node.level(), node.coords() * IVec3::new(1, 0, 1)), || {
            let area = Area::under(node);
            let survey = self.generator.survey(area);
            let bounds = survey.bounds(area);
            self.blocks.check([bounds.rock()]);
            (survey.bytes(), (survey, bounds))
        })
    }
}

struct Cache<T> {
    budget: usize,
    entries: Mutex<Entries<T>>,
}

struct Entries<T> {
    /// With their bytes, least recently used first.
    values: LinkedHashMap<NodePos, (usize, Arc<T>), FxBuildHasher>,
    bytes: usize,
}

impl<T> Cache<T> {
    fn new(budget: usize) -> Self {
        Self { budget, entries: Mutex::new(Entries { values: Default::default(), bytes: 0 }) }
    }

    /// No thread waits for another's `make`, so two may make the same value.
    fn get(&self, key: NodePos, make: impl FnOnce() -> (usize, T)) -> Arc<T> {
        if let Some((_, value)) = lock(&self.entries).values.to_back(&key) {
            return value.clone();
        }
        let (bytes, value) = make();
        let (bytes, value) = (bytes + OVERHEAD, Arc::new(value));
        let Entries { values, bytes: held } = &mut *lock(&self.entries);
        *held += bytes;
        *held -= values.insert(key, (bytes, value.clone())).map_or(0, |old| old.0);
        while *held > self.budget && values.len() > 1 {
            *held -= values.pop_front().map_or(0, |(_, old)| old.0);
        }
        value
    }
}
