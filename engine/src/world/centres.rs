//! Places besides the drawn viewer that a world is loaded around.

use std::sync::{Arc, Mutex, Weak};

use glam::DVec3;

use super::World;
use crate::{
    model::{Error, Level, NodePos, Span, clamp_to_world, lock, within},
    streamer::{Centre, CentreId, Serial, follow_loosely},
};

const MOST_RADIUS: u64 = 32;

/// A position that a game moves and the world reads. The world has only a weak reference.
#[derive(Debug)]
struct Position(Arc<Mutex<DVec3>>);

impl Position {
    fn move_to(&self, position: DVec3) {
        if !position.is_nan() {
            *lock(&self.0) = clamp_to_world(position);
        }
    }
}

/// A place around which a world keeps chunks loaded, for queries and edits, without meshing them.
///
/// Viewers share the chunks where their ranges overlap, with each other and with the drawn viewer.
/// Drop one to let its chunks go.
#[derive(Debug)]
#[must_use = "a viewer leaves when it is dropped"]
pub struct Viewer {
    position: Position,
}

impl Viewer {
    /// Moves the viewer, as of the world's next update. A position that is NaN is ignored.
    pub fn move_to(&self, position: DVec3) {
        self.position.move_to(position);
    }
}

/// A further centre of detail: a far place that is drawn in single blocks, as for a spyglass.
///
/// Drop it to let the place go coarse again.
#[derive(Debug)]
#[must_use = "a focus ends when it is dropped"]
pub struct Focus {
    position: Position,
}

impl Focus {
    /// Moves the focus, as of the world's next update. A position that is NaN is ignored.
    pub fn move_to(&self, position: DVec3) {
        self.position.move_to(position);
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
        Ok(Viewer { position: self.followers.add(position, radius, false)? })
    }

    /// Adds a centre of detail to the drawn view. Every level keeps the nodes up to `radius` from the
    /// one at `position`, so full detail reaches at least `radius` × 32 − 8 blocks, and those chunks
    /// can be read. A focus beyond the [view distance](Self::view_distance) loads nothing.
    ///
    /// [`cast_drawn_ray`](Self::cast_drawn_ray) finds the far place that a player is looking at.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] unless `radius` is from 1 to 32; [`Error::PositionIsNan`].
    pub fn add_focus(&mut self, position: DVec3, radius: u32) -> Result<Focus, Error> {
        let radius = within("the radius of a focus", radius.into(), 1, MOST_RADIUS)? as i32;
        Ok(Focus { position: self.followers.add(position, radius, true)? })
    }

    /// Whether every chunk in the range of `viewer` has loaded and has any [light](Self::light), where it is now, or has ended in a
    /// [fault](Self::take_faults). It is false for another world's viewer.
    pub fn has_loaded(&self, viewer: &Viewer) -> bool {
        let is_own = |it: &&Follower| it.position.as_ptr() == Arc::as_ptr(&viewer.position.0);
        let delivery = &self.streamer.delivery;
        let is_lit = |chunks: Span| {
            !self.settings.light
                || chunks.columns(Level::FULL).all(|pos| {
                    delivery
                        .lights
                        .get(&pos.at)
                        .is_some_and(|it| it.finished().covers(chunks.heights()))
                })
        };
        self.followers.all.iter().find(is_own).is_some_and(|it| {
            let chunks = it.anchor.map(|anchor| Span::around(anchor.coords(), it.radius));
            it.has_arrived()
                && it.posted_in <= delivery.status.applied
                && chunks
                    .is_some_and(|chunks| delivery.chunks.has_finished(chunks) && is_lit(chunks))
        })
    }
}

struct Follower {
    id: CentreId,
    position: Weak<Mutex<DVec3>>,
    radius: i32,
    is_drawn: bool,
    /// What the streamer was last told, and in which request.
    anchor: Option<NodePos>,
    posted_in: Serial,
}

impl Follower {
    /// Where the anchor should be; nowhere, once the viewer is dropped.
    fn next_anchor(&self) -> Option<NodePos> {
        Some(follow_loosely(self.anchor, *lock(&*self.position.upgrade()?)))
    }

    fn has_arrived(&self) -> bool {
        self.next_anchor() == self.anchor
    }
}

#[derive(Default)]
pub(super) struct Followers {
    all: Vec<Follower>,
    added: u64,
}

impl Followers {
    fn add(&mut self, position: DVec3, radius: i32, is_drawn: bool) -> Result<Position, Error> {
        if position.is_nan() {
            return Err(Error::PositionIsNan);
        }
        let shared = Arc::new(Mutex::new(clamp_to_world(position)));
        self.added += 1;
        let (id, position, posted_in) = (CentreId(self.added), Arc::downgrade(&shared), Serial(0));
        self.all.push(Follower { id, position, radius, is_drawn, anchor: None, posted_in });
        Ok(Position(shared))
    }

    /// The centres that have moved or gone, to be posted in the request `serial`.
    pub fn follow(&mut self, serial: Serial) -> Vec<(CentreId, Option<Centre>)> {
        let mut moves = Vec::new();
        self.all.retain_mut(|it| {
            let (next, Follower { radius, is_drawn, .. }) = (it.next_anchor(), &*it);
            if next != it.anchor {
                let (radius, is_drawn) = (*radius, *is_drawn);
                moves.push((it.id, next.map(|anchor| Centre { anchor, radius, is_drawn })));
                (it.anchor, it.posted_in) = (next, serial);
            }
            next.is_some()
        });
        moves
    }

    pub fn have_arrived(&self) -> bool {
        self.all.iter().all(Follower::has_arrived)
    }
}
