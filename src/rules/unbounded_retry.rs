use super::{Report, advice};
use crate::finding::{Cure, Rule, Severity};
use crate::wait::{Reach, Role, Wait};

pub const RULE: Rule = Rule {
    id: "unbounded-retry",
    severity: Severity::Warning,
    summary: "A remote operation is retried with no limit on attempts or time",
    page: include_str!("../../rules/unbounded-retry.md"),
    cure: Cure::Limit,
};

pub fn check(wait: &Wait) -> Option<Report> {
    let evidence =
        wait.unbounded.clone().filter(|_| wait.role.value == Role::Retry && wait.reach.value == Reach::Remote)?;
    let message = "this operation is retried for ever, so callers pile up for as long as an outage lasts";
    let fix = advice("give up after a number of attempts or a deadline, and pass the failure on");
    Report::on(wait, message.into(), "no limit on attempts or time").map(|report| Report {
        evidence: Some(vec![evidence]),
        fix,
        ..report
    })
}
