//! What the names, strings and comments around a wait say of it.

use std::sync::LazyLock;

use regex::Regex;

use super::lengths::{self, Lies};
use super::surroundings::{Distance, is_comment};
use super::{Case, Proof};
use crate::models::{CAUTIONS, WORDS, WordList, split};
use crate::source::Place;

/// "30s", "5 minutes" or "an hour".
static LENGTH: LazyLock<Regex> = LazyLock::new(|| {
    let units = "ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|days?";
    let counted = format!(r"(?:^|[^[:word:].%])([0-9]+(?:\.[0-9]+)?)[ -]?({units})");
    let single = r"[^[:word:]](?:an?|one|per|every|each) (second|minute|hour|day)";
    Regex::new(&format!(r"(?i:{counted}|{single})(?-u:\b)")).expect("valid")
});

/// A comment this short that names the wait's length says nothing else.
const WORDS_OF_A_LABEL: usize = 8;

fn seconds_in(text: &str) -> impl Iterator<Item = (f64, &str)> {
    LENGTH.captures_iter(text).filter_map(|found| {
        let count = found.get(1).map_or(Some(1.0), |digits| digits.as_str().parse().ok())?;
        let unit = found.get(2).or(found.get(3))?.as_str().to_lowercase();
        let size = match unit.as_bytes() {
            [b'm', b's'] | [b'm', b'i', b'l', ..] => 1e-3,
            [b's', ..] => 1.0,
            [b'm', ..] => 60.0,
            [b'h', ..] => 3_600.0,
            _ => 86_400.0,
        };
        Some((count * size, found.get(0)?.as_str().trim_start_matches(|c: char| !c.is_alphanumeric())))
    })
}

/// The comment that a line is, or ends in.
fn comment_in(line: &str) -> Option<&str> {
    let is_outside_strings =
        |at: &usize| ['"', '\'', '`'].iter().all(|&it| line[..*at].matches(it).count().is_multiple_of(2));
    let marks = ["# ", "// ", "/*"].into_iter().flat_map(|mark| line.match_indices(mark)).map(|(at, _)| at);
    if is_comment(line) { Some(line) } else { marks.filter(is_outside_strings).min().map(|at| &line[at..]) }
}

/// The comments on a place's line and directly above it, with their lines.
pub fn comment_beside(place: &Place) -> impl Iterator<Item = (usize, &str)> {
    let (source, line) = (&place.source, place.line());
    let above = (1..line).rev().take_while(|&it| is_comment(source.line_text(it)));
    [line].into_iter().chain(above).filter_map(|it| Some((it, comment_in(source.line_text(it))?)))
}

/// The listed word that a line holds.
fn listed(words: &WordList, line: &str) -> Option<String> {
    if !words.is_in(line) {
        return None;
    }
    let spaced = split(line);
    let all: Vec<_> = spaced.split_whitespace().collect();
    (1..=3).flat_map(|count| all.windows(count)).map(|phrase| phrase.join(" ")).find(|phrase| words.is_in(phrase))
}

pub fn nearby<'p>(case: &Case<'_, 'p>, proof: &mut Proof<'p>) {
    let own = lengths::own_seconds(case);
    for (line, distance) in case.surroundings.lines().iter().filter(|(line, _)| !line.text().contains("jitterlint:")) {
        let cite = |words| listed(words, line.text()).map(|word| format!("\"{word}\" on {}", case.locate(line)));
        match case.is_lifetime() {
            true => of_a_lifetime(*distance, cite, proof),
            false => of_a_wait(case, *distance, cite, proof),
        }
        stated_lengths(case, &own, line, *distance, proof);
        if *distance == Distance::Beside && comment_in(line.text()).is_some_and(|it| CAUTIONS.insists.is_in(it)) {
            proof.check(format!("the comment on {} allows a wait of another length", case.locate(line)));
        }
    }
}

