//! Every client ends with what the server has, whatever happens on the way.

use std::{sync::Arc, time::Duration};

use farvox::{
    Block, Edit, Editor, Error, Fault, Generator, Save,
    glam::{DVec3, IVec3, ivec3},
};
use farvox_net::{Access, Client, Limits, Refusal, Server, ServerBuilder, Status};

use crate::{
    rig::{Memory, Rig, build_town, hills, soon},
    view::{EYE, View, builder, random_edit},
};

fn play(seed: u64, server: ServerBuilder) {
    let (rig, mut rng) = (Rig::new(hills(), server), fastrand::Rng::with_seed(seed));
    rig.host().hook = Box::new(|request| match request.boxes().any(|it| it[0].x % 5 == 0) {
        true => Err(Refusal::new("that is sacred ground")),
        false => Ok(()),
    });
    let join = |n: u64| {
        let client = if n == 0 { Client::new() } else { Client::with_cache(Memory::default()) };
        let (link, save) = rig.join(&client);
        rig.host().links[link].delay = Duration::from_millis(25 * n);
        let generator: Arc<dyn Generator> = client.hidden_generator().unwrap_or(Arc::new(hills()));
        (View::new(builder(generator).save(save), &rig.pool), EYE, Vec::new())
    };
    let mut clients = [0, 1, 2].map(join);
    for _ in 0..400 {
        let n = rng.usize(..clients.len());
        let (view, eye, undos) = &mut clients[n];
        match rng.u8(..40) {
            0 => rig.host().cut(n, rng.bool()),
            1 => *eye = EYE + DVec3::X * f64::from(rng.i32(-1..3) * 400),
            2..=4 => _ = undos.pop().map(|undo| view.world.edit(undo).unwrap()),
            5..=9 => _ = rig.host().editor.edit(random_edit(&mut rng, &rig.blocks)).unwrap(),
            10..=14 => undos.extend(
                view.world.edit(random_edit(&mut rng, &rig.blocks).undoable()).unwrap().undo(),
            ),
            _ => _ = view.world.edit(random_edit(&mut rng, &rig.blocks)).unwrap(),
        }
        clients.iter_mut().for_each(|(view, eye, _)| view.update(*eye));
        std::thread::sleep(Duration::from_millis(5));
    }
    for (view, ..) in &clients {
        view.world.flush().or_else(|_| view.world.flush()).unwrap();
    }
    let (reference, _folder) = rig.reference();
    for (view, ..) in &mut clients {
        view.converge_on(&reference);
        let is_refusal = |fault: &Fault| matches!(fault, Fault::Error(Error::Refused { .. }));
        assert!(view.faults.iter().all(is_refusal) && !view.faults.is_empty(), "{:?}", view.faults);
    }
}

#[test]
fn clients_agree_with_the_server_after_edits_refusals_delays_and_cuts() {
    let seeds = std::env::var("FARVOX_SEEDS").map_or(2, |it| it.parse().unwrap());
    (0..seeds).for_each(|seed| play(seed, Server::builder()));
}

#[test]
fn they_agree_if_the_generator_is_hidden() {
    play(7, Server::builder().hide_generator(1));
}

#[test]
fn a_slow_client_catches_up_with_edits_that_are_too_large_to_send_as_changes() {
    let mut limits = Limits::default();
    limits.bytes_per_second = 400_000;
    let rig = Rig::new(hills(), Server::builder().limits(limits));
    let mut view = View::new(builder(hills()).save(rig.join(&Client::new()).1), &rig.pool);
    view.settle();
    build_town(&rig);
    rig.edit(Edit::fill(ivec3(-800, 20, -800), ivec3(800, 21, 800), rig.blocks[1]));
    view.converge_on(&rig.reference().0);
    rig.edit(Edit::fill(ivec3(-800, 20, -800), ivec3(800, 21, 800), rig.blocks[0]));
    view.converge_on(&rig.reference().0);
}

#[test]
fn land_whose_records_have_not_come_is_never_drawn_or_read_as_untouched() {
    let rig = Rig::new(hills(), Server::builder());
    let sand = rig.host().editor.blocks().find("sand").unwrap();
    rig.edit(Edit::fill(ivec3(-300, 20, -300), ivec3(300, 40, 300), sand));
    let (reference, _folder) = rig.reference();
    let (link, save) = rig.join(&Client::new());
    let (mut view, drawn, mut partial) =
        (View::new(builder(hills()).save(save), &rig.pool), reference.drawn(), 0);
    soon("all the land", || {
        let mut host = rig.host();
        let pipe = &mut host.links[link].down;
        pipe.limit = Some(pipe.log.len() + 300);
        drop(host);
        view.update(EYE);
        for (node, (mesh, _)) in view.drawn() {
            assert!(drawn.get(&node).is_none_or(|it| it.0 == mesh), "{node:?}");
        }
        let block = view.world.block(ivec3(0, 30, 0));
        assert!(block.is_err() || block == Ok(sand));
        partial += u32::from(block.is_err() && view.world.has_horizon());
        view.world.is_idle()
    });
    assert!(partial > 5, "{partial}");
    view.converge_on(&reference);
}

