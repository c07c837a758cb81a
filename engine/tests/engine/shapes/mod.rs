//! States and shapes: their table, their meshes, and worlds that have them.

mod faces;
mod liquids;
mod states;
mod turning;
mod worlds;

use farvox::{
    Block, BlockId, BlockKind, Blocks, Face, Family, Mesh, Mesher, NodePos, Preset, Shape,
    ShapeBox, Volume, glam::IVec3,
};
use fastrand::Rng;

use crate::scenes::{self, WATER};

const PRESETS: [Preset; 13] = {
    use Preset::*;
    [Slab, Stairs, Fence, Wall, Pane, Door, Trapdoor, Gate, Ladder, Carpet, Layer, Torch, Lantern]
};

/// A few boxes that may overlap, many of them on the sides of the block.
fn random_shape(rng: &mut Rng) -> Shape {
    let boxes = (0..rng.usize(1..5)).map(|_| {
        let min = [(); 3].map(|()| rng.u8(..26).saturating_sub(10));
        let it = ShapeBox::new(min, min.map(|low| rng.u8(low + 1..30).min(16)));
        match rng.u8(..3) {
            0 => it.with_colour([rng.u8(..), 2, 3]),
            1 => it.with_texture(Face::ALL[rng.usize(..6)], Face::ALL[rng.usize(..6)]),
            _ => it,
        }
    });
    Shape::new(boxes).unwrap()
}

/// The presets, each also waterlogged; random shapes of each kind, in four directions; and water with levels.
fn families() -> Vec<Family> {
    use BlockKind::{Cutout, Opaque, Translucent};
    let (water, mut rng) = (scenes::blocks(7).get(WATER).unwrap().clone(), Rng::with_seed(1));
    let mut families = Vec::from_iter(PRESETS.map(|preset| {
        let kind = if preset == Preset::Pane { Translucent } else { Opaque };
        let base = Block::new(format!("{preset:?}").to_lowercase(), [9; 3]).with_kind(kind);
        Family::of(preset, base).waterlogged(&water)
    }));
    for (n, kind) in [Opaque, Opaque, Cutout, Translucent].into_iter().cycle().take(12).enumerate()
    {
        let base = Block::new(format!("random_{n}"), [9; 3]).with_face_colour(Face::NegZ, [7; 3]);
        let shape = random_shape(&mut rng).with_kind(kind);
        families.push(Family::new(base.with_shape(shape)).facing());
    }
    families.push(Family::liquid(Block::new("stream", water.colour(Face::PosY))));
    families
}

/// The six blocks of [`scenes`], and then the [`families`].
fn table() -> Blocks {
    let mut blocks = scenes::blocks(7);
    families().iter().for_each(|family| _ = blocks.add_family(family).unwrap());
    blocks
}

/// A state of a name that is picked at random.
fn random_state(rng: &mut Rng, blocks: &Blocks, names: &[&str]) -> BlockId {
    let states = Vec::from_iter(blocks.states(rng.choice(names).unwrap()));
    rng.choice(states).unwrap().0
}

/// The padded chunk at the origin.
struct Scene(Vec<BlockId>);

impl Scene {
    fn new(mut block_at: impl FnMut(IVec3) -> BlockId) -> Self {
        let at = |i: i32| IVec3::new(i / 34 / 34, i % 34, i / 34 % 34) - 1;
        Self((0..34 * 34 * 34).map(|i| block_at(at(i))).collect())
    }

    /// Air beyond the padding.
    fn get(&self, at: IVec3) -> BlockId {
        let is_inside = at.min_element() >= -1 && at.max_element() <= 32;
        if is_inside {
            self.0[(at + 1).dot(IVec3::new(34 * 34, 1, 34)) as usize]
        } else {
            BlockId::AIR
        }
    }

    fn mesh(&self, mesher: &mut Mesher, blocks: &Blocks) -> Mesh {
        let mut volume = Volume::padded(NodePos::default());
        volume.load(&self.0);
        mesher.mesh(&volume, blocks)
    }
}

fn voxels() -> impl Iterator<Item = IVec3> {
    (0..32 * 32 * 32).map(|i| IVec3::new(i / 1024, i / 32 % 32, i % 32))
}
