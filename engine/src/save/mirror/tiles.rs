//! The tiles that a mirror knows, and what it lacks.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use glam::{IVec2, IVec3, Vec3Swizzles};
use hashlink::LinkedHashSet;
use rustc_hash::FxHashMap;

use crate::{
    model::{Level, NodePos, Record, SaveError, Tile},
    save::{
        Peek,
        wire::{HiddenColumn, Stamp},
    },
};

/// A tile that was read this recently is kept, although no world has it in range.
const GRACE: Duration = Duration::from_secs(2);

/// A node's record.
#[derive(Clone)]
pub(crate) struct Held {
    /// As the server last told it.
    pub confirmed: Arc<Record>,
    /// With the client's own edits that the server has yet to answer.
    pub shown: Arc<Record>,
}

/// A node that may differ from the generated one.
#[derive(Clone, Default)]
pub(crate) struct Entry {
    pub stamp: Stamp,
    pub held: Option<Held>,
    /// What has been shown of it is out of date, and it is being fetched again.
    pub is_stale: bool,
    pub damage: Option<SaveError>,
}

#[derive(Default)]
pub(crate) struct TileState {
    pub is_listed: bool,
    /// It has been asked for, perhaps again, and gets no changes until its listing comes.
    pub is_awaited: bool,
    /// By the number of their column, and their height.
    pub entries: BTreeMap<(u8, i32), Entry>,
    pub columns: Vec<HiddenColumn>,
    /// Why the server cannot list it. None of its nodes can be read then.
    pub damage: Option<SaveError>,
    /// The digest that it was last asked for with.
    pub digest: u64,
    read_at: Option<Instant>,
}

#[derive(Default)]
pub(crate) struct Tiles {
    pub known: FxHashMap<Tile, TileState>,
    /// For the mirror's thread: what to ask for, and what to give up.
    pub wanted_tiles: LinkedHashSet<Tile>,
    pub wanted_nodes: LinkedHashSet<NodePos>,
    pub dropped: Vec<Tile>,
    /// The one that the mirror's thread is working on. It is kept, since that thread cannot wait for it.
    pub in_hand: Option<Tile>,
    /// When it was last swept, and how many tiles that left.
    swept: Option<(Instant, usize)>,
}

fn key(node: NodePos) -> (u8, i32) {
    (Tile::index_of(node.coords().xz()), node.coords().y)
}

impl Tiles {
    /// The tile if it is listed. Otherwise it is asked for.
    pub fn listed(&mut self, tile: Tile) -> Option<&mut TileState> {
        let state = self.known.entry(tile).or_insert_with(|| {
            self.wanted_tiles.insert(tile);
            TileState::default()
        });
        state.is_listed.then_some(state)
    }

    /// Keeps `tile` for a while, for a reader that is no world.
    pub fn hold(&mut self, tile: Tile) {
        self.listed(tile);
        self.known.entry(tile).and_modify(|state| state.read_at = Some(Instant::now()));
    }

    /// `None` unless its tile is listed, and `Some(None)` if it is as generated. It asks for nothing.
    pub fn entry(&mut self, node: NodePos) -> Option<Option<&mut Entry>> {
        self.in_hand = Some(Tile::of(node));
        let tile = self.known.get_mut(&Tile::of(node)).filter(|tile| tile.is_listed)?;
        tile.damage.is_none().then(|| tile.entries.get_mut(&key(node)))
    }

    /// It does nothing unless the node's tile is listed.
    pub fn set(&mut self, node: NodePos, entry: Entry) {
        if let Some(tile) = self.known.get_mut(&Tile::of(node)).filter(|tile| tile.is_listed) {
            tile.entries.insert(key(node), entry);
        }
    }

    /// Appends the nodes from `min` up to `end` that have an entry.
    pub fn nodes(
        &mut self,
        level: Level,
        min: IVec3,
        end: IVec3,
        found: &mut Vec<IVec3>,
    ) -> Peek<()> {
        let (mut is_whole, mut damage) = (true, None);
        for tile in Tile::covering(level, min.xz(), end.xz() - 1).filter(|_| min.y < end.y) {
            let Some(state) = self.listed(tile) else {
                is_whole = false;
                continue;
            };
            damage = damage.or(state.damage.clone());
            let (low, high) = (min.xz().max(tile.min()), end.xz().min(tile.min() + Tile::SIDE));
            for (x, z) in (low.x..high.x).flat_map(|x| (low.y..high.y).map(move |z| (x, z))) {
                let column = Tile::index_of(IVec2::new(x, z));
                let entries = state.entries.range((column, min.y)..(column, end.y));
                found.extend(entries.map(|(&(_, y), _)| IVec3::new(x, y, z)));
            }
        }
        match damage {
            _ if !is_whole => Peek::Loading,
            Some(damage) => Peek::Damaged(damage.into()),
            None => Peek::Ready(()),
        }
    }

    pub fn record(&mut self, node: NodePos) -> Peek<Option<Arc<Record>>> {
        let Some(tile) = self.listed(Tile::of(node)) else { return Peek::Loading };
        if let Some(damage) = &tile.damage {
            return Peek::Damaged(damage.clone().into());
        }
        match tile.entries.get(&key(node)) {
            None => Peek::Ready(None),
            Some(Entry { held: Some(held), .. }) => Peek::Ready(Some(held.shown.clone())),
            Some(Entry { damage: Some(damage), .. }) => Peek::Damaged(damage.clone().into()),
            Some(_) => {
                self.wanted_nodes.replace(node);
                Peek::Loading
            }
        }
    }

    pub fn has_wants(&self) -> bool {
        !(self.wanted_tiles.is_empty() && self.wanted_nodes.is_empty() && self.dropped.is_empty())
    }

    /// Now and then, gives up the tiles that are neither `in_range` nor held.
    pub fn sweep(&mut self, in_range: impl Fn(Tile) -> bool) {
        let now = Instant::now();
        if self.swept.is_some_and(|(at, left)| now - at < GRACE / 2 && self.known.len() < left + 64)
        {
            return;
        }
        self.known.retain(|&tile, state| {
            let stays = state.read_at.is_some_and(|at| now - at < GRACE)
                || self.in_hand == Some(tile)
                || in_range(tile);
            if !stays {
                self.wanted_tiles.remove(&tile);
                self.dropped.push(tile);
            }
            stays
        });
        self.swept = Some((now, self.known.len()));
    }

    /// Roughly the memory of all that is held.
    pub fn bytes(&self) -> usize {
        let entries = self.known.values().flat_map(|tile| tile.entries.values());
        entries
            .map(|it| {
                2 * size_of::<Entry>() + it.held.as_ref().map_or(0, |it| it.confirmed.bytes())
            })
            .sum()
    }
}
