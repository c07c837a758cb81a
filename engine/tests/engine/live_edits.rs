//! Edits in a world that is streaming: what is read, and what is drawn when.

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
        mpsc,
    },
    time::Duration,
};

use farvox::{
    BlockId, Edit, Error, Event, Fault, Level, NodePos, Patch,
    glam::{DVec3, IVec3, UVec3, ivec3},
};
use farvox_jobs::Priority;
use fastrand::Rng;

use crate::{
    disk::Disk,
    naive,
    rays::Ray,
    rig::{Picture, Rig, assert_same_picture, level, pool, scatter, small, wait_until},
    scenes::{self, AIR, Call, GLASS, GRASS, Hostile, STONE, WATER, hostile_voxel},
    viewers::track,
};

const HOME: DVec3 = DVec3::splat(16.0);

/// The blocks that edits have written, one by one.
#[derive(Default)]
pub struct Model(HashMap<IVec3, BlockId>);

impl Model {
    pub const WAYS: u8 = 5;

    pub fn block(&self, at: IVec3) -> BlockId {
        self.0.get(&at).copied().unwrap_or_else(|| hostile_voxel(Level::FULL, at))
    }

    pub fn written(&self) -> impl Iterator<Item = (IVec3, BlockId)> {
        self.0.iter().map(|(&at, &block)| (at, block))
    }

    /// Writes in one of the ways there are, up to `reach` from `centre`, and returns that edit.
    pub fn write(&mut self, way: u8, centre: IVec3, reach: i32, block: BlockId) -> Edit {
        let (reach, side) = if way == 0 { (0, 1) } else { (reach, 2 * reach + 1) };
        let cell = move |at: UVec3| (!at.element_sum().is_multiple_of(3)).then_some(block);
        let swap = move |old| if old == block { AIR } else { block };
        for n in 0..side.pow(3) {
            let local = ivec3(n / side / side, n / side % side, n % side);
            let at = centre - reach + local;
            let new = match way {
                0 | 1 => Some(block),
                2 => (at.distance_squared(centre) <= reach * reach).then_some(block),
                3 => cell(local.as_uvec3()),
                _ => Some(swap(self.block(at))),
            };
            self.0.extend(new.map(|new| (at, new)));
        }
        let (min, max) = (centre - reach, centre + reach);
        match way {
            0 => Edit::set(centre, block),
            1 => Edit::fill(min, max, block),
            2 => Edit::sphere(centre, reach, block),
            3 => Edit::paste(min, Patch::from_fn(UVec3::splat(side as u32), cell).unwrap()),
            _ => Edit::map(min, max, move |_, old| swap(old)),
        }
    }
}

/// Fails if a ray from the sky meets the back of a face before the front of one.
fn assert_no_crack(rig: &Rig, rng: &mut Rng, targets: &[IVec3]) {
    let (Some(space), picture) = (rig.world.covered_box(), rig.picture()) else { return };
    for &target in targets {
        let to = target.as_dvec3() + scatter(rng, DVec3::splat(6.0));
        let from = to.with_y(110.0) + scatter(rng, DVec3::new(60.0, 1.0, 60.0));
        let ray = Ray { from, along: (to - from).normalize() };
        if let Some(back) = ray.hit_side(&picture, space, false).filter(|_| space.contains(from)) {
            let front = ray.hit_quads(&picture, space);
            assert!(front.is_some_and(|front| front <= back + 1e-6), "{ray:?} finds a crack");
        }
    }
}

