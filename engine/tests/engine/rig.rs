//! A world with a model of a renderer, which checks every change that it is told.

use std::{
    collections::{HashMap, HashSet},
    time::{Duration, Instant},
};

use farvox::{
    Face, FaceSet, Fade, Level, LightChange, Mesh, MeshId, NodeLight, NodePos, Show, SkyHeights,
    World, WorldBuilder,
    glam::{DVec3, IVec3},
};
use farvox_jobs::Pool;

use crate::scenes::Hostile;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// Each mesh that is drawn, and its caps.
pub type Picture = HashMap<NodePos, (Mesh, FaceSet)>;

pub fn pool(workers: usize) -> Pool {
    Pool::builder().workers(workers).build().unwrap()
}

pub fn small(land: Hostile, radius: u32, levels: u32) -> WorldBuilder {
    World::builder(land).radius(radius).levels(levels)
}

pub fn level(index: u8) -> Level {
    Level::new(index).unwrap()
}

pub fn wait_until(what: &str, mut done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !done() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_micros(300));
    }
}

pub struct Rig {
    pub world: World,
    meshes: HashMap<MeshId, (NodePos, Mesh)>,
    shown: HashMap<MeshId, Show>,
    pub lights: HashMap<NodePos, NodeLight>,
    pub skies: HashMap<NodePos, SkyHeights>,
    pub eye: DVec3,
    /// The sizes of the last update's uploads, and how many changes it made in all.
    pub uploaded: Vec<usize>,
    pub changed: usize,
}

impl Rig {
    pub fn new(builder: WorldBuilder, pool: &Pool) -> Self {
        let (meshes, shown, lights, skies, eye, uploaded) = Default::default();
        Self {
            world: builder.build(pool).unwrap(),
            meshes,
            shown,
            lights,
            skies,
            eye,
            uploaded,
            changed: 0,
        }
    }

    pub fn update(&mut self, viewer: DVec3) {
        let changes = self.world.update(viewer);
        for upload in changes.uploads() {
            assert!(upload.mesh.bytes() > 0);
            let old = self.meshes.insert(upload.id, (upload.node, upload.mesh.clone()));
            assert!(old.is_none(), "{:?} is uploaded twice", upload.id);
        }
        for id in changes.hides() {
            assert!(self.shown.remove(id).is_some(), "{id:?} is hidden twice");
        }
        for show in changes.shows() {
            assert!(self.meshes.contains_key(&show.id), "{show:?} is not uploaded");
            assert_ne!(self.shown.insert(show.id, *show), Some(*show), "{show:?} is no change");
        }
        for id in changes.frees() {
            assert!(!self.shown.contains_key(id), "{id:?} is freed while it is drawn");
            assert!(self.meshes.remove(id).is_some(), "{id:?} is freed twice");
        }
        for change in changes.lights() {
            match change.clone() {
                LightChange::Node(node, light) => _ = self.lights.insert(node, light),
                LightChange::Sky(column, sky) => _ = self.skies.insert(column, sky),
                LightChange::FreeNode(node) => {
                    assert!(self.lights.remove(&node).is_some(), "{node}")
                }
                LightChange::FreeSky(column) => {
                    assert!(self.skies.remove(&column).is_some(), "{column}")
                }
                other => panic!("{other:?}"),
            }
        }
        let is_fading = self.shown.values().any(|show| show.fade.is_some());
        assert!(!is_fading || changes.fade_progress().is_some(), "a fade has no progress");
        self.eye = changes.eye();
        self.uploaded = changes.uploads().iter().map(|upload| upload.mesh.bytes()).collect();
        self.changed = self.uploaded.len()
            + changes.hides().len()
            + changes.shows().len()
            + changes.frees().len();
        let held: usize = self.meshes.values().map(|(_, mesh)| mesh.bytes()).sum();
        assert_eq!(self.world.stats().mesh_bytes, held as u64);
    }

    /// Updates until `done`, which also sees every frame on the way.
    pub fn run(&mut self, viewer: DVec3, mut done: impl FnMut(&mut Self) -> bool) {
        wait_until("the world is as wanted", || {
            self.update(viewer);
            done(self)
        });
    }

    pub fn settle(&mut self, viewer: DVec3) -> &mut Self {
        self.run(viewer, |rig| rig.world.is_idle());
        self
    }

    /// The nodes whose meshes are drawn, on either side of a fade.
    pub fn shown_nodes(&self) -> impl Iterator<Item = (NodePos, &Mesh)> {
        self.shown.keys().map(|id| (self.meshes[id].0, &self.meshes[id].1))
    }

    pub fn picture(&self) -> Picture {
        assert!(self.shown.values().all(|show| show.fade.is_none()), "a fade is under way");
        self.picture_of(None)
    }

    /// What the pixels on one `side` of a fade show.
    pub fn picture_of(&self, side: Option<Fade>) -> Picture {
        let mut picture = Picture::new();
        for show in self.shown.values().filter(|show| show.fade.is_none() || show.fade == side) {
            let (node, mesh) = self.meshes[&show.id].clone();
            let mut caps = show.caps;
            if let Some((other, more)) = picture.get(&node) {
                // Solid rock gets a new mesh whenever it needs a cap again, and a fade may have the last.
                assert!(side.is_some() && *other == mesh, "{node} is drawn twice");
                assert_eq!(mesh.quads().len(), 6);
                caps = Face::ALL
                    .into_iter()
                    .filter(|&it| caps.contains(it) || more.contains(it))
                    .collect();
            }
            picture.insert(node, (mesh, caps));
        }
        picture
    }

    /// Checks that each point of the covered box is in exactly one drawn node, and returns the cut.
    pub fn assert_tiled(&self) -> HashSet<NodePos> {
        let cut: HashSet<_> = self.world.cut().collect();
        assert!(
            self.shown.keys().all(|id| cut.contains(&self.meshes[id].0)),
            "a mesh outside the cut"
        );
        let (top, covered) = (self.world.top_level().index(), self.world.covered_box());
        let chunks = |min: IVec3, max: IVec3| ((max - min) / 32).as_i64vec3().element_product();
        let mut inside = 0;
        for node in &cut {
            let mut above = (node.level().index() + 1..=top)
                .map(|n| NodePos::containing(level(n), node.min_block()));
            assert!(above.all(|ancestor| !cut.contains(&ancestor)), "{node} is drawn twice over");
            if covered.is_some_and(|covered| covered.contains(node.min_block().as_dvec3())) {
                inside += chunks(node.block_box().min(), node.block_box().max());
            }
        }
        assert_eq!(
            inside,
            covered.map_or(0, |covered| chunks(covered.min(), covered.max())),
            "a hole"
        );
        cut
    }

    /// The middle of the anchor's chunk: a cold start from here has the same anchor.
    pub fn anchor_point(&self) -> DVec3 {
        (self.world.anchor().min_block() + 16).as_dvec3()
    }
}

pub fn assert_same_picture(actual: &Picture, expected: &Picture) {
    let differs = expected.iter().find(|&(node, drawn)| actual.get(node) != Some(drawn));
    assert_eq!(differs.map(|(node, _)| node), None);
    assert_eq!(actual.len(), expected.len());
    assert!(!expected.is_empty());
}

/// A point within `reach` blocks of the origin along each axis.
pub fn scatter(rng: &mut fastrand::Rng, reach: DVec3) -> DVec3 {
    (DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0) * reach
}
