//! Replays a recorded session to each side, with bytes changed. `FARVOX_FUZZ` multiplies the rounds.

use std::time::{Duration, Instant};

use farvox::{Editor, Error, Fault, Save};
use farvox_net::{Access, Client, Server};

use crate::{
    rig::{Memory, Rig, building_blocks, hills, soon},
    view::{EYE, View, builder, random_edit},
};

fn rounds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("FARVOX_FUZZ").map_or(1, |it| it.parse().unwrap())
}

/// What a client has sent and received while it looked around and edited.
fn record(rig: &Rig) -> [Vec<u8>; 2] {
    let mut rng = fastrand::Rng::with_seed(1);
    rig.edit((0..20).map(|_| random_edit(&mut rng, &rig.blocks)).collect());
    let (link, save) = rig.join(&Client::new());
    save.attachment("farvox:elevation").unwrap();
    let mut view = View::new(builder(hills()).radius(1).levels(2).save(save), &rig.pool);
    view.settle();
    for _ in 0..60 {
        view.world.edit(random_edit(&mut rng, &rig.blocks)).unwrap().wait().unwrap();
    }
    view.world.editor().probe().edited_chunks().unwrap();
    view.world.flush().unwrap();
    let link = &rig.host().links[link];
    [link.up.log.clone(), link.down.log.clone()]
}

/// Changes the insides of some frames after the first `spared`, and keeps their lengths right.
fn mutate(mut stream: &[u8], spared: usize, rng: &mut fastrand::Rng) -> Vec<Vec<u8>> {
    let (mut frames, odds) = (Vec::new(), [8, 60, 400][rng.usize(..3)]);
    while let Ok((body, rest)) = postcard::take_from_bytes::<&serde_bytes::Bytes>(stream) {
        let mut body = body.to_vec();
        for _ in 0..if frames.len() >= spared && rng.u32(..odds) == 0 { rng.u8(1..4) } else { 0 } {
            // The start of a frame decides the most.
            let at =
                rng.usize(..body.len()).min(if rng.bool() { rng.usize(..24) } else { usize::MAX });
            body[at] =
                [0, 1, 0x7f, 0x80, 0xff, body[at] ^ 1 << rng.u8(..8), rng.u8(..)][rng.usize(..7)];
        }
        frames.push(postcard::to_allocvec(serde_bytes::Bytes::new(&body)).unwrap());
        stream = rest;
    }
    frames
}

#[test]
fn no_client_makes_a_server_panic_or_spoils_its_world() {
    let rig = Rig::new(hills(), Server::builder());
    let [sent, _] = record(&rig);
    let mut editor =
        Editor::open(hills(), Some(Save::with_storage(Memory::default()).unwrap()), &rig.pool)
            .unwrap();
    building_blocks(&mut editor);
    let mut limits = farvox_net::Limits::default();
    limits.edit_chunks = 30;
    let (mut server, mut edits) = (Server::builder().limits(limits).build(&editor).unwrap(), 0);
    for round in rounds(300) {
        let (mut rng, now) = (fastrand::Rng::with_seed(round), Instant::now());
        let (id, mut frames) = (server.connect(Access::Edit, now), mutate(&sent, 1, &mut rng));
        // With another token its edits are new ones.
        frames[1][2..10].copy_from_slice(&round.to_le_bytes().map(|byte| byte | 0x80));
        for some in frames.chunks(2) {
            server.receive(id, &some.concat(), now);
            server.tick(now, |request| {
                edits += 1;
                let is_wanted = rng.u8(..20) == 0;
                is_wanted
                    .then(|| editor.edit(request.into_edit()).unwrap())
                    .ok_or(farvox_net::Refusal::new("no"))
            });
            server.take_output(id, now);
        }
        server.disconnect(id, "done");
    }
    editor.flush().unwrap();
    assert!(edits > 1000 && editor.check().unwrap().is_empty(), "{edits}");
}

#[test]
fn no_server_makes_a_client_panic_or_spoils_its_cache() {
    let rig = Rig::new(hills(), Server::builder());
    let ([_, received], cache, mut ended) = (record(&rig), Memory::default(), 0);
    for round in rounds(60) {
        let (mut rng, client) =
            (fastrand::Rng::with_seed(round), Client::with_cache(cache.clone()));
        let frames = mutate(&received, if round % 8 == 0 { 1 } else { 2 }, &mut rng);
        client.connect(Instant::now());
        _ = client.receive(&frames[..2].concat(), Instant::now());
        let Some(save) = client
            .take_save()
            .filter(|it| it.identity() == Some(&farvox::Generator::identity(&hills())))
        else {
            continue;
        };
        let mut view = View::new(builder(hills()).radius(1).levels(2).save(save), &rig.pool);
        // The recorded listings come before it would have asked for them all.
        for (n, some) in frames[2..].chunks(8).enumerate() {
            for _ in 0..if n < 4 { 6 } else { 1 } {
                view.update(EYE);
                std::thread::sleep(Duration::from_millis(1));
            }
            if client.receive(&some.concat(), Instant::now()).is_err() {
                break;
            }
        }
        client.close("done");
        soon("the end", || {
            view.update(EYE);
            !view.faults.is_empty()
        });
        ended += u32::from(view.faults.iter().any(|it| it.to_string().contains("from the server")));
        let is_panic = |it: &Fault| {
            matches!(it, Fault::Panicked { .. } | Fault::Error(Error::Panicked { .. }))
        };
        assert!(
            !view.faults.iter().any(|it| is_panic(it) || it.to_string().contains("panicked")),
            "{:?}",
            view.faults
        );
    }
    assert!(ended > 5 && cache.0.lock().unwrap().len() > 10, "{ended}");

    let mut view =
        View::new(builder(hills()).save(rig.join(&Client::with_cache(cache)).1), &rig.pool);
    // Where a changed record was still well formed, that was the server's land. All else was kept out.
    view.settle();
    assert!(view.faults.is_empty(), "{:?}", view.faults);
}
