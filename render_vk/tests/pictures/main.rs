//! Worlds drawn on a real device, with the validation layer on.

mod coverage;
mod culling;
mod limits;
mod look;
mod rig;
mod seams;
