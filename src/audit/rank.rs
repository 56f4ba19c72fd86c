//! Weighs the likely harm of a finding. The score only orders findings: it measures nothing.

use super::fleet::Fleet;
use crate::wait::{Role, SECONDS_IN_A_DAY, Wait, duration};

/// The bounds of the weight for a wait's length. Their ratio is under `RETRY`, so that the slowest retry still
/// outranks the quickest periodic work.
const SLOWEST: f64 = 0.35;
const QUICKEST: f64 = 2.0;
const RETRY: f64 = 6.0;
const RECONNECT: f64 = 9.0;

pub struct Harm {
    /// The product of the factors' weights.
    pub score: f64,
    pub reasons: Vec<String>,
}

struct Factor {
    weight: f64,
    reason: Option<String>,
}

impl Factor {
    fn new(weight: f64, reason: impl Into<String>) -> Self {
        Self { weight, reason: Some(reason.into()) }
    }
}

impl Harm {
    pub fn of(wait: &Wait, fleet: &Fleet) -> Self {
        let callers = wait.callers.len();
        let factors = [
            Some(trigger(wait)),
            Some(pace(wait)),
            (callers > 1).then(|| Factor::new(1.0 + (callers as f64).log2() / 2.0, format!("{callers} callers"))),
            wait.unbounded.is_some().then(|| Factor::new(1.5, "never gives up")),
            wait.repeated.as_ref().filter(|call| call.costly).map(|_| Factor::new(1.5, "may take effect twice")),
            wait.delay.value.spreads().then(|| Factor::new(0.25, "already jittered")),
            Some(Factor::new(fleet.size.into(), fleet.to_string())),
        ];
        Self {
            score: factors.iter().flatten().map(|factor| factor.weight).product(),
            reasons: factors.into_iter().flatten().filter_map(|factor| factor.reason).collect(),
        }
    }
}

/// A failure lines a fleet up anew, just when its target is weakest.
fn trigger(wait: &Wait) -> Factor {
    match wait.role.value {
        Role::Reconnect => Factor::new(RECONNECT, "one disconnect triggers every client"),
        Role::Retry => Factor::new(RETRY, "triggered by a failure"),
        Role::Calendar => Factor::new(1.0, "aligned by the clock"),
        _ => Factor::new(1.0, "aligned by a common start"),
    }
}

fn pace(wait: &Wait) -> Factor {
    let weight = |seconds: f64| (60.0 / seconds.max(0.0)).powf(0.15).clamp(SLOWEST, QUICKEST);
    let times_a_day = wait.schedule.as_ref().map(|schedule| schedule.hours.len() * schedule.minutes.len());
    match (times_a_day, wait.seconds) {
        (Some(0 | 1), _) => Factor { weight: SLOWEST, reason: None },
        (Some(times), _) => Factor::new(weight(SECONDS_IN_A_DAY / times as f64), format!("up to {times} times a day")),
        (None, Some(seconds)) => Factor::new(weight(seconds), format!("returns after {}", duration(seconds))),
        (None, None) => Factor { weight: weight(typical_seconds(wait)), reason: None },
    }
}

/// Stands in for a length that is not known.
pub fn typical_seconds(wait: &Wait) -> f64 {
    if wait.role.value.follows_failure() { 5.0 } else { 60.0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::{Place, Source, Span};
    use crate::wait::Answer;

    fn score(role: Role, seconds: f64, callers: usize, fleet: u32) -> f64 {
        let place = Place::new(&Source::sample("a.py", ""), Span::default());
        let mut wait = Wait::new(place.clone(), String::new(), Answer::new(role, None));
        (wait.seconds, wait.callers) = (Some(seconds), vec![place.says("calls it"); callers]);
        Harm::of(&wait, &Fleet::running(&wait, Some(fleet))).score
    }

    #[test]
    fn harm_falls_from_large_fleets_through_failures_to_slow_periods() {
        let scores = [
            score(Role::Periodic, 60.0, 0, 1_000),
            score(Role::Retry, 5.0, 8, 10),
            score(Role::Reconnect, 5.0, 0, 10),
            score(Role::Retry, 5.0, 0, 10),
            score(Role::Retry, 1e6, 0, 10),
            score(Role::Periodic, 0.0, 0, 10),
            score(Role::Periodic, 30.0, 0, 10),
            score(Role::Periodic, 3_600.0, 0, 10),
        ];
        assert!(scores.is_sorted_by(|a, b| a > b), "{scores:?}");
    }
}
