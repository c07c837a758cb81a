//! Where a world comes from: its generator and its file.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use farvox::{Generator, Identity, Save};
use farvox_net::quic::Connection;
use farvox_worldgen::{Elevation, Flat, MinecraftUnfinished, Terrain, Void};

use crate::{
    cli::{GeneratorName, Options},
    join,
    output::FileNumber,
    start::Start,
};

/// The attachment that keeps `--seed` for a generator that has no use for it.
pub const SEED: &str = "farvox:seed";

/// What a command does to `--world`.
#[derive(Clone, Copy)]
pub enum Access {
    Read,
    Write,
    /// Writes it. If it is not there, it appears once an editor or a world opens it.
    Create,
    /// The same, but it must not be there.
    CreateNew,
}

/// The world was made with a generator, or a version of one, that this program does not have.
#[derive(Debug)]
pub struct MissingGenerator(Identity, Option<Identity>);

impl fmt::Display for MissingGenerator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "its generator is {}, which this program lacks", self.0)?;
        self.1.iter().try_for_each(|own| write!(f, " (it has {own})"))?;
        f.write_str("; open it with the program that made it")
    }
}

impl std::error::Error for MissingGenerator {}

pub struct Source {
    pub generator: Arc<dyn Generator>,
    pub save: Option<Save>,
    /// With `--join`. It has to outlive the world.
    pub connection: Option<Connection>,
}

impl Source {
    /// Opens `--world` or joins a server, if either is given. A world that has been saved decides its own generator.
    pub fn open(options: &Options, access: Access) -> Result<Self> {
        if let Some(invitation) = &options.join {
            return Self::join(options, invitation);
        }
        let source = Self::open_or(options, access, GeneratorName::Terrain)?;
        source.unfinished_imports().iter().for_each(warn_unfinished);
        Ok(source)
    }

    fn join(options: &Options, invitation: &Path) -> Result<Self> {
        let connection = join::connect(options, invitation)?;
        let save = connection.client().take_save().context("the server has sent no world")?;
        let identity = save.identity().context("the server has named no generator")?;
        let own = || agree(options, identity, &save).and_then(|()| generator_of(identity, &save));
        let generator = connection.client().hidden_generator().map_or_else(own, Ok);
        let generator = generator.context("cannot join the server's world")?;
        Ok(Self { generator, save: Some(save), connection: Some(connection) })
    }

    /// Opens `--world`, with another generator for a new world if `--generator` names none, and no warning
    /// of unfinished imports.
    pub fn open_or(options: &Options, access: Access, usual: GeneratorName) -> Result<Self> {
        let open = |path: &PathBuf| match access {
            Access::Read => Save::open_read_only(path),
            Access::Write => Save::open(path),
            Access::Create => Save::open_or_create(path),
            Access::CreateNew => Save::create(path),
        };
        let mut save = options.world.as_ref().map(open).transpose()?;
        let generator = match save.as_ref().and_then(|save| Some((save.identity()?, save))) {
            Some((identity, save)) => {
                let file = options.world.clone().unwrap_or_default();
                agree(options, identity, save)
                    .and_then(|()| generator_of(identity, save))
                    .with_context(|| format!("cannot open {}", file.display()))?
            }
            None => built_in(options.generator.unwrap_or(usual), options.seed.unwrap_or(1)),
        };
        let seed = options.seed.unwrap_or(1);
        let forgets_seed = generator.identity().seed() != seed;
        if let Some(new) = save.as_mut().filter(|save| forgets_seed && save.identity().is_none()) {
            new.set_attachment(SEED, seed.to_string())?;
        }
        Ok(Self { generator, save, connection: None })
    }

    /// The `--seed` that a saved world was made with, or 1 if its generator takes none.
    pub fn seed_of(save: &Save) -> Result<u64> {
        let kept = save.attachment(SEED)?.and_then(|text| str::from_utf8(&text).ok()?.parse().ok());
        let own = save.identity().filter(|identity| identity.name() != Elevation::NAME);
        Ok(kept.or(own.map(Identity::seed)).unwrap_or(1))
    }

