//! A client's own edits, and the game's messages.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering::Relaxed},
};

use farvox::{
    BlockId, Edit, Editor, Error,
    glam::{IVec3, ivec3},
};
use farvox_net::{Access, Client, Event, Refusal, Server, Status};

use crate::{
    rig::{Rig, hills, save_of, soon},
    view::{EYE, View, builder},
};

#[test]
fn an_edit_shows_before_the_server_has_it_and_a_refusal_takes_back_only_that_one() {
    let rig = Rig::new(hills(), Server::builder());
    let [_, stone, _, lamp] = rig.blocks;
    rig.host().hook = Box::new(move |it| {
        if it.blocks().any(|it| it == lamp) { Err(Refusal::new("no fire")) } else { Ok(()) }
    });
    let (link, save) = rig.join(&Client::new());
    let mut view = View::new(builder(hills()).save(save), &rig.pool);
    view.settle();
    let sent = rig.host().links[link].up.log.len();
    rig.host().links[link].up.limit = Some(sent);
    let (at, beside) = (ivec3(3, 20, 3), ivec3(4, 20, 3));
    let receipts = [(at, lamp), (beside, stone)]
        .map(|(at, block)| view.world.edit(Edit::set(at, block)).unwrap());
    assert_eq!(view.world.block(at), Ok(lamp));
    view.settle();
    assert_eq!(view.world.light(at + IVec3::Y).unwrap().colour(), [14, 11, 5]);
    assert!(receipts[0].outcome().is_none() && view.world.editor().saved() < receipts[0].id());

    rig.host().links[link].up.limit = None;
    assert!(
        matches!(receipts[0].wait(), Err(Error::Refused { reason, .. }) if reason == "no fire")
    );
    receipts[1].wait().unwrap();
    view.converge_on(&rig.reference().0);
    assert_eq!([at, beside].map(|at| view.world.block(at).unwrap()), [BlockId::AIR, stone]);
}

#[test]
fn edits_whose_verdicts_a_cut_has_lost_are_judged_only_once() {
    let (rig, calls) = (Rig::new(hills(), Server::builder()), Arc::new(AtomicU32::new(0)));
    let counter = calls.clone();
    rig.host().hook = Box::new(move |_| {
        if counter.fetch_add(1, Relaxed) == 1 { Err(Refusal::new("second")) } else { Ok(()) }
    });
    let (link, save) = rig.join(&Client::new());
    let mut editor = Editor::open(hills(), Some(save), &rig.pool).unwrap();
    let received = rig.received(link);
    rig.host().links[link].down.limit = Some(received);
    let receipts =
        [0, 1, 2].map(|x| editor.edit(Edit::set(ivec3(x, 40, 0), rig.blocks[1])).unwrap());
    soon("the edits", || calls.load(Relaxed) == 3);
    rig.host().cut(link, false);
    rig.host().links[link].down.limit = None;
    assert_eq!(receipts.map(|it| it.wait().is_ok()), [true, false, true]);
    assert!(editor.flush().is_err() && editor.flush().is_ok() && calls.load(Relaxed) == 3);
}

#[test]
fn a_read_only_client_changes_nothing_and_an_edit_over_the_limits_fails_alone() {
    let (rig, client) = (Rig::new(hills(), Server::builder()), Client::new());
    let (link, save) = rig.join(&client);
    let mut editor = Editor::open(hills(), Some(save), &rig.pool).unwrap();
    let huge = editor.edit(Edit::fill(IVec3::ZERO, IVec3::splat(600), rig.blocks[1])).unwrap();
    let long = editor.edit(Edit::block_bytes(IVec3::ZERO, vec![1; 2 << 20])).unwrap();
    assert!(matches!(huge.wait(), Err(Error::EditTooLarge { limit: 4096, .. })));
    assert!(matches!(long.wait(), Err(Error::OutOfRange { .. })));
    editor.edit(Edit::set(IVec3::ZERO, rig.blocks[3])).unwrap().wait().unwrap();

    // It was told that it may edit, so only the server stands in its way.
    rig.host().links[link].access = Access::ReadOnly;
    rig.host().cut(link, true);
    let refusal = editor.edit(Edit::set(IVec3::ZERO, BlockId::AIR)).unwrap().wait().unwrap_err();
    assert!(refusal.to_string().contains("only look") && rig.block(IVec3::ZERO) == rig.blocks[3]);

    let looker = Client::new();
    rig.plug(looker.clone(), Access::ReadOnly);
    let mut looker = Editor::open(hills(), Some(save_of(&looker)), &rig.pool).unwrap();
    assert!(looker.edit(Edit::set(IVec3::ZERO, BlockId::AIR)).is_err());
    assert_eq!(looker.probe().block(IVec3::ZERO), Ok(rig.blocks[3]));
}

