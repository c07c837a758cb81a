//! Changes of level blend, and each pixel sees a whole cut meanwhile.

use std::{
    collections::{HashSet, VecDeque},
    time::Duration,
};

use farvox::{
    Block, Edit, Face, Fade, Focus, Level, Mesh, NodePos, QuadGroup, WorldBuilder,
    glam::{DVec3, IVec3},
};
use farvox_jobs::Pool;
use fastrand::Rng;

use crate::{
    rays::{Ray, voxel_at},
    rig::{Picture, Rig, assert_same_picture, level, pool, scatter, small},
    scenes::Hostile,
};

const FADE: Duration = Duration::from_secs(1);
/// Updates in one fade.
const STEPS: usize = 8;
const STEP: Duration = Duration::from_millis(125);
const HOME: DVec3 = DVec3::new(16.0, 120.0, 16.0);

type Cut = HashSet<NodePos>;

/// A world that has settled at `HOME`, and whose updates then count as `step`.
fn settled(builder: WorldBuilder, pool: &Pool, step: Duration) -> Rig {
    let mut rig = Rig::new(builder.fade(FADE), pool);
    rig.world.set_fade_step(Some(Duration::MAX));
    rig.settle(HOME).world.set_fade_step(Some(step));
    rig
}

fn progress(rig: &Rig) -> Option<f32> {
    rig.world.changes().fade_progress()
}

fn sides(rig: &Rig) -> [Picture; 2] {
    [Fade::Out, Fade::In].map(|side| rig.picture_of(Some(side)))
}

fn has_faces(mesh: &Mesh) -> bool {
    QuadGroup::all().any(|it| !matches!(it, QuadGroup::Cap(_)) && !mesh.group(it).is_empty())
}

/// The cuts of the last two fades' updates, each with the root nodes that have come since.
#[derive(Default)]
struct History {
    cuts: VecDeque<Cut>,
    with_faces: HashSet<NodePos>,
}

impl History {
    fn note(&mut self, rig: &Rig) {
        let cut: Cut = rig.world.cut().collect();
        let root = |node: &NodePos| NodePos::containing(rig.world.top_level(), node.min_block());
        for old in &mut self.cuts {
            let roots: Cut = old.iter().map(root).collect();
            old.extend(cut.iter().filter(|node| !roots.contains(&root(node))));
        }
        self.cuts.push_front(cut);
        self.cuts.truncate(2 * STEPS + 1);
        let uploads = rig.world.changes().uploads().iter();
        self.with_faces.extend(uploads.filter(|it| has_faces(&it.mesh)).map(|it| it.node));
    }

    /// Checks that `picture` draws just one of the cuts, with the eye in its air and no open seam.
    fn assert_has(&self, picture: &Picture, rig: &Rig, rng: &mut Rng) {
        let rays = Vec::from_iter((0..12).map(|_| {
            let scale = f64::from(1 << rng.u8(..3));
            let from = rig.eye.with_y(0.0) + scatter(rng, DVec3::new(70.0, 30.0, 70.0) * scale);
            Ray { from, along: scatter(rng, DVec3::new(1.0, 0.5, 1.0)).normalize() }
        }));
        let is_drawn = |cut: &&Cut| {
            picture.keys().all(|node| cut.contains(node))
                && cut.intersection(&self.with_faces).all(|node| picture.contains_key(node))
        };
        let is_closed = |cut: &Cut| {
            let Some(space) = rig.world.covered_box() else { return true };
            let is_open = |point| space.contains(point) && !voxel_at(cut, point).1;
            let agrees = |ray: &Ray| {
                let (quads, voxels) = (ray.hit_quads(picture, space), ray.hit_voxels(cut, space));
                quads.zip(voxels).map_or(quads == voxels, |(a, b)| (a - b).abs() < 1e-3)
            };
            let eye = space.contains(rig.eye).then(|| voxel_at(cut, rig.eye));
            eye.is_none_or(|(level, opaque)| level == Level::FULL || !opaque)
                && rays.iter().filter(|ray| is_open(ray.from)).all(agrees)
        };
        let drawn = Vec::from_iter(self.cuts.iter().filter(is_drawn));
        assert!(!drawn.is_empty(), "the picture is no recent cut");
        assert!(drawn.into_iter().any(is_closed), "the picture is open, or the eye is buried");
    }
}

