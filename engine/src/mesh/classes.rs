//! Decides which sets of voxels a mesh needs, and which of them each block belongs to.
//!
//! There is a set for each class that can change the mesh. Translucent blocks and liquids are also
//! numbered by *material*, with a set for each bit of that number: two voxels of one class have a
//! divider between them if their materials differ. Each translucent block is a material of its own.
//! Liquids of the same colours, such as still and flowing water, share one, as do the states and tints of one liquid.

use std::ops::Range;

use crate::model::{
    Block, BlockId, BlockKind, Blocks, Face, Level,
    voxels::planes::{depth, ones},
};

/// The kinds of block that have faces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Opaque,
    Cutout,
    Plant,
    Translucent,
    Liquid,
    /// Shapes, and liquids that do not fill their voxels. The latter are also liquid, as is all that is waterlogged.
    Shaped,
}

const CLASSES: usize = 6;

/// The classes that a block is in.
#[derive(Clone, Copy, Default)]
struct ClassSet(u8);

impl ClassSet {
    fn of(block: &Block, reading: Reading) -> Self {
        if block.is_cube() || !matches!(reading, Reading::Shaped) {
            return Self::default().with(Class::of(block.stand_in(), reading));
        }
        let wet = Self::default().with(block.liquid.is_some().then_some(Class::Liquid));
        match (block.shape(), Class::of(block.kind(), reading)) {
            (Some(_), _) => wet.with(Some(Class::Shaped)),
            (_, class @ Some(Class::Opaque | Class::Translucent)) => Self::default().with(class),
            (_, class @ Some(Class::Liquid)) if block.liquid_height() < 16 => {
                wet.with(class).with(Some(Class::Shaped))
            }
            (_, class) => wet.with(class),
        }
    }

    fn with(self, class: Option<Class>) -> Self {
        Self(self.0 | class.map_or(0, |class| 1 << class as u8))
    }

    fn has(self, class: Class) -> bool {
        self.0 >> class as u8 & 1 == 1
    }
}

/// How the kinds of block are read.
#[derive(Clone, Copy)]
pub(crate) enum Reading {
    /// As on this level of a generator.
    On(Level),
    /// As above level 0, except that a plant is ground with that plant's look.
    Edited,
    /// As on level 0, but with shapes in place of their stand-ins.
    Shaped,
}

impl Class {
    fn of(kind: BlockKind, reading: Reading) -> Option<Self> {
        let kind = match reading {
            Reading::On(level) => kind.on(level),
            Reading::Shaped => kind,
            Reading::Edited if kind == BlockKind::Plant => BlockKind::Opaque,
            Reading::Edited => kind.on(Level::MAX),
        };
        match kind {
            BlockKind::Empty => None,
            BlockKind::Plant => Some(Self::Plant),
            BlockKind::Opaque => Some(Self::Opaque),
            BlockKind::Cutout => Some(Self::Cutout),
            BlockKind::Translucent => Some(Self::Translucent),
            BlockKind::Liquid => Some(Self::Liquid),
        }
    }
}

/// The blocks of a node and its neighbours, sorted into sets.
#[derive(Default)]
pub(super) struct Classes {
    /// By block id, a bit for each set that the block is in. `None` unless it is in `blocks`.
    membership: Vec<Option<u32>>,
    /// The blocks of all the palettes, each once.
    blocks: Vec<(BlockId, ClassSet)>,
    /// The liquids among them, by the colours of their faces.
    liquids: Vec<([[u8; 3]; 6], BlockId)>,
    /// Whether one of the liquids is a waterlogged block.
    pub has_waterlogged: bool,
    /// The index of each class's set. The opaque class always has the first.
    sets: [Option<usize>; CLASSES],
    /// Which classes the node's own palette has.
    own: [bool; CLASSES],
    /// The index of the first set that holds a bit of the materials.
    first_material_set: usize,
    /// For each class, how many bits its materials take.
    material_bits: [usize; CLASSES],
}

