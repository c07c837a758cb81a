//! Worlds drawn on a real device, with the validation layer on.

mod blocks;
mod coverage;
mod culling;
mod effects;
mod fades;
mod limits;
mod look;
mod rig;
mod seams;
mod shapes;
