//! The command line.

mod commands;
mod config;
mod import;
mod values;

use std::{env, ffi::OsString, fmt, path::PathBuf};

use anyhow::Result;
use clap::{ArgAction, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
pub use commands::{Backend, Bench, Flight, Migrate, Query, Route, Serve, Shot};
use farvox::Identity;
use farvox_jobs::Pool;
use farvox_render_vk::{Culling, Mode, Quality};
pub use import::{Heightmap, Import, Minecraft, Schematic, Vox};
pub use values::{Height, Look, Position, number};
use values::{named, whole};

/// A mistake in the options, which ends the program with status 2.
#[derive(Debug)]
pub struct Usage(pub String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

/// Fly through an endless voxel world.
#[derive(Parser)]
#[command(name = "farvox", version, args_override_self = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub options: Options,
}

/// Puts a space before a list such as `-5,~2,-9`, which would otherwise be taken for flags. Letting
/// a command's list of positions have hyphens would make it swallow the options after it.
fn shield(word: OsString) -> OsString {
    let is_list = |text: &&str| {
        text.starts_with('-')
            && text.contains(',')
            && text.chars().all(|c| c.is_ascii_digit() || "-+.,~e ".contains(c))
    };
    word.to_str().filter(is_list).map(|text| format!(" {text}").into()).unwrap_or(word)
}

impl Cli {
    /// The commands, each of which takes every setting.
    fn grammar() -> clap::Command {
        // `--validate=false` undoes what the config file has turned on.
        let switch = |arg: clap::Arg| match arg.get_action() {
            ArgAction::SetTrue if config::is_setting(&arg) => arg
                .action(ArgAction::Set)
                .num_args(0..=1)
                .require_equals(true)
                .value_name("BOOL")
                .hide_possible_values(true)
                .hide_default_value(true)
                .default_value("false")
                .default_missing_value("true"),
            _ => arg,
        };
        let command = Self::command().mut_args(|arg| switch(arg).global(true));
        command.mut_subcommands(|sub| sub.mut_args(switch))
    }

    pub fn completions(shell: clap_complete::Shell) -> String {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Self::grammar(), "farvox", &mut script);
        String::from_utf8_lossy(&script).into()
    }

    /// Reads the arguments, and the file that `--config` names.
    pub fn read() -> Result<Self> {
        let parse = |command: clap::Command| {
            // So that `--pos -5,~2,-9` is a value, and `--radius -1` is refused for what it is.
            let signed = |arg: clap::Arg| {
                let is_list = takes_a_list(&arg);
                let takes_value = arg.get_action().takes_values();
                arg.allow_hyphen_values(is_list).allow_negative_numbers(takes_value)
            };
            let command = command.mut_args(signed);
            let command = command.mut_subcommands(|sub| sub.mut_args(signed));
            let matches = command.get_matches_from(env::args_os().map(shield));
            Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
        };
        let mut cli = parse(Self::grammar());
        if env::args_os().len() <= 1 {
            cli.options.generator = Some(GeneratorName::Villages);
        }
        match &cli.options.config {
            Some(path) => Ok(parse(config::as_defaults(Self::grammar(), path)?)),
            None => Ok(cli),
        }
    }
}

/// Whether `arg` is an option whose value has parts with commas between them, such as `X,Y,Z`.
fn takes_a_list(arg: &clap::Arg) -> bool {
    let mut names = arg.get_value_names().into_iter().flatten();
    !arg.is_positional() && names.any(|name| name.contains(','))
}

