//! What an import has done.

use farvox::glam::{I64Vec2, IVec3};

use super::{
    MinecraftDamage,
    region::RegionFile,
    tile::{Outcome, Outcomes},
};

/// What [`MinecraftWorld::import`](super::MinecraftWorld::import) has done so far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MinecraftReport {
    pub(super) read: u64,
    pub(super) imported: u64,
    pub(super) unfinished: u64,
    pub(super) resumed: u64,
    pub(super) empty_regions: u64,
    pub(super) damage: Vec<MinecraftDamage>,
    /// With the number of sections in its tile that hold more than air.
    pub(super) focus: Option<(u32, IVec3)>,
}

impl MinecraftReport {
    /// Chunks that have been read, out of [`MinecraftWorld::chunk_count`](super::MinecraftWorld::chunk_count).
    pub fn chunks_read(&self) -> u64 {
        self.read
    }

    /// Chunks that were imported.
    pub fn imported(&self) -> u64 {
        self.imported
    }

    /// Chunks that were skipped because the game had not finished generating them.
    pub fn unfinished(&self) -> u64 {
        self.unfinished
    }

    /// Chunks that an earlier, interrupted import had read. The other counts include them.
    pub fn resumed(&self) -> u64 {
        self.resumed
    }

    /// Region files that list no chunk.
    pub fn empty_regions(&self) -> u64 {
        self.empty_regions
    }

    /// The chunks and files that were skipped because they cannot be read, in the order of reading.
    pub fn damage(&self) -> &[MinecraftDamage] {
        &self.damage
    }

    /// A place to look at: amid the fullest 256×256 blocks that were imported, just above their
    /// highest section. `None` if there was only air.
    pub fn focus(&self) -> Option<IVec3> {
        self.focus.map(|(_, position)| position)
    }

    /// Adds the chunks of one tile.
    pub(super) fn count(&mut self, file: &RegionFile, outcomes: &Outcomes) {
        let (mut filled, mut weight, mut ceiling) = (Vec::new(), 0, i32::MIN);
        for &(chunk, ref outcome) in outcomes {
            self.read += 1;
            match *outcome {
                Outcome::Unfinished => self.unfinished += 1,
                Outcome::Damaged(ref flaw) => {
                    self.damage.push(file.damage(Some(chunk), flaw.clone()))
                }
                Outcome::Imported { sections, top } => {
                    self.imported += 1;
                    filled.extend((sections > 0).then_some(chunk.as_i64vec2()));
                    (weight, ceiling) = (weight + sections, ceiling.max(top));
                }
            }
        }
        if weight > self.focus.map_or(0, |(most, _)| most) {
            let mean = filled.iter().sum::<I64Vec2>() / filled.len() as i64;
            let nearest = filled.iter().min_by_key(|chunk| chunk.distance_squared(mean));
            let middle = nearest.unwrap_or(&mean).as_ivec2() * 16 + 8;
            self.focus = Some((weight, IVec3::new(middle.x, ceiling, middle.y)));
        }
    }
}
