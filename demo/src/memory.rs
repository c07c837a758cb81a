//! How much memory there is, and how much has been used.

use anyhow::{Result, ensure};
use sysinfo::System;

/// The machine's memory, or what its container or `ulimit -v` allows if that is less.
pub fn total() -> u64 {
    let Ok(mut system) = System::new() else { return u64::MAX };
    system.refresh_memory();
    let limits = [
        Some(system.total_memory()),
        system.cgroup_limits().map(|group| group.total_memory),
        address_space(),
    ];
    limits.into_iter().flatten().filter(|&bytes| bytes > 0).min().unwrap_or(u64::MAX)
}

#[cfg(unix)]
fn address_space() -> Option<u64> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the call only fills the structure.
    (unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) } == 0).then_some(limit.rlim_cur as _)
}

#[cfg(not(unix))]
fn address_space() -> Option<u64> {
    None
}

pub fn require(bytes: u64, room: u64, what: &str, options: &str) -> Result<()> {
    let [needed, there] = [bytes, room].map(|bytes| bytes as f64 / f64::from(1 << 30));
    ensure!(
        bytes <= room,
        "{what} needs about {needed:.1} GiB of memory, and there is {there:.1} GiB for it; lower {options}"
    );
    Ok(())
}

pub fn mib(bytes: u64) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}

/// The most memory that the process has had resident.
#[cfg(unix)]
pub fn peak() -> Option<u64> {
    // SAFETY: the structure holds only integers, and the call only fills it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::getrusage(libc::RUSAGE_SELF, &mut usage) == 0).then_some(usage)
    }?;
    Some(usage.ru_maxrss as u64 * if cfg!(target_vendor = "apple") { 1 } else { 1024 })
}

#[cfg(not(unix))]
pub fn peak() -> Option<u64> {
    None
}
