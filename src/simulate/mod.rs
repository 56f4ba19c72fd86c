//! What a fleet does to its target, with and without jitter. The models know nothing of how they are drawn.

pub mod chart;
pub mod interval;
pub mod json;
mod limits;
mod load;
pub mod retry;
pub mod rounds;

use std::time::Duration;

pub use limits::{LONGEST_WAIT, Refusal, SHORTEST_WAIT};
pub use load::Load;

pub const SECOND: Duration = Duration::from_secs(1);

/// How often a model is run, and from which seed.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// Without a number, as many as can be run in a moment.
    pub trials: Option<u32>,
    pub seed: u64,
}

/// The outcome of each strategy.
#[derive(Debug)]
pub struct Comparison<T> {
    pub trials: u32,
    pub seed: u64,
    pub outcomes: Vec<T>,
}

/// A span of time short enough to tell a jittered `wait` from a fixed one: a tenth of it, and at most a second.
pub fn burst_window(wait: Duration) -> Duration {
    (wait / 10).min(SECOND)
}

fn uniform(random: &mut fastrand::Rng, low: Duration, high: Duration) -> Duration {
    low + (high - low).mul_f64(random.f64())
}
