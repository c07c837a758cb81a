//! Reads a `.vox` file with `dot_vox`, after checking what that leaves unchecked.
//!
//! Alone, it follows nested chunks until the stack overflows, drops a malformed chunk in silence,
//! which renumbers the models and nodes after it, and takes ids to be positions in the file.

use std::{collections::HashMap, fs, io::Read, path::Path};

use dot_vox::DotVoxData;

use super::{malformed, too_large};
use crate::{ImportErrorKind, import_error::Refusal};

const LARGEST: u64 = 1 << 30;
/// Bounds what `dot_vox` allocates for everything but voxels, which is up to 20 times its size.
const LARGEST_SCENE: usize = 8 << 20;
const CHUNK_HEADER: usize = 12;

pub(super) struct File {
    pub data: DotVoxData,
    /// From a node's id to its place in `data.scenes`.
    pub nodes: HashMap<u32, usize>,
    /// The id of each of `data.layers`.
    pub layers: Vec<u32>,
}

fn not_vox() -> Refusal {
    Refusal::new(ImportErrorKind::WrongFormat, "it is not a MagicaVoxel file")
}

fn truncated() -> Refusal {
    malformed("it is truncated: a chunk claims more bytes than there are")
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>, Refusal> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(not_vox());
    }
    let (mut file, mut bytes) = (fs::File::open(path)?, Vec::new());
    file.by_ref().take(4).read_to_end(&mut bytes)?;
    if bytes != b"VOX " {
        return Err(not_vox());
    }
    if metadata.len() > LARGEST {
        return Err(too_large("it is over 1 GiB"));
    }
    file.take(LARGEST).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn word(bytes: &[u8], index: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.as_chunks().0.get(index)?))
}

/// Takes a chunk off `rest`, and gives its name, its content and its children.
fn chunk<'a>(rest: &mut &'a [u8]) -> Option<[&'a [u8]; 3]> {
    let header = rest.split_off(..CHUNK_HEADER)?;
    let content = rest.split_off(..word(header, 1)? as usize)?;
    Some([&header[..4], content, rest.split_off(..word(header, 2)? as usize)?])
}

/// The strings of the dictionary that follows the id of a node or a layer.
fn attributes(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = content.get(8..).unwrap_or_default();
    (0..2 * u64::from(word(content, 1).unwrap_or(0))).map_while(move |_| {
        let length = word(rest.split_off(..4)?, 0)?;
        rest.split_off(..length as usize)
    })
}

pub(super) fn parse(mut bytes: Vec<u8>) -> Result<File, Refusal> {
    let mut rest = bytes.strip_prefix(b"VOX ").ok_or_else(not_vox)?.get(4..).unwrap_or_default();
    let [b"MAIN", _, mut rest] = chunk(&mut rest).ok_or_else(truncated)? else {
        return Err(not_vox());
    };
    let (mut nodes, mut layers) = (Vec::new(), Vec::new());
    let (mut sizes, mut models, mut scene_bytes) = (0, 0, 0);
    // Names may be in any code page, and `dot_vox` takes only UTF-8. They are not needed.
    let mut foreign = Vec::new();
    while !rest.is_empty() {
        let [name, content, children] = chunk(&mut rest).ok_or_else(truncated)?;
        if !children.is_empty() || !name.is_ascii() {
            return Err(malformed("a chunk is nested or has a garbled name"));
        }
        match name {
            b"SIZE" => sizes += 1,
            b"XYZI" => models += 1,
            b"nTRN" | b"nGRP" | b"nSHP" => nodes.push(word(content, 0).ok_or_else(truncated)?),
            b"LAYR" => layers.push(word(content, 0).ok_or_else(truncated)?),
            b"RGBA" if !matches!(content.len(), 1020 | 1024) => {
                return Err(malformed("its palette does not have 256 colours"));
            }
            _ => {}
        }
        if name == b"SIZE" && !(0..3).all(|axis| matches!(word(content, axis), Some(0..=256))) {
            return Err(too_large("a model claims to be over 256 voxels wide"));
        }
        if matches!(name, b"nTRN" | b"nGRP" | b"nSHP" | b"LAYR") && content.len() < LARGEST_SCENE {
            foreign.extend(attributes(content).filter(|text| !text.is_ascii()).map(|text| {
                let start = text.as_ptr().addr() - bytes.as_ptr().addr();
                start..start + text.len()
            }));
        }
        scene_bytes += CHUNK_HEADER + if name == b"XYZI" { 0 } else { content.len() };
        if scene_bytes > LARGEST_SCENE {
            return Err(too_large("it has over 8 MiB besides its voxels"));
        }
    }

    foreign.into_iter().for_each(|text| bytes[text].fill(b'?'));
    let data = dot_vox::load_bytes(&bytes).map_err(|_| not_vox())?;
    if [sizes, data.models.len()] != [models; 2] {
        return Err(malformed("a model lacks its size, or has fewer voxels than it claims"));
    }
    let by_id: HashMap<_, _> = nodes.iter().copied().zip(0..).collect();
    if [by_id.len(), data.scenes.len()] != [nodes.len(); 2] || data.layers.len() != layers.len() {
        return Err(malformed("a node or a layer is unreadable, or is there twice"));
    }
    for model in &data.models {
        let size = model.size;
        let inside = |v: &dot_vox::Voxel| {
            u32::from(v.x) < size.x && u32::from(v.y) < size.y && u32::from(v.z) < size.z
        };
        if !model.voxels.iter().all(inside) {
            return Err(malformed("a voxel lies outside its model"));
        }
    }
    Ok(File { data, nodes: by_id, layers })
}
