//! Writes small files of each format.

use std::io::{Cursor, Write};

use farvox_worldgen::{Elevation, ElevationReader, ElevationReport, ImportError};

pub type Files<'a> = [(&'a str, Vec<u8>)];

pub fn read(reader: &ElevationReader, name: &str, bytes: &[u8]) -> Result<Elevation, ImportError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    reader.read(folder.path().join(name))
}

/// Reads a folder that holds `files`.
pub fn read_folder(
    reader: &ElevationReader,
    files: &Files,
) -> Result<(Elevation, ElevationReport), ImportError> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    reader.read_with_report(folder.path())
}

/// Reads copies of `file` with a few bytes changed to `likely` or random ones. None may panic.
pub fn mutate(name: &str, file: &[u8], likely: &[u8], beside: &Files) {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    beside.iter().for_each(|(name, bytes)| write(name, bytes));
    write(name, file);
    ElevationReader::new().read(folder.path()).unwrap();
    for _ in 0..std::env::var("FARVOX_FUZZ").map_or(300, |rounds| rounds.parse().unwrap()) {
        let mut bytes = file.to_vec();
        for _ in 0..rng.u8(1..4) {
            let byte = likely.get(rng.usize(..=likely.len())).copied().unwrap_or(rng.u8(..));
            bytes[rng.usize(..file.len())] = byte;
        }
        bytes.truncate(rng.usize(..8 * file.len()));
        write(name, &bytes);
        if let Ok(land) = ElevationReader::new().read(folder.path()) {
            assert!((-20_000..=100_000).contains(&land.ground(1, 1)));
        }
    }
}

pub fn zip(files: &Files) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default().compression_level(Some(1));
    for (name, bytes) in files {
        zip.start_file(*name, options).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(bytes).unwrap();
    gzip.finish().unwrap()
}

/// An ESRI grid of the `columns` and `rows` of a land whose samples are 20 m apart.
pub fn asc(
    [columns, rows]: [std::ops::Range<i32>; 2],
    height: impl Fn(i32, i32) -> f32,
) -> Vec<u8> {
    let (west, south) = (500_000 + 20 * columns.start, 4_000_000 - 20 * rows.end);
    let mut text = format!("ncols {}\nnrows {}\n", columns.len(), rows.len());
    text += &format!("xllcorner {west}\nyllcorner {south}\ncellsize 20\n");
    for row in rows {
        text.extend(columns.clone().map(|column| format!("{} ", height(column, row))));
        text.push('\n');
    }
    text.into()
}

/// The rounded heights of a file, row after row.
pub fn heights(reader: ElevationReader, bytes: &[u8]) -> Vec<i32> {
    samples(&read(&reader.with_spacing(1.0), "file", bytes).unwrap())
}

/// The rounded height of each sample, row after row.
pub fn samples(land: &Elevation) -> Vec<i32> {
    let [columns, rows] = land.size().map(|len| len as i32);
    (0..columns * rows).map(|i| sample(land, i % columns, i / columns)).collect()
}

pub fn sample(land: &Elevation, column: i32, row: i32) -> i32 {
    let block = (land.spacing() * farvox::glam::IVec2::new(column, row).as_dvec2()).as_ivec2();
    land.ground(block.x, block.y)
}

/// A PNG of one row.
pub fn png(colour: png::ColorType, bits: u8, palette: &[u8], row: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let columns = row.len() * 8 / usize::from(bits) / colour.samples();
    let mut encoder = png::Encoder::new(&mut bytes, columns as u32, 1);
    encoder.set_color(colour);
    encoder.set_depth(png::BitDepth::from_u8(bits).unwrap());
    if !palette.is_empty() {
        encoder.set_palette(palette);
    }
    encoder.write_header().unwrap().write_image_data(row).unwrap();
    bytes
}

