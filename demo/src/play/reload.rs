//! Recompiles the shaders when their GLSL is saved.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use farvox_render_vk::Renderer;
use farvox_shaders::Sources;

const INTERVAL: Duration = Duration::from_millis(300);

pub struct Watcher {
    folder: PathBuf,
    seen: Sources,
    looked: Instant,
}

impl Watcher {
    pub fn new(folder: PathBuf) -> Result<Self> {
        let seen = Sources::read(&folder).with_context(|| {
            format!("cannot read {}; give --shaders the folder of GLSL", folder.display())
        })?;
        Ok(Self { folder, seen, looked: Instant::now() })
    }

    /// How reloading went, if the GLSL has changed. After an error the old shaders stay.
    pub fn poll(&mut self, renderer: &mut Renderer) -> Option<Result<(), String>> {
        if self.looked.elapsed() < INTERVAL {
            return None;
        }
        self.looked = Instant::now();
        // A file may be missing for a moment while an editor replaces it.
        self.seen = Sources::read(&self.folder).ok().filter(|sources| *sources != self.seen)?;
        Some(self.seen.compile().map_err(|error| error.to_string()).and_then(|shaders| {
            // SAFETY: whoever builds with this feature and edits the GLSL answers for it, as for
            // the rest of the source.
            unsafe { renderer.set_shaders(shaders) }.map_err(|error| error.to_string())
        }))
    }
}