impl Classes {
    /// Sorts the blocks of the node's `own` palette and of its neighbours'.
    pub fn sort<'a>(
        &mut self,
        own: &[BlockId],
        neighbours: impl IntoIterator<Item = &'a [BlockId]>,
        reading: Reading,
        blocks: &Blocks,
    ) {
        for (block, _) in self.blocks.drain(..) {
            self.membership[usize::from(block.index())] = None;
        }
        self.membership.resize(blocks.iter().len(), None);
        self.add(own, reading, blocks);
        self.own = self.listed_classes();
        neighbours.into_iter().for_each(|palette| self.add(palette, reading, blocks));

        // A class that only the neighbours have matters if it shades the node's faces, as cut-outs
        // do, if it can hide them, as shapes can, or if the node has liquids, which translucent blocks and plants can hide.
        let (listed, has_liquid) = (self.listed_classes(), self.is_own(Class::Liquid));
        let matters_alone = [Class::Cutout as usize, Class::Shaped as usize];
        let mut count = 0;
        for class in 0..CLASSES {
            let is_needed = class == Class::Opaque as usize
                || self.own[class]
                || listed[class] && (has_liquid || matters_alone.contains(&class));
            self.sets[class] = is_needed.then_some(count);
            count += usize::from(is_needed);
        }
        self.first_material_set = count;
        let bits = self.sets.map(|set| set.map_or(0, |set| 1 << set));
        for &(block, classes) in &self.blocks {
            let sets = ones(classes.0.into()).fold(0, |sets, class| sets | bits[class as usize]);
            self.membership[usize::from(block.index())] = Some(sets);
        }
        self.number_materials(blocks);
    }

    fn add(&mut self, palette: &[BlockId], reading: Reading, blocks: &Blocks) {
        for &block in palette {
            let id = usize::from(block.index());
            if !matches!(self.membership.get(id), Some(Some(_))) {
                self.blocks.push((block, ClassSet::of(blocks.generated(block), reading)));
                self.membership[id] = Some(0);
            }
        }
    }

    fn listed_classes(&self) -> [bool; CLASSES] {
        let all = self.blocks.iter().fold(0, |all, entry| all | entry.1.0);
        std::array::from_fn(|class| all >> class & 1 == 1)
    }

    /// Numbers the materials of the classes that the node itself has: only those have dividers.
    fn number_materials(&mut self, blocks: &Blocks) {
        let Self { membership, liquids, own, first_material_set, material_bits, .. } = self;
        let members = |class: Class| {
            let members = self.blocks.iter().filter(move |entry| entry.1.has(class));
            members.map(|entry| entry.0).take(if own[class as usize] { usize::MAX } else { 0 })
        };
        *material_bits = [0; CLASSES];
        let mut assign = |class: Class, block: BlockId, material: usize| {
            if let Some(sets) = &mut membership[usize::from(block.index())] {
                *sets |= (material as u32) << *first_material_set;
            }
            material_bits[class as usize] = depth(material + 1);
        };
        for (material, block) in members(Class::Translucent).enumerate() {
            assign(Class::Translucent, block, material);
        }
        let mut has_waterlogged = false;
        let mut colours = |id| {
            let mut block = blocks.get(id)?;
            if !block.is_plain() {
                has_waterlogged |= block.liquid.is_some();
                let liquid = blocks.get(blocks.liquid_in(id)?)?;
                block = blocks.get(blocks.named(liquid.name())?)?;
            }
            Some(Face::ALL.map(|face| block.colour(face)))
        };
        liquids.clear();
        liquids.extend(members(Class::Liquid).filter_map(|id| Some((colours(id)?, id))));
        liquids.sort_unstable();
        for (material, alike) in liquids.chunk_by(|a, b| a.0 == b.0).enumerate() {
            alike.iter().for_each(|&(_, block)| assign(Class::Liquid, block, material));
        }
        self.has_waterlogged = has_waterlogged;
    }

    /// How many sets there are.
    pub fn set_count(&self) -> usize {
        self.first_material_set + self.material_bits.into_iter().fold(0, usize::max)
    }

    /// The index of the set of `class`, unless no palette has any or they cannot change the mesh.
    #[inline(always)]
    pub fn set(&self, class: Class) -> Option<usize> {
        self.sets[class as usize]
    }

    /// Whether the node's own palette has a block of `class`.
    #[inline(always)]
    pub fn is_own(&self, class: Class) -> bool {
        self.own[class as usize]
    }

    /// The indices of the sets that tell the materials of `class` apart.
    pub fn material_sets(&self, class: Class) -> Range<usize> {
        self.first_material_set..self.first_material_set + self.material_bits[class as usize]
    }

    /// A bit for each set that `block` is in.
    #[inline(always)]
    pub fn membership(&self, block: BlockId) -> u32 {
        self.membership[usize::from(block.index())].unwrap_or(0)
    }
}
