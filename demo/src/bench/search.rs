//! Narrows down the highest speed at which a flight passes.

const SLOWEST: f64 = 100.0;
const FASTEST: f64 = 200_000.0;
/// From one speed to the next, until one flight has passed and one has failed.
const STRIDE: f64 = 1.4;
/// The search ends once the failure is no more than this many times the pass.
const PRECISION: f64 = 1.06;

/// The top speed lies between these, in blocks a second.
#[derive(Clone, Copy, Default)]
pub struct Bracket {
    pub passed: Option<f64>,
    pub failed: Option<f64>,
}

impl Bracket {
    /// The speed to try next, until the search has ended.
    pub fn next_speed(self, guess: f64) -> Option<f64> {
        let speed = match (self.passed, self.failed) {
            (None, None) => Some(guess.clamp(SLOWEST, FASTEST)),
            (Some(low), None) => Some(low * STRIDE),
            (None, Some(high)) => Some(high / STRIDE),
            (Some(low), Some(high)) => (high > low * PRECISION).then(|| (low * high).sqrt()),
        };
        speed.map(f64::round).filter(|speed| (SLOWEST..=FASTEST).contains(speed))
    }

    pub fn record(&mut self, speed: f64, passed: bool) {
        *if passed { &mut self.passed } else { &mut self.failed } = Some(speed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(limit: f64) -> Bracket {
        let (mut bracket, mut flights) = (Bracket::default(), 0);
        while let Some(speed) = bracket.next_speed(3_000.0) {
            bracket.record(speed, speed <= limit);
            flights += 1;
            assert!(flights < 20);
        }
        bracket
    }

    #[test]
    fn limit_is_found_within_six_percent_and_the_search_always_ends() {
        for limit in [150.0, 2_999.0, 3_000.0, 7_777.0, 90_000.0] {
            let best = find(limit).passed.unwrap();
            assert!(best <= limit && limit < best * 1.06, "{best} for {limit}");
        }
        assert_eq!((find(0.0).passed, find(f64::MAX).failed), (None, None));
    }
}
