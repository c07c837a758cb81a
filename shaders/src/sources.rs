//! The GLSL files.

use std::{collections::BTreeMap, fs, io, path::Path};

use crate::constants;

/// The text of a folder of GLSL files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sources {
    pub(crate) files: BTreeMap<String, String>,
}

impl Sources {
    /// Where this crate's GLSL was when it was built.
    pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/glsl");

    /// Reads the `.glsl`, `.vert`, `.frag` and `.comp` files of `folder`.
    ///
    /// # Errors
    /// The folder or one of those files cannot be read.
    pub fn read(folder: impl AsRef<Path>) -> io::Result<Self> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_glsl =
                [".glsl", ".vert", ".frag", ".comp"].iter().any(|end| name.ends_with(end));
            // Editors keep their locks and backups in hidden files.
            if is_glsl && !name.starts_with('.') {
                files.insert(name, fs::read_to_string(entry.path())?.replace("\r\n", "\n"));
            }
        }
        Ok(Self { files })
    }

    /// A hash (FNV-1a) of the files and of the constants, which is recorded with the SPIR-V.
    #[doc(hidden)]
    pub fn hash(&self) -> u64 {
        let constants = constants::ALL.iter().map(|(name, value)| format!("{name}\0{value}\0"));
        let files = self.files.iter().map(|(name, text)| format!("{name}\0{text}\0"));
        constants
            .chain(files)
            .flat_map(String::into_bytes)
            .fold(0xCBF2_9CE4_8422_2325, |hash, byte| {
                (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3)
            })
    }
}
