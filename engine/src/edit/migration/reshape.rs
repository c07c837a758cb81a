//! Moves the new land's surface up or down, with its soil, its plants and its trees.

use std::{
    ops::Range,
    sync::{Arc, Mutex},
};

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::{
    buildings::{self, Built},
    land::{CELLS, Role, SKIN, Stack, cell_at, cell_of, chunk_at, sort_by_tile},
    old_land::OldSurface,
    plan::{self, Lands, NewLand, Outline, Sea},
    slope::{Flood, Slope},
};
use crate::model::{
    BlockId, Cache, Error, NODE_SIZE, NodePos, Record, Volume, WORLD_LIMIT, lock,
    voxels::{SIZE, Voxels},
};

/// Raised seabed stays as a beach up to this far above the sea.
const BEACH: i32 = 2;
/// How far a tree's crown reaches from its trunk.
const CROWN: i32 = 8;
const CACHE_BYTES: usize = 64 << 20;

/// What becomes of one cell that has ground.
#[derive(Clone, Copy)]
struct Move {
    from: i32,
    to: i32,
    /// The sea that covers it afterwards.
    sea: Option<Sea>,
    /// Whether plants and trees stay on it.
    is_planted: bool,
    /// It was seabed, and is now dry land.
    has_emerged: bool,
    built: Option<Built>,
}

/// A column of the new land, and what becomes of it.
struct Reshaped {
    land: NewLand,
    moves: Vec<Option<Move>>,
    /// Chunks that come from the old generator.
    completed: Range<i32>,
}

/// Where a tree stands, from the corner of the column in hand, and how far it rises, unless it goes.
type Trunk = (IVec2, Option<i32>);

pub(super) struct Reshaper<'a> {
    lands: Lands<'a>,
    /// The columns that hold the old surface.
    surface: FxHashSet<IVec2>,
    slope: Slope,
    sea: Option<Sea>,
    dry_skin: Option<Vec<BlockId>>,
    cache: Mutex<Cache<IVec2, Arc<Reshaped>>>,
}

impl<'a> Reshaper<'a> {
    pub fn new(lands: Lands<'a>, outlines: Vec<Outline>) -> Self {
        let surface = outlines.iter().map(|it| it.column).collect();
        let shore = outlines.iter().find_map(|it| Some((it.column, it.sea?)));
        let (sea, dry_skin) =
            (shore.map(|it| it.1), shore.and_then(|it| lands.dry_skin(it.0, it.1)));
        let mut edges = plan::edges(outlines, &surface);
        if let Some(sea) = sea {
            lands.find_basins(&mut edges, sea, NODE_SIZE);
        }
        // Trees and buildings that move reach this far out of the band.
        let slope = Slope::new(edges, NODE_SIZE);
        Self { lands, surface, slope, sea, dry_skin, cache: Cache::new(CACHE_BYTES).into() }
    }

    /// The columns that may change.
    pub fn columns(&self) -> Vec<IVec2> {
        let beside = self.surface.iter().flat_map(|&column| around().map(move |by| column + by));
        let mut columns = Vec::from_iter(self.slope.columns().chain(beside));
        sort_by_tile(&mut columns);
        columns.dedup();
        columns.retain(|at| at.abs().max_element() < WORLD_LIMIT / NODE_SIZE);
        columns
    }

    /// The chunks of `column` around its surface, except those that stay.
    pub fn chunks(&self, column: IVec2) -> Result<Vec<(NodePos, Arc<Record>)>, Error> {
        let (own, trunks) = (self.reshaped(column)?, self.trunks(column)?);
        let mut chunks = Vec::new();
        for chunk in own.completed.clone().map(|y| chunk_at(column, y)) {
            chunks.extend(self.lands.old.read(chunk)?.map(|record| (chunk, record)));
        }
        let is_changed = |it: &Move| it.from != it.to || !it.is_planted;
        let moves = self.with_whole_buildings(column)?;
        if moves.iter().flatten().any(is_changed) || trunks.iter().any(|it| it.1 != Some(0)) {
            let moved = self.moved(column, &own.land, &moves, &trunks);
            chunks.extend(moved.filter(|it| !own.completed.contains(&it.0.coords().y)));
        }
        let is_inside = |chunk: NodePos| chunk.coords().y.abs() < WORLD_LIMIT / NODE_SIZE;
        chunks.retain(|it| is_inside(it.0) && !self.lands.old.contains(it.0));
        Ok(chunks)
    }

