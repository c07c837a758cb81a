//! Accepts clients, and carries their bytes to and from a server.

use std::{
    fmt,
    net::SocketAddr,
    sync::{Arc, mpsc},
    thread::JoinHandle,
    time::{Duration, Instant},
};

use quinn::{
    Endpoint, Incoming, RecvStream, SendStream, ServerConfig,
    rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer},
};
use rustc_hash::FxHashMap;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore, mpsc as channel, oneshot},
    time::{sleep, timeout},
};

use super::{
    DONE, PATIENCE, READ_BYTES, ServerKey, WRONG_SECRET,
    keys::{Keys, Secret},
};
use crate::{Access, ClientId, Error, Server, protocol::printable};

/// Connections that have yet to show a secret. From half as many on, each must first prove its address.
const MOST_STRANGERS: usize = 256;
/// Connections that have shown one and wait for the game, whatever the server's own limit.
const MOST_CONNECTIONS: usize = 4096;
/// Reads of one client that may wait for the game, and writes of the game that may wait for one client.
const READS_AHEAD: usize = 8;
const WRITES_AHEAD: usize = 4;
/// How long a goodbye may take to get through.
const LINGER: Duration = Duration::from_secs(1);

/// Names a connection before the server has.
type PeerId = u64;

struct Peer {
    output: channel::Sender<Vec<u8>>,
    /// Dropping it closes the connection, even if that is not being read.
    _is_open: oneshot::Sender<()>,
}

enum News {
    Opened(PeerId, Access, Peer),
    Bytes(PeerId, Vec<u8>, OwnedSemaphorePermit),
    Closed(PeerId, String),
}

/// The socket of a [`Server`]. Call [`receive`](Self::receive) before each tick and [`send`](Self::send) after it.
///
/// Dropping it closes every connection. The clients then try to connect again.
pub struct Listener {
    endpoint: Endpoint,
    address: SocketAddr,
    news: mpsc::Receiver<News>,
    peers: FxHashMap<PeerId, (ClientId, Peer)>,
    thread: Option<JoinHandle<()>>,
}

impl Listener {
    /// Listens at `address`, and has `key` remember the port. Port 0 asks for a free one.
    ///
    /// # Errors
    /// The address cannot be bound, or the key cannot be used or written.
    pub fn bind(key: &mut ServerKey, address: SocketAddr) -> Result<Self, Error> {
        let fail = |cause: String| Error::io(format_args!("listen at {address}"), cause);
        let chain = vec![CertificateDer::from(key.keys.certificate.clone())];
        let config = ServerConfig::with_single_cert(
            chain,
            PrivatePkcs8KeyDer::from(key.keys.key.clone()).into(),
        );
        let mut config = config.map_err(|error| fail(format!("the key is unusable: {error}")))?;
        config.transport_config(super::transport(1, 256 << 10)).max_incoming(MOST_STRANGERS);
        config.incoming_buffer_size(64 << 10);
        let runtime = super::runtime()?;
        let bound = runtime.block_on(async { Endpoint::server(config, address) });
        let endpoint = bound.map_err(|error| fail(error.to_string()))?;
        let address = endpoint.local_addr().map_err(|error| fail(error.to_string()))?;
        key.remember(address.port())?;
        let (sender, news) = mpsc::channel();
        let thread =
            super::spawn(runtime, accept(endpoint.clone(), key.keys.clone().into(), sender))?;
        Ok(Self { endpoint, address, news, peers: FxHashMap::default(), thread: Some(thread) })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Gives `server` what has arrived. If nothing has, it first waits up to `patience` for something.
    pub fn receive(&mut self, server: &mut Server, patience: Duration) {
        // All is gathered first, since taking a client's bytes lets it send more.
        let news = Vec::from_iter(
            self.news.recv_timeout(patience).into_iter().chain(self.news.try_iter()),
        );
        let now = Instant::now();
        for news in news {
            match news {
                News::Opened(id, access, peer) => {
                    _ = self.peers.insert(id, (server.connect(access, now), peer))
                }
                News::Bytes(id, bytes, _permit) => {
                    self.peers.get(&id).inspect(|peer| server.receive(peer.0, &bytes, now));
                }
                News::Closed(id, reason) => {
                    _ = self.peers.remove(&id).inspect(|it| server.disconnect(it.0, &reason))
                }
            }
        }
    }

    /// Sends what `server` has for its clients, and closes the connections of those that it has dropped. It never waits.
    pub fn send(&mut self, server: &mut Server) {
        let now = Instant::now();
        self.peers.retain(|_, (client, peer)| {
            let is_dropped = server.has_dropped(*client);
            if peer.output.capacity() > 0 || is_dropped {
                let bytes = server.take_output(*client, now).filter(|bytes| !bytes.is_empty());
                _ = bytes.map(|bytes| peer.output.try_send(bytes));
            }
            !is_dropped
        });
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        // What has been sent gets a moment to arrive.
        self.endpoint.set_server_config(None);
        let (mut open, deadline) = (self.peers.drain().count(), Instant::now() + LINGER);
        while open > 0
            && let Some(left) = deadline.checked_duration_since(Instant::now())
            && let Ok(news) = self.news.recv_timeout(left)
        {
            open -= usize::from(matches!(news, News::Closed(..)));
        }
        self.endpoint.close(DONE, b"the server has stopped");
        _ = self.thread.take().map(JoinHandle::join);
    }
}

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Listener").field("address", &self.address).finish_non_exhaustive()
    }
}

