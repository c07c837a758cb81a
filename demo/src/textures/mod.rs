//! `--textures`: a folder of PNGs named after blocks, or a Minecraft resource pack.
//!
//! ```text
//! files ─► pack ─► states, model ─┬─► quads ─► layers for each face ─► picture ─► Settings
//!                  or names ──────┘
//! ```

mod files;
mod layers;
mod model;
mod names;
mod old_names;
mod pack;
mod picture;
mod plain;
mod quads;
mod states;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
};

use anyhow::{Context, Result, bail};
use farvox::{Block, BlockId, BlockKind, Blocks, Face, Preset};
use farvox_render_vk::Settings;

use files::Files;
use layers::{Dye, Layer};
use names::Names;
use pack::Pack;

/// Of all textures together. The renderer enlarges each to the size of the largest.
const MOST_PIXELS: usize = 1 << 26;

pub fn load(path: &Path, blocks: &Blocks, settings: Settings) -> Result<Settings> {
    let is_folder = !path.is_file();
    if is_folder && let Some(settings) = plain::load(path, blocks, &settings)? {
        return Ok(settings);
    }
    let context = || format!("cannot use {} as a resource pack", path.display());
    match Files::open(path).with_context(context)? {
        Some(files) => from_pack(Pack::new(files), path, blocks, settings),
        None if is_folder => {
            let mut names = Vec::from_iter(blocks.iter().skip(1).map(|(_, block)| block.name()));
            names.dedup();
            names.truncate(40);
            bail!(
                "no PNG in {} is named after a block, and it is not a resource pack with \
                 assets/minecraft/textures/block; name them after: {}",
                path.display(),
                names.join(", ")
            )
        }
        None => bail!(
            "{}: it has no assets/minecraft/textures/block; give a pack for Minecraft: Java \
             Edition, and if that is an archive within this one, unpack it first",
            context()
        ),
    }
}

fn from_pack(
    mut pack: Pack,
    path: &Path,
    blocks: &Blocks,
    mut settings: Settings,
) -> Result<Settings> {
    let mut names = Names::default();
    let mut users = HashMap::<_, Vec<(BlockId, Face)>>::new();
    let (mut all, mut textured) = (BTreeSet::new(), BTreeSet::new());
    for (id, block) in blocks.iter().filter(|(_, block)| block.kind() != BlockKind::Empty) {
        all.insert(block.name());
        for (face, layers) in Face::ALL.into_iter().zip(faces(&mut pack, &mut names, block)) {
            if !layers.is_empty() {
                let dye = layers.iter().any(|layer| layer.is_dyed).then(|| Dye::of(block));
                users.entry((layers, dye)).or_default().push((id, face));
                textured.insert(block.name());
            }
        }
    }
    let largest = 1 << ((MOST_PIXELS / users.len().max(1)).ilog2() / 2);
    let mut is_reduced = false;
    for ((layers, dye), faces) in users {
        let picture = layers::paint(&layers, dye, &mut pack);
        is_reduced |= picture.side() > largest;
        let texture = picture.reduced(largest).texture()?;
        for (id, face) in faces {
            settings = settings.face_texture(id, face, texture.clone());
        }
    }

    let broken = pack.broken();
    broken.iter().take(5).for_each(|why| log!("note: left out of {}: {why}", path.display()));
    if broken.len() > 5 {
        log!("note: {} more files of {} are left out", broken.len() - 5, path.display());
    }
    if is_reduced {
        log!("note: the textures are so many that they are reduced to {largest}x{largest}");
    }
    let mut bare = Vec::from_iter(all.difference(&textured).copied());
    // Every world has the demo's own blocks, used or not.
    bare.sort_by_key(|name| !name.contains(':'));
    if !bare.is_empty() {
        let (count, total, some) = (bare.len(), all.len(), bare[..bare.len().min(4)].join(", "));
        log!(
            "note: {count} of {total} kinds of block keep their built-in look, such as {some}: {} \
             has no texture for them",
            path.display()
        );
    }
    Ok(settings)
}

/// What each face shows, from the back to the front. The pack's models come before the rules by name.
fn faces(pack: &mut Pack, names: &mut Names, block: &Block) -> [Vec<Layer>; 6] {
    let (namespace, name) = names::in_game(block);
    // The boxes of these two share faces in a way that no model's do.
    let has_own_layout = matches!(block.preset(), Some(Preset::Torch | Preset::Lantern));
    let quads = match has_own_layout || pack.is_old(namespace) {
        true => Vec::new(),
        false => states::quads(pack, namespace, name, block),
    };
    let kind = block.shape().map_or(block.kind(), |shape| shape.kind());
    let mut by_name = None;
    Face::ALL.map(|face| {
        let mut layers = match kind {
            BlockKind::Plant => Vec::from_iter(quads::largest(&quads)),
            _ => quads::seen_from(&quads, face, kind == BlockKind::Opaque),
        };
        if layers.is_empty() || layers.iter().any(|layer| pack.picture(&layer.texture).is_none()) {
            let named = by_name.get_or_insert_with(|| names.faces(pack, block));
            layers = std::mem::take(&mut named[face.index()]);
        }
        if kind == BlockKind::Plant {
            // What only stands in as a plant, such as a button, must not become two whole boards.
            layers.retain(|layer| pack.picture(&layer.texture).is_some_and(|it| it.has_holes()));
        }
        for layer in &mut layers {
            layer.is_dyed &= pack.picture(&layer.texture).is_some_and(|it| it.is_grey());
        }
        layers
    })
}
