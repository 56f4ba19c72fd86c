//! Turns the jobs that a host finds in one file into records.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::sync::Arc;

use super::fixes;
use super::text::{Hole, Text};
use super::vocabulary::VOCABULARY;
use super::work::Work;
use crate::cron::{self, Cron, CronError, Layout};
use crate::finding::Fix;
use crate::frontend::DIRECTIVE_MARK;
use crate::paths;
use crate::source::{Place, Source, Span};
use crate::substring::Substring;
use crate::wait::{Answer, Delay, Found, Mitigation, Role, Schedule, Wait};
use crate::workspace::Files;

/// What runs a schedule.
#[derive(Clone, Copy)]
pub struct Host {
    pub name: &'static str,
    pub layout: Layout,
    /// Why a shared minute hurts there, as a clause.
    pub harm: &'static str,
    pub fleet: bool,
}

impl Host {
    /// The same host, if the schedule is plainly installed on many machines.
    pub const fn on_fleet(self, fleet: bool) -> Self {
        if fleet { Self { fleet, harm: "every installation starts the job in the same minute", ..self } } else { self }
    }
}

pub struct Job {
    pub host: Host,
    /// It stays the same when lines move.
    pub name: String,
    pub expression: Text,
    pub work: Work,
}

/// A schedule, and the edit that would spread it.
pub struct Scheduled {
    pub wait: Wait,
    pub fix: Fix,
}

pub struct Jobs<'a> {
    pub files: &'a Files<'a>,
    pub source: Arc<Source>,
    found: Found<Scheduled>,
    seen: BTreeSet<Span>,
}

impl<'a> Jobs<'a> {
    pub fn new(files: &'a Files<'a>, source: Arc<Source>) -> Self {
        Self { files, source, found: Found::default(), seen: BTreeSet::new() }
    }

    /// The name of a job that has none of its own.
    pub fn file_stem(&self) -> String {
        paths::stem(&self.source.path).to_owned()
    }

    /// Adds a job that exists once, and so only needs another minute.
    pub fn add_movable(&mut self, job: &Job) {
        self.add_cron(job, |cron, _| fixes::move_minute(job, cron));
    }

    pub fn add_cron(&mut self, job: &Job, fix: impl FnOnce(&Cron, &Schedule) -> Fix) {
        let (expression, host) = (&job.expression, job.host);
        // The parser reads `~` as a value that the host picks. It is as long as a hole, so offsets hold.
        let mut filled = expression.to_string();
        for field in expression.split_whitespace().filter(|field| Hole::within(field).is_some()) {
            filled.replace_range(Span::of(field, expression).range(), &"~".repeat(field.len()));
        }
        let cron = match cron::parse(&filled, host.layout) {
            Ok(cron) => cron,
            Err(CronError::NotCalendar) => return,
            Err(error) => return self.add_unreadable(job, error),
        };
        let mut schedule = cron.schedule(host.name, host.harm, host.fleet);
        let (minute, mut work) = (expression.slice(cron.minute_range()), job.work.clone());
        if cron.is_spread() && !work.delay.value.spreads() {
            let hole = Hole::within(&minute).unwrap_or(if minute.contains('~') { Hole::Random } else { Hole::PerHost });
            let why = match hole {
                Hole::Unknown => "at a minute that is set elsewhere",
                Hole::Random => "at a minute that is drawn at random",
                Hole::PerHost => "at a minute that is derived from the host or job",
                Hole::Baked => "at a minute that is drawn only once, when the image is built",
                Hole::Empty => "at a minute taken from `$RANDOM`, which is empty in `sh`",
            };
            schedule.when = why.to_owned();
            work = work.delayed(hole.delay(), minute.place().says(format!("it runs {why}")));
        }
        self.add(job, work, Some(schedule.clone()), || fix(&cron, &schedule));
    }

    /// An expression that does not parse is a problem, unless part of it is filled in later.
    pub fn add_unreadable(&mut self, job: &Job, error: impl Display) {
        let place = job.expression.place();
        match Hole::within(&job.expression) {
            Some(hole) => {
                let delay = if hole.delay().spreads() { hole.delay() } else { Delay::Unknown };
                let work = job.work.clone().delayed(delay, place.says("the schedule is filled in later"));
                self.add(job, work, None, Fix::default);
            }
            None => self.problem(&place, format!("invalid schedule `{}`: {error}", abridged(&job.expression))),
        }
    }

