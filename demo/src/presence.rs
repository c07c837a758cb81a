//! The demo's own messages: where the players are, and the hour.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// Seconds between two reports of a player who moves.
pub const INTERVAL: f64 = 0.1;
/// How fast the sun moves.
pub const HOURS_A_SECOND: f64 = 24.0 / 2400.0;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    pub eye: [f64; 3],
    /// In degrees.
    pub yaw: f32,
    pub pitch: f32,
}

impl Pose {
    pub fn is_sound(&self) -> bool {
        let is_inside = |along: &f64| along.abs() <= 2.0 * f64::from(farvox::WORLD_LIMIT);
        self.eye.iter().all(is_inside) && self.yaw.is_finite() && self.pitch.abs() <= 90.0
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sun {
    pub hour: f64,
    pub moves: bool,
}

impl Sun {
    pub fn is_sound(&self) -> bool {
        (0.0..=24.0).contains(&self.hour)
    }

    pub fn after(self, seconds: f64) -> Self {
        let hour = self.hour + f64::from(self.moves) * HOURS_A_SECOND * seconds;
        Self { hour: hour.rem_euclid(24.0), ..self }
    }
}

#[derive(Serialize, Deserialize)]
pub enum FromPlayer {
    Pose(Pose),
    Sun(Sun),
}

#[derive(Serialize, Deserialize)]
pub enum FromServer {
    /// Players by their numbers. One with no pose has left.
    Players(Vec<(u64, Option<Pose>)>),
    Sun(Sun),
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).expect("a message is plain data")
}

/// Another program's messages are passed over.
pub fn decode<T: DeserializeOwned>(message: &[u8]) -> Option<T> {
    postcard::from_bytes(message).ok()
}
