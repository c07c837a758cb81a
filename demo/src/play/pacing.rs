//! When frames run. The system asks for them while the window is in sight, and a timer runs them when
//! it does not, so that the world goes on streaming.

use std::time::{Duration, Instant};

/// How often the world is updated while the window shows nothing.
const HIDDEN_INTERVAL: Duration = Duration::from_millis(50);

/// What to do when the timer runs out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Due {
    /// Try again to draw: the last frame could not be shown.
    Frame,
    /// Only update the world. Wayland says nothing of a hidden window, but stops asking for frames,
    /// and presenting one regardless may block.
    Update,
}

pub struct Pacing {
    deadline: Instant,
    then: Due,
}

impl Pacing {
    pub fn new(now: Instant) -> Self {
        Self { deadline: now + HIDDEN_INTERVAL, then: Due::Update }
    }

    /// Notes that a frame has ended, whether it tried to draw, and whether the window showed it.
    pub fn note(&mut self, drew: bool, shown: bool, now: Instant) {
        self.deadline = now + HIDDEN_INTERVAL;
        self.then = if drew && !shown { Due::Frame } else { Due::Update };
    }

    pub fn deadline(&self) -> Instant {
        self.deadline
    }

    pub fn due(&self, now: Instant) -> Option<Due> {
        (now >= self.deadline).then_some(self.then)
    }

    /// A window that cannot show frames would be asked for them without a pause.
    pub fn wants_redraw(&self) -> bool {
        self.then == Due::Update
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs a second of the event loop, on a system that answers a request for a frame after `delay`
    /// milliseconds. Returns the frames that tried to draw, and those that did not.
    fn frames(delay: Option<u64>, can_show: bool) -> [u32; 2] {
        let start = Instant::now();
        let (mut pacing, mut counts, mut redraw_at) = (Pacing::new(start), [0; 2], None);
        for ms in 1..=1000 {
            let now = start + Duration::from_millis(ms);
            let redraw = redraw_at.take_if(|at| *at <= ms).map(|_| Due::Frame);
            if let Some(due) = redraw.or(pacing.due(now)) {
                pacing.note(due == Due::Frame, due == Due::Frame && can_show, now);
                counts[usize::from(due == Due::Update)] += 1;
            }
            if pacing.wants_redraw() {
                redraw_at = redraw_at.or(delay.map(|delay| ms + delay));
            }
        }
        counts
    }

    #[test]
    fn world_is_updated_twenty_times_a_second_whatever_hides_the_window() {
        assert_eq!(frames(Some(10), true), [99, 0], "in sight");
        assert_eq!(frames(None, true), [0, 20], "hidden on Wayland");
        assert_eq!(frames(Some(1), false), [20, 0], "minimised");
    }
}
