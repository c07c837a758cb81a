//! Remeshes the nodes that edits have outdated, a wave at a time.
//!
//! The meshes of a wave are shown together. A node that is outdated while a wave runs waits for the
//! next one, so edits in every frame cannot starve a slow mesher, and a node never has two jobs whose
//! results could come out of order.

use std::{collections::VecDeque, mem::take, time::Instant};

use rustc_hash::FxHashSet;

use super::{Class, Obstacle, Pass, Shell, Streamer, Target};
use crate::model::NodePos;

/// A wave takes in later edits at most this often, so that it ends.
const MOST_MERGES: u8 = 8;
/// Nodes between two readings of the time.
const QUANTUM: usize = 32;

/// Waves run in two lanes, so that a click does not wait behind a large edit.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lane {
    Previews,
    Commits,
}

#[derive(Default)]
struct Wave {
    members: FxHashSet<NodePos>,
    /// The members that may have no job yet, and those that may have no new content yet.
    unsubmitted: VecDeque<NodePos>,
    unfinished: Vec<NodePos>,
    /// The members of the wave after this one.
    next: FxHashSet<NodePos>,
    merges: u8,
}

#[derive(Default)]
pub(super) struct Waves([Wave; 2]);

impl Waves {
    fn lane(&mut self, lane: Lane) -> &mut Wave {
        &mut self.0[lane as usize]
    }

    pub fn is_busy(&self, lane: Lane) -> bool {
        let wave = &self.0[lane as usize];
        !(wave.members.is_empty() && wave.next.is_empty())
    }

    pub fn is_idle(&self) -> bool {
        !(self.is_busy(Lane::Previews) || self.is_busy(Lane::Commits))
    }

    pub fn is_next(&self, lane: Lane, node: NodePos) -> bool {
        self.0[lane as usize].next.contains(&node)
    }

    pub fn add_next(&mut self, lane: Lane, node: NodePos) {
        self.lane(lane).next.insert(node);
    }

    /// Notes that the job of `node` has ended with no result.
    pub fn submit_again(&mut self, node: NodePos) {
        for wave in self.0.iter_mut().filter(|wave| wave.members.contains(&node)) {
            wave.unsubmitted.push_back(node);
        }
    }
}

impl Streamer {
    /// Shows each wave whose meshes have all come. Returns whether there was one.
    pub(super) fn show_waves(&mut self) -> bool {
        let mut shown = false;
        for lane in [Lane::Previews, Lane::Commits] {
            let (wave, shells, cut) = (self.waves.lane(lane), &self.shells, &self.cut);
            let is_finished = |node: &mut NodePos| {
                let target = Target::mesh_of(*node);
                let is_working = shells.is_wanted(target)
                    || matches!(shells.shell(target), Some(Shell::Pending(..)));
                !(is_working && cut.is_held(*node) && wave.members.contains(node))
            };
            while wave.unfinished.pop_if(is_finished).is_some() {}
            if wave.unfinished.is_empty() {
                wave.unsubmitted.clear();
                for node in take(&mut wave.members) {
                    let is_stale = self.waves.0.iter().any(|wave| wave.next.contains(&node));
                    self.cut.show_held(node, is_stale);
                    shown = true;
                }
            }
        }
        shown
    }

    /// Starts the next waves where there is room. That of commits waits until one is wholly taken in.
    pub(super) fn begin_waves(&mut self) {
        let commits = self.waves.lane(Lane::Commits);
        if self.edits.is_whole() && !commits.next.is_empty() {
            // A job that is submitted from now on sees the later edit, so all of that has to join.
            let merges = commits.merges < MOST_MERGES && !commits.unsubmitted.is_empty();
            if commits.members.is_empty() || merges {
                commits.merges = if merges { commits.merges + 1 } else { 0 };
                // In order of columns, so that jobs which run together read the same voxels.
                let mut nodes = Vec::from_iter(take(&mut commits.next));
                nodes.sort_unstable_by_key(|it| (it.level(), it.coords().x, it.coords().z));
                for node in nodes {
                    if self.waves.lane(Lane::Previews).members.contains(&node) {
                        self.waves.add_next(Lane::Previews, node);
                    } else {
                        self.join_wave(Lane::Commits, node);
                    }
                }
            }
        }
        if self.waves.lane(Lane::Previews).members.is_empty() {
            for node in take(&mut self.waves.lane(Lane::Previews).next) {
                // A node that is still loading may wait for anything, and a click must not.
                if self.cut.has_content(node) {
                    self.waves.lane(Lane::Commits).members.remove(&node);
                    self.join_wave(Lane::Previews, node);
                } else {
                    self.waves.add_next(Lane::Commits, node);
                }
            }
        }
    }

    fn join_wave(&mut self, lane: Lane, node: NodePos) {
        let target = Target::mesh_of(node);
        let is_new = !self.cut.has_content(node) && !self.cut.is_held(node);
        if !self.shells.contains(target) || is_new && self.shells.is_wanted(target) {
            // If streaming gets to it, it will find the edit there.
            return self.cut.set_stale(node, false);
        }
        self.reload(target);
        self.cut.hold(node);
        let wave = self.waves.lane(lane);
        wave.members.insert(node);
        wave.unsubmitted.push_back(node);
        wave.unfinished.push(node);
    }

    /// Submits the jobs of a wave until there is no room, each has had a try, or `deadline` has passed.
    /// It returns true in that last case.
    pub(super) fn dispatch_wave(
        &mut self,
        lane: Lane,
        pass: &mut Pass<'_>,
        deadline: Option<Instant>,
    ) -> bool {
        pass.class = if lane == Lane::Previews { Class::Preview } else { Class::Commit };
        let mut submitted = 0;
        for _ in 0..self.waves.lane(lane).unsubmitted.len() {
            let node = self.waves.lane(lane).unsubmitted.pop_front().expect("it was counted");
            let target = Target::mesh_of(node);
            match self.visit(target.column(), Some(target.y()..target.y() + 1), pass) {
                Ok(()) => {
                    // Streaming may have got to the node first.
                    if let Some(&Shell::Pending(job, _)) = self.shells.shell(target) {
                        self.jobs.hurry(job, pass.class);
                    }
                    submitted += 1;
                }
                Err(Obstacle::Full) => {
                    self.waves.lane(lane).unsubmitted.push_front(node);
                    break;
                }
                Err(_) => self.waves.lane(lane).unsubmitted.push_back(node),
            }
            if submitted >= QUANTUM && deadline.is_some_and(|it| Instant::now() >= it) {
                return true;
            }
        }
        false
    }
}
