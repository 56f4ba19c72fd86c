//! What would change the verdict on a wait.

use super::calls::Call;
use crate::finding::{Finding, Safety, Severity};
use crate::gate::{Age, Entry, Policy, Standing};
use crate::index::Index;
use crate::paths;
use crate::population::Basis;
use crate::source::Evidence;
use crate::wait::{Delay, Mitigation, Purpose, Reach, Role, Wait};

pub struct Change {
    pub words: String,
    /// Code or configuration to write; may be empty.
    pub code: String,
}

impl Change {
    fn told(words: impl Into<String>) -> Self {
        Self { words: words.into(), code: String::new() }
    }
}

/// Why `check` leaves out a finding that was made, and what would bring it back.
pub fn hidden(Entry { finding, standing }: &Entry, age: Age, policy: &Policy) -> Option<(String, Change)> {
    let (rule, severity) = (finding.rule.id, finding.severity.name());
    let (cause, remedy) = match standing {
        Standing::Suppressed(reason) => (format!("a comment silences it: {reason}"), "Remove the comment.".to_owned()),
        Standing::Deselected => {
            ("its rule is switched off here".into(), format!("Switch {rule} on, in `select` or `ignore`."))
        }
        Standing::Open if finding.severity < policy.min_severity => {
            (format!("it is only a {severity}"), format!("`--min-severity {severity}` shows it."))
        }
        Standing::Open if finding.priority < policy.min_priority => {
            let priority = finding.priority.name();
            (format!("its priority is only {priority}"), format!("`--min-priority {priority}` shows it."))
        }
        Standing::Open if age != Age::New => ("the baseline holds it".into(), "`--no-baseline` shows it.".into()),
        Standing::Open => return None,
    };
    Some((cause, Change::told(remedy)))
}

/// The ways to be rid of a finding that is reported.
pub fn of_reported(finding: &Finding) -> [Change; 2] {
    let suppression = format!("jitterlint: ignore[{}] REASON", finding.rule.id);
    let (fix, reservation) = (&finding.fix, finding.fix.reservation().map(|it| format!("; {it}")).unwrap_or_default());
    let how = match fix.safety() {
        Safety::Safe => "`--fix` does that",
        Safety::Unsafe => "`--fix --unsafe-fixes` does that",
        Safety::Suggestion => "That is only a suggestion",
    };
    [
        Change { words: format!("Fix it: {}. {how}{reservation}.", fix.description), code: fix.code.clone() },
        Change { words: "If it is meant to be so, say why in a comment above it:".into(), code: suppression },
    ]
}

/// How to state a population that was only assumed, and on which the priority rests.
pub fn of_population(wait: &Wait) -> Option<Change> {
    let path = &wait.place.source.path;
    let folder = Some(paths::parent(path)).filter(|folder| !folder.is_empty()).unwrap_or(path);
    let pattern = toml::Value::from(format!("/{}", globset::escape(folder)));
    (wait.population.basis == Basis::Assumed).then(|| Change {
        words: "Its priority rests on a guess at how it is run. If you know, say so in the root's jitterlint.toml:"
            .into(),
        code: format!("[[overrides]]\npaths = [{pattern}]\npopulation = \"many\"  # or few, one, once"),
    })
}

/// One change for each answer that keeps a wait from being a hazard. It takes all of them to make it one.
pub fn of_answers<'p>(wait: &Wait, entries: &[Entry], index: &'p Index<'p>) -> Vec<Change> {
    if entries.iter().any(|entry| entry.finding.severity > Severity::Note) {
        return Vec::new();
    }
    if let Some(change) = role(wait.role.value) {
        return vec![Change::told(change)];
    }
    let taught = |evidence: &[Evidence], words: &str, list: &str| {
        let call = evidence.iter().rev().find_map(|step| Call::at(index, &step.place))?;
        Some(Change { words: words.replace("CALL", call.name()), code: call.listed_under(list)? })
    };
    let delay = match wait.delay.value {
        Delay::Unknown => taught(
            &wait.delay.evidence,
            "If `CALL` only reads a setting, its source must be in the project to show that. If it is random, say so:",
            "random",
        )
        .or(Some(Change::told("A delay that can be traced to a constant, a setting or a random draw."))),
        Delay::ServerDirected => Some(Change::told("A fixed delay in place of the server's.")),
        Delay::Switchable => Some(Change::told("Removing the jitter. Switching it off in a setting is not seen.")),
        delay if delay.spreads() => Some(Change::told("Removing the jitter, so that every instance waits alike.")),
        _ if entries.is_empty() && wait.schedule.is_some() => Some(Change::told("A time at the top of the hour.")),
        _ => None,
    };
    let reach = match wait.reach.value {
        Reach::Remote => None,
        Reach::Unknown if wait.schedule.is_some() => None,
        _ => taught(&wait.reach.evidence, "If `CALL` reaches another machine, say so in jitterlint.toml:", "remote")
            .or(Some(Change::told("Work that is seen to call another machine."))),
    };
    let mitigation = wait.mitigation.as_ref().map(|mitigation| Change::told(without(mitigation.value)));
    [delay, reach, mitigation].into_iter().flatten().collect()
}

fn role(role: Role) -> Option<&'static str> {
    Some(match role {
        Role::Other(Purpose::Once) => "A loop or timer that brings a remote call round again after this wait.",
        Role::Other(Purpose::Timeout) => "Repeating a remote call each time that this deadline passes.",
        Role::Other(Purpose::Pacing) => "A loop that goes on for as long as the process runs.",
        Role::Other(Purpose::Awaiting) => {
            "A loop that goes on after the answer has come, or that repeats a failed call."
        }
        Role::Other(Purpose::Wrapper) => "Nothing here: ask about a line that calls this function.",
        Role::Other(Purpose::Lifetime) => "Nothing: such lifetimes are left exact on purpose.",
        Role::Unknown => "A loop, retry or timer that is plain enough to follow. Until then, judge this wait yourself.",
        _ => return None,
    })
}

fn without(mitigation: Mitigation) -> &'static str {
    match mitigation {
        Mitigation::OpenConnection => "Work that makes a request, and does not only use an open connection.",
        Mitigation::LeaderOnly => "Running it on every instance, and not on the leader alone.",
        Mitigation::Script => "Calling it from a program that keeps running.",
        Mitigation::SingleInstance => "Taking its path out of `single-instance`.",
        Mitigation::BrowserPage => "Running it on servers, which start together.",
        Mitigation::Brief => "A wait of 100 ms or more.",
        Mitigation::LibraryDefault => "Asking the library for retries or a schedule in the code.",
        Mitigation::PerKey => "Writing many keys at once, in a loop or a warm-up.",
    }
}
