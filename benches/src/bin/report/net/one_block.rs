//! The payload of one changed block, for a client with the default view.

use std::time::Instant;

use anyhow::{Context, Result};
use farvox::{Block, BlockId, Edit, Editor, World, glam::ivec3};
use farvox_jobs::Pool;
use farvox_net::{Access, Client, Server};
use farvox_worldgen::Terrain;

use crate::frames::quantile;

const EDITS: usize = 3000;

pub fn rows() -> Result<Vec<Vec<String>>> {
    let (pool, land, client) = (Pool::builder().build()?, Terrain::new(1), Client::new());
    let mut editor = Editor::open(land.clone(), None, &pool)?;
    let lamp = editor.add_block(Block::new("lamp", [255; 3]).with_emission([14, 12, 9]))?;
    let bricks = editor.blocks().find("bricks").context("the terrain has bricks")?;
    let mut server = Server::builder().build(&editor)?;
    let id = server.connect(Access::Edit, Instant::now());
    client.connect(Instant::now());
    let mut exchange = || -> Result<usize> {
        server.receive(id, &client.take_output(Instant::now())?, Instant::now());
        while server.tick(Instant::now(), |_| unreachable!("the client only looks")) {}
        let bytes = server.take_output(id, Instant::now()).unwrap_or_default();
        client.receive(&bytes, Instant::now())?;
        Ok(bytes.len())
    };
    exchange()?;
    let eye = land.spawn().position();
    let mut world =
        World::builder(land).save(client.take_save().context("it has joined")?).build(&pool)?;
    while world.settle(eye)?.is_some() {
        exchange()?;
    }
    let (mut probe, mut rng, mut sizes) =
        (editor.probe(), fastrand::Rng::with_seed(1), [const { Vec::new() }; 3]);
    for n in 0..EDITS {
        let at = eye.as_ivec3() + ivec3(rng.i32(-40..40), 0, rng.i32(-40..40));
        let ground = probe.ground(at.x, at.z)?.context("there is ground")?;
        let (block, y) = [(BlockId::AIR, ground - 1), (bricks, ground), (lamp, ground)][n % 3];
        editor.edit(Edit::set(at.with_y(y), block))?;
        editor.flush()?;
        sizes[n % 3].push(exchange()? as f64);
    }
    let row = |(name, sizes): (&str, &mut Vec<f64>)| {
        let [median, most] = [0.5, 1.0].map(|share| quantile(sizes, share));
        let within = sizes.iter().filter(|&&size| size <= 64.0).count() as f64 / sizes.len() as f64;
        let figures = [format!("{median}; {most}"), format!("{:.1}% within 64", 100.0 * within)];
        [format!("One block {name}: median; most")].into_iter().chain(figures).collect()
    };
    Ok(["dug", "placed", "that shines"].into_iter().zip(&mut sizes).map(row).collect())
}
