//! What the fixtures say beyond their findings, and that every language has every scenario.
//!
//! Silence may mean that a wait was not understood. So `answers: WORD WORD` ends a line whose wait must have those
//! words among its role, delay, reach and verdict, and `note: RULE` one that must get that note.
//! As with `expect`, `-next` moves the mark to the line above.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::fixtures;
use crate::support::{Project, files_below};

pub const LANGUAGES: [&str; 5] = ["go", "java", "javascript", "python", "rust"];

static MARK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?://|#) (expect|answers|note)(-next)?: ([a-z, -]+)").unwrap());

/// The marks that each language needs in each of its projects.
const SCENARIOS: [(&str, &[&str]); 6] = [
    (
        "failures",
        &[
            "expect: fixed-reconnect",
            "expect: fixed-retry",
            "expect: non-idempotent-retry",
            "expect: unbounded-retry",
            "expect: unjittered-backoff",
            "expect: weak-jitter",
            "answers: reconnect random",
            "answers: retry switchable-random",
            "answers: server-directed",
            "answers: retry undecided",
            "answers: local",
        ],
    ),
    (
        "periodic",
        &[
            "expect: aligned-cron",
            "expect: aligned-first-tick",
            "expect: fixed-interval",
            "expect: fixed-token-refresh",
            "expect: fixed-ttl",
            "answers: periodic random",
            "answers: periodic per-instance",
            "answers: periodic local",
            "answers: calendar fine",
            "answers: token-refresh random",
            "answers: expiry random",
            "answers: lifetime",
        ],
    ),
    (
        "across-files",
        &[
            "expect: fixed-interval",
            "expect: unjittered-backoff",
            "answers: periodic random",
            "answers: retry random",
            "answers: wrapper",
        ],
    ),
    ("shapes", &["expect: fixed-interval", "expect: unjittered-backoff", "answers: retry"]),
    ("storms", &["expect: immediate-retry", "expect: stacked-retry", "note: immediate-retry"]),
    ("notes", &["expect: fixed-interval", "note: fixed-interval", "note: fixed-retry"]),
];

struct Mark {
    path: String,
    line: usize,
    kind: String,
    words: Vec<String>,
}

fn marks(project: &Project) -> Vec<Mark> {
    let mut marks = Vec::new();
    for path in files_below(project.root()) {
        for (index, line) in project.read(&path).lines().enumerate() {
            marks.extend(MARK.captures(line).map(|mark| Mark {
                path: path.clone(),
                line: index + if mark.get(2).is_some() { 2 } else { 1 },
                kind: mark[1].to_owned(),
                words: mark[3].replace(',', " ").split_whitespace().map(str::to_owned).collect(),
            }));
        }
    }
    marks
}

/// What the audit says of a mark's line, in the mark's terms: one list of words for each wait or note there.
fn said<'a>(audit: &'a Value, mark: &Mark) -> Vec<Vec<&'a Value>> {
    let waits = audit["waits"].as_array().unwrap().iter().filter(|wait| wait["path"] == *mark.path);
    let is_here = |item: &&Value| item["line"] == mark.line;
    if mark.kind == "note" {
        let findings = waits.flat_map(|wait| wait["findings"].as_array().unwrap()).filter(is_here);
        findings.filter(|finding| finding["severity"] == "note").map(|note| vec![&note["rule"]]).collect()
    } else {
        waits.filter(is_here).map(|wait| ["role", "delay", "reach", "verdict"].map(|key| &wait[key]).into()).collect()
    }
}

#[test]
fn quiet_waits_have_the_marked_answers_and_notes() {
    let mut faults = Vec::new();
    for name in fixtures::names() {
        let project = Project::from_fixture(&name);
        let marks: Vec<_> = marks(&project).into_iter().filter(|mark| mark.kind != "expect").collect();
        if marks.is_empty() {
            continue;
        }
        let audit = project.run(&["audit", "--format", "json"]).json();
        faults.extend(audit["problems"].as_array().unwrap().iter().map(|problem| format!("{name}: {problem}")));
        for mark in marks {
            let (said, Mark { path, line, kind, words }) = (said(&audit, &mark), mark);
            if !said.iter().any(|answers| words.iter().all(|word| answers.iter().any(|answer| *answer == word))) {
                faults.push(format!("{name}/{path}:{line} wants {kind} {words:?}, has {}", serde_json::json!(said)));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_language_has_every_scenario() {
    let mut gaps = Vec::new();
    for language in LANGUAGES {
        for (name, scenarios) in SCENARIOS {
            let marks = marks(&Project::from_fixture(&format!("{language}/{name}")));
            let is_covered = |scenario: &str| {
                let (kind, words) = scenario.split_once(": ").unwrap();
                let says_all = |mark: &Mark| words.split(' ').all(|word| mark.words.iter().any(|it| it == word));
                marks.iter().any(|mark| mark.kind == kind && says_all(mark))
            };
            let missing = scenarios.iter().filter(|scenario| !is_covered(scenario));
            gaps.extend(missing.map(|scenario| format!("{language}/{name} {scenario}")));
        }
    }
    assert!(gaps.is_empty(), "{}", gaps.join("\n"));
}

#[test]
fn every_rule_is_a_scenario() {
    for line in Project::new().run(&["rules"]).stdout.lines() {
        let scenario = format!("expect: {}", line.split(' ').next().unwrap());
        assert!(SCENARIOS.iter().any(|(_, scenarios)| scenarios.contains(&&*scenario)), "no `{scenario}`");
    }
}
