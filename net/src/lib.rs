//! Shares a [Farvox](farvox) world between a server and its clients, out to the horizon. Generators are pure, so only
//! what differs from the generated land travels.
//!
//! A [`Server`] and a [`Client`] speak a protocol and do no I/O: they take bytes and give bytes, for any transport that
//! delivers them whole and in order. The feature `quic` adds such a transport, and `sqlite` a cache in a file. In the
//! repository, `docs/multiplayer.md` is the guide.
//!
//! ```
//! use std::time::Instant;
//!
//! use farvox::{BlockId, Edit, Editor, World, glam::{DVec3, ivec3}, jobs::Pool};
//! use farvox_net::{Access, Client, Server};
//! use farvox_worldgen::Flat;
//!
//! let pool = Pool::builder().build()?;
//! let mut editor = Editor::open(Flat, None, &pool)?;
//! let mut server = Server::builder().build(&editor)?;
//! let (client, id) = (Client::new(), server.connect(Access::Edit, Instant::now()));
//! client.connect(Instant::now());
//!
//! // This stands for a socket.
//! let mut exchange = || -> Result<(), farvox_net::Error> {
//!     let now = Instant::now();
//!     server.receive(id, &client.take_output(now)?, now);
//!     server.tick(now, |request| Ok(editor.edit(request.into_edit())?));
//!     client.receive(&server.take_output(id, now).unwrap_or_default(), now)
//! };
//! exchange()?;
//!
//! let mut world = World::builder(Flat).save(client.take_save().unwrap()).radius(2).build(&pool)?;
//! let dig = world.edit(Edit::set(ivec3(0, -1, 0), BlockId::AIR))?;
//! while dig.outcome().is_none() {
//!     world.update(DVec3::ZERO);
//!     exchange()?;
//! }
//! assert_eq!(editor.probe().ground(0, 0)?, Some(-1));
//! # client.close("done");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]
#![cfg_attr(not(test), deny(clippy::print_stderr, clippy::print_stdout))]

mod client;
mod error;
#[cfg(feature = "sqlite")]
mod file_cache;
mod protocol;
#[cfg(feature = "quic")]
pub mod quic;
mod server;

pub use client::{Client, Status};
pub use error::Error;
#[cfg(feature = "sqlite")]
pub use file_cache::FileCache;
pub use protocol::VERSION;
pub use server::{Access, ClientId, EditRequest, Event, Limits, Refusal, Server, ServerBuilder};
