//! An edit as a client sends it.

use glam::{IVec3, UVec3};
use rustc_hash::FxHashMap;

use crate::{
    edit::{
        Edit, Patch,
        footprint::Footprint,
        piece::{Piece, Shape},
    },
    model::{
        BlockId, Blocks, Error, Level, NodePos, Place, Record,
        voxels::{Canvas, SIZE},
        within,
    },
    save::wire::{self, DecodeError, Delta, MALFORMED, Reader, Writer},
};

const FILL: u8 = 0;
const SPHERE: u8 = 1;
const PASTE: u8 = 2;
const DATA: u8 = 3;
const BLOCK_DATA: u8 = 4;
const KEEP: u8 = 5;

/// The cells of all an edit's patches, and its chunks when each piece counts its own. They bound the time that a
/// server takes to read it.
const MOST_CELLS: u64 = 1 << 20;
const MOST_VISITS: u64 = 1 << 14;

/// A client's edit, which has been checked.
pub struct RemoteEdit {
    edit: Edit,
    cost: u32,
}

impl RemoteEdit {
    /// The error is a reason to refuse it.
    pub(super) fn decode(
        packed: &[u8],
        blocks: &Blocks,
        most_bytes: usize,
        most_chunks: u32,
    ) -> Result<Self, String> {
        let bad = |problem| format!("it {problem}");
        let body = wire::unpack(packed, most_bytes).map_err(bad)?;
        let (mut reader, mut edit, mut cells, mut visits) =
            (Reader::new(&body), Edit::default(), 0, 0);
        while !reader.is_empty() {
            edit.extend([decode_piece(&mut reader, &mut cells).map_err(bad)?]);
            let piece = &edit.pieces[edit.pieces.len() - 1];
            piece.validate(blocks.iter().len()).map_err(|error| error.to_string())?;
            visits = visits_of(piece).saturating_add(visits);
            if visits > MOST_VISITS.max(most_chunks.into()) {
                return Err(bad("is too large"));
            }
        }
        let chunks = Footprint::new(&edit.pieces).map_err(|error| error.to_string())?.count();
        if chunks > most_chunks.into() {
            return Err(Error::EditTooLarge { chunks, limit: most_chunks.into() }.to_string());
        }
        Ok(Self { edit, cost: chunks.max(visits / 16).max(cells >> 12).max(1) as u32 })
    }

    /// The work that it makes, in chunks.
    pub fn cost(&self) -> u32 {
        self.cost
    }

    /// The lowest and the highest block of each of its pieces.
    pub fn boxes(&self) -> impl Iterator<Item = [IVec3; 2]> {
        self.edit.pieces.iter().map(|piece| match piece.shape {
            Shape::Data(..) => [piece.min & !31, piece.max | 31],
            _ => [piece.min, piece.max],
        })
    }

    /// The blocks that it writes, perhaps more than once.
    pub fn blocks(&self) -> impl Iterator<Item = BlockId> {
        self.edit.pieces.iter().flat_map(|piece| match &piece.shape {
            &Shape::Fill(block) | &Shape::Sphere { block, .. } => vec![block],
            Shape::Paste(patch) => patch.blocks().collect(),
            _ => Vec::new(),
        })
    }

    /// Whether it writes the bytes of a chunk or of a block.
    pub fn has_bytes(&self) -> bool {
        self.edit.pieces.iter().any(|it| matches!(it.shape, Shape::Data(..) | Shape::BlockData(_)))
    }

    /// The edit to apply.
    pub fn into_edit(self) -> Edit {
        self.edit
    }
}

fn visits_of(piece: &Piece) -> u64 {
    Footprint::Box(piece.min >> 5, piece.max >> 5).count()
}

/// A patch's cells, with x running fastest, then z, then y.
fn cells_of(size: UVec3) -> impl Iterator<Item = UVec3> {
    (0..size.y).flat_map(move |y| {
        (0..size.z).flat_map(move |z| (0..size.x).map(move |x| UVec3::new(x, y, z)))
    })
}

