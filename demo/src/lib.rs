//! Fly through a Farvox world.
