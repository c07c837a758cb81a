//! A folder of PNGs named after blocks.

use std::{
    fs::{self, File},
    io::BufReader,
    path::Path,
};

use anyhow::{Context, Result, ensure};
use farvox::{BlockId, Blocks, Face};
use farvox_render_vk::{Settings, Texture};

/// Later endings win over earlier ones.
const ENDINGS: [(&str, &[Face]); 4] = [
    ("", &Face::ALL),
    ("_side", &[Face::NegX, Face::PosX, Face::NegZ, Face::PosZ]),
    ("_top", &[Face::PosY]),
    ("_bottom", &[Face::NegY]),
];

/// `settings` with the folder's textures, unless no PNG in it is named after a block.
pub fn load(folder: &Path, blocks: &Blocks, settings: &Settings) -> Result<Option<Settings>> {
    let listing = fs::read_dir(folder).and_then(|entries| entries.map(|e| Ok(e?.path())).collect());
    let mut paths: Vec<_> = listing.with_context(|| {
        format!("cannot list {}; give --textures a folder or a resource pack", folder.display())
    })?;
    paths.retain(|path: &std::path::PathBuf| {
        path.extension().is_some_and(|e| e.eq_ignore_ascii_case("png"))
    });
    paths.sort();
    let (mut settings, mut used) = (settings.clone(), 0);
    for ((ending, faces), path) in
        ENDINGS.iter().flat_map(|e| paths.iter().map(move |path| (e, path)))
    {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let ids = stem.strip_suffix(ending).map_or(Vec::new(), |name| named(blocks, name));
        if !ids.is_empty() {
            let texture = read(path)
                .with_context(|| format!("cannot use {} as a texture", path.display()))?;
            for (id, &face) in ids.iter().flat_map(|&id| faces.iter().map(move |face| (id, face))) {
                settings = settings.face_texture(id, face, texture.clone());
            }
            used += 1;
        }
    }
    if (1..paths.len()).contains(&used) {
        log!("note: {} of the PNGs in {} name no block", paths.len() - used, folder.display());
    }
    Ok((used > 0).then_some(settings))
}

/// Every state and tint of a name, or the one state that `text` spells out.
fn named(blocks: &Blocks, text: &str) -> Vec<BlockId> {
    let states = Vec::from_iter(blocks.states(text).map(|(id, _)| id));
    if states.is_empty() { Vec::from_iter(blocks.find(text)) } else { states }
}

fn read(path: &Path) -> Result<Texture> {
    let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
    decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
    let mut reader = decoder.read_info()?;
    let (width, height) = reader.info().size();
    ensure!(
        width == height && width <= 256,
        "it is {width}x{height}; make it square, and at most 256x256"
    );
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or_default()];
    if reader.next_frame(&mut pixels)?.color_type == png::ColorType::GrayscaleAlpha {
        pixels = pixels
            .as_chunks()
            .0
            .iter()
            .flat_map(|&[grey, alpha]| [grey, grey, grey, alpha])
            .collect();
    }
    Ok(Texture::new(width, &pixels)?)
}
