//! `--textures`: a folder of PNGs named after blocks.

use std::{
    fs::{self, File},
    io::BufReader,
    path::Path,
};

use anyhow::{Context, Result, ensure};
use farvox::{Blocks, Face};
use farvox_render_vk::{Settings, Texture};

/// Later endings win over earlier ones.
const ENDINGS: [(&str, &[Face]); 4] = [
    ("", &Face::ALL),
    ("_side", &[Face::NegX, Face::PosX, Face::NegZ, Face::PosZ]),
    ("_top", &[Face::PosY]),
    ("_bottom", &[Face::NegY]),
];

pub fn load(folder: &Path, blocks: &Blocks, mut settings: Settings) -> Result<Settings> {
    let listing = fs::read_dir(folder).and_then(|entries| entries.map(|e| Ok(e?.path())).collect());
    let mut paths: Vec<_> = listing
        .with_context(|| format!("cannot list {}; give --textures a folder", folder.display()))?;
    paths.retain(|path: &std::path::PathBuf| {
        path.extension().is_some_and(|e| e.eq_ignore_ascii_case("png"))
    });
    paths.sort();
    let mut used = 0;
    for ((ending, faces), path) in
        ENDINGS.iter().flat_map(|e| paths.iter().map(move |path| (e, path)))
    {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        if let Some(block) = stem.strip_suffix(ending).and_then(|name| blocks.find(name)) {
            let texture = read(path)
                .with_context(|| format!("cannot use {} as a texture", path.display()))?;
            settings = faces
                .iter()
                .fold(settings, |all, &face| all.face_texture(block, face, texture.clone()));
            used += 1;
        }
    }
    let names = Vec::from_iter(blocks.iter().skip(1).take(40).map(|(_, block)| block.name()));
    ensure!(
        used > 0,
        "no PNG in {} is named after a block; name them after: {}",
        folder.display(),
        names.join(", ")
    );
    if used < paths.len() {
        log!("note: {} of the PNGs in {} name no block", paths.len() - used, folder.display());
    }
    Ok(settings)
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
