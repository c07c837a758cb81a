//! The climb: finds what a level's changes make stale on the next one, and derives that again.

use std::sync::{Arc, Mutex};

use glam::{IVec2, IVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::{Reach, footprint::order};
use crate::{
    lod::{Around, Child, Downsample, HALF, RING, Rect, Sources},
    model::{
        Error, Fraction, NODE_SIZE, NodePos, Place, Record, lock,
        voxels::{
            Canvas, SIZE,
            planes::{ALL, NONE},
        },
    },
};

/// What is stored for a node.
#[derive(Clone, Default)]
pub(super) enum NodeContent {
    #[default]
    Generated,
    Edited(Arc<Record>),
    Damaged,
}

impl NodeContent {
    /// Fails if the read did for any reason but damage, since the record may then be intact.
    pub fn new(read: &Result<Option<Arc<Record>>, Error>) -> Result<Self, Error> {
        match read {
            Ok(None) => Ok(Self::Generated),
            Ok(Some(record)) => Ok(Self::Edited(record.clone())),
            Err(error) if error.is_damage() => Ok(Self::Damaged),
            Err(error) => Err(error.clone()),
        }
    }

    pub fn edited(&self) -> Option<&Arc<Record>> {
        if let Self::Edited(record) = self { Some(record) } else { None }
    }
}

/// The part of a coarse node that has to be derived again.
#[derive(Clone, Copy)]
pub(super) struct Stale {
    pub node: NodePos,
    columns: Rect,
    /// Its lower half and its upper half.
    halves: [bool; 2],
}

impl Stale {
    pub fn whole(node: NodePos) -> Self {
        Self { node, columns: Rect::NODE, halves: [true; 2] }
    }

    /// What depends on the `changes`, which are nodes and their changed columns. It is in order.
    pub fn above(changes: impl IntoIterator<Item = (NodePos, Rect)>) -> Vec<Self> {
        let mut all = FxHashMap::<NodePos, Self>::default();
        for (child, changed) in changes {
            let half = child.coords() & 1;
            let columns = changed.coarser(1).moved(half.xz() * HALF as i32).grown(RING);
            for cell in columns.coarser(SIZE.ilog2() as i32).cells() {
                let columns = columns.moved(-cell * NODE_SIZE).within(Rect::NODE);
                // The octants below and above depend on the child too, and one is another parent's.
                let step = 2 * half.y - 1;
                for (y, halves) in [(0, [true; 2]), (step, [step > 0, step < 0])] {
                    let node = child.parent().offset(IVec3::new(cell.x, y, cell.y));
                    let stale = all.entry(node).or_insert(Self { node, columns, halves });
                    stale.columns = stale.columns.union(columns);
                    stale.halves = [0, 1].map(|n| stale.halves[n] || halves[n]);
                }
            }
        }
        let mut all: Vec<_> = all.into_values().collect();
        all.sort_unstable_by_key(|stale| order(stale.node));
        all
    }
}

/// A node of the level below, which is taken for the generated one if it is damaged.
struct Member {
    child: Child,
    is_damaged: bool,
}

/// By x, z and y: a node's eight children, from index 1, and the nodes around them.
type Members = [[[Option<Arc<Member>>; 4]; 4]; 4];

/// A stale node with all that is needed to derive it without reading the disk.
pub(super) struct Family {
    pub node: NodePos,
    pub old: NodeContent,
    /// The octants to derive, each with its columns.
    octants: Vec<(IVec3, Rect)>,
    /// The derivation takes them, so that each is freed as soon as no family needs it.
    members: Mutex<Box<Members>>,
}

/// A node's new state, which differs from what is stored.
pub(super) struct NodeUpdate {
    pub node: NodePos,
    /// `None` if it is as generated.
    pub record: Option<Arc<Record>>,
    /// Empty if only fractions changed.
    pub reach: Reach,
    pub columns: Rect,
}

/// What becomes of an octant that depends on a damaged node besides its own child.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BesideDamage {
    Derive,
    Keep,
}

/// Reads the families of the `stale` nodes, leaving out those that are and stay as generated.
pub(super) fn gather(
    stale: &[Stale],
    beside_damage: BesideDamage,
    mut read: impl FnMut(NodePos) -> Result<NodeContent, Error>,
) -> Result<Vec<Family>, Error> {
    let (mut known, mut families) = (FxHashMap::<NodePos, Arc<Member>>::default(), Vec::new());
    for &stale in stale {
        let old = read(stale.node)?;
        let stale = if let NodeContent::Damaged = old { Stale::whole(stale.node) } else { stale };
        let member = |node| {
            if let Some(member) = known.get(&node) {
                return Ok(member.clone());
            }
            let content = read(node)?;
            let child = Child::new(node, content.edited().cloned());
            let member =
                Arc::new(Member { child, is_damaged: matches!(content, NodeContent::Damaged) });
            known.insert(node, member.clone());
            Ok(member)
        };
        families.extend(Family::gather(stale, old, beside_damage, member)?);
    }
    Ok(families)
}

/// The three members around height `y` of the octants, in the stack at `cell`.
fn stack(members: &Members, cell: IVec2, y: i32) -> Option<[&Member; 3]> {
    let stack = &members[cell.x as usize][cell.y as usize][y as usize..];
    Some([stack[0].as_ref()?, stack[1].as_ref()?, stack[2].as_ref()?])
}

