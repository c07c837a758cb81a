//! Keeps light that has left range until the meshes that left with it have faded out.

use rustc_hash::FxHashSet;

use crate::{cut::LightChange, model::NodePos};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    Node(NodePos),
    Sky(NodePos),
}

#[derive(Default)]
pub(super) struct KeptLights {
    /// What is freed after the next fade, after the one under way, and now.
    waiting: FxHashSet<Name>,
    fading: FxHashSet<Name>,
    unused: Vec<Name>,
}

impl KeptLights {
    /// Takes the frees out of `changes`.
    pub fn take_in(&mut self, changes: &mut Vec<LightChange>) {
        changes.retain(|change| {
            let (name, is_free) = match *change {
                LightChange::Node(node, _) => (Name::Node(node), false),
                LightChange::Sky(node, _) => (Name::Sky(node), false),
                LightChange::FreeNode(node) => (Name::Node(node), true),
                LightChange::FreeSky(node) => (Name::Sky(node), true),
            };
            if is_free {
                self.waiting.insert(name);
            } else if !self.waiting.remove(&name) {
                self.fading.remove(&name);
            }
            !is_free
        });
    }

    pub fn begin(&mut self) {
        self.fading.extend(self.waiting.drain());
    }

    pub fn finish(&mut self) {
        self.unused.extend(self.fading.drain());
    }

    pub fn hand_out(&mut self, changes: &mut Vec<LightChange>) {
        changes.extend(self.unused.drain(..).map(|name| match name {
            Name::Node(node) => LightChange::FreeNode(node),
            Name::Sky(node) => LightChange::FreeSky(node),
        }));
    }
}
