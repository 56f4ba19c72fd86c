//! The quick fixes for a finding: its fix, and a suppression.

use std::collections::BTreeMap;

use lsp_types::{CodeAction, CodeActionKind, CodeActionParams, Location, TextEdit, Uri, WorkspaceEdit};

use super::{diagnostics, location};
use crate::finding::{Edit, Finding, Safety};
use crate::frontend::DIRECTIVE_MARK;
use crate::language::{self, Language};
use crate::paths;
use crate::source::{Place, Source, Span};

/// The actions for the findings on the lines that the editor asks about, wherever the cursor is on them.
pub fn on_lines<'f>(findings: impl Iterator<Item = &'f Finding>, params: &CodeActionParams) -> Vec<CodeAction> {
    let (uri, lines) = (&params.text_document.uri, params.range.start.line..=params.range.end.line);
    if params.context.only.as_ref().is_some_and(|kinds| !kinds.contains(&CodeActionKind::QUICKFIX)) {
        return Vec::new();
    }
    let asked_about = findings.filter(|finding| lines.contains(&location::range(&finding.place).start.line));
    asked_about.flat_map(|finding| [fix(finding, uri), suppression(finding, uri)]).flatten().collect()
}

fn fix(finding: &Finding, uri: &Uri) -> Option<CodeAction> {
    let (fix, rule) = (&finding.fix, finding.rule.id);
    let title = match fix.safety() {
        Safety::Safe => format!("Fix {rule}: {}", fix.description),
        Safety::Unsafe => format!("Unsafe fix for {rule}: {}; {}", fix.description, fix.reservation()?),
        Safety::Suggestion => return None,
    };
    let action = action(title, finding, &fix.edits, uri)?;
    Some(CodeAction { is_preferred: Some(fix.safety() == Safety::Safe), ..action })
}

/// The comment ends where its reason goes, and silences nothing until one is typed.
fn suppression(finding: &Finding, uri: &Uri) -> Option<CodeAction> {
    let (source, rule) = (&finding.place.source, finding.rule.id);
    // A comment may not break into a statement that is continued with a backslash.
    let line = (2..=finding.place.line()).rfind(|line| !source.line_text(line - 1).ends_with('\\')).unwrap_or(1);
    let start = source.span_of(source.line_text(line)).start;
    let text = format!("{}{} {DIRECTIVE_MARK} ignore[{rule}] \n", source.indentation(start), comment_mark(source)?);
    let edit = Edit { place: Place::new(source, Span::at(start as usize)), text };
    action(format!("Suppress {rule} here, and type the reason"), finding, &[edit], uri)
}

/// Nothing for a format that has no comments.
fn comment_mark(source: &Source) -> Option<&'static str> {
    let by_first_line = || Language::of_interpreter(language::interpreter(&source.text)?);
    let is_jenkins = paths::file_name(&source.path).to_ascii_lowercase().contains("jenkins");
    match (Language::of_path(&source.path).or_else(by_first_line), paths::extension(&source.path).as_str()) {
        (Some(Language::Python), _) | (None, "yml" | "yaml" | "sh") => Some("#"),
        (Some(_), _) | (None, "jsonc" | "groovy") => Some("//"),
        (None, "json") => None,
        (None, "template") if source.body().trim_start().starts_with('{') => None,
        (None, _) => Some(if is_jenkins { "//" } else { "#" }),
    }
}

#[expect(clippy::mutable_key_type, reason = "a URI is ordered by its text, which never changes")]
fn action(title: String, finding: &Finding, edits: &[Edit], uri: &Uri) -> Option<CodeAction> {
    let mut changes: BTreeMap<Uri, Vec<TextEdit>> = BTreeMap::new();
    for edit in edits {
        let Location { uri, range } = location::of(&edit.place, (&finding.place.source, uri))?;
        let new_text = edit.text.replace("\r\n", "\n").replace('\n', edit.place.source.newline());
        changes.entry(uri).or_default().push(TextEdit { range, new_text });
    }
    Some(CodeAction {
        title,
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![diagnostics::of_finding(finding, uri)]),
        edit: Some(WorkspaceEdit::new(changes.into_iter().collect())),
        ..CodeAction::default()
    })
}
