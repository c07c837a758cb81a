//! A resource pack's pictures and JSON files, each read once and only if a block asks for it.

use std::{collections::HashMap, rc::Rc};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{files::Files, picture::Picture};

const LARGEST_PNG: u64 = 64 << 20;
const LARGEST_JSON: u64 = 4 << 20;
/// For all files together, unpacked, and their pixels. A small archive can hold far more.
const MOST_BYTES: u64 = 8 << 30;
/// Parsed JSON is kept, and takes tens of times its length.
const JSON_WEIGHT: u64 = 256;

pub struct Pack {
    files: Files,
    pictures: HashMap<String, Option<Rc<Picture>>>,
    documents: HashMap<String, Option<Rc<Value>>>,
    old: HashMap<String, bool>,
    broken: Vec<String>,
    spent: u64,
}

/// The path from `assets` of an id such as `minecraft:block/stone`, whose namespace may be left out.
fn path_of(id: &str, folder: &str, extension: &str) -> String {
    let (namespace, name) = id.split_once(':').unwrap_or(("minecraft", id));
    format!("{namespace}/{folder}/{name}.{extension}")
}

impl Pack {
    pub fn new(files: Files) -> Self {
        let (pictures, documents, old) = Default::default();
        Self { files, pictures, documents, old, broken: Vec::new(), spent: 0 }
    }

    /// Whether it is for 1.12 or before, when blocks and textures had other names.
    pub fn is_old(&mut self, namespace: &str) -> bool {
        let has = |folder| self.files.has_folder(&format!("{namespace}/textures/{folder}"));
        *self.old.entry(namespace.into()).or_insert_with(|| has("blocks") && !has("block"))
    }

    /// Each file that could not be used, with the reason.
    pub fn broken(&self) -> &[String] {
        &self.broken
    }

    /// The texture with this id, unless it is missing or broken.
    pub fn picture(&mut self, id: &str) -> Option<Rc<Picture>> {
        if !self.pictures.contains_key(id) {
            let path = path_of(id, "textures", "png");
            let picture = self.load(&path, LARGEST_PNG, Picture::decode);
            self.pictures.insert(id.into(), picture);
        }
        self.pictures[id].clone()
    }

    /// The file with this id in `blockstates` or in `models`, unless it is missing or broken.
    pub fn json(&mut self, folder: &str, id: &str) -> Option<Rc<Value>> {
        let path = path_of(id, folder, "json");
        if !self.documents.contains_key(&path) {
            let document = self.load(&path, LARGEST_JSON, |bytes, spent| {
                *spent += bytes.len() as u64 * JSON_WEIGHT;
                let text = String::from_utf8_lossy(bytes);
                let value: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
                ensure!(value.is_object(), "it is not a JSON object");
                Ok(value)
            });
            self.documents.insert(path.clone(), document);
        }
        self.documents[&path].clone()
    }

    fn load<T>(
        &mut self,
        path: &str,
        most: u64,
        parse: impl FnOnce(&[u8], &mut u64) -> Result<T>,
    ) -> Option<Rc<T>> {
        if self.spent > MOST_BYTES {
            return None;
        }
        let bytes = self.files.read(path, most).transpose()?;
        self.spent += bytes.as_ref().map_or(most, |bytes| bytes.len() as u64);
        let parsed = bytes.and_then(|bytes| parse(&bytes, &mut self.spent));
        if self.spent > MOST_BYTES {
            self.broken.insert(0, "all files still unread, as it unpacks to too much".into());
        }
        let note = |error| format!("assets/{}: {error:#}", path.escape_debug());
        parsed.map_err(|error| self.broken.push(note(error))).ok().map(Rc::new)
    }
}
