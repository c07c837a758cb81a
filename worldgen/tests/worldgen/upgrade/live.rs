//! An upgrade under a world that is being drawn.

use std::collections::HashMap;

use farvox::{
    BlockId, Changes, Edit, Mesh, MeshId, NodePos, World,
    glam::{DVec3, IVec3},
};

use super::*;

/// From here the meadow is drawn above level 0.
const VIEWER: DVec3 = DVec3::new(300.0, 90.0, 30.0);
const OUT_OF_SIGHT: IVec3 = IVec3::splat(100_000);

struct Screen {
    world: World,
    meshes: HashMap<MeshId, (NodePos, Mesh)>,
}

fn follow(meshes: &mut HashMap<MeshId, (NodePos, Mesh)>, changes: &Changes) {
    meshes.extend(changes.uploads().iter().map(|it| (it.id, (it.node, it.mesh.clone()))));
    meshes.retain(|id, _| !changes.frees().contains(id));
}

impl Screen {
    fn new(memory: &Memory, pool: &Pool) -> Self {
        let builder = World::builder(Void).save(memory.save().unwrap()).radius(2).levels(4);
        Self { world: builder.build(pool).unwrap(), meshes: HashMap::new() }
    }

    fn settled_meshes(&mut self) -> HashMap<NodePos, Mesh> {
        while let Some(changes) = self.world.settle(VIEWER).unwrap() {
            follow(&mut self.meshes, changes);
        }
        self.meshes.values().cloned().collect()
    }
}

/// Checks that after `upgrade` the world has the meshes of one that is opened upgraded.
fn check(upgrade: impl FnOnce(&mut Screen, &Memory)) {
    let (pool, memory) = (pool(), Memory::new(old_entries("minecraft")));
    let mut screen = Screen::new(&memory, &pool);
    let before = screen.settled_meshes();
    upgrade(&mut screen, &memory);
    let after = screen.settled_meshes();
    assert_eq!(screen.world.editor().upgrade_progress(), None);
    drop(screen);
    assert!(after != before);
    assert!(after == Screen::new(&memory, &pool).settled_meshes());
}

#[test]
fn frames_go_on_while_the_first_edit_upgrades_and_then_show_the_new_levels() {
    check(|Screen { world, meshes }, memory| {
        let _slow_disk = memory.read_gate.write().unwrap();
        let receipt = world.edit(Edit::set(OUT_OF_SIGHT, BlockId::new(1))).unwrap();
        for _ in 0..20 {
            follow(meshes, world.update(VIEWER));
            assert!(world.editor().upgrade_progress().is_some() && !world.is_idle());
        }
        assert_eq!(receipt.outcome(), None);
    });
}

#[test]
fn idle_world_shows_the_levels_of_an_upgrade_that_was_asked_for() {
    check(|screen, _| screen.world.editor().upgrade(|_| ()).unwrap());
}

#[test]
fn empty_edit_starts_an_upgrade_in_the_background() {
    check(|screen, _| drop(screen.world.edit(Edit::from_iter([])).unwrap()));
}
