//! The difference between two versions of a node, as far as a client can see it. A client derives no levels, so it
//! gets no fractions.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    super::{
        ByteReader,
        record::{decode_voxels, encode_voxels},
    },
    DecodeError, MALFORMED, MOST_BYTES, Reader, Writer, pack, unpack,
};
use crate::model::{
    BlockId, Glow, Place, Record,
    voxels::{Canvas, SIZE, Voxels, planes::ones},
};

const WHOLE: u8 = 1;
const RUNS: u8 = 2;
const GLOWS: u8 = 4;
const DATA: u8 = 8;
const BLOCK_DATA: u8 = 16;
/// With fewer runs than the first, they are sent. With more than the second, all the voxels are. Otherwise the smaller is.
const RUNS_IN_DOUBT: [usize; 2] = [32, 2048];

/// Voxels of one block, from `first` up their column.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub first: Place,
    pub length: u8,
    pub block: BlockId,
}

#[derive(Default)]
pub(crate) struct Delta {
    /// All the voxels. Without them, `runs` has those that differ.
    pub whole: Option<Arc<Voxels>>,
    pub runs: Vec<Run>,
    /// One with no power is gone.
    pub glows: Vec<Glow>,
    pub data: Option<Box<[u8]>>,
    /// Empty bytes are gone.
    pub block_data: Vec<(Place, Box<[u8]>)>,
}

impl Delta {
    pub fn between(old: &Record, new: &Record) -> Self {
        let delta = Self::besides_voxels(old, new);
        if old.voxels == new.voxels {
            return delta;
        }
        let whole = Self { whole: Some(new.voxels.clone()), ..Self::default() };
        let runs = match runs_between(&old.voxels, &new.voxels) {
            Some(runs) if runs.len() < RUNS_IN_DOUBT[0] => return Self { runs, ..delta },
            Some(runs) => Some(Self { runs, ..Self::default() }),
            None => None,
        };
        let best = runs.filter(|runs| runs.encode().len() < whole.encode().len()).unwrap_or(whole);
        Self { whole: best.whole, runs: best.runs, ..delta }
    }

    /// All of `record`, for a client that cannot generate its node.
    pub fn all_of(record: &Record) -> Self {
        let blank = Record::chunk(record.voxels.clone(), Box::default());
        Self { whole: Some(record.voxels.clone()), ..Self::besides_voxels(&blank, record) }
    }

    pub fn besides_voxels(old: &Record, new: &Record) -> Self {
        let lacks = |glows: &[Glow], glow: &Glow| {
            glows.binary_search_by_key(&glow.place, |it| it.place).ok().map(|n| glows[n] != *glow)
        };
        let set = new.glows.iter().filter(|it| lacks(&old.glows, it) != Some(false)).copied();
        let gone = old.glows.iter().filter(|it| lacks(&new.glows, it).is_none());
        let glows = set.chain(gone.map(|it| Glow { peak: 0, power: 0, ..*it })).collect();
        let set = new.block_data.iter().filter(|it| old.block_data.get(it.0) != it.1);
        let gone = old.block_data.iter().filter(|it| new.block_data.get(it.0).is_empty());
        let block_data = gone.map(|it| (it.0, &[][..])).chain(set);
        Self {
            glows,
            data: (old.data != new.data).then(|| new.data.clone()),
            block_data: block_data.map(|(place, bytes)| (place, bytes.into())).collect(),
            ..Self::default()
        }
    }

    fn sections(&self) -> u8 {
        (u8::from(self.whole.is_some()) * WHOLE)
            | (u8::from(!self.runs.is_empty()) * RUNS)
            | (u8::from(!self.glows.is_empty()) * GLOWS)
            | (u8::from(self.data.is_some()) * DATA)
            | (u8::from(!self.block_data.is_empty()) * BLOCK_DATA)
    }

    pub fn is_empty(&self) -> bool {
        self.sections() == 0
    }

    pub fn has_only_runs_and_glows(&self) -> bool {
        self.sections() & !(RUNS | GLOWS) == 0
    }

