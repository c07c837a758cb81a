//! The light of one node, packed for a shader to read.

use std::{array::from_fn, fmt, ops::Range, sync::Arc};

use bytemuck::{Zeroable, zeroed_box};
use glam::IVec3;

use super::{FIRST, Field, MARGIN, SKY, WIDE};
use crate::model::{
    Light,
    simd::one_turn_at_a_time,
    voxels::{
        PADDED, SIZE,
        planes::{index_of, ones},
    },
};

const CHANNELS: usize = 4;
/// The bits of a channel's word that say where it starts.
const START_BITS: u32 = 24;
const ROW_WORDS: usize = 3;
const COLUMN_WORDS: usize = 5;
/// The columns of the window along z that a [`Channel`] holds: the padded node's, rounded out to whole strips.
const HELD: Range<usize> = 8..56;
const ROW: usize = HELD.end - HELD.start;

/// One channel of a padded node while it is worked out. For each x it has the five words of each column.
#[derive(Zeroable)]
#[repr(align(64))]
pub(super) struct Channel([[[u32; ROW]; COLUMN_WORDS]; PADDED]);

/// Bit 0 is the voxel of a column of the window that is just below the node, and bit 4 the one just above it.
#[inline(always)]
fn ends(column: u64) -> u32 {
    (column >> FIRST & 1 | column >> (MARGIN + SIZE - 4) & 16) as u32
}

impl Channel {
    /// Makes the `brightest` voxels 15, and all others dark.
    #[inline(always)]
    pub fn start_from(&mut self, brightest: &Field) {
        for (x, [bits @ .., outer]) in (FIRST..).zip(&mut self.0) {
            one_turn_at_a_time();
            let (columns, mut inner) = (&brightest.0[x * WIDE..][HELD], [0; ROW]);
            for z in 0..ROW {
                inner[z] = (columns[z] >> MARGIN) as u32;
                outer[z] = ends(columns[z]) * 15;
            }
            *bits = [inner; 4];
        }
    }

    /// Gives a brightness to the voxels of a strip of the window that starts at `x`, `z`. None has another.
    #[inline(always)]
    pub fn add<const N: usize>(&mut self, x: usize, z: usize, strip: &[u64; N], brightness: usize) {
        if !HELD.contains(&z) {
            return;
        }
        let (row, mut words) = (&mut self.0[x - FIRST], [[0; N]; COLUMN_WORDS]);
        for (n, words) in words.iter_mut().enumerate() {
            let is_set = (brightness as u32 >> n & 1).wrapping_neg();
            for z in 0..N {
                words[z] = match n {
                    4 => ends(strip[z]) * brightness as u32,
                    _ => (strip[z] >> MARGIN) as u32 & is_set,
                };
            }
        }
        for (row, words) in row.iter_mut().zip(words) {
            let out: &mut [u32; N] = row[z - HELD.start..].first_chunk_mut().expect("it is held");
            for z in 0..N {
                out[z] |= words[z];
            }
        }
    }

    /// Whether a voxel of the window is in the padded node and has any light.
    #[inline(always)]
    pub fn is_lit(&self, at: [u8; 3]) -> bool {
        let [x, y, z] = at.map(|n| usize::from(n).wrapping_sub(FIRST));
        let column = || self.0[x].each_ref().map(|words| words[z + FIRST - HELD.start]);
        x.max(y).max(z) < PADDED && brightness_in(&column(), y) > 0
    }
}

/// The brightness at `y` in the words of a column, counted from the voxel below the node.
#[inline(always)]
fn brightness_in(column: &[u32], y: usize) -> u8 {
    match y {
        0 => column[4] as u8 & 15,
        33 => column[4] as u8 >> 4,
        _ => index_of(column[..4].iter().map(|bits| bits >> (y - 1) & 1 == 1)) as u8,
    }
}

/// The light in a node and in the voxels that touch it, which is all that its faces need. A clone shares it.
///
/// A chunk has the exact light. A coarser node has only the glow of lamps, and its sky is in
/// [`SkyHeights`](crate::SkyHeights).
///
/// A shader reads its [`words`](Self::words). The first four are for the sky, red, green and blue, and are 0 for a
/// channel that is dark all over. Otherwise bits 0 to 23 say where the channel starts, and the bits above them what to
/// take off each brightness in it: the colours of like lamps share one.
///
/// A channel starts with 34 rows, for x from −1 to 32, of three words each:
///
/// | Word of a row | Holds |
/// |---|---|
/// | 0 | where its first column starts, which is that at z = −1 |
/// | 1, 2 | 64 bits, the low ones first. Bit z + 1 is set if that column differs from the one before it, and follows it in memory |
///
/// A column has five words. Bit y of word n is bit n of the brightness at the height y, from 0 to 31. The last word has
/// the brightness at y = −1 in its bits 0 to 3, and that at y = 32 in its bits 4 to 7.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct NodeLight(Arc<[u32]>);

