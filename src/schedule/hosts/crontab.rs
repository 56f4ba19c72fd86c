//! Crontabs, whether they are files or are written by a script or a playbook.

use super::daemon::Daemon;
use super::{Outcome, dockerfile, without_template_suffix};
use crate::cron::Layout;
use crate::paths;
use crate::schedule::fixes;
use crate::schedule::jobs::{Host, Job, Jobs};
use crate::schedule::shell::Shell;
use crate::schedule::text::{Hole, Text};
use crate::schedule::vocabulary::VOCABULARY;
use crate::schedule::work::{Then, Work};
use crate::source::{Place, Span};
use crate::substring::Substring;
use crate::wait::Delay;

pub const HOST: Host = Host {
    name: "cron",
    layout: Layout::Supercronic,
    harm: "countless other cron jobs start in the same minute, and load the same services",
    fleet: false,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    User,
    /// Each entry names a user before its command.
    System,
    /// No user column, no `RANDOM_DELAY` and no special `%`, and its shell has `$RANDOM`.
    BusyBox,
    Unclear,
}

/// The kind of crontab that a path names, in the project or on the machine that it is installed on.
pub fn kind_of(path: &str) -> Option<Kind> {
    let path = without_template_suffix(path);
    let (name, folder) = (paths::file_name(path), paths::parent(path));
    if name.starts_with('.') && name != ".crontab" || name.starts_with("README") {
        return None;
    }
    Some(match (paths::file_name(folder), paths::extension(name).as_str()) {
        ("cron.d", _) => Kind::System,
        ("etc", _) if name == "crontab" => Kind::System,
        _ if name == "cron.d" || name.ends_with(".cron.d") => Kind::System,
        ("crontabs", _) if folder.ends_with("etc/crontabs") => Kind::BusyBox,
        ("crontabs", "") => Kind::User,
        _ if folder.ends_with("spool/cron") => Kind::User,
        (_, "cron" | "crontab") => Kind::Unclear,
        _ if name.eq_ignore_ascii_case("crontab") => Kind::Unclear,
        _ => return None,
    })
}

pub fn has_entry(text: &str) -> bool {
    let entry =
        regex!(r"(?m)^[ \t]*(?:[\d*~][\d*,/~-]*[ \t]+){3}\S+[ \t]+\S+[ \t]+\S|^[ \t]*@(?:[a-z]+ly|midnight|reboot)\s");
    entry.is_match(text)
}

pub fn read(jobs: &mut Jobs) -> Outcome {
    let (source, path) = (jobs.source.clone(), &jobs.source.path);
    // Packages call the scripts that they put in `cron.daily` by such names too.
    if source.body().starts_with("#!") && !has_entry(source.body()) {
        return Ok(());
    }
    let in_image = dockerfile::installed_kind(jobs.files, path);
    let kind =
        in_image.map(|(kind, _)| kind).filter(|&kind| kind != Kind::Unclear).or(kind_of(path)).unwrap_or(Kind::Unclear);
    let daemon = in_image.map_or_else(|| Daemon::of_package(jobs.files, path), |(_, daemon)| daemon);
    let mut table = Table::new(kind, daemon, in_image.is_some() || VOCABULARY.is_packaged(path));
    table.is_strict = kind_of(path).is_some();
    table.read(jobs, &Text::of_file(&source).without_templates());
    Ok(())
}

/// A crontab, and the settings that its lines so far have made.
pub struct Table {
    kind: Kind,
    daemon: Daemon,
    fleet: bool,
    /// A line that is nothing cron knows is a problem, and not just text that was misread as a crontab.
    is_strict: bool,
    has_random: bool,
    random_delay: Option<Place>,
}

impl Table {
    pub fn new(kind: Kind, daemon: Daemon, fleet: bool) -> Self {
        Self { kind, daemon, fleet, is_strict: false, has_random: kind == Kind::BusyBox, random_delay: None }
    }

