//! Finds the highest speed at which a flight passes, in few flights.
//!
//! It tries speeds 5% apart: with growing strides from a guess until one flight has passed and one
//! has failed, and then by halving. Noise only ever makes a flight fail, so the failure that would
//! end the search is flown again if the flight is short enough for one pause to have decided it.

use std::collections::BTreeMap;

use crate::routes::LENGTH;

/// Speed number n is `SLOWEST × RATIOⁿ` blocks a second, for n up to `LAST`.
const SLOWEST: f64 = 200.0;
const RATIO: f64 = 1.05;
const LAST: i32 = 120;
/// The p01 of a longer flight leaves out five frames or more.
const SHORT_SECONDS: f64 = 10.0;

pub struct Search {
    /// The number of the speed to try next.
    next: Option<i32>,
    stride: i32,
    passed: Option<i32>,
    /// How often each speed has failed.
    failed: BTreeMap<i32, u32>,
}

fn speed(number: i32) -> f64 {
    (SLOWEST * RATIO.powi(number) / 10.0).round() * 10.0
}

impl Search {
    pub fn new(guess: f64) -> Self {
        let first = ((guess / SLOWEST).log(RATIO).round() as i32).clamp(0, LAST);
        Self { next: Some(first), stride: 1, passed: None, failed: BTreeMap::new() }
    }

    /// The speed to try, until the search has ended.
    pub fn next_speed(&self) -> Option<f64> {
        self.next.map(speed)
    }

    /// The highest speed that has passed. Each pass is higher than the one before.
    pub fn best(&self) -> Option<f64> {
        self.passed.map(speed)
    }

    /// Takes the outcome of a flight at [`next_speed`](Self::next_speed).
    pub fn record(&mut self, passed: bool) {
        let tried = self.next.expect("the search has not ended");
        if passed {
            self.passed = Some(tried);
            if self.failed.remove(&tried).is_some() {
                self.stride = 1;
            }
        } else {
            *self.failed.entry(tried).or_default() += 1;
        }
        self.stride = (self.stride * 2).min(8);
        self.next = match (self.passed, self.failed.first_key_value()) {
            (Some(low), Some((&high, _))) if high - low > 1 => Some(low.midpoint(high)),
            (Some(_), Some((&high, &failures))) => {
                (failures == 1 && LENGTH / speed(high) < SHORT_SECONDS).then_some(high)
            }
            _ if passed => (tried < LAST).then(|| LAST.min(tried + self.stride)),
            _ => (tried > 0).then(|| 0.max(tried - self.stride)),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Searches for `limit`, with the flight numbered `spoilt` failing whatever its speed.
    fn find(guess: f64, limit: f64, spoilt: Option<usize>) -> Option<f64> {
        let (mut search, mut flights) = (Search::new(guess), 0);
        while let Some(speed) = search.next_speed() {
            search.record(speed <= limit && spoilt != Some(flights));
            flights += 1;
            assert!(flights < 30);
        }
        search.best()
    }

    #[test]
    fn limit_is_found_within_a_step_though_any_one_short_flight_is_spoilt() {
        for limit in [2_500.0, 5_000.0, 6_100.0, 9_000.0, 30_000.0] {
            for spoilt in [None].into_iter().chain((0..10).map(Some)) {
                let best = find(6_000.0, limit, spoilt).unwrap();
                assert!(best <= limit && best * 1.06 > limit, "{best} for {limit}, {spoilt:?}");
            }
        }
    }

    #[test]
    fn search_ends_when_every_flight_fails_or_passes() {
        assert_eq!(find(6_000.0, 0.0, None), None);
        assert_eq!(find(6_000.0, f64::MAX, None), Some(speed(LAST)));
    }
}