    pub fn add(&mut self, job: &Job, work: Work, schedule: Option<Schedule>, fix: impl FnOnce() -> Fix) {
        let place = job.expression.place();
        let role = Answer::new(Role::Calendar, Some(place.clone().says(format!("{} runs this", job.host.name))));
        let wait = Wait { delay: work.delay, reach: work.reach, schedule, ..Wait::new(place, job.name.clone(), role) };
        self.add_wait(wait, fix);
    }

    /// A wait belongs to the file that holds its place, once, however many jobs share it.
    pub fn add_wait(&mut self, wait: Wait, fix: impl FnOnce() -> Fix) {
        let place = wait.place.first_line();
        if !place.is_in(&self.source) || !self.seen.insert(place.span) {
            return;
        }
        let single = &self.files.settings.single_instance;
        let is_single = single.is_match(&self.source.path)
            || paths::ancestors(&self.source.path).any(|folder| !folder.is_empty() && single.is_match(folder));
        let mitigation = is_single.then(|| Answer::new(Mitigation::SingleInstance, None)).or(wait.mitigation);
        let fix = if wait.delay.value.aligns() { fix() } else { Fix::default() };
        self.found
            .waits
            .push(Scheduled { wait: Wait { place, mitigation, scope: abridged(&wait.scope), ..wait }, fix });
    }

    pub fn problem(&mut self, place: &Place, message: impl Display) {
        if place.is_in(&self.source) {
            self.found.problems.push(format!("line {}: {message}", place.line()));
        }
    }

    /// Keeps the comments that are addressed to this tool.
    pub fn comments(&mut self, comments: impl IntoIterator<Item = Place>) {
        let is_directive = |comment: &Place| comment.is_in(&self.source) && comment.text().contains(DIRECTIVE_MARK);
        self.found.directives.extend(comments.into_iter().filter(is_directive));
    }

    pub fn finish(mut self) -> Found<Scheduled> {
        self.doubt_risky_moves();
        self.found.directives.sort_by_key(|comment| comment.span);
        self.found.directives.dedup_by_key(|comment| comment.span);
        self.found
    }

    /// Any fix makes a job start later, which is not safe if another follows it, or if its time is its point.
    fn doubt_risky_moves(&mut self) {
        // The minutes of the day at which a job starts, if it does so at most once an hour.
        let starts_of = |wait: &Wait| match wait.schedule.as_ref().map(|it| (&it.hours, &it.minutes[..])) {
            Some((hours, &[minute])) => Vec::from_iter(hours.iter().map(|&it| u16::from(it) * 60 + u16::from(minute))),
            _ => Vec::new(),
        };
        let named = |Scheduled { wait, .. }: &Scheduled| {
            let (starts, scope) = (starts_of(wait), wait.scope.clone());
            let count = starts.len();
            starts.into_iter().map(move |start| ((count, start), scope.clone()))
        };
        let starts: BTreeMap<_, _> = self.found.waits.iter().flat_map(named).collect();
        for Scheduled { wait, fix } in &mut self.found.waits {
            // A job that runs as often, within the hour after this one.
            let own = starts_of(wait);
            let later = own.first().map(|start| starts.range((own.len(), start + 1)..(own.len(), start + 60)));
            let follower = later.into_iter().flatten().find(|(_, job)| **job != wait.scope);
            let check = match follower {
                Some(((_, start), _)) => {
                    format!("the job at {:02}:{:02} does not rely on this one being done", start / 60, start % 60)
                }
                None if !wait.role.value.follows_failure() && VOCABULARY.punctual.is_match(&wait.scope) => {
                    "the exact time is not this job's point".to_owned()
                }
                None => continue,
            };
            fix.checks.push(check);
        }
    }
}

/// On one line, and short enough for a message.
fn abridged(text: &str) -> String {
    const BYTES: usize = 120;
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ").replace(char::is_control, "…");
    if line.len() > BYTES { format!("{}…", line.substring(..line.floor_char_boundary(BYTES))) } else { line }
}
