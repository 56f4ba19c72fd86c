//! What the targets in `fuzz/` call. Each panics if an invariant breaks.

use std::sync::{Arc, LazyLock};

use crate::analysis::Analyser;
use crate::apply::splice::{Splice, splice};
use crate::budget::{self, Exhausted};
use crate::check::{self, Judged};
use crate::finding::Finding;
use crate::frontend::{self, DIRECTIVE_MARK, InlineTests};
use crate::gate::directive;
use crate::language::Language;
use crate::settings::{Depth, Settings};
use crate::source::Source;
use crate::substring::Substring;
use crate::wait::Found;
use crate::workspace::{Files, Overlay};
use crate::{parallel, paths};

static SETTINGS: LazyLock<Settings> = LazyLock::new(Settings::default);
/// Jobs name other files, and none must be found.
static EMPTY_PROJECT: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().expect("a scratch folder"));

/// The whole way from a file's text to its findings and their fixes. The first line is the file's name.
pub fn source(input: &str) {
    static AUDIT: LazyLock<Settings> = LazyLock::new(|| Settings { depth: Depth::Audit, ..Settings::default() });
    let Some((name, text)) = input.split_once('\n') else { return };
    let path = paths::file_name(name);
    let check = || {
        let Some(language) = Language::of_path(path) else { return schedule_file(path, text) };
        let overlay = Overlay::from([(path.to_owned(), text.to_owned())]);
        let files = Files::new(EMPTY_PROJECT.path(), "", &AUDIT, &overlay);
        let Ok(found) = check::source_file(&Analyser::new(&files, &[]), path, language) else { return };
        assert!(!found.problems.iter().any(|it| it.ends_with(&Exhausted.to_string())), "an analysis lacks a limit");
        let findings = found.waits.iter().flat_map(|judged| &judged.findings);
        let edits = findings.clone().flat_map(|finding| &finding.fix.edits).map(|edit| &edit.place);
        let evidence = findings.flat_map(|finding| &finding.evidence).map(|evidence| &evidence.place);
        for place in found.waits.iter().map(|judged| &judged.wait.place).chain(edits).chain(evidence) {
            assert!(text.get(place.span.range()).is_some(), "{:?} is not in the text", place.span);
        }
    };
    let outcome = parallel::on_deep_stack(|| budget::within(check)).expect("a thread starts");
    outcome.expect("nothing panics").expect("each analysis has a limit");
}

pub fn crontab(text: &str) {
    schedule_file("crontab", text);
    schedule_file("cron.d/job", text);
}

pub fn on_calendar(event: &str) {
    schedule_file("job.timer", &format!("[Timer]\nOnCalendar={event}\n"));
}

/// Findings lie inside the text, and their edits apply and leave it readable.
fn schedule_file(path: &str, text: &str) {
    let Some(checked) = check_schedule(path, text) else { return };
    for Finding { place, fix, .. } in checked.waits.iter().flat_map(|judged| &judged.findings) {
        assert!(text.get(place.span.range()).is_some(), "{:?} is not in the text", place.span);
        let edits: Vec<_> =
            fix.edits.iter().map(|edit| Splice { range: edit.place.span.range(), text: &edit.text }).collect();
        let fixed = splice(text.as_bytes(), &edits).expect("a fix's edits are sound");
        let fixed = String::from_utf8(fixed).expect("edits keep characters whole");
        if fix.doubt.is_none() {
            let problems = check_schedule(path, &fixed).map_or(0, |again| again.problems.len());
            assert!(problems <= checked.problems.len(), "the fix breaks the file: {fixed:?}");
        }
    }
}

fn check_schedule(path: &str, text: &str) -> Option<Found<Judged>> {
    let overlay = Overlay::from([(path.to_owned(), text.to_owned())]);
    let files = Files::new(EMPTY_PROJECT.path(), "", &SETTINGS, &overlay);
    check::schedule_file(&Analyser::new(&files, &[]), path).ok()
}

/// Each directive points at its mark, and a suppression names at least one rule.
pub fn suppression(comment: &str) {
    for found in directive::parse(comment) {
        assert!(comment.substring(found.offset..).starts_with(DIRECTIVE_MARK));
        assert!(found.suppression.is_none_or(|it| !it.rules.is_empty() && !it.rules.contains(&"")));
    }
}

/// Every node that a macro's body is lowered to lies inside the text.
pub fn macro_body(body: &str) {
    let text = format!("fn f() {{ select! {{ {body} }} other!({body}); }}");
    let source = Arc::new(Source::new(EMPTY_PROJECT.path().into(), "a.rs".into(), text));
    let parsed = parallel::on_deep_stack(|| frontend::parse(&source, Language::Rust, InlineTests::Keep));
    let Ok(view) = parsed.expect("a thread starts").expect("lowering does not panic") else { return };
    for node in view.root().subtree() {
        assert!(source.text.get(node.span().range()).is_some(), "{node:?} is not in the text");
    }
}

/// Edits, each a start, an end and new text, are refused or keep every byte that is not UTF-8.
pub fn edits(bytes: &[u8], edits: &[(u8, u8, &str)]) {
    let splices: Vec<_> =
        edits.iter().map(|&(start, end, text)| Splice { range: start.into()..end.into(), text }).collect();
    let Ok(result) = splice(bytes, &splices) else { return };
    let mut rest = result.iter();
    for byte in bytes.utf8_chunks().flat_map(|chunk| chunk.invalid()) {
        assert!(rest.any(|kept| kept == byte), "{byte:#x} was lost");
    }
    let repeated = [splices.as_slice(), &splices].concat();
    assert_eq!(splice(bytes, &repeated), Ok(result), "an edit that two fixes share is made once");
}
