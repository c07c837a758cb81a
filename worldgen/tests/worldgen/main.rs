//! The generators and the noise, through their public interface.

mod contract;
mod decorators;
mod edits;
mod elevation;
mod far;
mod features;
mod fields;
mod fixture;
mod fixture_2;
mod lod;
mod migration;
mod minecraft;
mod noise;
mod plain;
mod probe;
mod purity;
mod schematic;
mod spawn;
mod target;
mod upgrade;
mod vox;
