//! QUIC on loopback, through a seeded relay that delays, loses and reorders packets.

use std::{
    collections::HashMap,
    fs,
    net::{SocketAddr, UdpSocket},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use farvox::{Editor, Storage, jobs::Pool};
use farvox_net::{
    Access, Client, Event, FileCache, Server, Status,
    quic::{Connection, Invitation, Listener, ServerKey},
};

use crate::{
    rig::{building_blocks, hills, soon},
    view::{EYE, View, builder, random_edit},
};

const ANY_PORT: &str = "127.0.0.1:0";

/// Calls `step` again and again until it is dropped.
struct Repeating(Arc<AtomicBool>, Option<JoinHandle<()>>);

impl Repeating {
    fn new(mut step: impl FnMut() + Send + 'static) -> Self {
        let stop = Arc::new(AtomicBool::new(false));
        let seen = stop.clone();
        let run = move || {
            while !seen.load(Relaxed) {
                step();
                thread::sleep(Duration::from_millis(1));
            }
        };
        Self(stop, Some(thread::spawn(run)))
    }
}

impl Drop for Repeating {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
        _ = self.1.take().map(JoinHandle::join);
    }
}

type Shared<T> = Arc<Mutex<T>>;

fn serve(
    key: &mut ServerKey,
    editor: &Shared<Editor>,
    events: &Shared<Vec<Event>>,
) -> (SocketAddr, Repeating) {
    let mut listener =
        Listener::bind(key, ([127, 0, 0, 1], key.last_port().unwrap_or(0)).into()).unwrap();
    let (mut server, address) =
        (Server::builder().build(&editor.lock().unwrap()).unwrap(), listener.address());
    let (editor, events) = (editor.clone(), events.clone());
    let step = move || {
        listener.receive(&mut server, Duration::ZERO);
        server.tick(Instant::now(), |request| {
            Ok(editor.lock().unwrap().edit(request.into_edit())?)
        });
        listener.send(&mut server);
        events.lock().unwrap().extend(server.take_events());
    };
    (address, Repeating::new(step))
}

/// It loses a twentieth of the packets, and delays each by up to 30 ms. `seen` gets them all.
fn relay(server: SocketAddr, seen: Shared<Vec<u8>>) -> (SocketAddr, Repeating) {
    let bind = || {
        let socket = UdpSocket::bind(ANY_PORT).unwrap();
        socket.set_nonblocking(true).unwrap();
        Arc::new(socket)
    };
    let (front, mut backs, mut rng) = (bind(), HashMap::new(), fastrand::Rng::with_seed(1));
    let (address, mut under_way, mut buffer) = (front.local_addr().unwrap(), Vec::new(), [0; 2048]);
    let step = move || {
        let mut packets = Vec::new();
        while let Ok((length, client)) = front.recv_from(&mut buffer) {
            packets.push((
                backs.entry(client).or_insert_with(bind).clone(),
                server,
                buffer[..length].to_vec(),
            ));
        }
        for (&client, back) in &backs {
            while let Ok(length) = back.recv(&mut buffer) {
                packets.push((front.clone(), client, buffer[..length].to_vec()));
            }
        }
        for packet in packets {
            seen.lock().unwrap().extend(&packet.2);
            let due = Instant::now() + Duration::from_millis(rng.u64(..30));
            under_way.extend((rng.u8(..20) > 0).then_some((due, packet)));
        }
        for (_, (socket, to, bytes)) in under_way.extract_if(.., |it| it.0 <= Instant::now()) {
            _ = socket.send_to(&bytes, to);
        }
    };
    (address, Repeating::new(step))
}

