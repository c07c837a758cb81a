//! The generators and the noise, through their public interface.

mod edits;
mod features;
mod fixture;
mod lod;
mod minecraft;
mod noise;
mod plain;
mod probe;
mod purity;
mod spawn;
mod target;
mod vox;
