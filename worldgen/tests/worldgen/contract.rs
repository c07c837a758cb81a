//! What the engine asks of any generator, checked voxel by voxel.

use farvox::glam::{IVec2, IVec3};
use farvox::{Area, BlockId, BlockKind, Blocks, Generator, NodePos, Volume};

use crate::probe::{at_height, level, voxels};

pub fn filled(generator: &impl Generator, node: NodePos) -> Volume {
    let mut volume = Volume::new(node);
    generator.survey(Area::under(node)).fill(&mut volume);
    volume
}

/// The nodes of the column of `node` that the bounds leave open, and one more at each end.
pub fn open_nodes(generator: &impl Generator, node: NodePos) -> impl Iterator<Item = NodePos> {
    let open = generator.survey(Area::under(node)).bounds(Area::under(node)).open();
    ((open.start - 1) >> 5..=open.end >> 5).map(move |y| at_height(node, y))
}

/// Air, liquid or solid.
fn matter(blocks: &Blocks, id: BlockId) -> BlockKind {
    match blocks.get(id).unwrap().kind() {
        BlockKind::Cutout => BlockKind::Opaque,
        kind => kind,
    }
}

/// Each voxel of `node` is of the same matter as one of its eight children.
pub fn assert_agrees_with_children(generator: &impl Generator, node: NodePos) {
    let (blocks, finer) = (generator.blocks(), level(node.level().index() - 1));
    let corner = |n: i32| IVec3::new(n & 1, n >> 1 & 1, n >> 2);
    let children: Vec<Volume> = (0..8)
        .map(|n| filled(generator, NodePos::new(finer, node.coords() * 2 + corner(n))))
        .collect();
    for (at, block) in voxels(&filled(generator, node)) {
        let child = |n: i32| {
            let local = ((at - node.min_voxel()) * 2 + corner(n)).as_usizevec3();
            let (half, within) = (local / 32, local % 32);
            children[half.x + 2 * half.y + 4 * half.z].get(within.x, within.y, within.z)
        };
        let own = matter(&blocks, block);
        assert!((0..8).any(|n| matter(&blocks, child(n)) == own), "{own:?} at {at} of {node}");
    }
}

/// The padded voxels of `node` keep to their bounds, and are those that a far wider survey gives
/// the node itself and the one at `step` from it.
pub fn assert_pure(generator: &impl Generator, node: NodePos, step: IVec3) {
    let area = Area::under(node).padded();
    let (narrow, mut padded) = (generator.survey(area), Volume::padded(node));
    narrow.fill(&mut padded);
    let wide = generator.survey(Area::new(node.level(), area.min() - IVec2::new(31, 36), 101));
    let bounds = narrow.bounds(area);
    for other in [node, NodePos::new(node.level(), node.coords() + step)] {
        let mut plain = Volume::new(other);
        wide.fill(&mut plain);
        for (at, block) in voxels(&padded) {
            assert_eq!(bounds.uniform(at.y..at.y + 1).unwrap_or(block), block, "{at} of {node}");
            let local = (at - plain.min()).as_uvec3().as_usizevec3();
            if local.max_element() < 32 {
                assert_eq!(plain.get(local.x, local.y, local.z), block, "{at} of {node}");
            }
        }
    }
}

/// Checks both on the column over `block`, on the level numbered `index`.
pub fn assert_keeps_contract(generator: &impl Generator, index: u8, block: IVec2) {
    let column = crate::probe::node_at(level(index), block);
    for (n, node) in (block.x..).zip(open_nodes(generator, column)) {
        assert_pure(generator, node, IVec3::new(n, n / 3, n / 9).rem_euclid(IVec3::splat(3)) - 1);
        if index > 0 {
            assert_agrees_with_children(generator, node);
        }
    }
}
