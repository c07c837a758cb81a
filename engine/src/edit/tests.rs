//! What a world relies on, and the public interface does not show.

use std::array::from_fn;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use fastrand::Rng;
use glam::IVec3;

use super::{Edit, Editor, Op, Patch, Reach, Receipt, undo::EditorId};
use crate::model::{
    Area, Block, BlockId, Blocks, Bounds, EditId, Generator, Level, NodePos, Record, Survey,
    Volume,
    voxels::{Voxels, planes::NONE},
};

const CHUNK: NodePos = NodePos::new(Level::FULL, IVec3::ZERO);

/// Makes ops with no editor behind them, so they stay pending.
struct Ops {
    blocks: Blocks,
    editor_id: EditorId,
}

impl Ops {
    fn new() -> Self {
        let mut blocks = Blocks::new();
        (1..2000).for_each(|n| _ = blocks.add(Block::new(n.to_string(), [0; 3])).unwrap());
        Self { blocks, editor_id: EditorId::default() }
    }

    fn make(&self, edit: Edit) -> (Receipt, Op) {
        let mut op = Op::new(edit, &self.blocks, &self.editor_id).unwrap();
        (op.number(EditId::NONE), op)
    }

    fn apply(&self, edit: Edit, record: &mut Record) {
        self.apply_op(&self.make(edit).1, record);
    }

    fn apply_op(&self, op: &Op, record: &mut Record) {
        op.apply(CHUNK, record, &self.blocks).into_iter().for_each(|(after, _)| *record = after);
    }
}

fn air() -> Record {
    Record::chunk(Voxels::filled(BlockId::AIR).into(), Box::default())
}

fn random_point(rng: &mut Rng, range: std::ops::Range<i32>) -> IVec3 {
    IVec3::from_array(from_fn(|_| rng.i32(range.clone())))
}

fn block_at(record: &Record, at: IVec3) -> BlockId {
    record.voxels.get(at.x as usize, at.y as usize, at.z as usize)
}

#[test]
fn reads_through_pending_ops_and_undos_agree_with_applying_them() {
    let (maker, mut rng) = (Ops::new(), Rng::with_seed(1));
    let (mut ops, mut receipts) = (Vec::new(), Vec::<Receipt>::new());
    for n in 0..60 {
        let (a, b, block) =
            (random_point(&mut rng, -4..36), random_point(&mut rng, -4..36), BlockId::new(n % 5));
        let patch = Patch::from_fn(glam::UVec3::splat(20), |at| (at.x % 3 > 0).then_some(block));
        let edit = match rng.u8(..6) {
            0 => Edit::sphere(a, 11.5, block),
            1 => Edit::paste(a - 10, patch.unwrap()),
            2 => Edit::map(a, b, |at, old| BlockId::new((old.index() + at.y as u16 % 2) % 5)),
            3 | 4 if n > 0 => receipts[rng.usize(..receipts.len())].undo().unwrap(),
            _ => Edit::fill(a, b, block),
        };
        let (receipt, op) = maker.make(edit.undoable());
        receipts.push(receipt);
        ops.push(op);
    }
    let positions: Vec<_> = (0..400).map(|_| random_point(&mut rng, 0..32)).collect();
    let read = |ops: &[Op], record: Option<&Record>| -> Vec<_> {
        let before = |at| record.map(|record| block_at(record, at));
        positions.iter().map(|&at| Op::block_after(ops, at, before(at))).collect()
    };
    // The ops are applied one by one, and each time the rest are read through.
    let mut record = air();
    let (pending, unknown_start) = (read(&ops, Some(&record)), read(&ops, None));
    for (n, op) in ops.iter().enumerate() {
        maker.apply_op(op, &mut record);
        assert_eq!(read(&ops[n + 1..], Some(&record)), pending, "after op {n}");
    }
    assert!(
        unknown_start
            .iter()
            .zip(&pending)
            .all(|(unknown_start, known)| unknown_start.is_none() || unknown_start == known)
    );
    assert!(unknown_start.contains(&None) && unknown_start.iter().any(Option::is_some));
}

#[test]
fn op_that_fails_changes_nothing_on_the_frame_thread() {
    let maker = Ops::new();
    let functions: [fn(IVec3, BlockId) -> BlockId; 2] =
        [|_, _| panic!(), |_, _| BlockId::new(2000)];
    for function in functions {
        let (_, op) = maker.make(Edit::map(IVec3::ZERO, IVec3::ONE, function));
        assert!(op.is_light() && op.apply(CHUNK, &air(), &maker.blocks).is_none());
        assert_eq!(Op::block_after([&op], IVec3::ONE, Some(BlockId::AIR)), Some(BlockId::AIR));
    }
}

