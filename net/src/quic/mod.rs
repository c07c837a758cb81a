//! A transport on QUIC. Traffic is encrypted, a client trusts only the certificate in its [`Invitation`], and the server
//! reads nothing but the invitation's secret until that has matched.
//!
//! A [`Listener`] and a [`Connection`] each run on a thread of their own, so the game needs no async runtime.

mod connection;
mod keys;
mod listener;

use std::{sync::Arc, time::Duration};

use quinn::{TransportConfig, VarInt};
use tokio::runtime::{self, Runtime};

use crate::Error;
pub use connection::Connection;
pub use keys::{Invitation, ServerKey};
pub use listener::Listener;

/// The name in every server's certificate.
const NAME: &str = "farvox";
/// How long a connection may take to open, and how long it lasts with no packet.
const PATIENCE: Duration = Duration::from_secs(8);
/// The most bytes that are read at once.
const READ_BYTES: usize = 64 << 10;
/// The codes with which a connection is closed.
const DONE: VarInt = VarInt::from_u32(0);
const WRONG_SECRET: VarInt = VarInt::from_u32(1);

/// `streams` are those that the other side may open, and `window` the bytes that it may send ahead.
fn transport(streams: u8, window: u32) -> Arc<TransportConfig> {
    let mut config = TransportConfig::default();
    config.max_concurrent_bidi_streams(streams.into()).max_concurrent_uni_streams(0_u8.into());
    config
        .datagram_receive_buffer_size(None)
        .stream_receive_window(window.into())
        .send_window(2 << 20);
    // Probing for larger packets costs a returning client more than all the rest.
    config
        .max_idle_timeout(PATIENCE.try_into().ok())
        .mtu_discovery_config(None)
        .initial_rtt(Duration::from_millis(100));
    config.into()
}

fn runtime() -> Result<Runtime, Error> {
    runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|error| Error::io("start the network", error))
}

/// Runs `work` on a new thread.
fn spawn(
    runtime: Runtime,
    work: impl Future<Output = ()> + Send + 'static,
) -> Result<std::thread::JoinHandle<()>, Error> {
    let thread = std::thread::Builder::new().name("farvox-net".into());
    thread
        .spawn(move || runtime.block_on(work))
        .map_err(|error| Error::io("start the network", error))
}
