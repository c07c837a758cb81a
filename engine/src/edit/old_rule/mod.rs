//! The rule that the levels of a world of format 1 follow, which `docs/format-1.md` states. It serves
//! only to check such a world.

mod lanes;
mod octant;

use std::cell::OnceCell;

use glam::IVec3;

use super::{batch::BatchContext, climb::NodeContent, generated::GeneratedCache};
use crate::model::{
    Blocks, Error, NodePos,
    voxels::{Canvas, SIZE, Voxels, planes::NONE},
};
use octant::Octant;

/// Those of `nodes` that can be read and do not follow from the level below.
pub(super) fn stale_nodes(
    context: BatchContext<'_>,
    nodes: &[NodePos],
) -> Result<Vec<NodePos>, Error> {
    let read = |node| NodeContent::new(&context.archive.read(node));
    let families = nodes.iter().map(|&node| Family::gather(node, read));
    let families: Vec<_> = families.collect::<Result<_, Error>>()?;
    let if_stale =
        |it: &Family| Ok(it.is_stale(context.generated_cache, context.blocks).then_some(it.node));
    let stale = context.run_tasks("check_format_1", &families, 1, if_stale)?;
    Ok(stale.into_iter().flatten().collect())
}

/// A node above level 0, with all that is needed to downsample it without reading the disk.
struct Family {
    node: NodePos,
    stored: NodeContent,
    /// For each of its four columns of children: the node under them, the two, and the node over them.
    columns: [[NodeContent; 4]; 4],
}

impl Family {
    fn gather(
        node: NodePos,
        read: impl Fn(NodePos) -> Result<NodeContent, Error>,
    ) -> Result<Self, Error> {
        let mut family = Self { node, stored: read(node)?, columns: Default::default() };
        for column in 0..4 {
            for slot in 0..4 {
                family.columns[column][slot] = read(family.member(column, slot))?;
            }
        }
        Ok(family)
    }

    fn member(&self, column: usize, slot: usize) -> NodePos {
        let offset = IVec3::new(column as i32 / 2, slot as i32 - 1, column as i32 % 2);
        self.node.children()[0].offset(offset)
    }

    /// Whether its record is wrong, missing or surplus. It panics if the generator does.
    fn is_stale(&self, generated_cache: &GeneratedCache, blocks: &Blocks) -> bool {
        if let NodeContent::Damaged = self.stored {
            return false;
        }
        // No two writes overlap, so what they have changed is what differs from the generated node.
        let derived = self.derive(generated_cache, blocks).filter(|it| *it.changed() != NONE);
        match (self.stored.edited(), derived) {
            (Some(stored), Some(it)) => Canvas::difference(it.view(), stored.voxels.view()) != NONE,
            (stored, derived) => stored.is_some() || derived.is_some(),
        }
    }

    /// The node as it should be, if anything is written over the generated one. The part over a
    /// damaged child is taken as it is stored.
    fn derive(&self, generated_cache: &GeneratedCache, blocks: &Blocks) -> Option<Canvas> {
        let corner = |child: NodePos| (child.coords() & 1) * (SIZE as i32 / 2);
        let generated = || Canvas::new(generated_cache.node(self.node).view());
        let (mut canvas, mut kept) = (None, NONE);
        for (column, content) in self.columns.iter().enumerate() {
            let octants: [OnceCell<Box<Octant>>; 4] = Default::default();
            let octant = |slot: usize| {
                &**octants[slot].get_or_init(|| {
                    let child = self.member(column, slot);
                    let (was, parent) =
                        (generated_cache.node(child), generated_cache.node(child.parent()));
                    let now = content[slot].edited().map_or(&was, |record| &record.voxels);
                    let voxels = [now, &was, &parent].map(|it| Voxels::view(it));
                    Octant::new(voxels, corner(child), blocks)
                })
            };
            let edited = |slot: usize| content[slot].edited().map(|_| octant(slot));
            for slot in 1..=2 {
                if let NodeContent::Damaged = content[slot] {
                    octant::mark(&mut kept, corner(self.member(column, slot)));
                    continue;
                }
                // A neighbour matters only to this octant's strays, and only if it has been dug.
                let is_near_digging = || {
                    [slot - 1, slot + 1].into_iter().any(|n| edited(n).is_some_and(Octant::is_dug))
                };
                let own = edited(slot).or_else(|| is_near_digging().then(|| octant(slot)));
                let Some(own) = own else { continue };
                let [below, above] =
                    [slot - 1, slot + 1].map(|n| own.has_strays().then(|| edited(n))?);
                if let Some(taken) = own.taken(below, above) {
                    own.write(&taken, canvas.get_or_insert_with(generated));
                }
            }
        }
        if let Some(stored) = self.stored.edited().filter(|_| kept != NONE) {
            canvas.get_or_insert_with(generated).copy(stored.voxels.view(), &kept, 0..SIZE);
        }
        canvas
    }
}