    pub fn apply(self, base: &Record) -> Result<Record, DecodeError> {
        let mut record =
            Record { data: self.data.unwrap_or_else(|| base.data.clone()), ..base.clone() };
        if let Some(whole) = self.whole {
            record.voxels = whole;
        }
        if !self.runs.is_empty() {
            let mut canvas = Canvas::new(record.voxels.view());
            for Run { first, length, block } in self.runs {
                let [x, y, z] = first.coords();
                canvas.paint_column(x, z, u32::MAX >> (32 - length) << y, block);
            }
            record.voxels = canvas.pack().into();
        }
        if !self.glows.is_empty() {
            let all =
                BTreeMap::from_iter(base.glows.iter().chain(&self.glows).map(|it| (it.place, *it)));
            record.glows = all.into_values().filter(|glow| glow.power != 0).collect();
        }
        // What shrinks goes first, to make room.
        let (shrinking, growing): (Vec<_>, Vec<_>) =
            self.block_data.iter().partition(|it| it.1.len() <= base.block_data.get(it.0).len());
        for (place, bytes) in shrinking.into_iter().chain(growing) {
            record.block_data.set(*place, bytes).map_err(|_| "is too large")?;
        }
        Ok(record)
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut body = Writer(vec![self.sections()]);
        if let Some(voxels) = &self.whole {
            let mut section = Vec::new();
            encode_voxels(voxels, Some, &mut section);
            body.sized(&section);
        }
        if !self.runs.is_empty() {
            body.number(self.runs.len() as u64);
            let mut next = 0;
            for run in &self.runs {
                body.number(run.first.0 - next).number(run.length).number(run.block.index());
                next = run.first.0 + u16::from(run.length);
            }
        }
        if !self.glows.is_empty() {
            body.number(self.glows.len() as u64);
            for glow in &self.glows {
                body.number(glow.place.0).number(glow.peak).number(glow.power);
            }
        }
        if let Some(data) = &self.data {
            body.sized(data);
        }
        if !self.block_data.is_empty() {
            body.number(self.block_data.len() as u64);
            self.block_data.iter().for_each(|(place, bytes)| _ = body.number(place.0).sized(bytes));
        }
        pack(&body.0)
    }

    /// `ids` gives the client's id for each of the server's.
    pub fn decode(packed: &[u8], ids: &[BlockId]) -> Result<Self, DecodeError> {
        let (body, mut delta) = (unpack(packed, MOST_BYTES)?, Self::default());
        let mut reader = Reader::new(&body);
        let sections: u8 = reader.number()?;
        let count = |reader: &mut Reader, section| match sections & section {
            0 => Ok(0),
            _ => reader.number::<u16>(),
        };
        if sections & WHOLE != 0 {
            delta.whole = Some(decode_voxels(ByteReader(reader.sized()?), ids)?.into());
        }
        let mut next = 0;
        for _ in 0..count(&mut reader, RUNS)? {
            let first = reader.place(next)?;
            let run = decode_run(&mut reader, first, ids)?;
            next = first.0 + u16::from(run.length);
            delta.runs.push(run);
        }
        for _ in 0..count(&mut reader, GLOWS)? {
            let place = reader.place(0)?;
            delta.glows.push(checked_glow(place, reader.number()?, reader.number()?)?);
        }
        if sections & DATA != 0 {
            let data = Some(reader.sized()?).filter(|data| data.len() <= Record::MAX_DATA);
            delta.data = Some(data.ok_or("is too large")?.into());
        }
        for _ in 0..count(&mut reader, BLOCK_DATA)? {
            delta.block_data.push((reader.place(0)?, reader.sized()?.into()));
        }
        if reader.is_empty() && delta.sections() == sections { Ok(delta) } else { Err(MALFORMED) }
    }
}

pub(super) fn decode_run(
    reader: &mut Reader,
    first: Place,
    ids: &[BlockId],
) -> Result<Run, DecodeError> {
    let run = Run { first, length: reader.number()?, block: reader.block(ids)? };
    let fits = (1..=SIZE - first.coords()[1]).contains(&usize::from(run.length));
    if fits { Ok(run) } else { Err(MALFORMED) }
}

pub(super) fn checked_glow(place: Place, peak: u16, power: u32) -> Result<Glow, DecodeError> {
    if peak >> 12 == 0 { Ok(Glow { place, peak, power }) } else { Err(MALFORMED) }
}

/// `None` if there are too many.
fn runs_between(old: &Voxels, new: &Voxels) -> Option<Vec<Run>> {
    let (changed, mut runs) = (Canvas::difference(old.view(), new.view()), Vec::<Run>::new());
    for (n, &bits) in changed.as_flattened().iter().enumerate().filter(|it| *it.1 != 0) {
        let (x, z) = (n / SIZE, n % SIZE);
        for y in ones(bits.into()).map(|y| y as usize) {
            let (first, block) = (Place::new(x, y, z), new.get(x, y, z));
            match runs.last_mut() {
                Some(run)
                    if y > 0
                        && run.block == block
                        && run.first.0 + u16::from(run.length) == first.0 =>
                {
                    run.length += 1;
                }
                _ => runs.push(Run { first, length: 1, block }),
            }
        }
        if runs.len() > RUNS_IN_DOUBT[1] {
            return None;
        }
    }
    Some(runs)
}
