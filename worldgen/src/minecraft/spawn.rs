//! Where to start in an imported world: at its own spawn, or under its roof.

use std::ops::Range;

use farvox::{
    BlockKind, Blocks, Editor, Error, Probe,
    glam::{DVec3, IVec2, IVec3, Vec3Swizzles},
};

use super::{
    dimension::Dimension,
    looks,
    region::{Buffers, SIDE},
    source::Source,
};
use crate::Spawn;

/// The height of a player's eye.
const EYE: f64 = 1.62;
const PITCH: f32 = -10.0;
/// The game's worlds lie within these heights.
const HEIGHTS: Range<i32> = -2048..2048;
/// How far a view is judged, and the distance at which a wall is in the way.
const SIGHT: u32 = 64;
const NEAR: u32 = 4;
/// Before 1.13 the game saved this height for every spawn that it chose.
const PLACEHOLDER: i32 = 64;
const VERSION_1_13: i32 = 1519;

/// `focus` is that of the import's report.
pub(super) fn find(
    source: &Source,
    focus: Option<IVec3>,
    editor: &Editor,
) -> Result<Option<Spawn>, Error> {
    let mut land = Land { probe: editor.probe(), blocks: editor.blocks() };
    let own = source.level.spawn_in(&source.dimension).filter(|&at| has_land(source, at));
    let Some(centre) = own.or(focus).map(IVec3::xz) else { return Ok(None) };
    let is_placeholder =
        |at: IVec3| at.y == PLACEHOLDER && source.level.version < Some(VERSION_1_13);

    let mut feet = None;
    if let Some(own) = own {
        feet = land.stand_at(own, !is_placeholder(own))?;
    }
    if feet.is_none() && (source.dimension == Dimension::Nether || land.has_roof(centre)?) {
        feet = land.largest_hollow(centre)?;
    }
    if let (None, Some(own)) = (feet, own) {
        feet = Some(own.with_y(land.probe.top(own.x, own.z)?.map_or(PLACEHOLDER, |top| top + 1)));
    }
    let Some(feet) = feet else { return Ok(None) };
    let eye = feet.as_dvec3() + DVec3::new(0.5, EYE, 0.5);
    let own_yaw = own.map(|_| source.level.spawn_yaw + 180.0).filter(|yaw| yaw.is_finite());
    let yaw = land.clear_yaw(eye, own_yaw)?;
    Ok(Some(Spawn::new(eye, yaw.rem_euclid(360.0), PITCH)))
}

/// Whether the source has a chunk at `position` that is imported, and is not all air.
fn has_land(source: &Source, position: IVec3) -> bool {
    let chunk = position.xz() >> 4_i32;
    let file = source.files.iter().find(|it| it.position == chunk.div_euclid(IVec2::splat(SIDE)));
    let Some(region) = file.and_then(|file| file.open().ok()) else { return false };
    let mut buffers = Buffers::default();
    let decoded =
        region.column(chunk, &mut buffers).and_then(|it| it.decode(&source.level.mod_names));
    let sections = decoded.ok().flatten().map(|decoded| decoded.sections).unwrap_or_default();
    sections.iter().flat_map(|section| &section.palette).any(|entry| !looks::is_air(&entry.name))
}

/// A square of columns, `apart` from each other, with those nearest to `centre` first.
fn columns_around(centre: IVec2, reach: i32, apart: i32) -> Vec<IVec2> {
    let row = |z| (-reach..=reach).map(move |x| IVec2::new(x, z));
    let mut steps = Vec::from_iter((-reach..=reach).flat_map(row));
    steps.sort_by_key(|step| step.length_squared());
    steps.into_iter().map(|step| centre + step * apart).collect()
}

struct Land<'a> {
    probe: Probe,
    blocks: &'a Blocks,
}