    /// Whether `--world` names a world that has yet to be made.
    pub fn is_new(&self) -> bool {
        self.save.as_ref().is_some_and(|save| save.identity().is_none())
    }

    /// Damage to their list is for `check` to report, and must not keep the world shut.
    pub fn unfinished_imports(&self) -> Vec<MinecraftUnfinished> {
        self.save.iter().flat_map(MinecraftUnfinished::list).flatten().collect()
    }

    /// Where the camera starts without `--pos`, if the file says.
    pub fn start(&self) -> Result<Option<Start>> {
        let Some(save) = &self.save else { return Ok(None) };
        let bytes = save.attachment(Start::NAME)?;
        bytes.map(|bytes| Start::from_bytes(&bytes)).transpose()
    }
}

pub fn warn_unfinished(import: &MinecraftUnfinished) {
    log!(
        "warning: {import}, so the world is incomplete; if it was interrupted, run the same `farvox import minecraft` again to resume it"
    );
}

fn built_in(name: GeneratorName, seed: u64) -> Arc<dyn Generator> {
    match name {
        GeneratorName::Terrain => Arc::new(Terrain::new(seed)),
        GeneratorName::Flat => Arc::new(Flat),
        GeneratorName::Void => Arc::new(Void),
        GeneratorName::Villages => Arc::new(crate::villages::generator(seed)),
    }
}

fn generator_of(identity: &Identity, save: &Save) -> Result<Arc<dyn Generator>> {
    match GeneratorName::of(identity).map(|name| built_in(name, identity.seed())) {
        Some(generator) if generator.identity() == *identity => Ok(generator),
        None if identity.name() == Elevation::NAME => Ok(Arc::new(Elevation::load(save)?)),
        own => Err(MissingGenerator(identity.clone(), own.map(|it| it.identity())).into()),
    }
}

/// Refuses a `--generator` or a `--seed` other than the one that the world was made with.
fn agree(options: &Options, saved: &Identity, save: &Save) -> Result<()> {
    let name = GeneratorName::of(saved);
    ensure!(
        options.generator.is_none_or(|wanted| Some(wanted) == name),
        "its generator is {}; leave out --generator {} and the config key, or choose another file",
        saved.name(),
        options
            .generator
            .and_then(|it| it.to_possible_value())
            .map_or(String::new(), |it| it.get_name().into())
    );
    let Some(wanted) = options.seed else { return Ok(()) };
    let seed = match save.attachment(SEED)? {
        Some(text) => String::from_utf8_lossy(&text).into(),
        None => saved.seed().to_string(),
    };
    ensure!(
        wanted.to_string() == seed,
        "its seed is {seed}; leave out --seed {wanted} and the config key, or choose another file"
    );
    Ok(())
}

/// The world that this command has made.
pub struct NewFile {
    path: PathBuf,
    number: Option<FileNumber>,
}

impl NewFile {
    /// Call it once an editor or a world has opened the new `--world`.
    pub fn find(options: &Options) -> Option<Self> {
        let path = fs::canonicalize(options.world.as_ref()?).ok()?;
        Some(Self { number: number_of(&path), path })
    }

    /// Deletes it after a refusal, once it is closed, unless another file has taken its place.
    pub fn discard(self) {
        if number_of(&self.path) == self.number {
            // If it cannot go, what stays is a sound, empty world.
            let _ = fs::remove_file(self.path);
        }
    }
}

/// It does not open the file, since closing it again would release SQLite's locks.
fn number_of(path: &Path) -> Option<FileNumber> {
    FileNumber::of(&path.metadata().ok()?)
}

/// Prints what the editor has met on its way, such as damage that it mended, and says whether there
/// was any.
pub fn warn(editor: &farvox::Editor) -> bool {
    editor.take_errors().iter().inspect(|error| log!("warning: {error}")).count() > 0
}
