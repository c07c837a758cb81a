//! Hands clients' edits to the game, and tells them the verdicts.

use std::{collections::VecDeque, fmt, time::Instant};

use farvox::{
    BlockId, Edit, EditId, Receipt,
    glam::IVec3,
    replica::{Feed, RemoteEdit, Terms},
};

use super::{Access, ClientId, Server, output::Output};
use crate::protocol::{ToClient, printable};

/// An edit that a client asks for. It is well formed and within the [limits](crate::Limits).
pub struct EditRequest {
    client: ClientId,
    edit: RemoteEdit,
}

impl EditRequest {
    /// Who asks.
    pub fn client(&self) -> ClientId {
        self.client
    }

    /// The lowest and the highest block of each of its pieces. It changes nothing outside them.
    pub fn boxes(&self) -> impl Iterator<Item = [IVec3; 2]> {
        self.edit.boxes()
    }

    /// The blocks that it writes, perhaps more than once.
    pub fn blocks(&self) -> impl Iterator<Item = BlockId> {
        self.edit.blocks()
    }

    /// Whether it writes the bytes of a chunk or of a block.
    pub fn has_bytes(&self) -> bool {
        self.edit.has_bytes()
    }

    /// The edit, to give to the world or the editor.
    pub fn into_edit(self) -> Edit {
        self.edit.into_edit()
    }
}

impl fmt::Debug for EditRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EditRequest").field("client", &self.client).finish_non_exhaustive()
    }
}

/// Why an edit is not applied. The client gets its first 400 characters, and rolls the edit back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(String);

impl Refusal {
    /// A refusal with this reason.
    pub fn new(reason: impl fmt::Display) -> Self {
        Self(printable(&reason.to_string()))
    }
}

impl From<farvox::Error> for Refusal {
    fn from(error: farvox::Error) -> Self {
        Self::new(error)
    }
}

/// With no receipt, the edit was applied long ago.
type Verdict = Result<Option<Receipt>, Refusal>;

/// What has become of one client's edits. It outlives a connection, so that no edit is applied twice.
#[derive(Default)]
pub(super) struct Ledger {
    /// The client's number of its last edit that was judged, and the editor's of the last that was accepted.
    last: u64,
    last_id: EditId,
    /// The latest verdicts, in the order of the numbers.
    recent: VecDeque<(u64, Verdict)>,
    /// On this connection: those that it has yet to hear, and the applied ones that have yet to be saved.
    unanswered: VecDeque<(u64, EditId, Verdict)>,
    unsaved: VecDeque<(u64, EditId)>,
}

impl Ledger {
    pub fn unanswered(&self) -> usize {
        self.unanswered.len()
    }

    pub fn is_busy(&self) -> bool {
        !(self.unanswered.is_empty() && self.unsaved.is_empty())
    }

    /// For the next connection of its client. `None` if there is nothing to remember.
    pub fn into_kept(self) -> Option<Self> {
        (self.last > 0).then(|| Self {
            unanswered: VecDeque::new(),
            unsaved: VecDeque::new(),
            ..self
        })
    }

    fn judge(&mut self, number: u64, judge: impl FnOnce() -> Result<Receipt, Refusal>) {
        if number > self.last {
            let verdict = judge();
            self.last_id = verdict.as_ref().map_or(self.last_id, Receipt::id);
            self.last = number;
            self.recent.push_back((number, verdict.map(Some)));
            if self.recent.len() > Terms::EDITS_UNDER_WAY {
                self.recent.pop_front();
            }
        }
        let found = self.recent.binary_search_by_key(&number, |it| it.0);
        let verdict = found.map_or(Ok(None), |index| self.recent[index].1.clone());
        self.unanswered.push_back((number, self.last_id, verdict));
    }

    /// Sends the verdicts on the edits whose changes have been sent, and says which are saved.
    pub fn answer(&mut self, feed: &Feed, output: &mut Output) {
        let mut applied = None;
        while let Some((number, id, verdict)) =
            self.unanswered.pop_front_if(|it| it.1 <= feed.version())
        {
            let outcome =
                verdict.and_then(|it| Ok(it.and_then(|it| it.outcome()).unwrap_or(Ok(()))?));
            match outcome {
                Ok(()) => applied = Some((number, id)),
                Err(Refusal(reason)) => output.push(&ToClient::Refused(number, &reason)),
            }
        }
        if let Some((number, id)) = applied {
            output.push(&ToClient::Applied(number));
            // While the disk fails, one entry stands for many.
            if self.unsaved.len() >= Terms::EDITS_UNDER_WAY {
                self.unsaved.pop_back();
            }
            self.unsaved.push_back((number, id));
        }
        let saved =
            std::iter::from_fn(|| self.unsaved.pop_front_if(|it| it.1 <= feed.saved())).last();
        saved.inspect(|it| output.push(&ToClient::Saved(it.0)));
    }
}

impl Server {
    /// Takes one edit from each client in turn. Returns whether time ran out.
    pub(super) fn take_edits(
        &mut self,
        now: Instant,
        deadline: Instant,
        apply: &mut dyn FnMut(EditRequest) -> Result<Receipt, Refusal>,
    ) -> bool {
        let mut turns = self.in_turn(self.last_editor, |session| !session.edits.is_empty());
        while let Some(client) = turns.pop_front().filter(|_| self.feed.has_room()) {
            let Some(session) = self.sessions.get_mut(&client) else { continue };
            let rate = &mut session.edit_rate;
            let Some((number, bytes)) = session.edits.pop_front_if(|_| rate.has_tokens(now)) else {
                continue;
            };
            rate.spend(1);
            session.ledger.judge(number, || {
                if session.access == Access::ReadOnly {
                    return Err(Refusal::new("this client may only look"));
                }
                // A large edit that is refused has been work too.
                let edit = self.feed.decode_edit(
                    &bytes,
                    self.limits.edit_bytes as usize,
                    self.limits.edit_chunks,
                );
                rate.spend(edit.as_ref().map_or(256, |edit| edit.cost() as usize - 1));
                apply(EditRequest { client, edit: edit.map_err(Refusal::new)? })
            });
            self.last_editor = client;
            turns.push_back(client);
            if Instant::now() >= deadline {
                return true;
            }
        }
        false
    }
}
