//! `farvox migrate`, and worlds whose generator the binary lacks.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::Stdio,
};

use farvox::{Area, Blocks, Edit, Editor, Generator, Identity, Save, Survey, glam::ivec3};
use farvox_jobs::Pool;
use farvox_worldgen::Flat;

use crate::{run::*, upgrade::with_old_world};

/// `flat` under another identity.
struct Foreign(Identity);

impl Generator for Foreign {
    fn blocks(&self) -> Blocks {
        Flat.blocks()
    }

    fn survey(&self, area: Area) -> Box<dyn Survey> {
        Flat.survey(area)
    }

    fn identity(&self) -> Identity {
        self.0.clone()
    }
}

fn with_foreign_world(identity: Identity) -> Folder {
    let (folder, pool) = (Folder::new(), Pool::builder().build().unwrap());
    let save = Save::create(folder.path("w")).unwrap();
    let mut editor = Editor::open(Foreign(identity), Some(save), &pool).unwrap();
    editor.edit(Edit::set(ivec3(-1, 0, 40), editor.blocks().find("bricks").unwrap())).unwrap();
    folder
}

#[test]
fn migrate_keeps_edits_and_boxes_and_only_reads_the_old_world() {
    let folder = Folder::new();
    folder.succeeds("edit --world w --generator flat --seed 2 set -1,0,40 bricks");
    assert_eq!(folder.words("query edited --world w"), "-32,0,32");
    let before = folder.read("w");
    let boxes = "--keep -900,-1,-5 -899,~1,-5 --keep 900,-1,0 900,-1,0";
    folder.succeeds(&format!("migrate --world w {boxes} --out g --generator terrain"));
    assert!(folder.read("w") == before);
    let query = "query block --world g --seed 2 -1,0,40 -900,-1,-5 900,-1,0 900,0,0";
    assert_eq!(folder.words(query), "bricks grass grass air");
    assert_eq!(
        folder.words("query ground --world g 5000,0"),
        folder.words("query ground --seed 2 5000,0")
    );
    folder.succeeds("check --world g");

    fails(1, &mut folder.command("migrate --world w --out g --generator void"), &["exists"]);
    fails(1, &mut folder.command("migrate --world w --out w --generator void"), &["exists"]);
    fails(
        1,
        &mut folder.command("migrate --world x --out h --generator void"),
        &["could not open"],
    );
    fails(2, &mut folder.command("migrate --world w --out h"), &["--generator"]);
    fails(
        2,
        &mut folder.command("migrate --world w --out h --generator void --keep 0,0,0"),
        &["--keep"],
    );
    assert_eq!(folder.listing().len(), 2);
}

#[test]
fn a_killed_migration_leaves_no_world_and_can_be_run_again() {
    let folder = Folder::new();
    folder.succeeds("edit --world w --generator flat set 0,0,0 bricks");
    let mut command =
        folder.command("migrate --world w --out g --generator terrain --keep 0,-1,0 9000,-1,9000");
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut line = String::new();
    while !folder.path("g-farvox-unfinished").exists() {
        if child.try_wait().unwrap().is_some() {
            BufReader::new(child.stderr.take().unwrap()).read_line(&mut line).unwrap();
            panic!("it ended early: {line}");
        }
        std::thread::yield_now();
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(!folder.path("g").exists());
    folder.succeeds("migrate --world w --out g --generator void");
    assert_eq!(folder.words("query block --world g 0,0,0"), "bricks");
    assert_eq!(folder.listing().len(), 2);
}

#[test]
fn worlds_of_format_1_migrate_and_stay_as_they_are() {
    for name in ["minecraft", "elevation"] {
        let folder = with_old_world(name);
        let (before, chunks) = (folder.read("w"), folder.words("query edited --world w"));
        folder.succeeds("migrate --world w --out g --generator void");
        assert!(!chunks.is_empty() && folder.read("w") == before);
        assert_eq!(folder.words("query edited --world g"), chunks);
        let blocks = |world| folder.words(&format!("query state --world {world} {chunks}"));
        assert_eq!(blocks("g"), blocks("w"));
        folder.succeeds("check --world g");
        assert_eq!(Save::open(folder.path("g")).unwrap().attachment("farvox:elevation"), Ok(None));
    }
}

#[test]
fn without_the_generator_each_command_does_what_it_can_and_says_so() {
    for identity in [Identity::new("moor"), Identity::new("flat").with_version(9)] {
        let folder = with_foreign_world(identity);
        let says = |arguments: &str, words: [&str; 2]| {
            let (out, error) = ends_with(0, &mut folder.command(arguments));
            assert!(out.contains(words[0]) && error.contains(words[1]), "{out}{error}");
        };
        says("query edited --world w", ["-32,0,32\n", "lacks"]);
        says("check --world w", ["sound", "not compared"]);
        says("check --world w --repair", ["sound", "not rebuilt"]);
        let migrate = "migrate --world w --out g --generator terrain --seed 2";
        fails(
            1,
            &mut folder.command(&format!("{migrate} --keep 0,0,0 1,1,1")),
            &["--keep", "lacks"],
        );
        says(migrate, ["g", "lacks"]);
        assert_eq!(folder.words("query block --world g -1,0,40"), "bricks");
        assert_eq!(folder.words("query ground --world g 0,40"), "0");
    }
}

#[test]
fn without_the_generator_a_damaged_head_is_found_and_mended() {
    let folder = with_foreign_world(Identity::new("moor"));
    let mut bytes = folder.read("w");
    let name = bytes.windows(4).rposition(|it| it == b"moor").unwrap();
    bytes[name] ^= 1;
    fs::write(folder.path("w"), bytes).unwrap();
    fails(1, &mut folder.command("check --world w"), &["head", "damaged"]);
    folder.succeeds("check --world w --repair");
    folder.succeeds("check --world w");
}

#[test]
fn generated_houses_beside_an_edit_do_not_bend_the_same_land() {
    let folder = Folder::new();
    let edits =
        [4858, 4880].map(|x| format!("edit --world w --generator villages set {x},~1,53642 torch"));
    edits.iter().for_each(|edit| _ = folder.succeeds(edit));
    for generator in ["villages", "terrain"] {
        folder.succeeds(&format!("migrate --world w --out {generator} --generator {generator}"));
        let columns = |world| {
            let chunks = folder.words(&format!("query edited --world {world}"));
            let column =
                |chunk: &str| Vec::from_iter(chunk.split(',').step_by(2).map(String::from));
            std::collections::BTreeSet::from_iter(chunks.split(' ').map(column))
        };
        assert_eq!(columns(generator), columns("w"));
    }
}

#[test]
fn what_a_killed_migration_leaves_is_not_taken_for_a_world() {
    let folder = Folder::new();
    folder.succeeds("edit --world w --generator flat set 0,0,0 bricks");
    fs::rename(folder.path("w"), folder.path("g-farvox-unfinished")).unwrap();
    for command in ["check", "migrate --out g --generator void"] {
        fails(
            1,
            &mut folder.command(&format!("{command} --world g-farvox-unfinished")),
            &["incomplete"],
        );
    }
    assert!(folder.path("g-farvox-unfinished").exists());
}
