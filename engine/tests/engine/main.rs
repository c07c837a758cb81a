//! Tests of the engine through its public interface.

mod budgets;
mod cut;
mod faults;
mod mesher;
mod naive;
mod rays;
mod rig;
mod scenes;
mod streaming;
