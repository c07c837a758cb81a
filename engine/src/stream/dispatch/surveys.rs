//! Dispatches regions and LOD heightmaps.

use farvox_jobs::Handle;
use glam::Vec3Swizzles;

use super::{Dispatch, Flow, Starter};
use crate::{
    model::{Bounds, Level, NodePos},
    shells::{FlightId, Shell, Shells, SurveyShell, Work, survey_of},
    stages::{Launch, Stage, SurveySlot, lod_heightmap, region},
    stream::Target,
};

/// What a column's survey says so far.
#[derive(Clone, Copy)]
pub(super) enum Lead {
    /// Its shell has not entered range yet.
    Absent,
    Queued(Handle<SurveySlot>, FlightId),
    Known(Handle<SurveySlot>, Bounds),
    Failed,
}

impl Lead {
    /// The survey's slot, and its job if that has not landed.
    pub fn input(self) -> Option<(Handle<SurveySlot>, Option<FlightId>)> {
        match self {
            Self::Queued(slot, flight) => Some((slot, Some(flight))),
            Self::Known(slot, _) => Some((slot, None)),
            Self::Absent | Self::Failed => None,
        }
    }
}

impl Dispatch<'_> {
    /// Starts the drawn viewer's survey in `cell` if it is wanted, and returns its shell.
    pub(super) fn survey(&mut self, cell: NodePos) -> Flow<Option<SurveyShell>> {
        let shell = self.start_survey(cell, |shells| shells.surveys.get_mut(cell))?;
        let grid = &mut self.shells.surveys[cell.level()];
        if let Some(seat) = grid.open_seat(cell.coords().xz()) {
            grid.set_open(seat, false);
        }
        Ok(shell)
    }

    /// Starts the survey whose shell `find` finds, if it is wanted, and returns that shell.
    pub(super) fn start_survey(
        &mut self,
        cell: NodePos,
        find: impl Fn(&mut Shells) -> Option<&mut SurveyShell>,
    ) -> Flow<Option<SurveyShell>> {
        let Some(mut shell) = find(self.shells).copied() else { return Ok(None) };
        if shell.work == Work::Wanted {
            let (stage, submit) = match cell.level() {
                Level::FULL => (Stage::Region, region::submit as fn(Launch<'_>, _, _) -> _),
                _ => (Stage::LodHeightmap, lod_heightmap::submit as _),
            };
            let mut starter = Starter::new(self.flights, self.pipeline, self.priority, &[]);
            let (slots, target) = (&self.shells.slots.surveys, Target { stage, cell });
            let started =
                starter.start(&mut shell, slots, target, |launch, slot| submit(launch, slot, cell));
            *find(self.shells).expect("the shell was just there") = shell;
            started?;
            self.clock.tick(1);
        }
        Ok(Some(shell))
    }

    pub(super) fn lead(&mut self, node: NodePos) -> Flow<Lead> {
        let shell = self.survey(survey_of(node))?;
        Ok(self.lead_from(shell, node))
    }

    pub(super) fn lead_from(&self, survey: Option<SurveyShell>, node: NodePos) -> Lead {
        match survey {
            Some(Shell { work: Work::Queued(flight), slot: Some(slot), .. }) => {
                Lead::Queued(slot, flight)
            }
            Some(Shell { work: Work::Done, slot: Some(slot), .. }) => {
                let pinned = self.shells.slots.surveys.pin(slot).expect("a shell's slot is live");
                let surveyed = pinned.get().expect("a survey that is done is there");
                Lead::Known(slot, surveyed.bounds(node))
            }
            Some(Shell { work: Work::Failed, .. }) => Lead::Failed,
            _ => Lead::Absent,
        }
    }
}
