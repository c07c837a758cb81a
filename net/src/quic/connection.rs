//! Connects a client to its server, again and again.

use std::{
    fmt,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc,
    },
    thread::JoinHandle,
    time::{Duration, Instant},
};

use quinn::{
    ClientConfig, ConnectionError, Endpoint, RecvStream, SendStream, rustls::RootCertStore,
};
use tokio::{
    sync::{Notify, oneshot},
    time::{sleep, timeout},
};

use super::{DONE, Invitation, NAME, PATIENCE, READ_BYTES, WRONG_SECRET};
use crate::{Client, Error, Status, protocol::printable};

/// The first and the longest pause between two tries.
const PAUSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(2)];
/// How long leaving may take to get through.
const LINGER: Duration = Duration::from_millis(300);

/// Keeps a [`Client`] connected. When the connection is lost it makes another, until the client has ended.
///
/// Dropping it ends the client, so flush or drop the world first.
pub struct Connection {
    client: Client,
    traffic: Arc<[AtomicU64; 2]>,
    stop: Option<oneshot::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

struct Driver {
    invitation: Invitation,
    config: ClientConfig,
    client: Client,
    has_output: Arc<Notify>,
    /// The bytes received and sent.
    traffic: Arc<[AtomicU64; 2]>,
    /// It hears how the first try has gone.
    joined: mpsc::SyncSender<Result<(), Error>>,
    has_joined: bool,
    endpoint: Option<Endpoint>,
}

impl Connection {
    /// Connects, and waits until the server has welcomed `client`, which then has its [save](Client::take_save).
    ///
    /// # Errors
    /// The server does not answer within 8 s, is not the one that the invitation names, refuses the invitation, is full, or
    /// speaks another version.
    pub fn join(invitation: &Invitation, client: Client) -> Result<Self, Error> {
        let unusable = |cause: String| Error::io("use the invitation's certificate", cause);
        let mut roots = RootCertStore::empty();
        roots
            .add(invitation.certificate.clone().into())
            .map_err(|error| unusable(error.to_string()))?;
        let mut config = ClientConfig::with_root_certificates(roots.into())
            .map_err(|error| unusable(error.to_string()))?;
        config.transport_config(super::transport(0, 2 << 20));
        let (has_output, traffic) = <(Arc<Notify>, Arc<_>)>::default();
        // A certificate ends in its signature, which no other server has.
        client.keep_cache_to(invitation.certificate.last_chunk::<16>().map_or(&[], |end| end));
        let notify = has_output.clone();
        client.on_output(move || notify.notify_one());
        let ((joined, first_try), (stop, stopped)) = (mpsc::sync_channel(1), oneshot::channel());
        let (invitation, has_joined, endpoint) = (invitation.clone(), false, None);
        let mut driver = Driver {
            invitation,
            config,
            client: client.clone(),
            has_output,
            traffic: Arc::clone(&traffic),
            joined,
            has_joined,
            endpoint,
        };
        let thread = super::spawn(super::runtime()?, async move {
            tokio::select! {
                () = driver.run() => {}
                _ = stopped => {}
            }
            if let Some(endpoint) = driver.endpoint {
                endpoint.close(DONE, b"");
                _ = timeout(LINGER, endpoint.wait_idle()).await;
            }
        })?;
        let connection = Self { client, traffic, stop: Some(stop), thread: Some(thread) };
        first_try
            .recv()
            .unwrap_or_else(|_| Err(Error::ended("the network's thread has stopped")))?;
        Ok(connection)
    }

    /// The client that it connects.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// All that has come from the server, with QUIC's own bytes but not the headers of UDP and IP.
    pub fn bytes_received(&self) -> u64 {
        self.traffic[0].load(Relaxed)
    }

    /// The same of what has gone to it.
    pub fn bytes_sent(&self) -> u64 {
        self.traffic[1].load(Relaxed)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.client.close("the connection has been closed");
        self.stop = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connection").field("client", &self.client).finish_non_exhaustive()
    }
}

impl Driver {
    async fn run(&mut self) {
        let mut pause = PAUSES[0];
        loop {
            let (started, error) = (Instant::now(), self.try_once().await);
            self.client.disconnect();
            if !self.has_joined || !matches!(error, Error::Interrupted { .. }) {
                _ = self.joined.try_send(Err(error.clone()));
                return self.client.fail(error);
            }
            pause = if started.elapsed() > 2 * PATIENCE {
                PAUSES[0]
            } else {
                (2 * pause).min(PAUSES[1])
            };
            // Clients that were cut off together must not all return at once.
            sleep(pause.mul_f64(0.5 + fastrand::f64() / 2.0)).await;
        }
    }