#[test]
fn editing_in_every_frame_with_a_slow_mesher_ends_in_the_meshes_of_a_fresh_load() {
    for seed in 0..3 {
        let (pool, disk, mut rng) =
            (pool(1 + seed as usize), Disk::default(), Rng::with_seed(seed));
        let builder = || small(Hostile::with_delays(seed as u32), 1, 1).save(disk.save());
        let budget = Duration::from_micros(40 * seed);
        let mut rig = Rig::new(builder().update_budget(budget).events(true), &pool);
        let (mut model, mut recent, mut viewer) = (Model::default(), Vec::new(), HOME);
        let (mut reads, mut loaded) = (0, HashSet::new());
        for frame in 0..250 {
            viewer.x = 16.0 + 70.0 * (f64::from(frame) / 25.0).sin();
            // Half of the edits are at the corner of a chunk, and some are too heavy to preview.
            let centre = scatter(&mut rng, DVec3::new(110.0, 30.0, 70.0)).as_ivec3();
            let centre = if rng.bool() { (centre & !31) - i32::from(rng.bool()) } else { centre };
            let reach = if frame % 16 == 0 { 14 } else { rng.i32(..4).rem_euclid(4) };
            let block = [AIR, AIR, STONE, GRASS, WATER, GLASS][rng.usize(..6)];
            rig.world.edit(model.write(rng.u8(..Model::WAYS), centre, reach, block)).unwrap();
            recent.insert(0, centre);
            recent.truncate(8);
            for at in recent.iter().map(|&at| at + rng.i32(-2..3)) {
                reads += usize::from(rig.world.block(at).is_ok());
                assert!(rig.world.block(at).is_err() || rig.world.block(at) == Ok(model.block(at)));
            }
            if frame % 3 == 0 {
                let nap =
                    |_: &farvox_jobs::Context<'_>| std::thread::sleep(Duration::from_millis(3));
                drop(pool.job("nap").priority(Priority::Highest).spawn(nap).unwrap());
            }
            rig.update(viewer);
            rig.assert_tiled();
            assert_no_crack(&rig, &mut rng, &recent);
            track(&mut loaded, rig.world.take_events());
            std::thread::sleep(Duration::from_micros(1500));
        }
        let picture = rig.settle(HOME).picture();
        let (home, bytes) = (rig.anchor_point(), rig.world.stats().mesh_bytes);
        assert!(reads > 300, "only {reads} reads were of loaded chunks");
        assert_eq!((rig.world.flush(), rig.world.take_faults()), (Ok(()), vec![]));
        drop(rig);

        let mut fresh = Rig::new(builder(), &pool);
        assert_same_picture(&picture, &fresh.settle(home).picture());
        assert_eq!(fresh.world.stats().mesh_bytes, bytes);
        let near =
            |node: &NodePos| node.level() == Level::FULL && node.coords().length_squared() < 3;
        for (node, (mesh, _)) in picture.iter().filter(|(node, _)| near(node) && seed == 0) {
            let block_at = |local| model.block(node.min_block() + local);
            let expected = naive::faces(Level::FULL, &scenes::blocks(6), block_at);
            naive::assert_same(&naive::unmerge(mesh), &expected, &node.to_string());
        }
    }
}

/// The drawn nodes whose meshes differ.
fn differences(a: &Picture, b: &Picture) -> HashSet<NodePos> {
    let mesh = |picture: &Picture, node| picture.get(node).map(|drawn| drawn.0.clone());
    a.keys().chain(b.keys()).filter(|&node| mesh(a, node) != mesh(b, node)).copied().collect()
}

#[test]
fn the_meshes_of_one_edit_appear_in_one_update_on_every_level_and_its_undo_restores_them() {
    let pool = pool(2);
    let builder = small(Hostile::with_delays(3), 1, 3).update_budget(Duration::ZERO);
    let mut rig = Rig::new(builder.upload_budget(1), &pool);
    let before = rig.settle(HOME).picture();
    let trench = Edit::fill(ivec3(-20, -40, -20), ivec3(400, 60, 20), AIR);
    for (edit, levels) in [(Edit::sphere(IVec3::ZERO, 9, GRASS), 1), (trench, 4)] {
        let receipt = rig.world.edit(edit.undoable()).unwrap();
        rig.run(HOME, |rig| !differences(&before, &rig.picture()).is_empty());
        let first = rig.picture();
        assert_same_picture(&first, &rig.settle(HOME).picture());
        let changed = differences(&before, &first);
        assert!(changed.len() >= 8);
        assert_eq!(HashSet::<_>::from_iter(changed.iter().map(|node| node.level())).len(), levels);

        rig.world.edit(receipt.undo().unwrap()).unwrap();
        assert_same_picture(&rig.settle(HOME).picture(), &before);
    }
}

