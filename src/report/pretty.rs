//! Findings with their code, so that a reader can agree or disagree without opening the file.

use super::Report;
use super::excerpt::{self, Label};
use super::terminal::{self, ADDED, BOLD, ERROR, NOTE, escape, shorten};
use crate::error::Error;
use crate::finding::{Finding, Fix, Severity};
use crate::population::Priority;
use crate::source::Evidence;

/// The most telling evidence comes first. `json` and `sarif` have all of it.
const MOST_LABELS: usize = 3;
const MOST_NOTES: usize = 3;
const MOST_CODE_LINES: usize = 8;
const LINE_CHARACTERS: usize = 200;

/// The highest priority comes last, since a terminal shows the end of a long report.
pub fn render(report: &Report) -> String {
    let mut findings = report.findings.clone();
    findings.sort_by_key(|finding| finding.priority);
    findings.into_iter().map(|finding| block(report, finding) + "\n").collect()
}

/// The priority, and for a high one the reason.
pub fn priority(finding: &Finding) -> String {
    match finding.priority {
        Priority::High => format!("priority: high, since {}", finding.population.basis.reason()),
        other => format!("priority: {}", other.name()),
    }
}

fn priority_note(report: &Report, finding: &Finding) -> String {
    let shown = finding.population.evidence.first().map(|it| &it.place);
    let elsewhere = shown.filter(|it| !it.is_in(&finding.place.source) || it.line() != finding.place.line());
    match finding.priority {
        Priority::High => {
            let source = elsewhere.map(|it| format!(" ({}:{})", report.path(it), it.line())).unwrap_or_default();
            footnote("priority", &format!("high, since {}{source}", finding.population.basis.reason()))
        }
        other => footnote("priority", other.name()),
    }
}

pub fn headline(finding: &Finding) -> String {
    let (style, severity) = (terminal::style(finding.severity), finding.severity.name());
    format!("{style}{severity}[{}]{style:#}: {}", finding.rule.id, escape(&finding.message))
}

/// The fix in words, then its code and remarks, a line at a time.
pub fn help(fix: &Fix) -> Vec<String> {
    let description = (!fix.description.is_empty()).then(|| format!("help: {}", graded(fix)));
    let remarks = fix.remarks().into_iter().map(|remark| format!("note: {remark}"));
    description.into_iter().chain(code_lines(&fix.code)).chain(remarks).collect()
}

fn graded(fix: &Fix) -> String {
    format!("{} ({})", fix.description, fix.safety().label())
}

fn code_lines(code: &str) -> impl Iterator<Item = String> {
    let more = code.lines().nth(MOST_CODE_LINES).map(|_| "…");
    let lines = code.lines().take(MOST_CODE_LINES).chain(more);
    lines.map(|line| shorten(line, LINE_CHARACTERS).replace('\t', excerpt::TAB))
}

fn block(report: &Report, finding: &Finding) -> String {
    let (place, fix) = (&finding.place, &finding.fix);
    let (near, far): (Vec<&Evidence>, Vec<_>) =
        finding.evidence.iter().partition(|item| item.place.is_in(&place.source));
    let labels = near.iter().take(MOST_LABELS).map(|item| Label { span: item.place.span, text: &item.text });
    let mut text = headline(finding) + "\n";
    text += &excerpt::draw(&report.path(place), place, &finding.label, labels, finding.severity);
    for item in far.iter().take(MOST_NOTES) {
        let path = report.path(&item.place);
        text += &footnote("note", &format!("{path}:{}: {}", item.place.line(), shorten(&item.text, LINE_CHARACTERS)));
    }
    text += &priority_note(report, finding);
    if !fix.description.is_empty() {
        text += &footnote("help", &graded(fix));
    }
    text.extend(code_lines(&fix.code).map(|line| format!("        {ADDED}{}{ADDED:#}\n", escape(&line))));
    text.extend(fix.remarks().iter().map(|remark| footnote("note", remark)));
    text
}

/// What stopped the run, in the same shape as a finding.
pub fn error(error: &Error) -> String {
    let mut text = format!("{ERROR}error{ERROR:#}: {}\n", escape(&error.message));
    if let Some(place) = &error.place {
        text += &excerpt::draw(&place.source.path, place, "", [], Severity::Error);
    }
    text.extend(error.advice.iter().map(|advice| footnote("help", advice)));
    text
}

fn footnote(kind: &str, text: &str) -> String {
    let style = if kind == "help" { NOTE } else { BOLD };
    format!("  {style}{kind}{style:#}: {}\n", escape(text))
}
