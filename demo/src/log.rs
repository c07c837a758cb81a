//! Notes, progress and errors, on standard error.

use std::{
    fmt::Arguments,
    io::{self, Write},
};

/// `eprintln!`, but the line is dropped if standard error is closed or full, where that panics.
macro_rules! log {
    ($($arguments:tt)*) => {
        $crate::log::line(format_args!($($arguments)*))
    };
}

pub fn line(text: Arguments) {
    // There is nowhere left to report a failure, and the work does not depend on the line.
    _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}