#[test]
fn each_side_of_a_fade_is_a_recent_closed_cut_in_every_frame_of_a_flight() {
    for seed in 1..=3 {
        let (pool, mut rng) = (pool(2), Rng::with_seed(seed.into()));
        let land = || small(Hostile::with_delays(seed), [2, 1, 1][seed as usize - 1], 3);
        let mut rig = Rig::new(land().fade(FADE), &pool);
        rig.world.set_fade_step(Some(STEP));
        let (mut history, mut fading) = (History::default(), 0);
        let mut check = |rig: &Rig, rng: &mut Rng| {
            history.note(rig);
            sides(rig).iter().for_each(|side| history.assert_has(side, rig, rng));
            fading += usize::from(progress(rig).is_some());
        };
        let (mut viewer, mut velocity, mut focus) = (DVec3::ZERO, DVec3::ZERO, None);
        for frame in 0..700 {
            if frame % 25 == 0 {
                velocity = scatter(&mut rng, DVec3::new(3.0, 1.0, 3.0));
            }
            if frame % 13 == 0 && seed == 3 {
                let place = viewer + scatter(&mut rng, DVec3::new(200.0, 0.0, 200.0));
                focus = focus.xor(Some(rig.world.add_focus(place, 1).unwrap()));
            }
            if frame % 300 == 299 {
                viewer += scatter(&mut rng, DVec3::splat(400.0));
            }
            viewer += velocity;
            viewer.y = viewer.y.clamp(-20.0, 60.0);
            rig.update(viewer);
            check(&rig, &mut rng);
            std::thread::sleep(Duration::from_micros(500));
        }
        drop(focus);
        rig.run(viewer, |rig| {
            check(rig, &mut rng);
            rig.world.is_idle()
        });
        assert!(fading >= STEPS, "{fading} frames had a fade");

        let mut plain = Rig::new(land(), &pool);
        assert_same_picture(&rig.picture(), &plain.settle(rig.anchor_point()).picture());
        assert_eq!(rig.world.stats().mesh_bytes, plain.world.stats().mesh_bytes);
    }
}

#[test]
fn meshes_come_and_go_only_by_whole_fades_and_nothing_else_changes_in_between() {
    let pool = pool(2);
    let mut rig = settled(small(Hostile::new(), 1, 3), &pool, STEP);
    let nodes = |picture: &Picture| -> Cut {
        picture.iter().filter(|(_, (mesh, _))| has_faces(mesh)).map(|(&node, _)| node).collect()
    };
    let (mut before, mut fades) = ((None, sides(&rig).each_ref().map(nodes)), 0);
    let mut until_idle = |rig: &mut Rig| {
        rig.run(HOME, |rig| {
            let now = (progress(rig), sides(rig).each_ref().map(nodes));
            match before.0 {
                Some(then) if then < 0.875 => {
                    assert_eq!(now, (Some(then + 0.125), before.1.clone()))
                }
                _ => {
                    assert_eq!(now.1[0], before.1[1], "a fade starts from what was drawn");
                    assert!(now.0.map_or(now.1[0] == now.1[1], |progress| progress <= 0.125));
                    fades += usize::from(now.0.is_some());
                }
            }
            before = now;
            rig.world.is_idle()
        });
        assert_eq!(progress(rig), None);
    };
    let focus = rig.world.add_focus(DVec3::new(-150.0, 0.0, 170.0), 1).unwrap();
    until_idle(&mut rig);
    drop(focus);
    until_idle(&mut rig);
    assert!(fades >= 2);
}

/// Streams a focus in, with the first fade held at its start.
fn hold_a_fade(rig: &mut Rig, place: DVec3) -> Focus {
    let focus = rig.world.add_focus(place, 1).unwrap();
    let chunk = NodePos::containing(Level::FULL, place.as_ivec3());
    rig.run(HOME, |rig| {
        rig.world.stats().jobs_pending == 0 && rig.world.cut().any(|node| node == chunk)
    });
    assert_eq!(progress(rig), Some(0.0));
    focus
}

#[test]
fn edits_show_on_both_sides_while_time_stands_still_and_end_only_a_fade_that_they_touch() {
    let pool = pool(2);
    let land = small(Hostile::new(), 2, 3).block(Block::new("gold", [200, 170, 0]));
    let mut rig = settled(land, &pool, Duration::ZERO);
    let gold = rig.world.blocks().find("gold").unwrap();
    let show = |rig: &mut Rig, edit: Edit, at: IVec3, on: Level| {
        rig.world.edit(edit).unwrap();
        rig.run(HOME, |rig| {
            let [old, new] = sides(rig).map(|side| {
                let mesh = side.get(&NodePos::containing(on, at));
                mesh.is_some_and(|(mesh, _)| mesh.quads().iter().any(|quad| quad.block() == gold))
            });
            assert_eq!(old, new);
            new
        });
    };
    let far = DVec3::new(400.0, 20.0, 400.0);
    let focus = hold_a_fade(&mut rig, far);

    let near = IVec3::new(8, 110, 8);
    show(&mut rig, Edit::set(near, gold), near, Level::FULL);
    assert_eq!(progress(&rig), Some(0.0));

    // Into what fades in, and then into what replaces the chunks that fade out.
    let at = far.as_ivec3().with_y(28);
    show(&mut rig, Edit::set(at, gold), at, Level::FULL);
    rig.world.set_fade_step(Some(Duration::MAX));
    rig.settle(HOME).world.set_fade_step(Some(Duration::ZERO));
    drop(focus);
    let coarse = NodePos::containing(level(2), at.with_y(90));
    rig.run(HOME, |rig| rig.world.cut().any(|node| node == coarse));
    assert_eq!(progress(&rig), Some(0.0));
    show(&mut rig, Edit::sphere(at.with_y(90), 20, gold), at.with_y(90), level(2));
}