impl Land<'_> {
    /// Whether a player can be there, dry and able to see.
    fn is_open(&mut self, at: IVec3) -> Result<bool, Error> {
        Ok(self.blocks.get(self.probe.block(at)?).is_some_and(|block| {
            !block.is_solid() && matches!(block.kind(), BlockKind::Empty | BlockKind::Plant)
        }))
    }

    /// Where the feet go at `spawn` or just above, if there is room. Under cover it takes a floor.
    fn stand_at(&mut self, spawn: IVec3, may_be_covered: bool) -> Result<Option<IVec3>, Error> {
        let top = self.probe.top(spawn.x, spawn.z)?;
        if !HEIGHTS.contains(&spawn.y) {
            return Ok(None);
        }
        for feet in (0..3).map(|up| spawn + IVec3::Y * up) {
            if self.is_open(feet)? && self.is_open(feet + IVec3::Y)? {
                let mut has_floor = false;
                for down in 1..=4 {
                    has_floor |= !self.is_open(feet - IVec3::Y * down)?;
                }
                let is_covered = top.is_some_and(|top| top > feet.y + 1);
                return Ok((!is_covered || may_be_covered && has_floor).then_some(feet));
            }
        }
        Ok(None)
    }

    /// The heights of `column` that are searched, from its top down.
    fn heights(&mut self, column: IVec2) -> Result<impl Iterator<Item = i32> + use<>, Error> {
        let top = self.probe.top(column.x, column.y)?;
        Ok(top.into_iter().flat_map(|top| (top - 384..=top).rev()))
    }

    /// The highest bedrock of `column`, if it is too high to be the world's floor.
    fn roof(&mut self, column: IVec2) -> Result<Option<i32>, Error> {
        let Some(bedrock) = self.blocks.find("minecraft:bedrock") else { return Ok(None) };
        for y in self.heights(column)?.take_while(|&y| y >= 64) {
            if self.probe.block(column.extend(y).xzy())? == bedrock {
                return Ok(Some(y));
            }
        }
        Ok(None)
    }

    /// Whether most of the land around `centre` lies under bedrock.
    fn has_roof(&mut self, centre: IVec2) -> Result<bool, Error> {
        let (mut filled, mut roofed) = (0, 0);
        for column in columns_around(centre, 2, 7) {
            filled += u32::from(self.probe.top(column.x, column.y)?.is_some());
            roofed += u32::from(self.roof(column)?.is_some());
        }
        Ok(2 * roofed > filled)
    }

    /// A place in the tallest open space near `centre` that has a floor and lies under the roof.
    fn largest_hollow(&mut self, centre: IVec2) -> Result<Option<IVec3>, Error> {
        let (mut best, mut tallest) = (None, 2);
        for column in columns_around(centre, 5, 11) {
            let roof = self.roof(column)?.unwrap_or(i32::MAX);
            let mut open = 0;
            for y in self.heights(column)?.skip_while(|&y| y > roof) {
                if self.is_open(column.extend(y).xzy())? {
                    open += 1;
                    continue;
                }
                if open > tallest {
                    let above_floor = ((open - 2) / 2).min(12);
                    (best, tallest) = (Some(column.extend(y + 1 + above_floor).xzy()), open);
                }
                open = 0;
            }
        }
        Ok(best)
    }

    /// How far one sees from `eye`, level, before something is in the way.
    fn sight(&mut self, eye: DVec3, yaw: f32) -> Result<u32, Error> {
        let (sin, cos) = f64::from(yaw).to_radians().sin_cos();
        for distance in 1..SIGHT {
            let point = eye + DVec3::new(sin, 0.0, -cos) * f64::from(distance);
            if !self.is_open(point.floor().as_ivec3())? {
                return Ok(distance);
            }
        }
        Ok(SIGHT)
    }

    /// `wanted` unless it faces a wall, or else the way in which one sees furthest over land.
    fn clear_yaw(&mut self, eye: DVec3, wanted: Option<f32>) -> Result<f32, Error> {
        if let Some(wanted) = wanted
            && self.sight(eye, wanted)? > NEAR
        {
            return Ok(wanted);
        }
        let mut best = (0, 0.0);
        for yaw in (0..16_u8).map(|turn| f32::from(turn) * 22.5) {
            let (sight, (sin, cos)) =
                (self.sight(eye, yaw)?, f64::from(yaw).to_radians().sin_cos());
            let end = (eye + DVec3::new(sin, 0.0, -cos) * f64::from(sight)).floor().as_ivec3();
            let score = if self.probe.top(end.x, end.z)?.is_some() { sight } else { NEAR };
            best = if score > best.0 { (score, yaw) } else { best };
        }
        Ok(best.1)
    }
}
