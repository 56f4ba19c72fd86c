//! One line for each finding, in the shape that editors and `grep` know.

use super::Report;
use super::terminal::{self, BOLD, escape};

pub fn render(report: &Report) -> String {
    let lines = report.entries.iter().map(|entry| {
        let (finding, place) = (&entry.finding, &entry.finding.place);
        let style = terminal::style(finding.severity);
        format!(
            "{BOLD}{}{BOLD:#}:{}:{}: {style}{}[{}]{style:#}: {}\n",
            escape(&report.path(&place.source)),
            place.line(),
            place.column(),
            finding.severity.name(),
            finding.rule.id,
            escape(&finding.message),
        )
    });
    lines.collect()
}
