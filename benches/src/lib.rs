//! Benchmarks of Farvox beside its peers.