#[derive(Clone)]
pub enum Value {
    Shorts(Vec<u16>),
    Longs(Vec<u32>),
    Doubles(Vec<f64>),
    Text(&'static str),
}

/// A big-endian TIFF of 16-bit signed samples, written from the specification.
#[derive(Clone)]
pub struct Tiff {
    tags: std::collections::BTreeMap<u16, Value>,
    chunks: Vec<Vec<i16>>,
}

impl Tiff {
    /// One strip, unless tags say otherwise. An empty chunk is left out of the file.
    pub fn new(columns: u32, rows: u32, chunks: Vec<Vec<i16>>) -> Self {
        let tiff = Self { tags: Default::default(), chunks };
        let tiff = tiff.with(256, Value::Longs(vec![columns])).with(257, Value::Longs(vec![rows]));
        tiff.shorts(258, &[16]).shorts(262, &[1]).shorts(339, &[2])
    }

    pub fn with(mut self, tag: u16, value: Value) -> Self {
        self.tags.insert(tag, value);
        self
    }

    pub fn shorts(self, tag: u16, values: &[u16]) -> Self {
        self.with(tag, Value::Shorts(values.into()))
    }

    /// GeoTIFF's pixel scale, the y of the top edge, and keys.
    pub fn placed(self, scale: [f64; 2], top: f64, keys: &[[u16; 2]]) -> Self {
        let entries = keys.iter().flat_map(|&[key, value]| [key, 0, 1, value]);
        let keys: Vec<u16> = [1, 1, 0, keys.len() as u16].into_iter().chain(entries).collect();
        self.with(33550, Value::Doubles(vec![scale[0], scale[1], 0.0]))
            .with(33922, Value::Doubles(vec![0.0, 0.0, 0.0, 7.0, top, 0.0]))
            .shorts(34735, &keys)
    }

    pub fn bytes(&self) -> Vec<u8> {
        Self::pages(std::slice::from_ref(self))
    }

    /// One file of several images.
    pub fn pages(images: &[Self]) -> Vec<u8> {
        images.iter().fold(b"MM\0*....".to_vec(), |file, image| image.appended(file))
    }

    /// `file` ends with the place for the offset of this image's directory.
    fn appended(&self, mut file: Vec<u8>) -> Vec<u8> {
        let link = file.len() - 4;
        let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
        for chunk in &self.chunks {
            offsets.push(if chunk.is_empty() { 0 } else { file.len() as u32 });
            let mut bytes: Vec<u8> = chunk.iter().flat_map(|sample| sample.to_be_bytes()).collect();
            if matches!(self.tags.get(&259), Some(Value::Shorts(compression)) if compression == &[5])
            {
                let mut lzw =
                    weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
                bytes = lzw.encode(&bytes).unwrap();
            }
            lengths.push(bytes.len() as u32);
            file.extend(bytes);
        }
        let [at, len] = if self.tags.contains_key(&322) { [324, 325] } else { [273, 279] };
        let tags =
            self.clone().with(at, Value::Longs(offsets)).with(len, Value::Longs(lengths)).tags;
        let mut directory = (tags.len() as u16).to_be_bytes().to_vec();
        for (tag, value) in tags {
            let (kind, width, mut bytes): (u16, usize, Vec<u8>) = match value {
                Value::Text(text) => (2, 1, text.bytes().chain([0]).collect()),
                Value::Shorts(list) => (3, 2, list.iter().flat_map(|n| n.to_be_bytes()).collect()),
                Value::Longs(list) => (4, 4, list.iter().flat_map(|n| n.to_be_bytes()).collect()),
                Value::Doubles(list) => {
                    (12, 8, list.iter().flat_map(|n| n.to_be_bytes()).collect())
                }
            };
            directory.extend([tag, kind].into_iter().flat_map(u16::to_be_bytes));
            directory.extend(((bytes.len() / width) as u32).to_be_bytes());
            if bytes.len() > 4 {
                let at = (file.len() as u32).to_be_bytes().into();
                file.extend(std::mem::replace(&mut bytes, at));
            }
            bytes.resize(4, 0);
            directory.extend(bytes);
        }
        let at = (file.len() as u32).to_be_bytes();
        file[link..link + 4].copy_from_slice(&at);
        [file, directory, vec![0; 4]].concat()
    }
}
