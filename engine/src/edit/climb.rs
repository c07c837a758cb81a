//! The climb: reads what a stale coarse node depends on, and derives it again.

use std::{
    ops::Range,
    sync::{Arc, Mutex},
};

use glam::{IVec3, USizeVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::{
    Reach,
    stale::{Change, Stale},
};
use crate::{
    lod::{Around, Child, Downsample, HALF, Rect, Sources, add_glows, margin, merge_glows},
    model::{
        Cache, Error, Fraction, Glow, NodePos, Place, Record, lock,
        voxels::{
            Canvas, Plane, SIZE, Voxels,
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
            Ok(Some(record)) if record.is_unedited => Ok(Self::Generated),
            Ok(Some(record)) => Ok(Self::Edited(record.clone())),
            Err(error) if error.is_damage() => Ok(Self::Damaged),
            Err(error) => Err(error.clone()),
        }
    }

    pub fn edited(&self) -> Option<&Arc<Record>> {
        if let Self::Edited(record) = self { Some(record) } else { None }
    }
}

/// A node of the level below, which is taken for the generated one if it is damaged.
struct Member {
    child: Child,
    is_damaged: bool,
}

/// The members of the last small edits, with what has been worked out about them.
pub(super) struct RecentMembers(Cache<NodePos, Arc<Member>>);

impl RecentMembers {
    /// More stale nodes than this on a level would only flush it.
    pub const MOST_STALE: usize = 8;
    /// About what a member with a surface takes.
    const BYTES_EACH: usize = 32 << 10;
}

impl Default for RecentMembers {
    fn default() -> Self {
        Self(Cache::new(16 << 20))
    }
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
    pub change: Change,
    /// `None` if it is as generated.
    pub record: Option<Arc<Record>>,
    /// Empty if only fractions changed.
    pub reach: Reach,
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
    mut recent: Option<&mut RecentMembers>,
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
            let is_damaged = matches!(content, NodeContent::Damaged);
            let is_current = |member: &&Arc<Member>| {
                member.is_damaged == is_damaged
                    && member.child.record().map(Arc::as_ptr) == content.edited().map(Arc::as_ptr)
            };
            let found =
                recent.as_mut().and_then(|recent| recent.0.get(node).filter(is_current).cloned());
            let member = found.unwrap_or_else(|| {
                let member = Arc::new(Member {
                    child: Child::new(node, content.edited().cloned()),
                    is_damaged,
                });
                recent
                    .iter_mut()
                    .for_each(|it| it.0.insert(node, member.clone(), RecentMembers::BYTES_EACH));
                member
            });
            known.insert(node, member.clone());
            Ok(member)
        };
        families.extend(Family::gather(stale, old, beside_damage, member)?);
    }
    Ok(families)
}

