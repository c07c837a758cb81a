//! The archive against a plain map, on storages that are slow, failing or damaged.

mod archive;
#[cfg(feature = "sqlite")]
mod cuts;
mod entries;
#[cfg(feature = "sqlite")]
mod file;
#[cfg(all(feature = "sqlite", unix))]
mod processes;
mod views;
#[cfg(feature = "sqlite")]
mod writer;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use fastrand::Rng;
use glam::IVec3;

use super::{Archive, ArchiveView, Peek, Save, Storage, StoredRecord, storage::MemoryStorage};
use crate::model::{
    Block, BlockId, Blocks, EditId, Error, Identity, Level, NodePos, Record, SaveErrorKind, Volume,
    lock, voxels::Voxels,
};

type Entries = BTreeMap<Vec<u8>, Vec<u8>>;
type Model = HashMap<NodePos, Arc<Record>>;
type Changes = Vec<(NodePos, Option<Arc<Record>>)>;

const BLOCKS: u16 = 6;

/// A storage in memory that a test can look into, count, break, and stall by holding `gate`.
#[derive(Clone, Default)]
struct MockStorage {
    inner: Arc<Mutex<Inner>>,
    gate: Arc<Mutex<()>>,
}

#[derive(Default)]
struct Inner {
    entries: MemoryStorage,
    gets: usize,
    writes: usize,
    failure: Option<Failure>,
}

#[derive(Clone, Copy, PartialEq)]
enum Failure {
    Full,
    WritesAndFails,
    Panics,
    Unreadable,
    CannotScan,
}

impl MockStorage {
    fn with(entries: Entries) -> Self {
        Self {
            inner: Arc::new(Mutex::new(Inner {
                entries: MemoryStorage(entries),
                ..Inner::default()
            })),
            ..Self::default()
        }
    }

    fn entries(&self) -> Entries {
        lock(&self.inner).entries.0.clone()
    }

    fn open(&self) -> Archive {
        open(Save::with_storage(self.clone())).unwrap()
    }
}

impl Storage for MockStorage {
    fn get(&mut self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        drop(lock(&self.gate));
        let mut inner = lock(&self.inner);
        inner.gets += 1;
        if inner.failure == Some(Failure::Unreadable) {
            return Err(io::ErrorKind::TimedOut.into());
        }
        inner.entries.get(key)
    }

    fn has_prefix(&mut self, prefix: &[u8]) -> io::Result<bool> {
        let mut inner = lock(&self.inner);
        Ok(inner.failure != Some(Failure::CannotScan) && inner.entries.has_prefix(prefix)?)
    }

    fn write(&mut self, batch: &[(Vec<u8>, Option<Vec<u8>>)]) -> io::Result<()> {
        drop(lock(&self.gate));
        let mut inner = lock(&self.inner);
        inner.writes += 1;
        match inner.failure {
            Some(Failure::Full) => Err(io::ErrorKind::StorageFull.into()),
            Some(Failure::WritesAndFails) => {
                inner.entries.write(batch).and(Err(io::ErrorKind::TimedOut.into()))
            }
            Some(Failure::Panics) => panic!("a storage with a bug"),
            _ => inner.entries.write(batch),
        }
    }
}

fn identity() -> Identity {
    Identity::new("test").with_seed(7)
}

fn blocks() -> Blocks {
    let mut blocks = Blocks::new();
    for n in 1..BLOCKS {
        blocks.add(Block::new(format!("block{n}"), [n as u8; 3])).unwrap();
    }
    blocks
}

fn open(save: Result<Save, Error>) -> Result<Archive, Error> {
    Archive::open(Some(save?), identity(), &mut blocks())
}

#[track_caller]
fn kind<T>(result: Result<T, Error>) -> SaveErrorKind {
    match result {
        Err(Error::Save(error)) => error.kind(),
        Err(other) => panic!("{other}"),
        Ok(_) => panic!("there was no error"),
    }
}

fn chunk(x: i32, y: i32, z: i32) -> NodePos {
    NodePos::new(Level::FULL, IVec3::new(x, y, z))
}

