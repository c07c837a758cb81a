//! Derives a whole level again, a pass at a time: for a check, a repair or an upgrade.

use super::{
    batch::{BatchContext, NODES_PER_PASS},
    climb::{self, BesideDamage, Family, NodeContent},
    footprint::order,
    stale::{Change, Stale},
};
use crate::model::{Error, Level, NodePos};

/// A family holds up to 65 records, most of which it shares with the next.
pub(super) const FAMILIES_PER_PASS: usize = NODES_PER_PASS / 8;

/// Sorts the nodes of all levels as they are derived. A saved head relies on this order.
pub(super) fn rank(node: NodePos) -> (Level, [i32; 3]) {
    (node.level(), order(node))
}

impl BatchContext<'_> {
    /// The nodes of `level`, which is above 0, that have a record or may need one, by [`rank`].
    pub(super) fn nodes_to_derive(self, level: Level) -> Result<Vec<NodePos>, Error> {
        let below = Level::new(level.index() - 1).unwrap_or_default();
        let mut nodes = self.archive.nodes(level)?;
        for children in self.archive.nodes(below)?.chunks(NODES_PER_PASS) {
            let above = Stale::above(children.iter().map(|&it| Change::whole(it)));
            nodes.extend(above.iter().map(|it| it.node));
        }
        nodes.sort_unstable_by_key(|&node| rank(node));
        nodes.dedup();
        Ok(nodes)
    }

    /// Reads all that it takes to derive `nodes` whole. The damage that it meets goes to `damaged`.
    pub(super) fn whole_families(
        self,
        nodes: &[NodePos],
        beside_damage: BesideDamage,
        mut damaged: impl FnMut(Error),
    ) -> Result<Vec<Family>, Error> {
        let stale = Vec::from_iter(nodes.iter().map(|&node| Stale::whole(node)));
        climb::gather(&stale, beside_damage, None, |node| {
            let read = self.archive.read(node);
            let content = NodeContent::new(&read)?;
            read.err().into_iter().for_each(&mut damaged);
            Ok(content)
        })
    }
}