#[test]
fn palette_holds_only_the_blocks_that_are_left() {
    let (maker, mut record) = (Ops::new(), air());
    let shape =
        |record: &Record| (record.voxels.view().palette.len(), record.voxels.view().planes.len());
    for n in 1..2000 {
        maker.apply(Edit::set(IVec3::X * (n % 3), BlockId::new(n as u16)), &mut record);
    }
    assert_eq!(shape(&record), (4, 2));
    let many = |at: IVec3, _| BlockId::new((at.x * 32 + at.z) as u16);
    maker.apply(Edit::map(IVec3::ZERO, IVec3::new(31, 0, 31), many), &mut record);
    assert_eq!(shape(&record), (1024, 10));
    maker.apply(Edit::fill(IVec3::ZERO, IVec3::new(31, 5, 31), BlockId::AIR), &mut record);
    assert_eq!(record, air());
}

#[test]
fn reach_is_the_nodes_whose_padded_volume_has_a_changed_voxel() {
    let mut rng = Rng::with_seed(2);
    for count in (0..4).cycle().take(400) {
        let voxel = |_| random_point(&mut rng, 0..4).map(|n| [0, 1, 30, 31][n as usize]);
        let (voxels, mut changed): (Vec<_>, _) = ((0..count).map(voxel).collect(), NONE);
        voxels.iter().for_each(|at| changed[at.x as usize][at.z as usize] |= 1 << at.y);
        let sees = |offset: &IVec3| {
            voxels.iter().any(|&at| at == at.clamp(offset * 32 - 1, offset * 32 + 32))
        };
        assert!(Reach::of(&changed).offsets().eq(Reach::ALL.offsets().filter(sees)), "{voxels:?}");
    }
    assert_eq!(Reach::ALL.offsets().map(|offset| offset.length_squared()).sum::<i32>(), 54);
}

#[test]
fn overlay_writes_exactly_the_part_of_a_node_that_is_in_the_volume() {
    let maker = Ops::new();
    for (offset, palette_size) in
        Reach::ALL.offsets().chain([IVec3::X * 2]).zip([1, 5, 700].into_iter().cycle())
    {
        let over = move |at: IVec3, _| {
            BlockId::new(3 + (at.dot(IVec3::new(1, 33, 71)) % palette_size) as u16)
        };
        let under = |at: IVec3| BlockId::new(at.element_sum().rem_euclid(4) as u16);
        let (mut record, mut volume) = (air(), Volume::padded(CHUNK.offset(offset)));
        maker.apply(Edit::map(IVec3::ZERO, IVec3::splat(31), over), &mut record);
        volume.fill_with(under);
        volume.overlay(CHUNK, &record.voxels);
        for n in 0..34 * 34 * 34 {
            let [x, y, z] = [n % 34, n / 34 % 34, n / 34 / 34];
            let at = volume.min() + IVec3::new(x as i32, y as i32, z as i32);
            let expected = if at >> 5 == IVec3::ZERO { over(at, BlockId::AIR) } else { under(at) };
            assert_eq!(volume.get(x, y, z), expected, "{at}");
        }
    }
}

struct Void;

impl Generator for Void {
    fn blocks(&self) -> Blocks {
        Blocks::new()
    }

    fn survey(&self, _: Area) -> Box<dyn Survey> {
        Box::new(Self)
    }
}

impl Survey for Void {
    fn bounds(&self, _: Area) -> Bounds {
        Bounds::EMPTY
    }

    fn fill(&self, _: &mut Volume) {}
}

#[test]
fn commit_can_be_taken_once_the_listener_is_called_and_only_up_to_the_version_asked_for() {
    let pool = farvox_jobs::Pool::builder().workers(1).build().unwrap();
    let spawner = farvox_jobs::Spawner::clone(&pool);
    let editor = Editor::start(Arc::new(Void), Ops::new().blocks, None, spawner, true).unwrap();
    let (commits, (sender, calls)) = (editor.commits(), mpsc::channel());
    commits.archive().on_change(move || _ = sender.send(()));
    for x in 0..2 {
        editor.submit(Edit::set(IVec3::X * x, BlockId::new(1))).unwrap();
        calls.recv_timeout(Duration::from_secs(60)).unwrap();
    }
    assert_eq!(commits.archive().view().version(), EditId(2));
    let taken = [0, 1, 1, 9, 9].map(|up_to| commits.take(EditId(up_to)).map(|it| it.version.0));
    assert_eq!(taken, [None, Some(1), None, Some(2), None]);
}
