//! `--join`: connects to the server that an invitation names.

use std::path::Path;

use anyhow::Result;
use farvox_net::{
    Client, FileCache,
    quic::{Connection, Invitation},
};

use crate::{cli::Options, files};

const CACHE_BYTES: u64 = 1 << 30;

pub fn connect(options: &Options, path: &Path) -> Result<Connection> {
    let invitation = Invitation::read(path)?;
    let cache = options.cache.clone().unwrap_or_else(|| files::beside(path, "-farvox-cache"));
    let client =
        FileCache::open(cache, CACHE_BYTES).map(Client::with_cache).unwrap_or_else(|error| {
            log!("warning: {error}; going on without it (--cache)");
            Client::new()
        });
    Ok(Connection::join(&invitation, client)?)
}