fn of_a_wait<'w>(case: &Case, distance: Distance, cite: impl Fn(&'w WordList) -> Option<String>, proof: &mut Proof) {
    let (is_retry, is_own) = (case.is_retry(), distance <= Distance::Own);
    if let Some(minimum) = cite(&CAUTIONS.minimums) {
        proof.at_least(minimum, false);
    }
    if let Some(lapse) = cite(&CAUTIONS.lapses).filter(|_| !is_retry || distance != Distance::Called) {
        if is_retry {
            proof.check(format!("the retry need not come before or after {lapse}"));
        }
        proof.at_most(lapse, false);
    }
    let upkeep = cite(&CAUTIONS.upkeep).filter(|_| !is_retry || is_own);
    if let Some(limit) = upkeep.or_else(|| cite(&CAUTIONS.deadlines).filter(|_| distance != Distance::Called)) {
        proof.at_most(limit, false);
    }
    if let Some(slice) = cite(&CAUTIONS.calendar).filter(|_| !is_retry && distance != Distance::Called) {
        proof.check(format!("the work may drift against the clock, despite {slice}"));
    }
}

fn of_a_lifetime<'w>(distance: Distance, cite: impl Fn(&'w WordList) -> Option<String>, proof: &mut Proof) {
    if distance > Distance::Own {
        return;
    }
    if let Some(secret) = cite(&CAUTIONS.secrets).or_else(|| cite(&CAUTIONS.upkeep)) {
        proof.check(format!("the entry may end early, despite {secret}"));
        proof.at_most(secret, true);
    }
    if let Some(marker) =
        [&CAUTIONS.markers, &CAUTIONS.minimums, &CAUTIONS.calendar, &CAUTIONS.deadlines].into_iter().find_map(cite)
    {
        proof.check(format!("the entry is only a cache, despite {marker}"));
    }
}

/// A length in a string or comment either repeats the wait's own, or is what the wait was chosen to fit.
fn stated_lengths(case: &Case, own: &[f64], line: &Place, distance: Distance, proof: &mut Proof) {
    let (comment, at) = (comment_in(line.text()), case.locate(line));
    for (seconds, written) in seconds_in(line.text()) {
        let in_comment = comment.filter(|comment| comment.contains(written));
        let is_label = in_comment.is_some_and(|it| split(it).split_whitespace().count() <= WORDS_OF_A_LABEL);
        let is_about_waiting = WORDS.role.retry.is_in(line.text()) || WORDS.delay.sleeps.is_in(line.text());
        match lengths::compare(own, &[seconds]) {
            Some(Lies::Equal) if is_label && distance == Distance::Beside => {
                proof.notes.push(format!("the comment on {at} names the length before jitter"));
            }
            Some(Lies::Equal) if is_about_waiting && distance > Distance::Own => {}
            Some(Lies::Equal) => proof.check(format!("\"{written}\" on {at} need not match the wait")),
            _ if in_comment.is_some() && distance == Distance::Beside && (!is_label || !own.is_empty()) => {
                proof.check(format!("the new range suits \"{written}\" on {at}"));
            }
            Some(Lies::JustAbove) => proof.at_most(format!("\"{written}\" on {at}"), false),
            Some(Lies::JustBelow) => proof.at_least(format!("\"{written}\" on {at}"), false),
            // All the attempts together may have to outlast it, or fit in it.
            None if case.is_retry() && in_comment.is_some() && distance == Distance::Own => {
                proof.check(format!("the attempts together still suit \"{written}\" on {at}"));
            }
            None => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_are_read_from_prose_but_not_from_formats_or_names() {
        let seconds = |text| Vec::from_iter(seconds_in(text).map(|found| found.0));
        assert_eq!(seconds("range=5m, 1.5 seconds, 200ms; valid for an hour"), [300.0, 1.5, 0.2, 3_600.0]);
        assert_eq!(seconds("k8s %5s v1.2s é 5 sheep"), [0.0; 0]);
    }

    #[test]
    fn a_comment_mark_inside_a_string_is_none() {
        assert_eq!(comment_in("get('a # b')  # real"), Some("# real"));
        assert_eq!(comment_in("get(\"a // b\")"), None);
    }
}
