//! A node's voxels by what they count as.

use std::ops::Range;

use crate::model::{
    BlockId, BlockKind, Blocks, Simd,
    voxels::{
        Mapping, Plane, SIZE, VoxelsRef,
        planes::{ALL, NONE, ones},
    },
};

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

    pub fn with(&self, other: &Plane, combine: impl Fn(u32, u32) -> u32) -> Self {
        let mut plane = Box::new(*self.plane());
        let words = plane.as_flattened_mut().iter_mut().zip(other.as_flattened());
        words.for_each(|(word, &other)| *word = combine(*word, other));
        Self::Some(plane)
    }
}

/// The voxels that are in no set are air.
pub(super) struct Classes {
    pub solid: Set,
    pub liquid: Set,
    pub plant: Set,
    /// Solid blocks that are vegetation.
    pub wood: Set,
    /// Those of them that are cut out.
    pub foliage: Set,
}

/// A bit for each field of [`Classes`] that a block is in.
pub(super) fn classes_of(id: BlockId, blocks: &Blocks) -> u32 {
    let kind = blocks.kind(id);
    let solid = matches!(kind, BlockKind::Opaque | BlockKind::Cutout | BlockKind::Translucent);
    let wood = solid && blocks.get(id).is_some_and(|block| block.is_vegetation());
    let is_in = [
        solid,
        kind == BlockKind::Liquid,
        kind == BlockKind::Plant,
        wood,
        wood && kind == BlockKind::Cutout,
    ];
    (0..5).fold(0, |classes, class| classes | u32::from(is_in[class]) << class)
}

impl Classes {
    /// What people clear land of: wood and liquid.
    pub fn clearable(&self) -> [&Set; 2] {
        [&self.wood, &self.liquid]
    }

    /// Only the rows `xs` are read.
    pub fn new(voxels: VoxelsRef<'_>, xs: Range<usize>, blocks: &Blocks) -> Self {
        let classes = |&id: &BlockId| classes_of(id, blocks);
        let (any, all) =
            voxels.palette.iter().map(classes).fold((0, !0), |(any, all), it| (any | it, all & it));
        let mut sets =
            [0, 1, 2, 3, 4].map(|class| if all >> class & 1 == 1 { Set::All } else { Set::None });
        let mixed = u64::from(any & !all);
        if mixed != 0 {
            let value = |id| {
                ones(mixed)
                    .zip(0..)
                    .fold(0, |value, (class, n)| value | (classes(id) >> class & 1) << n)
            };
            let values: Vec<_> = voxels.palette.iter().map(value).collect();
            let mut planes: Vec<_> = ones(mixed).map(|_| Vec::with_capacity(SIZE)).collect();
            planes.iter_mut().for_each(|rows| rows.resize(xs.start, [0; SIZE]));
            let simd = Simd::detect();
            simd.run(
                #[inline(always)]
                || {
                    let mut mapping = Mapping::new(&values, planes.len());
                    for x in xs {
                        let rows = mapping.row(simd, voxels.planes, x);
                        planes.iter_mut().zip(rows).for_each(|(plane, row)| plane.push(row.0));
                    }
                },
            );
            for (class, mut rows) in ones(mixed).zip(planes) {
                rows.resize(SIZE, [0; SIZE]);
                sets[class as usize] =
                    Set::Some(rows.try_into().expect("a plane has that many rows"));
            }
        }
        let [solid, liquid, plant, wood, foliage] = sets;
        Self { solid, liquid, plant, wood, foliage }
    }
}
