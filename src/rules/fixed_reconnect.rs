use super::{Report, always, phrase};
use crate::finding::{Cure, Rule, Severity};
use crate::wait::{Delay, Role, Wait};

pub const RULE: Rule = Rule {
    id: "fixed-reconnect",
    severity: Severity::Error,
    summary: "A dropped connection is opened again after a wait with no randomness",
    page: include_str!("../../rules/fixed-reconnect.md"),
    cure: Cure::Jitter,
};

pub fn check(wait: &Wait) -> Option<Report> {
    if wait.role.value != Role::Reconnect {
        return None;
    }
    match wait.delay.value {
        Delay::Fixed => {
            let when = phrase(wait, |length| length, "at the same moment");
            Report::on(wait, format!("every client reconnects {when} after the same disconnect"), always(wait))
        }
        Delay::Growing => {
            let message = "every client reconnects on the same growing schedule after the same disconnect";
            Report::on(wait, message.into(), "grows, but alike on every client")
        }
        _ => None,
    }
}
