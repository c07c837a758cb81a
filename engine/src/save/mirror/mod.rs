//! A client's copy of the part of a server's world that it has in range.
//!
//! To an archive it stands in for the disk. A connection hands it the server's replies and takes its requests, from any
//! thread. The editor's thread does the work between the two; see `edit::replica`.

mod cache;
mod hidden;
mod messages;
mod queries;
mod tiles;

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{
        Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicU64, AtomicUsize, Ordering::Acquire},
    },
    time::{Duration, Instant},
};

use glam::{IVec3, Vec3Swizzles};

use super::{Peek, Result};
use crate::model::{
    EditId, Error, Identity, Level, NodePos, Record, SaveError, SaveErrorKind, Tile, lock,
};
pub use cache::MirrorCache;
pub use messages::{Answer, Query, Reply, Request, Terms};
pub(crate) use queries::{MOST_ANSWER_BYTES, encode_chunks};
pub(crate) use tiles::{Entry, Held, Tiles};

/// A wait fails once the server has answered nothing for this long.
pub(crate) const PATIENCE: Duration = Duration::from_secs(15);
/// Replies that may wait for the editor's thread.
const INBOX_BYTES: usize = 32 << 20;

/// Requests that may wait for the connection.
const MOST_REQUESTS: usize = 1 << 20;

type Listener = Box<dyn Fn() + Send + Sync>;

/// Counts connections. What was asked on an earlier one is asked again.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Epoch(u64);

pub(crate) enum Mail {
    Connected(Epoch, Terms),
    Reply(Reply),
}

#[derive(Default)]
pub(crate) struct MirrorState {
    pub tiles: Tiles,
    /// The last of the client's own edits that the tiles have.
    pub version: EditId,
    /// How many answers there have been, which tells a slow server from a lost one.
    pub progress: u64,
}

#[derive(Default)]
struct Post {
    inbox: VecDeque<Mail>,
    inbox_bytes: usize,
    outbox: Vec<Request>,
    epoch: Epoch,
    is_connected: bool,
    queries: BTreeMap<u64, (Query, Option<Answer>)>,
    last_query: u64,
}

/// One world of a server, as a client has it.
pub struct Mirror {
    pub(crate) identity: Identity,
    pub(crate) is_read_only: bool,
    pub(crate) cache: MirrorCache,
    /// The lock of the state is taken first.
    state: Mutex<MirrorState>,
    post: Mutex<Post>,
    changed: Condvar,
    /// The last edit that the server has made durable, and the memory of those after it.
    pub(crate) saved: AtomicU64,
    pub(crate) unsaved_bytes: AtomicUsize,
    ended: OnceLock<SaveError>,
    /// They wake the editor's thread, and the connection.
    pub(crate) on_mail: OnceLock<Listener>,
    on_request: Listener,
}

/// For a connection. None of these waits.
impl Mirror {
    /// The name of the generator of a server that hides its own.
    pub const HIDDEN: &str = "farvox:hidden";

    /// `on_request` is called whenever there is something to take, or the mirror has ended.
    pub fn new(
        identity: Identity,
        is_read_only: bool,
        cache: MirrorCache,
        on_request: impl Fn() + Send + Sync + 'static,
    ) -> Arc<Self> {
        let (state, post, changed, saved, unsaved_bytes, ended, on_mail) = Default::default();
        Arc::new(Self {
            identity,
            is_read_only,
            cache,
            state,
            post,
            changed,
            saved,
            unsaved_bytes,
            ended,
            on_mail,
            on_request: Box::new(on_request),
        })
    }

    /// The server's generator.
    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// A connection has begun. All that is unanswered is asked again.
    pub fn connect(&self, terms: Terms) {
        let post = &mut *lock(&self.post);
        (post.epoch.0, post.is_connected) = (post.epoch.0 + 1, true);
        let open = post.queries.iter().filter(|it| it.1.1.is_none());
        post.outbox = open.map(|(&id, (query, _))| Request::Query(id, query.clone())).collect();
        post.inbox.push_back(Mail::Connected(post.epoch, terms));
        self.wake();
    }

    /// The connection is lost, perhaps only for a while.
    pub fn disconnect(&self) {
        let mut post = lock(&self.post);
        post.is_connected = false;
        post.outbox.clear();
    }

    /// There will be no other connection. Whatever waits fails with `reason`.
    pub fn end(&self, reason: impl std::fmt::Display) {
        _ = self.ended.set(SaveError::new(SaveErrorKind::Io, reason));
        self.changed.notify_all();
        self.wake();
        (self.on_request)();
    }

