//! Matches suppression comments to findings, and reports the ones that do nothing.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::directive::{self, Suppression};
use super::{Reviewed, Standing};
use crate::config::RuleId;
use crate::error::did_you_mean;
use crate::finding::Problem;
use crate::rules;
use crate::source::{Place, Source};

/// How far below a comment its finding may be.
const MOST_LINES: usize = 40;

/// The positions of findings in the list of waits, by path, rule and line.
/// Each finding is also filed under no rule, if its wait may have had another one in an earlier release.
type Index = BTreeMap<(String, Option<RuleId>), BTreeMap<usize, Vec<(usize, usize)>>>;

pub fn apply(comments: &[Place], waits: &mut [Reviewed]) -> Vec<Problem> {
    if comments.is_empty() {
        return Vec::new();
    }
    let mut suppressor = Suppressor::new(waits);
    let mut problems = Vec::new();
    for comment in comments {
        for directive in directive::parse(comment.text()) {
            let line = comment.source.line(comment.span.start + directive.offset as u32);
            let faults = match directive.suppression {
                Some(suppression) => suppressor.apply(&suppression, comment, line),
                None => vec!["a suppression is written `jitterlint: ignore[RULE] reason`".to_owned()],
            };
            let problem =
                |fault| Problem { path: comment.source.path.clone(), message: format!("line {line}: {fault}") };
            problems.extend(faults.into_iter().map(problem));
        }
    }
    problems
}

struct Suppressor<'w> {
    waits: &'w mut [Reviewed],
    by_line: Index,
    /// A formatter that wraps a call leaves its trailing comment on the last line.
    by_last_line: Index,
}

impl<'w> Suppressor<'w> {
    fn new(waits: &'w mut [Reviewed]) -> Self {
        let (mut by_line, mut by_last_line) = (Index::new(), Index::new());
        for (outer, reviewed) in waits.iter().enumerate() {
            for (inner, entry) in reviewed.entries.iter().enumerate() {
                let place = &entry.finding.place;
                let rule = entry.finding.rule;
                let last_line = *statement(&place.source, place.line()).end();
                for filed in [Some(RuleId::of(rule))].into_iter().chain(rules::may_share_waits(rule.id).then_some(None))
                {
                    let key = (place.source.path.clone(), filed);
                    by_line.entry(key.clone()).or_default().entry(place.line()).or_default().push((outer, inner));
                    by_last_line.entry(key).or_default().entry(last_line).or_default().push((outer, inner));
                }
            }
        }
        Self { waits, by_line, by_last_line }
    }

    /// Returns what is wrong with the suppression.
    fn apply(&mut self, suppression: &Suppression, comment: &Place, line: usize) -> Vec<String> {
        if suppression.reason.is_empty() {
            return vec!["this suppression has no effect until a reason follows the `]`".to_owned()];
        }
        let mut faults = Vec::new();
        for &name in &suppression.rules {
            let Some(rule) = RuleId::named(name) else {
                let advice = did_you_mean(name, RuleId::names()).unwrap_or("see `jitterlint rules`".into());
                faults.push(format!("this suppression names the unknown rule `{name}`; {advice}"));
                continue;
            };
            let mut targets = self.targets(Some(rule), suppression.whole_file, comment, line);
            if targets.is_empty() && rules::may_share_waits(name) {
                targets = self.targets(None, suppression.whole_file, comment, line);
            }
            if targets.is_empty() {
                faults.push(format!("unused suppression: there is no {name} finding here"));
            }
            for (outer, inner) in targets {
                let standing = &mut self.waits[outer].entries[inner].standing;
                if *standing == Standing::Open {
                    *standing = Standing::Suppressed(suppression.reason.to_owned());
                }
            }
        }
        faults
    }

    /// The findings on the one line that the comment is about, or else in its whole file.
    fn targets(&self, rule: Option<RuleId>, whole_file: bool, comment: &Place, line: usize) -> Vec<(usize, usize)> {
        let (source, key) = (&comment.source, (comment.source.path.clone(), rule));
        let Some(by_line) = self.by_line.get(&key) else { return Vec::new() };
        if whole_file {
            return by_line.values().flatten().copied().collect();
        }
        let is_comment = |line: usize| {
            ["#", "//", "/*", "*", ";"].iter().any(|mark| source.line_text(line).trim_start().starts_with(mark))
        };
        let below = comment.end_line() + 1;
        let next = (below..below + MOST_LINES).find(|&line| !is_comment(line)).unwrap_or(below);
        let first_in = |lines: RangeInclusive<usize>| by_line.range(lines).next().map(|(_, targets)| targets);
        let targets = first_in(line..=comment.end_line().max(line))
            .or_else(|| self.by_last_line.get(&key)?.get(&line))
            .or_else(|| first_in(line..=*statement(source, next).end()));
        targets.cloned().unwrap_or_default()
    }
}

/// Longer lines are not written by hand, and reading one for each of its findings would take quadratic time.
const LINE_BYTES: usize = 512;

/// The lines of the statement that starts on `first`, judged by open brackets and continued lines.
fn statement(source: &Source, first: usize) -> RangeInclusive<usize> {
    let mut depth = 0;
    let ends_on = |&line: &usize| {
        let text = source.line_text(line);
        for byte in text.bytes().take(LINE_BYTES) {
            depth += i32::from(matches!(byte, b'(' | b'[')) - i32::from(matches!(byte, b')' | b']'));
        }
        depth <= 0
            && !text.trim_end().ends_with(['\\', '='])
            && !source.line_text(line + 1).trim_start().starts_with('.')
    };
    first..=(first..first + MOST_LINES).find(ends_on).unwrap_or(first)
}
