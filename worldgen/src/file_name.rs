//! What a file's name says of it.

use std::{ffi::OsStr, path::Path};

/// Whether the extension of `path` is one of `wanted`, in any case.
pub(crate) fn has_extension(path: &Path, wanted: &[&str]) -> bool {
    let is_wanted = |found: &OsStr| wanted.iter().any(|wanted| found.eq_ignore_ascii_case(wanted));
    path.extension().is_some_and(is_wanted)
}