    /// Why it has ended, if it has.
    pub fn ended(&self) -> Option<&SaveError> {
        self.ended.get()
    }

    /// Hands over what the server has sent.
    pub fn deliver(&self, reply: Reply) {
        let mut post = lock(&self.post);
        post.inbox_bytes += reply.bytes();
        post.inbox.push_back(Mail::Reply(reply));
        drop(post);
        self.wake();
    }

    /// Whether it is keeping up with what is delivered.
    pub fn has_room(&self) -> bool {
        lock(&self.post).inbox_bytes < INBOX_BYTES
    }

    /// What is to be sent, in order.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut lock(&self.post).outbox)
    }
}

impl Mirror {
    pub(crate) fn state(&self) -> MutexGuard<'_, MirrorState> {
        lock(&self.state)
    }

    pub(crate) fn wake(&self) {
        self.on_mail.get().inspect(|listener| listener());
    }

    /// Wakes all who wait for the state to change.
    pub(crate) fn announce(&self) {
        self.changed.notify_all();
    }

    pub(crate) fn take_mail(&self) -> Option<Mail> {
        let mut post = lock(&self.post);
        let mail = post.inbox.pop_front()?;
        if let Mail::Reply(reply) = &mail {
            post.inbox_bytes -= reply.bytes();
        }
        Some(mail)
    }

    /// The requests are dropped unless `epoch` is that of the present connection.
    pub(crate) fn send(&self, epoch: Epoch, requests: &mut Vec<Request>) {
        let mut post = lock(&self.post);
        if post.is_connected && post.epoch == epoch && !requests.is_empty() {
            post.outbox.append(requests);
            let is_stuck = post.outbox.len() > MOST_REQUESTS;
            drop(post);
            if is_stuck {
                self.end("the server keeps asking for requests, and reads none");
            }
            (self.on_request)();
        }
        requests.clear();
    }

    /// Blocks until `answer` gives one, for as long as the server answers anything.
    fn wait<T>(&self, mut answer: impl FnMut(&mut MirrorState) -> Option<T>) -> Result<T> {
        let mut state = self.state();
        let (mut progress, mut since) = (state.progress, Instant::now());
        loop {
            if let Some(found) = answer(&mut state) {
                return Ok(found);
            }
            self.ended().cloned().map_or(Ok(()), Err)?;
            if std::mem::replace(&mut progress, state.progress) != progress {
                since = Instant::now();
            } else if since.elapsed() > PATIENCE {
                return Err(no_answer());
            }
            if state.tiles.has_wants() {
                self.wake();
            }
            let woken = self.changed.wait_timeout(state, Duration::from_millis(250));
            state = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    pub(super) fn read(&self, node: NodePos) -> Result<Option<Arc<Record>>, Error> {
        self.wait(|state| {
            state.tiles.hold(Tile::of(node));
            match state.tiles.record(node) {
                Peek::Ready(record) => Some(Ok(record)),
                Peek::Damaged(error) => Some(Err(error)),
                Peek::Loading => None,
            }
        })?
    }

    /// It fetches the tiles of the box, so that has to be narrow.
    pub(super) fn nodes_in(
        &self,
        level: Level,
        min: IVec3,
        end: IVec3,
    ) -> Result<Vec<NodePos>, Error> {
        self.wait(|state| {
            Tile::covering(level, min.xz(), end.xz() - 1).for_each(|tile| state.tiles.hold(tile));
            let mut found = Vec::new();
            match state.tiles.nodes(level, min, end, &mut found) {
                Peek::Ready(()) => {
                    Some(Ok(found.into_iter().map(|at| NodePos::new(level, at)).collect()))
                }
                Peek::Damaged(error) => Some(Err(error)),
                Peek::Loading => None,
            }
        })?
    }

    pub(super) fn wait_saved(&self, version: EditId) -> Result<()> {
        self.wait(|_| (self.saved.load(Acquire) >= version.0).then_some(()))
    }
}

pub(crate) fn no_answer() -> SaveError {
    let seconds = PATIENCE.as_secs();
    SaveError::new(SaveErrorKind::Io, format_args!("the server has not answered for {seconds} s"))
}

pub(crate) fn malformed(what: &str, problem: &str) -> SaveError {
    SaveError::new(SaveErrorKind::Io, format_args!("{what} from the server {problem}"))
}
