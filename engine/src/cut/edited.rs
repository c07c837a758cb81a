//! Keeps the new content of edited nodes hidden, so that all of it is shown in one update.

use super::Cut;
use crate::model::NodePos;

impl Cut {
    /// Says whether an edit has outdated a node. One that is stale draws its caps toward neighbours
    /// that load later, which keeps the seams closed until its new content is shown.
    pub fn set_stale(&mut self, node: NodePos, stale: bool) {
        if stale {
            self.stale.insert(node);
        } else {
            self.stale.remove(&node);
        }
    }

    /// Holds back whatever content `node` gets from now on, in place of what is held already.
    pub fn hold(&mut self, node: NodePos) {
        self.stale.insert(node);
        self.meshes.release(self.held.insert(node, None).flatten());
    }

    pub fn is_held(&self, node: NodePos) -> bool {
        self.held.contains_key(&node)
    }

    /// Shows what was held back for `node`. If its job failed, it keeps what it had.
    pub fn show_held(&mut self, node: NodePos, still_stale: bool) {
        if let Some(state) = self.held.remove(&node).flatten() {
            self.set_stale(node, still_stale);
            self.put(node, state);
            self.unmended.push(node);
        }
    }
}
