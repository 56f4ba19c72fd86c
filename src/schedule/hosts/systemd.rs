//! systemd timers, with their drop-ins and services.

use super::{Outcome, without_template_suffix};
use crate::cron::{CronError, Layout};
use crate::finding::Fix;
use crate::paths;
use crate::schedule::jobs::{Host, Job, Jobs};
use crate::schedule::text::{Hole, Text};
use crate::schedule::vocabulary::VOCABULARY;
use crate::schedule::work::{Then, Work};
use crate::schedule::{calendar, fixes, timespan};
use crate::source::{Place, Span};
use crate::substring::Substring;
use crate::wait::{Answer, Delay, Role, Wait};

const HOST: Host = Host {
    name: "systemd",
    layout: Layout::Five,
    harm: "every machine with this timer starts the job in the same minute, along with countless others",
    fleet: false,
};

/// The settings that make a timer fire again and again.
const TRIGGERS: [&str; 3] = ["OnCalendar", "OnUnitActiveSec", "OnUnitInactiveSec"];
const DELAY: &str = "RandomizedDelaySec";
/// A delay this long counts as a spread, however seldom the timer fires.
const LEAST_SPREAD_SECONDS: f64 = 10.0;

struct Setting {
    key: String,
    value: Text,
    line: Text,
}

pub fn may_schedule(text: &str) -> bool {
    TRIGGERS.iter().any(|key| text.contains(key))
}

pub fn is_drop_in(path: &str) -> bool {
    paths::parent(path).ends_with(".timer.d") && without_template_suffix(path).ends_with(".conf")
}

pub fn read(jobs: &mut Jobs) -> Outcome {
    let path = jobs.source.path.clone();
    let timer =
        if is_drop_in(&path) { paths::parent(&path).trim_end_matches(".d") } else { without_template_suffix(&path) };
    let settings = unit_settings(jobs, timer, "Timer");
    let own_service = format!("{}.service", paths::stem(timer));
    let service = paths::join(paths::parent(timer), last(&settings, "Unit").map_or(&own_service, |unit| &unit.value));
    let work = work_of(jobs, &unit_settings(jobs, &service, "Service"));
    jobs.comments(comments(&Text::of_file(&jobs.source)));
    add_events(jobs, HOST.on_fleet(VOCABULARY.is_packaged(&path)), paths::stem(timer), &settings, &work);
    Ok(())
}

/// Reads a timer that an installer writes.
pub fn read_written(jobs: &mut Jobs, name: &str, unit: &Text) {
    jobs.comments(comments(unit));
    add_events(jobs, HOST.on_fleet(true), name, &section(unit, "Timer"), &Work::opaque());
}

fn add_events(jobs: &mut Jobs, host: Host, name: &str, settings: &[Setting], work: &Work) {
    // An empty value for any kind of trigger clears all the earlier ones.
    let start = settings.iter().rposition(|it| it.key.starts_with("On") && it.value.is_empty()).map_or(0, |at| at + 1);
    let triggers: Vec<_> = settings[start..].iter().filter(|setting| TRIGGERS.contains(&&*setting.key)).collect();
    let Some(anchor) = triggers.last() else { return };
    let schedule_of = |event: &Setting| Ok(calendar::parse(&event.value)?.schedule(host.name, host.harm, host.fleet));
    let wanted_by = |trigger: &&Setting| match &*trigger.key {
        "OnCalendar" => schedule_of(trigger).ok().map(|schedule| fixes::delay_seconds(&schedule)),
        _ => Some(timespan::systemd(&trigger.value).map_or(60, fixes::delay_for_period)),
    };
    // One delay serves all the triggers, so they share one edit.
    let wanted = triggers.iter().filter_map(wanted_by).min();
    let fix = wanted.map(|seconds| randomize(anchor, last(settings, DELAY), seconds)).unwrap_or_default();
    let delayed_by = |keys| delayed(work.clone(), settings, keys, wanted.unwrap_or_default());
    for trigger in triggers {
        if trigger.key != "OnCalendar" {
            add_period(jobs, name, trigger, delayed_by(&[DELAY]), &fix);
            continue;
        }
        let (value, work) = (&trigger.value, delayed_by(&[DELAY, "RandomizedOffsetSec"]));
        let expression = value.replacing(regex!(r"@\w+@"), |found| value.part(&found[0]).as_hole(Hole::Unknown));
        let job = Job { host, name: name.to_owned(), expression, work: work.clone() };
        match schedule_of(trigger) {
            Ok(schedule) => jobs.add(&job, work, Some(schedule), || fix.clone()),
            Err(CronError::NotCalendar) => {}
            Err(error) => jobs.add_unreadable(&job, error),
        }
    }
}

/// A timer that counts from the service's last run.
fn add_period(jobs: &mut Jobs, name: &str, trigger: &Setting, work: Work, fix: &Fix) {
    let (place, seconds) = (trigger.value.place(), timespan::systemd(&trigger.value));
    if seconds == Some(0.0) || &*trigger.value == "infinity" {
        return;
    }
    let role = Answer::new(Role::Periodic, Some(place.clone().says("systemd repeats the service at this period")));
    let drawn = Hole::within(&trigger.value).map(Hole::delay).filter(|delay| delay.spreads());
    let delay = drawn.map_or(work.delay, |delay| Answer::new(delay, Some(place.clone().says("this differs by host"))));
    let wait = Wait { delay, reach: work.reach, seconds, ..Wait::new(place, name.to_owned(), role) };
    jobs.add_wait(wait, || fix.clone());
}

