//! Generates nodes of any level on any thread, and caches the most recent.

use std::sync::{Arc, Mutex};

use glam::{IVec2, IVec3};

use crate::model::{
    Area, Blocks, Bounds, Cache, Generator, Ground, Identity, Level, NODE_SIZE, NodePos, Survey,
    Volume, lock, voxels::Voxels,
};

type Shared<T> = Mutex<Cache<NodePos, Arc<T>>>;

/// Its methods panic if the generator does, or if it gives a block that its table lacks.
pub(crate) struct GeneratedCache {
    generator: Arc<dyn Generator>,
    blocks: Arc<Blocks>,
    columns: Shared<(Box<dyn Survey>, Bounds)>,
    nodes: Shared<Voxels>,
}

impl GeneratedCache {
    /// A cache of about `bytes` for the nodes of `generator`.
    pub fn new(generator: Arc<dyn Generator>, blocks: Arc<Blocks>, bytes: usize) -> Self {
        let (columns, nodes) = (Cache::new(bytes / 4).into(), Cache::new(bytes / 4 * 3).into());
        Self { generator, blocks, columns, nodes }
    }

    /// A new, empty cache for the same generator.
    pub fn with_own_cache(&self, bytes: usize) -> Self {
        Self::new(self.generator.clone(), self.blocks.clone(), bytes)
    }

    pub fn identity(&self) -> Identity {
        self.generator.identity()
    }

    /// The bounds of the column that holds `node`.
    pub fn bounds(&self, node: NodePos) -> Bounds {
        self.column(node).1
    }

    /// The first block above the ground at an x and z, if the generator tells it and it is firm.
    pub fn told_ground(&self, at: IVec2) -> Option<i32> {
        let column = self.column(NodePos::containing(Level::FULL, IVec3::new(at.x, 0, at.y)));
        column.0.ground(at).filter(|ground| ground.is_firm()).map(Ground::top)
    }

    pub fn node(&self, node: NodePos) -> Arc<Voxels> {
        let (column, bottom) = (self.column(node), node.min_voxel().y);
        if let Some(block) = column.1.uniform(bottom..bottom + NODE_SIZE) {
            return Arc::new(Voxels::filled(block));
        }
        cached(&self.nodes, node, || {
            let mut volume = Volume::new(node);
            column.0.fill(&mut volume);
            let voxels = Voxels::pack(&volume);
            self.blocks.check(voxels.view().palette.iter().copied());
            (voxels.bytes(), voxels)
        })
    }

    fn column(&self, node: NodePos) -> Arc<(Box<dyn Survey>, Bounds)> {
        cached(
            &self.columns,
            NodePos::new(node.level(), node.coords() * IVec3::new(1, 0, 1)),
            || {
                let area = Area::under(node);
                let survey = self.generator.survey(area);
                let bounds = survey.bounds(area);
                self.blocks.check([bounds.rock()]);
                (survey.bytes(), (survey, bounds))
            },
        )
    }
}

/// No thread waits for another's `make`, so two may make the same value.
fn cached<T>(cache: &Shared<T>, node: NodePos, make: impl FnOnce() -> (usize, T)) -> Arc<T> {
    if let Some(value) = lock(cache).get(node) {
        return value.clone();
    }
    let (bytes, value) = make();
    let value = Arc::new(value);
    lock(cache).insert(node, value.clone(), bytes);
    value
}
