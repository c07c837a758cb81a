//! The meshes that a renderer holds, and which of the three cuts draw each.
//!
//! A mesh outlives the streamer's id for it, so the renderer is given other ids.

use crate::{
    cut::{Changes, Fade, MeshId, Show},
    model::{Face, FaceSet, NodePos},
};

#[derive(Default)]
struct HeldMesh {
    node: NodePos,
    bytes: u64,
    /// Its caps in each cut that draws it.
    old: Option<FaceSet>,
    new: Option<FaceSet>,
    latest: Option<FaceSet>,
    /// How the renderer draws it.
    shown: Option<Show>,
    /// The streamer has freed it, and the renderer has not.
    is_kept: bool,
}

impl HeldMesh {
    /// A mesh that both cuts draw has the caps of both. A cap that is not needed is hidden by the
    /// neighbour's voxels.
    fn show(&self, id: MeshId) -> Option<Show> {
        let (caps, fade) = match (self.old, self.new) {
            (None, None) => return None,
            (Some(old), None) => (old, Some(Fade::Out)),
            (None, Some(new)) => (new, Some(Fade::In)),
            (Some(old), Some(new)) => (union(old, new), None),
        };
        Some(Show { id, caps, fade })
    }
}

fn union(a: FaceSet, b: FaceSet) -> FaceSet {
    Face::ALL.into_iter().filter(|&face| a.contains(face) || b.contains(face)).collect()
}

/// Its lists may name a mesh twice, or one that has been freed; going over those changes nothing.
#[derive(Default)]
pub(super) struct HeldMeshes {
    meshes: Vec<HeldMesh>,
    free_ids: Vec<MeshId>,
    /// The renderer's id for each of the streamer's.
    ids: Vec<MeshId>,
    /// The meshes in which the old cut may differ from the new one, and that from the latest.
    fading: Vec<MeshId>,
    waiting: Vec<MeshId>,
    /// The meshes that this update may have changed.
    touched: Vec<MeshId>,
    pub bytes: u64,
    pub kept_bytes: u64,
}

impl HeldMeshes {
    /// Applies the streamer's changes to the latest cut, and leaves only the uploads in them.
    ///
    /// Where a node `is_steady`, every cut draws it. What is added there goes into them all, and if it
    /// `is_edited`, so does what is taken away.
    pub fn take_in(
        &mut self,
        changes: &mut Changes,
        is_steady: impl Fn(NodePos) -> bool,
        is_edited: impl Fn(NodePos) -> bool,
    ) {
        for upload in &mut changes.uploads {
            let id = self.free_ids.pop().unwrap_or_else(|| {
                self.meshes.push(HeldMesh::default());
                MeshId(self.meshes.len() as u32 - 1)
            });
            let bytes = upload.mesh.bytes() as u64;
            self.meshes[id.index()] = HeldMesh { node: upload.node, bytes, ..HeldMesh::default() };
            self.bytes += bytes;
            self.ids.resize(self.ids.len().max(upload.id.index() + 1), id);
            self.ids[upload.id.index()] = id;
            upload.id = id;
        }
        let hides = changes.hides.drain(..).map(|id| (id, None));
        for (id, caps) in hides.chain(changes.shows.drain(..).map(|it| (it.id, Some(it.caps)))) {
            let id = self.ids[id.index()];
            let mesh = &mut self.meshes[id.index()];
            mesh.latest = caps;
            if (caps.is_some() || is_edited(mesh.node)) && is_steady(mesh.node) {
                for cut in [&mut mesh.old, &mut mesh.new] {
                    *cut = caps.map(|caps| union(caps, cut.unwrap_or_default()));
                }
                self.touched.push(id);
            }
            self.waiting.push(id);
        }
        for id in changes.frees.drain(..) {
            let id = self.ids[id.index()];
            let mesh = &mut self.meshes[id.index()];
            mesh.is_kept = true;
            self.kept_bytes += mesh.bytes;
            self.touched.push(id);
        }
    }

    /// Follows [`finish`](Self::finish). Returns whether any mesh fades in or out now.
    pub fn begin(&mut self) -> bool {
        std::mem::swap(&mut self.fading, &mut self.waiting);
        self.touched.extend(&self.fading);
        let mut any_fades = false;
        for id in &self.fading {
            let mesh = &mut self.meshes[id.index()];
            mesh.new = mesh.latest;
            any_fades |= mesh.old.is_some() != mesh.new.is_some();
        }
        any_fades
    }

    pub fn finish(&mut self) {
        for id in &self.fading {
            let mesh = &mut self.meshes[id.index()];
            mesh.old = mesh.new;
        }
        self.touched.append(&mut self.fading);
    }

    /// Frees the meshes that were kept only for a fade that has ended.
    pub fn free_unused(&mut self, changes: &mut Changes) {
        for &id in &self.touched {
            let mesh = &mut self.meshes[id.index()];
            if mesh.is_kept && mesh.old.or(mesh.new).is_none() {
                mesh.is_kept = false;
                self.bytes -= mesh.bytes;
                self.kept_bytes -= mesh.bytes;
                self.free_ids.push(id);
                changes.frees.push(id);
            }
        }
    }

    /// Adds this update's hides and shows to `changes`.
    pub fn hand_out(&mut self, changes: &mut Changes) {
        for id in self.touched.drain(..) {
            let mesh = &mut self.meshes[id.index()];
            let show = mesh.show(id);
            match show {
                _ if std::mem::replace(&mut mesh.shown, show) == show => {}
                Some(show) => changes.shows.push(show),
                None => changes.hides.push(id),
            }
        }
    }
}
