//! What a server allows each client.

use std::time::{Duration, Instant};

/// What a server allows. Start from the default, and set what you need.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    /// Clients at one time. The default is 128.
    pub clients: usize,
    /// What each is sent in a second, on average. The default is 8 MiB.
    pub bytes_per_second: u32,
    /// Each one's range, in tiles of 8 × 8 columns of nodes. The default of 2,048 holds a radius of 40 with 8 levels.
    pub tiles: usize,
    /// The chunks that one edit may reach. The default is 4,096.
    pub edit_chunks: u32,
    /// The bytes of one edit, before they are compressed. The default is 1 MiB.
    pub edit_bytes: u32,
    /// The chunks that a client may edit in a second; a small edit counts as one. Faster edits wait. The default is 1,000.
    pub edit_chunks_per_second: u32,
    /// The bytes of one of the game's messages, in either direction. The default is 16 KiB, and the most 1 MiB.
    pub message_bytes: u32,
    /// The game's messages that a client may send in a second, over five seconds. The default is 200.
    pub messages_per_second: u32,
    /// How long a client may be silent, or leave its output untaken. The default is 30 s.
    pub timeout: Duration,
    /// The time after which a tick starts no more work. The default is 3 ms.
    pub tick_budget: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            clients: 128,
            bytes_per_second: 8 << 20,
            tiles: 2048,
            edit_chunks: 4096,
            edit_bytes: 1 << 20,
            edit_chunks_per_second: 1000,
            message_bytes: 16 << 10,
            messages_per_second: 200,
            timeout: Duration::from_secs(30),
            tick_budget: Duration::from_millis(3),
        }
    }
}

/// A token bucket. What is spent may exceed what it holds, and is then owed.
pub(super) struct Bucket {
    per_second: f64,
    capacity: f64,
    tokens: f64,
    filled_at: Instant,
}

impl Bucket {
    /// It holds what comes in `seconds`, and starts full.
    pub fn new(per_second: u32, seconds: f64, now: Instant) -> Self {
        let capacity = f64::from(per_second) * seconds;
        Self { per_second: per_second.into(), capacity, tokens: capacity, filled_at: now }
    }

    pub fn has_tokens(&mut self, now: Instant) -> bool {
        let passed = now.saturating_duration_since(self.filled_at).as_secs_f64();
        self.tokens = (self.tokens + passed * self.per_second).min(self.capacity);
        self.filled_at = self.filled_at.max(now);
        self.tokens > 0.0
    }

    pub fn spend(&mut self, tokens: usize) {
        self.tokens -= tokens as f64;
    }

    pub fn give_back(&mut self, tokens: usize) {
        self.tokens += tokens as f64;
    }

    /// Spends one token, if there is any.
    pub fn allows(&mut self, now: Instant) -> bool {
        self.spend(1);
        self.has_tokens(now)
    }
}
