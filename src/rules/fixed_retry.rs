use super::{Report, always, phrase};
use crate::finding::{Cure, Rule, Severity};
use crate::wait::{Delay, Role, Wait};

pub const RULE: Rule = Rule {
    id: "fixed-retry",
    severity: Severity::Warning,
    summary: "A remote call is retried after a fixed wait",
    page: include_str!("../../rules/fixed-retry.md"),
    cure: Cure::Jitter,
};

pub fn check(wait: &Wait) -> Option<Report> {
    if wait.role.value != Role::Retry || wait.delay.value != Delay::Fixed {
        return None;
    }
    let when = phrase(wait, |length| format!("{length} later"), "after the same wait");
    Report::on(wait, format!("instances that fail together all retry {when}"), always(wait))
}
