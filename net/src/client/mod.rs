//! A client's side of the protocol.

mod link;

use std::{
    collections::VecDeque,
    fmt,
    hash::{BuildHasher, RandomState},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use farvox::{
    Generator, Save, Storage,
    replica::{Mirror, MirrorCache},
};

use crate::{
    ClientId, Error,
    protocol::{ToServer, frame},
};
use link::Link;

/// Of the game's messages that have not been taken, the oldest are dropped beyond this many bytes.
const INBOX_BYTES: usize = 4 << 20;

type Waker = Arc<Mutex<Option<Box<dyn Fn() + Send>>>>;

/// How a client stands with its server.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Status {
    /// It has yet to be welcomed, for the first time or again. Its world goes on with what it has, and its edits wait.
    Connecting,
    /// The server knows it by this id, which is a new one on each connection.
    Joined(ClientId),
    /// It will not connect again.
    Ended(Error),
}

/// One player's connection to a server's world, over any number of transports in turn. Clones are the same client.
///
/// A transport calls [`connect`](Self::connect), [`receive`](Self::receive), [`take_output`](Self::take_output) and
/// [`disconnect`](Self::disconnect). Give it a thread of its own: probes, flushes and attachments wait for the server.
#[derive(Clone)]
pub struct Client(Arc<Mutex<State>>);

struct State {
    token: u128,
    cache: MirrorCache,
    waker: Waker,
    link: Option<Link>,
    /// These are there from the first welcome on.
    mirror: Option<Arc<Mirror>>,
    save: Option<Save>,
    messages: VecDeque<Vec<u8>>,
    message_bytes: usize,
    ended: Option<Error>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn wake(waker: &Waker) {
    lock(waker).iter().for_each(|wake| wake());
}

impl Default for Client {
    fn default() -> Self {
        Self::new()
    }
}

/// For the game.
impl Client {
    /// A client with no cache.
    pub fn new() -> Self {
        Self::of(MirrorCache::default())
    }

    /// A client that keeps what it gets in `cache`, so that it need not fetch it on its next visit. On your own transport,
    /// use one for each server. It may lose any entry, and one that is damaged is fetched again.
    pub fn with_cache(cache: impl Storage) -> Self {
        Self::of(MirrorCache::new(cache))
    }

    fn of(cache: MirrorCache) -> Self {
        // The system's randomness seeds these.
        let [high, low] = [0, 1].map(|n| u128::from(RandomState::new().hash_one(n)));
        let (waker, link, mirror, save, messages, message_bytes, ended) = Default::default();
        let token = high << 64 | low;
        let state =
            State { token, cache, waker, link, mirror, save, messages, message_bytes, ended };
        Self(Arc::new(Mutex::new(state)))
    }

    /// The server's world, to give to a world or an editor in place of a file. It is there once, after the first welcome.
    ///
    /// Its `identity` names the generator to build, and its attachments are those that the server shares. The client
    /// ends when that world or editor is dropped.
    pub fn take_save(&self) -> Option<Save> {
        lock(&self.0).save.take()
    }

    /// The generator to use, if the server [hides its own](crate::ServerBuilder::hide_generator).
    pub fn hidden_generator(&self) -> Option<Arc<dyn Generator>> {
        lock(&self.0).mirror.as_ref()?.hidden_generator()
    }

    /// How it stands with its server.
    pub fn status(&self) -> Status {
        let mut state = lock(&self.0);
        match (state.check(), state.link.as_ref().and_then(|link| link.welcome)) {
            (Err(error), _) => Status::Ended(error),
            (_, Some((id, _))) => Status::Joined(id),
            _ => Status::Connecting,
        }
    }

    /// Sends the server a message of the game's own. Messages arrive in order. Those under way when a connection is
    /// lost are not sent again.
    ///
    /// # Errors
    /// It is too long for the server, or the client is not [joined](Status::Joined).
    pub fn send(&self, message: &[u8]) -> Result<(), Error> {
        let mut state = lock(&self.0);
        state.check()?;
        let Some(Link { welcome: Some((_, limit)), output, .. }) = &mut state.link else {
            return Err(Error::interrupted("the client is not connected"));
        };
        if message.len() > *limit {
            return Err(Error::MessageTooLarge { bytes: message.len(), limit: *limit });
        }
        if output.len() > INBOX_BYTES {
            return Err(Error::interrupted("the server is not taking messages"));
        }
        output.extend(frame(&ToServer::Message(message)));
        wake(&state.waker);
        Ok(())
    }

