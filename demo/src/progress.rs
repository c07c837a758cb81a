//! Progress bars, which show only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub fn bar(label: &'static str, length: u64) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{prefix:>9} [{bar:32}] {percent:>3}% {elapsed} {msg}");
    let style = style.expect("the template is well formed").progress_chars("=> ");
    ProgressBar::new(length)
        .with_style(style)
        .with_prefix(label)
        .with_finish(ProgressFinish::AndClear)
}
