//! The light that a renderer holds and a world answers with, and the changes that keep both in step.

use std::sync::Arc;

use glam::IVec3;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Cut, LightChange};
use crate::{
    light::{NodeLight, SkyHeights},
    model::{
        ColumnPos, Heights, Level, Light, NodePos,
        voxels::{Plane, planes::ALL},
    },
    stages::Blank,
};

/// How a node is lit.
pub(crate) enum Lit {
    /// Air under the open sky, with no lamp near.
    Open,
    Dark,
    Own(NodeLight),
    Failed,
}

/// The light of a column of nodes. Above level 0 it has only those that have their own.
#[derive(Clone, Default)]
pub(crate) struct LitColumn {
    open: Heights,
    dark: Heights,
    failed: Heights,
    own: SmallVec<[(i32, NodeLight); 4]>,
}

impl LitColumn {
    /// The light at `local` in the chunk at the height `y`.
    pub fn get(&self, y: i32, local: IVec3) -> Option<Light> {
        match self.own.iter().find(|own| own.0 == y) {
            Some((_, light)) => Some(light.get(local)),
            None if self.open.contains(y) => Some(Light::OPEN),
            None => self.dark.contains(y).then(Light::default),
        }
    }

    /// The heights that are lit or have failed.
    pub fn finished(&self) -> Heights {
        &self.lit() | &self.failed
    }

    fn lit(&self) -> Heights {
        &(&self.open | &self.dark) | &self.own.iter().map(|own| own.0).collect()
    }

    fn clear_plain(&mut self, heights: &Heights) {
        for set in [&mut self.open, &mut self.dark, &mut self.failed] {
            *set = &*set - heights;
        }
    }
}

#[derive(Default)]
pub(crate) struct Lights {
    columns: FxHashMap<ColumnPos, Arc<LitColumn>>,
    /// Nodes whose new light is kept back until the rest of their wave has come.
    held: FxHashMap<NodePos, Option<Lit>>,
    /// The columns of chunks that have changed since they were last copied.
    changed: FxHashSet<ColumnPos>,
    /// The coarse columns whose sky heights a renderer has, each with the nodes that they were made from.
    skies: FxHashMap<ColumnPos, Heights>,
    stale_skies: FxHashSet<ColumnPos>,
    /// The changes that have yet to be posted.
    pub made: Vec<LightChange>,
    /// The memory of the glows. That of chunks' light is counted with their shells.
    pub bytes: usize,
}

impl Lights {
    pub fn has(&self, node: NodePos) -> bool {
        self.columns.get(&ColumnPos::of(node)).is_some_and(|it| it.lit().contains(node.coords().y))
    }

    pub fn hold(&mut self, node: NodePos) {
        self.held.insert(node, None);
    }

    pub fn is_held(&self, node: NodePos) -> bool {
        self.held.contains_key(&node)
    }

    /// If the node's job has failed, it keeps what it had.
    pub fn show_held(&mut self, node: NodePos) {
        match self.held.remove(&node).flatten() {
            None | Some(Lit::Failed) => {}
            Some(lit) => self.put(node, lit),
        }
    }

    /// Gives a node its light, in place of any that it has.
    pub fn put(&mut self, node: NodePos, lit: Lit) {
        if let Some(aside) = self.held.get_mut(&node) {
            *aside = Some(lit);
            return;
        }
        let (pos, y, is_chunk) =
            (ColumnPos::of(node), node.coords().y, node.level() == Level::FULL);
        let old = self.columns.get(&pos).and_then(|it| it.own.iter().find(|own| own.0 == y));
        let old = old.map(|own| own.1.clone());
        let light = match lit {
            Lit::Own(light) => light,
            Lit::Failed if old.is_some() => return,
            // Freeing it would wait for a fade.
            _ if old.is_some() => NodeLight::plain(matches!(lit, Lit::Open)),
            _ if !is_chunk => return,
            _ => {
                let column = self.change(pos);
                column.clear_plain(&Heights::one(y));
                return match lit {
                    Lit::Open => column.open.insert(y),
                    Lit::Dark => column.dark.insert(y),
                    _ => column.failed.insert(y),
                };
            }
        };
        if !is_chunk {
            self.bytes = self.bytes + light.bytes() - old.as_ref().map_or(0, NodeLight::bytes);
        }
        if old.as_ref() != Some(&light) {
            self.made.push(LightChange::Node(node, light.clone()));
        }
        let column = self.change(pos);
        column.clear_plain(&Heights::one(y));
        column.own.retain(|own| own.0 != y);
        column.own.push((y, light));
    }