    async fn open(&mut self) -> Result<quinn::Connection, Error> {
        let name = printable(self.invitation.address());
        let fail =
            |cause: &dyn fmt::Display| Error::interrupted(format!("cannot reach {name}: {cause}"));
        let found =
            tokio::net::lookup_host(self.invitation.address()).await.map_err(|it| fail(&it))?;
        // A server listens on IPv4 unless it is told otherwise.
        let address =
            found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| fail(&"it has no address"))?;
        let own: IpAddr = match address.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let endpoint =
            self.endpoint.insert(Endpoint::client((own, 0).into()).map_err(|it| fail(&it))?);
        let connecting =
            endpoint.connect_with(self.config.clone(), address, NAME).map_err(|it| fail(&it))?;
        connecting.await.map_err(|error| self.explain(error))
    }

    fn explain(&self, error: ConnectionError) -> Error {
        let address = printable(self.invitation.address());
        match error {
            // These are the alerts of TLS.
            ConnectionError::TransportError(it) if (0x100..0x200).contains(&u64::from(it.code)) => {
                Error::ended(format!(
                    "the server at {address} is not the one that the invitation names; ask for a new invitation"
                ))
            }
            ConnectionError::ApplicationClosed(it) if it.error_code == WRONG_SECRET => {
                Error::ended(format!(
                    "the server at {address} refuses the invitation's secret; ask for a new invitation"
                ))
            }
            ConnectionError::TimedOut => Error::interrupted(format!(
                "the server at {address} does not answer; is it running?"
            )),
            error => Error::interrupted(printable(&format!(
                "the connection to {address} is lost: {error}"
            ))),
        }
    }

    async fn try_once(&mut self) -> Error {
        let connection = match self.open().await {
            Ok(connection) => connection,
            Err(error) => return error,
        };
        let (send, receive) = match connection.open_bi().await {
            Ok(streams) => streams,
            Err(error) => return self.explain(error),
        };
        let before = self.traffic.each_ref().map(|bytes| bytes.load(Relaxed));
        let count = || {
            let stats = connection.stats();
            self.traffic[0].store(before[0] + stats.udp_rx.bytes, Relaxed);
            self.traffic[1].store(before[1] + stats.udp_tx.bytes, Relaxed);
        };
        self.client.connect(Instant::now());
        let mut has_joined = self.has_joined;
        let outcome = tokio::select! {
            outcome = self.read(receive, &mut has_joined, &count) => outcome,
            outcome = self.write(send, &count) => outcome,
        };
        let lost = || self.explain(connection.close_reason().unwrap_or(ConnectionError::Reset));
        let error = outcome.err().unwrap_or_else(lost);
        connection.close(DONE, b"");
        self.has_joined = has_joined;
        error
    }

    /// It ends with no error if the stream does.
    async fn read(
        &self,
        mut stream: RecvStream,
        has_joined: &mut bool,
        count: &(dyn Fn() + Sync),
    ) -> Result<(), Error> {
        let mut buffer = vec![0; READ_BYTES];
        while let Ok(Some(length)) = stream.read(&mut buffer).await {
            count();
            self.client.receive(&buffer[..length], Instant::now())?;
            if !*has_joined && matches!(self.client.status(), Status::Joined(_)) {
                *has_joined = self.joined.try_send(Ok(())).is_ok();
            }
            while !self.client.has_room() {
                sleep(Duration::from_millis(5)).await;
            }
        }
        Ok(())
    }

    async fn write(&self, mut stream: SendStream, count: &(dyn Fn() + Sync)) -> Result<(), Error> {
        let mut bytes =
            [&self.invitation.secret[..], &self.client.take_output(Instant::now())?].concat();
        while stream.write_all(&bytes).await.is_ok() {
            _ = timeout(Duration::from_millis(250), self.has_output.notified()).await;
            count();
            bytes = self.client.take_output(Instant::now())?;
        }
        Ok(())
    }
}
