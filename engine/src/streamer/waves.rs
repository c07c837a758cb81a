//! Remeshes and relights the nodes that edits have outdated, a wave at a time.
//!
//! The meshes and the light of a wave are shown together. A node that is outdated while a wave runs waits for the
//! next one, so edits in every frame cannot starve a slow mesher, and a node never has two jobs whose
//! results could come out of order.

use std::{collections::VecDeque, mem::take, time::Instant};

use rustc_hash::FxHashSet;

use super::{Class, Obstacle, Pass, Shell, Streamer, Target};
use crate::{model::ColumnPos, stages::Stage};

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
    members: FxHashSet<Target>,
    /// The members that may have no job yet, and those that may have no new content yet.
    unsubmitted: VecDeque<Target>,
    unfinished: Vec<Target>,
    /// The members of the wave after this one.
    next: FxHashSet<Target>,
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

    pub fn is_next(&self, lane: Lane, target: Target) -> bool {
        self.0[lane as usize].next.contains(&target)
    }

    pub fn add_next(&mut self, lane: Lane, target: Target) {
        self.lane(lane).next.insert(target);
    }

    /// Notes that the job of `target` has ended with no result.
    pub fn submit_again(&mut self, target: Target) {
        for wave in self.0.iter_mut().filter(|wave| wave.members.contains(&target)) {
            wave.unsubmitted.push_back(target);
        }
    }
}

impl Streamer {
    /// Shows each wave whose results have all come. Returns whether there was one.
    pub(super) fn show_waves(&mut self) -> bool {
        let mut shown = false;
        for lane in [Lane::Previews, Lane::Commits] {
            let Self { waves, shells, cut, lights, .. } = self;
            let wave = waves.lane(lane);
            let is_finished = |&mut target: &mut Target| {
                let is_working = shells.is_wanted(target)
                    || matches!(shells.shell(target), Some(Shell::Pending(..)));
                let is_held = match target.stage {
                    Stage::Light => lights.is_held(target.cell),
                    _ => cut.is_held(target.cell),
                };
                !(is_working && is_held && wave.members.contains(&target))
            };
            while wave.unfinished.pop_if(is_finished).is_some() {}
            if wave.unfinished.is_empty() {
                wave.unsubmitted.clear();
                for target in take(&mut wave.members) {
                    self.show_held(target);
                    shown = true;
                }
            }
        }
        shown
    }

    fn show_held(&mut self, target: Target) {
        let Target { stage, cell } = target;
        if stage != Stage::Light {
            self.cut.show_held(cell, self.waves.0.iter().any(|wave| wave.next.contains(&target)));
        }
        if self.link.light && target.column().has_light() {
            self.lights.show_held(cell);
            if stage != Stage::Light {
                self.lights.outdate_sky(ColumnPos::of(cell));
            }
        }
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
                let mut targets = Vec::from_iter(take(&mut commits.next));
                targets.sort_unstable_by_key(|Target { cell, .. }| {
                    (cell.level(), cell.coords().x, cell.coords().z)
                });
                for target in targets {
                    if self.waves.lane(Lane::Previews).members.contains(&target) {
                        self.waves.add_next(Lane::Previews, target);
                    } else {
                        self.join_wave(Lane::Commits, target);
                    }
                }
            }
        }
        if self.waves.lane(Lane::Previews).members.is_empty() {
            for target in take(&mut self.waves.lane(Lane::Previews).next) {
                // A node that is still loading may wait for anything, and a click must not.
                if self.has_result(target) {
                    self.waves.lane(Lane::Commits).members.remove(&target);
                    self.join_wave(Lane::Previews, target);
                } else {
                    self.waves.add_next(Lane::Commits, target);
                }
            }
        }
    }

    fn has_result(&self, Target { stage, cell }: Target) -> bool {
        if stage == Stage::Light { self.lights.has(cell) } else { self.cut.has_content(cell) }
    }

    fn join_wave(&mut self, lane: Lane, target: Target) {
        let (node, is_light) = (target.cell, target.stage == Stage::Light);
        let is_new = !self.has_result(target) && (is_light || !self.cut.is_held(node));
        if !self.shells.contains(target) || is_new && self.shells.is_wanted(target) {
            // If streaming gets to it, it will find the edit there.
            if !is_light {
                self.cut.set_stale(node, false);
            }
            return;
        }
        self.reload(target);
        if is_light && is_new {
            // Nothing has been shown with it, and the mesh that waits for it must not be shown first.
            return;
        }
        if !is_light {
            self.cut.hold(node);
        }
        if self.link.light && target.column().has_light() {
            self.lights.hold(node);
        }
        let wave = self.waves.lane(lane);
        wave.members.insert(target);
        wave.unsubmitted.push_back(target);
        wave.unfinished.push(target);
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
            let target = self.waves.lane(lane).unsubmitted.pop_front().expect("it was counted");
            match self.visit(target.column(), Some(target.y()..target.y() + 1), pass) {
                Ok(()) => {
                    // Streaming may have got to the node first.
                    if let Some(&Shell::Pending(job, _)) = self.shells.shell(target) {
                        self.jobs.hurry(job, pass.class);
                    }
                    submitted += 1;
                }
                Err(Obstacle::Full) => {
                    self.waves.lane(lane).unsubmitted.push_front(target);
                    break;
                }
                Err(_) => self.waves.lane(lane).unsubmitted.push_back(target),
            }
            if submitted >= QUANTUM && deadline.is_some_and(|it| Instant::now() >= it) {
                return true;
            }
        }
        false
    }
}
