//! The climb: downsamples changed nodes into their parents, one level after another.
//! `docs/editing.md` states the rule.

mod lanes;
mod octant;

use std::{cell::OnceCell, sync::Arc};

use glam::IVec3;

use super::{Reach, footprint::order, generated::GeneratedCache};
use crate::model::{
    Blocks, Error, NodePos, Record,
    voxels::{Canvas, SIZE, Voxels, planes::ALL},
};
use octant::Octant;

/// What is stored for a node.
#[derive(Clone, Default)]
pub(super) enum NodeContent {
    #[default]
    Generated,
    Edited(Arc<Voxels>),
    Damaged,
}

impl NodeContent {
    /// Fails if the read did for any reason but damage, since the record may then be intact.
    pub fn new(read: &Result<Option<Arc<Record>>, Error>) -> Result<Self, Error> {
        match read {
            Ok(None) => Ok(Self::Generated),
            Ok(Some(record)) => Ok(Self::Edited(record.voxels.clone())),
            Err(error) if error.is_damage() => Ok(Self::Damaged),
            Err(error) => Err(error.clone()),
        }
    }

    fn edited(&self) -> Option<&Voxels> {
        if let Self::Edited(voxels) = self { Some(voxels) } else { None }
    }
}

/// For each of a node's four columns of children, a bit for each of four nodes: the one under its
/// children, the two children, and the one over them.
pub(super) type ChildMask = [u8; 4];

/// Every child.
pub(super) const CHILDREN: ChildMask = [0b0110; 4];

/// The parents that depend on any of `nodes`, each with those that it depends on, by column.
pub(super) fn parents(nodes: impl IntoIterator<Item = NodePos>) -> Vec<(NodePos, ChildMask)> {
    let mut parents = Vec::new();
    for node in nodes {
        let half = node.coords() & 1;
        // A child at the top of its parent is also the node under the children of the next one.
        for step in [0, 2 * half.y - 1] {
            let mut mask = ChildMask::default();
            mask[(2 * half.x + half.z) as usize] = 1 << (1 + half.y - 2 * step);
            parents.push((node.parent().offset(IVec3::Y * step), mask));
        }
    }
    parents.sort_unstable_by_key(|parent| order(parent.0));
    parents.dedup_by(|later, kept| {
        let same = later.0 == kept.0;
        (0..4).filter(|_| same).for_each(|column| kept.1[column] |= later.1[column]);
        same
    });
    parents
}

/// A node above level 0, with its children and their vertical neighbours: all that is needed to
/// downsample it without reading the disk.
pub(super) struct Family {
    pub node: NodePos,
    pub old: NodeContent,
    changed: ChildMask,
    around: [[NodeContent; 4]; 4],
}

/// A node's new record, if it needs one, and where it differs from the old.
pub(super) type NodeUpdate = (Option<Arc<Record>>, Reach);

impl Family {
    /// Reads what `node` needs once the nodes of `changed` have changed. If it is damaged itself,
    /// that is every child.
    pub fn gather(
        node: NodePos,
        changed: ChildMask,
        mut read: impl FnMut(NodePos) -> Result<NodeContent, Error>,
    ) -> Result<Self, Error> {
        let old = read(node)?;
        let changed = if let NodeContent::Damaged = old { CHILDREN } else { changed };
        let mut family = Self { node, old, changed, around: Default::default() };
        for column in (0..4).filter(|&column| changed[column] != 0) {
            let near = |slots: u8| slots | slots << 1 | slots >> 1;
            let needed = near(near(changed[column]) & CHILDREN[column]);
            for slot in (0..4).filter(|slot| needed >> slot & 1 == 1) {
                family.around[column][slot] = read(family.member(column, slot))?;
            }
        }
        Ok(family)
    }

    fn member(&self, column: usize, slot: usize) -> NodePos {
        let offset = IVec3::new(column as i32 / 2, slot as i32 - 1, column as i32 % 2);
        self.node.children()[0].offset(offset)
    }

    /// Downsamples the node. Returns `None` if the result is what is stored. The part over a
    /// damaged child stays as it is. It panics if the generator does.
    pub fn derive(&self, generated_cache: &GeneratedCache, blocks: &Blocks) -> Option<NodeUpdate> {
        let corner = |child: NodePos| (child.coords() & 1) * (SIZE as i32 / 2);
        let (mut canvas, mut kept) = (None, self.old.edited().map(|_| ALL));
        let generated = OnceCell::new();
        let generated = || generated.get_or_init(|| generated_cache.node(self.node)).view();
        for (column, content) in self.around.iter().enumerate() {
            let octants: [OnceCell<Box<Octant>>; 4] = Default::default();
            let octant = |slot: usize| {
                &**octants[slot].get_or_init(|| {
                    let child = self.member(column, slot);
                    let (was, parent) =
                        (generated_cache.node(child), generated_cache.node(child.parent()));
                    let now = content[slot].edited().unwrap_or(&was);
                    Octant::new([now, &was, &parent].map(Voxels::view), corner(child), blocks)
                })
            };
            let edited = |slot: usize| content[slot].edited().map(|_| octant(slot));
            for slot in 1..=2 {
                let changed = self.changed[column] >> (slot - 1) & 0b111;
                if changed == 0 || matches!(content[slot], NodeContent::Damaged) {
                    continue;
                }
                // A neighbour matters only to this octant's strays, and only if it has been dug.
                let is_near_digging = || {
                    [slot - 1, slot + 1].into_iter().any(|n| edited(n).is_some_and(Octant::is_dug))
                };
                let own = edited(slot).or_else(|| is_near_digging().then(|| octant(slot)));
                kept.iter_mut()
                    .for_each(|kept| octant::clear(kept, corner(self.member(column, slot))));
                let Some(own) = own else { continue };
                let [below, above] =
                    [slot - 1, slot + 1].map(|n| own.has_strays().then(|| edited(n))?);
                if let Some(taken) = own.taken(below, above) {
                    own.write(&taken, canvas.get_or_insert_with(|| Canvas::new(generated())));
                }
            }
        }
        if let Some((old, kept)) = self.old.edited().zip(kept) {
            canvas.get_or_insert_with(|| Canvas::new(generated())).copy(old.view(), &kept, 0..SIZE);
        }

        // No two writes overlap, so what they have changed is what differs from the generated node.
        let from_generated = canvas.as_ref().map_or(Reach::default(), |it| Reach::of(it.changed()));
        let reach = match (&self.old, &canvas) {
            (NodeContent::Damaged, _) => Reach::ALL,
            (NodeContent::Edited(old), Some(new)) => {
                Reach::of(&Canvas::difference(new.view(), old.view()))
            }
            _ => from_generated,
        };
        let is_surplus = self.old.edited().is_some() && from_generated.is_empty();
        let record = |canvas: Canvas| Record::chunk(canvas.pack().into(), Box::default());
        (is_surplus || !reach.is_empty()).then(|| {
            (canvas.filter(|_| !from_generated.is_empty()).map(record).map(Arc::new), reach)
        })
    }
}
