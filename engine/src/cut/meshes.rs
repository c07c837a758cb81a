//! The meshes that a renderer holds, and the changes that keep it in step.

use std::collections::HashMap;

use crate::{
    Changes, MeshId, Show, Upload,
    mesh::Mesh,
    model::{BlockId, FaceSet, NodePos},
};

/// Part of the mesh budget is kept for the caps of solid nodes, which cannot wait for room.
const CAP_RESERVE: u64 = 32;

#[derive(Clone, Copy, Default)]
struct Record {
    quads: u32,
    /// The caps that the mesh is drawn with, if it is drawn: as the renderer knows, and as it should be.
    told: Option<FaceSet>,
    wanted: Option<FaceSet>,
    touched: bool,
}

/// Whether a mesh can be uploaded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Room {
    Now,
    /// This update's upload budget is spent.
    Later,
    /// The mesh budget is spent.
    Full,
}

pub(crate) struct Meshes {
    records: Vec<Record>,
    free: Vec<MeshId>,
    touched: Vec<MeshId>,
    solids: HashMap<BlockId, Mesh>,
    pub changes: Changes,
    /// Meshes whose quads are no longer needed, to be freed off the frame thread.
    pub spent: Vec<Mesh>,
    pub quads: u64,
    uploaded: usize,
    upload_budget: usize,
    mesh_budget: u64,
}

impl Meshes {
    pub fn new(upload_budget: usize, mesh_budget: u64) -> Self {
        let (records, free, touched, solids, changes, spent) = Default::default();
        Self {
            records,
            free,
            touched,
            solids,
            changes,
            spent,
            quads: 0,
            uploaded: 0,
            upload_budget,
            mesh_budget,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.quads * size_of::<crate::Quad>() as u64
    }

    /// The share of the mesh budget that is in use.
    pub fn fullness(&self) -> f64 {
        self.bytes() as f64 / self.mesh_budget as f64
    }

    /// Forgets the last update's changes.
    pub fn begin(&mut self) {
        let Changes { uploads, hides, shows, frees, .. } = &mut self.changes;
        self.spent.extend(uploads.drain(..).map(|upload| upload.mesh));
        self.free.append(frees);
        hides.clear();
        shows.clear();
        self.uploaded = 0;
    }

    /// A mesh larger than the whole upload budget goes alone.
    pub fn room_for(&self, bytes: usize) -> Room {
        if bytes == 0 {
            Room::Now
        } else if self.bytes() + bytes as u64 > self.mesh_budget - self.mesh_budget / CAP_RESERVE {
            Room::Full
        } else if self.uploaded > 0 && self.uploaded + bytes > self.upload_budget {
            Room::Later
        } else {
            Room::Now
        }
    }

    pub fn upload(&mut self, node: NodePos, mesh: Mesh) -> MeshId {
        self.uploaded += mesh.bytes();
        self.register(node, mesh)
    }

    pub fn upload_solid(&mut self, node: NodePos, block: BlockId) -> MeshId {
        let mesh = self.solids.entry(block).or_insert_with(|| Mesh::solid(block)).clone();
        self.register(node, mesh)
    }

    fn register(&mut self, node: NodePos, mesh: Mesh) -> MeshId {
        let id = self.free.pop().unwrap_or_else(|| {
            self.records.push(Record::default());
            MeshId(self.records.len() as u32 - 1)
        });
        self.records[id.index()].quads = mesh.quads().len() as u32;
        self.quads += mesh.quads().len() as u64;
        self.changes.uploads.push(Upload { id, node, mesh });
        id
    }

    /// Draws a mesh with these caps, or with `None` hides it.
    pub fn show(&mut self, id: MeshId, caps: Option<FaceSet>) {
        let record = &mut self.records[id.index()];
        record.wanted = caps;
        if record.told != caps && !std::mem::replace(&mut record.touched, true) {
            self.touched.push(id);
        }
    }

    pub fn free(&mut self, id: MeshId) {
        self.show(id, None);
        self.quads -= u64::from(self.records[id.index()].quads);
        self.changes.frees.push(id);
    }

    /// Gets rid of a mesh that was never uploaded.
    pub fn discard(&mut self, mesh: Option<Mesh>) {
        self.spent.extend(mesh);
    }

    /// Turns everything that was shown and hidden in this update into its net changes.
    pub fn end(&mut self) {
        for id in self.touched.drain(..) {
            let record = &mut self.records[id.index()];
            match record.wanted {
                wanted if wanted == record.told => {}
                Some(caps) => self.changes.shows.push(Show { id, caps }),
                None => self.changes.hides.push(id),
            }
            (record.told, record.touched) = (record.wanted, false);
        }
    }
}
