//! Moves a body among blocks: along an axis, up a step, and out of what it is in.

use glam::DVec3;

use super::{Body, EYE, WAIST};
use crate::{
    model::{Block, Face},
    query::{
        sweep::{self, Contact},
        terrain::Terrain,
    },
    world::NotLoaded,
};

/// How far a body is pushed to get it out of shapes: the height of a fence.
const LONGEST_PUSH: f64 = 1.5;

impl Body {
    pub(super) fn corners(&self, feet: DVec3) -> [DVec3; 2] {
        let half = DVec3::new(self.width, 0.0, self.width) / 2.0;
        [feet - half, feet + half.with_y(self.height)]
    }

    pub(super) fn cast(
        &self,
        terrain: &mut Terrain,
        feet: DVec3,
        motion: DVec3,
    ) -> Result<Option<Contact>, NotLoaded> {
        let blocks = terrain.blocks;
        let is_solid = |id| blocks.get(id).is_some_and(Block::is_solid);
        sweep::cast(terrain, self.corners(feet), motion, is_solid)
    }

    /// Where the feet are along the axis of `face` when the body touches that face of `part`. It comes from
    /// the face and not from a distance, so that pushing on it moves nothing.
    fn touching(&self, part: [DVec3; 2], face: Face) -> f64 {
        let (axis, side) = (face.axis(), usize::from(face.is_positive()));
        part[side][axis] - self.corners(DVec3::ZERO)[1 - side][axis]
    }

    /// Where the feet end up after moving along `axis`, and what stopped them.
    pub(super) fn shift(
        &self,
        terrain: &mut Terrain,
        mut feet: DVec3,
        axis: usize,
        by: f64,
    ) -> Result<(DVec3, Option<Contact>), NotLoaded> {
        let contact = self.cast(terrain, feet, DVec3::AXES[axis] * by)?;
        feet[axis] = match contact {
            None => feet[axis] + by,
            Some(Contact { hit, part, .. }) => {
                hit.face.map_or(feet[axis], |face| self.touching(part, face))
            }
        };
        Ok((feet, contact))
    }

    /// Walks along `axis`, up a step if need be. Returns whether it was stopped.
    pub(super) fn walk(
        &mut self,
        terrain: &mut Terrain,
        axis: usize,
        by: f64,
    ) -> Result<bool, NotLoaded> {
        let (start, mut obstacle) = (self.feet, None);
        if by != 0.0 {
            (self.feet, obstacle) = self.shift(terrain, start, axis, by)?;
        }
        if !(self.on_ground || self.swimming) {
            return Ok(obstacle.is_some());
        }
        // A swimmer climbs a bank that is a step above the water.
        let step = self.step + if self.swimming { self.height * WAIST } else { 0.0 };
        // Each height in turn, since the highest may pass over a low opening.
        let mut floor = start.y;
        while let Some(Contact { part: [_, top], .. }) = obstacle {
            let next = floor.floor() + 1.0;
            floor = if top.y > floor { top.y.min(next) } else { next };
            if floor > start.y + step {
                return Ok(true);
            }
            let (lifted, ceiling) = self.shift(terrain, start, 1, floor - start.y)?;
            if ceiling.is_some() {
                return Ok(true);
            }
            let beyond;
            (beyond, obstacle) = self.shift(terrain, lifted, axis, by)?;
            if beyond[axis] != self.feet[axis] {
                self.eye_lag = (self.eye_lag + beyond.y - start.y).min(self.height * (EYE - 0.2));
                self.feet = beyond;
                break;
            }
        }
        Ok(false)
    }

    /// Takes the shortest way out of shapes. From a cube it goes to the nearest free place beside it, or
    /// else up a block.
    pub(super) fn escape(&mut self, terrain: &mut Terrain) -> Result<(), NotLoaded> {
        let mut pushes = Vec::new();
        // Up comes first, and so wins a tie.
        for face in [Face::PosY, Face::NegX, Face::PosX, Face::NegZ, Face::PosZ, Face::NegY] {
            pushes.extend(self.pushed_out(terrain, face)?);
        }
        let by_distance =
            |a: &DVec3, b: &DVec3| a.distance(self.feet).total_cmp(&b.distance(self.feet));
        if let Some(feet) = pushes.into_iter().min_by(by_distance) {
            self.move_to(feet);
            return Ok(());
        }

        let middle = self.feet.floor() + DVec3::new(0.5, 0.0, 0.5);
        let mut candidates =
            Vec::from_iter(Face::ALL.map(|face| middle + face.normal().as_dvec3()));
        candidates.push(middle);
        candidates.sort_by(by_distance);
        // Up wins a tie: that is how one builds a pillar.
        let above = self.feet.with_y(middle.y + 1.0);
        let nearer = candidates
            .partition_point(|candidate| candidate.distance(self.feet) < above.y - self.feet.y);
        candidates.insert(nearer, above);
        for candidate in candidates {
            if self.cast(terrain, candidate, DVec3::ZERO)?.is_none() {
                self.move_to(candidate);
                return Ok(());
            }
        }
        self.move_to(above);
        Ok(())
    }

    /// The first free place toward `face`, if only shapes are on the way there.
    fn pushed_out(&self, terrain: &mut Terrain, face: Face) -> Result<Option<DVec3>, NotLoaded> {
        let mut feet = self.feet;
        while feet.distance(self.feet) <= LONGEST_PUSH {
            match self.cast(terrain, feet, DVec3::ZERO)? {
                None => return Ok(Some(feet)),
                Some(Contact { is_cube: true, .. }) => break,
                Some(Contact { part, .. }) => feet[face.axis()] = self.touching(part, face),
            }
        }
        Ok(None)
    }
}
