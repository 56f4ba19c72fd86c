//! systemd timers, with their drop-ins and services.

use super::{Outcome, without_template_suffix};
use crate::cron::{CronError, Layout};
use crate::finding::Fix;
use crate::paths;
use crate::schedule::jobs::{Host, Job, Jobs};
use crate::schedule::text::{Hole, Text};
use crate::schedule::vocabulary::VOCABULARY;
use crate::schedule::work::{Then, Work};
use crate::schedule::{calendar, fixes};
use crate::source::{Place, Span};
use crate::wait::Delay;

const HOST: Host = Host {
    name: "systemd",
    layout: Layout::Five,
    harm: "every machine with this timer starts the job in the same minute, along with countless others",
    fleet: false,
};

struct Setting {
    key: String,
    value: Text,
    line: Text,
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
    add_events(jobs, HOST.on_fleet(VOCABULARY.is_packaged(&path)), paths::stem(timer), &settings, work);
    Ok(())
}

/// Reads a timer that an installer writes.
pub fn read_written(jobs: &mut Jobs, name: &str, unit: &Text) {
    jobs.comments(comments(unit));
    add_events(jobs, HOST.on_fleet(true), name, &section(unit, "Timer"), Work::opaque());
}

fn add_events(jobs: &mut Jobs, host: Host, name: &str, settings: &[Setting], mut work: Work) {
    let is_positive =
        |setting: &&Setting| setting.value.contains(|c: char| matches!(c, '1'..='9') || c.is_control() || c == '@');
    let mut delays = ["RandomizedDelaySec", "RandomizedOffsetSec"].into_iter().filter_map(|key| last(settings, key));
    if let Some(delay) = delays.find(is_positive) {
        work = work.delayed(Delay::Random, delay.line.place().says("systemd adds a random delay"));
    } else if let Some(alone) = last(settings, "FixedRandomDelay").filter(|_| !work.delay.value.spreads()) {
        work = work.delayed(Delay::Fixed, alone.line.place().says("this does nothing without `RandomizedDelaySec`"));
    }
    // An empty value for any kind of trigger clears all the earlier ones.
    let start = settings.iter().rposition(|it| it.key.starts_with("On") && it.value.is_empty()).map_or(0, |at| at + 1);
    let events: Vec<_> = settings[start..].iter().filter(|setting| setting.key == "OnCalendar").collect();
    let schedule_of = |event: &Setting| Ok(calendar::parse(&event.value)?.schedule(host.name, host.harm, host.fleet));
    // One delay serves all the events, so they share one edit.
    let seconds = events.iter().filter_map(|event| schedule_of(event).ok()).map(|it| fixes::delay_seconds(&it)).min();
    let Some(anchor) = events.last() else { return };
    let fix =
        seconds.map(|seconds| randomize(anchor, last(settings, "RandomizedDelaySec"), seconds)).unwrap_or_default();
    for event in &events {
        let expression =
            event.value.replacing(regex!(r"@\w+@"), |found| event.value.part(&found[0]).as_hole(Hole::Unknown));
        let job = Job { host, name: name.to_owned(), expression, work: work.clone() };
        match schedule_of(event) {
            Ok(schedule) => jobs.add(&job, work.clone(), Some(schedule), || fix.clone()),
            Err(CronError::NotCalendar) => {}
            Err(error) => jobs.add_unreadable(&job, error),
        }
    }
}

fn randomize(last_event: &Setting, zero_delay: Option<&Setting>, seconds: u32) -> Fix {
    let length = if seconds.is_multiple_of(60) { format!("{}min", seconds / 60) } else { format!("{seconds}s") };
    let (description, code) = (fixes::delay_description(seconds), format!("RandomizedDelaySec={length}"));
    if let Some(zero) = zero_delay {
        return fixes::rewrite(description, &zero.line, (0..zero.line.len(), code));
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
            let command = command.replacing(regex!(r"%%|\$\$"), |doubled| command.part(&doubled[0][1..]));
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
