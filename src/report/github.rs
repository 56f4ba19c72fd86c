//! GitHub Actions annotations.

use std::cmp::Reverse;

use super::Report;
use super::terminal::{self, escape};
use crate::finding::{Finding, Severity};

/// GitHub cuts a message at 4,096 characters.
const MESSAGE_CHARACTERS: usize = 4000;

pub fn render(report: &Report) -> String {
    // A job shows only its first few annotations.
    let mut findings = report.findings.clone();
    findings.sort_by_key(|finding| Reverse((finding.priority, finding.severity)));
    findings.into_iter().map(|finding| annotation(report, finding)).collect()
}

fn annotation(report: &Report, finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    // A finding's place lies on one line, as it must for GitHub to take columns.
    let (place, rule) = (&finding.place, finding.rule.id);
    let (path, line, column, end) = (report.repository_path(place), place.line(), place.column(), place.end_column());
    // The log shows the message alone, so it repeats the place.
    let mut lines = vec![format!("{path}:{line}: {}", finding.message)];
    lines.extend(super::pretty::help(&finding.fix));
    lines.push(super::pretty::priority(finding));
    let message = Vec::from_iter(lines.iter().map(|line| escape(line))).join("\n");
    format!(
        "::{level} file={},line={line},endLine={line},col={column},endColumn={end},title=jitterlint ({rule})::{}\n",
        data(&path).replace(':', "%3A").replace(',', "%2C"),
        data(&terminal::shorten(&message, MESSAGE_CHARACTERS)),
    )
}

fn data(text: &str) -> String {
    escape(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}
