//! Structures on a level where they are too small or too many to be set one by one.

use farvox::{Level, Volume, glam::IVec2};

use super::{
    Structure,
    land::{Land, Surveyed},
    scatter::Seeded,
    structure::FromAbove,
};
use crate::{
    area::columns,
    sampling::{nearest_border, sampled_block},
};

/// A share of the ground that is too small to be seen.
const FAINT: f32 = 0.02;
/// How much more of the ground a structure hides than it covers, for each time that it is as high as it is wide:
/// far land is seen from the side.
const SLANT: f32 = 1.5;

/// Each look, with the share of the suitable ground that it and those before it take.
#[derive(Clone)]
pub(super) struct Density(Vec<(f32, FromAbove)>);

impl Density {
    pub fn new(structures: &[Structure], chance: f32, spacing: i32) -> Self {
        let per_column = chance.min(1.0) / (structures.len() as f32 * (spacing as f32).powi(2));
        let hidden = |look: FromAbove| {
            let columns = look.columns as f32;
            per_column * (columns + SLANT * columns.sqrt() * look.height as f32)
        };
        let looks = structures.iter().map(|it| it.0.from_above);
        let (all, mut sum) = (looks.clone().map(hidden).sum::<f32>().max(1.0), 0.0);
        let shares = looks.map(|look| {
            sum += hidden(look) / all;
            (sum, look)
        });
        Self(shares.collect())
    }

    pub fn shows(&self) -> bool {
        self.0.last().is_some_and(|it| it.0 >= FAINT)
    }

    /// The most voxels by which it raises the ground.
    pub fn rise(&self, level: Level) -> i32 {
        self.0.iter().map(|it| nearest_border(level, it.1.height)).max().unwrap_or(0)
    }

    /// `near` holds the columns around `volume` too.
    pub fn paint(&self, volume: &mut Volume, scatter: &Seeded, near: &Surveyed, land: &Land) {
        let (area, level) = (volume.area(), volume.level());
        for (x, z, _) in columns(area, area) {
            let column = area.min() + IVec2::new(x as i32, z as i32);
            // A column has the fate of one of its children, so woods keep their shapes from level to level.
            let at = column.map(|voxel| sampled_block(level, voxel));
            let share = scatter.dice.with(-4).at(at).share();
            let Some((_, look)) = self.0.iter().find(|it| share < it.0) else { continue };
            let Some(site) = scatter.site(land, near, at, 1) else { continue };
            let (top, rise) = (site.ground.top(), nearest_border(level, look.height));
            let bits = volume.column_bits(if rise > 0 { top..top + rise } else { top - 1..top });
            if bits != 0 {
                volume.paint_column(x, z, bits, look.block);
            }
        }
    }
}
