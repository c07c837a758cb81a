//! Packs that are made here, and the pixels that blocks get from them.

mod by_model;
mod by_name;
mod pictures;

use std::fs;

use farvox::{Block, Face};
use tempfile::TempDir;

use super::{
    files::Files,
    layers::{self, Dye},
    names::Names,
    pack::Pack,
    picture::{Picture, Pixel},
};

fn png(width: u32, height: u32, pixel: impl Fn(u32, u32) -> Pixel) -> Vec<u8> {
    let pixels = Vec::from_iter((0..width * height).flat_map(|n| pixel(n % width, n / width)));
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    bytes
}

/// The block with the name and the properties of `state`.
fn block(state: &str) -> Block {
    let (name, list) = state.trim_end_matches(']').split_once('[').unwrap_or((state, ""));
    let pairs = list.split(',').filter_map(|pair| pair.split_once('='));
    pairs.fold(Block::new(name, [60, 120, 30]), |block, (key, value)| {
        block.with_property(key, value)
    })
}

/// A pack in which each pixel tells its column, its row and its texture. All but planks have a hole.
struct Sample {
    folder: TempDir,
    names: Vec<String>,
}

impl Sample {
    fn new(textures: &str, names: &str) -> Self {
        let names = Vec::from_iter(names.split_whitespace().map(String::from));
        let sample = Self { folder: TempDir::new().unwrap(), names };
        for (name, number) in sample.names.iter().zip(100..) {
            let is_hole = |x, y| (x, y) == (13, 1) && !name.ends_with("planks");
            let picture =
                png(16, 16, |x, y| [x as u8, y as u8, number, 255 * u8::from(!is_hole(x, y))]);
            sample.write(&format!("{textures}/{name}.png"), picture);
        }
        sample
    }

    fn of(names: &str) -> Self {
        Self::new("minecraft/textures/block", names)
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.folder.path().join("assets").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        _ = fs::remove_file(&path);
        fs::write(path, bytes).unwrap();
    }

    fn pack(&self) -> Pack {
        Pack::new(Files::open(self.folder.path()).unwrap().unwrap())
    }

    fn pictures(&self, block: &Block) -> [Option<Picture>; 6] {
        let mut pack = self.pack();
        super::faces(&mut pack, &mut Names::default(), block).map(|layers| {
            (!layers.is_empty()).then(|| layers::paint(&layers, Some(Dye::of(block)), &mut pack))
        })
    }

    fn pixel(&self, block: &Block, face: Face, [x, y]: [u8; 2]) -> Pixel {
        let picture = self.pictures(block)[face.index()].take().unwrap();
        picture.at(f32::from(x) + 0.5, f32::from(y) + 0.5)
    }

    /// Where a pixel of a face comes from, as `TEXTURE COLUMN,ROW`.
    fn source(&self, block: &Block, face: Face, at: [u8; 2]) -> String {
        let [x, y, number, _] = self.pixel(block, face, at);
        format!("{} {x},{y}", self.names[usize::from(number - 100)])
    }

    /// The textures to the west, east, bottom, top, north and south; only one if they are the same.
    fn textures(&self, block: &Block) -> String {
        let name = |picture: Option<Picture>| {
            picture.map_or("-", |it| &self.names[usize::from(it.at(8.0, 8.0)[2] - 100)])
        };
        let names = self.pictures(block).map(name);
        if names == [names[0]; 6] { names[0].into() } else { names.join(" ") }
    }
}
