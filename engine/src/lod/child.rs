//! A node of the level below, as the downsample reads it.

use std::sync::{Arc, OnceLock};

use bytemuck::zeroed_box;

use super::{
    HALF,
    bits::any,
    classes::{Classes, Set},
    comparison::Comparison,
    workspace::Workspace,
};
use crate::model::{
    BlockId, BlockKind, Blocks, Face, Fraction, Level, NodePos, Record, Simd,
    voxels::{Canvas, Plane, SIZE, Voxels},
};

/// Where a downsample finds what no record holds.
#[derive(Clone, Copy)]
pub(crate) struct Sources<'a> {
    pub generated: &'a (dyn Fn(NodePos) -> Arc<Voxels> + Sync),
    pub blocks: &'a Blocks,
    pub workspace: &'a Workspace,
}

/// A node and what has been worked out about it. All the octants that read it share one.
pub(crate) struct Child {
    pub(super) node: NodePos,
    record: Option<Arc<Record>>,
    contents: OnceLock<Box<Contents>>,
    as_generated: OnceLock<Box<Contents>>,
    comparison: OnceLock<Arc<Comparison>>,
}

impl Child {
    /// With no record, the node is as generated.
    pub fn new(node: NodePos, record: Option<Arc<Record>>) -> Self {
        let (contents, as_generated, comparison) = Default::default();
        Self { node, record, contents, as_generated, comparison }
    }

    pub fn record(&self) -> Option<&Arc<Record>> {
        self.record.as_ref()
    }

    pub fn is_edited(&self) -> bool {
        self.record.is_some()
    }

    pub(super) fn contents(&self, sources: Sources<'_>) -> &Contents {
        match &self.record {
            Some(record) => self
                .contents
                .get_or_init(|| Contents::new(self.node, Some(record.clone()), sources)),
            None => self.as_generated(sources),
        }
    }

    pub(super) fn as_generated(&self, sources: Sources<'_>) -> &Contents {
        self.as_generated.get_or_init(|| Contents::new(self.node, None, sources))
    }

    /// Whether it has a record, other than for a user's data alone.
    pub(super) fn has_changes(&self, sources: Sources<'_>) -> bool {
        let has_changes =
            |it: &Record| !it.has_data() || any(self.contents(sources).changed.plane());
        self.record.as_deref().is_some_and(has_changes)
    }

    pub(super) fn is_compared(&self) -> bool {
        self.comparison.get().is_some()
    }

    pub(super) fn comparison(&self, sources: Sources<'_>) -> &Comparison {
        self.comparison.get_or_init(|| Comparison::shared(self, sources))
    }
}

/// What a child holds now.
pub(super) struct Contents {
    pub voxels: Arc<Voxels>,
    pub generated: Arc<Voxels>,
    pub classes: Classes,
    /// The voxels that are not as generated.
    pub changed: Set,
    /// The block of all its solid voxels, if that is one. It is air if there are none.
    pub only_solid: Option<BlockId>,
    /// The voxels that have a fraction; those of them that hold something thin; those that are rounded up.
    pub inexact: Set,
    pub thin: Set,
    pub rounded_up: Set,
    record: Option<Arc<Record>>,
    /// For each column, the index of its first fraction.
    starts: Box<[u16]>,
    /// For each coarse voxel, what its children's fills lack or add to their plain ones.
    corrections: Box<[i8]>,
}

#[inline(always)]
fn coarse_index([x, y, z]: [usize; 3]) -> usize {
    (x / 2 * HALF + z / 2) * HALF + y / 2
}

