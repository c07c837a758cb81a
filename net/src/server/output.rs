//! The frames that wait to be sent to one client.

use std::{collections::VecDeque, time::Instant};

use super::limits::Bucket;
use crate::protocol::{Greeting, ToClient, frame};

/// Land is queued while less than this share of a second's bytes waits, so that a change never waits long behind it.
const LAND_SHARE: f64 = 0.025;
/// Changes are queued while this many more bytes wait at most. Past the second figure the client is too slow.
const CHANGES_BYTES: usize = 256 << 10;
const MOST_BYTES: usize = 4 << 20;

pub(super) struct Output {
    frames: VecDeque<Vec<u8>>,
    bytes: usize,
    /// The largest frame that waits, which may be a chunk with all its data.
    largest: usize,
    land_bytes: usize,
    rate: Bucket,
    is_greeted: bool,
    /// When the transport last asked for output.
    pub asked_at: Instant,
    pub sent_at: Instant,
}

impl Output {
    pub fn new(bytes_per_second: u32, now: Instant) -> Self {
        let (frames, bytes, largest, is_greeted) = Default::default();
        let land_bytes =
            ((f64::from(bytes_per_second) * LAND_SHARE) as usize).clamp(1, MOST_BYTES / 2);
        let rate = Bucket::new(bytes_per_second, 2.0 * LAND_SHARE, now);
        Self { frames, bytes, largest, land_bytes, rate, is_greeted, asked_at: now, sent_at: now }
    }

    pub fn push(&mut self, message: &ToClient<'_>) {
        let frame = frame(message);
        self.bytes += frame.len();
        self.largest = self.largest.max(frame.len());
        self.frames.push_back(frame);
    }

    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    pub fn has_room_for_land(&self) -> bool {
        self.bytes < self.land_bytes
    }

    pub fn has_room_for_changes(&self, bytes: usize) -> bool {
        self.bytes + bytes <= self.land_bytes + CHANGES_BYTES
    }

    pub fn overflows(&self) -> bool {
        self.bytes > MOST_BYTES + self.largest
    }

    /// Replaces all that waits.
    pub fn end_with(&mut self, message: &ToClient<'_>) {
        (self.frames, self.bytes) = Default::default();
        self.push(message);
    }

    /// As many whole frames as the rate allows, or `all`.
    pub fn take(&mut self, now: Instant, all: bool) -> Vec<u8> {
        self.asked_at = now;
        let is_first = !std::mem::replace(&mut self.is_greeted, true);
        let mut taken = if is_first { frame(&Greeting::OURS) } else { Vec::new() };
        while let Some(frame) = self.frames.pop_front_if(|_| all || self.rate.has_tokens(now)) {
            self.rate.spend(frame.len());
            self.bytes -= frame.len();
            taken.extend(frame);
            self.sent_at = now;
        }
        self.largest = self.largest.min(self.bytes);
        taken
    }
}
