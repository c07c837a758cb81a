//! `farvox query`.

use anyhow::Result;
use farvox::{Block, Editor, NodePos, Probe, Save};
use rustc_hash::FxHashSet;

use crate::{
    blocks,
    cli::{Options, Position, Query},
    files,
    source::{Access, MissingGenerator, Source},
};

pub fn run(options: &Options, query: &Query) -> Result<()> {
    let Source { generator, save, connection: _connection } = match Source::open(
        options,
        Access::Read,
    ) {
        Err(error)
            if error.is::<MissingGenerator>()
                && options.join.is_none()
                && matches!(query, Query::Edited) =>
        {
            log!(
                "note: this program lacks the world's generator; the list needs none, so nothing is left out"
            );
            return print_chunks(Save::open_read_only(options.require_world()?)?.edited_chunks()?);
        }
        source => source?,
    };
    let pool = options.pool()?;
    let mut editor = Editor::open(generator, save, &pool)?;
    let mut probe = editor.probe();
    match query {
        Query::Block { positions } => print(&editor, &mut probe, positions, |it| it.name().into()),
        Query::State { positions } => print(&editor, &mut probe, positions, Block::state),
        Query::Shape { positions } => print(&editor, &mut probe, positions, collision_json),
        Query::Light { positions } => positions.iter().try_for_each(|position| {
            let position = position.block(&mut probe)?;
            let light = probe.light(position)?;
            let [red, green, blue] = light.colour();
            files::print(&format!("{} {red} {green} {blue}", light.sky()))
        }),
        Query::Ground { columns } => columns.iter().try_for_each(|column| {
            let ground = probe.ground(column.x, column.z)?;
            files::print(&ground.map_or("none".into(), |y| y.to_string()))
        }),
        Query::Edited => print_chunks(probe.edited_chunks()?),
        Query::Names => {
            for (_, family) in blocks::missing(editor.blocks()) {
                // One that the table has no room for is not listed.
                _ = editor.add_family(&family);
            }
            let mut seen = FxHashSet::default();
            let names = editor.blocks().iter().map(|(_, block)| block.name());
            names.filter(|&name| seen.insert(name)).try_for_each(files::print)
        }
    }
}

fn print_chunks(chunks: Vec<NodePos>) -> Result<()> {
    let mut corners = chunks.into_iter().map(NodePos::min_block);
    corners.try_for_each(|at| files::print(&format!("{},{},{}", at.x, at.y, at.z)))
}

/// Prints a line about the block at each position.
fn print(
    editor: &Editor,
    probe: &mut Probe,
    positions: &[Position],
    describe: fn(&Block) -> String,
) -> Result<()> {
    positions.iter().try_for_each(|position| {
        let position = position.block(probe)?;
        let block = editor.blocks().get(probe.block(position)?);
        files::print(&block.map_or("unknown".into(), describe))
    })
}

fn collision_json(block: &Block) -> String {
    let boxes = block.collision().iter().map(|it| {
        let [min, max] = it.corners();
        format!("[{},{},{},{},{},{}]", min.x, min.y, min.z, max.x, max.y, max.z)
    });
    format!("[{}]", Vec::from_iter(boxes).join(","))
}
