//! `farvox serve`.

mod room;
mod ticks;

use std::{
    fs,
    net::{Ipv4Addr, SocketAddr},
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use cpu_time::ThreadTime;
use farvox::{Editor, Identity};
use farvox_net::{
    Access, Limits, Server,
    quic::{Listener, ServerKey},
};

use self::{room::Room, ticks::Ticks};
use crate::{
    blocks,
    cli::{Options, Serve, Usage},
    files,
    signals::Signals,
    source::{self, NewFile, Source},
    start::Start,
    upgrade,
};

/// The least time between two ticks, and the most while no client waits for anything.
const TICK: Duration = Duration::from_millis(4);
const IDLE_TICK: Duration = Duration::from_millis(50);
/// How long it goes on answering after a signal.
const GRACE: Duration = Duration::from_secs(2);

pub fn run(options: &Options, serve: &Serve) -> Result<()> {
    refuse_shared_files(options, serve)?;
    files::check_writable(&serve.report, options)?;
    let (signals, pool) = (Signals::catch()?, options.pool()?);
    let source = Source::open(options, source::Access::Create)?;
    let (is_new, identity) = (source.is_new(), source.generator.identity());
    let mut editor = Editor::open(source.generator, source.save, &pool)?;
    let new = NewFile::find(options).filter(|_| is_new);
    let (mut server, mut listener) = match open(options, serve, &mut editor, &identity, &signals) {
        Ok(opened) => opened,
        Err(error) => {
            drop(editor);
            new.into_iter().for_each(NewFile::discard);
            return Err(error);
        }
    };
    files::print(&format!("listening {}", listener.address()))?;

    let (mut room, mut ticks) = (Room::new(options.time.unwrap_or(10.0)), Ticks::default());
    while signals.take().is_none() {
        if !server.is_busy() {
            listener.receive(&mut server, IDLE_TICK);
        }
        let (now, cpu) = (Instant::now(), serve.report.as_ref().map(|_| ThreadTime::now()));
        listener.receive(&mut server, Duration::ZERO);
        let has_more = server.tick(now, |request| Ok(editor.edit(request.into_edit())?));
        room.follow(&mut server)?;
        listener.send(&mut server);
        cpu.inspect(|&cpu| ticks.note(cpu, now));
        source::warn(&editor);
        if !has_more {
            thread::sleep(TICK.saturating_sub(now.elapsed()));
        }
    }
    // Clients hear that their edits are saved, or they would send them again to the next server.
    let stopped = Instant::now();
    while server.is_busy() && stopped.elapsed() < GRACE {
        server.tick(Instant::now(), |request| Ok(editor.edit(request.into_edit())?));
        listener.send(&mut server);
        thread::sleep(TICK);
    }
    // An edit that failed has been refused already. Only the first flush tells of it.
    editor.flush().or_else(|_| editor.flush())?;
    serve.report.as_ref().map_or(Ok(()), |path| ticks.save(path))
}

fn key_file(options: &Options) -> Result<PathBuf> {
    Ok(files::beside(&resolved(options.require_world()?)?, "-farvox-key"))
}

/// `path` with no links, whether or not the file is there.
fn resolved(path: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let in_folder = || Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    Ok(fs::canonicalize(&path).ok().or_else(in_folder).unwrap_or(path))
}

fn refuse_shared_files(options: &Options, serve: &Serve) -> Result<()> {
    let mut taken = vec![key_file(options)?, resolved(options.require_world()?)?];
    for path in [&serve.invite].into_iter().chain(&serve.invite_read_only).chain(&serve.report) {
        let file = resolved(path)?;
        if taken.contains(&file) {
            let message =
                "give the world, its key, each invitation and the report a file of its own";
            return Err(
                Usage(format!("{} would be written twice; {message}", path.display())).into()
            );
        }
        taken.push(file);
    }
    Ok(())
}

fn open(
    options: &Options,
    serve: &Serve,
    editor: &mut Editor,
    identity: &Identity,
    signals: &Signals,
) -> Result<(Server, Listener)> {
    let mut key = ServerKey::open_or_create(key_file(options)?)?;
    let listener = listen(&mut key, serve)?;
    let address = public_address(serve, listener.address());
    key.invitation(&address, Access::Edit).write(&serve.invite)?;
    if let Some(path) = &serve.invite_read_only {
        key.invitation(&address, Access::ReadOnly).write(path)?;
    }

    signals.killing_during(|| upgrade::if_needed(editor))?;
    for (_, family) in blocks::missing(editor.blocks()) {
        // A table that an import has filled goes without those that do not fit.
        _ = editor.add_family(&family);
    }
    let mut limits = Limits::default();
    (limits.clients, limits.bytes_per_second) = (serve.max_clients as usize, serve.rate << 10);
    let builder = Server::builder().limits(limits).share_attachments(Start::NAME);
    if !serve.hide_generator {
        return Ok((builder.share_attachments(source::SEED).build(editor)?, listener));
    }
    // Clients cannot work it out.
    if editor.attachment(Start::NAME)?.is_none() {
        editor.set_attachment(Start::NAME, Start::spawn(identity).to_bytes())?;
    }
    Ok((builder.hide_generator(key.tag(identity)).build(editor)?, listener))
}

fn listen(key: &mut ServerKey, serve: &Serve) -> Result<Listener> {
    let (ip, port) = serve.listen.unwrap_or((Ipv4Addr::LOCALHOST.into(), None));
    match (Listener::bind(key, (ip, port.or(key.last_port()).unwrap_or(0)).into()), port) {
        (Err(error), None) if key.last_port().is_some() => {
            let listener = Listener::bind(key, (ip, 0).into())?;
            log!("warning: {error}; the port has changed, so hand out the new invitation");
            Ok(listener)
        }
        (listener, _) => Ok(listener?),
    }
}

fn public_address(serve: &Serve, mut own: SocketAddr) -> String {
    let has_port = |name: &str| name.rsplit_once(':').is_some_and(|it| it.1.parse::<u16>().is_ok());
    match &serve.public_address {
        Some(name) if let Ok(ip) = name.parse() => SocketAddr::new(ip, own.port()).to_string(),
        Some(name) if has_port(name) => name.clone(),
        Some(name) => format!("{name}:{}", own.port()),
        None => {
            if own.ip().is_unspecified() {
                log!(
                    "warning: the invitation works only on this machine; give --public-address for others"
                );
                own.set_ip(if own.is_ipv4() {
                    Ipv4Addr::LOCALHOST.into()
                } else {
                    std::net::Ipv6Addr::LOCALHOST.into()
                });
            }
            own.to_string()
        }
    }
}
