//! `farvox migrate`.

use std::ops::ControlFlow;

use anyhow::{Context, Result};
use farvox::{Editor, Migration, Probe, Save};
use farvox_worldgen::Void;

use crate::{
    cli::{Migrate, Options, Usage},
    files, progress,
    source::{Access, MissingGenerator, Source},
};

pub fn run(options: &Options, migrate: &Migrate) -> Result<()> {
    let (old_name, pool) = (options.require_world()?, options.pool()?);
    options.generator.ok_or(Usage("name the new land with --generator NAME".into()))?;
    // Here --generator and --seed are those of the new world.
    let old_options = Options { generator: None, seed: None, ..options.clone() };
    let (old_generator, from) = match Source::open(&old_options, Access::Read) {
        Ok(Source { generator, save, .. }) => (Some(generator), save),
        Err(error) if error.is::<MissingGenerator>() && migrate.keep.is_empty() => {
            log!(
                "note: this program lacks the old generator, so the old ground is judged from the stored chunks"
            );
            (None, Some(Save::open_read_only(old_name)?))
        }
        Err(error) if error.is::<MissingGenerator>() => {
            return Err(error.context("--keep needs the old generator, this one time"));
        }
        Err(error) => return Err(error),
    };
    let from = from.context("there is no world to migrate")?;
    let new_options = Options {
        world: Some(migrate.out.clone()),
        seed: Some(options.seed.map_or_else(|| Source::seed_of(&from), Ok)?),
        ..options.clone()
    };
    let Source { generator, save, .. } = Source::open(&new_options, Access::CreateNew)?;
    let mut migration = Migration::new(from, save.context("there is no new world")?, generator);
    if let Some(generator) = old_generator {
        let mut probe = match migrate.keep.is_empty() {
            true => Probe::new(Void),
            false => {
                let save = Save::open_read_only(old_name)?;
                Editor::open(generator.clone(), Some(save), &pool)?.probe()
            }
        };
        for [corner, opposite] in migrate.keep.as_chunks().0 {
            migration = migration.keep(corner.block(&mut probe)?, opposite.block(&mut probe)?);
        }
        migration = migration.with_old_generator(generator);
    }

    let bar = progress::bar("migrating", 100);
    let report = |share: f64| {
        let percent = (share * 100.0) as u64;
        // A log has no bar, so it gets a line for each tenth.
        if bar.is_hidden() && percent / 10 > bar.position() / 10 {
            log!("migrating: {percent}%");
        }
        bar.set_position(percent);
        ControlFlow::Continue(())
    };
    migration
        .run(&pool, report)
        .with_context(|| format!("cannot migrate {}", old_name.display()))?;
    bar.finish_and_clear();
    files::print(&format!("wrote {}", migrate.out.display()))
}
