//! The meshes that a renderer holds, and the changes that keep it in step.
//!
//! A change is first *made*, then *posted* for the frame thread, and at last *taken* by an update.
//! All that is posted between two updates is merged into one set of net changes.

use std::{collections::HashMap, mem::swap};

use super::{Changes, DrawState, MeshId, Show, Upload};
use crate::{
    mesh::Mesh,
    model::{BlockId, FaceSet, NodePos, voxels::Plane},
};

/// Part of the mesh budget is kept for the caps of solid nodes, which cannot wait for room.
const CAP_RESERVE: u64 = 32;

#[derive(Clone, Copy, Default)]
struct MeshEntry {
    quads: u32,
    bytes: u32,
    /// The caps that the mesh is drawn with, if it is drawn.
    made: Option<FaceSet>,
    posted: Option<FaceSet>,
    taken: Option<FaceSet>,
    is_touched: bool,
}

/// Whether a mesh can be uploaded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Room {
    Now,
    /// The next update's upload budget is spent.
    Later,
    /// The mesh budget is spent.
    Full,
}

#[derive(Default)]
pub(crate) struct Meshes {
    entries: Vec<MeshEntry>,
    free_ids: Vec<MeshId>,
    /// The meshes that have been shown or hidden since the last update.
    touched: Vec<MeshId>,
    solids: HashMap<BlockId, Mesh>,
    /// Uploads and frees that have yet to be posted, and the net shows and hides once prepared.
    made: Changes,
    has_made: bool,
    /// These ids are not used again until an update has taken them.
    posted_frees: Vec<MeshId>,
    /// The bytes of uploads.
    made_bytes: usize,
    posted_bytes: usize,
    upload_budget: usize,
    mesh_budget: u64,
    pub quads: u64,
    bytes: u64,
    /// The memory that says which voxels of the meshed nodes are opaque.
    pub voxel_bytes: usize,
}

impl Meshes {
    pub fn new(upload_budget: usize, mesh_budget: u64) -> Self {
        Self { upload_budget, mesh_budget, ..Self::default() }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The share of the mesh budget that is in use.
    pub fn fullness(&self) -> f64 {
        self.bytes() as f64 / self.mesh_budget as f64
    }

    /// With `leave_half`, half of the upload budget is left for more urgent meshes. A mesh that is
    /// larger than the whole budget goes alone.
    pub fn room_for(&self, bytes: usize, leave_half: bool) -> Room {
        let uploaded = self.made_bytes + self.posted_bytes;
        if self.bytes() + bytes as u64 > self.mesh_budget - self.mesh_budget / CAP_RESERVE {
            Room::Full
        } else if uploaded > 0 && uploaded + bytes > self.upload_budget >> u8::from(leave_half) {
            Room::Later
        } else {
            Room::Now
        }
    }

    pub(super) fn upload(&mut self, node: NodePos, mesh: Mesh) -> MeshId {
        self.made_bytes += mesh.bytes();
        self.voxel_bytes += size_of::<Plane>();
        self.register(node, mesh)
    }

    fn register(&mut self, node: NodePos, mesh: Mesh) -> MeshId {
        let id = self.free_ids.pop().unwrap_or_else(|| {
            self.entries.push(MeshEntry::default());
            MeshId(self.entries.len() as u32 - 1)
        });
        let entry = &mut self.entries[id.index()];
        entry.quads = (mesh.quads().len() + mesh.shaped_quads().len()) as u32;
        entry.bytes = mesh.bytes() as u32;
        self.quads += u64::from(entry.quads);
        self.bytes += u64::from(entry.bytes);
        self.made.uploads.push(Upload { id, node, mesh });
        self.has_made = true;
        id
    }

    /// Draws a node with these caps, or with `None` hides it.
    pub(super) fn draw(&mut self, node: NodePos, state: &mut DrawState, caps: Option<FaceSet>) {
        state.caps = caps.unwrap_or_default();
        let caps = caps.filter(|caps| state.has_faces || !caps.is_empty());
        match (state.solid, state.mesh) {
            (Some(block), None) if caps.is_some() => {
                let mesh = self.solids.entry(block).or_insert_with(|| Mesh::solid(block)).clone();
                state.mesh = Some(self.register(node, mesh));
            }
            (Some(_), Some(mesh)) if caps.is_none() => {
                self.free(mesh);
                state.mesh = None;
            }
            _ => {}
        }
        if let Some(mesh) = state.mesh {
            self.show(mesh, caps);
        }
    }

    /// Frees what a node's content holds.
    pub(super) fn release(&mut self, state: Option<DrawState>) {
        if let Some(DrawState { mesh: Some(mesh), opaque, .. }) = state {
            self.voxel_bytes -= opaque.map_or(0, |_| size_of::<Plane>());
            self.free(mesh);
        }
    }

    fn show(&mut self, id: MeshId, caps: Option<FaceSet>) {
        let entry = &mut self.entries[id.index()];
        if std::mem::replace(&mut entry.made, caps) != caps {
            self.has_made = true;
            if !std::mem::replace(&mut entry.is_touched, true) {
                self.touched.push(id);
            }
        }
    }

    fn free(&mut self, id: MeshId) {
        self.show(id, None);
        self.quads -= u64::from(self.entries[id.index()].quads);
        self.bytes -= u64::from(self.entries[id.index()].bytes);
        self.made.frees.push(id);
        self.has_made = true;
    }

    pub fn has_unposted(&self) -> bool {
        self.has_made
    }

    /// Works out the net shows and hides since the last update. Call it before [`post`](Self::post).
    pub fn prepare(&mut self) {
        let Changes { hides, shows, .. } = &mut self.made;
        hides.clear();
        shows.clear();
        for &id in &self.touched {
            let MeshEntry { made, taken, .. } = self.entries[id.index()];
            match made {
                _ if made == taken => {}
                Some(caps) => shows.push(Show { id, caps, fade: None }),
                None => hides.push(id),
            }
        }
    }

    /// Merges what has been made into `changes`, which holds what was posted since the last update.
    pub fn post(&mut self, changes: &mut Changes) {
        changes.uploads.append(&mut self.made.uploads);
        changes.frees.extend(&self.made.frees);
        swap(&mut changes.hides, &mut self.made.hides);
        swap(&mut changes.shows, &mut self.made.shows);
    }

    /// Follows [`post`](Self::post). It is apart so that it can be done with no lock held.
    pub fn note_posted(&mut self) {
        for id in &self.touched {
            let entry = &mut self.entries[id.index()];
            entry.posted = entry.made;
        }
        self.posted_frees.append(&mut self.made.frees);
        self.posted_bytes += std::mem::take(&mut self.made_bytes);
        self.has_made = false;
    }

    /// Notes that an update has taken all that was posted.
    pub fn note_taken(&mut self) {
        self.touched.retain(|id| {
            let entry = &mut self.entries[id.index()];
            entry.taken = entry.posted;
            entry.is_touched = entry.made != entry.taken;
            entry.is_touched
        });
        self.free_ids.append(&mut self.posted_frees);
        self.posted_bytes = 0;
    }
}
