//! Cron expressions under keys that end in `cron`, which `@Scheduled` reads through a placeholder.

use super::code::Code;
use super::settings::Settings;
use crate::cron::{self, Cron, Layout, times};
use crate::finding::Fix;
use crate::schedule::fixes;
use crate::schedule::jobs::{Host, Job, Jobs};
use crate::schedule::work::Work;
use crate::wait::Schedule;

const HOST: Host = Host {
    name: "Spring",
    layout: Layout::SecondsFirst,
    harm: "every instance starts the job in the same second",
    fleet: false,
};

pub fn find(jobs: &mut Jobs, settings: &Settings, code: &Code) {
    for (key, setting) in &settings.own.settings {
        let Some(stem) = key.strip_suffix("cron") else { continue };
        let expression = settings.text(setting);
        // A key that only names another is judged where that one is set.
        if !setting.place().span.contains(expression.place().span) {
            continue;
        }
        // Any library may read such a key, so another layout is no problem.
        let has_six_fields = expression.split_whitespace().count() == 6 || expression.starts_with('@');
        let is_valid = expression.contains(char::is_control) || cron::parse(&expression, HOST.layout).is_ok();
        if !has_six_fields || !is_valid || settings.flag(settings.get(&format!("{stem}enabled"))) == Some(false) {
            continue;
        }
        let mut work = Work::opaque();
        work.delay = code.may_jitter(&[&format!("${{{}", setting.name)]).unwrap_or(work.delay);
        let job = Job { host: HOST, name: setting.name.clone(), expression, work };
        jobs.add_cron(&job, |cron, schedule| draw_minute(&job, cron, schedule));
    }
}

/// Each instance runs the job, so another constant would only move the spike.
fn draw_minute(job: &Job, cron: &Cron, schedule: &Schedule) -> Fix {
    let minute = match (times::step(&schedule.minutes, 60), schedule.minutes.len()) {
        (_, 1) => "${random.int(60)}".to_owned(),
        (Some(step @ 2..), _) => format!("${{random.int({step})}}/{step}"),
        _ => {
            let (description, code) = ("start the job with a random wait", "Thread.sleep(random.nextLong(20_000));");
            return fixes::suggestion(description.to_owned(), code.to_owned(), "the change is in the job's code");
        }
    };
    let description = "let each instance draw its own minute".to_owned();
    let mut fix = fixes::rewrite(description, &job.expression, cron.with_minute(&minute));
    fix.doubt = Some("a restart may then repeat or skip a run, and a lock may no longer keep it to one".to_owned());
    fix
}
