//! A server and its clients in one process, on a seeded link with delays and cuts.

use std::{
    collections::{BTreeMap, VecDeque},
    io,
    sync::{Arc, Mutex, MutexGuard},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use farvox::{Block, BlockId, Editor, Generator, Save, Storage, glam::IVec3, jobs::Pool};
use farvox_net::{Access, Client, ClientId, EditRequest, Event, Refusal, Server, ServerBuilder};
use farvox_worldgen::HeightField;

use crate::view::View;

pub const PATIENCE: Duration = Duration::from_secs(60);

#[track_caller]
pub fn soon(what: &str, mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !is_done() {
        assert!(Instant::now() < deadline, "waited in vain for {what}");
        thread::sleep(Duration::from_millis(1));
    }
}

pub fn hills() -> HeightField {
    HeightField::new(|x, z| 6.0 + 9.0 * (x / 37.0).sin() * (z / 51.0).cos())
}

/// A storage that outlives whoever uses it.
#[derive(Clone, Default)]
pub struct Memory(pub Arc<Mutex<BTreeMap<Vec<u8>, Vec<u8>>>>);

impl Storage for Memory {
    fn get(&mut self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        Ok(self.0.lock().unwrap().get(key).cloned())
    }

    fn has_prefix(&mut self, prefix: &[u8]) -> io::Result<bool> {
        Ok(self.0.lock().unwrap().keys().any(|key| key.starts_with(prefix)))
    }

    fn write(&mut self, batch: &[(Vec<u8>, Option<Vec<u8>>)]) -> io::Result<()> {
        let mut all = self.0.lock().unwrap();
        for (key, value) in batch {
            _ = value
                .clone()
                .map(|value| all.insert(key.clone(), value))
                .unwrap_or_else(|| all.remove(key));
        }
        Ok(())
    }
}

/// Air, stone, glass and a lamp, which only the server describes.
pub fn building_blocks(editor: &mut Editor) -> [BlockId; 4] {
    let lamp =
        editor.add_block(Block::new("lamp", [250, 220, 90]).with_emission([15, 12, 6])).unwrap();
    let [stone, glass] = ["stone", "glass"].map(|name| editor.blocks().find(name).unwrap());
    [BlockId::AIR, stone, glass, lamp]
}

/// The bytes on their way in one direction.
#[derive(Default)]
pub struct Pipe {
    under_way: VecDeque<(Instant, Vec<u8>)>,
    /// All that has been delivered.
    pub log: Vec<u8>,
    /// Nothing is delivered past this many bytes.
    pub limit: Option<usize>,
}

impl Pipe {
    fn carry(&mut self, bytes: Vec<u8>, delay: Duration, rng: &mut fastrand::Rng) -> Vec<u8> {
        let (now, before) = (Instant::now(), self.log.len());
        let (first, second) = bytes.split_at(rng.usize(..=bytes.len()));
        for part in [first, second].into_iter().filter(|part| !part.is_empty()) {
            self.under_way.push_back((now + delay.mul_f64(rng.f64()), part.into()));
        }
        while let Some((_, bytes)) = self.under_way.front_mut().filter(|it| it.0 <= now) {
            let room = self.limit.unwrap_or(usize::MAX).saturating_sub(self.log.len());
            self.log.extend(bytes.drain(..room.min(bytes.len())));
            if self.under_way.pop_front_if(|it| it.1.is_empty()).is_none() {
                break;
            }
        }
        self.log[before..].into()
    }
}

pub struct Link {
    pub client: Client,
    pub access: Access,
    pub id: Option<ClientId>,
    pub up: Pipe,
    pub down: Pipe,
    pub delay: Duration,
    /// While it is not, the client does not connect.
    pub is_up: bool,
}

type Hook = Box<dyn FnMut(&EditRequest) -> Result<(), Refusal> + Send>;

pub struct Host {
    pub server: Server,
    pub editor: Editor,
    pub links: Vec<Link>,
    pub hook: Hook,
    pub events: Vec<Event>,
    rng: fastrand::Rng,
    is_over: bool,
}

impl Host {
    /// Loses what is under way. The server notices only if `is_noticed`.
    pub fn cut(&mut self, link: usize, is_noticed: bool) {
        let link = &mut self.links[link];
        link.client.disconnect();
        link.id.take().filter(|_| is_noticed).inspect(|&id| self.server.disconnect(id, "cut"));
        link.up.under_way.clear();
        link.down.under_way.clear();
    }

    fn step(&mut self) {
        let Self { server, editor, links, hook, rng, .. } = self;
        let now = Instant::now();
        for link in links.iter_mut().filter(|link| link.is_up) {
            let id = *link.id.get_or_insert_with(|| {
                link.client.connect(now);
                server.connect(link.access, now)
            });
            let sent = link.client.take_output(now).unwrap_or_default();
            server.receive(id, &link.up.carry(sent, link.delay, rng), now);
        }
        server.tick(now, |request| {
            hook(&request).and_then(|()| Ok(editor.edit(request.into_edit())?))
        });
        for link in links.iter_mut() {
            let sent = link.id.and_then(|id| server.take_output(id, now)).unwrap_or_default();
            _ = link.client.receive(&link.down.carry(sent, link.delay, rng), now);
        }
        self.events.extend(self.server.take_events());
    }
}

pub struct Rig {
    host: Arc<Mutex<Host>>,
    thread: Option<JoinHandle<()>>,
    pub blocks: [BlockId; 4],
    pub pool: Pool,
}

impl Rig {
    pub fn new(generator: impl Generator, builder: ServerBuilder) -> Self {
        Self::on(generator, builder, Memory::default())
    }

    pub fn on(generator: impl Generator, builder: ServerBuilder, storage: Memory) -> Self {
        let pool = Pool::builder().workers(2).build().unwrap();
        let mut editor =
            Editor::open(generator, Some(Save::with_storage(storage).unwrap()), &pool).unwrap();
        let (blocks, server) = (building_blocks(&mut editor), builder.build(&editor).unwrap());
        let (links, events, is_over) = Default::default();
        let rng = fastrand::Rng::with_seed(1);
        let host = Arc::new(Mutex::new(Host {
            server,
            editor,
            links,
            hook: Box::new(|_| Ok(())),
            events,
            rng,
            is_over,
        }));
        let shared = host.clone();
        let thread = thread::spawn(move || {
            while shared.lock().is_ok_and(|mut host| {
                host.step();
                !host.is_over
            }) {
                thread::sleep(Duration::from_millis(1));
            }
        });
        Self { host, thread: Some(thread), blocks, pool }
    }

    pub fn host(&self) -> MutexGuard<'_, Host> {
        self.host.lock().unwrap()
    }

    /// Gives the number of its link.
    pub fn plug(&self, client: Client, access: Access) -> usize {
        let (links, (id, up, down, delay)) = (&mut self.host().links, Default::default());
        links.push(Link { client, access, id, up, down, delay, is_up: true });
        links.len() - 1
    }

    pub fn join(&self, client: &Client) -> (usize, Save) {
        (self.plug(client.clone(), Access::Edit), save_of(client))
    }

    /// Edits on the server, and waits until that is saved.
    pub fn edit(&self, edit: farvox::Edit) {
        let editor = &mut self.host().editor;
        editor.edit(edit).unwrap();
        editor.flush().unwrap();
    }

    pub fn block(&self, at: IVec3) -> BlockId {
        self.host().editor.probe().block(at).unwrap()
    }

    /// A settled world with a copy of all that the server has.
    pub fn reference(&self) -> (View, tempfile::TempDir) {
        View::of_copy(&self.host().editor, hills(), &self.pool)
    }

    pub fn received(&self, link: usize) -> usize {
        self.host().links[link].down.log.len()
    }
}

pub fn save_of(client: &Client) -> Save {
    let mut save = None;
    soon("a welcome", || {
        save = client.take_save();
        save.is_some()
    });
    save.unwrap()
}

impl Drop for Rig {
    fn drop(&mut self) {
        _ = self.host.lock().map(|mut host| host.is_over = true);
        _ = self.thread.take().map(JoinHandle::join);
    }
}

/// A town of towers of mixed blocks, 400 blocks wide, as an import would leave it.
pub fn build_town(rig: &Rig) {
    let (blocks, mut rng) = (rig.blocks, fastrand::Rng::with_seed(5));
    let tower = |n: i32| {
        let patch = farvox::Patch::from_fn([14, 40, 14].into(), |_| Some(blocks[rng.usize(..3)]));
        farvox::Edit::paste(IVec3::new(n % 14 * 30 - 200, 0, n / 14 * 30 - 200), patch.unwrap())
    };
    rig.edit((0..196).map(tower).collect());
}
