//! Keeps shells around the anchor and gets their jobs run. All of it is on the frame thread.

pub(crate) mod anchor;
mod dispatch;
mod flights;
mod grid;
mod harvest;
mod order;
mod range;
mod shells;
mod step;

pub(crate) use dispatch::{Dispatch, Halt};
pub(crate) use flights::{FlightId, Flights, Heard, News, STALL, Target};
pub(crate) use grid::{Berth, Grid, Seat};
pub(crate) use harvest::Harvest;
pub(crate) use order::Order;
pub(crate) use range::{REGION_SHIFT, Ranges, Span};
pub(crate) use shells::{
    ChunkSlot, Levels, NodeShell, NodeSlot, Shell, Shells, Slots, SurveySlot, Work, survey_of,
};
pub(crate) use step::Step;
