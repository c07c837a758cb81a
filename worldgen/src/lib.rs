//! Terrain generators for Farvox.