fn record(rng: &mut Rng) -> Arc<Record> {
    use crate::model::{Fraction, Glow, Place, WHOLE};

    let mut volume = Volume::new(NodePos::default());
    volume.fill(BlockId::new(rng.u16(..BLOCKS)));
    for _ in 0..rng.usize(..3) * 20 {
        let block = BlockId::new(rng.u16(..BLOCKS));
        volume.paint_column(rng.usize(..32), rng.usize(..32), rng.u64(..), block);
    }
    let data = (0..rng.usize(..2) * 30).map(|_| rng.u8(..)).collect();
    let mut places: Vec<_> = (0..rng.usize(..2) * 200).map(|_| Place(rng.u16(..1 << 15))).collect();
    places.sort_unstable();
    places.dedup();
    let glow = |&place| Glow { place, peak: rng.u16(..1 << 12), power: rng.u32(..) };
    let glows = places.iter().step_by(40).map(glow).collect();
    let mut fraction = || {
        let fill = rng.u8(..=WHOLE);
        Fraction { fill, area: rng.u8(fill..=WHOLE), is_rounded_up: rng.bool() }
    };
    let fractions = places.into_iter().map(|place| (place, fraction())).collect();
    Arc::new(Record { fractions, glows, ..Record::chunk(Arc::new(Voxels::pack(&volume)), data) })
}

/// Near the origin, on both sides of page borders, or near the world's edge.
fn node(rng: &mut Rng) -> NodePos {
    let level = Level::new([0, 0, 0, 1, 16][rng.usize(..5)]).unwrap();
    let edge = (1 << 25) >> level.index();
    let centre = [0, 0, 0, 28, edge, -edge][rng.usize(..6)];
    NodePos::new(level, IVec3::new(rng.i32(-6..6), rng.i32(-2..2), rng.i32(-2..2)) + centre)
}

/// Makes `count` random changes to `model`.
fn change(rng: &mut Rng, model: &mut Model, count: usize) -> Changes {
    let changes: Changes =
        (0..count).map(|_| (node(rng), (rng.u8(..4) > 0).then(|| record(rng)))).collect();
    for (node, record) in &changes {
        match record {
            Some(record) => model.insert(*node, Arc::clone(record)),
            None => model.remove(node),
        };
    }
    changes
}

fn save(archive: &Archive, changes: Changes) {
    let version = archive.saved().next();
    archive.commit(version, changes);
    archive.wait_saved(version).unwrap();
}

#[track_caller]
fn assert_holds(archive: &Archive, model: &Model) {
    let nodes = Level::MAX.and_finer().flat_map(|level| archive.nodes(level).unwrap());
    let found: Vec<_> = nodes.map(|node| (node, archive.read(node).unwrap().unwrap())).collect();
    assert_eq!(found.len(), model.len());
    assert!(found.into_iter().collect::<Model>() == *model);
}

/// Checks that each node reads right or is said to be damaged. Returns how many of `model` are.
#[track_caller]
fn unreadable(archive: &Archive, model: &Model, blank: &[NodePos]) -> usize {
    let mut count = 0;
    for node in model.keys().chain(blank) {
        match archive.read(*node) {
            Ok(record) => assert!(record.as_ref() == model.get(node), "{node} is wrong"),
            Err(error) => {
                assert!(error.to_string().contains(&node.to_string()), "{error}");
                assert_eq!(kind::<()>(Err(error)), SaveErrorKind::Damaged);
                count += usize::from(model.contains_key(node));
            }
        }
    }
    count
}

#[track_caller]
fn until<T>(mut ready: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = ready() {
            return value;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_micros(100));
    }
}

/// Asks through a view until there is an answer.
fn peek<T>(
    archive: &Archive,
    mut ask: impl FnMut(&mut ArchiveView) -> Peek<T>,
) -> Result<T, Error> {
    until(|| match ask(&mut archive.view()) {
        Peek::Ready(answer) => Some(Ok(answer)),
        Peek::Loading => None,
        Peek::Damaged(error) => Some(Err(error)),
    })
}

fn peek_record(archive: &Archive, node: NodePos) -> Result<Option<Arc<Record>>, Error> {
    peek(archive, |view| view.record(node))?.map(|stored| stored.decode()).transpose()
}

fn peek_nodes(
    archive: &Archive,
    level: Level,
    min: IVec3,
    end: IVec3,
) -> Result<HashSet<IVec3>, Error> {
    let mut found = Vec::new();
    peek(archive, |view| view.nodes(level, min, end, &mut found))?;
    Ok(found.into_iter().collect())
}
