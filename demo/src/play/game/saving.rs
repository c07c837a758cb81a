//! Saves on the way out, and shows what goes wrong with the file.

use anyhow::{Result, bail};
use farvox::{Error, Fault};
use farvox_net::Status;
use farvox_render_vk::Mode;

use super::Game;
use crate::{cli::Look, play::player::Player, start::Start};

impl Game {
    /// Makes every edit durable, and with them where the player is and what they hold.
    pub fn save(&self) -> Result<()> {
        let (world, view) = (&self.scene.world, &self.pilot.view);
        let start = Start { pos: view.eye, look: Look { yaw: view.yaw, pitch: view.pitch } };
        if self.scene.joined.is_none() {
            world.editor().set_attachment(Start::NAME, start.to_bytes())?;
            let player = Player::of(&self.pilot, &self.hands, world.blocks());
            world.editor().set_attachment(Player::NAME, serde_json::to_vec(&player)?)?;
        } else if !(self.hands.is_saved(world) || self.is_connected()) {
            bail!("the server is gone, and has not saved the last edits");
        }
        // An edit that failed has been shown already, and is no reason to stay. Only the first
        // flush tells of it.
        Ok(world.flush().or_else(|_| world.flush())?)
    }

    /// Closing the world then does not wait for it again.
    pub fn leave_server(&self) {
        self.scene.joined.iter().for_each(|it| it.connection.client().close("the player has left"));
    }

    fn is_connected(&self) -> bool {
        self.others.as_ref().is_some_and(|others| matches!(others.status, Status::Joined(_)))
    }

    /// The first time that saving fails, the game stays open so that the player can make room.
    pub fn ask_to_quit(&mut self) {
        match self.save() {
            Err(error) if !self.warned => {
                self.warned = true;
                self.complain(format!("{error:#}\nQuit again to try once more and leave."));
            }
            _ => self.quit = true,
        }
    }

    fn complain(&mut self, text: String) {
        if self.overlay.trouble.as_ref() != Some(&text) {
            log!("error: {text}");
        }
        self.overlay.trouble = Some(text);
        // That view has no overlay to show it in.
        if self.pilot.view.mode == Mode::Holes {
            self.pilot.view.mode = Mode::Shaded;
        }
    }

    pub(super) fn show_troubles(&mut self) {
        if self.hands.is_saved(&self.scene.world) && std::mem::take(&mut self.behind) {
            (self.overlay.trouble, self.warned) = (None, false);
        }
        for fault in self.scene.troubles.replace(Vec::new()).into_iter().flatten() {
            if let Fault::Error(refusal @ Error::Refused { .. }) = &fault {
                self.overlay.tell(refusal.to_string());
                continue;
            }
            self.behind |= !self.hands.is_saved(&self.scene.world);
            self.complain(fault.to_string());
        }
    }
}
