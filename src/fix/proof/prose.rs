//! What the names, strings and comments around a wait say of it.

use std::sync::LazyLock;

use regex::Regex;

use super::lengths::{self, Lies};
use super::surroundings::{Distance, is_comment, is_telling};
use super::{Case, Proof, Weight};
use crate::limits;
use crate::models::{CAUTIONS, WORDS, WordList, split};
use crate::source::{Place, Span};
use crate::substring::Substring;
use crate::view::Kind;

/// "30s", "5 minutes" or "an hour".
static LENGTH: LazyLock<Regex> = LazyLock::new(|| {
    let units = "ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|days?";
    let counted = format!(r"(?:^|[^[:word:].%])([0-9]+(?:\.[0-9]+)?)[ -]?({units})");
    let single = r"[^[:word:]](?:an?|one|per|every|each) (second|minute|hour|day)";
    Regex::new(&format!(r"(?i:{counted}|{single})(?-u:\b)")).expect("valid")
});

/// A comment this short that names the wait's length says nothing else.
const WORDS_OF_A_LABEL: usize = 8;
/// What stands within so many lines of a wait is taken to be about it.
const CLOSE_LINES: usize = 8;

pub fn seconds_in(text: &str) -> impl Iterator<Item = (f64, &str)> {
    LENGTH.captures_iter(text).filter_map(|found| {
        let whole = found.get(0)?;
        let next = text.substring(whole.end()..).strip_prefix(' ').and_then(|rest| rest.split(' ').next());
        // "a second attempt" is no length.
        let is_a_noun = |word: &str| {
            word.starts_with(char::is_alphabetic)
                && !matches!(word, "before" | "between" | "and" | "to" | "for" | "at" | "or")
        };
        if whole.as_str().ends_with("a second") && next.is_some_and(is_a_noun) {
            return None;
        }
        let count = found.get(1).map_or(Some(1.0), |digits| digits.as_str().parse().ok())?;
        let unit = found.get(2).or(found.get(3))?.as_str().to_lowercase();
        let size = match unit.as_bytes() {
            [b'm', b's'] | [b'm', b'i', b'l', ..] => 1e-3,
            [b's', ..] => 1.0,
            [b'm', ..] => 60.0,
            [b'h', ..] => 3_600.0,
            _ => 86_400.0,
        };
        Some((count * size, whole.as_str().trim_start_matches(|c: char| !c.is_alphanumeric())))
    })
}

/// The comment that a line is, or ends in.
pub fn comment_in(line: &str) -> Option<&str> {
    let is_outside_strings =
        |at: &usize| ['"', '\'', '`'].iter().all(|&it| line.substring(..*at).matches(it).count().is_multiple_of(2));
    let marks = ["# ", "// ", "/*"].into_iter().flat_map(|mark| line.match_indices(mark)).map(|(at, _)| at);
    if is_comment(line) { Some(line) } else { marks.filter(is_outside_strings).min().map(|at| line.substring(at..)) }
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
    // `min(period, cap)` is no "min period".
    let spaced = split(&line.replace("min(", "(").replace("Min(", "("));
    let all: Vec<_> = spaced.split_whitespace().collect();
    (1..=3).flat_map(|count| all.windows(count)).map(|phrase| phrase.join(" ")).find(|phrase| words.is_in(phrase))
}

/// A line of the surroundings.
struct Line<'c, 'a, 'p> {
    case: &'c Case<'a, 'p>,
    place: Place,
    distance: Distance,
    is_telling: bool,
}

impl Line<'_, '_, '_> {
    fn cite(&self, words: &WordList) -> Option<String> {
        listed(words, self.place.text()).map(|word| self.quote(&word))
    }

    fn quote(&self, text: &str) -> String {
        format!("\"{text}\" on {}", self.case.locate(&self.place))
    }

    fn weight(&self) -> Weight {
        if self.is_telling { Weight::Sign } else { Weight::Hint }
    }

    fn is_close(&self) -> bool {
        let wait = &self.case.wait.place;
        self.place.is_in(&wait.source) && self.place.line().abs_diff(wait.line()) <= CLOSE_LINES
    }
}

