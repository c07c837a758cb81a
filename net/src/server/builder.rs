//! The settings of a server.

use farvox::{
    Editor, Identity,
    replica::{Feed, Mirror},
};

use super::{ClientId, Limits, Server};
use crate::Error;

/// Sets up a [`Server`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ServerBuilder {
    limits: Limits,
    hidden: Option<u64>,
    shared: Vec<String>,
}

impl ServerBuilder {
    /// Sets what it allows each client.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Sends all voxels, and never the generator's name or seed. Clients then use [`Client::hidden_generator`](crate::Client::hidden_generator).
    ///
    /// `tag` tells their caches one land from another. It is public, so choose a number that gives nothing away, and
    /// another whenever the generator changes.
    pub fn hide_generator(self, tag: u64) -> Self {
        Self { hidden: Some(tag), ..self }
    }

    /// Lets clients read the attachments whose names begin with `prefix`. By default they can read only an imported
    /// elevation, and not even that if the generator is hidden.
    pub fn share_attachments(mut self, prefix: impl Into<String>) -> Self {
        self.shared.push(prefix.into());
        self
    }

    /// Makes the server of the world that `editor` has open, which may be a world's. Clients get every edit of it, whoever
    /// makes that. The server keeps the save open while it lives.
    ///
    /// # Errors
    /// A limit is 0 or too large, the editor has a server already, or it is a client's.
    pub fn build(self, editor: &Editor) -> Result<Server, Error> {
        let Self { limits, hidden, mut shared } = self;
        let within = farvox::Error::unless_within;
        within("the bytes per second", limits.bytes_per_second, 1000, u32::MAX)?;
        within("the chunks of an edit", limits.edit_chunks, 1, farvox::Edit::MAX_CHUNKS as u32)?;
        within("the bytes of an edit", limits.edit_bytes, 64, 32 << 20)?;
        within("the edited chunks per second", limits.edit_chunks_per_second, 1, u32::MAX)?;
        within("the bytes of a message", limits.message_bytes, 0, 1 << 20)?;
        within("the timeout in seconds", limits.timeout.as_secs().min(86_401) as u32, 5, 86_400)?;
        within("the tick's budget in seconds", limits.tick_budget.as_secs().min(61) as u32, 0, 60)?;
        let feed = Feed::new(editor, hidden.is_some())?;
        let identity = hidden
            .map_or_else(|| feed.identity(), |tag| Identity::new(Mirror::HIDDEN).with_seed(tag));
        shared.extend(hidden.is_none().then(|| "farvox:elevation".into()));
        let (sessions, watchers, ledgers, events, table, is_behind) = Default::default();
        let [last_id, last_editor, last_reader] = [ClientId(0); 3];
        Ok(Server {
            feed,
            identity,
            limits,
            shared,
            sessions,
            watchers,
            ledgers,
            events,
            table,
            is_behind,
            last_id,
            last_editor,
            last_reader,
        })
    }
}
