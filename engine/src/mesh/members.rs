//! Sorts a palette into classes, and finds the voxels of one class from their palette indices.

use std::ops::{BitAnd, BitOr, BitXor, Not, Shl};

use crate::model::{
    BlockId, BlockKind, Blocks, Level,
    simd::one_turn_at_a_time,
    voxels::{PADDED, SIZE},
};

/// The kinds of block that have faces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Opaque,
    Cutout,
    Plant,
    Translucent,
    Liquid,
}

pub(super) const CLASSES: usize = 5;

/// With more members than this, it is quicker to look each voxel up than to seek each member.
pub(super) const FEW: usize = 64;

impl Class {
    pub fn of(kind: BlockKind, level: Level) -> Option<Self> {
        match kind.on(level) {
            BlockKind::Empty => None,
            BlockKind::Plant => Some(Self::Plant),
            BlockKind::Opaque => Some(Self::Opaque),
            BlockKind::Cutout => Some(Self::Cutout),
            BlockKind::Translucent => Some(Self::Translucent),
            BlockKind::Liquid => Some(Self::Liquid),
        }
    }
}

#[derive(Default)]
pub(super) struct Members {
    /// For each class, the palette entries that are in it; but for the opaque class, those that are
    /// not. Most palettes are mostly opaque.
    lists: [Vec<usize>; CLASSES],
    /// The class of each entry, if any list is long.
    classes: Vec<Option<Class>>,
}

impl Members {
    pub fn list(&mut self, palette: &[BlockId], level: Level, blocks: &Blocks) {
        let classes = palette.iter().map(|&block| Class::of(blocks.kind(block), level));
        self.lists.iter_mut().for_each(Vec::clear);
        for (index, class) in classes.clone().enumerate() {
            if class != Some(Class::Opaque) {
                self.lists[Class::Opaque as usize].push(index);
                class.into_iter().for_each(|class| self.lists[class as usize].push(index));
            }
        }
        // Every other list is a part of that one.
        if self.lists[Class::Opaque as usize].len() > FEW {
            self.classes.clear();
            self.classes.extend(classes);
        }
    }

    /// The voxels of one class in `N` columns, which `columns` finds in each of `planes`.
    /// `MANY` may be false if the palette has no more than [`FEW`] entries: it is quicker so.
    #[inline(always)]
    pub fn select<P, T: Word, const N: usize, const MANY: bool>(
        &self,
        class: usize,
        planes: &[P],
        columns: impl Fn(&P) -> &[T],
    ) -> [T; N] {
        if MANY && self.lists[class].len() > FEW {
            return self.look_up(class, planes, columns);
        }
        let (none, all) = (T::default(), !T::default());
        let mut outside = [all; N];
        for &index in &self.lists[class] {
            let mut unlike = [none; N];
            for (n, plane) in planes.iter().enumerate() {
                one_turn_at_a_time();
                let (words, bit) =
                    (&columns(plane)[..N], if index >> n & 1 == 1 { all } else { none });
                for i in 0..N {
                    unlike[i] = unlike[i] | (words[i] ^ bit);
                }
            }
            for i in 0..N {
                outside[i] = outside[i] & unlike[i];
            }
        }
        let flip = if class == Class::Opaque as usize { none } else { all };
        for word in &mut outside {
            *word = *word ^ flip;
        }
        outside
    }

    #[cold]
    fn look_up<P, T: Word, const N: usize>(
        &self,
        class: usize,
        planes: &[P],
        columns: impl Fn(&P) -> &[T],
    ) -> [T; N] {
        let mut found = [T::default(); N];
        for y in 0..T::HEIGHT {
            let mut indices = [0_u64; N];
            for plane in planes.iter().rev() {
                let words = &columns(plane)[..N];
                for i in 0..N {
                    indices[i] = indices[i] << 1 | words[i].into() >> y & 1;
                }
            }
            for i in 0..N {
                let entry = self.classes.get(indices[i] as usize).copied().flatten();
                found[i] = found[i] | T::from(entry.is_some_and(|own| own as usize == class)) << y;
            }
        }
        found
    }
}

/// A column of voxels.
pub(super) trait Word:
    Copy
    + Default
    + From<bool>
    + Into<u64>
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<usize, Output = Self>
{
    const HEIGHT: usize;
}

impl Word for u32 {
    const HEIGHT: usize = SIZE;
}

impl Word for u64 {
    const HEIGHT: usize = PADDED;
}
