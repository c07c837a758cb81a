//! Checks and repairs the levels above 0, by deriving them again from the chunks.

use super::{
    Editor,
    batch::BatchContext,
    climb::{BesideDamage, NodeContent},
    old_rule,
    rederive::{FAMILIES_PER_PASS, rank},
};
use crate::{
    model::{Error, Level, NodePos},
    save::Format,
};

impl Editor {
    /// Saves what is pending, then reads the whole save and lists all that is wrong with it:
    /// damage, as [`Error::Save`], and nodes that do not follow from the level below, as
    /// [`Error::StaleLod`]. It changes nothing.
    ///
    /// The levels of a world of format 1 are held to that format's rule. In one that is partly
    /// [upgraded](Self::upgrade), the nodes that have yet to be rewritten are checked only for damage.
    ///
    /// # Errors
    /// The check could not be made: a write or a read failed, or the generator panicked.
    pub fn check(&mut self) -> Result<Vec<Error>, Error> {
        self.save_all()?;
        let mut problems = self.archive().verify()?;
        let (context, format) = (self.queue.batch_context(self.blocks()), self.archive().format());
        for level in Level::MAX.and_finer().skip(1) {
            let mut nodes = context.nodes_to_derive(level)?;
            if let Format::Upgrading { last } = format {
                nodes.retain(|&node| rank(node) <= rank(last));
            }
            for pass in nodes.chunks(FAMILIES_PER_PASS) {
                let stale = match format {
                    Format::One => old_rule::stale_nodes(context, pass)?,
                    _ => stale_nodes(context, pass)?,
                };
                problems.extend(stale.into_iter().map(|node| Error::StaleLod { node }));
            }
        }
        Ok(problems)
    }

    /// Rebuilds the levels above 0 from level 0, whether they are stale, missing or damaged, and
    /// gives the number of nodes that it rewrote or removed. All is durable when it returns.
    /// A world of an older format is [upgraded](Self::upgrade) first, and those nodes count too.
    ///
    /// A damaged chunk cannot be rebuilt, and [`check`](Self::check) goes on listing it until an
    /// edit that is not undoable fills the whole of it.
    ///
    /// # Errors
    /// The save is open only for reading, a write or a read failed, or the generator panicked.
    pub fn repair(&mut self) -> Result<usize, Error> {
        self.archive().own()?;
        self.archive().writable()?;
        self.save_all()?;
        self.publish_blocks();
        let mut count = self.queue.upgrade(self.blocks(), |_| ())?;
        let context = self.queue.batch_context(self.blocks());
        for level in Level::MAX.and_finer().skip(1) {
            for pass in context.nodes_to_derive(level)?.chunks(FAMILIES_PER_PASS) {
                let updates =
                    context.derive(&context.whole_families(pass, BesideDamage::Derive, drop)?)?;
                if updates.is_empty() {
                    continue;
                }
                count += updates.len();
                let mut state = self.queue.state();
                let version = state.accepted.next();
                (state.accepted, state.committed) = (version, version);
                let records = updates.into_iter().map(|it| (it.change.node, it.record));
                self.archive().commit(version, records.collect());
                drop(state);
                self.throttle()?;
            }
            // The next level reads this one, so its index must have no lost slots.
            self.archive().repair_index()?;
        }
        self.save_all().map(|()| count)
    }
}

/// Those of `nodes` that can be read and do not follow from the level below.
fn stale_nodes(context: BatchContext<'_>, nodes: &[NodePos]) -> Result<Vec<NodePos>, Error> {
    let mut families = context.whole_families(nodes, BesideDamage::Keep, drop)?;
    families.retain(|it| !matches!(it.old, NodeContent::Damaged));
    Ok(context.derive(&families)?.into_iter().map(|it| it.change.node).collect())
}
