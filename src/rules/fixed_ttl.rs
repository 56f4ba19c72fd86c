use super::{Report, always, phrase};
use crate::finding::{Cure, Rule, Severity};
use crate::wait::{Delay, Role, Wait};

pub const RULE: Rule = Rule {
    id: "fixed-ttl",
    severity: Severity::Warning,
    summary: "Cache entries that are written together expire together",
    page: include_str!("../../rules/fixed-ttl.md"),
    cure: Cure::Jitter,
};

pub fn check(wait: &Wait) -> Option<Report> {
    if wait.role.value != Role::Expiry || wait.delay.value != Delay::Fixed {
        return None;
    }
    let when = phrase(wait, |length| format!("{length} later"), "after the same time");
    Report::on(wait, format!("entries that are written together all expire {when}"), always(wait))
}
