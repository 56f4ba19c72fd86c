//! Which text is worth a search for retries that have no wait. The prefilter and the analysis ask the same questions,
//! so that turning the prefilter off changes no finding.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::index::Shape;
use crate::models::WORDS;
use crate::substring::Substring;

/// How far below a loop's head its handling of a failure is looked for, and how far above a failure its function's head.
const NEARBY_BYTES: usize = 1_200;

fn regex(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is valid")
}

static LOOP: LazyLock<Regex> = LazyLock::new(|| regex(&WORDS.storm.signs.loop_head));
static GOES_ON: LazyLock<Regex> = LazyLock::new(|| regex(&WORDS.storm.signs.goes_on));
static HELPER: LazyLock<Regex> = LazyLock::new(|| regex(&WORDS.storm.signs.helper));
static LOSS: LazyLock<Regex> = LazyLock::new(|| regex(&WORDS.storm.signs.loss));
static OPENS: LazyLock<Regex> = LazyLock::new(|| regex(&WORDS.storm.signs.opens));
static FAILED: LazyLock<Regex> = LazyLock::new(|| regex(&WORDS.storm.signs.failed));
static OWN_CALL: LazyLock<Regex> = LazyLock::new(|| regex(&WORDS.storm.signs.own_call));

/// Whether the text from a loop's head on may go round after a failure.
pub fn loop_may_retry(text: &str) -> bool {
    let text = &text.as_bytes()[..text.len().min(NEARBY_BYTES)];
    LOOP.find(text).is_some_and(|head| !text[..head.start()].contains(&b'\n')) && GOES_ON.is_match(text)
}

pub fn may_reconnect(text: &str) -> bool {
    LOSS.is_match(text.as_bytes()) && OPENS.is_match(text.as_bytes())
}

pub fn may_call_a_helper(text: &str) -> bool {
    HELPER.is_match(text.as_bytes())
}

/// The functions that are called again just after a failure in them.
pub fn recursions(text: &str) -> impl Iterator<Item = &str> {
    const HANDLER_BYTES: usize = 240;
    FAILED.find_iter(text.as_bytes()).flat_map(move |failed| {
        let handler = text.substring(failed.start()..failed.end() + HANDLER_BYTES);
        let handler = ["\n}", "\n\n"].iter().fold(handler, |it, end| it.split(end).next().unwrap_or(it));
        let above = text.substring(failed.start().saturating_sub(NEARBY_BYTES)..failed.start());
        let called = OWN_CALL.captures_iter(handler.as_bytes()).filter_map(|call| handler.get(call.get(1)?.range()));
        called.filter(|name| Shape::Function.occurs(above, name))
    })
}

pub fn may_hold_a_storm(text: &str) -> bool {
    let mut loops = LOOP.find_iter(text.as_bytes());
    may_call_a_helper(text)
        || may_reconnect(text)
        || loops.any(|head| loop_may_retry(text.substring(head.start()..)))
        || recursions(text).next().is_some()
}
