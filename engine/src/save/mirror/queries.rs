//! Asks the server for an attachment or a list, and waits for the answer.

use glam::IVec3;

use super::{Answer, Mirror, Query, Request, malformed};
use crate::{
    model::{Level, NodePos, SaveError, SaveErrorKind, Tile, lock},
    save::{
        Result,
        wire::{self, MALFORMED, Reader, Writer},
    },
};

pub(crate) const MOST_ANSWER_BYTES: usize = 512 << 20;
const MOST_CHUNKS: usize = 1 << 24;

pub(crate) fn encode_chunks(chunks: &[NodePos]) -> Vec<u8> {
    let (mut writer, mut last) = (Writer::default(), IVec3::ZERO);
    for chunk in chunks.iter().map(|chunk| chunk.coords()) {
        writer.vector(chunk - std::mem::replace(&mut last, chunk));
    }
    writer.0
}

fn decode_chunks(bytes: &[u8]) -> Result<Vec<NodePos>, wire::DecodeError> {
    let (mut reader, mut last, mut chunks) = (Reader::new(bytes), IVec3::ZERO, Vec::new());
    while !reader.is_empty() {
        if chunks.len() == MOST_CHUNKS {
            return Err("is too long; ask for a smaller box");
        }
        last = last.saturating_add(reader.vector()?);
        chunks.push(Tile::node(Level::FULL, last).ok_or(MALFORMED)?);
    }
    Ok(chunks)
}

fn unpack(packed: &[u8]) -> Result<Vec<u8>> {
    wire::unpack(packed, MOST_ANSWER_BYTES).map_err(|problem| malformed("an answer", problem))
}

impl Mirror {
    /// The most bytes of a packed answer.
    pub const MOST_ANSWER_BYTES: usize = MOST_ANSWER_BYTES + 8;

    /// Hands over the answer to a query. `None` says that a part of it has come.
    pub fn answer(&self, id: u64, answer: Option<Answer>) {
        let mut state = self.state();
        state.progress += 1;
        lock(&self.post).queries.entry(id).and_modify(|query| query.1 = answer);
        self.announce();
    }

    fn ask(&self, query: Query) -> Result<Answer> {
        let mut post = lock(&self.post);
        post.last_query += 1;
        let id = post.last_query;
        post.queries.insert(id, (query.clone(), None));
        if post.is_connected {
            post.outbox.push(Request::Query(id, query));
        }
        drop(post);
        (self.on_request)();
        let answer = self.wait(|_| lock(&self.post).queries.get_mut(&id)?.1.take());
        lock(&self.post).queries.remove(&id);
        match answer? {
            Answer::Failed(reason) => {
                Err(SaveError::new(SaveErrorKind::Io, format_args!("the server says: {reason}")))
            }
            answer => Ok(answer),
        }
    }

    pub(in crate::save) fn attachment(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let key = [b"a", name.as_bytes()].concat();
        let cached = self.cache.get(&key).and_then(|packed| unpack(&packed).ok());
        let digest = cached.as_deref().map_or(0, wire::digest);
        match self.ask(Query::Attachment(name.into(), digest))? {
            Answer::Same => Ok(cached),
            Answer::Packed(packed) => {
                let bytes = unpack(&packed)?;
                self.cache.put([(key, packed)]);
                Ok(Some(bytes))
            }
            _ => Ok(None),
        }
    }

    pub(in crate::save) fn chunks_in(&self, min: IVec3, end: IVec3) -> Result<Vec<NodePos>> {
        let bytes = match self.ask(Query::Chunks(min, end))? {
            Answer::Packed(packed) => unpack(&packed)?,
            _ => Vec::new(),
        };
        decode_chunks(&bytes).map_err(|problem| malformed("a list of chunks", problem))
    }
}
