//! Which generator a world was made with.

use std::fmt;

/// Names the terrain that a [`Generator`](crate::Generator) makes.
///
/// A world file holds only what differs from that terrain, so it opens only with a generator of the
/// same identity.
///
/// ```
/// let identity = farvox::Identity::new("islands").with_version(2).with_seed(7);
/// assert_eq!(identity.to_string(), r#""islands" (version 2, seed 7)"#);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    name: String,
    version: u32,
    seed: u64,
}

impl Identity {
    /// Version 1 of the generator called `name`, with seed 0.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), version: 1, seed: 0 }
    }

    /// Sets the version. Raise it whenever any voxel of any seed changes.
    #[must_use]
    pub fn with_version(self, version: u32) -> Self {
        Self { version, ..self }
    }

    /// Sets the seed, or a hash of whatever else the terrain depends on.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The generator's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The generator's version.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} (version {}, seed {})", self.name, self.version, self.seed)
    }
}
