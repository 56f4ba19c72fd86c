//! Says of each wait why it is a hazard, why it is fine, or what could not be decided.

use crate::finding::Severity;
use crate::gate::{Entry, Standing};
use crate::wait::{Delay, Reach, Role, Timing, Wait};

/// In the order of the report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Hazard,
    Note,
    Undecided,
    Suppressed,
    Fine,
}

impl Verdict {
    pub const ALL: [Self; 5] = [Self::Hazard, Self::Note, Self::Undecided, Self::Suppressed, Self::Fine];

    pub fn name(self) -> &'static str {
        match self {
            Self::Hazard => "hazard",
            Self::Note => "note",
            Self::Undecided => "undecided",
            Self::Suppressed => "suppressed",
            Self::Fine => "fine",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Hazard => "reported by check",
            Self::Note => "aligned, but seldom harmful",
            Self::Undecided => "for a person to judge",
            Self::Suppressed => "silenced by a comment or setting",
            Self::Fine => "spread, local or not repeated",
        }
    }
}

pub fn of(wait: &Wait, entries: &[Entry]) -> (Verdict, String) {
    let judged = entries.iter().map(|entry| of_finding(wait, entry));
    judged.min_by_key(|(verdict, _)| *verdict).unwrap_or_else(|| match why_fine(wait) {
        Some(reason) => (Verdict::Fine, reason.to_owned()),
        None => (Verdict::Undecided, what_is_undecided(wait)),
    })
}

fn of_finding(wait: &Wait, Entry { finding, standing }: &Entry) -> (Verdict, String) {
    let (rule, message) = (finding.rule.id, &finding.message);
    match standing {
        Standing::Suppressed(reason) => (Verdict::Suppressed, format!("a comment silences {rule}: {reason}")),
        Standing::Deselected => (Verdict::Suppressed, format!("{rule} is switched off here")),
        Standing::Open if finding.severity > Severity::Note => (Verdict::Hazard, message.clone()),
        Standing::Open
            if wait.reach.value == Reach::Unknown && wait.mitigation.is_none() && wait.schedule.is_none() =>
        {
            (Verdict::Note, format!("{message}, but the work was not seen to reach another machine"))
        }
        Standing::Open => (Verdict::Note, message.clone()),
    }
}

fn why_fine(wait: &Wait) -> Option<&'static str> {
    if let Role::Other(purpose) = wait.role.value {
        return Some(purpose.reason());
    }
    let is_off_the_hour = wait.schedule.as_ref().is_some_and(|schedule| schedule.timing == Timing::OtherMinute);
    Some(match wait.delay.value {
        Delay::Random => "the delay is random, so instances drift apart",
        Delay::Switchable => "the delay is random, though the jitter can be switched off",
        Delay::PerInstance => "each instance derives a delay of its own",
        Delay::ServerDirected => "the server says how long to wait",
        _ if wait.reach.value == Reach::Local => "the work stays on this machine",
        Delay::Fixed if is_off_the_hour => "it avoids the top of the hour",
        _ => return None,
    })
}

fn what_is_undecided(wait: &Wait) -> String {
    if wait.role.value == Role::Unknown {
        let reason = wait.role.evidence.first().map_or("its flow was not understood", |why| &why.text);
        return format!("why it waits is not known: {reason}");
    }
    match (wait.delay.value, wait.reach.value) {
        (Delay::Unknown, Reach::Remote) => "the work is remote, but the delay could not be traced to its source".into(),
        (Delay::Unknown, _) => "neither the source of the delay nor the reach of the work could be traced".into(),
        (delay, _) => format!("no rule judges a {} delay in the role {}", delay.name(), wait.role.value.name()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::{Place, Source, Span};
    use crate::wait::{Answer, Purpose};

    #[test]
    fn a_quiet_wait_is_fine_only_for_a_reason() {
        for (role, delay, reach, expected, words) in [
            (Role::Other(Purpose::Timeout), Delay::Unknown, Reach::Remote, Verdict::Fine, "deadline"),
            (Role::Retry, Delay::Switchable, Reach::Remote, Verdict::Fine, "switched off"),
            (Role::Periodic, Delay::Unknown, Reach::Local, Verdict::Fine, "this machine"),
            (Role::Retry, Delay::Unknown, Reach::Remote, Verdict::Undecided, "the work is remote"),
            (Role::Periodic, Delay::Unknown, Reach::Unknown, Verdict::Undecided, "neither"),
            (Role::Expiry, Delay::Growing, Reach::Remote, Verdict::Undecided, "no rule"),
        ] {
            let place = Place::new(&Source::sample("a.py", ""), Span::default());
            let mut wait = Wait::new(place, String::new(), Answer::new(role, None));
            (wait.delay.value, wait.reach.value) = (delay, reach);
            let (verdict, reason) = of(&wait, &[]);
            assert!(verdict == expected && reason.contains(words), "{role:?} {delay:?} {reach:?}: {reason}");
        }
    }
}
