//! The rewrites that several hosts share.

use std::ops::Range;

use super::jobs::Job;
use super::text::Text;
use crate::cron::Cron;
use crate::finding::{Edit, Effect, Fix};
use crate::source::{Place, Span};
use crate::substring::Substring;
use crate::wait::{Schedule, duration};

const LONGEST_DELAY_SECONDS: u32 = 900;
const NOT_EDITABLE: &str = "the text is put together from several pieces";

/// The longest random delay, in seconds, that stays well clear of the next firing.
pub fn delay_seconds(schedule: &Schedule) -> u32 {
    let minutes = &schedule.minutes;
    let next = minutes.iter().skip(1).copied().chain(minutes.first().map(|first| first + 60));
    let gap = minutes.iter().zip(next).map(|(minute, next)| u32::from(next - minute)).min().unwrap_or(60);
    (gap * 60 / 3).min(LONGEST_DELAY_SECONDS)
}

/// The same for work that repeats after `period` seconds. The delay lengthens each period, so it is a small share.
pub fn delay_for_period(period: f64) -> u32 {
    ((period * 0.15) as u32).clamp(1, LONGEST_DELAY_SECONDS)
}

/// It has no `%`, which cron would cut at, and needs no bash.
pub fn random_sleep(seconds: u32) -> String {
    format!("sleep $(shuf -i 0-{} -n 1)", seconds - 1)
}

/// A fix that adds a random delay. `make` is given its description.
pub fn delaying(seconds: u32, make: impl FnOnce(String) -> Fix) -> Fix {
    let description = format!("wait a random time of up to {} first", duration(seconds.into()));
    Fix { effect: Some(Effect::Delays(seconds.into())), ..make(description) }
}

/// A fix of one edit, shown as the line that it leaves.
pub fn edit(description: String, place: Place, text: String) -> Fix {
    // A minified file is one long line, of which the neighbourhood is enough.
    const CONTEXT_BYTES: usize = 200;
    let (file, Range { start, end }) = (&place.source.text, place.span.range());
    let before = file.substring(file.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES))..start);
    let after = file.substring(end..file.ceil_char_boundary(end + CONTEXT_BYTES));
    let (before, after) = (before.rsplit('\n').next().unwrap_or_default(), after.lines().next().unwrap_or_default());
    let code = format!("{}{text}{after}", before.trim_start_matches(crate::source::BOM)).trim().to_owned();
    Fix { description, code, edits: vec![Edit { place, text }], ..Fix::default() }
}

pub fn suggestion(description: String, code: String, doubt: &str) -> Fix {
    Fix { description, code, doubt: Some(doubt.to_owned()), ..Fix::default() }
}

/// Adds `text` at `offset`, and shows `code` for it.
pub fn insert(description: String, beside: &Place, offset: u32, text: String, code: String) -> Fix {
    Fix { code, ..edit(description, Place::new(&beside.source, Span::at(offset as usize)), text) }
}

/// Replaces a range of `text` where it was written.
pub fn rewrite(description: String, text: &Text, (range, replacement): (Range<usize>, String)) -> Fix {
    match text.slice(range.clone()).editable() {
        Some(place) => edit(description, place, replacement),
        None => {
            let (before, after) = (text.slice(0..range.start).shown(), text.slice(range.end..text.len()).shown());
            suggestion(description, before + &replacement + &after, NOT_EDITABLE)
        }
    }
}

pub fn move_minute(job: &Job, cron: &Cron) -> Fix {
    move_by_seed(job, cron, &job.name)
}

/// Equal expressions in one file with an equal `seed` move to the same minute.
pub fn move_by_seed(job: &Job, cron: &Cron, seed: &str) -> Fix {
    let expression = &job.expression;
    match cron.moved(&format!("{}\n{seed}\n{}", expression.source.path, expression.substring(..))) {
        Some(change) => {
            let description = "move it to a minute that few others use".to_owned();
            Fix { effect: Some(Effect::Moves), ..rewrite(description, expression, change) }
        }
        None => {
            let code = format!("{} && …", random_sleep(20));
            suggestion("start the job with a short random wait".to_owned(), code, "there is no other minute to move to")
        }
    }
}

/// Puts a random sleep ahead of `command`, or in place of one that does not work.
/// It goes after `blank`, if given, since the command's own start may come from a variable.
pub fn sleep_first(command: &Text, blank: Option<&Text>, schedule: &Schedule) -> Fix {
    let seconds = delay_seconds(schedule);
    let sleep = random_sleep(seconds);
    let broken = regex!(
        r"\bsleep\s+(?:\$\(\([^;&|]*RANDOM[^;&|]*\)\)|\$\(expr [^;&|]*RANDOM[^;&|]*\)|\$\{?RANDOM\b[^\s;&|]*)[smh]?"
    )
    .find(command)
    .map(|found| command.slice(found.range()))
    .and_then(|broken| Some((broken.editable()?, broken.expansions()?, sleep.clone())));
    let inserted = || {
        let anchor = blank.cloned().unwrap_or_else(|| command.slice(0..command.ceil_char_boundary(1)));
        let span = anchor.place().span;
        let at = Span::at(if blank.is_some() { span.end } else { span.start } as usize);
        Some((Place::new(&anchor.source, at), anchor.expansions()?, format!("{sleep} && ")))
    };
    delaying(seconds, |description| match broken.or_else(inserted) {
        Some((place, 0, text)) => edit(description, place, text),
        // Left to the shell that writes the line, the draw would be one constant.
        Some((place, 1, text)) => edit(description, place, text.replace('$', r"\$")),
        _ => suggestion(description, format!("{sleep} && {}", command.shown()), "the quoting around it is intricate"),
    })
}
