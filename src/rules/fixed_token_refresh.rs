use super::{Report, always, phrase};
use crate::finding::{Cure, Rule, Severity};
use crate::wait::{Delay, Role, Wait};

pub const RULE: Rule = Rule {
    id: "fixed-token-refresh",
    severity: Severity::Warning,
    summary: "A credential is renewed at a fixed period or margin",
    page: include_str!("../../rules/fixed-token-refresh.md"),
    cure: Cure::Jitter,
};

pub fn check(wait: &Wait) -> Option<Report> {
    if wait.role.value != Role::TokenRefresh || !matches!(wait.delay.value, Delay::Fixed | Delay::Growing) {
        return None;
    }
    let when = phrase(wait, |length| format!("every {length}"), "at the same point in its life");
    Report::on(wait, format!("instances that sign in together renew their credential together, {when}"), always(wait))
}