#[derive(Subcommand)]
pub enum Command {
    /// Open the window (the default)
    Play,
    /// Stream until settled, and save a picture
    Shot(Shot),
    /// Fly a scripted route offscreen, in real time, and report on it
    Fly(Flight),
    /// Time fixed views on this device and flights on these cores, as a table for a bug report
    Bench(Bench),
    /// Bring another program's world, model or elevation data into --world
    #[command(subcommand)]
    Import(Import),
    /// List the devices, their features, and the instruction set in use
    Info,
    /// Change the blocks of --world, which is made if it is not there
    #[command(after_help = EDITS)]
    Edit {
        /// One edit, or - to read one from each line of standard input
        #[arg(required = true, value_name = "EDIT")]
        words: Vec<String>,
    },
    /// Read blocks, the height of the ground, or the list of edited chunks
    #[command(subcommand)]
    Query(Query),
    /// Verify every record of --world, and its levels of detail
    Check {
        /// Rebuild the levels of detail from the chunks
        #[arg(long)]
        repair: bool,
    },
    /// Copy --world onto the land of --generator and --seed, with all that was edited or kept
    Migrate(Migrate),
    /// Share --world, which is made if it is not there, with those who --join it
    Serve(Serve),
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
}

const EDITS: &str = "Edits:
  set X,Y,Z BLOCK
  fill X,Y,Z X,Y,Z BLOCK      both corners are included
  sphere X,Y,Z RADIUS BLOCK
  -                           prints `saved N` once lines 1 to N are durable";

pub const MODES: &[(&str, Mode)] =
    &[("shaded", Mode::Shaded), ("levels", Mode::Levels), ("holes", Mode::Holes)];
pub const QUALITIES: &[(&str, Quality)] =
    &[("low", Quality::Low), ("medium", Quality::Medium), ("high", Quality::High)];
pub const CULLINGS: &[(&str, Culling)] =
    &[("none", Culling::None), ("frustum", Culling::Frustum), ("occlusion", Culling::Occlusion)];

