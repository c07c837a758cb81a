//! Keeps the new content of edited nodes aside, so that all of it is shown in one update.

use super::{Cut, Nodes};
use crate::model::NodePos;

impl Cut {
    /// Puts aside whatever `node` settles with from now on, in place of what is aside already.
    pub fn hold(&mut self, nodes: &mut Nodes, node: NodePos) {
        if let Some(shell) = nodes.get_mut(node) {
            (shell.known.stale, shell.known.held) = (true, true);
            self.discard_aside(node);
        }
    }

    /// Shows what was put aside for the nodes of `wave`. `outdated` says which of them a later edit
    /// has touched. A node whose job failed keeps what it had.
    pub fn release(
        &mut self,
        nodes: &mut Nodes,
        wave: impl Iterator<Item = NodePos>,
        outdated: impl Fn(NodePos) -> bool,
    ) {
        let mut fresh = Vec::new();
        for node in wave {
            let Some(shell) = nodes.get_mut(node).filter(|shell| shell.known.held) else {
                continue;
            };
            shell.known.held = false;
            if let Some(look) = self.aside.remove(&node) {
                // Every flag is cleared before the first seam is mended, so no cap comes and goes.
                shell.known.stale = outdated(node);
                // Most of a large edit is sky that stays sky, or rock that stays buried.
                let old = &shell.known;
                let is_blank = old.blank().is_some() && look.blank().is_some() && !old.stand_in;
                if !(is_blank && old.solid == look.solid) {
                    fresh.push((node, look));
                }
            }
        }
        for (node, look) in fresh {
            self.fill(nodes, node, look);
        }
    }

    pub(super) fn discard_aside(&mut self, node: NodePos) {
        if let Some(mesh) = self.aside.remove(&node).and_then(|look| look.mesh) {
            self.meshes.free(mesh);
        }
    }
}
