//! Answers what may take long: attachments, and lists of chunks. A client has one answer under way at a time.

use std::thread::{self, JoinHandle};

use farvox::replica::{Answer, Feed, Query};

use super::session::Session;
use crate::protocol::{Ending, ToClient, printable};

const PART_BYTES: usize = 16 << 10;

pub(super) enum Answering {
    /// A thread waits for the disk.
    Reading(u64, JoinHandle<Answer>),
    /// With how many bytes have been sent.
    Sending(u64, Answer, usize),
}

impl Session {
    /// `shared` has the prefixes of the attachments that clients may read.
    pub(super) fn answer_queries(&mut self, feed: &Feed, shared: &[String]) {
        while self.output.has_room_for_land() {
            self.answering = match self.answering.take() {
                None => match self.queries.pop_front() {
                    Some((id, query)) => Some(start(id, query, feed, shared)),
                    None => return,
                },
                Some(Answering::Reading(id, thread)) if thread.is_finished() => {
                    let answer =
                        thread.join().unwrap_or_else(|_| Answer::Failed("it has panicked".into()));
                    Some(Answering::Sending(id, answer, 0))
                }
                reading @ Some(Answering::Reading(..)) => {
                    self.answering = reading;
                    return;
                }
                Some(Answering::Sending(id, Answer::Packed(bytes), sent)) if sent < bytes.len() => {
                    let end = bytes.len().min(sent + PART_BYTES);
                    self.output.push(&ToClient::Part(id, &bytes[sent..end]));
                    Some(Answering::Sending(id, Answer::Packed(bytes), end))
                }
                Some(Answering::Sending(id, answer, _)) => {
                    match answer {
                        Answer::Packed(_) => self.output.push(&ToClient::End(id, Ending::Whole)),
                        Answer::Missing => self.output.push(&ToClient::End(id, Ending::Missing)),
                        Answer::Same => self.output.push(&ToClient::End(id, Ending::Same)),
                        Answer::Failed(why) => {
                            self.output.push(&ToClient::End(id, Ending::Failed(&printable(&why))))
                        }
                    }
                    None
                }
            };
        }
    }
}

fn start(id: u64, query: Query, feed: &Feed, shared: &[String]) -> Answering {
    if matches!(&query, Query::Attachment(name, _) if !shared.iter().any(|it| name.starts_with(it)))
    {
        return Answering::Sending(id, Answer::Missing, 0);
    }
    match thread::Builder::new().name("farvox-query".into()).spawn(feed.answerer(query)) {
        Ok(thread) => Answering::Reading(id, thread),
        Err(error) => Answering::Sending(id, Answer::Failed(error.to_string()), 0),
    }
}
