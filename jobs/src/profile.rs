//! Hooks for the Tracy profiler. Without the `tracy` feature they compile to nothing.
//!
//! ```
//! use farvox_jobs::{plot, profile};
//!
//! profile::start();
//! profile::name_thread("frame");
//! {
//!     let _zone = profile::zone("update");
//!     plot!("queue depth", 12);
//! }
//! profile::frame_mark();
//! ```

#[cfg(feature = "tracy")]
#[doc(hidden)]
pub use tracy_client;
#[cfg(feature = "tracy")]
use tracy_client::Client;

/// Whether the `tracy` feature is on.
pub const ENABLED: bool = cfg!(feature = "tracy");

/// Starts listening for a viewer, on the loopback interface only. Nothing is recorded until one
/// connects.
#[inline]
pub fn start() {
    #[cfg(feature = "tracy")]
    Client::start();
}

/// A stretch of time on this thread, which ends when this is dropped.
#[must_use = "a zone ends when it is dropped"]
pub struct Zone {
    #[cfg(feature = "tracy")]
    _span: Option<tracy_client::Span>,
    _thread: std::marker::PhantomData<*const ()>,
}

impl std::fmt::Debug for Zone {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Zone").finish_non_exhaustive()
    }
}

/// Opens a zone. Every job has one under its name already.
#[inline]
#[track_caller]
#[cfg_attr(not(feature = "tracy"), expect(unused_variables))]
pub fn zone(name: &'static str) -> Zone {
    #[cfg(feature = "tracy")]
    let at = std::panic::Location::caller();
    Zone {
        #[cfg(feature = "tracy")]
        _span: Client::running()
            .filter(|_| Client::is_connected())
            .map(|client| client.span_alloc(Some(name), name, at.file(), at.line(), 0)),
        _thread: std::marker::PhantomData,
    }
}

/// Marks the end of a frame.
#[inline]
pub fn frame_mark() {
    #[cfg(feature = "tracy")]
    if let Some(client) = Client::running() {
        client.frame_mark();
    }
}

/// Names the calling thread. A pool names its workers.
#[inline]
#[cfg_attr(not(feature = "tracy"), expect(unused_variables))]
pub fn name_thread(name: &str) {
    #[cfg(feature = "tracy")]
    if let Some(client) = Client::running() {
        client.set_thread_name(&name.replace('\0', " "));
    }
}

/// Adds a point to a plot: `plot!("name", number)`. Without the `tracy` feature the number is not
/// even evaluated.
#[cfg(feature = "tracy")]
#[macro_export]
macro_rules! plot {
    ($name:literal, $value:expr) => {
        if let Some(client) = $crate::profile::tracy_client::Client::running() {
            client.plot($crate::profile::tracy_client::plot_name!($name), ($value) as f64);
        }
    };
}

/// Adds a point to a plot: `plot!("name", number)`. Without the `tracy` feature the number is not
/// even evaluated.
#[cfg(not(feature = "tracy"))]
#[macro_export]
macro_rules! plot {
    ($name:literal, $value:expr) => {
        if false {
            let _ = ($name, ($value) as f64);
        }
    };
}
