//! A finished survey, which is what a region and a LOD heightmap both are.

use farvox_jobs::Handle;
use glam::{IVec2, Vec3Swizzles};

use super::{Launch, Output, Submitted, SurveySlot};
use crate::model::{Area, Bounds, NodePos, Survey, Volume};

pub(crate) struct Surveyed {
    survey: Box<dyn Survey>,
    /// For each column of nodes, with z running fastest.
    bounds: Box<[Bounds]>,
    /// Columns along a side, a power of two.
    width: i32,
}

impl Surveyed {
    /// Submits the survey of `area`, with bounds for `width`² columns that `column` gives the areas of.
    pub(super) fn submit(
        Launch { job, slots, shared }: Launch<'_>,
        slot: Handle<SurveySlot>,
        (area, width): (Area, i32),
        column: impl Fn(IVec2) -> Area + Send + 'static,
    ) -> Submitted {
        job.with(&slots.surveys, slot).spawn(move |_, slot| {
            shared.timed(|shared| {
                let survey = shared.generator.survey(area);
                let columns = (0..width * width).map(|n| column(IVec2::new(n / width, n % width)));
                let bounds: Box<[_]> = columns.map(|column| survey.bounds(column)).collect();
                shared.blocks.check(bounds.iter().map(|bounds| bounds.rock()));
                _ = slot.set(shared.voxels.add(survey.bytes(), Self { survey, bounds, width }));
                Output::Survey
            })
        })
    }

    /// The bounds of the column that holds `node`.
    pub fn bounds(&self, node: NodePos) -> Bounds {
        let local = node.coords().xz() & (self.width - 1);
        self.bounds[(local.x * self.width + local.y) as usize]
    }

    /// Moves `volume` to `node` and generates it.
    pub(super) fn fill(&self, volume: &mut Volume, node: NodePos) {
        volume.reset(node);
        match self.bounds(node).uniform(volume.heights()) {
            Some(block) => volume.fill(block),
            None => self.survey.fill(volume),
        }
    }
}
