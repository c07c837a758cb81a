//! Moves the shells with the viewers and gets their jobs run. All of it is on the frame thread.

pub(crate) mod anchor;
mod dispatch;
mod flights;
mod harvest;
mod order;
mod step;

pub(crate) use dispatch::{Dispatch, Flow, Halt, Saved};
pub(crate) use flights::{Flights, Heard, News, Target, URGENT, URGENT_SEATS};
pub(crate) use harvest::Harvest;
pub(crate) use order::Order;
pub(crate) use step::Step;
