//! `farvox query`.

use anyhow::Result;
use farvox::Editor;

use crate::{
    cli::{Options, Query},
    files,
    source::{Access, Source},
};

pub fn run(options: &Options, query: &Query) -> Result<()> {
    let Source { generator, save, .. } = Source::open(options, Access::Read)?;
    let pool = options.pool()?;
    let editor = Editor::open(generator, save, &pool)?;
    let (mut probe, blocks) = (editor.probe(), editor.blocks());
    match query {
        Query::Block { positions } => positions.iter().try_for_each(|position| {
            let position = position.block(&mut probe)?;
            files::print(blocks.get(probe.block(position)?).map_or("unknown", |block| block.name()))
        }),
        Query::Ground { columns } => columns.iter().try_for_each(|column| {
            let ground = probe.ground(column.x, column.z)?;
            files::print(&ground.map_or("none".into(), |y| y.to_string()))
        }),
        Query::Names => blocks.iter().try_for_each(|(_, block)| files::print(block.name())),
    }
}
