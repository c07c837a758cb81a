//! What a world tells a game about its chunks.

use crate::model::NodePos;

/// Something that happened to a chunk, for physics and networking.
///
/// A chunk's events always run `Loaded`, any number of `Changed`, `Unloaded`. Ask for them with
/// [`WorldBuilder::events`](crate::WorldBuilder::events).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Event {
    /// The chunk can be read from now on.
    Loaded(NodePos),
    /// An edit has changed the blocks or the data of a loaded chunk.
    Changed(NodePos),
    /// No viewer is near the chunk any more; or an edit of it has failed, and it is loaded again.
    Unloaded(NodePos),
}