/// `pieces` are plain. `ids` gives the server's id for each of the client's `blocks` that it has.
pub(super) fn encode(
    pieces: &[Piece],
    ids: &FxHashMap<BlockId, BlockId>,
    blocks: &Blocks,
    most_bytes: usize,
) -> Result<Vec<u8>, Error> {
    let id = |block: BlockId| {
        let state = || blocks.get(block).map(|it| it.state()).unwrap_or_default();
        let lacks = || Error::Refused { reason: format!("it has no block {}", state()) };
        ids.get(&block).map(|id| u32::from(id.index())).ok_or_else(lacks)
    };
    let (mut body, mut cells) = (Writer::default(), 0);
    within("the number of an edit's pieces for a server", pieces.len() as u64, 0, MOST_VISITS)?;
    for piece @ &Piece { min, max, .. } in pieces {
        match &piece.shape {
            &Shape::Fill(block) => {
                body.number(FILL).vector(min).vector(max.wrapping_sub(min)).number(id(block)?)
            }
            &Shape::Sphere { radius, block } => body
                .number(SPHERE)
                .vector(piece.centre())
                .number(radius.to_bits())
                .number(id(block)?),
            Shape::Paste(patch) => {
                cells += patch.size().as_u64vec3().element_product();
                within("the cells of an edit's patches for a server", cells, 0, MOST_CELLS)?;
                body.number(PASTE).vector(min).vector(patch.size().as_ivec3());
                let all = Vec::from_iter(cells_of(patch.size()).map(|at| patch.get(at)));
                for run in all.chunk_by(|a, b| a == b) {
                    body.number(run[0].map_or(Ok(0), |it| id(it).map(|id| id + 1))?)
                        .number(run.len() as u64);
                }
                &mut body
            }
            Shape::Data(_, bytes) => body.number(DATA).vector(min).sized(bytes),
            Shape::BlockData(bytes) => body.number(BLOCK_DATA).vector(min).sized(bytes),
            Shape::Keep => body.number(KEEP).vector(min).vector(max.wrapping_sub(min)),
            Shape::Map(_) | Shape::Undo(_) | Shape::Whole(_) => {
                unreachable!("the pieces are plain")
            }
        };
    }
    // Packing adds a byte at most.
    within("the bytes of an edit for this server", body.0.len() as u64 + 1, 0, most_bytes as u64)?;
    Ok(wire::pack(&body.0))
}

fn decode_piece(reader: &mut Reader, cells: &mut u64) -> Result<Edit, DecodeError> {
    let (kind, at) = (reader.number()?, reader.vector()?);
    Ok(match kind {
        FILL => Edit::fill(at, at.wrapping_add(reader.vector()?), BlockId::new(reader.number()?)),
        SPHERE => {
            Edit::sphere(at, f64::from_bits(reader.number()?), BlockId::new(reader.number()?))
        }
        PASTE => Edit::paste(at, decode_patch(reader, cells)?),
        DATA => Edit::chunk_bytes(NodePos::containing(Level::FULL, at), reader.sized()?),
        BLOCK_DATA => Edit::block_bytes(at, reader.sized()?),
        KEEP => Edit::keep(at, at.wrapping_add(reader.vector()?)),
        _ => return Err(MALFORMED),
    })
}

fn decode_patch(reader: &mut Reader, cells: &mut u64) -> Result<Patch, DecodeError> {
    let size = reader.vector()?.as_uvec3();
    let count =
        size.to_array().into_iter().fold(1, |count: u64, side| count.saturating_mul(side.into()));
    *cells = cells.saturating_add(count);
    if *cells > MOST_CELLS {
        return Err("is too large");
    }
    let (mut palette, mut known, mut indices) = (Vec::new(), FxHashMap::default(), Vec::new());
    while indices.len() < count as usize {
        let (code, length) = (reader.number::<u32>()?, reader.number::<usize>()?);
        let block = code.checked_sub(1).map(u16::try_from).transpose().map_err(|_| MALFORMED)?;
        let index = *known.entry(block).or_insert_with(|| {
            palette.push(block.map(BlockId::new));
            palette.len() - 1
        });
        if !(1..=count as usize - indices.len()).contains(&length) {
            return Err(MALFORMED);
        }
        indices.resize(indices.len() + length, index.try_into().map_err(|_| MALFORMED)?);
    }
    Patch::from_indices(size, &palette, &indices).map_err(|_| MALFORMED)
}

/// A plain edit that turns `before` into `after`, and leaves alone what they have in common.
pub(super) fn between(chunk: NodePos, before: &Record, after: &Record) -> Result<Edit, Error> {
    let changed = Canvas::difference(before.voxels.view(), after.voxels.view());
    let (mut low, mut high, origin) = (UVec3::MAX, UVec3::ZERO, chunk.min_block());
    for (n, &bits) in changed.as_flattened().iter().enumerate().filter(|it| *it.1 != 0) {
        let at = |y| UVec3::new((n / SIZE) as u32, y, (n % SIZE) as u32);
        (low, high) = (low.min(at(bits.trailing_zeros())), high.max(at(bits.ilog2())));
    }
    let mut edit = Edit::default();
    if low != UVec3::MAX {
        let cell = |at: UVec3| {
            let [x, y, z] = (at + low).as_usizevec3().to_array();
            (changed[x][z] >> y & 1 == 1).then(|| after.voxels.get(x, y, z))
        };
        edit = Edit::paste(origin + low.as_ivec3(), Patch::from_fn(high - low + 1, cell)?);
    }
    let Delta { data, block_data, .. } = Delta::besides_voxels(before, after);
    let position = |place: Place| origin + IVec3::from(place.coords().map(|along| along as i32));
    edit.extend(data.map(|bytes| Edit::chunk_bytes(chunk, bytes)));
    edit.extend(
        block_data.into_iter().map(|(place, bytes)| Edit::block_bytes(position(place), bytes)),
    );
    Ok(edit)
}
