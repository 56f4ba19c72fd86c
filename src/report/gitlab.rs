//! GitLab's Code Quality report.

use serde_json::{Value, json};

use super::Report;
use crate::finding::Severity;

pub fn render(report: &Report) -> String {
    let issues = report.fingerprinted().map(|(finding, fingerprint)| {
        let severity = match finding.severity {
            Severity::Error => "major",
            Severity::Warning => "minor",
            Severity::Note => "info",
        };
        let (safety, priority) = (finding.fix.safety().label(), finding.priority.name());
        json!({
            "check_name": finding.rule.id,
            "description": format!("{}: {} ({safety}) ({priority} priority)", finding.rule.id, finding.message),
            "fingerprint": fingerprint,
            "severity": severity,
            "priority": finding.priority,
            "location": {"path": report.repository_path(&finding.place), "lines": {"begin": finding.place.line()}},
        })
    });
    super::json::serialise(&Value::from_iter(issues))
}
