//! What single commands take.

use std::{
    net::{IpAddr, SocketAddr},
    path::PathBuf,
};

use clap::{Args, Subcommand, ValueEnum};

use super::values::{Column, Position, number, whole};

#[derive(Subcommand)]
pub enum Query {
    /// The name of the block at each position
    Block {
        #[arg(required = true, value_name = "X,Y,Z")]
        positions: Vec<Position>,
    },
    /// The block at each position with its properties, as `NAME[key=value,...]`
    State {
        #[arg(required = true, value_name = "X,Y,Z")]
        positions: Vec<Position>,
    },
    /// The collision boxes of the block at each position, as JSON
    Shape {
        #[arg(required = true, value_name = "X,Y,Z")]
        positions: Vec<Position>,
    },
    /// The light at each position, as `SKY RED GREEN BLUE`, each from 0 to 15
    Light {
        #[arg(required = true, value_name = "X,Y,Z")]
        positions: Vec<Position>,
    },
    /// The y just above the highest solid block that is not part of a plant, or `none`
    Ground {
        #[arg(required = true, value_name = "X,Z")]
        columns: Vec<Column>,
    },
    /// The name of every kind of block
    Names,
    /// The lowest block of each chunk that has a record in --world
    Edited,
}

#[derive(Args)]
pub struct Migrate {
    /// The new world, which must not exist
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Also keep the chunks that this box touches; it needs the old generator, and can be repeated
    #[arg(long, num_args = 2, value_names = ["X,Y,Z", "X,Y,Z"])]
    pub keep: Vec<Position>,
}

#[derive(Args)]
pub struct Serve {
    /// Write an invitation here; whoever has it can join and edit
    #[arg(long, value_name = "FILE")]
    pub invite: PathBuf,
    /// Also write one with which they can only look
    #[arg(long, value_name = "FILE")]
    pub invite_read_only: Option<PathBuf>,
    /// IP or IP:PORT; 0.0.0.0 lets other machines in [default: 127.0.0.1, at the world's last port or a free one]
    #[arg(long, value_name = "ADDRESS", value_parser = listen)]
    pub listen: Option<(IpAddr, Option<u16>)>,
    /// The name by which clients reach this machine, for the invitations [default: the address that it listens at]
    #[arg(long, value_name = "HOST[:PORT]")]
    pub public_address: Option<String>,
    /// Send all voxels, and keep the generator and its seed secret
    #[arg(long)]
    pub hide_generator: bool,
    /// Clients at one time
    #[arg(long, value_name = "N", default_value = "128", value_parser = whole(1..=400_u32))]
    pub max_clients: u32,
    /// The most KiB that each client is sent in a second
    #[arg(long, value_name = "KIB", default_value = "8192", value_parser = whole(1..=1_048_576_u32))]
    pub rate: u32,
    /// On stopping, write how long its last 100,000 ticks took
    #[arg(long, value_name = "F.json")]
    pub report: Option<PathBuf>,
}

fn listen(text: &str) -> Result<(IpAddr, Option<u16>), &'static str> {
    let with_port = text.parse().map(|it: SocketAddr| (it.ip(), Some(it.port())));
    let parsed = with_port.or_else(|_| text.parse().map(|ip| (ip, None)));
    parsed.map_err(
        |_| "write an IP address with or without a port, as 0.0.0.0, 127.0.0.1:4000 or [::1]:4000",
    )
}

#[derive(Args)]
pub struct Shot {
    /// The picture
    #[arg(long, value_name = "F.png")]
    pub out: PathBuf,
    /// Blocks along the camera's axis at each pixel, 0 where nothing is
    #[arg(long, value_name = "F.pfm")]
    pub depth: Option<PathBuf>,
    /// The run's figures
    #[arg(long, value_name = "F.json")]
    pub report: Option<PathBuf>,
}

#[derive(Args)]
pub struct Flight {
    /// The path
    #[arg(long, value_enum, default_value = "line")]
    pub route: Route,
    /// Blocks a second
    #[arg(long, value_name = "B", default_value = "120", value_parser = number(0.001..=1e6))]
    pub speed: f64,
    /// How long to fly
    #[arg(long, value_name = "S", default_value = "10", value_parser = number(0.001..=86_400.0))]
    pub seconds: f64,
    /// The most frames a second
    #[arg(long, value_name = "N", default_value = "60", value_parser = whole(1..=1000_u32))]
    pub fps: u32,
    /// `none` needs no Vulkan, and does all the other work
    #[arg(long, value_enum, default_value = "vulkan")]
    pub renderer: Backend,
    /// Leave at the first horizon, not once settled
    #[arg(long)]
    pub cold: bool,
    /// The run's figures
    #[arg(long, value_name = "F.json")]
    pub report: Option<PathBuf>,
    /// A chart of the frame times and the queues
    #[arg(long, value_name = "F.svg")]
    pub plot: Option<PathBuf>,
    /// A folder for PNGs of the frames
    #[arg(long, value_name = "DIR")]
    pub frames: Option<PathBuf>,
    /// Save every Kth frame
    #[arg(long, value_name = "K", default_value = "1", value_parser = whole(1..=1_000_000_u32))]
    pub every: u32,
}

impl Flight {
    /// Along +X at 60 frames a second, with nothing drawn or written.
    pub fn undrawn_line(speed: f64, seconds: f64) -> Self {
        Self {
            route: Route::Line,
            speed,
            seconds,
            fps: 60,
            renderer: Backend::None,
            cold: false,
            report: None,
            plot: None,
            frames: None,
            every: 1,
        }
    }
}

#[derive(Args)]
pub struct Bench {
    /// The same figures as JSON
    #[arg(long, value_name = "F.json")]
    pub report: Option<PathBuf>,
    /// `none` needs no Vulkan, and leaves out the views
    #[arg(long, value_enum, default_value = "vulkan")]
    pub renderer: Backend,
    /// About how long it may take; a slow machine gets fewer frames and flights
    #[arg(long, value_name = "S", default_value = "150", value_parser = number(1.0..=86_400.0))]
    pub time_limit: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Route {
    /// Along +X
    Line,
    /// A circle 1,000 blocks across
    Circle,
    /// Along +X, with a sharp turn every 200 blocks
    Zigzag,
    /// Straight up
    Climb,
    /// 100,000 blocks along +X each frame
    Teleport,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Backend {
    Vulkan,
    None,
}
