//! A node of the level below, as the downsample reads it.

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use super::comparison::Comparison;
use crate::model::{
    BlockId, BlockKind, Blocks, Face, Fraction, Level, NodePos, Record, Simd,
    voxels::{
        Canvas, Plane, SIZE, Table, Voxels, VoxelsRef,
        planes::{ALL, NONE},
    },
};

/// Where a downsample finds what no record holds.
#[derive(Clone, Copy)]
pub(crate) struct Sources<'a> {
    pub generated: &'a (dyn Fn(NodePos) -> Arc<Voxels> + Sync),
    pub blocks: &'a Blocks,
}

/// A node and what has been worked out about it. All the octants that read it share one.
pub(crate) struct Child {
    pub(super) node: NodePos,
    pub(super) record: Option<Arc<Record>>,
    contents: OnceLock<Box<Contents>>,
    comparison: OnceLock<Box<Comparison>>,
}

impl Child {
    /// With no record, the node is as generated.
    pub fn new(node: NodePos, record: Option<Arc<Record>>) -> Self {
        Self { node, record, contents: OnceLock::new(), comparison: OnceLock::new() }
    }

    pub fn is_edited(&self) -> bool {
        self.record.is_some()
    }

    pub(super) fn contents(&self, sources: Sources<'_>) -> &Contents {
        self.contents.get_or_init(|| Box::new(Contents::new(self, sources)))
    }

    pub(super) fn comparison(&self, sources: Sources<'_>) -> &Comparison {
        self.comparison.get_or_init(|| Comparison::new(self, sources))
    }
}

/// Some voxels of a node.
pub(super) enum Set {
    None,
    All,
    Some(Box<Plane>),
}

impl Set {
    #[inline(always)]
    pub fn plane(&self) -> &Plane {
        static PLANES: [Plane; 2] = [NONE, ALL];
        match self {
            Self::None => &PLANES[0],
            Self::All => &PLANES[1],
            Self::Some(plane) => plane,
        }
    }

    /// False may also mean that a block of the palette is unused.
    pub fn is_none(&self) -> bool {
        matches!(self, Self::None)
    }

    fn with(&self, other: &Plane, combine: impl Fn(u32, u32) -> u32) -> Self {
        let mut plane = Box::new(*self.plane());
        let words = plane.as_flattened_mut().iter_mut().zip(other.as_flattened());
        words.for_each(|(word, &other)| *word = combine(*word, other));
        Self::Some(plane)
    }
}

/// A node's voxels by what they count as. Those in no set are air.
pub(super) struct Classes {
    pub solid: Set,
    pub liquid: Set,
    pub plant: Set,
    /// Solid blocks that are vegetation.
    pub wood: Set,
    /// Cut-out blocks.
    pub foliage: Set,
}

impl Classes {
    /// Only the rows `xs` are read.
    pub fn new(voxels: VoxelsRef<'_>, xs: Range<usize>, blocks: &Blocks) -> Self {
        let classes = |&id: &BlockId| {
            let kind = blocks.kind(id);
            let solid =
                matches!(kind, BlockKind::Opaque | BlockKind::Cutout | BlockKind::Translucent);
            let wood = solid && blocks.get(id).is_some_and(|block| block.is_vegetation());
            [
                solid,
                kind == BlockKind::Liquid,
                kind == BlockKind::Plant,
                wood,
                kind == BlockKind::Cutout,
            ]
        };
        let entries: Vec<[bool; 5]> = voxels.palette.iter().map(classes).collect();
        let mut sets: [Set; 5] = std::array::from_fn(|class| {
            match entries.iter().filter(|entry| entry[class]).count() {
                0 => Set::None,
                count if count == entries.len() => Set::All,
                _ => Set::Some(Box::new(NONE)),
            }
        });
        let mixed = sets.iter_mut().enumerate().filter_map(|(class, set)| match set {
            Set::Some(plane) => Some((class, plane)),
            _ => None,
        });
        let mut mixed: Vec<_> = mixed.collect();
        if !mixed.is_empty() {
            let value = |entry: &[bool; 5]| {
                mixed
                    .iter()
                    .rev()
                    .fold(0, |value, (class, _)| value << 1 | u32::from(entry[*class]))
            };
            let (simd, mut table) = (Simd::detect(), Table::default());
            table.set(entries.iter().map(value), mixed.len());
            let planes = &voxels.planes[..crate::model::voxels::planes::depth(entries.len())];
            simd.run(
                #[inline(always)]
                || {
                    for x in xs {
                        let rows = table.look_up(simd, planes, |plane| plane[x]);
                        mixed.iter_mut().zip(rows).for_each(|((_, plane), row)| plane[x] = row.0);
                    }
                },
            );
        }
        let [solid, liquid, plant, wood, foliage] = sets;
        Self { solid, liquid, plant, wood, foliage }
    }
}

