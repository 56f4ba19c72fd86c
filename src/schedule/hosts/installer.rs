//! Crontabs and timers that a shell script writes.

use std::collections::BTreeMap;

use super::crontab::{self, Kind, Table};
use super::daemon::Daemon;
use super::{Outcome, systemd};
use crate::schedule::jobs::Jobs;
use crate::schedule::shell::{Command, Shell, Word};
use crate::schedule::text::{Hole, Text};
use crate::{language, paths};

/// Stands for the table that `crontab` installs.
const USER_TABLE: &str = "/var/spool/cron/user";

pub fn may_install(text: &str) -> bool {
    ["crontab", "cron.d", "spool/cron"].iter().any(|word| text.contains(word)) || systemd::may_schedule(text)
}

pub fn read(jobs: &mut Jobs) -> Outcome {
    let mut shell = Shell::new(!matches!(language::interpreter(&jobs.source.text), Some("sh" | "dash")));
    shell.read(&Text::of_file(&jobs.source).without_templates());
    find(jobs, shell, Daemon::of_script(&jobs.source.text))
}

/// Reads what the commands of `shell` install.
pub fn find(jobs: &mut Jobs, shell: Shell, daemon: Daemon) -> Outcome {
    shell.within_limits()?;
    let mut written = Written::default();
    shell.commands.iter().for_each(|command| written.follow(command));
    for (path, content) in &written.files {
        read_installed(jobs, path, content, daemon);
    }
    jobs.comments(shell.comments);
    Ok(())
}

/// Reads `content`, if `path` is where a crontab or a timer is installed.
pub fn read_installed(jobs: &mut Jobs, path: &str, content: &Text, daemon: Daemon) {
    match crontab::kind_of(path) {
        Some(kind) => Table::new(on_image(kind, daemon), daemon, true).read(jobs, content),
        None if path.ends_with(".timer") => systemd::read_written(jobs, paths::stem(path), content),
        None => {}
    }
}

pub fn on_image(kind: Kind, daemon: Daemon) -> Kind {
    if daemon == Daemon::BusyBox && kind != Kind::System { Kind::BusyBox } else { kind }
}

/// The text that a script has put in each file.
#[derive(Default)]
struct Written {
    files: BTreeMap<String, Text>,
}

impl Written {
    fn follow(&mut self, command: &Command) {
        command.files.iter().for_each(|file| self.append(name_of(file), &command.output));
        let arguments = command.arguments();
        let is_operand =
            |&at: &usize| !arguments[at].text.starts_with('-') && (at == 0 || &*arguments[at - 1].text != "-u");
        let operands: Vec<_> = (0..arguments.len()).filter(is_operand).map(|at| &arguments[at]).collect();
        match (command.program(), &operands[..]) {
            ("tee", files) => files.iter().take(1).for_each(|file| self.append(name_of(file), &command.input)),
            ("crontab", []) => self.append(USER_TABLE.to_owned(), &command.input),
            ("crontab", [file]) => self.copy(file, USER_TABLE.to_owned(), command),
            ("cp" | "mv" | "install", [.., from, to]) => {
                let name = if to.text.ends_with('/') { paths::file_name(&from.text) } else { "" };
                self.copy(from, name_of(to) + name, command);
            }
            _ => {}
        }
    }

    /// A file is appended to even by `>`, since the earlier text may have come from another branch.
    fn append(&mut self, path: String, text: &Text) {
        let file = self.files.entry(path).or_insert_with(|| text.blank());
        file.push(text);
        file.push_str("\n");
    }

    fn copy(&mut self, from: &Word, to: String, command: &Command) {
        if &*from.text == "/dev/stdin" {
            self.append(to, &command.input);
        } else if crontab::kind_of(&name_of(from)).is_none_or(|kind| kind == Kind::Unclear)
            && let Some(text) = self.files.remove(&name_of(from))
        {
            self.append(to, &text);
        }
    }
}

/// A file name that is all holes is known only by its spelling.
fn name_of(file: &Word) -> String {
    let is_unknown = file.text.len() == 1 && Hole::within(&file.text).is_some();
    if is_unknown { file.spelling.clone() } else { file.text.shown() }
}
