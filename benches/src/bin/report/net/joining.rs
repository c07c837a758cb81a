//! The bytes of joining a large imported world, and of flying over untouched land.

use std::{
    collections::HashMap,
    io,
    path::Path,
    sync::{Arc, Mutex},
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use farvox::{
    Generator, Save, Storage, World,
    glam::{DVec3, dvec3},
};
use farvox_jobs::Pool;
use farvox_net::{Client, FileCache};
use farvox_worldgen::{Terrain, Void};
use rusqlite::{OpenFlags, OptionalExtension};

use super::Serving;
use crate::tiled;

const WORLD_BYTES: u64 = 400_000_000;
const FLIGHT_SECONDS: u32 = 20;
const SPEED: f64 = 120.0;

fn world(generator: impl Generator, save: Save, pool: &Pool) -> Result<World> {
    Ok(World::builder(generator).save(save).shapes(true).light(true).build(pool)?)
}

pub fn rows(farvox: &Path) -> Result<Vec<Vec<String>>> {
    let (pool, mut rows) = (Pool::builder().build()?, Vec::new());
    let mut row = |name: &str, bytes: u64, share: String| {
        rows.push(vec![name.into(), bytes.to_string(), share])
    };
    if let Some(file) = tiled::world(farvox, tiled::Extent::Bytes(WORLD_BYTES))? {
        let (eye, serving) = (dvec3(0.0, 100.0, 0.0), Serving::start(farvox, Some(&file))?);
        let visit = || -> Result<_> {
            let cache = FileCache::open(serving.folder.path().join("cache"), 1 << 30)?;
            let (save, connection) = serving.join(Client::with_cache(cache))?;
            let (mut world, mut horizon, start) = (world(Void, save, &pool)?, None, Instant::now());
            while world.settle(eye)?.is_some() {
                horizon = horizon.or(world.has_horizon().then(|| connection.bytes_received()));
            }
            Ok((
                horizon.unwrap_or_default(),
                connection.bytes_received(),
                start.elapsed().as_secs_f64(),
            ))
        };
        let ((horizon, first, seconds), (_, second, again)) = (visit()?, visit()?);
        drop(serving);
        let stored = stored_in_range(&file, eye, &pool)?;
        row(
            &format!("Joining {} MB: the horizon", file.metadata()?.len() / 1_000_000),
            horizon,
            String::new(),
        );
        row(
            &format!("The whole view, in {seconds:.1} s"),
            first,
            format!("{:.2}× its records", first as f64 / stored as f64),
        );
        row(
            &format!("Joining again, in {again:.1} s"),
            second,
            format!("{:.3}% of that", 100.0 * second as f64 / first as f64),
        );
    }

    let (serving, land) = (Serving::start(farvox, None)?, Terrain::new(1));
    let ((save, connection), start) = (serving.join(Client::new())?, land.spawn().position());
    let mut world = world(land, save, &pool)?;
    while world.settle(start)?.is_some() {}
    let (before, began) = (connection.bytes_received(), Instant::now());
    while began.elapsed().as_secs() < FLIGHT_SECONDS.into() {
        world.update(start + DVec3::X * SPEED * began.elapsed().as_secs_f64());
        thread::sleep(Duration::from_millis(16));
    }
    row(
        "A second of flight over untouched land",
        (connection.bytes_received() - before) / u64::from(FLIGHT_SECONDS),
        String::new(),
    );
    Ok(rows)
}

/// Reads a world file, and notes the size of each record.
struct Counting(rusqlite::Connection, Arc<Mutex<HashMap<Vec<u8>, usize>>>);

impl Storage for Counting {
    fn get(&mut self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        let value =
            self.0.query_row("SELECT value FROM entries WHERE key = ?", [key], |row| row.get(0));
        let value: Option<Vec<u8>> = value.optional().map_err(io::Error::other)?;
        if let ([b'n', _, slots @ ..], Some(value), Ok(mut sizes)) = (key, &value, self.1.lock())
            && slots.len() == 18
        {
            sizes.insert(key.into(), value.len());
        }
        Ok(value)
    }

    fn has_prefix(&mut self, _: &[u8]) -> io::Result<bool> {
        Err(io::Error::other("only a new or a damaged world is asked this"))
    }

    fn write(&mut self, _: &[(Vec<u8>, Option<Vec<u8>>)]) -> io::Result<()> {
        Err(io::Error::other("it is only read"))
    }
}

/// The bytes of the records that the same view reads from the file itself.
fn stored_in_range(file: &Path, eye: DVec3, pool: &Pool) -> Result<usize> {
    let (file, sizes) = (
        rusqlite::Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?,
        Arc::default(),
    );
    let mut world = world(Void, Save::with_storage(Counting(file, Arc::clone(&sizes)))?, pool)?;
    while world.settle(eye)?.is_some() {}
    Ok(sizes.lock().map_or(0, |sizes| sizes.values().sum()))
}