    fn reshaped(&self, column: IVec2) -> Result<Arc<Reshaped>, Error> {
        if let Some(known) = lock(&self.cache).get(column) {
            return Ok(known.clone());
        }
        let (land, roles) = (self.lands.new_land(column), self.lands.roles);
        let old = self.surface.contains(&column);
        let old =
            old.then(|| OldSurface::find(self.lands.old, column, roles)).transpose()?.flatten();
        let is_beside = around().any(|by| self.surface.contains(&(column + by)));
        let pulls = old.is_none().then(|| self.slope.pulls(column, is_beside)).flatten();
        let old_land = old.is_some().then(|| self.old_stack(column, &land.stack)).transpose()?;
        let plan = |cell: usize| {
            let (from, own_sea) = (land.ground[cell]?, land.sea(cell, roles));
            let sea = own_sea.or(self.sea);
            let (to, flood) = match (&old, &pulls) {
                (Some(old), _) if old.seas[cell].is_some() => (old.ground[cell], Flood::Always),
                (Some(old), _) => (old.ground[cell], Flood::Never),
                (_, Some(pulls)) => pulls[cell].apply(from, sea.map(|sea| sea.level)),
                _ => (from, Flood::AsGenerated),
            };
            let floods = |sea: &Sea| match flood {
                Flood::AsGenerated => own_sea.is_some() || from >= sea.level,
                _ => flood == Flood::Always,
            };
            let sea = sea.filter(|sea| to < sea.level && floods(sea));
            let is_planted = old.is_none() && sea.is_some() == own_sea.is_some();
            let has_emerged = own_sea.is_some_and(|sea| to > sea.level + BEACH);
            let roof = land.stack.cover(cell, roles).filter(|cover| cover.0 > from + 1);
            let built = roof.map(|(top, block)| match (sea, self.sea) {
                _ if old_land.as_ref().is_some_and(|it| it.get(cell, top - 1) == block) => {
                    Built::Stays
                }
                _ if !is_planted => Built::Goes,
                (None, Some(sea)) => {
                    Built::Moves { rise: to - from, least_rise: to.min(sea.level) - from }
                }
                _ => Built::Moves { rise: to - from, least_rise: i32::MIN },
            });
            Some(Move { from, to, sea, is_planted, has_emerged, built })
        };
        let moves = Vec::from_iter((0..CELLS).map(plan));
        let bytes = size_of_val(&*moves) + land.stack.bytes();
        let completed = old.map_or(0..0, |old| old.completed);
        let reshaped = Arc::new(Reshaped { land, moves, completed });
        lock(&self.cache).insert(column, reshaped.clone(), bytes);
        Ok(reshaped)
    }

    /// What is known of the old world in `column`, at the heights of `new`.
    fn old_stack(&self, column: IVec2, new: &Stack) -> Result<Stack, Error> {
        let heights = new.heights.start / NODE_SIZE..new.heights.end / NODE_SIZE;
        let read = |y| {
            let record = self.lands.old.read(chunk_at(column, y))?;
            Ok(record.map_or_else(|| Voxels::filled(BlockId::AIR).into(), |it| it.voxels.clone()))
        };
        Ok(Stack::new(heights.start, heights.map(read).collect::<Result<_, Error>>()?))
    }

    /// The moves of `column`, with one rise for all of a building.
    fn with_whole_buildings(&self, column: IVec2) -> Result<Vec<Option<Move>>, Error> {
        let near: Vec<_> =
            around().map(|by| self.reshaped(column + by)).collect::<Result<_, _>>()?;
        let built = |at: IVec2| {
            let by = at.div_euclid(IVec2::splat(NODE_SIZE));
            near[around().position(|it| it == by)?].moves[cell_of(at)]?.built
        };
        let mut moves = near[4].moves.clone();
        for (at, rise) in
            buildings::rises(built).into_iter().filter(|_| !self.surface.contains(&column))
        {
            let planned = moves[cell_of(at)].as_mut().expect("a built cell has ground");
            planned.to = rise.map_or(planned.to, |rise| planned.from + rise);
            planned.sea = planned.sea.filter(|sea| planned.to < sea.level);
            planned.is_planted = rise.is_some();
        }
        Ok(moves)
    }

    /// The trees whose crowns may reach into `column`.
    fn trunks(&self, column: IVec2) -> Result<Vec<Trunk>, Error> {
        let mut trunks = Vec::new();
        for by in around() {
            let near = self.reshaped(column + by)?;
            for (cell, planned) in near.moves.iter().enumerate() {
                let at = by * NODE_SIZE + cell_at(cell);
                if let Some(Move { from, to, is_planted, built: None, .. }) = *planned
                    && at == at.clamp(IVec2::splat(-CROWN), IVec2::splat(NODE_SIZE + CROWN))
                    && self.lands.roles.of(near.land.stack.get(cell, from)) == Role::Tree
                {
                    trunks.push((at, is_planted.then_some(to - from)));
                }
            }
        }
        Ok(trunks)
    }

