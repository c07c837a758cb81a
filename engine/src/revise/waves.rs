//! Remeshes the nodes that edits have outdated, a wave at a time.
//!
//! The meshes of a wave are shown together. A node that is outdated while a wave runs waits for the
//! next one, so edits in every frame cannot starve a slow mesher, and a node never has two jobs whose
//! results could land out of order.

use farvox_jobs::Priority;
use glam::IVec3;
use rustc_hash::FxHashSet;

use crate::{
    cut::Cut,
    model::NodePos,
    shells::{Levels, NodeShell, Shells, Work},
    stream::{Dispatch, Flow, Halt, URGENT, URGENT_SEATS},
};

/// A wave takes in later edits at most this often, so that it ends.
const MOST_MERGES: u8 = 8;

/// Waves run in two lanes, so that a click does not wait behind a large edit.
#[derive(Clone, Copy)]
pub(crate) enum Lane {
    /// Previews.
    Near,
    /// Commits.
    Far,
}

#[derive(Default)]
struct Wave {
    members: FxHashSet<NodePos>,
    /// The members that have no new content yet.
    waiting: Vec<NodePos>,
    /// The members of the wave after this one.
    next: FxHashSet<NodePos>,
    merges: u8,
}

#[derive(Default)]
pub(crate) struct Waves {
    near: Wave,
    far: Wave,
}

impl Waves {
    pub fn is_idle(&self) -> bool {
        [&self.near, &self.far].iter().all(|wave| wave.members.is_empty() && wave.next.is_empty())
    }

    /// Whether the next wave of previews is still small enough to be submitted in one update.
    pub fn has_room_near(&self) -> bool {
        self.near.next.len() < usize::from(URGENT_SEATS / 2)
    }

    /// Marks the nodes at `offsets` from `changed` for the next wave of `lane`.
    pub fn outdate(
        &mut self,
        lane: Lane,
        nodes: &mut Levels<NodeShell>,
        changed: NodePos,
        offsets: impl Iterator<Item = IVec3>,
    ) {
        let wave = match lane {
            Lane::Near => &mut self.near,
            Lane::Far => &mut self.far,
        };
        for node in offsets.map(|offset| changed.offset(offset)) {
            if let Some(shell) = nodes.get_mut(node) {
                shell.known.stale = true;
                wave.next.insert(node);
            }
        }
    }

    /// Shows each wave whose meshes have all come.
    pub fn land(&mut self, nodes: &mut Levels<NodeShell>, cut: &mut Cut) {
        let Self { near, far } = self;
        let outdated = |node| near.next.contains(&node) || far.next.contains(&node);
        for (members, waiting) in
            [(&mut near.members, &mut near.waiting), (&mut far.members, &mut far.waiting)]
        {
            waiting.retain(|&node| {
                nodes.get(node).is_some_and(|shell| {
                    shell.known.held && matches!(shell.work, Work::Wanted | Work::Queued(_))
                }) && members.contains(&node)
            });
            if waiting.is_empty() && !members.is_empty() {
                cut.release(nodes, std::mem::take(members).into_iter(), outdated);
            }
        }
    }

    /// Starts the next waves where there is room. That of commits waits until the world is `whole`.
    pub fn begin(&mut self, shells: &mut Shells, cut: &mut Cut, whole: bool) {
        let Self { near, far } = self;
        if whole && !far.next.is_empty() {
            // A job that is submitted from now on sees the later edit, so all of that has to join.
            let wanted = |node| shells.nodes.get(node).is_some_and(|s| s.work == Work::Wanted);
            let merges = far.merges < MOST_MERGES && far.waiting.iter().copied().any(wanted);
            if far.members.is_empty() || merges {
                far.merges = if merges { far.merges + 1 } else { 0 };
                for node in std::mem::take(&mut far.next) {
                    if near.members.contains(&node) {
                        near.next.insert(node);
                    } else {
                        far.enlist(node, shells, cut);
                    }
                }
            }
        }
        if near.members.is_empty() {
            for node in std::mem::take(&mut near.next) {
                // A node that is still loading may wait for anything, and a click must not.
                if shells.nodes.get(node).is_some_and(|shell| shell.known.ready) {
                    far.members.remove(&node);
                    near.enlist(node, shells, cut);
                } else {
                    far.next.insert(node);
                }
            }
        }
    }

    /// Submits every job of the previews, however long that takes.
    pub fn dispatch_near(&self, dispatch: &mut Dispatch<'_>) -> Flow {
        dispatch.priority = URGENT;
        self.near.waiting.iter().try_for_each(|&node| dispatch.node(node))
    }

    /// Submits jobs of the commits until time is up.
    pub fn dispatch_far(&self, dispatch: &mut Dispatch<'_>) -> Flow {
        dispatch.priority = Priority::Normal;
        self.far.waiting.iter().try_for_each(|&node| {
            dispatch.node(node)?;
            if dispatch.clock.is_up() { Err(Halt::Full) } else { Ok(()) }
        })
    }
}

impl Wave {
    /// Makes `node` want a job again. Its slot goes, which rejects the job that it may have.
    fn enlist(&mut self, node: NodePos, shells: &mut Shells, cut: &mut Cut) {
        let Some(shell) = shells.nodes.get_mut(node) else { return };
        if shell.work == Work::Wanted && !shell.known.ready && !shell.known.held {
            // Streaming has yet to get to it, and will find the edit there.
            shell.known.stale = false;
            return;
        }
        shell.work = Work::Wanted;
        if let Some(slot) = shell.slot.take() {
            shells.slots.nodes.remove(slot);
        }
        cut.hold(&mut shells.nodes, node);
        self.members.insert(node);
        self.waiting.push(node);
    }
}
