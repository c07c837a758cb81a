//! Models of the marks that say which lanes have work.

use super::*;
use crate::sched::Signal;

#[test]
fn push_against_clearing_a_mark_leaves_the_lane_marked() {
    model(3, |start| push_against_clearing(start, true));
    model(3, |start| push_against_clearing(start, false));
}

/// A producer that finds its mark set writes nothing. One that does not sets it, and the band's flag.
fn push_against_clearing(start: Start, is_marked: bool) {
    let spawner = unmanned(4);
    let (seat, worker) = (spawner.scheduler().seat(), spawner.clone());
    if is_marked {
        mark_own_lane(&spawner);
    }
    let clearer = start.spawn(move || worker.scheduler().unmark(1 << NORMAL));
    seat.enqueue_one(NORMAL, Id::first(0));
    clearer.join().unwrap();
    let signal = &seat.scheduler.signal;
    assert_eq!(
        (signal.marks(NORMAL), signal.flags() & Signal::BANDS),
        (seat.lane.bit(), 1 << NORMAL)
    );
}
