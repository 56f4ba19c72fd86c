//! What goes to stderr after a report: problems, counts, and what was left out.

use std::collections::BTreeMap;

use super::terminal::{BOLD, DIM, WARNING, count, escape};
use super::{Report, gaps};
use crate::finding::{Safety, Severity};
use crate::gate::{Age, Standing};
use crate::population::Priority;

/// The findings that were not reported, by cause.
#[derive(Default)]
pub struct Hidden {
    pub suppressed: usize,
    pub in_baseline: usize,
    at_merge_base: usize,
    too_minor: usize,
    too_low: usize,
    /// Baseline entries that hide nothing.
    pub stale: usize,
}

impl Hidden {
    pub fn of(report: &Report) -> Self {
        let mut hidden = Self::default();
        for project in report.projects {
            hidden.stale += project.stale;
            for (entry, age) in project.aged_entries() {
                match (&entry.standing, age) {
                    (Standing::Deselected, _) => {}
                    (Standing::Suppressed(_), _) => hidden.suppressed += 1,
                    _ if entry.finding.severity < project.policy_for(&entry.finding).min_severity => {
                        hidden.too_minor += 1
                    }
                    _ if entry.finding.priority < project.policy_for(&entry.finding).min_priority => {
                        hidden.too_low += 1
                    }
                    (_, Age::InBaseline) => hidden.in_baseline += 1,
                    (_, Age::AtMergeBase) => hidden.at_merge_base += 1,
                    (_, Age::New) => {}
                }
            }
        }
        hidden
    }
}

pub fn problems(report: &Report) -> String {
    let lines = report.problems().map(|(root, problem)| {
        let path = report.shown(root, &problem.path);
        format!("{WARNING}problem{WARNING:#}: {}: {}\n", escape(&path), escape(&problem.message))
    });
    lines.collect()
}

pub fn findings(report: &Report, offer_fixes: bool) -> String {
    let by_severity = [Severity::Error, Severity::Warning, Severity::Note].map(|severity| {
        let number = report.findings.iter().filter(|finding| finding.severity == severity).count();
        (number, count(number, severity.name()))
    });
    let found = list(by_severity).unwrap_or("nothing to report".into());
    let mut text = format!("{BOLD}Checked {}: {found}.{BOLD:#}", count(report.files(), "file"));
    let (safe, unproved) = (report.fixes(Safety::Safe), report.fixes(Safety::Unsafe));
    if offer_fixes && safe > 0 {
        text += &format!(" --fix can fix {safe} safely; --diff shows how.");
    }
    if unproved > 0 && (offer_fixes || report.least_safety == Safety::Safe) {
        text += &format!(" --unsafe-fixes adds {unproved} to check yourself.");
    }
    text.push('\n');
    let high = report.findings.iter().filter(|finding| finding.priority == Priority::High).count();
    if (1..report.findings.len()).contains(&high) {
        text += &format!("High priority: {high} of them. --min-priority high shows only those.\n");
    }
    let hidden = Hidden::of(report);
    let causes = [
        (hidden.in_baseline, "in the baseline"),
        (hidden.at_merge_base, "already at the merge base"),
        (hidden.suppressed, "suppressed"),
        (hidden.too_minor, "below --min-severity"),
        (hidden.too_low, "below --min-priority"),
    ];
    if let Some(causes) = list(causes.map(|(number, cause)| (number, format!("{number} {cause}")))) {
        text += &format!("{DIM}Not shown: {causes}.{DIM:#}\n");
    }
    if hidden.stale > 0 {
        let entries = if hidden.stale == 1 { "entry" } else { "entries" };
        text += &format!("The baseline has {} stale {entries}, which --write-baseline removes.\n", hidden.stale);
    }
    text
}

pub fn skipped(report: &Report, offer_list: bool) -> String {
    let mut by_reason: BTreeMap<_, usize> = BTreeMap::new();
    for skipped in report.projects.iter().flat_map(|project| &project.skipped) {
        *by_reason.entry((skipped.reason, if skipped.path.ends_with('/') { "folder" } else { "file" })).or_default() +=
            1;
    }
    let counts = by_reason
        .into_iter()
        .map(|((reason, kind), number)| (number, count(number, &format!("{} {kind}", reason.name()))));
    let offer = if offer_list { " (see --show-skipped)" } else { "" };
    list(counts).map(|counts| format!("{DIM}Skipped {counts}{offer}.{DIM:#}\n")).unwrap_or_default()
}

pub fn not_read(report: &Report) -> String {
    gaps::sentences(report.projects, report.working_directory)
        .iter()
        .map(|line| format!("{}\n", escape(line)))
        .collect()
}

pub fn each_skipped(report: &Report) -> String {
    let lines = report.projects.iter().flat_map(|project| {
        project.skipped.iter().map(|skipped| {
            let (path, slash) =
                (report.shown(&project.root, &skipped.path), if skipped.path.ends_with('/') { "/" } else { "" });
            format!("skipped: {}{slash} ({})\n", escape(&path), skipped.reason.name())
        })
    });
    lines.collect()
}

/// Joins the phrases whose numbers are not zero.
fn list(phrases: impl IntoIterator<Item = (usize, String)>) -> Option<String> {
    let phrases: Vec<_> = phrases.into_iter().filter(|(number, _)| *number > 0).map(|(_, phrase)| phrase).collect();
    (!phrases.is_empty()).then(|| phrases.join(", "))
}
