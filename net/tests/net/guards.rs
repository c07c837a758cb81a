//! Clients that break the rules are dropped with a reason, and the others go on.

use std::time::{Duration, Instant};

use farvox::{Editor, World, glam::DVec3, jobs::Pool};
use farvox_net::{Access, Client, ClientId, Error, Event, Limits, Server, Status};
use farvox_worldgen::Flat;

use crate::rig::Rig;

/// A server with a good client and another, on a clock of its own.
struct Scene {
    server: Server,
    now: Instant,
    good: (Client, ClientId),
    bad: (Client, ClientId),
}

impl Scene {
    fn new(limits: Limits) -> Self {
        let editor =
            Editor::open(Flat, None, &Pool::builder().workers(1).build().unwrap()).unwrap();
        let (mut server, now) =
            (Server::builder().limits(limits).build(&editor).unwrap(), Instant::now());
        let [good, bad] = [(); 2].map(|()| (Client::new(), server.connect(Access::Edit, now)));
        for (client, id) in [&good, &bad] {
            client.connect(now);
            server.receive(*id, &client.take_output(now).unwrap(), now);
        }
        let mut scene = Self { server, now, good, bad };
        scene.pass(0);
        _ = scene.bad_hears();
        scene
    }

    fn pass(&mut self, seconds: u64) {
        for _ in 0..=seconds {
            let (client, id) = &self.good;
            self.server.receive(*id, &client.take_output(self.now).unwrap(), self.now);
            self.server.tick(self.now, |_| Err(farvox_net::Refusal::new("no")));
            client.receive(&self.server.take_output(*id, self.now).unwrap(), self.now).unwrap();
            self.now += Duration::from_secs(1);
        }
    }

    fn bad_sends(&mut self, bytes: &[u8]) {
        self.server.receive(self.bad.1, bytes, self.now);
    }

    fn bad_hears(&mut self) -> Result<(), Error> {
        self.bad
            .0
            .receive(&self.server.take_output(self.bad.1, self.now).unwrap_or_default(), self.now)
    }

    /// Both the game and the client must hear `words`.
    #[track_caller]
    fn assert_dropped(mut self, words: &str) {
        self.pass(0);
        let events = self.server.take_events();
        let is_it = |event: &Event| matches!(event, Event::Left(id, why) if *id == self.bad.1 && why.contains(words));
        assert!(events.iter().any(is_it), "{:?}", events.last());
        assert!(self.bad_hears().unwrap_err().to_string().contains(words));
        assert_eq!(self.server.take_output(self.bad.1, self.now), None);
        assert_eq!(Vec::from_iter(self.server.clients()), [self.good.1]);
        assert_eq!(self.good.0.status(), Status::Joined(self.good.1));
    }
}

#[test]
fn a_malformed_or_flooding_client_is_dropped() {
    let many_edits =
        Vec::from_iter((0..300).flat_map(|n| [5, 5, n as u8 | 0x80, 1 + (n >> 7) as u8, 1, 0]));
    let many_nodes =
        (0..9000).flat_map(|n: u32| [6, 4, 0, 0, n as u8 | 0x80, 1 + (n >> 7) as u8, 0]);
    let many_nodes = Vec::from_iter([5, 2, 0, 0, 0, 0].into_iter().chain(many_nodes));
    let cases: [(&[u8], &str); 9] = [
        (&[1, 99], "malformed"),
        (&[0xff; 9], "malformed"),
        (&[5, 2, 40, 0, 0, 0], "malformed"),
        (&[0xff, 0xff, 0xff, 0x7f], "and the limit is"),
        (&[1, 1].repeat(50_000), "requests a second"),
        (&[2, 8, 0].repeat(2000), "200 messages a second"),
        (&[4, 6, 0, 0, 0].repeat(300), "queries at once"),
        (&many_edits, "256 edits"),
        (&many_nodes, "requests at once"),
    ];
    for (bytes, words) in cases {
        let mut scene = Scene::new(Limits::default());
        scene.bad_sends(bytes);
        scene.assert_dropped(words);
    }
}

#[test]
fn a_silent_or_slow_client_is_dropped() {
    let mut scene = Scene::new(Limits::default());
    scene.pass(31);
    scene.assert_dropped("silent for 30 s");

    let mut scene = Scene::new(Limits::default());
    for _ in 0..16 {
        scene.bad_sends(&[1, 1]);
        scene.pass(1);
    }
    scene.assert_dropped("too slow");

    let mut scene = Scene::new(Limits::default());
    (0..300).for_each(|_| scene.server.send(scene.bad.1, &[0; 16_000]).unwrap());
    scene.assert_dropped("too slow");
}

#[test]
fn a_full_server_and_too_wide_a_range_say_so() {
    let mut limits = Limits::default();
    (limits.clients, limits.tiles) = (1, 20);
    let Status::Connecting = Scene::new(limits.clone()).bad.0.status() else {
        panic!("it may try again")
    };

    let rig = Rig::new(Flat, Server::builder().limits(limits));
    let mut world = World::builder(Flat).save(rig.join(&Client::new()).1).build(&rig.pool).unwrap();
    rig.plug(Client::new(), Access::Edit);
    let fault = std::iter::repeat_with(|| world.settle(DVec3::ZERO).map(|it| it.is_some()))
        .find(|it| *it != Ok(true));
    assert!(fault.unwrap().unwrap_err().to_string().contains("over 20 tiles"));
    assert!(
        rig.host()
            .events
            .iter()
            .any(|it| matches!(it, Event::Left(_, why) if why.contains("full")))
    );
}

#[test]
fn another_version_is_an_error_that_names_both() {
    let greeting = [&[7][..], b"farvox", &[9]].concat();
    let (mut scene, client) = (Scene::new(Limits::default()), Client::new());
    let id = scene.server.connect(Access::Edit, scene.now);
    scene.server.receive(id, &greeting, scene.now);
    let Some(Event::Left(_, reason)) = scene.server.take_events().pop() else { panic!() };
    assert!(reason.contains("server speaks version 1") && reason.contains("client version 9"));
    client.connect(scene.now);
    let error = client.receive(&greeting, scene.now).unwrap_err();
    assert!(matches!(error, Error::Version { server: 9, client: 1, .. }));
}

#[test]
fn a_tile_that_cannot_be_listed_costs_a_client_only_that_tile() {
    struct Brittle;
    impl farvox::Generator for Brittle {
        fn blocks(&self) -> farvox::Blocks {
            Flat.blocks()
        }

        fn survey(&self, area: farvox::Area) -> Box<dyn farvox::Survey> {
            assert!(area.min().x >= 0, "west of the world");
            Flat.survey(area)
        }
    }
    let (rig, client) = (Rig::new(Brittle, Server::builder().hide_generator(1)), Client::new());
    let save = rig.join(&client).1;
    let editor = Editor::open(client.hidden_generator().unwrap(), Some(save), &rig.pool).unwrap();
    let error = editor.probe().block([-5, -1, 0].into()).unwrap_err();
    assert!(error.to_string().contains("west of the world"), "{error}");
    assert_eq!(editor.probe().ground(5, 0), Ok(Some(0)));
}

#[test]
fn a_server_that_never_welcomes_is_given_up() {
    let (client, start) = (Client::new(), Instant::now());
    client.connect(start);
    client.receive(&[&[7][..], b"farvox", &[1]].concat(), start).unwrap();
    let waits = |seconds| {
        let now = start + Duration::from_secs(seconds);
        client.receive(&[1, 1], now).and_then(|()| client.take_output(now)).is_ok()
    };
    assert_eq!((0..100).find(|&seconds| !waits(seconds)), Some(31));
}