/// The work, as the settings named by `keys` delay it. `wanted` is the delay that a fix would give, in seconds.
fn delayed(work: Work, settings: &[Setting], keys: &[&str], wanted: u32) -> Work {
    let least = (f64::from(wanted) / 10.0).min(LEAST_SPREAD_SECONDS);
    let spreads = |it: &&Setting| timespan::systemd(&it.value).is_none_or(|length| length > 0.0 && length >= least);
    let mut delays = keys.iter().filter_map(|key| last(settings, key)).filter(|setting| !setting.value.is_empty());
    if let Some(delay) = delays.clone().find(spreads) {
        return work.delayed(Delay::Random, delay.line.place().says("systemd adds a random delay"));
    }
    let short = delays.next().map(|setting| (setting, "this is too short to spread the starts"));
    let alone = || last(settings, "FixedRandomDelay").map(|it| (it, "this does nothing without `RandomizedDelaySec`"));
    match short.or_else(alone).filter(|_| !work.delay.value.spreads()) {
        Some((setting, why)) => work.delayed(Delay::Fixed, setting.line.place().says(why)),
        None => work,
    }
}

fn randomize(last_event: &Setting, short_delay: Option<&Setting>, seconds: u32) -> Fix {
    let length = if seconds.is_multiple_of(60) { format!("{}min", seconds / 60) } else { format!("{seconds}s") };
    let code = format!("RandomizedDelaySec={length}");
    fixes::delaying(seconds, |description| set_delay(last_event, short_delay, description, code))
}

fn set_delay(last_event: &Setting, short_delay: Option<&Setting>, description: String, code: String) -> Fix {
    if let Some(short) = short_delay {
        return fixes::rewrite(description, &short.line, (0..short.line.len(), code));
    }
    let Some(Place { source, span }) = last_event.line.editable() else {
        return fixes::suggestion(description, code, "the unit is put together from several pieces");
    };
    let line = source.line_span(span.start);
    if source.slice(line).trim() != source.slice(span) {
        return fixes::suggestion(description, code, "the unit is put together from several pieces");
    }
    let text = format!("{}{}{code}", source.newline(), source.indentation(span.start));
    Fix { code, ..fixes::edit(description, Place::new(&source, Span::at(line.end as usize)), text) }
}

fn work_of(jobs: &Jobs, service: &[Setting]) -> Work {
    let steps = [("ExecStartPre", Then::MoreWork), ("ExecStart", Then::Nothing)];
    let commands = steps.into_iter().flat_map(|(key, then)| {
        service.iter().filter(move |setting| setting.key == key).map(move |Setting { value, .. }| {
            let command = value.part(value.trim_start_matches(['-', '@', '+', '!', ':']));
            let command = command.replacing(regex!(r"%%|\$\$"), |doubled| command.part(doubled[0].substring(1..)));
            Work::of_script(jobs.files, &command, command.contains("bash"), then)
        })
    });
    commands.fold(Work::opaque(), Work::followed_by)
}

fn last<'a>(settings: &'a [Setting], key: &str) -> Option<&'a Setting> {
    settings.iter().rfind(|setting| setting.key == key)
}

/// One section of a unit and of its drop-ins, in the order that systemd applies them.
fn unit_settings(jobs: &Jobs, unit: &str, name: &str) -> Vec<Setting> {
    let files = jobs.files;
    let main = files.in_folder(paths::parent(unit)).iter().filter(|path| without_template_suffix(path) == unit);
    let drop_ins =
        files.in_folder(&format!("{unit}.d")).iter().filter(|it| without_template_suffix(it).ends_with(".conf"));
    let sources = main.chain(drop_ins).filter_map(|path| files.read(path).ok());
    sources.flat_map(|source| section(&Text::of_file(&source).without_templates(), name)).collect()
}

fn section(unit: &Text, name: &str) -> Vec<Setting> {
    let unit = unit.replacing(regex!(r"(?m)^[ \t]*[#;].*\n?|\\\r?\n"), |_| unit.blank());
    let (mut settings, mut is_inside) = (Vec::new(), false);
    for line in unit.lines().map(str::trim) {
        if let Some(header) = line.strip_prefix('[') {
            is_inside = header.strip_suffix(']') == Some(name);
        } else if let Some((key, value)) = line.split_once('=').filter(|_| is_inside) {
            settings.push(Setting {
                key: key.trim().to_owned(),
                value: unit.part(value.trim()),
                line: unit.part(line),
            });
        }
    }
    settings
}

/// Units have no trailing comments.
fn comments(unit: &Text) -> Vec<Place> {
    unit.lines().map(str::trim).filter(|line| line.starts_with(['#', ';'])).map(|it| unit.part(it).place()).collect()
}
