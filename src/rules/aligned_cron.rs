use super::Report;
use crate::finding::{Cure, Rule, Severity};
use crate::wait::{Delay, Reach, Timing, Wait};

pub const RULE: Rule = Rule {
    id: "aligned-cron",
    severity: Severity::Warning,
    summary: "A schedule fires at the top of the hour, with no random delay",
    page: include_str!("../../rules/aligned-cron.md"),
    cure: Cure::Jitter,
};

pub fn check(wait: &Wait) -> Option<Report> {
    let schedule = wait.schedule.as_ref().filter(|_| wait.delay.value == Delay::Fixed)?;
    let hits_from_a_fleet = schedule.fleet && wait.reach.value == Reach::Remote;
    let minor = match schedule.timing {
        Timing::TopOfHour => false,
        // As with `*/5`, a job that runs all the time makes no rare, tall spike.
        Timing::OtherMinute if hits_from_a_fleet => schedule.minutes.len() > 2,
        Timing::OtherMinute => return None,
        Timing::Frequent | Timing::AtBoot => true,
    };
    let message = format!("runs {}: {}", schedule.when, schedule.harm);
    // A job's command is usually opaque, so unknown reach is no excuse here.
    Report::on(wait, message, "no random delay").map(|report| Report { minor, ..report })
}
