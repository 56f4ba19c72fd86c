//! The JSON report. Within a version, fields are only ever added.

use std::collections::BTreeMap;

use serde::Serialize;

use super::summary::Hidden;
use super::{Report, gaps, terminal};
use crate::finding::{self, Safety, Severity};
use crate::population::Priority;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    findings: Vec<Finding<'a>>,
    problems: Vec<Problem<'a>>,
    summary: Summary,
}

#[derive(Serialize)]
struct Finding<'a> {
    rule: &'a str,
    severity: Severity,
    priority: Priority,
    priority_reason: &'a str,
    population: &'a str,
    path: String,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    message: &'a str,
    fingerprint: String,
    evidence: Vec<Evidence<'a>>,
    fix: Fix<'a>,
}

#[derive(Serialize)]
struct Evidence<'a> {
    path: String,
    line: usize,
    text: &'a str,
}

#[derive(Serialize)]
struct Fix<'a> {
    description: &'a str,
    code: &'a str,
    applicable: bool,
    safety: Safety,
    doubt: Option<String>,
    notes: &'a [String],
    edits: Vec<Edit<'a>>,
}

#[derive(Serialize)]
struct Edit<'a> {
    path: String,
    start: u32,
    end: u32,
    text: &'a str,
}

#[derive(Serialize)]
struct Problem<'a> {
    path: String,
    message: &'a str,
}

#[derive(Serialize)]
struct Summary {
    files: usize,
    findings: usize,
    safe_fixes: usize,
    unsafe_fixes: usize,
    suppressed: usize,
    baselined: usize,
    stale_baseline_entries: usize,
    unread: BTreeMap<&'static str, usize>,
}

pub fn render(report: &Report) -> String {
    let problems = report
        .problems()
        .map(|(root, problem)| Problem { path: report.shown(root, &problem.path), message: &problem.message });
    let hidden = Hidden::of(report);
    serialise(&Document {
        version: VERSION,
        findings: report.fingerprinted().map(|(found, fingerprint)| finding(report, found, fingerprint)).collect(),
        problems: problems.collect(),
        summary: Summary {
            files: report.files(),
            findings: report.findings.len(),
            safe_fixes: report.fixes(Safety::Safe),
            unsafe_fixes: report.fixes(Safety::Unsafe),
            suppressed: hidden.suppressed,
            baselined: hidden.in_baseline,
            stale_baseline_entries: hidden.stale,
            unread: gaps::unread(report.projects),
        },
    })
}

fn finding<'a>(report: &Report, finding: &'a finding::Finding, fingerprint: String) -> Finding<'a> {
    let (place, fix) = (&finding.place, &finding.fix);
    let evidence = finding.evidence.iter().map(|item| Evidence {
        path: report.path(&item.place),
        line: item.place.line(),
        text: &item.text,
    });
    let edits = fix.edits.iter().map(|edit| Edit {
        path: report.path(&edit.place),
        start: edit.place.span.start,
        end: edit.place.span.end,
        text: &edit.text,
    });
    Finding {
        rule: finding.rule.id,
        severity: finding.severity,
        priority: finding.priority,
        priority_reason: finding.population.basis.reason(),
        population: finding.population.value().name(),
        path: report.path(place),
        line: place.line(),
        column: place.column(),
        end_line: place.end_line(),
        end_column: place.end_column(),
        message: &finding.message,
        fingerprint,
        evidence: evidence.collect(),
        fix: Fix {
            description: &fix.description,
            code: &fix.code,
            applicable: fix.safety() >= report.least_safety,
            safety: fix.safety(),
            doubt: fix.reservation(),
            notes: &fix.notes,
            edits: edits.collect(),
        },
    }
}

/// Indented JSON that is safe on a terminal. serde_json escapes only what JSON itself requires.
pub fn serialise(value: &impl Serialize) -> String {
    let plain = serde_json::to_string_pretty(value).expect("reports have only strings as keys");
    let mut safe = String::with_capacity(plain.len() + 1);
    for character in plain.chars().chain(['\n']) {
        if character != '\n' && terminal::is_unsafe(character) {
            safe += &format!("\\u{:04x}", u32::from(character));
        } else {
            safe.push(character);
        }
    }
    safe
}
