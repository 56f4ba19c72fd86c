//! The rules. Each is a short function of one wait's record, and has a page in `rules/`.

mod aligned_cron;
mod aligned_first_tick;
mod fixed_interval;
mod fixed_reconnect;
mod fixed_retry;
mod fixed_token_refresh;
mod fixed_ttl;
mod immediate_retry;
mod non_idempotent_retry;
mod priority;
mod stacked_retry;
mod unbounded_retry;
mod unjittered_backoff;
mod weak_jitter;

use crate::finding::{Finding, Fix, Rule, Severity};
use crate::source::{Evidence, Place};
use crate::wait::{Mitigation, Reach, Wait, duration};

type Check = (&'static Rule, fn(&Wait) -> Option<Report>);

/// One wait gets one jitter finding: that of the first rule here that fits.
const JITTER: [Check; 9] = [
    (&weak_jitter::RULE, weak_jitter::check),
    (&aligned_cron::RULE, aligned_cron::check),
    (&fixed_ttl::RULE, fixed_ttl::check),
    (&aligned_first_tick::RULE, aligned_first_tick::check),
    (&fixed_token_refresh::RULE, fixed_token_refresh::check),
    (&fixed_reconnect::RULE, fixed_reconnect::check),
    (&unjittered_backoff::RULE, unjittered_backoff::check),
    (&fixed_retry::RULE, fixed_retry::check),
    (&fixed_interval::RULE, fixed_interval::check),
];
/// Faults that jitter does not cure. They come on top.
const ON_TOP: [Check; 4] = [
    (&immediate_retry::RULE, immediate_retry::check),
    (&stacked_retry::RULE, stacked_retry::check),
    (&unbounded_retry::RULE, unbounded_retry::check),
    (&non_idempotent_retry::RULE, non_idempotent_retry::check),
];

/// Every rule, by id.
pub fn all() -> Vec<&'static Rule> {
    let mut rules: Vec<_> = JITTER.into_iter().chain(ON_TOP).map(|(rule, _)| rule).collect();
    rules.sort_by_key(|rule| rule.id);
    rules
}

/// Whether a better verdict can move a wait between this rule and others of which the same holds.
/// That is every jitter rule but the one for lifetimes.
pub fn may_share_waits(id: &str) -> bool {
    id != fixed_ttl::RULE.id && JITTER.iter().any(|(rule, _)| rule.id == id)
}

/// Whether any rule has something to say of a wait.
pub fn any_applies(wait: &Wait) -> bool {
    JITTER.into_iter().chain(ON_TOP).any(|(_, check)| check(wait).is_some())
}

/// The findings for one wait. `jitter_fix` is asked only if a jitter rule fits.
pub fn judge(wait: &Wait, jitter_fix: impl FnOnce(Severity) -> Fix) -> Vec<Finding> {
    let fitting = |(rule, check): Check| check(wait).map(|report| report.into_finding(rule, wait));
    let jitter =
        JITTER.into_iter().find_map(fitting).map(|finding| Finding { fix: jitter_fix(finding.severity), ..finding });
    jitter.into_iter().chain(ON_TOP.into_iter().filter_map(fitting)).collect()
}

/// What a rule says of a wait.
#[derive(Default)]
struct Report {
    message: String,
    label: String,
    /// Only a note, whatever else holds.
    minor: bool,
    /// Where it points, if not at the wait.
    place: Option<Place>,
    /// Replaces the evidence for the delay.
    evidence: Option<Vec<Evidence>>,
    fix: Fix,
}

impl Report {
    /// A report on a wait, unless its work is seen to be local. Work of unknown reach makes it a note.
    fn on(wait: &Wait, message: String, label: impl Into<String>) -> Option<Self> {
        let minor = wait.reach.value == Reach::Unknown;
        (wait.reach.value != Reach::Local).then(|| Self { message, label: label.into(), minor, ..Self::default() })
    }

    fn into_finding(self, rule: &'static Rule, wait: &Wait) -> Finding {
        let place = self.place.unwrap_or_else(|| wait.place.clone()).first_line();
        // A short wait makes a herd less likely, and an endless or repeated call only worse.
        let mitigation = wait.mitigation.as_ref().filter(|it| rule.is_about_jitter() || it.value != Mitigation::Brief);
        let (message, severity) = match mitigation {
            Some(mitigation) => (format!("{}, but {}", self.message, mitigation.value.reason()), Severity::Note),
            None if self.minor => (self.message, Severity::Note),
            None => (self.message, rule.severity),
        };
        let delay = self.evidence.as_ref().unwrap_or(&wait.delay.evidence);
        let mitigation = mitigation.iter().flat_map(|mitigation| &mitigation.evidence);
        let mut evidence: Vec<Evidence> = Vec::new();
        for item in
            delay.iter().chain(&wait.role.evidence).chain(&wait.reach.evidence).chain(mitigation).chain(&wait.callers)
        {
            let same_spot = |other: &Place| other.is_in(&item.place.source) && other.span == item.place.span;
            if !same_spot(&place) && !evidence.iter().any(|seen| same_spot(&seen.place)) {
                evidence.push(item.clone());
            }
        }
        Finding {
            rule,
            severity,
            priority: priority::of(wait, severity),
            population: wait.population.clone(),
            place,
            scope: wait.scope.clone(),
            message,
            label: self.label,
            evidence,
            fix: self.fix,
        }
    }
}

/// `with` applied to the wait's length in words, or `otherwise` if the length is not known.
fn phrase(wait: &Wait, with: impl FnOnce(String) -> String, otherwise: &str) -> String {
    wait.seconds
        .filter(|&seconds| seconds > 0.0)
        .map_or_else(|| otherwise.to_owned(), |seconds| with(duration(seconds)))
}

fn always(wait: &Wait) -> String {
    phrase(wait, |length| format!("always {length}"), "the same on every instance")
}

fn advice(description: &str) -> Fix {
    Fix {
        description: description.to_owned(),
        doubt: Some("it takes a decision about the design".into()),
        ..Fix::default()
    }
}
