use super::{Report, always, phrase};
use crate::finding::{Cure, Rule, Severity};
use crate::wait::{Delay, Role, Wait};

pub const RULE: Rule = Rule {
    id: "aligned-first-tick",
    severity: Severity::Warning,
    summary: "The first wait is fixed, or a wait ends on a wall-clock boundary",
    page: include_str!("../../rules/aligned-first-tick.md"),
    cure: Cure::Jitter,
};

pub fn check(wait: &Wait) -> Option<Report> {
    let role = wait.role.value;
    if !role.follows_failure() && !matches!(role, Role::Periodic | Role::TokenRefresh) {
        return None;
    }
    match wait.delay.value {
        Delay::Boundary => {
            let message = "every instance wakes on the same wall-clock boundary, whenever it started";
            Report::on(wait, message.into(), "ends on the boundary")
        }
        Delay::FixedFirst => {
            let when = phrase(wait, |length| format!("after {length}"), "at the same moment");
            let what = if role.follows_failure() { "retry" } else { "run" };
            let message = format!("only later waits are random: every instance's first {what} comes {when}");
            let brief = role.follows_failure() && wait.seconds.is_none_or(|seconds| seconds < 1.0);
            Report::on(wait, message, always(wait)).map(|report| Report { minor: report.minor || brief, ..report })
        }
        _ => None,
    }
}