impl Family {
    fn gather(
        Stale { node, columns, halves }: Stale,
        old: NodeContent,
        beside_damage: BesideDamage,
        mut member: impl FnMut(NodePos) -> Result<Arc<Member>, Error>,
    ) -> Result<Option<Self>, Error> {
        let (mut members, mut octants) = (Box::<Members>::default(), Vec::new());
        let first = node.children()[0].offset(IVec3::NEG_ONE);
        // Reads a stack, and says which of its members are edited and which are damaged.
        let mut read = |cell: IVec2, y: i32| {
            let mut found = [(false, false); 3];
            for (y, found) in (y..).zip(&mut found) {
                let member = match &mut members[cell.x as usize][cell.y as usize][y as usize] {
                    Some(member) => member,
                    slot => slot.insert(member(first.offset(IVec3::new(cell.x, y, cell.y)))?),
                };
                *found = (member.child.is_edited(), member.is_damaged);
            }
            Ok::<_, Error>(found)
        };
        for cell in columns.coarser(HALF.ilog2() as i32).cells() {
            let columns = columns.moved(-cell * HALF as i32).within(Rect::square(HALF));
            for y in (0..2).filter(|&y| halves[y as usize]) {
                let own = read(cell + 1, y)?;
                let is_edited = own.iter().any(|found| found.0);
                let mut is_beside_damage = own[0].1 || own[2].1;
                for beside in Around::stacks_under(columns).cells().filter(|_| is_edited) {
                    is_beside_damage |= read(cell + beside, y)?.iter().any(|found| found.1);
                }
                let is_kept = own[1].1 || is_beside_damage && beside_damage == BesideDamage::Keep;
                if !is_kept && (is_edited || old.edited().is_some()) {
                    octants.push((IVec3::new(cell.x, y, cell.y), columns));
                }
            }
        }
        let is_needed = !octants.is_empty() || matches!(old, NodeContent::Damaged);
        Ok(is_needed.then(|| Self { node, old, octants, members: members.into() }))
    }

    /// Downsamples the node, once. Returns `None` if the result is what is stored. The part over a
    /// damaged child stays as it is. It panics if the generator does.
    pub fn derive(&self, sources: Sources<'_>) -> Option<NodeUpdate> {
        let (members, mut new) =
            (std::mem::take(&mut *lock(&self.members)), Downsample::new(self.node, sources));
        for &(octant, columns) in &self.octants {
            let stack = |x, z| stack(&members, octant.xz() + IVec2::new(x, z), octant.y);
            let stacks =
                [0, 1, 2].map(|x| [0, 1, 2].map(|z| Some(stack(x, z)?.map(|it| &it.child))));
            new.add(&Around(stacks), columns);
        }
        let old = self.old.edited();
        if let Some(old) = old {
            self.keep_the_rest(old, &mut new);
        }
        let (canvas, fractions) = new.finish();

        // No two writes overlap, so what they have changed is what differs from the generated node.
        let is_edited =
            !fractions.is_empty() || canvas.as_ref().is_some_and(|it| *it.changed() != NONE);
        let canvas =
            || canvas.unwrap_or_else(|| Canvas::new((sources.generated)(self.node).view()));
        if !is_edited && matches!(self.old, NodeContent::Generated) {
            return None;
        }
        let canvas = canvas();
        let changed = match &self.old {
            NodeContent::Generated => *canvas.changed(),
            NodeContent::Edited(old) => Canvas::difference(canvas.view(), old.voxels.view()),
            NodeContent::Damaged => ALL,
        };
        let old_fractions = old.map_or(&[][..], |old| &old.fractions);
        let columns = Rect::around(&changed).union(unlike_columns(old_fractions, &fractions));
        // A record that equals the generated node is surplus, though removing it changes nothing.
        if columns.is_empty() && is_edited {
            return None;
        }
        let record = is_edited.then(|| {
            let (voxels, data) = (canvas.pack().into(), Box::default());
            Arc::new(Record { voxels, fractions: fractions.into(), data })
        });
        Some(NodeUpdate { node: self.node, record, reach: Reach::of(&changed), columns })
    }

    /// Copies from `old` what was not derived again.
    fn keep_the_rest(&self, old: &Record, new: &mut Downsample<'_>) {
        let mut kept = ALL;
        for &(octant, columns) in &self.octants {
            columns
                .moved(octant.xz() * HALF as i32)
                .clear(&mut kept, 0xffff << (octant.y * HALF as i32));
        }
        if kept != NONE {
            new.canvas().copy(old.voxels.view(), &kept, 0..SIZE);
        }
        new.fractions.extend(old.fractions.iter().filter(|(place, _)| {
            let [x, y, z] = place.coords();
            kept[x][z] >> y & 1 == 1
        }));
    }
}

/// The columns in which two lists of fractions differ.
fn unlike_columns<'a>(mut old: &'a [(Place, Fraction)], mut new: &'a [(Place, Fraction)]) -> Rect {
    let mut columns = Rect::EMPTY;
    loop {
        let same = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        (old, new) = (&old[same..], &new[same..]);
        let firsts = [old.first(), new.first()].into_iter().flatten();
        let Some(place) = firsts.map(|entry| entry.0).min() else { return columns };
        for list in [&mut old, &mut new] {
            *list = &list[usize::from(list.first().is_some_and(|entry| entry.0 == place))..];
        }
        let [x, _, z] = place.coords();
        columns = columns.union(Rect::column(x, z));
    }
}
