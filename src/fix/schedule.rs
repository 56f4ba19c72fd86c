//! Moves the cron schedules in source code whose library has no jitter, and says when any move is unsafe.

use std::sync::LazyLock;

use regex::Regex;

use super::proof::comment_beside;
use super::{Patch, dialects};
use crate::analysis::Usage;
use crate::finding::Fix;
use crate::index::Index;
use crate::models::{CAUTIONS, Calendar};
use crate::source::Span;
use crate::view::{Kind, Node};
use crate::wait::Wait;

const MOVE: &str = "move it to another minute";

/// "02:00", "3 AM", "at 4" or "midnight".
static TIME_OF_DAY: LazyLock<Regex> = LazyLock::new(|| {
    let words = "midnight|noon|o'clock|on the (?:half.)?hour|top of|minute 0";
    Regex::new(&format!(
        r"(?i)(?-u:\b)(?:[0-9]{{1,2}}(?::[0-9]{{2}}| ?[ap]\.?m|h00| utc)|at [0-9]{{1,2}}|{words})(?-u:\b)"
    ))
    .expect("valid")
});

/// A job that is moved or delayed starts later, which the words around it may not allow.
pub fn qualify(wait: &Wait, mut fix: Fix) -> Fix {
    let place = &wait.place;
    if wait.role.value.follows_failure() {
        return fix;
    }
    let old_time = |(line, comment)| Some((line, TIME_OF_DAY.find(comment)?.as_str()));
    let insists = |text: &str| CAUTIONS.punctual.is_in(text) && !text.contains("jitterlint:");
    if let Some((line, time)) = comment_beside(place).find_map(old_time) {
        fix.checks.push(format!("you update the comment on line {line}, which names the old time (\"{time}\")"));
    } else if let Some((line, _)) = comment_beside(place).find(|(_, comment)| insists(comment)) {
        fix.checks.push(format!("the comment on line {line} allows a later start"));
    }
    // A crontab has its command on the same line.
    let entry = place.source.line_text(place.line());
    if ["%M", "%R", "%T"].iter().any(|minute| entry.contains(minute))
        || insists(&wait.scope)
        || insists(entry.split('#').next().unwrap_or(entry))
    {
        fix.checks.push("the job does not depend on the minute at which it starts".into());
    }
    fix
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
        return suggest(MOVE, &usage.policy.suggest, "the minute is not a plain literal here");
    };
    let mut patch = Patch::new(index, if usage.focus().contains(literal) { usage.focus() } else { literal });
    patch.replace(span, minute);
    calendar.doubt.iter().for_each(|doubt| patch.doubt(doubt));
    if !usage.anchor.contains(literal) {
        patch.check("no other code uses the same constant");
    }
    patch.finish(MOVE.into())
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