pub fn nearby<'p>(case: &Case<'_, 'p>, proof: &mut Proof<'p>) {
    let own = lengths::own_seconds(case);
    for (place, distance) in case.surroundings.lines().into_iter().filter(|(it, _)| !it.text().contains("jitterlint:"))
    {
        let line = Line { case, is_telling: is_telling(&place.source, distance), place, distance };
        match case.is_lifetime() {
            true => of_a_lifetime(&line, proof),
            false => of_a_wait(&line, proof),
        }
        stated_lengths(&line, &own, proof);
        let comment = comment_in(line.place.text()).filter(|_| distance == Distance::Beside);
        if comment.is_some_and(|it| CAUTIONS.insists.is_in(it)) {
            proof.check(format!("the comment on {} allows a wait of another length", case.locate(&line.place)));
        }
    }
    if !case.is_retry() {
        numbers_in_strings(case, &own, proof);
    }
}

fn of_a_wait(line: &Line, proof: &mut Proof) {
    let (is_retry, distance) = (line.case.is_retry(), line.distance);
    // In a long function, a common word may be about anything.
    let is_about_it = distance == Distance::Beside || is_telling(&line.place.source, Distance::Around);
    let common = if distance == Distance::Beside { Weight::Sign } else { Weight::Hint };
    let is_heard = !is_retry || line.is_telling;
    if let Some(minimum) = line.cite(&CAUTIONS.minimums) {
        proof.at_least(minimum, line.weight());
    } else if let Some(pause) = line.cite(&CAUTIONS.recoveries).filter(|_| is_heard) {
        proof.at_least(pause, if is_about_it || line.is_close() { Weight::Sign } else { Weight::Hint });
    }
    if let Some(lapse) = line.cite(&CAUTIONS.lapses).filter(|_| is_heard) {
        let is_at_hand = !is_retry || distance != Distance::Called && (is_about_it || line.is_close());
        if is_retry && is_at_hand {
            proof.check(format!("the retry need not come before or after {lapse}"));
        }
        proof.at_most(lapse, if is_at_hand { line.weight() } else { Weight::Hint });
    }
    if let Some(upkeep) = line.cite(&CAUTIONS.upkeep).filter(|_| is_heard) {
        proof.at_most(upkeep, if is_retry && !is_about_it { Weight::Hint } else { line.weight() });
    } else if let Some(held) = line.cite(&CAUTIONS.holdings).filter(|_| !is_retry || is_about_it) {
        proof.at_most(held, if is_about_it && !is_retry && distance <= Distance::Own { Weight::Sign } else { common });
    }
    if let Some(limit) = line.cite(&CAUTIONS.deadlines).filter(|_| is_heard && distance != Distance::Called) {
        proof.at_most(limit, line.weight());
    } else if let Some(limit) = line.cite(&WORDS.role.timeouts).filter(|_| is_retry && distance == Distance::Around) {
        // A caller's timeout covers all the attempts.
        if line.is_telling && limit.contains("time") {
            proof.at_most(limit, Weight::Hint);
        }
    }
    if let Some(slice) = line.cite(&CAUTIONS.calendar).filter(|_| !is_retry && line.is_telling) {
        proof.check(format!("the work may drift against the clock, despite {slice}"));
    }
}

fn of_a_lifetime(line: &Line, proof: &mut Proof) {
    let cite = |words| line.cite(words).filter(|_| line.is_telling);
    if let Some(secret) = [&CAUTIONS.secrets, &CAUTIONS.upkeep, &CAUTIONS.holdings].into_iter().find_map(cite) {
        proof.check(format!("the entry may end early, despite {secret}"));
        proof.at_most(secret, Weight::Fact);
    }
    let meanings =
        [&CAUTIONS.markers, &CAUTIONS.minimums, &CAUTIONS.recoveries, &CAUTIONS.calendar, &CAUTIONS.deadlines];
    if let Some(marker) = meanings.into_iter().find_map(cite) {
        proof.check(format!("the entry is only a cache, despite {marker}"));
    }
}