#[test]
fn a_client_follows_its_server_back_to_what_that_had_saved_and_sends_its_edits_again() {
    let disk = Memory::default();
    let (rig, client) =
        (Rig::on(hills(), Server::builder(), disk.clone()), Client::with_cache(Memory::default()));
    let [_, stone, glass, _] = rig.blocks;
    rig.edit(Edit::sphere(ivec3(5, 20, 5), 9, stone));
    let saved = Memory(Arc::new(disk.0.lock().unwrap().clone().into()));
    let pool = farvox::jobs::Pool::builder().workers(2).build().unwrap();
    let mut view = View::new(builder(hills()).save(rig.join(&client).1), &pool);
    rig.edit(Edit::sphere(ivec3(90, 20, 5), 20, stone).then(Edit::sphere(
        ivec3(5, 20, 5),
        6,
        glass,
    )));
    view.converge_on(&rig.reference().0);
    drop(rig);
    client.disconnect();
    let offline = view.world.edit(Edit::set(ivec3(1, 25, 1), glass)).unwrap();

    let rig = Rig::on(hills(), Server::builder(), saved);
    rig.plug(client, Access::Edit);
    view.world.flush().unwrap();
    assert_eq!((offline.outcome(), rig.block(ivec3(1, 25, 1))), (Some(Ok(())), glass));
    view.converge_on(&rig.reference().0);
}

#[test]
fn blocks_are_matched_by_name_and_the_server_can_add_more() {
    let rig = Rig::new(hills(), Server::builder());
    let own = builder(hills()).block(Block::new("cursor", [9; 3])).block_changes(true);
    let mut view = View::new(own.save(rig.join(&Client::new()).1), &rig.pool);
    view.settle();
    let [cursor, lamp] = ["cursor", "lamp"].map(|name| view.world.blocks().find(name).unwrap());
    assert_ne!(lamp, rig.blocks[3]);
    view.world.edit(Edit::set(IVec3::ONE, lamp)).unwrap().wait().unwrap();
    assert_eq!(rig.block(IVec3::ONE), rig.blocks[3]);
    let refusal = view.world.edit(Edit::set(IVec3::ZERO, cursor)).unwrap().wait().unwrap_err();
    assert!(refusal.to_string().contains("no block cursor"), "{refusal}");

    let gold = rig.host().editor.add_block(Block::new("gold", [200, 180, 0])).unwrap();
    rig.edit(Edit::set(ivec3(3, 20, 3), gold));
    soon("the gold", || {
        view.update(EYE);
        let block = view.world.block(ivec3(3, 20, 3)).unwrap();
        view.world.blocks().get(block).unwrap().name() == "gold"
    });
    assert_eq!(view.world.take_block_changes().last().unwrap().position, ivec3(3, 20, 3));
}

#[test]
fn a_client_reads_shared_attachments_and_lists_chunks_but_does_not_own_the_file() {
    let rig = Rig::new(hills(), Server::builder().share_attachments("map:"));
    let large = Vec::from_iter(std::iter::repeat_with(|| fastrand::u8(..)).take(300_000));
    for name in ["map:large", "passwords"] {
        rig.host().editor.set_attachment(name, large.clone()).unwrap();
    }
    let chunk = farvox::NodePos::containing(farvox::Level::FULL, IVec3::splat(-70_000));
    rig.edit(Edit::chunk_bytes(chunk, "far").then(Edit::set(IVec3::ZERO, rig.blocks[3])));
    let cache = Memory::default();
    for most in [400_000, 5000] {
        let (link, mut save): (_, Save) = rig.join(&Client::with_cache(cache.clone()));
        assert!(
            save.attachment("map:large").unwrap() == Some(large.clone())
                && rig.received(link) < most
        );
        assert_eq!(
            [save.attachment("passwords"), save.attachment("map:none")],
            [Ok(None), Ok(None)]
        );
        assert!(save.set_attachment("map:large", "x").is_err());
        let mut editor = Editor::open(hills(), Some(save), &rig.pool).unwrap();
        assert_eq!(editor.probe().edited_chunks(), rig.host().editor.probe().edited_chunks());
        assert_eq!(editor.probe().chunk_bytes(chunk).unwrap(), b"far");
        assert!(editor.compact().is_err() && editor.check().is_err() && editor.repair().is_err());
    }
}

#[test]
fn another_generator_is_an_error_that_names_both() {
    let (rig, client) =
        (Rig::new(farvox_worldgen::Terrain::new(3), Server::builder()), Client::new());
    let error = Editor::open(farvox_worldgen::Flat, Some(rig.join(&client).1), &rig.pool)
        .unwrap_err()
        .to_string();
    assert!(error.contains("terrain") && error.contains("flat"), "{error}");
    drop(rig);
    let rig = Rig::new(farvox_worldgen::Flat, Server::builder());
    rig.plug(client.clone(), Access::Edit);
    soon("the end", || matches!(client.status(), Status::Ended(_)));
    let Status::Ended(error) = client.status() else { unreachable!() };
    assert!(error.to_string().contains("terrain") && error.to_string().contains("flat"), "{error}");
}
