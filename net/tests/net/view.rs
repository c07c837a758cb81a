//! What a renderer would draw of a world, to compare a client's with one that has the server's file.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    time::{Duration, Instant},
};

use farvox::{
    Edit, Editor, Fault, Generator, LightChange, Mesh, MeshId, NodeLight, NodePos, Save, World,
    WorldBuilder,
    glam::{DVec3, IVec3},
    jobs::Pool,
};

use crate::rig::{PATIENCE, soon};

pub const EYE: DVec3 = DVec3::new(8.0, 12.0, 8.0);

type Drawn<'a> = BTreeMap<(u8, [i32; 3]), (&'a Mesh, Option<&'a NodeLight>)>;

pub struct View {
    pub world: World,
    pub faults: Vec<Fault>,
    meshes: HashMap<MeshId, (NodePos, Mesh)>,
    shown: BTreeSet<MeshId>,
    lights: HashMap<NodePos, NodeLight>,
}

pub fn builder(generator: impl Generator) -> WorldBuilder {
    World::builder(generator).radius(2).levels(3).light(true)
}

impl View {
    pub fn new(builder: WorldBuilder, pool: &Pool) -> Self {
        let (faults, meshes, shown, lights) = Default::default();
        Self { world: builder.build(pool).unwrap(), faults, meshes, shown, lights }
    }

    pub fn update(&mut self, eye: DVec3) {
        let changes = self.world.update(eye);
        self.meshes.extend(changes.uploads().iter().map(|it| (it.id, (it.node, it.mesh.clone()))));
        changes.hides().iter().for_each(|id| _ = self.shown.remove(id));
        self.shown.extend(changes.shows().iter().map(|it| it.id));
        for change in changes.lights() {
            match change {
                LightChange::Node(node, light) => _ = self.lights.insert(*node, light.clone()),
                LightChange::FreeNode(node) => _ = self.lights.remove(node),
                _ => {}
            }
        }
        self.faults.extend(self.world.take_faults());
    }

    #[track_caller]
    pub fn settle(&mut self) {
        soon("the world to settle", || {
            self.update(EYE);
            self.world.is_idle()
        });
    }

    /// The nodes that have faces, by level and position.
    pub fn drawn(&self) -> Drawn<'_> {
        // A coarse node that is dark all over need not have any.
        let light = |node: &NodePos| {
            self.lights.get(node).filter(|it| node.level().index() == 0 || it.words().len() > 4)
        };
        let shown =
            self.shown.iter().map(|id| &self.meshes[id]).filter(|it| !it.1.quads().is_empty());
        shown
            .map(|(node, mesh)| ((node.level().index(), node.coords().into()), (mesh, light(node))))
            .collect()
    }

    /// Updates until it draws the same as `reference`, and has the same blocks and light around the eye.
    #[track_caller]
    pub fn converge_on(&mut self, reference: &Self) {
        let near = || (0..12_167).map(|n| IVec3::new(n % 23, n / 23 % 23, n / 529) * 3 - 24);
        let read = |world: &World, at| (world.block(at), world.block_bytes(at), world.light(at));
        let (wanted, deadline) = (reference.drawn(), Instant::now() + PATIENCE);
        loop {
            self.update(EYE);
            let drawn = self.drawn();
            let node = drawn.keys().chain(wanted.keys()).find(|it| drawn.get(it) != wanted.get(it));
            let block = || near().find(|&at| read(&self.world, at) != read(&reference.world, at));
            if self.world.is_idle() && node.is_none() && block().is_none() {
                return;
            }
            let (is_idle, faults) = (self.world.is_idle(), &self.faults);
            assert!(
                Instant::now() < deadline,
                "{node:?} or {:?} differs; idle: {is_idle}; {faults:?}",
                block().map(|at| (at, read(&self.world, at), read(&reference.world, at)))
            );
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// A settled world with a copy of all that `editor` has.
    pub fn of_copy(
        editor: &Editor,
        generator: impl Generator,
        pool: &Pool,
    ) -> (Self, tempfile::TempDir) {
        let folder = tempfile::tempdir().unwrap();
        editor.back_up(folder.path().join("copy")).unwrap();
        let mut view = Self::new(
            builder(generator).save(Save::open(folder.path().join("copy")).unwrap()),
            pool,
        );
        view.settle();
        assert!(view.drawn().len() > 50);
        (view, folder)
    }
}

/// An edit near the eye or up to the edge of the view, of any kind.
pub fn random_edit(rng: &mut fastrand::Rng, blocks: &[farvox::BlockId]) -> Edit {
    let reach = [12, 12, 40, 150, 500][rng.usize(..5)];
    let at = IVec3::new(rng.i32(-reach..reach), rng.i32(-10..30), rng.i32(-reach..reach));
    let (block, other) = (blocks[rng.usize(..blocks.len())], blocks[rng.usize(..blocks.len())]);
    let size = IVec3::new(rng.i32(0..14), rng.i32(0..14), rng.i32(0..14));
    match rng.u8(..9) {
        0 | 1 => Edit::set(at, block),
        2 => Edit::fill(at, at + size, block),
        3 => Edit::sphere(at, f64::from(size.x) + 0.5, block),
        4 => Edit::map(
            at,
            at + size,
            move |at, old| if old == other || at.x % 3 == 0 { block } else { old },
        ),
        5 => {
            let cell = |at: farvox::glam::UVec3| {
                [None, Some(block), Some(other)][(at.x * at.z + at.y) as usize % 3]
            };
            Edit::paste(at, farvox::Patch::from_fn(size.as_uvec3() + 1, cell).unwrap())
        }
        6 => Edit::set(at / 3 * 3, block)
            .then(Edit::block_bytes(at / 3 * 3, vec![rng.u8(..); rng.usize(..40)])),
        // A roof far above all that is loaded.
        7 => Edit::fill(size.with_y(900) * 2, -size.with_y(-900) * 2, block),
        _ => Edit::keep(at, at + size),
    }
}
