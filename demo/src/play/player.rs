//! What a world remembers of its player, besides the camera.

use anyhow::Result;
use farvox::{Blocks, Save};
use serde::{Deserialize, Serialize};

use super::{hands::Hands, pilot::Pilot};
use crate::{blocks::to_hold, cli::Options};

/// An attachment, as JSON. Keys that are not known here are left for later versions.
#[derive(Serialize, Deserialize)]
pub struct Player {
    walking: bool,
    /// The name of the block in hand.
    block: String,
    brush_radius: i32,
    brush_is_round: bool,
    hour: f64,
}

impl Player {
    /// The name of the attachment.
    pub const NAME: &str = "farvox:player";

    pub fn of(pilot: &Pilot, hands: &Hands, blocks: &Blocks) -> Self {
        Self {
            walking: pilot.body.is_some(),
            block: blocks.get(hands.block).map_or("", |block| block.name()).into(),
            brush_radius: hands.radius(),
            brush_is_round: hands.is_round,
            hour: pilot.view.hour,
        }
    }

    /// One that cannot be read is no reason to refuse the world.
    pub fn load(save: Option<&Save>) -> Option<Self> {
        let read = |save: &Save| -> Result<_> {
            let bytes = save.attachment(Self::NAME)?;
            Ok(bytes.map(|bytes| serde_json::from_slice(&bytes)).transpose()?)
        };
        read(save?).inspect_err(|error| log!("warning: the player starts afresh: {error}")).ok()?
    }

    /// `--time` wins over the hour, and `--pos` starts in flight.
    pub fn restore(
        &self,
        pilot: &mut Pilot,
        hands: &mut Hands,
        blocks: &Blocks,
        options: &Options,
    ) {
        if self.walking && options.pos.is_none() {
            pilot.walk_or_fly();
            // The player may have climbed a tree on purpose.
            pilot.is_landing = false;
        }
        pilot.view.hour = options.time.unwrap_or(self.hour.rem_euclid(24.0));
        hands.block = to_hold(blocks, &self.block).unwrap_or(hands.block);
        hands.set_radius(self.brush_radius);
        hands.is_round = self.brush_is_round;
    }
}
