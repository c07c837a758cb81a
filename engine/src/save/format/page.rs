//! A page of the index: which of its 512 children exist, and their checksums.

use std::ops::{BitAnd, BitOr, Not};

use glam::IVec3;

use super::{ByteReader, Checksum, DecodeError, Extent, IndexPos, MALFORMED};

/// A set of a page's slots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SlotSet([u64; 8]);

impl SlotSet {
    pub const NONE: Self = Self([0; 8]);

    /// The slots of the page at `pos` that meet `extent`, which the page itself must meet.
    pub fn within(pos: IndexPos, extent: Extent) -> Self {
        let (own, shift) = (pos.extent(), 3 * (pos.tier() - 1));
        let part = own.intersection(extent);
        let [min, max]: [IVec3; 2] = [part.min, part.max].map(|at| (at - own.min) >> shift);
        let bits = |low: i32, high: i32| (u64::MAX << low) & (u64::MAX >> (63 - high));
        let word = (bits(min.y, max.y) * 0x0101_0101_0101_0101) & bits(min.z * 8, max.z * 8 + 7);
        Self(std::array::from_fn(|x| if (min.x..=max.x).contains(&(x as i32)) { word } else { 0 }))
    }

    pub fn contains(&self, slot: u16) -> bool {
        self.0[usize::from(slot / 64)] >> (slot % 64) & 1 == 1
    }

    pub fn set(&mut self, slot: u16, present: bool) {
        let word = &mut self.0[usize::from(slot / 64)];
        *word = *word & !(1 << (slot % 64)) | u64::from(present) << (slot % 64);
    }

    /// The slots in rising order.
    pub fn iter(mut self) -> impl Iterator<Item = u16> {
        std::iter::from_fn(move || {
            let (n, word) = self.0.iter_mut().enumerate().find(|(_, word)| **word != 0)?;
            let slot = n as u16 * 64 + word.trailing_zeros() as u16;
            *word &= *word - 1;
            Some(slot)
        })
    }

    /// How many slots lie below `slot`.
    fn rank(&self, slot: u16) -> usize {
        let n = usize::from(slot / 64);
        let below: u32 = self.0[..n].iter().map(|word| word.count_ones()).sum();
        (below + (self.0[n] & ((1 << (slot % 64)) - 1)).count_ones()) as usize
    }
}

impl BitAnd for SlotSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|n| self.0[n] & other.0[n]))
    }
}

impl BitOr for SlotSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        !(!self & !other)
    }
}

impl Not for SlotSet {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

/// What a page says of one child.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// Nothing is saved there.
    Absent,
    Present(Checksum),
    /// Damage has made it unknown what is saved there.
    Lost,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Page {
    present: SlotSet,
    lost: SlotSet,
    /// One for each slot that is present, in order.
    checksums: Vec<Checksum>,
}

impl Page {
    pub fn all_lost() -> Self {
        Self { lost: !SlotSet::NONE, ..Self::default() }
    }

    pub fn present(&self) -> SlotSet {
        self.present
    }

    pub fn lost(&self) -> SlotSet {
        self.lost
    }

    /// Declares that nothing is saved in the slots that were lost.
    pub fn forget_lost(&mut self) {
        self.lost = SlotSet::NONE;
    }

    pub fn link(&self, slot: u16) -> Link {
        if self.present.contains(slot) {
            Link::Present(self.checksums[self.present.rank(slot)])
        } else if self.lost.contains(slot) {
            Link::Lost
        } else {
            Link::Absent
        }
    }

    pub fn set(&mut self, slot: u16, link: Link) {
        let rank = self.present.rank(slot);
        match (self.present.contains(slot), link) {
            (true, Link::Present(checksum)) => self.checksums[rank] = checksum,
            (false, Link::Present(checksum)) => self.checksums.insert(rank, checksum),
            (true, _) => _ = self.checksums.remove(rank),
            (false, _) => {}
        }
        self.present.set(slot, matches!(link, Link::Present(_)));
        self.lost.set(slot, link == Link::Lost);
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.checksums)
    }

    /// The page's entry. It is never compressed, so equal pages have equal checksums for ever, and a
    /// rebuilt page can be proved right.
    pub fn seal(&self, pos: IndexPos) -> (Checksum, Vec<u8>) {
        let mut body = vec![u8::from(self.lost != SlotSet::NONE)];
        if self.lost != SlotSet::NONE {
            body.extend(self.lost.0.iter().flat_map(|word| word.to_le_bytes()));
        }
        for (slot, checksum) in self.present.iter().zip(&self.checksums) {
            body.extend(slot.to_le_bytes());
            body.extend(checksum.0.to_le_bytes());
        }
        super::seal(&pos.key(), &body, false)
    }

    pub fn decode(body: &[u8]) -> Result<Self, DecodeError> {
        let (mut reader, mut page) = (ByteReader(body), Self::default());
        match reader.u8()? {
            0 => {}
            1 => {
                for word in &mut page.lost.0 {
                    *word = reader.u64()?;
                }
            }
            _ => return Err(MALFORMED),
        }
        let mut next = 0;
        while !reader.is_empty() {
            let slot = reader.u16()?;
            if !(next..IndexPos::SLOTS).contains(&slot) {
                return Err(MALFORMED);
            }
            page.set(slot, Link::Present(Checksum(reader.u64()?)));
            next = slot + 1;
        }
        Ok(page)
    }
}