impl NodeLight {
    /// A node with no lamp near it: under the open sky, or else dark.
    pub(crate) fn plain(is_open: bool) -> Self {
        let mut packer = Packer::default();
        packer.start();
        if is_open {
            let mut channel = zeroed_box::<Channel>();
            channel.start_from(&Field([u64::MAX; _]));
            packer.add(SKY, &channel);
        }
        packer.finish()
    }

    /// The light of the voxel at `local` from the node's lowest corner.
    ///
    /// # Panics
    /// A coordinate is below −1 or above 32.
    pub fn get(&self, local: IVec3) -> Light {
        let is_inside = local.min_element() >= -1 && local.max_element() <= 32;
        assert!(is_inside, "{local} is outside a node and its padding");
        let ([x, y, z], words) = ((local + 1).as_usizevec3().to_array(), &self.0);
        let [sky, colour @ ..]: [u8; CHANNELS] = from_fn(|channel| {
            if words[channel] == 0 {
                return 0;
            }
            let (start, dimming) =
                (words[channel] % (1 << START_BITS), words[channel] >> START_BITS);
            let row = &words[start as usize + x * ROW_WORDS..];
            let changes = (u64::from(row[2]) << 32 | u64::from(row[1])) & ((2 << z) - 1);
            let column = &words[row[0] as usize + changes.count_ones() as usize * COLUMN_WORDS..];
            brightness_in(column, y).saturating_sub(dimming as u8)
        });
        Light::new(sky, colour)
    }

    /// The packed form, as described [above](Self).
    pub fn words(&self) -> &[u32] {
        &self.0
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(self.words())
    }

    pub(super) fn is_dark(&self) -> bool {
        self.0.len() == CHANNELS
    }
}

impl fmt::Debug for NodeLight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NodeLight").field("bytes", &self.bytes()).finish_non_exhaustive()
    }
}

/// Makes a [`NodeLight`], a channel at a time.
#[derive(Default)]
pub(super) struct Packer {
    words: Vec<u32>,
    used: usize,
}

impl Packer {
    const MOST_WORDS: usize = PADDED * (ROW_WORDS + PADDED * COLUMN_WORDS);

    pub fn start(&mut self) {
        self.words.resize(self.words.len().max(CHANNELS), 0);
        self.words[..CHANNELS].fill(0);
        self.used = CHANNELS;
    }

    #[inline(always)]
    pub fn add(&mut self, channel: usize, bits: &Channel) {
        self.words.resize(self.words.len().max(self.used + Self::MOST_WORDS), 0);
        let (start, mut any) = (self.used, 0);
        let mut next = start + PADDED * ROW_WORDS;
        for (x, words) in bits.0.iter().enumerate() {
            const OWN: usize = FIRST - HELD.start;
            let (mut differs, mut last) = ([0; SIZE], 0);
            for words in words {
                one_turn_at_a_time();
                for z in 0..SIZE {
                    differs[z] |= words[OWN + z] ^ words[OWN + z + 1];
                }
                last |= words[OWN + SIZE] ^ words[OWN + SIZE + 1];
                any |= u64::from(words[OWN]);
            }
            let mut inner = 0;
            for z in 0..SIZE {
                inner |= u32::from(differs[z] != 0) << z;
            }
            let changes = u64::from(inner) << 1 | u64::from(last != 0) << (SIZE + 1);
            any |= changes;
            let row = [next as u32, changes as u32, (changes >> 32) as u32];
            self.words[start + x * ROW_WORDS..][..ROW_WORDS].copy_from_slice(&row);
            let columns = self.words[next..].as_chunks_mut::<COLUMN_WORDS>().0;
            for (column, z) in columns.iter_mut().zip(ones(changes | 1)) {
                let z = (OWN + z as usize).min(ROW - 1);
                for n in 0..COLUMN_WORDS {
                    column[n] = words[n][z];
                }
            }
            next += (changes.count_ones() as usize + 1) * COLUMN_WORDS;
        }
        if any != 0 {
            (self.words[channel], self.used) = (start as u32, next);
        }
    }

    /// Makes `channel` the same as one that has been added, but dimmer.
    pub fn repeat(&mut self, channel: usize, same: usize, dimmer_by: u8) {
        let dimming = (self.words[same] >> START_BITS) + u32::from(dimmer_by);
        if self.words[same] != 0 && dimming < 15 {
            self.words[channel] = self.words[same] + (u32::from(dimmer_by) << START_BITS);
        }
    }

    pub fn finish(&self) -> NodeLight {
        NodeLight(self.words[..self.used].into())
    }
}
