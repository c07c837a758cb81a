//! Keeps shells around the viewers and gets their jobs run. All of it is on the frame thread.

pub(crate) mod anchor;
mod chunks;
mod dispatch;
mod flights;
mod grid;
mod harvest;
mod loaded;
mod order;
mod range;
mod residents;
mod shells;
mod step;

pub(crate) use chunks::Chunks;
pub(crate) use dispatch::{Dispatch, Flow, Halt, Saved};
pub(crate) use flights::{FlightId, Flights, Heard, News, STALL, Target, URGENT, URGENT_SEATS};
pub(crate) use grid::{Berth, Grid, Seat};
pub(crate) use harvest::Harvest;
pub(crate) use loaded::Loaded;
pub(crate) use order::Order;
pub(crate) use range::{REGION_SHIFT, Ranges, Span};
pub(crate) use residents::Residents;
pub(crate) use shells::{
    ChunkShell, ChunkSlot, Facts, Levels, NodeShell, NodeSlot, Shell, Shells, Slots, SurveyShell,
    SurveySlot, Work, survey_of,
};
pub(crate) use step::Step;
