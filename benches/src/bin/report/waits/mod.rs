//! Waits that are easy to make slow, each beside a baseline that does the same work.

mod nesting;
mod promises;
mod small_stack;

use std::time::Duration;

use anyhow::Result;

use crate::{cases::duration, frames::quantile, page::Table};

const RUNS: usize = 11;

pub fn tables() -> Result<Vec<Table>> {
    Ok(vec![promises::table()?, small_stack::table()?, nesting::table()?])
}

/// Runs `measure` on each of `variants` in turns, after a round that warms up. Gives for each
/// variant the median of each of its times, in nanoseconds.
fn medians<V: Copy, const VARIANTS: usize, const TIMES: usize>(
    variants: [V; VARIANTS],
    mut measure: impl FnMut(V) -> Result<[Duration; TIMES]>,
) -> Result<[[f64; TIMES]; VARIANTS]> {
    let mut samples = variants.map(|_| [const { Vec::new() }; TIMES]);
    for _ in 0..=RUNS {
        for (variant, samples) in variants.into_iter().zip(&mut samples) {
            for (time, samples) in measure(variant)?.into_iter().zip(samples) {
                samples.push(time.as_nanos() as f64);
            }
        }
    }
    Ok(samples.map(|times| times.map(|mut samples| quantile(&mut samples[1..], 0.5))))
}

/// The row's `labels`, the two times, and their ratio.
fn row(labels: &[&str], baseline: f64, time: f64) -> Vec<String> {
    let figures = [duration(baseline), duration(time), format!("**{:.2}×**", time / baseline)];
    labels.iter().map(|&label| label.into()).chain(figures).collect()
}