/// What a child holds now.
pub(super) struct Contents {
    pub voxels: Arc<Voxels>,
    pub classes: Classes,
    /// The voxels that are not as generated.
    pub changed: Set,
    /// The voxels that have a fraction, and those of them that are rounded up.
    pub inexact: Set,
    pub rounded_up: Set,
    record: Option<Arc<Record>>,
    /// For each column, the index of its first fraction.
    starts: Box<[u16]>,
}

impl Contents {
    fn new(child: &Child, sources: Sources<'_>) -> Self {
        let (generated, record) = ((sources.generated)(child.node), child.record.clone());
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
        if child.node.level() != Level::FULL && !classes.plant.is_none() {
            // A coarse plant that the generator did not put there is ground with that plant's look.
            let ground = classes.plant.with(changed.plane(), |plant, changed| plant & changed);
            classes.solid = classes.solid.with(ground.plane(), |solid, ground| solid | ground);
            classes.plant = Set::None;
        }
        let (inexact, rounded_up, starts) = (Set::None, Set::None, Box::default());
        let mut contents = Self { voxels, classes, changed, inexact, rounded_up, record, starts };
        contents.index_fractions();
        contents
    }

    fn index_fractions(&mut self) {
        let Some(record) = self.record.as_ref().filter(|it| !it.fractions.is_empty()) else {
            return;
        };
        let (mut inexact, mut rounded_up) = (Box::new(NONE), Box::new(NONE));
        let mut starts = vec![0; SIZE * SIZE];
        for (index, (place, fraction)) in record.fractions.iter().enumerate().rev() {
            let [x, y, z] = place.coords();
            inexact[x][z] |= 1 << y;
            rounded_up[x][z] |= u32::from(fraction.is_rounded_up) << y;
            starts[x * SIZE + z] = index as u16;
        }
        (self.inexact, self.rounded_up) = (Set::Some(inexact), Set::Some(rounded_up));
        self.starts = starts.into();
    }

    /// The fraction of the voxel, if it has one.
    #[inline(always)]
    pub fn fraction(&self, x: usize, y: usize, z: usize) -> Option<Fraction> {
        let column = self.inexact.plane()[x][z];
        let record = self.record.as_ref().filter(|_| column >> y & 1 == 1)?;
        let lower = (column & ((1 << y) - 1)).count_ones() as usize;
        Some(record.fractions[usize::from(self.starts[x * SIZE + z]) + lower].1)
    }

    /// Whether the four layers of voxels on `face` are wholly solid.
    pub fn is_solid_on(&self, face: Face) -> bool {
        let (solid, inexact) = (self.classes.solid.plane(), self.inexact.plane());
        let layers = if face.is_positive() { SIZE - 4..SIZE } else { 0..4 };
        let along = |axis| if face.axis() == axis { layers.clone() } else { 0..SIZE };
        let bits = if face.axis() == 1 { 0xf << layers.start } else { !0 };
        self.is_all_solid()
            || along(0)
                .all(|x| along(2).fold(bits, |all, z| all & solid[x][z] & !inexact[x][z]) == bits)
    }

    pub fn is_all_solid(&self) -> bool {
        matches!(self.classes.solid, Set::All) && self.inexact.is_none()
    }
}
