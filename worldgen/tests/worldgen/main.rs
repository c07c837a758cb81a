//! The generators and the noise, through their public interface.

mod features;
mod lod;
mod noise;
mod plain;
mod probe;
mod purity;
mod spawn;
