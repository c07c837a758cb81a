//! With `--join`: the other players, the shared hour, and the traffic.

use std::{collections::BTreeMap, time::Instant};

use anyhow::Result;
use farvox_net::{Status, quic::Connection};
use farvox_render_vk::{Instance, Model, ModelId, Renderer};
use glam::{DVec3, Quat, Vec3, vec3};

use super::pilot::Pilot;
use crate::presence::{self, FromPlayer, FromServer, Pose, Sun};

const SHIRTS: [[u8; 3]; 6] =
    [[214, 72, 58], [52, 120, 208], [238, 184, 48], [64, 160, 96], [152, 88, 192], [236, 128, 48]];
const SKIN: [u8; 3] = [226, 178, 140];
const HAIR: [u8; 3] = [78, 52, 34];
const TROUSERS: [u8; 3] = [54, 60, 84];
const MOST_PLAYERS: usize = 1024;
/// One who is nearer than this would fill the view.
const NEAREST: f64 = 1.0;

/// Where a player is drawn, on the way to where they were last said to be.
struct Other {
    eye: DVec3,
    turn: Quat,
    nod: f32,
    pose: Pose,
}

pub struct Others {
    players: BTreeMap<u64, Other>,
    bodies: Vec<ModelId>,
    head: ModelId,
    pub status: Status,
    /// Bytes a second, received and sent.
    pub rates: [f64; 2],
    counted: ([u64; 2], Instant),
    /// What the server was last told, and when.
    pose: Option<Pose>,
    told_at: Instant,
    /// The sun as the server has it.
    sun: Option<(Sun, Instant)>,
}

fn turn_of(pose: &Pose) -> Quat {
    Quat::from_rotation_y(-pose.yaw.to_radians())
}

/// It faces −Z, and its eye is at 0.
fn body(shirt: [u8; 3]) -> Result<Model, farvox_render_vk::Error> {
    let side = |x: f32| {
        let part = |from: Vec3, to: Vec3, colour| {
            let [a, b] = [from, to].map(|it| it * vec3(x, 1.0, 1.0));
            (a.min(b), a.max(b), colour)
        };
        [
            part(vec3(0.01, -1.62, -0.12), vec3(0.24, -0.92, 0.12), TROUSERS),
            part(vec3(0.0, -0.92, -0.13), vec3(0.25, -0.24, 0.13), shirt),
            part(vec3(0.26, -0.56, -0.1), vec3(0.44, -0.24, 0.1), shirt),
            part(vec3(0.27, -0.92, -0.08), vec3(0.43, -0.56, 0.08), SKIN),
        ]
    };
    Model::from_boxes([side(1.0), side(-1.0)].concat())
}

impl Others {
    pub fn new(renderer: &mut Renderer) -> Result<Self> {
        let head = Model::from_boxes([
            (vec3(-0.21, -0.24, -0.21), vec3(0.21, 0.12, 0.21), SKIN),
            (vec3(-0.23, 0.12, -0.23), vec3(0.23, 0.23, 0.23), HAIR),
            (vec3(-0.23, -0.12, 0.02), vec3(0.23, 0.12, 0.23), HAIR),
            (vec3(-0.14, -0.04, -0.22), vec3(-0.06, 0.04, -0.2), [30, 34, 48]),
            (vec3(0.06, -0.04, -0.22), vec3(0.14, 0.04, -0.2), [30, 34, 48]),
        ])?;
        let bodies = SHIRTS.into_iter().map(|shirt| renderer.add_model(&body(shirt)?));
        Ok(Self {
            players: BTreeMap::new(),
            bodies: bodies.collect::<Result<_, _>>()?,
            head: renderer.add_model(&head)?,
            status: Status::Connecting,
            rates: [0.0; 2],
            counted: ([0; 2], Instant::now()),
            pose: None,
            told_at: Instant::now(),
            sun: None,
        })
    }

