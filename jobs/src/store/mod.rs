//! Containers whose memory stays in place until they are dropped, so that a late reader finds old
//! values and never a dangling pointer.

mod deque;
mod pages;
mod queue;
mod words;

pub(crate) use deque::Deque;
pub(crate) use pages::Pages;
pub(crate) use queue::Queue;
pub(crate) use words::Words;
