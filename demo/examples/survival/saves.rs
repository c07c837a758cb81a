//! Opens the world, and moves one that an earlier version saved to this version's land.

use std::{fs, ops::ControlFlow, path::Path};

use anyhow::Result;
use farvox::{Migration, Save, World, jobs::Pool};

use crate::land::land;

pub fn open(path: &Path, version: u32, radius: u32, pool: &Pool) -> Result<World> {
    let mut save = Save::open_or_create(path)?;
    if let Some(old) = save.identity().map(|it| it.version()).filter(|&old| old < version) {
        let moved = path.with_extension("new");
        // An update that was interrupted may have left it.
        _ = fs::remove_file(&moved);
        let migration = Migration::new(save, Save::create(&moved)?, land(version)?);
        migration.with_old_generator(land(old)?).run(pool, |_| ControlFlow::Continue(()))?;
        fs::copy(path, path.with_extension(format!("v{old}.farvox")))?;
        fs::rename(moved, path)?;
        save = Save::open(path)?;
    }
    let builder = World::builder(land(version)?).save(save).radius(radius).levels(radius);
    Ok(builder.shapes(true).light(true).block_changes(true).build(pool)?)
}
