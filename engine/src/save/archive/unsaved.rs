//! Changes that are not durable yet.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{
    model::{Level, NodePos, Record},
    save::format::{Extent, Format, IndexPos, LEVELS, SlotSet},
};

/// What an entry of a map costs, besides its value.
const OVERHEAD: usize = 64;

/// Whole commits, merged so that the latest change to each node counts.
#[derive(Default)]
pub struct Unsaved {
    /// `None` removes a record.
    pub records: FxHashMap<NodePos, Option<Arc<Record>>>,
    /// `None` removes an attachment.
    pub attachments: BTreeMap<String, Option<Arc<Vec<u8>>>>,
    /// Damaged pages, to be written again.
    pub repair_index: Option<Vec<IndexPos>>,
    /// How far an upgrade has come with these records.
    pub format: Option<Format>,
    pub bytes: usize,
    /// The index of every record that has been set, even if it was then removed.
    pages: FxHashMap<IndexPos, SlotSet>,
    extents: [Extent; LEVELS],
}

impl Unsaved {
    pub fn set_record(&mut self, node: NodePos, record: Option<Arc<Record>>) {
        assert!(Extent::ALL.contains(node.coords()), "{node} is outside the world");
        if record.is_some() {
            let extent = &mut self.extents[usize::from(node.level().index())];
            *extent = extent.union(Extent::of(node.coords()));
            let mut pos = IndexPos::of(node);
            while let Some((parent, slot)) = pos.parent() {
                let slots = self.pages.entry(parent).or_default();
                if slots.contains(slot) {
                    break;
                }
                slots.set(slot, true);
                pos = parent;
            }
        }
        let bytes =
            |record: &Option<Arc<Record>>| OVERHEAD + record.as_ref().map_or(0, |r| r.bytes());
        self.bytes += bytes(&record);
        self.bytes -= self.records.insert(node, record).as_ref().map_or(0, bytes);
    }

    pub fn set_attachment(&mut self, name: &str, bytes: Option<Vec<u8>>) {
        self.bytes += bytes.as_ref().map_or(0, Vec::len);
        let old = self.attachments.insert(name.into(), bytes.map(Arc::new));
        self.bytes -= old.flatten().map_or(0, |old| old.len());
    }

    pub fn extent(&self, level: Level) -> Extent {
        self.extents[usize::from(level.index())]
    }

    pub fn slots(&self, pos: IndexPos) -> SlotSet {
        self.pages.get(&pos).copied().unwrap_or_default()
    }
}
