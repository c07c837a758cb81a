//! Submits the job of one shell.

use farvox_jobs::{Handle, Priority, SlotMap, SpawnError};

use super::{Flow, Halt};
use crate::{
    shells::{FlightId, Shell, Work},
    stages::{Launch, Pipeline, Submitted},
    stream::{Flights, Target},
};

/// Turns a wanting shell into a queued one.
pub(super) struct Starter<'a> {
    flights: &'a mut Flights,
    pipeline: &'a Pipeline,
    priority: Priority,
    after: &'a [FlightId],
}

impl<'a> Starter<'a> {
    pub fn new(
        flights: &'a mut Flights,
        pipeline: &'a Pipeline,
        priority: Priority,
        after: &'a [FlightId],
    ) -> Self {
        Self { flights, pipeline, priority, after }
    }

    pub fn start<T: Default, X>(
        &mut self,
        shell: &mut Shell<T, X>,
        slots: &SlotMap<T>,
        target: Target,
        submit: impl FnOnce(Launch<'_>, Handle<T>) -> Submitted,
    ) -> Flow {
        if self.flights.is_full(self.priority) {
            return Err(Halt::Full);
        }
        let slot = match shell.slot {
            Some(slot) => slot,
            None => *shell.slot.insert(slots.insert(T::default()).map_err(|_| Halt::Full)?),
        };
        for &input in self.after {
            self.flights.hurry(input, self.priority);
        }
        let inputs = self.after.iter().map(|&input| self.flights.job(input));
        let job = submit(self.pipeline.launch(target.stage, self.priority, inputs), slot);
        let job = job.map_err(|error| match error {
            SpawnError::Closed => Halt::PoolClosed,
            _ => Halt::Full,
        })?;
        shell.work = Work::Queued(self.flights.start(job, target, self.priority));
        Ok(())
    }
}
