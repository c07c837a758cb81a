//! `--textures` with a resource pack, and with blocks that have states.

use std::{fs, io::Write};

use zip::{ZipWriter, write::SimpleFileOptions};

use crate::run::{Folder, ends_with, fails};

const SHOT: &str = "shot --generator flat --radius 1 --levels 0 --pos 0.5,3,0.5 --look 0,-90 --fov 5 \
    --size 4x4 --view holes --out a.png";
const GRASS: &str = "assets/minecraft/textures/block/grass_block_top.png";

fn png(colour: [u8; 3]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&colour).unwrap();
    bytes
}

fn write(folder: &Folder, name: &str, bytes: &[u8]) {
    fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
    fs::write(folder.path(name), bytes).unwrap();
}

fn zip(folder: &Folder, name: &str, files: &[(&str, &[u8])]) {
    let mut zip = ZipWriter::new(fs::File::create(folder.path(name)).unwrap());
    for (name, bytes) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap();
}

/// Checks that the picture is red, and returns standard error.
fn shows_red(folder: &Folder, arguments: &str) -> String {
    let (_, notes) = ends_with(0, &mut folder.command(&format!("{SHOT} {arguments}")));
    assert!(folder.png("a.png").1.iter().all(|&[r, g, _]| r > 200 && g < 50), "{arguments}");
    notes
}

#[test]
fn pack_is_found_in_a_folder_or_an_archive_and_one_folder_down() {
    let (folder, red) = (Folder::new(), png([255, 0, 0]));
    write(&folder, &format!("download/pack/{GRASS}"), &red);
    write(&folder, "download/pack/pack.png", &png([0; 3]));
    zip(&folder, "client.jar", &[("a.class", b""), (GRASS, &red)]);
    let nested = format!("My Pack/{GRASS}").replace('/', "\\");
    zip(&folder, "nested.zip", &[(&format!("__MACOSX/{GRASS}"), b"?"), (&nested, &red)]);
    for pack in ["download", "download/pack", "client.jar", "nested.zip"] {
        shows_red(&folder, &format!("--textures {pack}"));
    }
}

#[test]
fn broken_file_is_a_note_and_what_is_no_pack_is_an_error() {
    let (folder, red) = (Folder::new(), png([255, 0, 0]));
    let stone = GRASS.replace("grass_block_top", "stone");
    let states = "assets/minecraft/blockstates/grass_block.json";
    zip(&folder, "p.zip", &[(GRASS, &red), (&stone, &red[..40]), (states, b"{,")]);
    let notes = shows_red(&folder, "--textures p.zip");
    for part in [&stone, states, "keep their built-in look"] {
        assert!(notes.contains(part), "{notes}");
    }

    write(&folder, "cut.zip", &folder.read("p.zip")[..200]);
    zip(&folder, "sounds.zip", &[("assets/minecraft/sounds/a.ogg", b"")]);
    zip(&folder, "two.zip", &[(&format!("a/{GRASS}"), &red), (&format!("b/{GRASS}"), &red)]);
    for (pack, words) in [("cut", "downloaded"), ("sounds", "textures/block"), ("two", "2 packs")] {
        fails(1, &mut folder.command(&format!("{SHOT} --textures {pack}.zip")), &[pack, words]);
    }
}

#[test]
fn state_that_is_not_the_default_gets_the_texture_of_its_name_or_of_its_material() {
    let (folder, red) = (Folder::new(), png([255, 0, 0]));
    folder.succeeds("edit --world w --generator flat set 0,0,0 stone_slab[type=top]");
    write(&folder, "plain/stone_slab.png", &red);
    write(&folder, "pack/assets/minecraft/textures/block/stone.png", &red);
    shows_red(&folder, "--world w --textures plain");
    shows_red(&folder, "--world w --textures pack");
}
