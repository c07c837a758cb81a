//! The edits that are on their way, as the frame thread sees them.
//!
//! The editor is the truth, and its commits come a little after the edits. Until then an edit is in
//! the journal, which reads consult. A light edit in view is also *previewed*: applied at once to
//! the loaded chunks, so that its meshes need not wait for the commit.

mod journal;

use std::sync::Arc;

use glam::IVec3;
use journal::Journal;
pub(crate) use journal::{Lookup, Ops};
use rustc_hash::FxHashMap;

use crate::{
    edit::Op,
    model::{Blocks, EditId, NodePos, Record},
    streamer::{Delivery, Loaded, Preview, Status},
};

/// Chunks that are previewed between two updates, and before any is committed. Later edits wait for
/// their commits.
const MOST_PREVIEWS: usize = 256;
const MOST_UNCOMMITTED_PREVIEWS: usize = 1024;

/// The edits of some stretch of time.
#[derive(Default)]
struct Generation {
    journal: Journal,
    /// The latest preview of each chunk, and the last edit that it holds.
    previews: FxHashMap<NodePos, (Arc<Record>, EditId)>,
    preview_count: usize,
}

/// Edits are kept in two generations. Once all of the older is committed it is dropped whole, by a
/// worker, so forgetting edits costs the frame thread nothing.
#[derive(Default)]
pub(crate) struct LiveEdits {
    /// The older first.
    generations: [Box<Generation>; 2],
    previews_since_update: usize,
    last_failure: EditId,
    pub last: EditId,
}

impl LiveEdits {
    /// Takes note of an edit that has been submitted, and gives the previews that change something.
    pub fn record(&mut self, op: Arc<Op>, world: &Delivery, blocks: &Blocks) -> Vec<Preview> {
        let (mut previews, count) = (Vec::new(), op.chunk_count());
        let uncommitted: usize = self.generations.iter().map(|it| it.preview_count).sum();
        if op.is_light()
            && self.previews_since_update + count <= MOST_PREVIEWS
            && uncommitted + count <= MOST_UNCOMMITTED_PREVIEWS
            && op
                .chunks()
                .all(|chunk| world.cut.is_drawn(chunk) && self.up_to_date(chunk, world).is_some())
        {
            self.previews_since_update += count;
            previews
                .extend(op.chunks().filter_map(|chunk| self.preview(&op, chunk, world, blocks)));
        }
        self.last = op.id();
        self.generations[1].journal.push(op);
        previews
    }

    /// The voxels of a loaded chunk, if they hold every edit so far.
    pub fn up_to_date<'a>(&'a self, chunk: NodePos, world: &'a Delivery) -> Option<Loaded<'a>> {
        self.loaded(chunk, world).filter(|loaded| {
            let version = loaded.version().max(world.status.committed);
            self.journals().all(|journal| journal.touching(chunk, version).next().is_none())
        })
    }

    fn preview(
        &mut self,
        op: &Op,
        chunk: NodePos,
        world: &Delivery,
        blocks: &Blocks,
    ) -> Option<Preview> {
        let loaded = self.loaded(chunk, world).expect("a previewed chunk is loaded");
        let (before, base) = (loaded.to_record(), loaded.version());
        let after =
            op.apply(chunk, &before, blocks).map(|(record, reach)| (Arc::new(record), reach));
        let (edit, committed, newer) = (op.id(), world.status.committed, &mut self.generations[1]);
        newer.previews.insert(chunk, (after.as_ref().map_or(before, |it| it.0.clone()), edit));
        newer.preview_count += 1;
        after.map(|(record, reach)| Preview { edit, chunk, record, reach, base, committed })
    }

    /// Follows an update. Gives what is left for a worker to free.
    pub fn retire(&mut self, status: &Status) -> [Option<Box<dyn Send>>; 2] {
        self.previews_since_update = 0;
        if std::mem::replace(&mut self.last_failure, status.last_failure) != status.last_failure {
            self.generations.iter_mut().for_each(|generation| generation.previews.clear());
        }
        [(); 2].map(|()| {
            let [older, newer] = &mut self.generations;
            if older.journal.last() > status.committed {
                return None;
            }
            std::mem::swap(older, newer);
            (!newer.journal.is_empty()).then(|| std::mem::take(newer) as Box<dyn Send>)
        })
    }

    fn journals(&self) -> impl DoubleEndedIterator<Item = &Journal> {
        self.generations.iter().map(|it| &it.journal).filter(|journal| !journal.is_empty())
    }

    /// The latest voxels of a loaded chunk.
    pub fn loaded<'a>(&'a self, chunk: NodePos, world: &'a Delivery) -> Option<Loaded<'a>> {
        let loaded = world.chunks.get(chunk)?;
        let preview = self.generations.iter().rev().find_map(|it| it.previews.get(&chunk));
        let is_newer = |edit: EditId| edit > loaded.version().max(world.status.committed);
        Some(match preview {
            Some((record, edit)) if is_newer(*edit) => Loaded::Record(record, *edit),
            _ => loaded,
        })
    }

    /// The edits after `version` that may touch `chunk` and have not failed, oldest first.
    pub fn pending(&self, chunk: NodePos, version: EditId) -> Ops<'_> {
        let ops = self.journals().flat_map(|journal| journal.touching(chunk, version));
        let mut ops = Ops::from_iter(ops.filter(|op| !op.has_failed()));
        ops.sort_unstable_by_key(|op| op.id());
        ops
    }

    /// What the edits have done to one block, if that can be told without going through them.
    #[inline]
    pub fn look_up(&self, position: IVec3, last_failure: EditId) -> Lookup {
        let mut found =
            self.journals().rev().map(|journal| journal.look_up(position, last_failure));
        found.find(|found| *found != Lookup::Untouched).unwrap_or(Lookup::Untouched)
    }
}