    /// The game's messages from the server since the last call. Beyond 4 MiB of them, the oldest are dropped.
    pub fn take_messages(&self) -> Vec<Vec<u8>> {
        let mut state = lock(&self.0);
        state.message_bytes = 0;
        state.messages.drain(..).collect()
    }

    /// Ends the client. Edits that have no verdict fail, and so does whatever waits for the server.
    pub fn close(&self, reason: &str) {
        self.fail(Error::ended(reason));
    }

    #[cfg(feature = "quic")]
    pub(crate) fn keep_cache_to(&self, server: &[u8]) {
        lock(&self.0).cache.keep_to(server);
    }

    pub(crate) fn fail(&self, error: Error) {
        lock(&self.0).end(error);
    }
}

/// For a transport.
impl Client {
    /// Has `wake` called, from any thread, whenever there is new output or the client has ended. It must not call the client.
    pub fn on_output(&self, wake: impl Fn() + Send + 'static) {
        *lock(&lock(&self.0).waker) = Some(Box::new(wake));
    }

    /// A new stream to the server is open.
    pub fn connect(&self, now: Instant) {
        let mut state = lock(&self.0);
        state.disconnect();
        state.link = Some(Link::new(state.token, &state.cache, now));
    }

    /// The stream is lost. After another [`connect`](Self::connect), the client catches up and sends its edits again.
    pub fn disconnect(&self) {
        lock(&self.0).disconnect();
    }

    /// Whether the world is keeping up with what has been received. While it is not, stop reading.
    pub fn has_room(&self) -> bool {
        lock(&self.0).mirror.as_ref().is_none_or(|mirror| mirror.has_room())
    }

    /// Takes the next bytes of the stream, cut anywhere.
    ///
    /// # Errors
    /// Close the stream. After [`Error::Interrupted`] open another; after any other the client has ended.
    pub fn receive(&self, bytes: &[u8], now: Instant) -> Result<(), Error> {
        lock(&self.0).with_link(|state, link| link.receive(state, bytes, now))
    }

    /// The bytes to send, if any. Call it at least once a second.
    ///
    /// # Errors
    /// As for [`receive`](Self::receive).
    pub fn take_output(&self, now: Instant) -> Result<Vec<u8>, Error> {
        lock(&self.0).with_link(|state, link| link.take_output(state.mirror.as_deref(), now))
    }
}

impl State {
    fn check(&mut self) -> Result<(), Error> {
        if let Some(reason) = self.mirror.as_ref().and_then(|mirror| mirror.ended()) {
            self.ended.get_or_insert_with(|| Error::ended(reason));
        }
        self.ended.clone().map_or(Ok(()), Err)
    }

    fn disconnect(&mut self) {
        self.link = None;
        self.mirror.iter().for_each(|mirror| mirror.disconnect());
    }

    fn end(&mut self, error: Error) {
        self.disconnect();
        _ = self.check();
        let error = self.ended.get_or_insert(error);
        self.mirror.iter().for_each(|mirror| mirror.end(&error));
        wake(&self.waker);
    }

    fn with_link<T>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut Link) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.check()?;
        let mut link =
            self.link.take().ok_or_else(|| Error::interrupted("the client is not connected"))?;
        let outcome = work(self, &mut link);
        match &outcome {
            Ok(_) => self.link = Some(link),
            Err(Error::Interrupted { .. }) => self.disconnect(),
            Err(error) => self.end(error.clone()),
        }
        outcome
    }

    fn keep_message(&mut self, message: &[u8]) {
        let weight = |message: &[u8]| message.len() + size_of::<Vec<u8>>();
        self.message_bytes += weight(message);
        self.messages.push_back(message.into());
        while self.message_bytes > INBOX_BYTES
            && let Some(oldest) = self.messages.pop_front()
        {
            self.message_bytes -= weight(&oldest);
        }
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.mirror.iter().for_each(|mirror| mirror.end("the client has been dropped"));
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("status", &self.status()).finish_non_exhaustive()
    }
}
