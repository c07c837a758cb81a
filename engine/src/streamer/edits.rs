//! Brings edits into the loaded world: previews from the frame thread, and the editor's commits.

use std::{collections::VecDeque, ops::RangeInclusive, time::Instant};

use farvox_jobs::profile;
use glam::IVec3;

use super::{Lane, Preview, Streamer, Target};
use crate::{
    edit::{ChunkChange, Commit, Commits, Reach},
    model::{EditId, Event, Heights, Level, NodePos},
    stages::Stage,
};

/// Changed nodes between two readings of the time.
const QUANTUM: usize = 256;

#[derive(Default)]
pub(super) struct Edits {
    /// Previews wait here for the update that follows them, so that one frame's are shown together.
    pub previews: VecDeque<Preview>,
    /// The previews that have been installed and not committed, with the edits that each brought.
    previewed: VecDeque<(RangeInclusive<EditId>, NodePos)>,
    /// A commit that is partly taken in.
    incoming: Option<Commit>,
    /// The last commit that has been taken in whole.
    pub committed: EditId,
    pub last_failure: EditId,
}

impl Edits {
    /// Whether the loaded world is one version throughout, previews aside.
    pub fn is_whole(&self) -> bool {
        self.incoming.is_none()
    }
}

impl Streamer {
    /// Takes in previews, and then commits until there are no more or `deadline` has passed. It returns
    /// true in that last case.
    pub(super) fn take_in_edits(&mut self, commits: &Commits, deadline: Option<Instant>) -> bool {
        let _zone = profile::zone("edits");
        self.install_previews(self.request.last_updated_edit);
        let (last_edit, mut changes) = (self.request.last_edit, 0);
        while let Some(mut commit) = self.edits.incoming.take().or_else(|| commits.take(last_edit))
        {
            self.install_previews(commit.version);
            commit.failed.drain(..).for_each(|edit| self.take_back(edit));
            loop {
                changes += 1;
                if changes % QUANTUM == 0 && deadline.is_some_and(|it| Instant::now() >= it) {
                    self.edits.incoming = Some(commit);
                    return true;
                } else if let Some(change) = commit.chunks.pop() {
                    self.take_in_chunk(change, commit.version);
                } else if let Some((node, reach)) = commit.coarse.pop() {
                    self.outdate(Lane::Commits, node, reach);
                } else {
                    break;
                }
            }
            self.edits.committed = commit.version;
            while self.edits.previewed.pop_front_if(|it| *it.0.end() <= commit.version).is_some() {}
        }
        false
    }

    fn install_previews(&mut self, up_to: EditId) {
        while let Some(preview) = self.edits.previews.pop_front_if(|it| it.edit <= up_to) {
            let Preview { edit, chunk, record, reach, base, committed } = preview;
            // What was made from an edit that has failed since is left to its commit.
            if let Some(version) = self.chunk_version(chunk)
                && committed >= self.edits.last_failure
            {
                // A chunk that was not loaded in time has missed the previews before this one.
                let held = version.max(self.edits.committed);
                let skips_some = base > held;
                let first = if skips_some { held.next() } else { edit };
                let reach = match (self.is_replica, skips_some) {
                    (true, _) => self.reach_over_loaded(chunk, &record).unwrap_or_default(),
                    (_, true) => Reach::ALL,
                    _ => reach,
                };
                self.note_edited_cover(Lane::Previews, chunk, &record);
                self.install(chunk, record, edit);
                self.edits.previewed.push_back((first..=edit, chunk));
                self.outdate(Lane::Previews, chunk, reach);
            }
        }
    }

    /// Loads afresh the chunks that show the preview of an edit that has failed.
    fn take_back(&mut self, edit: EditId) {
        self.edits.last_failure = edit;
        let hold_it = self.edits.previewed.iter().filter(|(edits, _)| edits.contains(&edit));
        for chunk in Vec::from_iter(hold_it.map(|&(_, chunk)| chunk)) {
            match self.chunk_version(chunk) {
                Some(version) if version >= edit => {
                    self.reload(Target::chunk(chunk));
                    self.outdate(Lane::Commits, chunk, Reach::ALL);
                    self.forget_cover(chunk);
                }
                Some(_) => {}
                None => self.forget_cover(chunk),
            }
        }
    }

    fn take_in_chunk(&mut self, change: ChunkChange, version: EditId) {
        let ChunkChange { chunk, record, last, reach } = change;
        if self.chunk_version(chunk).is_some_and(|shown| shown >= last) {
            return;
        }
        let reach =
            if self.is_replica { self.reach_over_loaded(chunk, &record) } else { Some(reach) };
        let Some(reach) = reach else { return };
        self.outdate(Lane::Commits, chunk, reach);
        self.note_edited_cover(Lane::Commits, chunk, &record);
        let target = Target::chunk(chunk);
        if self.shells.contains(target) {
            let was_loaded = self.install(chunk, record, version);
            let event = if was_loaded { Event::Changed } else { Event::Loaded };
            self.emit_events(target.column(), &Heights::one(target.y()), event);
        }
    }

    /// Marks the nodes that a change reaches for the next wave of `lane`.
    fn outdate(&mut self, lane: Lane, changed: NodePos, reach: Reach) {
        for node in reach.offsets().map(|offset: IVec3| changed.offset(offset)) {
            let target = Target::mesh_of(node);
            if !self.waves.is_next(lane, target) && self.shells.contains(target) {
                self.waves.add_next(lane, target);
                self.cut.set_stale(node, true);
            }
        }
        if self.link.light && changed.level() == Level::FULL && !reach.is_empty() {
            for cell in reach.light(changed).nodes(Level::FULL) {
                let target = Target { stage: Stage::Light, cell };
                if self.shells.contains(target) {
                    self.waves.add_next(lane, target);
                }
            }
        }
    }
}
