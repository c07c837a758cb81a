//! `farvox serve` and `--join`, as real processes on loopback.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    os::unix::fs::PermissionsExt,
    process::Stdio,
};

use crate::{desktop::*, run::*};

const VIEW: &str = "--radius 2 --levels 4 --size 160x90 --pos 0,30,60 --look 0,-10";

/// Gives the server once it listens, and where.
fn serve(folder: &Folder, arguments: &str) -> (Running, String) {
    let mut command = folder.command(&format!("serve --world w --invite i {arguments}"));
    command.stdout(Stdio::piped()).stderr(File::create(folder.path("server-log")).unwrap());
    let (mut server, mut line) = (Running(command.spawn().unwrap()), String::new());
    BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    let log = || String::from_utf8(folder.read("server-log")).unwrap();
    (server, line.strip_prefix("listening ").unwrap_or_else(|| panic!("{}", log())).trim().into())
}

#[test]
fn clients_edit_read_and_draw_what_the_file_has_and_the_invitation_outlasts_a_restart() {
    let folder = Folder::new();
    folder.succeeds("edit --world w --generator flat sphere 300,20,-200 60 bricks");
    let (mut server, address) = serve(&folder, "--invite-read-only look");
    assert!(address.starts_with("127.0.0.1:"));
    for name in ["i", "look", "w-farvox-key"] {
        assert_eq!(fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777, 0o600);
    }
    folder.succeeds("edit --join i set 0,~0,0 torch");
    ends_with(
        0,
        &mut folder
            .fed("edit --join i -", b"fill -9,9,-9 9,9,9 stone\nset 1,0,1 stone_slab[type=top]"),
    );
    fails(1, &mut folder.command("edit --join look set 0,0,0 air"), &["read-only"]);
    fails(1, &mut folder.command("edit --join i fill 0,0,0 900,900,900 air"), &["4096"]);
    for query in
        ["state 0,0,0 1,0,1 300,20,-200", "light 0,1,0 3,3,3", "ground 300,-200 5,5", "edited"]
    {
        assert_eq!(
            folder.words(&format!("query {query} --join look")),
            folder.words(&format!("query {query} --world w"))
        );
    }
    let shot = |source: &str| {
        folder.succeeds(&format!("shot --out a.png --report r.json {VIEW} {source}"));
        (folder.read("a.png"), folder.report()["bytes_received"].as_u64())
    };
    let (joined, own, invitation) = (shot("--join i"), shot("--world w"), folder.read("i"));
    assert!(joined.0 == own.0 && own.1.is_none());

    server.signal(libc::SIGTERM);
    assert_eq!(server.0.wait().unwrap().code(), Some(0));
    folder.succeeds("check --world w");
    let (_server, again) = serve(&folder, "");
    assert!(again == address && folder.read("i") == invitation);
    let cached = shot("--join i");
    assert!(
        cached.0 == own.0 && cached.1.unwrap() * 2 < joined.1.unwrap(),
        "{:?} {:?}",
        cached.1,
        joined.1
    );
}

#[test]
fn a_hidden_generator_and_an_imported_elevation_look_the_same_from_a_client() {
    for arguments in ["--hide-generator", ""] {
        let folder = Folder::new();
        let samples = (0..1201 * 1201)
            .flat_map(|n: i32| ((n % 1201 * 7 + n / 1201 * 3) as i16 % 23).to_be_bytes());
        fs::write(folder.path("N46E007.hgt"), Vec::from_iter(samples)).unwrap();
        folder.succeeds("import heightmap N46E007.hgt --world w");
        let _server = serve(&folder, arguments);
        let [joined, own] = ["--join i", "--world w"].map(|source| {
            folder.succeeds(&format!("shot --out a.png {VIEW} --look 130,-10 {source}"));
            folder.read("a.png")
        });
        assert!(joined == own, "{arguments}");
        assert_eq!(
            folder.words("query ground 500,700 --join i"),
            folder.words("query ground 500,700 --world w")
        );
    }
}

