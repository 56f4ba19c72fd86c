//! One line for each finding, in the shape that editors and `grep` know.

use super::terminal::{BOLD, escape};
use super::{Report, pretty};

pub fn render(report: &Report) -> String {
    let lines = report.findings.iter().map(|finding| {
        let (path, line, column) = (report.path(&finding.place), finding.place.line(), finding.place.column());
        let priority = finding.priority.name();
        format!(
            "{BOLD}{}{BOLD:#}:{line}:{column}: {} ({priority} priority)\n",
            escape(&path),
            pretty::headline(finding)
        )
    });
    lines.collect()
}