    /// Lights the plain parts of a column: on level 0 its `sky` is open, and all else is dark.
    pub fn put_blank(&mut self, pos: ColumnPos, blank: &Blank) {
        let (heights, is_chunks) = (blank.heights(), pos.level == Level::FULL);
        let is_new = self.columns.get(&pos).is_none_or(|it| (&it.finished() & &heights).is_empty());
        if !is_new {
            let sky = || if is_chunks { Lit::Open } else { Lit::Dark };
            blank.sky.iter().for_each(|y| self.put(pos.node(y), sky()));
            blank.rock.iter().for_each(|y| self.put(pos.node(y), Lit::Dark));
        } else if is_chunks {
            let column = self.change(pos);
            (column.open, column.dark) = (&column.open | &blank.sky, &column.dark | &blank.rock);
        }
    }

    /// Forgets the nodes that have left range.
    pub fn remove(&mut self, pos: ColumnPos, heights: &Heights) {
        if !self.held.is_empty() {
            heights.iter().for_each(|y| _ = self.held.remove(&pos.node(y)));
        }
        if self.skies.get(&pos).is_some_and(|used| !(used & heights).is_empty()) {
            self.stale_skies.insert(pos);
        }
        let Some(column) = self.columns.get_mut(&pos).map(Arc::make_mut) else { return };
        column.clear_plain(heights);
        for (y, light) in column.own.iter().filter(|own| heights.contains(own.0)) {
            self.made.push(LightChange::FreeNode(pos.node(*y)));
            self.bytes -= if pos.level == Level::FULL { 0 } else { light.bytes() };
        }
        column.own.retain(|own| !heights.contains(own.0));
        if column.finished().is_empty() {
            self.columns.remove(&pos);
        }
        self.changed.extend((pos.level == Level::FULL).then_some(pos));
    }

    fn change(&mut self, pos: ColumnPos) -> &mut LitColumn {
        self.changed.extend((pos.level == Level::FULL).then_some(pos));
        Arc::make_mut(self.columns.entry(pos).or_default())
    }

    /// Notes that the opaque voxels of a coarse column have changed.
    pub fn outdate_sky(&mut self, pos: ColumnPos) {
        self.stale_skies.insert(pos);
    }

    /// Makes the sky heights of the coarse columns that have changed.
    pub fn refresh_skies(&mut self, cut: &Cut) {
        for pos in self.stale_skies.drain() {
            let (nodes, name) = (cut.opaque_nodes(pos), pos.node(0));
            if nodes.is_empty() {
                self.made.extend(self.skies.remove(&pos).map(|_| LightChange::FreeSky(name)));
                continue;
            }
            self.skies.insert(pos, nodes.iter().map(|node| node.0).collect());
            self.made.push(LightChange::Sky(name, SkyHeights::of(&nodes)));
        }
    }

    /// Copies of the columns of chunks that have changed since the last call.
    pub fn take_changed(&mut self) -> impl Iterator<Item = (ColumnPos, Option<Arc<LitColumn>>)> {
        self.changed.drain().map(|pos| (pos, self.columns.get(&pos).cloned()))
    }
}

impl Cut {
    /// The height and the opaque voxels of each node of a column, from the top down to the lowest that has a mesh.
    fn opaque_nodes(&self, pos: ColumnPos) -> SmallVec<[(i32, &Plane); 8]> {
        let Some(column) = self.columns.get(pos) else { return SmallVec::new() };
        let meshed =
            column.nodes.iter().filter_map(|(y, state)| Some((*y, state.opaque.as_deref()?)));
        let mut nodes: SmallVec<[_; 8]> = meshed.collect();
        let lowest = nodes.iter().map(|node| node.0).min().unwrap_or(i32::MAX);
        let solid = column.nodes.iter().filter(|node| node.1.solid.is_some()).map(|node| node.0);
        let rock = column.blank.rock.iter().chain(solid);
        nodes.extend(rock.filter(|&y| y > lowest).map(|y| (y, &ALL)));
        nodes.sort_unstable_by_key(|node| -node.0);
        nodes
    }
}