#[test]
fn an_edit_near_the_viewer_is_drawn_by_the_second_update_however_much_streaming_is_queued() {
    // Once `slow` is set, the one worker takes a streaming job only with a permit.
    let (permit, permits) = mpsc::channel::<()>();
    let (slow, calls) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicUsize::new(0)));
    let hook = (slow.clone(), calls.clone(), Mutex::new(permits));
    let land = Hostile::with_hook(move |call| {
        if matches!(call, Call::Fill(node) if node.coords().x >= 3) && hook.0.load(SeqCst) {
            hook.1.fetch_add(1, SeqCst);
            _ = hook.2.lock().unwrap().recv();
        }
    });
    let pool = pool(1);
    let mut rig = Rig::new(small(land, 4, 1).update_budget(Duration::ZERO), &pool);
    rig.settle(HOME);
    slow.store(true, SeqCst);
    let ahead = HOME + DVec3::X * 64.0;
    rig.run(ahead, |rig| calls.load(SeqCst) == 1 && rig.world.stats().jobs_pending > 40);
    for round in 1..4 {
        let before = rig.picture();
        rig.world.edit(Edit::sphere(IVec3::ZERO, 3, [STONE, GLASS][round % 2])).unwrap();
        rig.update(ahead);
        permit.send(()).unwrap();
        wait_until("the worker is back to streaming", || calls.load(SeqCst) > round);
        rig.update(ahead);
        let changed = differences(&before, &rig.picture());
        let corners = (0..8).map(|n| NodePos::new(Level::FULL, -ivec3(n & 1, n >> 1 & 1, n >> 2)));
        assert!(corners.into_iter().all(|chunk| changed.contains(&chunk)), "{changed:?}");
    }
    drop(permit);
}

#[test]
fn a_chunk_that_is_edited_while_it_is_generated_keeps_the_edit() {
    for way in 0..Model::WAYS {
        let (release, gate) = mpsc::channel::<()>();
        let (gate, held) = (Mutex::new(gate), Arc::new(AtomicBool::new(false)));
        let holder = held.clone();
        let land = Hostile::with_hook(move |call| {
            if call == Call::Fill(NodePos::default()) && !holder.swap(true, SeqCst) {
                _ = gate.lock().unwrap().recv();
            }
        });
        let (pool, mut model) = (pool(2), Model::default());
        let mut rig = Rig::new(small(land, 1, 0), &pool);
        rig.run(HOME, |_| held.load(SeqCst));
        let receipt = rig.world.edit(model.write(way, IVec3::splat(5), 3, GLASS)).unwrap();
        // The generated voxels land now before the commit, now after it.
        if way % 2 == 0 {
            rig.run(HOME, |rig| {
                receipt.outcome().is_some() && rig.world.block(IVec3::ZERO).is_ok()
            });
        }
        drop(release);
        rig.settle(HOME);
        assert!(model.written().all(|(at, block)| rig.world.block(at) == Ok(block)), "way {way}");
        let expected = naive::faces(Level::FULL, &scenes::blocks(6), |at| model.block(at));
        let mesh = &rig.picture()[&NodePos::default()].0;
        naive::assert_same(&naive::unmerge(mesh), &expected, "the edited chunk");
    }
}

#[test]
fn a_click_beside_a_chunk_that_cannot_be_meshed_yet_is_drawn() {
    let (release, gate) = mpsc::channel::<()>();
    let (gate, stuck) = (Mutex::new(gate), NodePos::new(Level::FULL, ivec3(2, 0, 0)));
    let land = Hostile::with_hook(move |call| {
        _ = (call == Call::Fill(stuck)).then(|| gate.lock().unwrap().recv());
    });
    let pool = pool(2);
    let mut rig = Rig::new(small(land, 1, 0), &pool);
    let mesh = |rig: &Rig| rig.picture().remove(&NodePos::default()).map(|drawn| drawn.0);
    rig.run(HOME, |rig| mesh(rig).is_some());
    for block in [GLASS, STONE] {
        let before = mesh(&rig);
        rig.world.edit(Edit::fill(ivec3(31, 0, 5), ivec3(31, 30, 5), block)).unwrap();
        rig.run(HOME, |rig| mesh(rig) != before);
    }
    drop(release);
}

