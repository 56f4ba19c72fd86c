//! The JSON report. Within a version, fields are only ever added.

use serde_json::{Value, json};

use super::Report;
use crate::gate::Entry;

pub fn render(report: &Report) -> String {
    let findings: Vec<_> = report.entries.iter().map(|entry| finding(report, entry)).collect();
    let problems = report.projects.iter().flat_map(|project| {
        project.problems.iter().map(|problem| {
            let path = crate::paths::relative(&project.root.join(&problem.path), report.working_directory);
            json!({"path": path, "message": problem.message})
        })
    });
    let files: usize = report.projects.iter().map(|project| project.checked.len()).sum();
    let summary = json!({"files": files, "findings": findings.len()});
    format!(
        "{:#}\n",
        json!({"version": 1, "findings": findings, "problems": Value::from_iter(problems), "summary": summary})
    )
}

fn finding(report: &Report, entry: &Entry) -> Value {
    let (finding, place, fix) = (&entry.finding, &entry.finding.place, &entry.finding.fix);
    let evidence = finding
        .evidence
        .iter()
        .map(|item| json!({"path": report.path(&item.place.source), "line": item.place.line(), "text": item.text}));
    let edits = fix.edits.iter().map(|edit| {
        let span = edit.place.span;
        json!({"path": report.path(&edit.place.source), "start": span.start, "end": span.end, "text": edit.text})
    });
    json!({
        "rule": finding.rule.id,
        "severity": finding.severity,
        "path": report.path(&place.source),
        "line": place.line(),
        "column": place.column(),
        "end_line": place.end_line(),
        "end_column": place.end_column(),
        "message": finding.message,
        "evidence": Value::from_iter(evidence),
        "fix": {
            "description": fix.description,
            "code": fix.code,
            "applicable": fix.is_applicable(),
            "doubt": fix.doubt,
            "edits": Value::from_iter(edits),
        },
    })
}
