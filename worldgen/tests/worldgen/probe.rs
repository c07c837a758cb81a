//! Reads generated voxels back, as the engine would.

use farvox::glam::{IVec2, IVec3};
use farvox::{Area, BlockId, Blocks, Generator, Level, NodePos, Volume, WORLD_LIMIT};
use fastrand::Rng;

pub fn level(index: u8) -> Level {
    Level::new(index).unwrap()
}

pub fn name(blocks: &Blocks, id: BlockId) -> &str {
    blocks.get(id).unwrap().name()
}

/// A block within `reach` of the origin.
pub fn somewhere(rng: &mut Rng, reach: i32) -> IVec2 {
    IVec2::new(rng.i32(-reach..reach), rng.i32(-reach..reach))
}

/// A block near the origin, anywhere in the world, or just past one of its corners.
pub fn anywhere(rng: &mut Rng) -> IVec2 {
    match rng.u8(..4) {
        0 => somewhere(rng, 100),
        1 => {
            somewhere(rng, 100).map(|v| if v < 0 { -1 } else { 1 }) * WORLD_LIMIT
                + somewhere(rng, 70_000)
        }
        _ => somewhere(rng, WORLD_LIMIT),
    }
}

/// The node of `level` above `block`, at y = 0.
pub fn node_at(level: Level, block: IVec2) -> NodePos {
    NodePos::containing(level, IVec3::new(block.x, 0, block.y))
}

pub fn at_height(node: NodePos, y: i32) -> NodePos {
    NodePos::new(node.level(), node.coords().with_y(y))
}

/// Each voxel of `volume`, with its position in voxels of the level.
pub fn voxels(volume: &Volume) -> impl Iterator<Item = (IVec3, BlockId)> {
    let size = volume.size();
    (0..size.pow(3)).map(move |i| {
        let [x, z, y] = [i / size / size, i / size % size, i % size];
        (volume.min() + IVec3::new(x as i32, y as i32, z as i32), volume.get(x, y, z))
    })
}

/// All the nodes of one column that hold anything but air and deep stone.
pub struct Stack {
    pub nodes: Vec<Volume>,
}

impl Stack {
    pub fn new(generator: &impl Generator, level: Level, block: IVec2) -> Self {
        let node = node_at(level, block);
        let survey = generator.survey(Area::under(node));
        let open = survey.bounds(Area::under(node)).open();
        let fill = |y| {
            let mut volume = Volume::new(at_height(node, y));
            survey.fill(&mut volume);
            volume
        };
        Self { nodes: ((open.start - 1) >> 5..=open.end >> 5).map(fill).collect() }
    }

    /// The voxels of the column that holds `voxel`, from the sky down.
    pub fn column(&self, voxel: IVec2) -> impl Iterator<Item = (i32, BlockId)> {
        let [x, z] = (voxel & 31).to_array().map(|v| v as usize);
        self.nodes.iter().rev().flat_map(move |node| {
            (0..32).rev().map(move |y| (node.min().y + y as i32, node.get(x, y, z)))
        })
    }

    /// What is seen from above at `block`: its height in blocks, and what it is.
    pub fn top(&self, block: IVec2) -> (i32, BlockId) {
        let level = self.nodes[0].level().index();
        let (y, id) = self.column(block >> level).find(|&(_, id)| id != BlockId::AIR).unwrap();
        ((y + 1) << level, id)
    }
}

/// The 32 × 32 positions of a node's columns.
pub fn square() -> impl Iterator<Item = IVec2> {
    (0..1024).map(|i| IVec2::new(i / 32, i % 32))
}
