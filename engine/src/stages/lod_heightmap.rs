//! Reads the generator. Writes its survey of one column of one level, and that column's bounds.
//!
//! The survey takes in the padding, so a LOD job needs no heightmap but its own.

use farvox_jobs::Handle;

use super::{Launch, Submitted, SurveySlot, Surveyed};
use crate::model::{Area, NodePos};

pub(crate) fn submit(launch: Launch<'_>, slot: Handle<SurveySlot>, column: NodePos) -> Submitted {
    let area = Area::under(column).padded();
    Surveyed::submit(launch, slot, (area, 1), move |_| area)
}