#[test]
fn streaming_goes_on_while_every_frame_commits_more_than_its_budget_can_take_in() {
    let pool = pool(1);
    let mut rig = Rig::new(small(Hostile::new(), 1, 1).update_budget(Duration::ZERO), &pool);
    for frame in 0.. {
        assert!(frame < 2_000, "the view does not load");
        let corner = ivec3(5_000, 500 + frame, 0);
        let edit = Edit::fill(corner, corner + IVec3::X * 32 * 60, GLASS);
        rig.world.edit(edit).unwrap().wait().unwrap();
        rig.update(HOME);
        if rig.world.has_horizon() {
            break;
        }
    }
}

#[test]
fn a_write_far_away_is_read_at_once_and_the_blocks_around_it_are_not_loaded() {
    let pool = pool(1);
    let mut rig = Rig::new(small(Hostile::new(), 1, 0), &pool);
    let far = ivec3(-70_000, 3, 1 << 29);
    rig.settle(HOME).world.edit(Edit::set(far, GLASS)).unwrap();
    assert_eq!(rig.world.block(far), Ok(GLASS));
    assert!(rig.world.block(far + 1).is_err() && rig.world.block(IVec3::MAX).is_err());
    assert_eq!(rig.settle(far.as_dvec3()).world.block(far), Ok(GLASS));
}

#[test]
fn a_snapshot_has_the_blocks_and_data_so_far_and_each_change_is_an_event() {
    let (pool, chunk) = (pool(1), NodePos::default());
    let mut rig = Rig::new(small(Hostile::new(), 1, 0).events(true), &pool);
    assert_eq!(rig.settle(HOME).world.take_events().len(), 7 * 7 * 7);
    let old = rig.world.chunk(chunk).unwrap();
    rig.world.edit(Edit::chunk_bytes(chunk, *b"chest")).unwrap();
    rig.world.edit(Edit::fill(IVec3::ZERO, ivec3(31, 31, 4000), GLASS)).unwrap();
    let new = rig.world.chunk(chunk).unwrap();
    assert_eq!((new.bytes(), new.uniform()), (&b"chest"[..], Some(GLASS)));
    assert_eq!(old.block(UVec3::ONE), hostile_voxel(Level::FULL, IVec3::ONE));
    assert!(
        old.bytes().is_empty() && rig.world.chunk(NodePos::new(level(0), IVec3::Z * 4)).is_err()
    );
    let changed = (0..4).map(|z| Event::Changed(NodePos::new(Level::FULL, IVec3::Z * z)));
    let events = rig.settle(HOME).world.take_events();
    assert_eq!(HashSet::<_>::from_iter(events), changed.collect());
}

#[test]
fn an_edit_that_fails_after_it_was_previewed_is_taken_off_the_screen() {
    let pool = pool(2);
    let mut rig = Rig::new(small(Hostile::new(), 1, 1), &pool);
    let before = rig.settle(HOME).picture();
    let frame_thread = std::thread::current().id();
    let (go, wait) = mpsc::channel::<()>();
    let wait = Mutex::new(wait);
    let edit = Edit::map(IVec3::splat(-4), IVec3::splat(4), move |_, _| {
        if std::thread::current().id() != frame_thread {
            _ = wait.lock().map(|wait| wait.recv());
            std::panic::resume_unwind(Box::new("second thoughts"));
        }
        GLASS
    });
    rig.world.edit(edit).unwrap();
    assert_eq!(rig.world.block(IVec3::ZERO), Ok(GLASS));
    rig.update(HOME);
    drop(go);
    assert_same_picture(&rig.settle(HOME).picture(), &before);
    assert_eq!(rig.world.block(IVec3::ZERO), Ok(hostile_voxel(Level::FULL, IVec3::ZERO)));
    assert!(matches!(rig.world.take_faults()[..], [Fault::Error(Error::Panicked { .. })]));
}
