//! A world in memory for importers to write to, and a folder for their sources.

use std::{fs, path::PathBuf};

use farvox::{Block, Editor, Generator, glam::IVec3};
use farvox_jobs::Pool;
use tempfile::TempDir;

pub struct Target {
    pub editor: Editor,
    pub pool: Pool,
}

impl Target {
    pub fn new(generator: impl Generator) -> Self {
        let pool = Pool::builder().workers(2).build().unwrap();
        Self { editor: Editor::open(generator, None, &pool).unwrap(), pool }
    }

    pub fn names(&self, positions: impl IntoIterator<Item = IVec3>) -> Vec<String> {
        let mut probe = self.editor.probe();
        let name =
            |at| self.editor.blocks().get(probe.block(at).unwrap()).unwrap().name().to_owned();
        positions.into_iter().map(name).collect()
    }

    pub fn name(&self, x: i32, y: i32, z: i32) -> String {
        self.names([IVec3::new(x, y, z)]).remove(0)
    }

    pub fn block(&self, name: &str) -> Block {
        let blocks = self.editor.blocks();
        blocks.get(blocks.find(name).expect(name)).unwrap().clone()
    }
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        // Overwriting a file makes some file systems wait for the disk.
        _ = fs::remove_file(&path);
        fs::write(&path, bytes).unwrap();
        path
    }
}

/// Spoils `bytes` in a few places, favouring values that make extreme lengths and valid tags.
pub fn mutate(bytes: &[u8], rng: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..bytes.len());
        match rng.u8(..12) {
            0 => bytes.truncate(at + 1),
            1 => bytes.insert(at, rng.u8(..)),
            2 => bytes[at..].iter_mut().take(4).for_each(|byte| *byte = 0xff),
            3..6 => bytes[at] ^= 1 << rng.u8(..8),
            6..9 => bytes[at] = rng.u8(..13),
            _ => bytes[at] = [0, 0x7f, 0x80, 0xff][rng.usize(..4)],
        }
    }
    bytes
}

/// `quick`, or as many rounds as `FARVOX_FUZZ_ROUNDS` asks for.
pub fn fuzz_rounds(quick: u64) -> u64 {
    std::env::var("FARVOX_FUZZ_ROUNDS").map_or(quick, |rounds| rounds.parse().unwrap())
}
