use super::{Report, advice};
use crate::finding::{Cure, Rule, Severity};
use crate::wait::Wait;

pub const RULE: Rule = Rule {
    id: "non-idempotent-retry",
    severity: Severity::Warning,
    summary: "A charge, transfer or order is retried with no stable idempotency key",
    page: include_str!("../../rules/non-idempotent-retry.md"),
    cure: Cure::StableKey,
};

pub fn check(wait: &Wait) -> Option<Report> {
    let repeated = wait.repeated.as_ref()?;
    let message = match repeated.fresh_key {
        Some(_) => "each attempt sends a new idempotency key, so a lost reply makes this happen twice",
        None => "this call is retried with no idempotency key, so a lost reply makes it happen twice",
    };
    let evidence =
        repeated.fresh_key.iter().cloned().chain([wait.place.clone().says("waits, then sends it again")]).collect();
    Some(Report {
        message: message.into(),
        label: "may already have taken effect".into(),
        minor: !repeated.costly,
        place: Some(repeated.call.clone()),
        evidence: Some(evidence),
        fix: advice("make one idempotency key before the first attempt, and send it with each"),
    })
}
