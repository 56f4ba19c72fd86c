//! SARIF 2.1.0, with every field that GitHub code scanning requires.

use std::collections::BTreeMap;

use percent_encoding::utf8_percent_encode;
use serde_json::{Value, json};

use super::Report;
use crate::finding::Rule;
use crate::finding::{Finding, Fix};
use crate::source::{Evidence, Place};
use crate::{paths, rules};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub fn render(report: &Report) -> String {
    let rules = rules::all();
    let results = report.fingerprinted().map(|(finding, fingerprint)| result(report, finding, &fingerprint, &rules));
    let notifications = report.problems().map(|(root, problem)| {
        let location =
            json!({"physicalLocation": {"artifactLocation": artifact(&report.in_repository(root, &problem.path))}});
        json!({"level": "warning", "message": message(&problem.message), "locations": [location]})
    });
    let driver = json!({
        "name": "jitterlint",
        "version": env!("CARGO_PKG_VERSION"),
        "semanticVersion": env!("CARGO_PKG_VERSION"),
        "rules": Value::from_iter(rules.iter().copied().map(descriptor)),
    });
    let run = json!({
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": Value::from_iter(notifications)}],
        "results": Value::from_iter(results),
    });
    super::json::serialise(&json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}))
}

fn descriptor(rule: &Rule) -> Value {
    let opening = rule.page.lines().skip(1).skip_while(|line| line.is_empty()).take_while(|line| !line.is_empty());
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": Vec::from_iter(opening).join(" ")},
        "help": {"text": rule.page, "markdown": rule.page},
        "defaultConfiguration": {"level": rule.severity},
        "properties": {"tags": ["reliability"]},
    })
}

fn result(report: &Report, finding: &Finding, fingerprint: &str, rules: &[&Rule]) -> Value {
    let text =
        [vec![finding.message.clone()], super::pretty::help(&finding.fix), vec![super::pretty::priority(finding)]]
            .concat()
            .join("\n");
    let mut result = json!({
        "ruleId": finding.rule.id,
        "ruleIndex": rules.iter().position(|rule| rule.id == finding.rule.id),
        "level": finding.severity,
        "message": message(&text),
        "properties": {"priority": finding.priority, "population": finding.population.value().name(), "fixSafety": finding.fix.safety()},
        "locations": [{"physicalLocation": location(report, &finding.place)}],
        // GitHub computes `primaryLocationLineHash` itself, and warns about one that differs.
        "partialFingerprints": {"jitterlint/v1": fingerprint},
    });
    if !finding.evidence.is_empty() {
        let wait = finding.place.clone().says(if finding.label.is_empty() { &finding.message } else { &finding.label });
        let step = |item: &Evidence| json!({"location": {"physicalLocation": location(report, &item.place), "message": message(&item.text)}});
        let steps = Value::from_iter(finding.evidence.iter().chain([&wait]).map(step));
        result["codeFlows"] = json!([{"threadFlows": [{"locations": steps}]}]);
    }
    if finding.fix.safety() >= report.least_safety {
        result["fixes"] = json!([fix(report, &finding.fix)]);
    }
    result
}

fn fix(report: &Report, fix: &Fix) -> Value {
    let mut by_path: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for edit in &fix.edits {
        let replacement = json!({"deletedRegion": region(&edit.place), "insertedContent": {"text": edit.text}});
        by_path.entry(report.repository_path(&edit.place)).or_default().push(replacement);
    }
    let changes = by_path
        .into_iter()
        .map(|(path, replacements)| json!({"artifactLocation": artifact(&path), "replacements": replacements}));
    json!({"description": message(&fix.description), "artifactChanges": Value::from_iter(changes)})
}

fn location(report: &Report, place: &Place) -> Value {
    json!({"artifactLocation": artifact(&report.repository_path(place)), "region": region(place)})
}

fn artifact(path: &str) -> Value {
    json!({"uri": utf8_percent_encode(path, paths::ENCODED_IN_URIS).to_string()})
}

fn region(place: &Place) -> Value {
    json!({
        "startLine": place.line(),
        "startColumn": place.column(),
        "endLine": place.end_line(),
        "endColumn": place.end_column(),
    })
}

/// In a message, `{0}` would be a placeholder and `[a](b)` a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "\\](")})
}
