//! Tests of the engine through its public interface.

mod body;
mod budgets;
mod cut;
mod disk;
mod editor;
mod faults;
mod live_edits;
mod live_saving;
mod mesher;
mod naive;
mod queries;
mod rays;
mod rig;
mod scenes;
mod streaming;
mod viewers;