async fn accept(endpoint: Endpoint, keys: Arc<Keys>, news: mpsc::Sender<News>) {
    let (strangers, mut last_id) = (Arc::new(Semaphore::new(MOST_STRANGERS)), 0);
    while let Some(incoming) = endpoint.accept().await {
        if strangers.available_permits() < MOST_STRANGERS / 2
            && !incoming.remote_address_validated()
        {
            _ = incoming.retry();
        } else if endpoint.open_connections() < MOST_CONNECTIONS
            && let Ok(permit) = strangers.clone().try_acquire_owned()
        {
            last_id += 1;
            tokio::spawn(serve(incoming, last_id, keys.clone(), news.clone(), permit));
        } else {
            incoming.refuse();
        }
    }
    _ = timeout(LINGER, endpoint.wait_idle()).await;
}

async fn serve(
    incoming: Incoming,
    id: PeerId,
    keys: Arc<Keys>,
    news: mpsc::Sender<News>,
    stranger: OwnedSemaphorePermit,
) {
    let opening = async {
        let connection = incoming.await.ok()?;
        let ((send, mut receive), mut secret) =
            (connection.accept_bi().await.ok()?, Secret::default());
        receive.read_exact(&mut secret).await.ok()?;
        let access = keys.access(&secret);
        if access.is_none() {
            connection.close(WRONG_SECRET, b"");
        }
        Some((connection, send, receive, access?))
    };
    let Ok(Some((connection, send, receive, access))) = timeout(PATIENCE, opening).await else {
        return;
    };
    drop(stranger);
    let ((output, to_write), (is_open, closed)) =
        (channel::channel(WRITES_AHEAD), oneshot::channel());
    _ = news.send(News::Opened(id, access, Peer { output, _is_open: is_open }));
    let lingered = async {
        _ = closed.await;
        sleep(LINGER).await;
    };
    tokio::select! {
        () = read(receive, id, &news) => {}
        () = write(send, to_write) => {}
        () = lingered => {}
    }
    let reason = match connection.close_reason() {
        Some(quinn::ConnectionError::ApplicationClosed(_)) | None => "the client has left".into(),
        Some(error) => printable(&format!("the connection is lost: {error}")),
    };
    connection.close(DONE, b"the server has dropped the client");
    _ = news.send(News::Closed(id, reason));
}

async fn read(mut stream: RecvStream, id: PeerId, news: &mpsc::Sender<News>) {
    let (room, mut buffer) = (Arc::new(Semaphore::new(READS_AHEAD)), vec![0; READ_BYTES]);
    while let Ok(permit) = room.clone().acquire_owned().await
        && let Ok(Some(count)) = stream.read(&mut buffer).await
    {
        _ = news.send(News::Bytes(id, buffer[..count].to_vec(), permit));
    }
}

async fn write(mut stream: SendStream, mut to_write: channel::Receiver<Vec<u8>>) {
    while let Some(bytes) = to_write.recv().await {
        if stream.write_all(&bytes).await.is_err() {
            return;
        }
    }
    // The client closes the connection once it has read its goodbye.
    _ = stream.finish();
    std::future::pending().await
}