    pub fn count(&self) -> usize {
        self.players.len()
    }

    /// Hears from the server, tells it of this player, and moves the others on by `seconds`.
    pub fn step(&mut self, connection: &Connection, pilot: &mut Pilot, seconds: f64) {
        let status = connection.client().status();
        if std::mem::replace(&mut self.status, status.clone()) != status {
            (self.players, self.pose, self.sun) = Default::default();
        }
        for message in connection.client().take_messages() {
            match presence::decode(&message) {
                Some(FromServer::Players(players)) => {
                    players.into_iter().for_each(|it| self.place(it))
                }
                Some(FromServer::Sun(sun)) if sun.is_sound() => {
                    (pilot.view.hour, pilot.sun_moves) = (sun.hour, sun.moves);
                    self.sun = Some((sun, Instant::now()));
                }
                _ => {}
            }
        }
        if self.told_at.elapsed().as_secs_f64() >= presence::INTERVAL {
            self.tell(connection, pilot);
        }
        let share = 1.0 - (-seconds / presence::INTERVAL).exp();
        for Other { eye, turn, nod, pose } in self.players.values_mut() {
            *eye = eye.lerp(pose.eye.into(), share);
            *turn = turn.slerp(turn_of(pose), share as f32);
            *nod += (pose.pitch.to_radians() - *nod) * share as f32;
        }
        let passed = self.counted.1.elapsed().as_secs_f64();
        if passed >= 1.0 {
            let totals = [connection.bytes_received(), connection.bytes_sent()];
            self.rates = [0, 1].map(|n| (totals[n] - self.counted.0[n]) as f64 / passed);
            self.counted = (totals, Instant::now());
        }
    }

    fn place(&mut self, (number, pose): (u64, Option<Pose>)) {
        match pose.filter(Pose::is_sound) {
            Some(pose) if self.players.len() < MOST_PLAYERS => {
                let new = Other { eye: pose.eye.into(), turn: turn_of(&pose), nod: 0.0, pose };
                self.players.entry(number).or_insert(new).pose = pose;
            }
            _ => _ = self.players.remove(&number),
        }
    }

    fn tell(&mut self, connection: &Connection, pilot: &mut Pilot) {
        let send = |message| connection.client().send(&presence::encode(&message)).is_ok();
        let view = &mut pilot.view;
        let pose = Pose { eye: view.eye.into(), yaw: view.yaw as f32, pitch: view.pitch as f32 };
        if self.pose != Some(pose) && send(FromPlayer::Pose(pose)) {
            self.pose = Some(pose);
        }
        let own = Sun { hour: view.hour, moves: pilot.sun_moves };
        if let Some(shared) = self.sun.map(|(sun, at)| sun.after(at.elapsed().as_secs_f64())) {
            // Slow frames leave the hour a little behind. The keys and the slider move it further.
            let gap = ((own.hour - shared.hour + 12.0).rem_euclid(24.0) - 12.0).abs();
            let lag = presence::HOURS_A_SECOND * self.told_at.elapsed().as_secs_f64();
            if own.moves == shared.moves && gap < 0.02 + lag {
                view.hour = shared.hour;
            } else if send(FromPlayer::Sun(own)) {
                self.sun = Some((own, Instant::now()));
            }
        }
        self.told_at = Instant::now();
    }

    pub fn draw(&self, renderer: &mut Renderer, eye: DVec3) -> Result<()> {
        let seen = self.players.iter().filter(|it| it.1.eye.distance(eye) > NEAREST);
        let instances = seen.flat_map(|(&number, other)| {
            let body = Instance::new(self.bodies[number as usize % SHIRTS.len()], other.eye);
            let head = Instance::new(self.head, other.eye);
            [
                body.with_rotation(other.turn),
                head.with_rotation(other.turn * Quat::from_rotation_x(0.6 * other.nod)),
            ]
        });
        Ok(renderer.set_instances(&Vec::from_iter(instances))?)
    }
}
