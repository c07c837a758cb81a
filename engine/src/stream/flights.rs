//! The jobs that a world has submitted and whose results it has not taken yet.

use std::time::{Duration, Instant};

use farvox_jobs::{Job, Outcome, Priority};

use crate::{
    fault::STALL,
    model::NodePos,
    shells::FlightId,
    stages::{Done, Output, Stage},
    world::StageStats,
};

/// More time than this between two looks does not count: the whole process may have been paused.
const LONGEST_GAP: Duration = Duration::from_millis(250);

/// The priority of the meshes of an edit near the viewer. They have seats of their own, and their
/// results are taken however little time is left.
pub(crate) const URGENT: Priority = Priority::High;
pub(crate) const URGENT_SEATS: u16 = 256;

/// The shell that a job works for: its stage, and its cell in that stage's grid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub stage: Stage,
    pub cell: NodePos,
}

struct Flight {
    job: Job<Done>,
    target: Target,
    priority: Priority,
    /// The job's output, while the world has no room for it.
    held: Option<Box<Output>>,
    /// How long the job has been seen to run.
    running: Duration,
}

/// What a look at a flight found.
pub(crate) enum News {
    Ended(Result<Output, Outcome>),
    /// The job has been running for too long; `first` is true the first time that this is said.
    Stalled {
        first: bool,
    },
}

pub(crate) struct Flights {
    seats: Vec<Option<Flight>>,
    free: Vec<FlightId>,
    /// Those of edits, then the rest with the oldest first.
    active: Vec<FlightId>,
    polled: Option<Instant>,
    pub stats: [StageStats; Stage::ALL.len()],
}

impl Flights {
    pub fn new(limit: u16) -> Self {
        let limit = limit + URGENT_SEATS;
        Self {
            seats: (0..limit).map(|_| None).collect(),
            free: (0..limit).rev().map(FlightId).collect(),
            active: Vec::with_capacity(limit.into()),
            polled: None,
            stats: Default::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.active.len()
    }

    pub fn is_full(&self, priority: Priority) -> bool {
        self.free.len() <= if priority == URGENT { 0 } else { URGENT_SEATS.into() }
    }

    pub fn start(&mut self, job: Job<Done>, target: Target, priority: Priority) -> FlightId {
        let id = self.free.pop().expect("a job is submitted only while there is room");
        let flight = Flight { job, target, priority, held: None, running: Duration::ZERO };
        self.seats[usize::from(id.0)] = Some(flight);
        self.active.insert(if priority > Priority::Low { 0 } else { self.active.len() }, id);
        self.stats[target.stage as usize].pending += 1;
        id
    }

    /// Raises a job to the priority of one that depends on it. Its result keeps its turn to be taken.
    pub fn hurry(&mut self, id: FlightId, priority: Priority) {
        let flight = self.seats[usize::from(id.0)].as_mut().expect("a shell's flight is active");
        if flight.priority < priority {
            flight.job.set_priority(priority);
            flight.priority = priority;
        }
    }

    pub fn job(&self, id: FlightId) -> &Job<Done> {
        &self.seats[usize::from(id.0)].as_ref().expect("a shell's flight is active").job
    }

    /// Looks at the flights in order, until `hear` says to stop.
    pub fn poll(&mut self, now: Instant, mut hear: impl FnMut(FlightId, Target, News) -> Heard) {
        let gap =
            self.polled.replace(now).map_or(Duration::ZERO, |last| now - last).min(LONGEST_GAP);
        let (mut going, mut past_edits) = (true, false);
        self.active.retain(|&id| {
            if !going && past_edits {
                return true;
            }
            let seat = &mut self.seats[usize::from(id.0)];
            let flight = seat.as_mut().expect("an active flight has a seat");
            past_edits |= flight.priority <= Priority::Low;
            if !going && flight.priority != URGENT {
                return true;
            }
            let stats = &mut self.stats[flight.target.stage as usize];
            let Some(news) = flight.news(gap, stats) else { return true };
            let ended = matches!(news, News::Ended(_));
            match hear(id, flight.target, news) {
                Heard::Later(output) => {
                    flight.held = Some(Box::new(output));
                    return true;
                }
                Heard::Stop => going = false,
                Heard::Next => {}
            }
            if ended {
                stats.pending -= 1;
                *seat = None;
                self.free.push(id);
            }
            !ended
        });
    }
}

/// The answer to a piece of [`News`].
pub(crate) enum Heard {
    Next,
    Stop,
    /// Offer this output again at the next look.
    Later(Output),
}

impl Flight {
    fn news(&mut self, gap: Duration, stats: &mut StageStats) -> Option<News> {
        if let Some(output) = self.held.take() {
            return Some(News::Ended(Ok(*output)));
        }
        let Some(outcome) = self.job.outcome() else {
            let before = self.running;
            self.running += if self.job.is_running() { gap } else { Duration::ZERO };
            return (self.running >= STALL).then_some(News::Stalled { first: before < STALL });
        };
        let done = self.job.take();
        if let Some(done) = &done {
            stats.ran += u64::from(!matches!(done.output, Output::Deferred));
            stats.busy += done.busy;
        }
        stats.rejected += u64::from(matches!(outcome, Outcome::Rejected | Outcome::Skipped));
        Some(News::Ended(done.map(|done| done.output).ok_or(outcome)))
    }
}

impl Drop for Flight {
    fn drop(&mut self) {
        if !self.job.is_finished() {
            self.job.cancel();
        }
    }
}