/// The child under `octant` and those around it.
fn around(members: &Members, octant: IVec3) -> Around<'_> {
    let member = |by: [usize; 3]| {
        let [x, y, z] = (octant.as_usizevec3() + USizeVec3::from(by)).to_array();
        &members[x][z][y].as_ref().expect("an octant's members are read with it").child
    };
    Around([0, 1, 2].map(|x| [0, 1, 2].map(|z| [0, 1, 2].map(|y| member([x, y, z])))))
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
        for cell in columns.coarser(HALF.ilog2() as i32).cells() {
            let columns = columns.moved(-cell * HALF as i32).within(Rect::square(HALF));
            for octant in
                (0..2).filter(|&y| halves[y as usize]).map(|y| IVec3::new(cell.x, y, cell.y))
            {
                let (mut is_edited, mut is_kept) = (old.edited().is_some(), false);
                for by in (0..27).map(|n| IVec3::new(n / 9, n % 3, n / 3 % 3)) {
                    let at = (octant + by).as_usizevec3();
                    let member = match &mut members[at.x][at.z][at.y] {
                        Some(member) => member,
                        slot => slot.insert(member(first.offset(octant + by))?),
                    };
                    is_edited |= member.child.is_edited();
                    is_kept |= member.is_damaged
                        && (by == IVec3::ONE || beside_damage == BesideDamage::Keep);
                }
                octants.extend((is_edited && !is_kept).then_some((octant, columns)));
            }
        }
        let is_needed = !octants.is_empty() || matches!(old, NodeContent::Damaged);
        Ok(is_needed.then(|| Self { node, old, octants, members: members.into() }))
    }

    /// A measure of the work to derive it: the columns of its stale octants.
    pub fn columns(&self) -> usize {
        self.octants.iter().map(|(_, it)| (it.max - it.min).element_product() as usize).sum()
    }

    /// Downsamples the node, once. Returns `None` if the result is what is stored. The part over a
    /// damaged child stays as it is. It panics if the generator does.
    pub fn derive(&self, sources: Sources<'_>) -> Option<NodeUpdate> {
        let (old, generated) = (self.old.edited(), || (sources.generated)(self.node));
        let (canvas, kept) = old.map(|old| self.start_from(old, &generated())).unzip();
        let Kept { fractions: mut kept_fractions, mut glows } = kept.unwrap_or_default();
        let mut new = Downsample::new(self.node, sources, canvas);
        let members = std::mem::take(&mut *lock(&self.members));
        for &(octant, columns) in &self.octants {
            let around = around(&members, octant);
            new.add(&around, columns);
            add_glows(&around, columns, sources, &mut glows);
        }
        merge_glows(&mut glows);
        let (canvas, fractions) = match (new.finish(), &self.old) {
            ((None, new), NodeContent::Generated) if new.is_empty() && glows.is_empty() => {
                return None;
            }
            ((canvas, mut new), _) => {
                new.append(&mut kept_fractions);
                new.sort_by_key(|entry| entry.0);
                (canvas.unwrap_or_else(|| Canvas::new(generated().view()).into()), new)
            }
        };
        let changed = match &self.old {
            // No two writes overlap, so what they have changed is what differs from the generated node.
            NodeContent::Generated => *canvas.changed(),
            NodeContent::Edited(old) => canvas.difference_from(old.voxels.view()),
            NodeContent::Damaged => ALL,
        };
        let is_edited = !(fractions.is_empty() && glows.is_empty())
            || match old {
                Some(_) => Canvas::difference(canvas.view(), generated().view()) != NONE,
                None => *canvas.changed() != NONE,
            };
        let (old_fractions, old_glows) =
            old.map(|old| (&*old.fractions, &*old.glows)).unwrap_or_default();
        let changed_columns = Rect::around(&changed);
        let (mut columns, mut redrawn) = (changed_columns, changed);
        let mut note = |[x, _, z]: [usize; 3]| columns = columns.union(Rect::column(x, z));
        for_each_unlike(old_fractions, &fractions, |entry| entry.0, &mut note);
        for_each_unlike(
            old_glows,
            &glows,
            |glow| glow.place,
            |at| {
                note(at);
                mark_shone_on(&mut redrawn, Rect::column(at[0], at[2]), at[1]..at[1] + 1);
            },
        );
        // The neighbours' glow follows from the voxels of a node that has lamps.
        if glows.is_empty() != old_glows.is_empty() {
            redrawn = ALL;
        } else if !(glows.is_empty() || changed_columns.is_empty()) {
            mark_shone_on(&mut redrawn, changed_columns, 0..SIZE);
        }
        // A record that equals the generated node is surplus, though removing it changes nothing.
        if columns.is_empty() && is_edited == old.is_some() {
            return None;
        }
        let record = is_edited.then(|| {
            let same = old.filter(|_| changed_columns.is_empty()).map(|old| old.voxels.clone());
            let voxels = same.unwrap_or_else(|| canvas.pack().into());
            let (fractions, glows) = (fractions.into(), glows.into());
            Arc::new(Record { fractions, glows, ..Record::chunk(voxels, Box::default()) })
        });
        let margin = margin(&changed, changed_columns, generated().view(), sources.blocks);
        let change = Change::new(self.node, columns, margin, is_edited && old.is_some());
        Some(NodeUpdate { change, record, reach: Reach::of(&redrawn) })
    }

    /// What `old` holds, with the stale part as `generated`.
    fn start_from(&self, old: &Record, generated: &Voxels) -> (Box<Canvas>, Kept) {
        let (mut stale, mut all) = (NONE, Rect::EMPTY);
        for &(octant, columns) in &self.octants {
            let columns = columns.moved(octant.xz() * HALF as i32);
            columns.mark(&mut stale, 0xffff << (octant.y * HALF as i32));
            all = all.union(columns);
        }
        let (mut canvas, [xs, _]) = (Box::new(Canvas::new(old.voxels.view())), all.ranges());
        canvas.copy(generated.view(), &stale, xs);
        let is_kept = |place: Place| {
            let [x, y, z] = place.coords();
            stale[x][z] >> y & 1 == 0
        };
        let fractions = old.fractions.iter().filter(|it| is_kept(it.0)).copied().collect();
        let glows = old.glows.iter().filter(|it| is_kept(it.place)).copied().collect();
        (canvas, Kept { fractions, glows })
    }
}

/// The entries of a record that are not stale.
#[derive(Default)]
struct Kept {
    fractions: Vec<(Place, Fraction)>,
    glows: Vec<Glow>,
}

/// Marks the top and the bottom of the box that lamps in some voxels can light, as far as that lies in the node.
fn mark_shone_on(voxels: &mut Plane, columns: Rect, heights: Range<usize>) {
    const REACH: usize = 8;
    let (bottom, top) =
        (heights.start.saturating_sub(REACH), (heights.end - 1 + REACH).min(SIZE - 1));
    columns.grown(REACH).within(Rect::NODE).mark(voxels, 1 << bottom | 1 << top);
}

/// Calls `found` with the x, y and z of each place at which two ordered lists differ.
fn for_each_unlike<'a, T: PartialEq>(
    mut old: &'a [T],
    mut new: &'a [T],
    place_of: impl Fn(&T) -> Place,
    mut found: impl FnMut([usize; 3]),
) {
    loop {
        let same = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        (old, new) = (&old[same..], &new[same..]);
        let firsts = [old.first(), new.first()].into_iter().flatten();
        let Some(place) = firsts.map(&place_of).min() else { return };
        for list in [&mut old, &mut new] {
            *list = &list[usize::from(list.first().is_some_and(|it| place_of(it) == place))..];
        }
        found(place.coords());
    }
}
