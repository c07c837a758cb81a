//! What is fixed for a renderer's life.

use std::collections::HashMap;

use farvox::{BlockId, Face};

use crate::Texture;

/// The default of [`Settings::frames_in_flight`].
const FRAMES_IN_FLIGHT: usize = 2;

/// The settings of a [`TerrainPass`](crate::TerrainPass) or a [`Renderer`](crate::Renderer).
#[derive(Clone, Debug)]
pub struct Settings {
    pub(crate) mesh_memory: u64,
    pub(crate) frames_in_flight: usize,
    pub(crate) textures: HashMap<(BlockId, Face), farvox_draw::Texture>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { mesh_memory: 1 << 30, frames_in_flight: FRAMES_IN_FLIGHT, textures: HashMap::new() }
    }
}

impl Settings {
    /// Sets the bytes of device memory up to which the mesh arena grows. The default is 1 GiB.
    #[must_use]
    pub fn mesh_memory(mut self, bytes: u64) -> Self {
        self.mesh_memory = bytes;
        self
    }

    /// Sets how many frames may be recorded or running at once, from 1 to 8.
    #[must_use]
    pub fn frames_in_flight(mut self, frames: usize) -> Self {
        self.frames_in_flight = frames;
        self
    }

    /// Gives a block a texture, in place of its colour and its built-in pattern.
    #[must_use]
    pub fn texture(mut self, block: BlockId, texture: Texture) -> Self {
        self.textures.extend(Face::ALL.map(|face| ((block, face), texture.picture.clone())));
        self
    }

    /// Gives one face of a block a texture of its own. A plant's two sheets are its faces
    /// [`PosX`](Face::PosX) and [`PosZ`](Face::PosZ).
    #[must_use]
    pub fn face_texture(mut self, block: BlockId, face: Face, texture: Texture) -> Self {
        self.textures.insert((block, face), texture.picture);
        self
    }

    /// The mesh budget to give the world: the arena, less room for the gaps between meshes.
    pub fn mesh_budget(&self) -> u64 {
        self.mesh_memory / 8 * 7
    }
}
