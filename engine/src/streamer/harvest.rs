//! Takes the results of finished jobs, and lets meshes into the cut as the budgets allow.

use std::collections::VecDeque;

use farvox_jobs::profile;

use super::{Class, End, Fault, Lane, PendingId, Streamer, Target, meter::Metered};
use crate::{
    cut::Room,
    model::{NodePos, Span},
    stages::{Content, Product, Stage},
};

/// The most results that gather before the streamer is woken for them.
const BATCH: usize = 48;

/// By class, the meshes that wait for room, oldest first.
pub(super) type Backlog = [VecDeque<(PendingId, Target, Metered<Content>)>; Class::ALL.len()];

impl Streamer {
    pub(super) fn harvest(&mut self) {
        let _zone = profile::zone("harvest");
        while let Ok(completion) = self.completions.try_recv() {
            self.awaited -= 1;
            let (id, (target, class)) = (completion.id, self.jobs.complete(&completion));
            match &completion.end {
                End::Panicked(message) => {
                    let (stage, node, message) = (target.stage, target.node(), message.clone());
                    self.outbox.faults.push(Fault::Panicked { stage, node, message });
                }
                End::Unreadable(error) => self.outbox.faults.push(Fault::Error(error.clone())),
                _ => {}
            }
            match completion.end {
                stale if !self.shells.awaits(target, id) => {
                    self.outbox.garbage.push(Box::new(stale))
                }
                End::Content(content) if content.bytes() > 0 => {
                    self.backlog[class as usize].push_back((id, target, content));
                    continue;
                }
                End::Content(it) => self.finish(target, Some(Product::Content(it.into_inner()))),
                End::Data(data) => self.finish(target, Some(Product::Data(data))),
                End::Panicked(_) | End::Unreadable(_) => self.finish(target, None),
                End::Rejected | End::Deferred => {
                    self.reload(target);
                    self.waves.submit_again(target);
                }
            }
            self.jobs.remove(id);
        }
    }

    /// Gives the cut the waiting meshes that there is room for, the most urgent first.
    pub(super) fn admit_meshes(&mut self) {
        let mut more_urgent_are_coming = false;
        let previews_are_coming =
            !self.edits.previews.is_empty() || self.waves.is_busy(Lane::Previews);
        for class in Class::ALL.into_iter().rev() {
            while let Some(&(id, target, ref content)) = self.backlog[class as usize].front() {
                let is_awaited = self.shells.awaits(target, id);
                let room = self.cut.meshes.room_for(content.bytes(), more_urgent_are_coming);
                if is_awaited && room != Room::Now && !self.gives_up_on(room) {
                    break;
                }
                let (.., content) = self.backlog[class as usize].pop_front().expect("it is first");
                if is_awaited {
                    let product = Product::Content(content.into_inner());
                    self.finish(target, Some(product).filter(|_| room == Room::Now));
                }
                self.jobs.remove(id);
            }
            more_urgent_are_coming |= self.jobs.running(class) > 0 || previews_are_coming;
        }
    }

    /// Whether to drop a mesh that has no room. At the mesh budget the radius is reduced first.
    fn gives_up_on(&mut self, room: Room) -> bool {
        // A step that is due or under way may yet free the room.
        if room != Room::Full || !self.has_moved() || self.is_behind() {
            return false;
        }
        let can_reduce = self.ranges.radius_reduction < self.ranges.most_reduction();
        self.step.over_budget = can_reduce;
        !can_reduce
    }

    /// Asks to be woken once about half of the most urgent jobs have finished. Returns whether they
    /// have already.
    pub(super) fn await_jobs(&mut self) -> bool {
        let busiest = Class::ALL.into_iter().rev().find(|&class| self.jobs.running(class) > 0);
        let batch = match busiest {
            None | Some(Class::Preview) => 1,
            Some(class) => (self.jobs.running(class) / 2).clamp(1, BATCH) as i32,
        };
        self.link.countdown.extend(batch - std::mem::replace(&mut self.awaited, batch))
    }

    /// Covers the root nodes that wait for a stalled job with stand-ins, until it ends.
    pub(super) fn stand_in_for_stalled(&mut self, stalled: Target) {
        let root = self.cut.root();
        let waits = |node: &NodePos| {
            reads(Stage::meshing(root), Span::around(node.coords(), 0), stalled)
                && self.shells.contains(Target::mesh_of(*node))
        };
        if stalled.cell.level() == root && self.shells.contains(stalled) {
            for node in Vec::from_iter(self.ranges.nodes(root).nodes(root).filter(waits)) {
                self.cut.mark_missing(node);
            }
        }
    }
}

/// Whether `target` is among some cells of its level, or among all that they read.
fn reads(stage: Stage, cells: Span, target: Target) -> bool {
    let rules = stage.rules();
    stage == target.stage && cells.contains(target.cell.coords())
        || rules.inputs().iter().any(|&it| reads(it, rules.input_cells(it, cells), target))
}
