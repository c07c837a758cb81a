//! Worlds drawn on a real device, with the validation layer on.

mod blocks;
mod coverage;
mod culling;
mod effects;
mod fades;
mod light;
mod limits;
mod look;
mod models;
mod rig;
mod seams;
mod shapes;
