//! What a job's command shows: a random wait ahead of the work, and calls to other machines.

use super::shell::{Command, Shell};
use super::text::{Hole, Text};
use super::vocabulary::VOCABULARY;
use crate::paths;
use crate::source::Evidence;
use crate::substring::Substring;
use crate::wait::{Answer, Delay, Reach};
use crate::workspace::Files;

#[derive(Clone, Debug)]
pub struct Work {
    pub delay: Answer<Delay>,
    pub reach: Answer<Reach>,
}

/// Whether more of the job runs after the commands at hand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Then {
    Nothing,
    MoreWork,
}

impl Work {
    /// Work of which nothing can be seen.
    pub fn opaque() -> Self {
        Self { delay: Answer::new(Delay::Fixed, None), reach: Answer::new(Reach::Unknown, None) }
    }

    /// Work that the host delays by itself.
    pub fn delayed(self, delay: Delay, evidence: Evidence) -> Self {
        Self { delay: Answer::new(delay, Some(evidence)), ..self }
    }

    pub fn of_script(files: &Files, script: &Text, has_random: bool, then: Then) -> Self {
        let mut shell = Shell::new(has_random);
        shell.read(script);
        Self::of_commands(files, &shell.commands, then)
    }

    pub fn of_commands(files: &Files, commands: &[Command], then: Then) -> Self {
        let commands: Vec<_> = commands.iter().filter(|command| !command.words.is_empty()).collect();
        let remote = commands.iter().find(|command| is_remote(command));
        let reach = remote.map_or(Self::opaque().reach, |command| {
            Answer::new(Reach::Remote, Some(command.words[0].text.place().says("this calls another machine")))
        });
        let in_script = || commands.iter().take(SCRIPTS_FOLLOWED).find_map(|command| delay_in_script(files, command));
        let delay = delay_among(&commands, then).or_else(in_script).unwrap_or(Self::opaque().delay);
        Self { delay, reach }
    }

    /// This work and then `later`.
    pub fn followed_by(self, later: Self) -> Self {
        let is_settled =
            self.delay.value.spreads() || (!later.delay.value.spreads() && later.delay.evidence.is_empty());
        Self {
            delay: if is_settled { self.delay } else { later.delay },
            reach: if self.reach.value == Reach::Remote { self.reach } else { later.reach },
        }
    }
}

/// How many of a job's first commands are looked up among the project's files.
const SCRIPTS_FOLLOWED: usize = 3;

fn line_of(command: &Command) -> String {
    let arguments = command.arguments().iter().map(|word| &*word.text);
    std::iter::once(command.program()).chain(arguments).collect::<Vec<_>>().join(" ")
}

pub fn is_remote_line(line: &str) -> bool {
    VOCABULARY.remote.is_match(line) && !VOCABULARY.loopback.is_match(line)
}

fn is_remote(command: &Command) -> bool {
    !VOCABULARY.printers.contains(command.program()) && is_remote_line(&line_of(command))
}

/// The random wait ahead of the first remote call, or else a wait that was meant to be one.
fn delay_among(commands: &[&Command], then: Then) -> Option<Answer<Delay>> {
    let mut broken = None;
    for (index, command) in commands.iter().enumerate() {
        let line = line_of(command);
        let answer = |delay, text: &str| Some(Answer::new(delay, Some(command.words[0].text.place().says(text))));
        if VOCABULARY.self_delaying.is_match(&line) {
            return answer(Delay::Random, "this waits a random time first");
        }
        if is_remote(command) {
            break;
        }
        let delays_something = then == Then::MoreWork || index + 1 < commands.len();
        if command.program() != "sleep" || command.in_background || !delays_something {
            continue;
        }
        broken = match Hole::within(&line) {
            Some(Hole::Random) => return answer(Delay::Random, "this waits a random time first"),
            Some(Hole::PerHost) => return answer(Delay::PerInstance, "this waits a time derived from the host"),
            Some(Hole::Baked) => answer(Delay::Fixed, "this is drawn once, when the image is built"),
            Some(Hole::Empty) => answer(Delay::Fixed, "`$RANDOM` is empty in `sh`, so this does not wait"),
            Some(Hole::Unknown) | None => answer(Delay::Fixed, "this waits the same time everywhere"),
        };
    }
    broken
}

/// The random wait in a shell script that the command runs, if the script lies near the schedule.
fn delay_in_script(files: &Files, command: &Command) -> Option<Answer<Delay>> {
    let by_shell = VOCABULARY.is_shell(command.program());
    let installed = &command.words.get(usize::from(by_shell))?.text;
    let tails: Vec<_> = installed.rmatch_indices('/').take(3).map(|(at, _)| installed.substring(at + 1..)).collect();
    let mut candidates = paths::ancestors(&installed.source.path)
        .flat_map(|folder| tails.iter().rev().map(move |tail| paths::join(folder, tail)));
    let source = files.read(&candidates.find(|path| files.exists(path))?).ok()?;
    let interpreter = crate::language::interpreter(&source.text)?;
    let is_rich = VOCABULARY.rich_shells.contains(interpreter);
    if !source.text.contains("sleep") || !VOCABULARY.is_shell(interpreter) {
        return None;
    }
    let mut shell = Shell::new(is_rich || command.program() == "bash");
    shell.read(&Text::of_file(&source));
    let commands: Vec<_> = shell.commands.iter().filter(|command| !command.words.is_empty()).collect();
    delay_among(&commands, Then::Nothing).filter(|delay| delay.value.spreads())
}
