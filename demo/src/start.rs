//! Where the camera starts.

use std::fmt;

use anyhow::{Context, Result};
use farvox::Identity;
use farvox_worldgen::{Spawn, Terrain};
use glam::DVec3;

use crate::cli::{GeneratorName, Height, Look, Position};

/// A camera. A world file keeps one, as the text `X,Y,Z YAW,PITCH`.
#[derive(Clone, Copy)]
pub struct Start {
    pub pos: DVec3,
    pub look: Look,
}

impl Start {
    /// The name of the attachment.
    pub const NAME: &str = "farvox:start";

    /// The start of a world whose file gives none.
    pub fn spawn(identity: &Identity) -> Self {
        match GeneratorName::of(identity) {
            Some(GeneratorName::Terrain) => Terrain::new(identity.seed()).spawn().into(),
            Some(GeneratorName::Villages) => {
                let (pos, yaw) = crate::villages::start(identity.seed());
                Self { pos, look: Look { yaw, pitch: 0.0 } }
            }
            _ => Self { pos: DVec3::new(0.5, 8.0, 0.5), look: Look::AHEAD },
        }
    }

    pub fn to_bytes(self) -> Vec<u8> {
        self.to_string().into_bytes()
    }

    /// Words after the second are left for later versions.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let read = || {
            let mut words = str::from_utf8(bytes).ok()?.split(' ');
            let Position { x, y: Height::Absolute(y), z } = words.next()?.parse().ok()? else {
                return None;
            };
            Some(Self { pos: DVec3::new(x, y, z), look: words.next()?.parse().ok()? })
        };
        read().context("the world's `start` is not a camera")
    }
}

impl From<Spawn> for Start {
    fn from(spawn: Spawn) -> Self {
        let look = Look { yaw: spawn.yaw(), pitch: spawn.pitch() };
        Self { pos: spawn.position(), look }
    }
}

impl fmt::Display for Start {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pos: DVec3 { x, y, z }, look: Look { yaw, pitch } } = self;
        write!(f, "{x},{y},{z} {yaw},{pitch}")
    }
}
