//! Writes copies of a small Minecraft world, side by side, to a new world file.
//!
//! `scripts/bench` also builds it on the first release, which cannot read a newer file. So it uses only what that has.

use std::{env, ops::ControlFlow, path::Path};

use anyhow::{Context, Result, bail, ensure};
use farvox::{
    BlockId, Blocks, Edit, Editor, Patch, Probe, Save,
    glam::{IVec2, IVec3, Vec3Swizzles},
    jobs::Pool,
};
use farvox_worldgen::{MinecraftWorld, Void};

/// The width of a Minecraft chunk, and the heights that one can span.
const CHUNK: i32 = 16;
const FLOOR: i32 = -64;
const CEILING: i32 = 320;
/// The most chunks along a side of a tile.
const WIDEST: i32 = 32;

enum Extent {
    /// From 0, 0 to there.
    Until(IVec2),
    /// A square around 0, 0, whose file has at least this many bytes.
    Bytes(u64),
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(env::args_os().skip(1));
    let number = |n: usize| anyhow::Ok(arguments[n].to_string_lossy().parse::<u64>()?);
    let extent = match arguments.len() {
        3 => Extent::Bytes(number(2)?),
        4 => Extent::Until(IVec2::new(number(2)?.try_into()?, number(3)?.try_into()?)),
        _ => bail!("usage: tile MINECRAFT_WORLD NEW_FILE (BYTES | X Z)"),
    };
    tile(arguments[0].as_ref(), arguments[1].as_ref(), extent)
}

fn tile(sample: &Path, world: &Path, extent: Extent) -> Result<()> {
    let pool = Pool::builder().workers(std::thread::available_parallelism()?.get()).build()?;
    let (blocks, patch) = read(sample, &pool)?;
    let mut editor = Editor::open(Void, Some(Save::create(world)?), &pool)?;
    let known = editor.blocks().iter().len();
    for (id, block) in blocks.iter().skip(known) {
        ensure!(editor.add_block(block.clone())? == id, "{} got another id", block.name());
    }
    let size = patch.size().as_ivec3();
    let paste = |editor: &mut Editor, x: i32, z: i32| {
        editor.edit(Edit::paste(IVec3::new(x * size.x, FLOOR, z * size.z), patch.clone()))?;
        editor.throttle()
    };
    match extent {
        Extent::Until(end) => {
            let count = (end + size.xz() - 1) / size.xz();
            (0..count.x * count.y)
                .try_for_each(|n| paste(&mut editor, n / count.y, n % count.y))?;
        }
        Extent::Bytes(least) => {
            for ring in (0_i32..).take_while(|_| world.metadata().is_ok_and(|it| it.len() < least))
            {
                let square = (-ring..=ring).flat_map(|x| (-ring..=ring).map(move |z| (x, z)));
                let mut border = square.filter(|(x, z)| x.abs().max(z.abs()) == ring);
                border.try_for_each(|(x, z)| paste(&mut editor, x, z))?;
                editor.flush()?;
            }
        }
    }
    Ok(editor.flush()?)
}

/// Imports `sample`, and copies a rectangle of its finished chunks.
fn read(sample: &Path, pool: &Pool) -> Result<(Blocks, Patch)> {
    let mut editor = Editor::open(Void, None, pool)?;
    let report =
        MinecraftWorld::open(sample)?.import(&mut editor, pool, |_| ControlFlow::Continue(()))?;
    let focus = report.focus().context("the sample has no finished chunk")?;
    let mut probe = editor.probe();
    let [min, max] = finished_rectangle(&mut probe, focus.xz().div_euclid(IVec2::splat(CHUNK)))?;
    let (corner, width) = (min * CHUNK, (max - min + 1) * CHUNK);
    eprintln!("a tile is {}×{} blocks", width.x, width.y);

    let corner = IVec3::new(corner.x, FLOOR, corner.y);
    let size = IVec3::new(width.x, CEILING - FLOOR, width.y).as_uvec3();
    let mut failure = None;
    let patch = Patch::from_fn(size, |at| {
        let block = probe.block(corner + at.as_ivec3()).map_err(|error| failure = Some(error));
        block.ok().filter(|&block| block != BlockId::AIR)
    })?;
    failure.map_or(Ok(()), Err)?;
    Ok((editor.blocks().clone(), patch))
}

/// Grows a rectangle of chunks from `start`, a side at a time, while all its chunks were imported.
fn finished_rectangle(probe: &mut Probe, start: IVec2) -> Result<[IVec2; 2]> {
    let mut is_finished = |[min, max]: [IVec2; 2]| -> Result<bool> {
        for (x, z) in (min.x..=max.x).flat_map(|x| (min.y..=max.y).map(move |z| (x, z))) {
            if probe.top(x * CHUNK, z * CHUNK)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    };
    let mut rectangle = [start; 2];
    ensure!(is_finished(rectangle)?, "the middle of the sample is not finished");
    for side in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].repeat(WIDEST as usize) {
        let [min, max] = rectangle;
        let grown = [min.min(min + side), max.max(max + side)];
        if (grown[1] - grown[0]).max_element() < WIDEST && is_finished(grown)? {
            rectangle = grown;
        }
    }
    Ok(rectangle)
}
