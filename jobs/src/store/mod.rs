//! Containers whose memory stays in place until they are dropped, so that a late reader finds old
//! values and never a dangling pointer.

mod pages;
mod queue;
mod words;

pub(crate) use pages::Pages;
pub(crate) use queue::Queue;
pub(crate) use words::Words;
