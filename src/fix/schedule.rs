//! Moves the cron schedules in source code whose library has no jitter, and says when any move is unsafe.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::proof::{comment_beside, comment_in};
use super::{Patch, dialects};
use crate::analysis::Usage;
use crate::finding::{Edit, Effect, Fix};
use crate::index::Index;
use crate::models::{CAUTIONS, Calendar, split};
use crate::source::{Place, Span};
use crate::view::{Kind, Node};
use crate::wait::Wait;

const MOVE: &str = "move it to another minute";

/// "02:00", "3 AM", "at 4" or "midnight".
static TIME_OF_DAY: LazyLock<Regex> = LazyLock::new(|| {
    let words = "midnight|noon|o'clock|on the (?:half.)?hour|top of|minute 0";
    let hour = r"(?<hour>[0-9]{1,2})(?::(?<minute>[0-9]{2})|(?<suffix> ?[ap]\.?m| utc)|h00)";
    Regex::new(&format!(r"(?i)(?-u:\b)(?:{hour}(?-u:\b)|at [0-9]{{1,2}}(?:$|[,.;)]| [b-oq-tv-z])|(?:{words})(?-u:\b))"))
        .expect("valid")
});

/// Where a generator leaves its notice.
const HEAD_LINES: usize = 10;

/// A job that is moved or delayed starts later, which the words around it may not allow.
pub fn qualify(wait: &Wait, mut fix: Fix) -> Fix {
    let place = &wait.place;
    let head = place
        .source
        .text
        .lines()
        .take(HEAD_LINES)
        .position(|line| comment_in(line).is_some_and(|it| CAUTIONS.generated.is_in(it)));
    fix.checks
        .extend(head.map(|at| format!("this is the file to edit, though line {} says that it is generated", at + 1)));
    if wait.role.value.follows_failure() {
        return fix;
    }
    let insists = |text: &str| CAUTIONS.punctual.is_in(text) && !text.contains("jitterlint:");
    if let Some((line, _)) = comment_beside(place).find(|(_, comment)| insists(comment)) {
        fix.checks.push(format!("the comment on line {line} allows a later start"));
    }
    let minute = new_minute(wait, &fix);
    for (line, comment) in comment_beside(place).filter(|(_, comment)| TIME_OF_DAY.is_match(comment)) {
        let old = TIME_OF_DAY.find(comment).map_or("", |it| it.as_str());
        let moved = |time: Captures| {
            let text = moved_time(&time, minute?)?;
            Some(Edit { place: Place::new(&place.source, place.source.span_of(time.get(0)?.as_str())), text })
        };
        let is_about_the_job = TIME_OF_DAY.captures_iter(comment).any(|time| is_an_hour_of(wait, &time));
        match TIME_OF_DAY.captures_iter(comment).map(moved).collect::<Option<Vec<_>>>().filter(|_| is_about_the_job) {
            Some(edits) => {
                fix.edits.extend(edits);
                fix.notes.push(format!("the comment on line {line} names the old time (\"{old}\"), and is updated"));
            }
            None => {
                fix.checks.push(format!("you update the comment on line {line}, which names the old time (\"{old}\")"))
            }
        }
    }
    fix.edits.sort_by_key(|edit| edit.place.span);
    // A crontab has its command on the same line.
    let entry = place.source.line_text(place.line());
    let is_timely =
        |text: &str| insists(text) || ["midnight", "noon"].iter().any(|it| split(text).contains(&format!(" {it} ")));
    if ["%M", "%R", "%T"].iter().any(|minute| entry.contains(minute))
        || is_timely(&wait.scope)
        || is_timely(entry.split(['#', '@']).next().unwrap_or(entry))
        || insists(entry.split('#').next().unwrap_or(entry))
    {
        fix.checks.push("the job does not depend on the minute at which it starts".into());
    }
    fix
}

/// The minute that a fix moves a job to, if it ran on the hour and at no other minute.
fn new_minute(wait: &Wait, fix: &Fix) -> Option<u8> {
    let [edit] = &fix.edits[..] else { return None };
    let is_on_the_hour = wait.schedule.as_ref()?.minutes == [0] && matches!(edit.place.text(), "0" | "00");
    edit.text.parse().ok().filter(|_| is_on_the_hour)
}

/// Going by the face of a clock, since the comment may count to twelve.
fn is_an_hour_of(wait: &Wait, time: &Captures) -> bool {
    let hour = time.name("hour").and_then(|it| it.as_str().parse::<u8>().ok()).unwrap_or(0);
    wait.schedule.iter().flat_map(|it| &it.hours).any(|own| own % 12 == hour % 12)
}

/// A time on the hour, at another minute of it.
fn moved_time(time: &Captures, minute: u8) -> Option<String> {
    let part = |name| time.name(name).map(|it| it.as_str());
    match (time[0].to_lowercase().as_str(), part("hour"), part("minute"), part("suffix")) {
        ("midnight", ..) => Some(format!("00:{minute:02}")),
        ("noon", ..) => Some(format!("12:{minute:02}")),
        (_, Some(hour), Some("00"), _) => Some(format!("{hour}:{minute:02}")),
        (_, Some(hour), None, Some(suffix)) => Some(format!("{hour}:{minute:02}{suffix}")),
        _ => None,
    }
}

/// A schedule that one scheduler runs gets another minute. Inside a replicated program that only moves the spike.
pub fn plan<'p>(index: &Index<'p>, wait: &Wait, usage: &Usage<'p>, calendar: &Calendar) -> Fix {
    let suggest = |description: &str, code: &str, doubt: &str| Fix {
        description: description.into(),
        code: code.into(),
        doubt: Some(calendar.doubt.as_deref().unwrap_or(doubt).into()),
        ..Fix::default()
    };
    if !calendar.once {
        let sleep = dialects::of(usage.anchor).random_sleep();
        return suggest("start the job with a random wait", sleep, "only you know how late the job may run");
    }
    let Some((literal, span, minute)) = other_minute(wait, usage) else {
        let fix = suggest(MOVE, &usage.policy.suggest, "the minute is not a plain literal here");
        return Fix { effect: Some(Effect::Moves), ..fix };
    };
    let mut patch = Patch::new(index, if usage.focus().contains(literal) { usage.focus() } else { literal });
    patch.replace(span, minute);
    calendar.doubt.iter().for_each(|doubt| patch.doubt(doubt));
    if !usage.anchor.contains(literal) {
        patch.check("no other code uses the same constant");
    }
    Fix { effect: Some(Effect::Moves), ..patch.finish(MOVE.into()) }
}

/// The literal that holds the minute, the part of it to replace, and the new text.
fn other_minute<'p>(wait: &Wait, usage: &Usage<'p>) -> Option<(Node<'p>, Span, String)> {
    let (written, anchor) = (usage.written.as_ref()?, usage.anchor);
    let seed = format!("{} {} {}", anchor.path(), wait.scope, String::from_iter(anchor.text().split_whitespace()));
    let (range, minute) = written.cron.moved(&seed)?;
    let literal = written.literal.or(usage.minute())?;
    let holds_it = match literal.kind() {
        Kind::Text => !literal.name().contains(['$', '\\']),
        Kind::Number => !minute.contains(','),
        _ => false,
    };
    let start = literal.name_span().start as usize;
    let span =
        if written.literal.is_some() { (start + range.start..start + range.end).into() } else { literal.name_span() };
    holds_it.then_some((literal, span, minute))
}
