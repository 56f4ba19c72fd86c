//! Whether a finding is worth a change. The table follows the `worth` labels of the benchmark's sample.

use crate::finding::Severity;
use crate::population::{Population, Priority};
use crate::wait::{Role, Wait};

const SECONDS_IN_A_DAY: f64 = 86_400.0;

pub fn of(wait: &Wait, severity: Severity) -> Priority {
    let role = wait.role.value;
    let is_urgent = role.follows_failure() || role == Role::TokenRefresh;
    let is_frequent = role == Role::Periodic && wait.seconds.is_none_or(|seconds| seconds <= SECONDS_IN_A_DAY);
    let priority = match wait.population.value() {
        Population::Many if is_urgent => Priority::High,
        // Requests, sessions and tabs start at unrelated times. Agents start with a rollout, and stay in step.
        Population::Many if is_frequent && wait.population.basis.is_a_large_fleet() => Priority::High,
        Population::Many => Priority::Medium,
        Population::Few if is_urgent => Priority::Medium,
        _ => Priority::Low,
    };
    if severity == Severity::Note { priority.min(Priority::Medium) } else { priority }
}
