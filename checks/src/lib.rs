//! Runs the Rust in the README and the docs as tests.

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/building.md")]
#[doc = include_str!("../../docs/editing.md")]
#[doc = include_str!("../../docs/embedding.md")]
#[doc = include_str!("../../docs/generators.md")]
#[doc = include_str!("../../docs/jobs.md")]
#[doc = include_str!("../../docs/light.md")]
#[doc = include_str!("../../docs/models.md")]
#[doc = include_str!("../../docs/multiplayer.md")]
#[doc = include_str!("../../docs/profiling.md")]
#[doc = include_str!("../../docs/schematics.md")]
#[doc = include_str!("../../docs/shapes.md")]
#[doc = include_str!("../../docs/updates.md")]
#[doc = include_str!("../../jobs/README.md")]
struct Docs;
