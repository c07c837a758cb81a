//! The commits that a server has yet to tell its clients of.

use std::{collections::VecDeque, sync::Arc};

use super::{Archive, state::ArchiveState};
use crate::{
    model::{EditId, NodePos, Record, lock},
    save::StoredRecord,
};

/// Of a commit with more nodes, only their positions are kept.
const MOST_NODES: usize = 2048;

/// A node's record before and after a commit.
type Versions = (Option<StoredRecord>, Option<Arc<Record>>);

pub(crate) struct LoggedCommit {
    pub version: EditId,
    /// Finest first. A node has no versions if the old one was not in memory.
    pub nodes: VecDeque<(NodePos, Option<Versions>)>,
}

impl ArchiveState {
    /// Sets records, and logs that if a server follows the commits.
    pub(super) fn set_records(&mut self, changes: Vec<(NodePos, Option<Arc<Record>>)>) {
        if self.log.is_some() {
            let logged = |(node, new): &(NodePos, Option<Arc<Record>>)| {
                let old = (changes.len() <= MOST_NODES).then(|| self.record(*node).ok()?.ok());
                (*node, old.flatten().map(|old| (old, new.clone())))
            };
            let nodes = changes.iter().map(logged).collect();
            let commit = LoggedCommit { version: self.progress.committed.edits, nodes };
            self.log.get_or_insert_default().push_back(commit);
        }
        changes.into_iter().for_each(|(node, record)| self.waiting.set_record(node, record));
    }
}

impl Archive {
    /// Logs every later commit, and gives the last one so far. `None` if they are logged already.
    pub fn start_log(&self) -> Option<EditId> {
        let mut state = lock(&self.shared().state);
        state.log.is_none().then(|| {
            state.log = Some(VecDeque::new());
            state.progress.committed.edits
        })
    }

    pub fn stop_log(&self) {
        lock(&self.shared().state).log = None;
    }

    pub fn take_logged(&self) -> Option<LoggedCommit> {
        lock(&self.shared().state).log.as_mut()?.pop_front()
    }
}
