//! What was built in the worlds of format 1 that lie here. `README.md` says how they were made.
//!
//! The tests build the same in new worlds to compare, so never change what a recipe writes.

use std::{ops::ControlFlow, path::Path};

use farvox::glam::{IVec3, ivec3};
use farvox::jobs::Pool;
use farvox::{Block, BlockId, BlockKind, Edit, Editor, Level, NodePos, Save};
use farvox_worldgen::{ElevationReader, MinecraftWorld, Terrain, Void};

pub const NAMES: [&str; 3] = ["terrain", "minecraft", "elevation"];

/// Builds the world `name` in the new file `path`. It may leave other files in that folder.
pub fn build(name: &str, path: &Path, pool: &Pool) {
    let save = Save::create(path).unwrap();
    let mut editor = match name {
        "terrain" => terrain(save, pool),
        "minecraft" => minecraft(save, &path.with_file_name("r.0.0.mca"), pool),
        _ => elevation(save, pool),
    };
    // One chunk has only data, and the other has edited blocks too.
    let (lone, edited) = (ivec3(-300, 2000, 77), ivec3(8, 1500, 8));
    editor.edit(Edit::set(edited, BlockId::new(1))).unwrap();
    for (at, bytes) in [(lone, "a chest"), (edited, "a sign")] {
        let chunk = NodePos::containing(Level::FULL, at);
        editor.edit(Edit::chunk_bytes(chunk, bytes.as_bytes().to_vec())).unwrap();
    }
    editor.set_attachment("note", name).unwrap();
    editor.set_attachment("long", "of two parts ".repeat(100_000)).unwrap();
    editor.flush().unwrap();
}

/// A crater, a house, a mast and a pond; and enough crates in the sky for an upgrade to take more than
/// one step on a level.
fn terrain(save: Save, pool: &Pool) -> Editor {
    let mut editor = Editor::open(Terrain::new(7), Some(save), pool).unwrap();
    let marble = editor.add_block(Block::new("mod:marble", [230, 225, 220])).unwrap();
    let oil = Block::new("mod:oil", [30, 25, 20]).with_kind(BlockKind::Liquid);
    let oil = editor.add_block(oil).unwrap();
    let at = ivec3(0, editor.probe().ground(0, 0).unwrap().unwrap(), 0);
    let fill = |min: IVec3, max: IVec3, block| Edit::fill(at + min, at + max, block);
    let crates = (0..48).map(|n| {
        let corner = ivec3(n % 8 * 131 - 500, 2500, n / 8 * 133 - 400);
        Edit::fill(corner, corner + 2, marble)
    });
    let edits = [
        Edit::sphere(at - IVec3::X * 20, 14, BlockId::AIR),
        fill(ivec3(3, 0, 3), ivec3(27, 20, 27), marble),
        fill(ivec3(4, 0, 4), ivec3(26, 19, 26), BlockId::AIR),
        fill(ivec3(9, 20, 9), ivec3(10, 90, 10), marble),
        fill(ivec3(-24, -9, -4), ivec3(-15, -9, 5), oil),
    ];
    edits.into_iter().chain(crates).for_each(|edit| drop(editor.edit(edit).unwrap()));
    editor
}

/// A pit and a bridge on a hill.
fn elevation(save: Save, pool: &Pool) -> Editor {
    let height = |n: i32| 300 - 20 * (n % 24 - 12).abs().max((n / 24 - 12).abs()) + n * 7 % 11;
    let heights = (0..24 * 24).map(|n| height(n) as f32).collect();
    let land = ElevationReader::new().with_spacing(30.0).read_samples(24, heights).unwrap();
    let (mut save, at) = (save, ivec3(300, land.ground(300, 330), 330));
    land.store(&mut save).unwrap();
    let mut editor = Editor::open(land, Some(save), pool).unwrap();
    let steel = editor.add_block(Block::new("mod:steel", [120, 130, 140])).unwrap();
    editor.edit(Edit::sphere(at, 12, BlockId::AIR)).unwrap();
    editor.edit(Edit::fill(at + ivec3(-40, 9, 0), at + ivec3(40, 9, 3), steel)).unwrap();
    editor
}

/// A meadow of 4 × 4 chunks with a stream and trees, which is imported from the file `region`.
fn minecraft(save: Save, region: &Path, pool: &Pool) -> Editor {
    let mut file = vec![0; 8192];
    for (x, z) in (0..16).map(|n| (n % 4, n / 4)) {
        let (nbt, sector) = (meadow_chunk(x, z), file.len() as u32 / 4096);
        file[4 * (x + 32 * z)..][..4].copy_from_slice(&(sector << 8 | 1).to_be_bytes());
        // The length counts the byte that says that there is no compression.
        file.extend([&(nbt.len() as u32 + 1).to_be_bytes()[..], &[3], &nbt].concat());
        file.resize(file.len().next_multiple_of(4096), 0);
    }
    std::fs::write(region, file).unwrap();
    let mut editor = Editor::open(Void, Some(save), pool).unwrap();
    let source = MinecraftWorld::open(region).unwrap();
    let report = source.import(&mut editor, pool, |_| ControlFlow::Continue(())).unwrap();
    assert_eq!(report.imported(), 16);
    editor
}

const MEADOW: [&str; 8] =
    ["air", "stone", "dirt", "grass_block", "water", "oak_log", "oak_leaves", "poppy"];

/// An index into [`MEADOW`].
fn meadow(x: usize, y: usize, z: usize) -> u64 {
    let (ground, tree) = (4 + x / 21, (x % 11).abs_diff(5).max((z % 9).abs_diff(4)));
    match y {
        ..2 => 1,
        _ if y < ground => 2,
        _ if (30..35).contains(&z) => 4 * u64::from(y == ground),
        _ if y == ground => 3,
        _ if tree == 0 && y < ground + 6 => 5,
        _ if tree <= 2 && (5..8).contains(&(y - ground)) => 6,
        _ => 7 * u64::from(y == ground + 1 && (x * 3 + z).is_multiple_of(7)),
    }
}

/// The NBT of a chunk of Minecraft 1.21 with one section.
fn meadow_chunk(x: usize, z: usize) -> Vec<u8> {
    let text = |text: &str| [&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat();
    let tag = |kind: u8, name: &str, value: &[u8]| [&[kind], &text(name)[..], value].concat();
    let compound = |tags: &[Vec<u8>]| [tags.concat(), vec![0]].concat();
    let list = |all: &[Vec<u8>]| [vec![10], (all.len() as u32).to_be_bytes().into(), all.concat()];
    let palette = MEADOW.map(|it| compound(&[tag(8, "Name", &text(&format!("minecraft:{it}")))]));
    let mut longs = 256_u32.to_be_bytes().to_vec();
    for row in 0..256 {
        let cell = |n: usize| meadow(16 * x + n, row / 16, 16 * z + row % 16) << (4 * n);
        longs.extend((0..16).map(cell).sum::<u64>().to_be_bytes());
    }
    let states = compound(&[tag(9, "palette", &list(&palette).concat()), tag(12, "data", &longs)]);
    let section = compound(&[tag(1, "Y", &[4]), tag(10, "block_states", &states)]);
    let chunk = compound(&[
        tag(3, "DataVersion", &3955_u32.to_be_bytes()),
        tag(8, "Status", &text("minecraft:full")),
        tag(9, "sections", &list(&[section]).concat()),
    ]);
    tag(10, "", &chunk)
}
