//! Refuses a simulation that would take long, before any of it is run.

use std::time::Duration;

const MOST_CLIENTS: u32 = 1_000_000;
/// For one strategy, over all trials.
const MOST_CALLS: f64 = 20e6;
/// What the default number of trials aims at.
const QUICK_CALLS: f64 = 500e3;
const MOST_DEFAULT_TRIALS: f64 = 2_000.0;
pub const SHORTEST_WAIT: Duration = Duration::from_millis(1);
pub const LONGEST_WAIT: Duration = Duration::from_hours(30 * 24);

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("--clients must be between 1 and {MOST_CLIENTS}")]
    Clients,
    #[error("--{0} must be at least 1")]
    Zero(&'static str),
    #[error("--{0} must be between 1ms and 30d")]
    Wait(&'static str),
    #[error("--cap must be at least as long as --base")]
    CapBelowBase,
    #[error(
        "one trial would make about {0:.0} calls, and the limit is {MOST_CALLS}: lower --clients, or raise --capacity"
    )]
    TooManyCalls(f64),
    #[error("that many trials would pass the limit of {MOST_CALLS} calls: use --trials {0} or fewer")]
    TooManyTrials(u32),
}

pub fn check_clients(clients: u32) -> Result<(), Refusal> {
    (1..=MOST_CLIENTS).contains(&clients).then_some(()).ok_or(Refusal::Clients)
}

pub fn check_wait(flag: &'static str, wait: Duration) -> Result<(), Refusal> {
    (SHORTEST_WAIT..=LONGEST_WAIT).contains(&wait).then_some(()).ok_or(Refusal::Wait(flag))
}

/// How many trials to run, when each makes about `calls` calls.
pub fn trials(asked: Option<u32>, calls: f64) -> Result<u32, Refusal> {
    let affordable = (MOST_CALLS / calls) as u32;
    match asked {
        _ if affordable == 0 => Err(Refusal::TooManyCalls(calls)),
        Some(0) => Err(Refusal::Zero("trials")),
        Some(trials) if trials > affordable => Err(Refusal::TooManyTrials(affordable)),
        Some(trials) => Ok(trials),
        None => Ok((QUICK_CALLS / calls).clamp(1.0, MOST_DEFAULT_TRIALS) as u32),
    }
}
