use super::{Report, always, phrase};
use crate::finding::{Cure, Rule, Severity};
use crate::wait::{Delay, Role, Wait};

pub const RULE: Rule = Rule {
    id: "fixed-interval",
    severity: Severity::Warning,
    summary: "Remote work repeats at a fixed period",
    page: include_str!("../../rules/fixed-interval.md"),
    cure: Cure::Jitter,
};

pub fn check(wait: &Wait) -> Option<Report> {
    if wait.role.value != Role::Periodic || !matches!(wait.delay.value, Delay::Fixed | Delay::Growing) {
        return None;
    }
    let when = phrase(wait, |length| format!("every {length}"), "at a fixed period");
    Report::on(wait, format!("instances that start together repeat this work together, {when}"), always(wait))
}
