//! Writes region files, with other people's NBT and compression.

use std::io::{Cursor, Write};

use fastnbt::{ByteArray, LongArray, Value, nbt};
use flate2::{
    Compression,
    write::{GzEncoder, ZlibEncoder},
};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

/// A compression scheme and what it made.
pub type Stored = (u8, Vec<u8>);

pub fn compress(scheme: u8, bytes: &[u8]) -> Stored {
    let mut out = Vec::new();
    let mut encoder: Box<dyn Write> = match scheme {
        1 => Box::new(GzEncoder::new(&mut out, Compression::fast())),
        2 => Box::new(ZlibEncoder::new(&mut out, Compression::fast())),
        3 => Box::new(&mut out),
        _ => Box::new(lz4_java_wrc::Lz4BlockOutput::new(&mut out)),
    };
    encoder.write_all(bytes).unwrap();
    drop(encoder);
    (scheme, out)
}

/// With fields in the order of their names. That of a hash map would change from run to run, and
/// with it what a seed does to the bytes.
pub fn encoded(root: &Value) -> Vec<u8> {
    struct InOrder<'a>(&'a Value);

    impl serde::Serialize for InOrder<'_> {
        fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            match self.0 {
                Value::Compound(fields) => {
                    let fields = fields.iter().map(|(name, value)| (name, InOrder(value)));
                    to.collect_map(std::collections::BTreeMap::from_iter(fields))
                }
                Value::List(items) => to.collect_seq(items.iter().map(InOrder)),
                other => other.serialize(to),
            }
        }
    }
    fastnbt::to_bytes(&InOrder(root)).unwrap()
}

pub fn stored(chunk: &Value) -> Stored {
    compress(2, &encoded(chunk))
}

/// Each chunk comes with its number: x + 32 z.
pub fn region(chunks: impl IntoIterator<Item = (usize, Stored)>) -> Vec<u8> {
    let mut file = vec![0; 8192];
    for (number, (scheme, bytes)) in chunks {
        let start = file.len() / 4096;
        file.extend((bytes.len() as u32 + 1).to_be_bytes());
        file.push(scheme);
        file.extend(bytes);
        file.resize(file.len().next_multiple_of(4096), 0);
        let place = (start << 8 | (file.len() / 4096 - start).min(255)) as u32;
        file[4 * number..][..4].copy_from_slice(&place.to_be_bytes());
    }
    file
}

/// Packs a bit at a time.
pub fn pack(indices: &[usize], entries: usize, across: bool) -> LongArray {
    let bits = (4..).find(|bits| 1 << bits >= entries).unwrap();
    let (mut longs, mut used) = (Vec::<i64>::new(), 64);
    for index in indices {
        for bit in 0..bits {
            if used == 64 || !across && bit == 0 && used + bits > 64 {
                longs.push(0);
                used = 0;
            }
            *longs.last_mut().unwrap() |= (*index as i64 >> bit & 1) << used;
            used += 1;
        }
    }
    LongArray::new(longs)
}

pub fn palette(names: &[impl AsRef<str>]) -> Vec<Value> {
    names.iter().map(|name| nbt!({"Properties": {"axis": "y"}, "Name": name.as_ref()})).collect()
}

/// A section of 1.18 or later. Its blocks go through `names` in turn.
pub fn section(y: i8, names: &[impl AsRef<str>]) -> Value {
    let indices = Vec::from_iter((0..4096).map(|cell| cell % names.len()));
    let states = match names.len() {
        1 => nbt!({"palette": palette(names)}),
        entries => nbt!({"palette": palette(names), "data": pack(&indices, entries, false)}),
    };
    nbt!({"Y": y, "block_states": states, "biomes": {"palette": ["minecraft:plains"]}})
}

/// A chunk of 1.18 or later, which claims to be at 40,−3.
pub fn chunk(status: &str, sections: Vec<Value>) -> Value {
    nbt!({
        "DataVersion": 3955, "xPos": 40, "yPos": -4, "zPos": -3, "Status": status,
        "sections": sections, "block_entities": [{"id": "chest", "Items": [{"Name": 1.5}]}],
    })
}

/// A finished chunk with `name` from y = 0 to 15.
pub fn slab_of(name: &str) -> Stored {
    stored(&chunk("minecraft:full", vec![section(0, &[name])]))
}

/// A section of 1.12 or before, with an id and data for some cells.
pub fn numeric_section(y: i8, cells: &[(usize, u16, u8)]) -> Value {
    let (mut blocks, mut add, mut data) = (vec![0; 4096], vec![0; 2048], vec![0; 2048]);
    for &(cell, id, value) in cells {
        blocks[cell] = id as i8;
        add[cell / 2] |= ((id >> 8) << (cell % 2 * 4)) as i8;
        data[cell / 2] |= (value << (cell % 2 * 4)) as i8;
    }
    let [blocks, add, data] = [blocks, add, data].map(ByteArray::new);
    nbt!({"Y": y, "Blocks": blocks, "Add": add, "Data": data})
}

/// A region with one chunk, which has `name` from y = 0 to 15.
pub fn region_of(name: &str) -> Vec<u8> {
    region([(0, slab_of(name))])
}

/// A `level.dat`.
pub fn level(root: &Value) -> Vec<u8> {
    compress(1, &encoded(root)).1
}

pub fn zip(method: CompressionMethod, files: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, SimpleFileOptions::default().compression_method(method)).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
