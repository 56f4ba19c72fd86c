use super::Report;
use crate::finding::{Cure, Rule, Severity};
use crate::wait::{Delay, Role, Wait};

pub const RULE: Rule = Rule {
    id: "unjittered-backoff",
    severity: Severity::Error,
    summary: "A retry delay grows, but alike on every instance",
    page: include_str!("../../rules/unjittered-backoff.md"),
    cure: Cure::Jitter,
};

pub fn check(wait: &Wait) -> Option<Report> {
    if wait.role.value != Role::Retry || wait.delay.value != Delay::Growing {
        return None;
    }
    let message = "instances that fail together back off on the same schedule, and retry together";
    Report::on(wait, message.into(), "grows, but with no randomness")
}
