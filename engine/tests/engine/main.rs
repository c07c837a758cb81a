//! Tests of the engine through its public interface.

mod mesher;
mod naive;
mod scenes;
