//! Viewers that keep chunks loaded and are not drawn.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, Weak},
};

use glam::DVec3;

use super::World;
use crate::{
    clock::Clock,
    model::{Error, NodePos, clamp_to_world, lock, within},
    shells::{Chunks, Span, Work},
    stream::anchor,
};

const MOST_RADIUS: u64 = 32;

/// A place around which a world keeps chunks loaded, for queries and edits, without meshing them.
///
/// Viewers share the chunks where their ranges overlap, with each other and with the drawn viewer.
/// Drop one to let its chunks go.
#[derive(Debug)]
#[must_use = "a viewer leaves when it is dropped"]
pub struct Viewer {
    position: Arc<Mutex<DVec3>>,
}

impl Viewer {
    /// Moves the viewer, as of the world's next update. A position that is NaN is ignored.
    pub fn move_to(&self, position: DVec3) {
        if !position.is_nan() {
            *lock(&self.position) = clamp_to_world(position);
        }
    }
}

impl World {
    /// Adds a viewer that keeps loaded the chunks up to `radius` from its own along each axis. As it
    /// moves, that range lags by up to 8 blocks. For another radius, add a new viewer before you drop
    /// the old.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if `radius` is above 32; [`Error::PositionIsNan`].
    pub fn add_viewer(&mut self, position: DVec3, radius: u32) -> Result<Viewer, Error> {
        let radius = within("a viewer's radius", radius.into(), 0, MOST_RADIUS)? as i32;
        if position.is_nan() {
            return Err(Error::PositionIsNan);
        }
        let viewer = Viewer { position: Arc::new(clamp_to_world(position).into()) };
        let position = Arc::downgrade(&viewer.position);
        self.viewers.0.push_back(Follower { position, radius, anchor: None, moving: None });
        Ok(viewer)
    }

    /// Whether every chunk in the range of `viewer` has loaded, where it is now, or has ended in a
    /// [fault](Self::take_faults). It is false for another world's viewer.
    pub fn has_loaded(&self, viewer: &Viewer) -> bool {
        let is_own = |it: &&Follower| it.position.as_ptr() == Arc::as_ptr(&viewer.position);
        let is_loaded = |at| {
            self.shells
                .chunks
                .get(at)
                .is_some_and(|it| matches!(it.work, Work::Done | Work::Failed))
        };
        let follower = self.viewers.0.iter().find(is_own);
        follower.is_some_and(|it| it.has_arrived() && it.span().cells().all(is_loaded))
    }
}

struct Follower {
    position: Weak<Mutex<DVec3>>,
    radius: i32,
    anchor: Option<NodePos>,
    /// The range that it is moving from, and the slabs that are done: of the new range, then of that.
    moving: Option<(Span, i32)>,
}

impl Follower {
    /// Where the anchor should be; nowhere, once the viewer is dropped.
    fn next_anchor(&self) -> Option<NodePos> {
        let position = *lock(&*self.position.upgrade()?);
        let stays = self.anchor.filter(|&old| anchor::follow(old, position, 0) == old);
        Some(stays.unwrap_or_else(|| anchor::chunk_at(position)))
    }

    fn has_arrived(&self) -> bool {
        self.moving.is_none() && self.next_anchor() == self.anchor
    }

    fn span(&self) -> Span {
        self.anchor.map_or_else(Span::default, |anchor| Span::around(anchor.coords(), self.radius))
    }

    /// Moves the range a slab at a time, until it has caught up or time is up.
    fn follow(&mut self, chunks: &mut Chunks, clock: &mut Clock) {
        let (from, mut done) = self.moving.take().unwrap_or_else(|| {
            let from = self.span();
            self.anchor = self.next_anchor();
            (from, 0)
        });
        let to = self.span();
        while from != to && done < to.size().x + from.size().x {
            if clock.is_up() {
                self.moving = Some((from, done));
                return;
            }
            match done - to.size().x {
                ..0 => chunks.enter(to.slab(done), from),
                left => chunks.leave(from.slab(left), to),
            }
            clock.tick((2 * self.radius + 1).pow(2) as u32 / 2 + 1);
            done += 1;
        }
    }
}

/// They take turns, so that each is moved however little time there is.
#[derive(Default)]
pub(super) struct Viewers(VecDeque<Follower>);

impl Viewers {
    pub fn follow(&mut self, chunks: &mut Chunks, clock: &mut Clock) {
        for _ in 0..self.0.len() {
            let Some(mut follower) = self.0.pop_front() else { return };
            follower.follow(chunks, clock);
            if follower.anchor.is_some() || follower.moving.is_some() {
                self.0.push_back(follower);
            }
            if clock.is_up() {
                return;
            }
        }
    }

    pub fn is_idle(&self) -> bool {
        self.0.iter().all(Follower::has_arrived)
    }
}
