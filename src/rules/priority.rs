//! Whether a finding is worth a change. The table follows the model-labelled `worth` column of `bench/sets`.

use crate::finding::Severity;
use crate::population::{Population, Priority};
use crate::wait::{Role, SECONDS_IN_A_DAY, Wait};

/// Work that is more frequent is a steady load, whichever way the copies are aligned.
const SHORTEST_BURSTY_PERIOD: f64 = 5.0;

pub fn of(wait: &Wait, severity: Severity) -> Priority {
    let role = wait.role.value;
    let is_urgent = role.follows_failure() || role == Role::TokenRefresh;
    let comes_in_bursts = role == Role::Periodic
        && wait.seconds.is_none_or(|it| (SHORTEST_BURSTY_PERIOD..=SECONDS_IN_A_DAY).contains(&it));
    let priority = match wait.population.value() {
        Population::Many if is_urgent => Priority::High,
        // Requests, sessions and tabs start at unrelated times. Agents start with a rollout, and stay in step.
        Population::Many if comes_in_bursts && wait.population.basis.is_a_large_fleet() => Priority::High,
        Population::Many => Priority::Medium,
        Population::Few if is_urgent => Priority::Medium,
        _ => Priority::Low,
    };
    // Names are seldom wrong about a reconnect, but polls are often named as retries.
    let is_in_doubt = wait.reach.is_guess || role == Role::Retry && wait.role.is_guess;
    if severity == Severity::Note || is_in_doubt { priority.min(Priority::Medium) } else { priority }
}
