//! Fixes for cron schedules in source code whose library has no jitter.

use super::{Patch, dialects};
use crate::analysis::Usage;
use crate::finding::Fix;
use crate::index::Index;
use crate::models::Calendar;
use crate::source::Span;
use crate::view::{Kind, Node};
use crate::wait::Wait;

const MOVE: &str = "move it to another minute";

/// A schedule that one scheduler runs gets another minute. Inside a replicated program that only moves the spike.
pub fn plan<'p>(index: &Index<'p>, wait: &Wait, usage: &Usage<'p>, calendar: &Calendar) -> Fix {
    let suggest = |description: &str, code: &str, doubt: &str| Fix {
        description: description.into(),
        code: code.into(),
        edits: Vec::new(),
        effect: None,
        doubt: Some(calendar.doubt.as_deref().unwrap_or(doubt).into()),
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
        patch.doubt("other code may use the same constant");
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
