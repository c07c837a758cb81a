//! What can go wrong.

/// Why a connection has ended, or could not be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The two sides speak different versions of the protocol.
    #[error(
        "the server speaks version {server} of the protocol and the client version {client}; update the older"
    )]
    #[non_exhaustive]
    Version {
        /// The server's.
        server: u32,
        /// The client's.
        client: u32,
    },
    /// The server has come back with another world.
    #[error("the server's generator is now {server}, and the client's is {client}; join it afresh")]
    #[non_exhaustive]
    OtherGenerator {
        /// The server's.
        server: farvox::Identity,
        /// The one that the client joined with.
        client: farvox::Identity,
    },
    /// The connection is lost, and another may succeed.
    #[error("{reason}")]
    #[non_exhaustive]
    Interrupted {
        /// What happened.
        reason: String,
    },
    /// There is no point in another connection.
    #[error("{reason}")]
    #[non_exhaustive]
    Ended {
        /// What happened.
        reason: String,
    },
    /// A game's message is too long.
    #[error("the message has {bytes} bytes, and the limit is {limit}")]
    #[non_exhaustive]
    MessageTooLarge {
        /// Its length.
        bytes: usize,
        /// The most that is sent.
        limit: usize,
    },
    /// A file or a socket cannot be used.
    #[error("cannot {action}: {cause}")]
    #[non_exhaustive]
    Io {
        /// What was tried.
        action: String,
        /// Why it failed.
        cause: String,
    },
    /// The engine refuses.
    #[error(transparent)]
    Engine(#[from] farvox::Error),
}

impl Error {
    pub(crate) fn ended(reason: impl ToString) -> Self {
        Self::Ended { reason: reason.to_string() }
    }

    pub(crate) fn interrupted(reason: impl ToString) -> Self {
        Self::Interrupted { reason: reason.to_string() }
    }

    #[cfg(any(feature = "quic", feature = "sqlite"))]
    pub(crate) fn io(action: impl ToString, cause: impl ToString) -> Self {
        Self::Io { action: action.to_string(), cause: cause.to_string() }
    }
}