#[test]
fn what_a_client_was_told_is_saved_is_there_after_the_server_is_killed() {
    let folder = Folder::new();
    let (server, _) = serve(&folder, "--generator flat");
    let mut command = folder.command("edit --join i -");
    let mut client = Running(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    (0..3000)
        .for_each(|x| writeln!(client.0.stdin.as_ref().unwrap(), "set {x},5,0 glass").unwrap());
    let lines = BufReader::new(client.0.stdout.take().unwrap()).lines();
    let mut told = lines.map(|line| line.unwrap()["saved ".len()..].parse::<usize>().unwrap());
    let saved = told.find(|&saved| saved > 300).unwrap();
    drop(server);
    let count = |lines: usize| {
        let positions = String::from_iter((0..lines).map(|x| format!(" {x},5,0")));
        folder.succeeds(&format!("query block --world w {positions}")).matches("glass").count()
    };
    assert!(saved < 3000 && count(saved) == saved);

    // A server that is stopped tells of all that it has saved.
    let (mut server, _) = serve(&folder, "");
    let saved = told.find(|&told| told > saved).unwrap();
    server.signal(libc::SIGTERM);
    assert!(server.0.wait().unwrap().success());
    let kept = count(3000);
    assert!(kept == saved || told.any(|saved| saved == kept));

    let _server = serve(&folder, "");
    assert!(kept == 3000 || told.any(|saved| saved == 3000));
    assert_eq!(count(3000), 3000);
}

#[test]
fn mistakes_are_named_and_change_nothing() {
    let folder = Folder::new();
    fs::write(folder.path("notes"), "my notes").unwrap();
    fails(2, &mut folder.command("query edited --join i --world w"), &["not both"]);
    fails(2, &mut folder.command("check --join i"), &["--join is for"]);
    fails(2, &mut folder.command("serve --world w --invite i --listen nowhere"), &["IP address"]);
    for report in ["i", "./w-farvox-key"] {
        fails(
            2,
            &mut folder.command(&format!("serve --world w --invite i --report {report}")),
            &["twice"],
        );
    }
    fails(1, &mut folder.command("query edited --join i"), &["invitation i"]);
    fails(1, &mut folder.command("query edited --join notes"), &["invitation notes", "malformed"]);
    fails(1, &mut folder.command("serve --world w --invite notes"), &["another kind of file"]);
    assert!(folder.read("notes") == b"my notes" && !folder.path("w").exists());

    let (_server, address) = serve(&folder, "--seed 5");
    fails(1, &mut folder.command("serve --world w --invite j"), &["in use"]);
    fails(
        1,
        &mut folder.command(&format!("serve --world v --invite j --listen {address}")),
        &[&address],
    );
    fails(1, &mut folder.command("query edited --join i --generator flat"), &["terrain", "flat"]);
    fails(1, &mut folder.command("query edited --join i --seed 6"), &["is 5", "--seed 6"]);
}

mod window {
    use super::*;

    #[test]
    fn players_see_each_other_and_share_the_hour() {
        let folder = Folder::new();
        let _server = serve(&folder, "--generator flat --time 14");
        let open = |camera: &str| {
            let join = format!("--join {} --size 320x200 --levels 1", folder.path("i").display());
            Desktop::open(Folder::new(), &format!("{join} {camera}"))
        };
        let first = open("--pos 0,1.7,0 --look 0,-10");
        first.until("the server's hour", |it| (14.0..15.0).contains(&it.title()[6]));
        // The second client's shirt is yellow.
        let shirt =
            |desktop: &Desktop| desktop.count_on_screen(|[r, g, b]| r > 90 && g < r && b < r / 3);
        assert_eq!(shirt(&first), 0);
        let second = open("--pos 0,1.7,-2.5 --look 180,-10");
        first.until("the other player", |it| shirt(it) > 200);
        second.xdotool("key t keydown bracketleft");
        first.until("the hour to follow", |it| it.title()[6] < 13.5);
        second.close("keyup bracketleft key F10");
        first.until("the other to leave", |it| shirt(it) < 100);
        first.close("key F10");
    }
}
