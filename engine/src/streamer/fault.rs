//! Things that go wrong while a world streams, and that it carries on from.

use std::time::Duration;

use crate::{
    model::{Error, NodePos},
    stages::Stage,
};

/// A job that runs for this long is reported as stalled.
pub(crate) const STALL: Duration = Duration::from_secs(2);

/// Something that went wrong while the world streamed. The world carries on.
///
/// Where a node is missing, its parent or its children are drawn. A missing top-level node has a
/// stand-in: a plain at height 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The generator panicked. The job is not tried again while its node stays in range.
    #[error("the generator panicked in the {} stage at {node}: {message}", stage.name())]
    #[non_exhaustive]
    Panicked {
        /// The job's stage.
        stage: Stage,
        /// The job's node; for a survey, the first of its columns, at height 0.
        node: NodePos,
        /// What the panic said.
        message: String,
    },
    /// A job has been running for seconds. Its result is still used if it comes.
    #[error("the generator has spent over {} s in the {} stage at {node}", STALL.as_secs(), stage.name())]
    #[non_exhaustive]
    Stalled {
        /// The job's stage.
        stage: Stage,
        /// The job's node; for a survey, the first of its columns, at height 0.
        node: NodePos,
    },
    /// The viewer's position was not a number, so the viewer stayed where it was.
    #[error("the viewer's position is NaN; the world keeps the last position that was a number")]
    ViewerIsNan,
    /// The pool was dropped, so nothing more can load.
    #[error("the world's pool has been dropped; keep it for as long as the world is updated")]
    PoolDropped,
    /// A record could not be read, an edit could not be applied, or saving failed. A node that
    /// needs a damaged record is missing; it is never generated afresh.
    #[error(transparent)]
    Error(Error),
}

/// The faults that nobody has taken yet. Repeats, and those past a limit, are dropped; delays
/// make way for failures.
#[derive(Default)]
pub(crate) struct Faults(Vec<Fault>);

impl Faults {
    const LIMIT: usize = 64;

    pub fn push(&mut self, fault: Fault) {
        if self.0.contains(&fault) {
            return;
        }
        if self.0.len() == Self::LIMIT && !is_delay(&fault) {
            self.0.extract_if(.., |fault| is_delay(fault)).next();
        }
        if self.0.len() < Self::LIMIT {
            self.0.push(fault);
        }
    }

    pub fn append(&mut self, more: &mut Self) {
        more.0.drain(..).for_each(|fault| self.push(fault));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The oldest that is more than a delay.
    pub fn take_failure(&mut self) -> Option<Fault> {
        self.0.extract_if(.., |fault| !is_delay(fault)).next()
    }

    pub fn take(&mut self) -> Vec<Fault> {
        std::mem::take(&mut self.0)
    }
}

fn is_delay(fault: &Fault) -> bool {
    matches!(fault, Fault::Stalled { .. })
}

#[test]
fn no_number_of_delays_hides_a_failure() {
    let mut faults = Faults::default();
    for x in 0..200 {
        let node = NodePos::new(crate::model::Level::FULL, glam::IVec3::X * x);
        faults.push(Fault::Stalled { stage: Stage::Region, node });
    }
    faults.push(Fault::PoolDropped);
    assert_eq!([(); 2].map(|()| faults.take_failure()), [Some(Fault::PoolDropped), None]);
    assert_eq!(faults.take().len(), Faults::LIMIT - 1);
}
