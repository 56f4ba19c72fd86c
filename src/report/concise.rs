//! One line for each finding, in the shape that editors and `grep` know.

use super::terminal::{BOLD, DIM, escape};
use super::{Report, pretty};

pub fn render(report: &Report) -> String {
    let lines = report.findings.iter().map(|finding| {
        let (path, line, column) = (report.path(&finding.place), finding.place.line(), finding.place.column());
        let (headline, safety) = (pretty::headline(finding), finding.fix.safety().label());
        let (path, priority) = (escape(&path), finding.priority.name());
        format!("{BOLD}{path}{BOLD:#}:{line}:{column}: {headline} {DIM}({safety}){DIM:#} ({priority} priority)\n")
    });
    lines.collect()
}
