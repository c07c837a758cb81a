//! Tells each player where the others are, and keeps the hour.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Instant,
};

use anyhow::Result;
use farvox_net::{Access, ClientId, Event, Server};

use crate::presence::{self, FromPlayer, FromServer, Pose, Sun};

/// The sun is sent again after this many seconds, as clocks drift.
const SUN_INTERVAL: f64 = 30.0;

pub struct Room {
    /// A client that has sent no pose is no player, and is told nothing.
    clients: BTreeMap<ClientId, (Access, Option<Pose>)>,
    /// Since the players were last told.
    moved: BTreeSet<ClientId>,
    told_at: Instant,
    sun: (Sun, Instant),
    /// Who has moved the sun since then.
    sun_mover: Option<ClientId>,
}

impl Room {
    pub fn new(hour: f64) -> Self {
        let (clients, moved, sun_mover) = Default::default();
        let sun = (Sun { hour, moves: true }, Instant::now());
        Self { clients, moved, told_at: Instant::now(), sun, sun_mover }
    }

    fn sun(&self) -> Sun {
        self.sun.0.after(self.sun.1.elapsed().as_secs_f64())
    }

    /// Those of `clients` that are not `to`.
    fn players<'a>(
        &self,
        clients: impl Iterator<Item = &'a ClientId>,
        to: ClientId,
    ) -> Vec<(u64, Option<Pose>)> {
        clients
            .filter(|&&it| it != to)
            .map(|it| (it.get(), self.clients.get(it).and_then(|it| it.1)))
            .collect()
    }

    pub fn follow(&mut self, server: &mut Server) -> Result<()> {
        for event in server.take_events() {
            match event {
                Event::Joined(client, access) => {
                    log!("client {} has joined", client.get());
                    self.clients.insert(client, (access, None));
                }
                Event::Left(client, reason) => {
                    log!("client {} is gone: {reason}", client.get());
                    self.moved
                        .extend(self.clients.remove(&client).and_then(|it| it.1).map(|_| client));
                }
                Event::Message(client, message) => self.hear(server, client, &message)?,
                _ => {}
            }
        }
        if self.told_at.elapsed().as_secs_f64() < presence::INTERVAL {
            return Ok(());
        }
        let is_sun_due =
            self.sun_mover.is_some() || self.sun.1.elapsed().as_secs_f64() > SUN_INTERVAL;
        if is_sun_due {
            self.sun = (self.sun(), Instant::now());
        }
        for (&client, _) in self.clients.iter().filter(|it| it.1.1.is_some()) {
            let moved = self.players(self.moved.iter(), client);
            for some in moved.chunks(256) {
                server.send(client, &presence::encode(&FromServer::Players(some.into())))?;
            }
            if is_sun_due && self.sun_mover != Some(client) {
                server.send(client, &presence::encode(&FromServer::Sun(self.sun())))?;
            }
        }
        (self.moved, self.sun_mover, self.told_at) = (BTreeSet::new(), None, Instant::now());
        Ok(())
    }

    fn hear(&mut self, server: &mut Server, client: ClientId, message: &[u8]) -> Result<()> {
        let Some((access, pose)) = self.clients.get_mut(&client) else { return Ok(()) };
        match presence::decode(message) {
            Some(FromPlayer::Pose(new)) if new.is_sound() => {
                self.moved.insert(client);
                if pose.replace(new).is_none() {
                    for some in self.players(self.clients.keys(), client).chunks(256) {
                        server
                            .send(client, &presence::encode(&FromServer::Players(some.into())))?;
                    }
                    server.send(client, &presence::encode(&FromServer::Sun(self.sun())))?;
                }
            }
            Some(FromPlayer::Sun(sun)) if sun.is_sound() && *access == Access::Edit => {
                (self.sun, self.sun_mover) = ((sun, Instant::now()), Some(client));
            }
            _ => {}
        }
        Ok(())
    }
}