    fn moved(
        &self,
        column: IVec2,
        land: &NewLand,
        planned: &[Option<Move>],
        trunks: &[Trunk],
    ) -> impl Iterator<Item = (NodePos, Arc<Record>)> + use<> {
        let moves = || planned.iter().flatten();
        let rises = moves().map(|it| it.to - it.from).chain(trunks.iter().filter_map(|it| it.1));
        let top = land.stack.heights.end + rises.max().unwrap_or(0).max(0);
        let top = moves().filter_map(|it| it.sea).fold(top, |top, sea| top.max(sea.level));
        let bottom = moves().map(|it| it.from.min(it.to)).min().unwrap_or(top) - SKIN - 1;
        let heights = bottom.div_euclid(NODE_SIZE)..(top - 1).div_euclid(NODE_SIZE) + 1;
        let generated = heights.clone().map(|y| self.lands.new.node(chunk_at(column, y)));
        let stack = Stack::new(heights.start, generated.collect());

        let mut chunks = vec![(Vec::with_capacity(CELLS * SIZE), false); heights.len()];
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for (cell, planned) in planned.iter().enumerate() {
            before.clear();
            before.extend(stack.blocks(cell));
            after.clone_from(&before);
            if let Some(planned) = *planned {
                let distance = |trunk: &&Trunk| (trunk.0 - cell_at(cell)).length_squared();
                let nearest = trunks.iter().min_by_key(distance);
                let tree = nearest.filter(|it| distance(it) <= 2 * CROWN * CROWN).map(|it| it.1);
                self.move_cell(planned, tree, stack.heights.start, &before, &mut after);
            }
            let parts = before.chunks(SIZE).zip(after.chunks(SIZE));
            for ((blocks, is_changed), (before, after)) in chunks.iter_mut().zip(parts) {
                blocks.extend_from_slice(after);
                *is_changed |= before != after;
            }
        }
        heights.zip(chunks).filter(|(_, (_, is_changed))| *is_changed).map(
            move |(y, (blocks, _))| {
                let mut volume = Volume::new(chunk_at(column, y));
                volume.load(&blocks);
                (volume.node(), Record::chunk(Voxels::pack(&volume).into(), Box::default()).into())
            },
        )
    }

    /// Rewrites the blocks of a cell, which start at the height `bottom`. `tree` says what becomes of
    /// the nearest one.
    fn move_cell(
        &self,
        planned: Move,
        tree: Option<Option<i32>>,
        bottom: i32,
        before: &[BlockId],
        after: &mut [BlockId],
    ) {
        let (roles, rise) = (self.lands.roles, planned.to - planned.from);
        let [from, to] = [planned.from, planned.to].map(|y| (y - bottom) as usize);
        let skin = SKIN as usize;
        // The deepest ground in the skin fills what is raised, and closes any cave in the skin.
        let rock = before[from - skin..from].iter().copied().find(|&it| roles.is_ground(it));
        if rise != 0 {
            let rock = rock.unwrap_or_default();
            after[from.min(to) - skin..to].fill(rock);
            for (after, &block) in after[to - skin..to].iter_mut().zip(&before[from - skin..]) {
                let is_cellar = planned.built.is_some() && planned.is_planted;
                *after = if is_cellar || roles.is_ground(block) { block } else { rock };
            }
        }
        if let Some(dry_skin) = self.dry_skin.as_ref().filter(|_| planned.has_emerged) {
            after[to - skin..to].copy_from_slice(dry_skin);
        }
        after[to..].fill(BlockId::AIR);
        if let Some(sea) = planned.sea {
            after[to..(sea.level - bottom) as usize].fill(sea.liquid);
        }
        let own_rise = planned.is_planted.then_some(rise);
        let roof = planned.built.and_then(|_| before.iter().rposition(|&it| roles.is_ground(it)));
        let roof = roof.unwrap_or(0);
        for (y, &block) in before.iter().enumerate().skip(from) {
            let rise = match roles.of(block) {
                Role::Air => None,
                // Logs and water in a building are part of it.
                Role::Tree | Role::Liquid(_) if planned.sea.is_none() && y < roof => own_rise,
                // A crown moves with its trunk, so that the slope does not shear it.
                Role::Tree => tree.unwrap_or(own_rise),
                Role::Liquid(_) => own_rise.filter(|&rise| rise == 0),
                Role::Ground | Role::Other => own_rise,
            };
            let y = rise.and_then(|rise| y.checked_add_signed(rise as isize)).filter(|&y| y >= to);
            if let Some(place) = y.and_then(|y| after.get_mut(y))
                && (*place == BlockId::AIR || own_rise == Some(0))
            {
                *place = block;
            }
        }
    }
}

/// The steps to a column and to the eight around it.
fn around() -> impl Iterator<Item = IVec2> {
    (0..9).map(|n| IVec2::new(n / 3 - 1, n % 3 - 1))
}