#[test]
fn edit_beside_a_fade_ends_it_since_the_old_seam_may_need_another_cap() {
    let pool = pool(2);
    let land = small(Hostile::new(), 2, 3).block(Block::new("gold", [200, 170, 0]));
    let mut rig = settled(land, &pool, Duration::ZERO);
    let (old, gold) = (rig.picture(), rig.world.blocks().find("gold").unwrap());
    let _focus = hold_a_fade(&mut rig, DVec3::new(400.0, 20.0, 400.0));
    let cut = Cut::from_iter(rig.world.cut());
    let leaving = old.keys().filter(|node| !cut.contains(node));
    let mut beside = leaving.flat_map(|node| Face::ALL.map(|face| node.neighbour(face)));
    let node =
        beside.find(|it| it.coords().y == 0 && old.contains_key(it) && cut.contains(it)).unwrap();
    let (size, was) = (node.level().node_size(), old[&node].0.clone());
    rig.world.edit(Edit::sphere(node.min_block() + size / 2, size as u32 / 4, gold)).unwrap();
    rig.run(HOME, |rig| sides(rig)[0].get(&node).is_some_and(|(mesh, _)| *mesh != was));
    assert_eq!(progress(&rig), None);
}

#[test]
fn what_is_drawn_catches_up_after_a_teleport_and_before_a_viewer_has_gone_the_radius() {
    let pool = pool(2);
    for (stride, updates) in [(4.0, 16), (1e5, 1)] {
        let mut rig = settled(small(Hostile::new(), 2, 3), &pool, Duration::ZERO);
        let old = rig.picture();
        let _focus = hold_a_fade(&mut rig, DVec3::new(400.0, 20.0, 400.0));
        let cut = Cut::from_iter(rig.world.cut());
        let lags =
            |rig: &Rig| sides(rig)[0].keys().any(|it| old.contains_key(it) && !cut.contains(it));
        for update in 1..=updates {
            assert!(update > 8 || lags(&rig));
            rig.update(HOME + DVec3::X * stride * f64::from(update % 2));
        }
        assert!(!lags(&rig));
    }
}

#[test]
fn meshes_that_fade_out_stay_within_the_mesh_budget() {
    let pool = pool(2);
    let land = || small(Hostile::new(), 1, 3);
    let [here, there] = [DVec3::new(-150.0, 0.0, 170.0), DVec3::new(400.0, 0.0, -150.0)];
    let most_held = |builder| {
        let (mut rig, mut most) = (settled(builder, &pool, Duration::MAX), 0);
        let focus = rig.world.add_focus(here, 1).unwrap();
        rig.settle(HOME).world.set_fade_step(Some(Duration::ZERO));
        let first = rig.world.stats().mesh_bytes;
        drop(focus);
        let _focus = rig.world.add_focus(there, 1).unwrap();
        let chunk = NodePos::containing(Level::FULL, there.as_ivec3());
        rig.run(HOME, |rig| {
            // The rig checks this figure against what it holds.
            most = most.max(rig.world.stats().mesh_bytes);
            rig.world.stats().over_mesh_budget
                || rig.world.stats().jobs_pending == 0 && rig.world.cut().any(|it| it == chunk)
        });
        (first, most)
    };
    let (first, unlimited) = most_held(land());
    let budget = (first + unlimited) / 2;
    assert!(unlimited > first + first / 8 && budget > 1 << 20, "{first} {unlimited}");
    assert!(most_held(land().mesh_budget(budget)).1 <= budget);
}

#[test]
fn world_that_does_not_ask_has_no_fade() {
    let pool = pool(2);
    let mut rig = Rig::new(small(Hostile::new(), 1, 2), &pool);
    rig.world.set_fade_step(Some(Duration::ZERO));
    for x in [0.0, 12.0, 24.0, 36.0, 48.0, 60.0, 72.0] {
        rig.run(HOME.with_x(x), |rig| {
            let changes = rig.world.changes();
            assert!(changes.shows().iter().all(|show| show.fade.is_none()));
            assert_eq!(changes.fade_progress(), None);
            rig.assert_tiled();
            rig.world.is_idle()
        });
    }
}