/// A length in a string or comment either repeats the wait's own, or is what the wait was chosen to fit.
fn stated_lengths(line: &Line, own: &[f64], proof: &mut Proof) {
    let (case, text) = (line.case, line.place.text());
    let comment = comment_in(text);
    for (seconds, written) in seconds_in(text) {
        let in_comment = comment.filter(|comment| comment.contains(written));
        let is_label = in_comment.is_some_and(|it| split(it).split_whitespace().count() <= WORDS_OF_A_LABEL);
        let is_beside = line.distance == Distance::Beside;
        let is_about_waiting = CAUTIONS.waiting.is_in(in_comment.unwrap_or(text));
        let is_told = in_comment.is_some() || is_in_a_log(line, written);
        let quoted = line.quote(written);
        match lengths::compare(own, &[seconds]) {
            Some(Lies::Equal) if is_told && (is_about_waiting || is_label && is_beside) => {
                if in_comment.is_some_and(|it| CAUTIONS.insists.is_in(it)) && line.is_telling {
                    proof.check(format!("{quoted} need not match the wait"));
                } else if line.distance <= Distance::Own && line.is_close() {
                    restate(line, written, proof);
                }
            }
            Some(Lies::Equal) if line.is_telling => proof.check(format!("{quoted} need not match the wait")),
            // The steps of a backoff, or the default of a setting.
            _ if is_beside && is_about_waiting && is_told && case.wait.seconds.is_none() => {
                proof.note(format!("the comment on {} names a length before jitter", case.locate(&line.place)));
            }
            _ if in_comment.is_some() && is_beside && (!is_label || !own.is_empty()) => {
                proof.check(format!("the new range suits {quoted}"));
            }
            Some(Lies::JustAbove) => proof.at_most(quoted, line.weight()),
            Some(Lies::JustBelow) => proof.at_least(quoted, line.weight()),
            // All the attempts together may have to outlast it, or fit in it.
            None if case.is_retry() && in_comment.is_some() && line.is_telling && line.distance != Distance::Called => {
                match line.is_close() || is_telling(&line.place.source, Distance::Around) {
                    true => proof.check(format!("the attempts together still suit {quoted}")),
                    false => proof.at_least(quoted, Weight::Hint),
                }
            }
            _ => {}
        }
    }
}

fn is_in_a_log(line: &Line, written: &str) -> bool {
    let (case, span) = (line.case, line.place.source.span_of(written));
    let mut around = case.surroundings.nodes().map(|it| it.0).filter(|it| line.place.is_in(&it.view.source));
    around.any(|it| it.is(Kind::Call) && it.span().contains(span) && case.analyser.is_logging(it))
}

/// "again in 5 s" stays true as "again in about 5 s". Other wordings are only pointed out.
fn restate(line: &Line, written: &str, proof: &mut Proof) {
    let (source, wait) = (&line.place.source, &line.case.wait.place);
    let span = source.span_of(written);
    let before = split(source.slice(Span { end: span.start, ..line.place.span }));
    // With another wait between them, the words may be that one's.
    let stretch = Span { start: span.start.min(wait.span.end), end: span.start.max(wait.span.start) };
    let mut between = line.case.at.owner().subtree().filter(|it| stretch.contains(it.span()));
    if between.any(|it| it.is(Kind::Call) && line.case.analyser.site(it).is_some()) {
        return;
    }
    match before.split_whitespace().last() {
        Some("about" | "roughly" | "around") => {}
        Some("in" | "for" | "after" | "wait" | "waiting" | "sleep" | "sleeping")
            if source.text.substring(..span.start as usize).ends_with(' ') =>
        {
            proof.stated.push(span);
        }
        _ => proof.note(format!("{} names the length before jitter", line.quote(written))),
    }
}

/// `?window=60` or `now() + 30`, in what the work sends.
fn numbers_in_strings<'p>(case: &Case<'_, 'p>, own: &[f64], proof: &mut Proof<'p>) {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?:^|[=:+<>(,'"-] ?)([1-9][0-9]+)(?:$|[&)'",;} ])"#).expect("valid"));
    let near = case.surroundings.nodes().filter(|&(it, far)| it.is(Kind::Text) && is_telling(&it.view.source, far));
    for (text, _) in near.filter(|(it, _)| !case.origins.holds(*it)).take(limits::PROOF_PARTS) {
        for number in NUMBER.captures_iter(text.name()).filter_map(|found| found[1].parse::<f64>().ok()) {
            let shown_by = format!("the {number} in {}", case.cite(text));
            match lengths::compare(own, &[number, number / 1e3]) {
                Some(Lies::JustAbove) => proof.at_most(shown_by, Weight::Sign),
                Some(Lies::JustBelow) => proof.at_least(shown_by, Weight::Sign),
                Some(Lies::Equal) => proof.check(format!("{shown_by} is as long as the wait only by chance")),
                None => {}
            }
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
        assert_eq!(seconds("k8s %5s v1.2s é 5 sheep, a second try"), [0.0; 0]);
    }

    #[test]
    fn a_comment_mark_inside_a_string_is_none() {
        assert_eq!(comment_in("get('a # b')  # real"), Some("# real"));
        assert_eq!(comment_in("get(\"a // b\")"), None);
    }
}