    pub fn read(&mut self, jobs: &mut Jobs, text: &Text) {
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let line = text.part(line);
            if line.starts_with('#') {
                jobs.comments([line.place()]);
            } else if let Some(setting) = regex!(r#"^["']?([A-Za-z_][\w.-]*)["']?\s*=(.*)"#).captures(&line) {
                self.set(&setting[1], setting[2].trim().trim_matches(['"', '\'']), &line);
            } else {
                self.entry(jobs, &line);
            }
        }
    }

    pub fn set(&mut self, name: &str, value: &str, line: &Text) {
        match name {
            _ if self.kind == Kind::BusyBox => {}
            "SHELL" => self.has_random = VOCABULARY.rich_shells.contains(paths::file_name(value)),
            "RANDOM_DELAY" => self.random_delay = (!value.trim_start_matches('0').is_empty()).then(|| line.place()),
            _ => {}
        }
    }

    fn entry(&self, jobs: &mut Jobs, line: &Text) {
        // cronie takes a leading `-` to mean "do not log".
        let words: Vec<_> = line.strip_prefix('-').unwrap_or(line).split_whitespace().collect();
        let count = field_count(&words);
        let starts_like_entry = |word: &str| word.starts_with(|c: char| c.is_ascii_digit() || "*@~$%".contains(c));
        if count == 0 || count >= words.len() || !(starts_like_entry(words[0]) || Hole::within(words[0]).is_some()) {
            if self.is_strict && Hole::within(line).is_none() {
                jobs.problem(&line.place(), "expected five time fields or a nickname, and then a command");
            }
            return;
        }
        let span = |word: &str| Span::of(word, line).range();
        let fields = line.slice(span(words[0]).start..span(words[count - 1]).end);
        let has_user = self.names_user(&words[count..]);
        let after_user = &words[count + usize::from(has_user)..];
        let first = after_user.iter().find(|word| !matches!(**word, "-n" | "-q" | "-s")).unwrap_or(&after_user[0]);
        let start = span(first).start;
        let (blank, command) = (line.slice(line.floor_char_boundary(start - 1)..start), line.slice(start..line.len()));
        let (work, comment) = self.work(jobs, &command);
        let job = Job {
            host: HOST.on_fleet(self.fleet),
            name: command.slice(0..comment.unwrap_or(command.len())).shown(),
            expression: fields.replacing(placeholder(), |found| fields.part(&found[0]).as_hole(Hole::Unknown)),
            work,
        };
        jobs.add_cron(&job, |cron, schedule| {
            let is_broken = !job.work.delay.evidence.is_empty() && command.contains("RANDOM");
            if !self.fleet && self.kind != Kind::System && !is_broken && cron.moved("").is_some() {
                return fixes::move_minute(&job, cron);
            }
            let mut fix = fixes::sleep_first(&command, Some(&blank), schedule);
            let may_be_user = self.kind == Kind::Unclear && !has_user && is_account_like(first) && *first != "sleep";
            if may_be_user && job.work.reach.evidence.is_empty() {
                fix.doubt.get_or_insert(format!("if `{first}` is a user and not a command, the wait goes after it"));
            }
            fix
        });
    }

    fn names_user(&self, words: &[&str]) -> bool {
        let [first, second, ..] = *words else { return false };
        match self.kind {
            Kind::System => first != "sleep" && (is_account_like(first) || regex!(r"^[\x01$@%][^/]*$").is_match(first)),
            _ => VOCABULARY.accounts.contains(first) || (second == "sleep" && is_account_like(first)),
        }
    }

    /// What a command does once cron has cut it at its first bare `%`, and where its trailing comment starts.
    pub fn work(&self, jobs: &mut Jobs, command: &Text) -> (Work, Option<usize>) {
        let bare = regex!(r"\\.|%").find_iter(command).find(|found| found.as_str() == "%");
        let cut = bare.filter(|_| self.kind != Kind::BusyBox).map(|found| found.start());
        let read = |script: &Text| {
            let mut shell = Shell::new(self.has_random);
            shell.read(&script.replacing(regex!(r"\\%"), |found| script.part(found[0].substring(1..))));
            (Work::of_commands(jobs.files, &shell.commands, Then::Nothing), shell.comments)
        };
        let (mut work, comments) = read(command);
        if let Some(cut) = cut.filter(|_| !work.delay.evidence.is_empty()) {
            let kept = read(&command.slice(0..cut)).0;
            if kept.delay.evidence.is_empty() {
                let percent = command.slice(cut..cut + 1).place();
                work = work.delayed(Delay::Fixed, percent.says("cron ends the command at this `%`, so it fails"));
            }
        }
        if let Some(setting) = self.random_delay.clone() {
            work = match self.daemon.ignores_random_delay() {
                None => work.delayed(Delay::Random, setting.says("cron delays the entries below this line")),
                Some(why) if work.delay.evidence.is_empty() => work.delayed(Delay::Fixed, setting.says(why)),
                Some(_) => work,
            };
        }
        let comment = comments.last().and_then(|comment| command.rfind(comment.text()));
        jobs.comments(comments);
        (work, comment)
    }
}

/// What `envsubst` or a build fills in.
fn placeholder() -> &'static regex::Regex {
    regex!(r"\$\{[^}]*\}|\$\w+|@[A-Z_]+@|%[A-Z_]+%")
}

fn is_account_like(word: &str) -> bool {
    regex!(r"^[A-Za-z_][\w-]*$").is_match(word)
}

/// How many of a line's words are its schedule.
fn field_count(words: &[&str]) -> usize {
    let is_field = |word: &&&str| regex!(r"^[\d*?,/~\x01-\x05-]+$|^\$\{?\w+\}?$").is_match(word);
    match words {
        [] => 0,
        [first, ..] if first.starts_with('@') => 1 + usize::from(*first == "@every"),
        // One variable may stand for the whole schedule.
        [first, rest @ ..] if !regex!(r"^[\d*~]").is_match(first) && rest.iter().take_while(is_field).count() < 2 => 1,
        // Supercronic takes a year, and then seconds too. No user or command looks like these.
        [_, _, _, _, _, _, "*", ..] => 7,
        [_, _, _, _, _, sixth, ..] if regex!(r"^(\*|\d{4}([,-]\d{4})*)$").is_match(sixth) => 6,
        _ => 5,
    }
}
