//! What is saved of one node.

use std::sync::Arc;

use super::{ByteReader, DecodeError, MALFORMED, fractions, put_sized};
use crate::model::{
    BlockData, BlockId, Glow, Place, Record,
    voxels::{Plane, SIZE, Voxels},
};

/// A body is a list of tagged sections, which leaves room for more.
const VOXELS: u8 = 1;
const DATA: u8 = 2;
const FRACTIONS: u8 = 3;
const GLOWS: u8 = 4;
const BLOCK_DATA: u8 = 5;
const KEPT: u8 = 6;

impl Record {
    /// `ids` gives the file's id for each of the program's. `None` if it lacks one.
    pub(in crate::save) fn encode(&self, ids: &[BlockId]) -> Option<Vec<u8>> {
        let mut body = Vec::with_capacity(self.bytes());
        body.push(VOXELS);
        body.extend((5 + self.voxels.bytes() as u32).to_le_bytes());
        encode_voxels(&self.voxels, |id| ids.get(usize::from(id.index())).copied(), &mut body)?;
        if !self.data.is_empty() {
            body.push(DATA);
            put_sized(&mut body, &self.data);
        }
        if !self.fractions.is_empty() {
            body.push(FRACTIONS);
            put_sized(&mut body, &fractions::encode(&self.fractions));
        }
        if !self.glows.is_empty() {
            body.push(GLOWS);
            body.extend((8 * self.glows.len() as u32).to_le_bytes());
            for Glow { place, peak, power } in &self.glows {
                body.extend([place.0, *peak].map(u16::to_le_bytes).as_flattened());
                body.extend(power.to_le_bytes());
            }
        }
        if !self.block_data.is_empty() {
            let mut section = Vec::new();
            for (place, bytes) in self.block_data.iter() {
                section.extend(place.0.to_le_bytes());
                put_sized(&mut section, bytes);
            }
            body.push(BLOCK_DATA);
            put_sized(&mut body, &section);
        }
        if self.is_kept {
            body.push(KEPT);
            put_sized(&mut body, &[self.is_unedited.into()]);
        }
        Some(body)
    }

    /// `ids` gives the program's id for each of the file's.
    pub(in crate::save) fn decode(body: &[u8], ids: &[BlockId]) -> Result<Self, DecodeError> {
        let mut reader = ByteReader(body);
        if reader.u8()? != VOXELS {
            return Err(MALFORMED);
        }
        let voxels = Arc::new(decode_voxels(ByteReader(reader.sized()?), ids)?);
        let (mut record, mut last) = (Self::chunk(voxels, Box::default()), VOXELS);
        while let Ok(tag) = reader.u8() {
            let section = reader.sized()?;
            if tag <= std::mem::replace(&mut last, tag) {
                return Err(MALFORMED);
            }
            match tag {
                DATA => record.data = section.into(),
                FRACTIONS => record.fractions = fractions::decode(ByteReader(section))?,
                GLOWS => record.glows = decode_glows(ByteReader(section))?,
                BLOCK_DATA => record.block_data = decode_block_data(ByteReader(section))?,
                KEPT if matches!(section, [0 | 1]) => {
                    (record.is_kept, record.is_unedited) = (true, section == [1]);
                }
                _ => return Err(MALFORMED),
            }
        }
        Ok(record)
    }
}

fn decode_block_data(mut reader: ByteReader) -> Result<BlockData, DecodeError> {
    let (mut data, mut last) = (BlockData::default(), None);
    while !reader.is_empty() {
        let (place, bytes) = (Place(reader.u16()?), reader.sized()?);
        let is_in_order = last.replace(place) < Some(place) && Place::ALL.contains(&place);
        if !is_in_order || data.set(place, bytes) != Ok(true) {
            return Err(MALFORMED);
        }
    }
    Ok(data)
}

fn decode_glows(mut reader: ByteReader) -> Result<Box<[Glow]>, DecodeError> {
    let mut glows = Vec::<Glow>::new();
    while !reader.is_empty() {
        let glow = Glow { place: Place(reader.u16()?), peak: reader.u16()?, power: reader.u32()? };
        let is_in_order = glows.last().is_none_or(|last| last.place < glow.place);
        if !is_in_order || usize::from(glow.place.0) >= Place::COUNT || glow.peak >> 12 != 0 {
            return Err(MALFORMED);
        }
        glows.push(glow);
    }
    Ok(glows.into())
}

/// `None` if `id` gives none for a block.
pub(super) fn encode_voxels(
    voxels: &Voxels,
    id: impl Fn(BlockId) -> Option<BlockId>,
    body: &mut Vec<u8>,
) -> Option<()> {
    let voxels = voxels.view();
    body.extend((voxels.palette.len() as u32).to_le_bytes());
    for &block in voxels.palette {
        body.extend(id(block)?.index().to_le_bytes());
    }
    body.push(voxels.planes.len() as u8);
    for row in voxels.planes.as_flattened() {
        body.extend_from_slice(row.map(u32::to_le_bytes).as_flattened());
    }
    Some(())
}

pub(super) fn decode_voxels(
    mut reader: ByteReader,
    ids: &[BlockId],
) -> Result<Voxels, DecodeError> {
    let mut palette = Vec::new();
    for _ in 0..reader.u32()? {
        let id = ids.get(usize::from(reader.u16()?));
        palette.push(*id.ok_or("names a block that the world does not have")?);
    }
    let mut sorted = palette.clone();
    sorted.sort_unstable();
    let count = usize::from(reader.u8()?);
    if count > 16
        || !(1..=1 << count).contains(&palette.len())
        || !sorted.is_sorted_by(|a, b| a < b)
    {
        return Err(MALFORMED);
    }
    let words = reader.take(count * size_of::<Plane>())?.as_chunks().0;
    let mut planes = vec![[[0; SIZE]; SIZE]; count];
    for (word, &bytes) in planes.as_flattened_mut().as_flattened_mut().iter_mut().zip(words) {
        *word = u32::from_le_bytes(bytes);
    }
    if any_index_above(&planes, palette.len() - 1) {
        return Err(MALFORMED);
    }
    reader.finish(Voxels::new(palette.into(), planes.into()))
}

/// Compares every voxel's index with `last` at once, from the lowest bit up.
fn any_index_above(planes: &[Plane], last: usize) -> bool {
    let mut above = [0; SIZE * SIZE];
    for (n, plane) in planes.iter().enumerate() {
        for (above, word) in above.iter_mut().zip(plane.as_flattened()) {
            *above = if last >> n & 1 == 1 { *above & word } else { *above | word };
        }
    }
    above != [0; SIZE * SIZE]
}