/// The options that every command takes. Those that `play` may lower have no default here.
#[derive(Args, Clone)]
#[command(next_help_heading = "Settings")]
pub struct Options {
    /// Read settings from a TOML file; flags win
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The saved world, which remembers its generator and its seed
    #[arg(long, value_name = "FILE")]
    pub world: Option<PathBuf>,
    /// In place of --world: the server that this invitation names
    #[arg(long, value_name = "FILE")]
    pub join: Option<PathBuf>,
    /// Where --join keeps what it has fetched [default: beside the invitation]
    #[arg(long, value_name = "FILE")]
    pub cache: Option<PathBuf>,
    /// The terrain's seed [default: the world's, or 1]
    #[arg(long, value_name = "N", value_parser = whole(0..=u64::MAX))]
    pub seed: Option<u64>,
    /// What the world is made by [default: the world's, or terrain; villages with no arguments at all]
    #[arg(long, value_enum)]
    pub generator: Option<GeneratorName>,
    /// Nodes kept around the anchor on each level [default: 8]
    #[arg(long, value_name = "R", value_parser = whole(1..=64_u32))]
    pub radius: Option<u32>,
    /// Levels above full detail; the view reaches R × 32 × 2^N blocks [default: 8]
    #[arg(long, value_name = "N", value_parser = whole(0..=16_u32))]
    pub levels: Option<u32>,
    /// Parts of one anchor step
    #[arg(long, value_name = "N", default_value = "8", value_parser = whole(1..=256_u32))]
    pub slices: u32,
    /// Workers [default: cores − 1, at least 1]
    #[arg(long, value_name = "N", value_parser = whole(1..=Pool::MAX_WORKERS as u32))]
    pub threads: Option<u32>,
    /// MiB that meshes may take; at the limit the view gets coarser
    #[arg(long, value_name = "MIB", default_value = "1024", value_parser = whole(4..=65_536_u32))]
    pub mesh_memory: u32,
    /// The camera; ~N for Y is N above the highest block [default: the world's start]
    #[arg(long, value_name = "X,Y,Z")]
    pub pos: Option<Position>,
    /// Degrees; yaw 0 faces −Z, yaw 90 faces +X, pitch −90 is straight down
    #[arg(long, value_name = "YAW,PITCH")]
    pub look: Option<Look>,
    /// A second place that is drawn in full detail, for at least 48 blocks around
    #[arg(long, value_name = "X,Y,Z")]
    pub focus: Option<Position>,
    /// How long a change of level blends; 0 turns it off [default: 0.3, or 0 if nothing is drawn]
    #[arg(long, value_name = "SECONDS", value_parser = number(0.0..=60.0))]
    pub fade: Option<f64>,
    /// The light of the sky and of lamps; `off` lights every place as if it were in the open
    #[arg(long, default_value = "on", value_enum)]
    pub light: Switch,
    /// The vertical field of view
    #[arg(long, value_name = "DEG", default_value = "70", value_parser = number(1.0..=170.0))]
    pub fov: f64,
    /// The picture, in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub size: Option<[u32; 2]>,
    /// What the picture shows
    #[arg(long, default_value = "shaded", value_parser = named(MODES))]
    pub view: Mode,
    /// The hour of the day [default: 10, or for `play` the hour at which it left the world]
    #[arg(long, value_name = "HOUR", value_parser = number(0.0..=24.0))]
    pub time: Option<f64>,
    /// Shadows and reflections from medium; four samples a pixel at high [default: medium]
    #[arg(long, value_parser = named(QUALITIES))]
    pub quality: Option<Quality>,
    /// A Minecraft resource pack, as a folder, .zip or .jar; or a folder of PNGs named BLOCK.png,
    /// BLOCK_top.png, BLOCK_side.png or BLOCK_bottom.png
    #[arg(long, value_name = "PATH")]
    pub textures: Option<PathBuf>,
    /// What is left undrawn
    #[arg(long, default_value = "occlusion", value_parser = named(CULLINGS))]
    pub cull: Culling,
    /// The device, as `farvox info` lists it [default: the best]
    #[arg(long, value_name = "NAME_OR_INDEX")]
    pub gpu: Option<String>,
    /// Run the Vulkan validation layer, and fail on any message
    #[arg(long)]
    pub validate: bool,
    /// Behave as on the weakest device that is supported
    #[arg(long)]
    pub min_limits: bool,
    /// The GLSL that `play` watches and reloads
    #[cfg(feature = "shaderc")]
    #[arg(long, value_name = "DIR", default_value = farvox_shaders::Sources::FOLDER)]
    pub shaders: PathBuf,
}

impl Options {
    pub fn pool(&self) -> Result<Pool> {
        let builder =
            self.threads.iter().fold(Pool::builder(), |pool, &n| pool.workers(n as usize));
        Ok(builder.build()?)
    }

    /// For the commands that make no sense without a file.
    pub fn require_world(&self) -> Result<&PathBuf, Usage> {
        self.world.as_ref().ok_or(Usage("name the world's file with --world FILE".into()))
    }

    pub fn check_join(&self, command: &Command) -> Result<(), Usage> {
        use Command::{Completions, Edit, Fly, Info, Play, Query, Shot};
        match command {
            _ if self.join.is_none() => Ok(()),
            _ if self.world.is_some() => Err(Usage("give --world or --join, not both".into())),
            Play | Shot(_) | Fly(_) | Edit { .. } | Query(_) | Info | Completions { .. } => Ok(()),
            _ => Err(Usage("--join is for `play`, `shot`, `fly`, `edit` and `query`".into())),
        }
    }

    pub fn radius(&self) -> u32 {
        self.radius.unwrap_or(8)
    }

    pub fn levels(&self) -> u32 {
        self.levels.unwrap_or(8)
    }

    pub fn size(&self) -> [u32; 2] {
        self.size.unwrap_or([1280, 720])
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Switch {
    On,
    Off,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum GeneratorName {
    Terrain,
    Flat,
    Void,
    Villages,
}

impl GeneratorName {
    pub fn of(identity: &Identity) -> Option<Self> {
        Self::from_str(identity.name(), false).ok()
    }
}
