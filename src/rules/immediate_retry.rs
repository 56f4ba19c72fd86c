use super::{Report, advice};
use crate::finding::{Cure, Rule, Severity};
use crate::wait::{Haste, Role, Wait};

pub const RULE: Rule = Rule {
    id: "immediate-retry",
    severity: Severity::Error,
    summary: "A lost connection or a failed remote call is tried again with no wait",
    page: include_str!("../../rules/immediate-retry.md"),
    cure: Cure::Backoff,
};

pub fn check(wait: &Wait) -> Option<Report> {
    let Haste { call, limit } = wait.haste.as_ref()?;
    let message = match (wait.role.value, limit) {
        (_, Some(_)) => "this call is repeated with no wait, though only a limited number of times",
        (Role::Reconnect, None) => "every client reconnects at once, and again as fast as each attempt fails",
        (_, None) => "a failed call is repeated at once and without limit, as fast as it can fail",
    };
    Some(Report {
        message: message.into(),
        label: "tried again with no wait".into(),
        minor: limit.is_some(),
        place: Some(call.clone()),
        evidence: Some(limit.iter().chain(&wait.unbounded).cloned().collect()),
        fix: advice("wait before each new attempt, for a random time up to a limit that doubles"),
    })
}
