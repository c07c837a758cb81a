//! Tests of the engine through its public interface.

mod body;
mod budgets;
mod building;
mod cut;
mod disk;
mod editor;
mod fades;
mod faults;
mod fields;
mod focus;
mod live_edits;
mod live_reads;
mod live_saving;
mod live_settings;
mod mesher;
mod naive;
mod queries;
mod rays;
mod rig;
mod scenes;
mod shaped_body;
mod shaped_casts;
mod site;
mod speed;
mod streaming;
mod viewers;
