//! Findings, problems and a broken configuration, as an editor shows them.

use std::path::Path;

use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString, Position, Range, Uri,
};

use super::location;
use crate::error::Error;
use crate::finding::{Finding, Problem, Severity};
use crate::gate::Project;
use crate::report::pretty;
use crate::report::terminal::escape;
use crate::source::Evidence;

/// `project` is the scan of the one file at `uri`.
pub fn of_project(project: &Project, uri: &Uri) -> Vec<Diagnostic> {
    let findings = project.reported().map(|finding| of_finding(finding, uri));
    let of_problem = |problem: &Problem| {
        let is_strict = project.setup.policy_at(&problem.path).strict;
        let severity = if is_strict { DiagnosticSeverity::WARNING } else { DiagnosticSeverity::INFORMATION };
        diagnostic(whole_line(line_of(problem)), severity, &problem.message)
    };
    findings.chain(project.problems.iter().map(of_problem)).collect()
}

pub fn of_finding(finding: &Finding, uri: &Uri) -> Diagnostic {
    let severity = match finding.severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Note => DiagnosticSeverity::INFORMATION,
    };
    let related = |Evidence { place, text }: &Evidence| {
        let location = location::of(place, (&finding.place.source, uri))?;
        Some(DiagnosticRelatedInformation { location, message: escape(text).into() })
    };
    let shown_by = finding.population.evidence.first().map_or(&finding.place, |step| &step.place);
    let priority = shown_by.clone().says(pretty::priority(finding));
    Diagnostic {
        code: Some(NumberOrString::String(finding.rule.id.into())),
        related_information: Some(finding.evidence.iter().chain([&priority]).filter_map(related).collect()),
        ..diagnostic(location::range(&finding.place), severity, &finding.message)
    }
}

/// Says in an open file why it was not checked, since silence would read as "fine".
pub fn of_error(error: &Error, file: &Path) -> Diagnostic {
    let advice = error.advice.as_ref().map(|advice| format!("; {advice}")).unwrap_or_default();
    let (message, severity) = (error.message.clone() + &advice, DiagnosticSeverity::ERROR);
    let Some(place) = &error.place else {
        return diagnostic(whole_line(1), severity, &format!("not checked: {message}"));
    };
    let (culprit, range) = (place.source.absolute(), location::range(place));
    if culprit == file {
        return diagnostic(range, severity, &message);
    }
    let summary = format!("not checked: {}:{}: {message}", place.source.path, place.line());
    let related = location::uri_of(&culprit.canonicalize().unwrap_or(culprit))
        .map(|uri| vec![DiagnosticRelatedInformation { location: Location { uri, range }, message }]);
    Diagnostic { related_information: related, ..diagnostic(whole_line(1), severity, &summary) }
}

fn diagnostic(range: Range, severity: DiagnosticSeverity, message: &str) -> Diagnostic {
    let (source, message) = (Some("jitterlint".into()), escape(message).into());
    Diagnostic { range, severity: Some(severity), source, message, ..Diagnostic::default() }
}

/// A problem that lies on one line names it in its message.
fn line_of(problem: &Problem) -> u32 {
    let number = |rest: &str| rest.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok();
    problem.message.split("line ").skip(1).find_map(number).unwrap_or(1)
}

fn whole_line(line: u32) -> Range {
    Range::new(Position::new(line.saturating_sub(1), 0), Position::new(line, 0))
}
