use super::Report;
use crate::finding::{Cure, Rule, Severity};
use crate::wait::{Delay, Wait, Weakness};

pub const RULE: Rule = Rule {
    id: "weak-jitter",
    severity: Severity::Warning,
    summary: "Randomness that does not spread the wait",
    page: include_str!("../../rules/weak-jitter.md"),
    cure: Cure::Jitter,
};

pub fn check(wait: &Wait) -> Option<Report> {
    let Delay::Weak(weakness) = wait.delay.value else { return None };
    if !wait.role.value.repeats() {
        return None;
    }
    let why = match weakness {
        Weakness::ConstantSeed => "a constant seed gives every instance the same numbers",
        Weakness::Truncated => "the random fraction is cut to an integer, so it is always the same",
        Weakness::Narrow => "its range is under 1 % of the delay, and under a second",
        Weakness::Unused => "the random number is drawn but never reaches the wait",
        Weakness::Capped => {
            let message = "the jitter is lost once the backoff reaches its cap, so a long outage aligns the retries";
            return Report::on(wait, message.into(), "constant at the cap")
                .map(|report| Report { minor: true, ..report });
        }
    };
    Report::on(wait, format!("this jitter spreads nothing: {why}"), "only looks random")
}
