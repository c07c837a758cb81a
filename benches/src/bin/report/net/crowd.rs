//! Many clients that each make ten edits a second. They run in this process, on the same cores as the server.

use std::{
    path::Path,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use farvox::{
    Edit, Editor, Level, Probe,
    glam::{IVec3, ivec3},
};
use farvox_jobs::Pool;
use farvox_net::{Client, quic::Connection};
use farvox_worldgen::Terrain;

use super::Serving;
use crate::{frames::quantile, page::Table};

const SECONDS: usize = 20;
const EDITS_A_SECOND: usize = 10;

struct Player {
    probe: Probe,
    editor: Editor,
    _connection: Connection,
    home: IVec3,
}

pub fn table(farvox: &Path) -> Result<Table> {
    let rows =
        [(10, 10), (100, 10), (100, 100)].map(|(clients, together)| row(farvox, clients, together));
    let head = [
        "Clients",
        "Tick p99 (ms): CPU; clock",
        "To another client (ms): p50; p99",
        "Server CPU for an edit (µs)",
    ];
    Ok(Table::new("clients", &head, rows.into_iter().collect::<Result<_>>()?))
}

/// Groups of `together` clients are 2 km apart. Each client has its surroundings on the levels 0 to 8.
fn row(farvox: &Path, clients: usize, together: usize) -> Result<Vec<String>> {
    let (serving, pool, land) =
        (Serving::start(farvox, None)?, Pool::builder().workers(1).build()?, Terrain::new(1));
    let join = |n: usize| -> Result<_> {
        let (save, connection) = serving.join(Client::new())?;
        let editor = Editor::open(land.clone(), Some(save), &pool)?;
        let (mut probe, at) =
            (editor.probe(), ivec3(2944 + 2048 * (n / together) as i32, 0, 55_936));
        for level in (0..=8).filter_map(Level::new) {
            probe.voxel_at_block(level, at)?;
        }
        let home = at.with_y(probe.ground(at.x, at.z)?.context("there is ground")?);
        Ok(Player { probe, editor, _connection: connection, home })
    };
    let mut players: Vec<_> = (0..clients).map(join).collect::<Result<_>>()?;
    let bricks = players[0].editor.blocks().find("bricks").context("the terrain has bricks")?;
    // No place is built on twice.
    let (mut rng, mut places) = (fastrand::Rng::with_seed(1), Vec::from_iter(0..64 * 64 * 16));
    rng.shuffle(&mut places);

    let (total, start, cpu) =
        (clients * EDITS_A_SECOND * SECONDS, Instant::now(), serving.cpu_time()?);
    let (mut made, mut awaited, mut delays) = (0, Vec::new(), Vec::new());
    while delays.len() < total {
        let due = (start.elapsed().as_secs_f64() * (clients * EDITS_A_SECOND) as f64) as usize;
        while made < due.min(total) {
            let (maker, place) = (made * 7 % clients, places[made]);
            let at = players[maker].home
                + ivec3(place % 64 - 32, place / 4096 - 6, place / 64 % 64 - 32);
            let other = maker / together * together + (maker + rng.usize(1..together)) % together;
            awaited.push((other, at, Instant::now()));
            players[maker].editor.edit(Edit::set(at, bricks))?;
            made += 1;
        }
        let seen = awaited
            .extract_if(.., |&mut (other, at, _)| players[other].probe.block(at) == Ok(bricks));
        delays.extend(seen.map(|it| it.2.elapsed().as_secs_f64() * 1e3));
        ensure!(start.elapsed().as_secs() < 10 * SECONDS as u64, "some edits never arrive");
        thread::sleep(Duration::from_millis(1));
    }
    let cpu = serving.cpu_time()?.saturating_sub(cpu);
    players.iter().try_for_each(|player| player.editor.flush())?;
    let report = serving.stop()?;
    let [tick_cpu, tick_wall] =
        ["tick_cpu_ms", "tick_wall_ms"].map(|key| report[key]["p99"].as_f64().unwrap_or(f64::NAN));
    thread::scope(|scope| players.into_iter().for_each(|player| _ = scope.spawn(|| drop(player))));
    Ok(vec![
        if together < clients {
            format!("{clients}, in groups of {together}")
        } else {
            format!("{clients}, in one place")
        },
        format!("{tick_cpu:.2}; {tick_wall:.2}"),
        format!("{:.0}; {:.0}", quantile(&mut delays, 0.5), quantile(&mut delays, 0.99)),
        format!("{:.0}", cpu.as_secs_f64() * 1e6 / total as f64),
    ])
}