#[test]
fn messages_go_both_ways_and_a_kick_ends_the_client_with_its_reason() {
    let (rig, client) = (Rig::new(hills(), Server::builder()), Client::new());
    let mut view = View::new(builder(hills()).save(rig.join(&client).1), &rig.pool);
    let Status::Joined(id) = client.status() else { panic!() };
    client.send(b"hello").unwrap();
    assert!(
        client.send(&[0; 20_000]).is_err() && rig.host().server.send(id, &[0; 20_000]).is_err()
    );
    soon("the message", || rig.host().events.len() == 2);
    assert_eq!(
        rig.host().events,
        [Event::Joined(id, Access::Edit), Event::Message(id, b"hello".into())]
    );
    rig.host().server.send(id, b"hi").unwrap();
    soon("the answer", || client.take_messages() == [b"hi"]);

    rig.host().server.kick(id, "be nice\x1b[2J");
    soon("the fault", || {
        view.update(EYE);
        !view.faults.is_empty()
    });
    assert!(view.faults[0].to_string().contains("be nice [2J"), "{}", view.faults[0]);
    assert!(view.world.edit(Edit::set(IVec3::ZERO, BlockId::AIR)).unwrap().wait().is_err());
    assert!(view.world.editor().probe().block(IVec3::splat(9000)).is_err());
}

#[test]
fn an_edit_that_is_overwritten_does_not_stay_when_its_verdict_comes_before_the_land() {
    let (rig, at) = (Rig::new(hills(), Server::builder()), ivec3(3, 20, 3));
    rig.edit(Edit::set(at, rig.blocks[1]));
    let client = Client::new();
    let (link, save) = rig.join(&client);
    let mut editor = Editor::open(hills(), Some(save), &rig.pool).unwrap();
    assert_eq!(editor.probe().block(at), Ok(rig.blocks[1]));
    let received = rig.received(link);
    rig.host().links[link].down.limit = Some(received);
    let receipt = editor.edit(Edit::set(at, rig.blocks[2])).unwrap();
    soon("the edit", || rig.block(at) == rig.blocks[2]);
    rig.edit(Edit::set(at, rig.blocks[1]));
    client.disconnect();
    rig.host().links[link].is_up = false;

    // A server that has only the client's edit to answer, and then says that the land is as it was.
    let host = &mut *rig.host();
    let (now, id) =
        (std::time::Instant::now(), host.server.connect(Access::Edit, std::time::Instant::now()));
    client.connect(now);
    let (mut withheld, mut exchange) = (Vec::new(), |bytes: &[u8]| {
        host.server.receive(id, bytes, now);
        host.server.tick(now, |_| unreachable!("it has been judged"));
        client.receive(&host.server.take_output(id, now).unwrap(), now).unwrap();
    });
    soon("the verdict", || {
        let (output, mut passed) = (client.take_output(now).unwrap(), Vec::new());
        let mut rest = &output[..];
        while let [length, kind, ..] = *rest {
            let frame = rest.split_off(..=usize::from(length)).unwrap();
            if kind == 2 { &mut withheld } else { &mut passed }.extend(frame);
        }
        exchange(&passed);
        receipt.outcome().is_some()
    });
    exchange(&withheld);
    soon("the server's block", || {
        exchange(&client.take_output(now).unwrap());
        editor.probe().block(at) == Ok(rig.blocks[1])
    });
    client.close("done");
}