#[test]
fn clients_converge_over_a_bad_link_and_come_back_by_themselves() {
    let (folder, pool) =
        (tempfile::tempdir().unwrap(), Pool::builder().workers(2).build().unwrap());
    let mut editor = Editor::open(hills(), None, &pool).unwrap();
    let (blocks, editor, events, seen) = (
        building_blocks(&mut editor),
        Arc::new(Mutex::new(editor)),
        Arc::default(),
        Arc::default(),
    );
    let open_key = || ServerKey::open_or_create(folder.path().join("key")).unwrap();
    let (address, mut server) = serve(&mut open_key(), &editor, &events);
    let (relayed, _relay) = relay(address, Arc::clone(&seen));
    let join = |_| {
        let client =
            Client::with_cache(FileCache::open(folder.path().join("cache"), 1 << 30).unwrap());
        let connection =
            Connection::join(&open_key().invitation(relayed, Access::Edit), client.clone())
                .unwrap();
        (View::new(builder(hills()).save(client.take_save().unwrap()), &pool), connection)
    };
    let (mut clients, mut rng) = ([0, 1].map(join), fastrand::Rng::with_seed(2));
    clients[0].1.client().send(b"a secret in plain words").unwrap();
    for step in 0..200 {
        if step == 100 {
            drop(server);
            server = serve(&mut open_key(), &editor, &events).1;
        }
        clients[step % 2].0.world.edit(random_edit(&mut rng, &blocks)).unwrap();
        clients.iter_mut().for_each(|it| it.0.update(EYE));
        thread::sleep(Duration::from_millis(8));
    }
    soon("both to be back", || {
        events.lock().unwrap().iter().filter(|it| matches!(it, Event::Joined(..))).count() == 4
    });
    clients.iter().for_each(|it| it.0.world.flush().unwrap());
    let (reference, _copy) = View::of_copy(&editor.lock().unwrap(), hills(), &pool);
    clients.iter_mut().for_each(|it| it.0.converge_on(&reference));
    let seen: Vec<u8> = seen.lock().unwrap().clone();
    assert!((10_000..seen.len() as u64).contains(&clients[0].1.bytes_received()));
    assert!(!seen.windows(11).any(|it| it == b"plain words"));
}

#[test]
fn only_the_invitation_opens_the_server_and_it_opens_no_other() {
    let (folder, pool) =
        (tempfile::tempdir().unwrap(), Pool::builder().workers(1).build().unwrap());
    let (editor, events) =
        (Arc::new(Mutex::new(Editor::open(hills(), None, &pool).unwrap())), Arc::default());
    let [mut key, other] =
        ["key", "other"].map(|name| ServerKey::open_or_create(folder.path().join(name)).unwrap());
    let (address, _server) = serve(&mut key, &editor, &events);
    let error =
        Connection::join(&other.invitation(address, Access::Edit), Client::new()).unwrap_err();
    assert!(error.to_string().contains("not the one that the invitation names"), "{error}");

    let path = folder.path().join("invitation");
    key.invitation(address, Access::ReadOnly).write(&path).unwrap();
    let text = fs::read_to_string(&path).unwrap();
    let (start, _) = text.split_once("secret = ").unwrap();
    fs::write(&path, format!("{start}secret = \"{}\"", "0".repeat(64))).unwrap();
    let error = Connection::join(&Invitation::read(&path).unwrap(), Client::new()).unwrap_err();
    assert!(error.to_string().contains("secret") && events.lock().unwrap().is_empty(), "{error}");

    fs::write(&path, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    let connection = Connection::join(&Invitation::read(&path).unwrap(), Client::new()).unwrap();
    let Status::Joined(id) = connection.client().status() else { panic!() };
    drop(connection);
    soon("its leaving", || events.lock().unwrap().len() == 2);
    assert_eq!(events.lock().unwrap()[0], Event::Joined(id, Access::ReadOnly));

    let private = fs::read_to_string(folder.path().join("key")).unwrap();
    assert!(key.invitation(address, Access::Edit).write(folder.path().join("key")).is_err());
    assert!(!text.contains(
        private.lines().find(|it| it.starts_with("key")).unwrap().split('"').nth(1).unwrap()
    ));
}

#[test]
fn a_file_cache_keeps_to_its_size_and_leaves_other_files_alone() {
    let folder = tempfile::tempdir().unwrap();
    let mut cache = FileCache::open(folder.path().join("cache"), 200_000).unwrap();
    (0..100_u8).for_each(|n| cache.write(&[(vec![n], Some(vec![n; 10_000]))]).unwrap());
    assert_eq!(
        [cache.get(&[0]).unwrap(), cache.get(&[99]).unwrap()],
        [None, Some(vec![99; 10_000])]
    );
    assert!(cache.has_prefix(&[99]).unwrap() && !cache.has_prefix(&[0]).unwrap());

    let (path, pool) = (folder.path().join("world"), Pool::builder().workers(1).build().unwrap());
    Editor::open(hills(), Some(farvox::Save::create(&path).unwrap()), &pool).unwrap();
    let before = fs::read(&path).unwrap();
    assert!(FileCache::open(&path, 1 << 20).is_err() && fs::read(&path).unwrap() == before);
}