impl Contents {
    fn new(node: NodePos, record: Option<Arc<Record>>, sources: Sources<'_>) -> Box<Self> {
        let generated = (sources.generated)(node);
        let voxels = record.as_ref().map_or(&generated, |record| &record.voxels).clone();
        let mut classes = Classes::new(voxels.view(), 0..SIZE, sources.blocks);
        let changed = match (&record, voxels.uniform().zip(generated.uniform())) {
            (None, _) => Set::None,
            (_, Some((now, then))) if now == then => Set::None,
            (_, Some(_)) => Set::All,
            _ => Set::Some(Box::new(Simd::detect().run(
                #[inline(always)]
                || Canvas::difference(voxels.view(), generated.view()),
            ))),
        };
        if node.level() != Level::FULL && !classes.plant.is_none() {
            // A coarse plant that the generator did not put there is ground with that plant's look.
            let ground = classes.plant.with(changed.plane(), |plant, changed| plant & changed);
            classes.solid = classes.solid.with(ground.plane(), |solid, ground| solid | ground);
            classes.plant = Set::None;
        }
        let counts = |block: &&BlockId| {
            !matches!(sources.blocks.kind(**block), BlockKind::Empty | BlockKind::Liquid)
        };
        let mut solids = voxels.view().palette.iter().filter(counts);
        let first = solids.next().copied().unwrap_or_default();
        let is_only = solids.next().is_none() && sources.blocks.kind(first) != BlockKind::Plant;
        let only_solid = is_only.then_some(first);
        let [inexact, thin, rounded_up] = [Set::None, Set::None, Set::None];
        let (starts, corrections) = Default::default();
        let mut contents = Self {
            voxels,
            generated,
            classes,
            changed,
            only_solid,
            inexact,
            thin,
            rounded_up,
            record,
            starts,
            corrections,
        };
        contents.index_fractions();
        contents.into()
    }

    fn index_fractions(&mut self) {
        let Some(record) = self.record.as_ref().filter(|it| !it.fractions.is_empty()) else {
            return;
        };
        let [mut inexact, mut thin, mut rounded_up] = [(); 3].map(|()| zeroed_box::<Plane>());
        let (mut starts, mut corrections) = (vec![0; SIZE * SIZE], vec![0_i8; HALF.pow(3)]);
        let solid = self.classes.solid.plane();
        for (index, (place, fraction)) in record.fractions.iter().enumerate().rev() {
            let [x, y, z] = place.coords();
            inexact[x][z] |= 1 << y;
            thin[x][z] |= u32::from(fraction.area > fraction.fill) << y;
            rounded_up[x][z] |= u32::from(fraction.is_rounded_up) << y;
            let plain = Fraction::plain(solid[x][z] >> y & 1 == 1).fill;
            let correction = &mut corrections[coarse_index([x, y, z])];
            *correction = correction.wrapping_add(fraction.fill as i8 - plain as i8);
            starts[x * SIZE + z] = index as u16;
        }
        [self.inexact, self.thin, self.rounded_up] = [inexact, thin, rounded_up].map(Set::Some);
        (self.starts, self.corrections) = (starts.into(), corrections.into());
    }

    /// The fraction of the voxel, if it has one.
    #[inline(always)]
    pub fn fraction(&self, x: usize, y: usize, z: usize) -> Option<Fraction> {
        let column = self.inexact.plane()[x][z];
        let record = self.record.as_ref().filter(|_| column >> y & 1 == 1)?;
        let lower = (column & ((1 << y) - 1)).count_ones() as usize;
        Some(record.fractions[usize::from(self.starts[x * SIZE + z]) + lower].1)
    }

    /// What the fractions of `child` and its siblings add to their plain fills. The node must have some.
    #[inline(always)]
    pub fn correction(&self, child: [usize; 3]) -> i8 {
        self.corrections[coarse_index(child)]
    }

    /// Whether the four layers of voxels on `face` are wholly solid.
    pub fn is_solid_on(&self, face: Face) -> bool {
        let (solid, inexact) = (self.classes.solid.plane(), self.inexact.plane());
        let layers = if face.is_positive() { SIZE - 4..SIZE } else { 0..4 };
        let along = |axis| if face.axis() == axis { layers.clone() } else { 0..SIZE };
        let bits = if face.axis() == 1 { 0xf << layers.start } else { !0 };
        let mut all = bits;
        for x in along(0).filter(|_| !self.is_all_solid()) {
            for z in along(2) {
                all &= solid[x][z] & !inexact[x][z];
            }
        }
        all == bits
    }

    pub fn is_all_solid(&self) -> bool {
        matches!(self.classes.solid, Set::All) && self.inexact.is_none()
    }
}
