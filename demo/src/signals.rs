//! SIGINT and SIGTERM, which end the game or the server after it has saved.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use anyhow::{Context, Result};
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Signal {
    Interrupt,
    Terminate,
}

#[derive(Default)]
pub struct Signals {
    interrupt: Arc<AtomicBool>,
    terminate: Arc<AtomicBool>,
    kills: Arc<AtomicBool>,
}

impl Signals {
    pub fn catch() -> Result<Self> {
        let signals = Self::default();
        for (number, seen) in [(SIGINT, &signals.interrupt), (SIGTERM, &signals.terminate)] {
            flag::register_conditional_default(number, signals.kills.clone())
                .and_then(|_| flag::register(number, seen.clone()))
                .context("cannot catch signals")?;
        }
        Ok(signals)
    }

    /// The signal that has come since the last call.
    pub fn take(&self) -> Option<Signal> {
        [(&self.terminate, Signal::Terminate), (&self.interrupt, Signal::Interrupt)]
            .into_iter()
            .find_map(|(seen, signal)| seen.swap(false, Ordering::Relaxed).then_some(signal))
    }

    /// Does `work`, during which a signal kills the process as usual.
    pub fn killing_during<T>(&self, work: impl FnOnce() -> T) -> T {
        self.kills.store(true, Ordering::SeqCst);
        let result = work();
        self.kills.store(false, Ordering::SeqCst);
        result
    }
}
